import { setTimeout as sleep } from 'node:timers/promises';
import { sumOf } from '../base/counts.ts';
import type { Ledger, LedgerItem } from './host.ts';

/** The ids between these two, which are not themselves in it. */
export interface IdRange {
  readonly after: string;
  readonly before: string;
}

export interface LedgerCapacity {
  /** How fast one reader may take items from one group. */
  readonly bytesPerSecond: number;
  /** How much the tasks of one job may write, where each write takes a unit for each KB or part of one. */
  readonly writeUnitsPerSecond: number;
  /** How many finished tasks are filed in one work file. */
  readonly tasksPerFile: number;
}

/** A ledger that serves only so much of one group a second, as DynamoDB does. */
export interface MeteredLedger extends Ledger {
  readonly capacity: LedgerCapacity;
  /** At most `limit` items from the start of a range. Unless `isLast`, it has at least one. */
  page<T>(group: string, range: IdRange, limit: number): Promise<{ items: LedgerItem<T>[]; isLast: boolean }>;
}

const PAGE_ITEMS = 500;

/** What a ledger keeps beside each value: its keys, its version and so on. */
const ITEM_OVERHEAD_BYTES = 200;

export function isMetered(ledger: Ledger): ledger is MeteredLedger {
  return 'capacity' in ledger;
}

/** How long these items use up a reader's share of the capacity. */
export function readingMs({ capacity }: MeteredLedger, items: readonly LedgerItem<unknown>[]): number {
  const bytes = sumOf(items, ({ value }) => JSON.stringify(value).length + ITEM_OVERHEAD_BYTES);
  return (1000 * bytes) / capacity.bytesPerSecond;
}

/** The same for writing each of these values once. */
export function writingMs({ capacity }: MeteredLedger, values: readonly unknown[]): number {
  const units = sumOf(values, (value) => Math.ceil((JSON.stringify(value).length + ITEM_OVERHEAD_BYTES) / 1024));
  return (1000 * units) / capacity.writeUnitsPerSecond;
}

/** Reads a range, no faster than the capacity allows. */
export async function readRange<T>(ledger: MeteredLedger, group: string, range: IdRange): Promise<LedgerItem<T>[]> {
  const all: LedgerItem<T>[] = [];
  for (;;) {
    const { items, isLast } = await ledger.page<T>(
      group,
      { ...range, after: all.at(-1)?.id ?? range.after },
      PAGE_ITEMS,
    );
    all.push(...items);
    if (isLast) return all;
    await sleep(readingMs(ledger, items));
  }
}
