import pMap from 'p-map';

const CALLS_AT_ONCE = 24;

/**
 * Tries every item before it throws the first failure. Trouble with one must not hold up the others, and Lambda would
 * freeze calls that were still out, to let them land in some later invocation.
 */
export async function mapConcurrently<T, R>(items: readonly T[], work: (item: T) => Promise<R>): Promise<R[]> {
  try {
    return await pMap(items, (item) => work(item), { concurrency: CALLS_AT_ONCE, stopOnError: false });
  } catch (error) {
    throw (error as AggregateError).errors[0];
  }
}
