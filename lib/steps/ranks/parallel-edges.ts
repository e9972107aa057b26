import type { WordList } from '../../base/word-list.ts';
import type { TaskContext } from '../../engine/context.ts';
import type { Results } from '../../engine/task.ts';
import { Superseded } from '../../report/tally.ts';
import type { Repeat } from '../repeats/key-rules.ts';

/** A file, a line and a rank. */
export const RANK_WORDS = 3;

/** Numbers the rows of one edge that are each an edge of a multigraph. They come last first, and the first keeps rank 0. */
export function pushParallelEdges(repeats: readonly Repeat[], reasons: readonly Superseded[], list: WordList): void {
  const own = repeats.filter(
    ({ mapping }, at) => mapping.parallelEdges === 'number' && reasons[at] !== Superseded.olderVersion,
  );
  for (let rank = 1; rank < own.length; rank++) {
    const { file, line } = own[own.length - 1 - rank].write;
    for (const word of [file, line, rank]) list.push(word);
  }
}

/** Leaves the ranks in a work file for the `rank` task, if there are any. */
export async function saveParallelEdges(
  { store, outputKey }: Pick<TaskContext<'match'>, 'store' | 'outputKey'>,
  list: WordList,
): Promise<Results['match']['parallel']> {
  if (list.length === 0) return undefined;
  const output = `${outputKey}-ranks`;
  await store.write(output, [list.toBuffer()]);
  return { count: list.length / RANK_WORDS, output };
}
