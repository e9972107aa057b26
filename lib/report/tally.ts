import type { Counts, SupersededCounts } from './report.ts';

/** A row's outcome. Of its mappings' outcomes, the lowest is the row's. */
export const Outcome = { rejected: 0, unconfirmed: 1, written: 2, superseded: 3, filtered: 4 } as const;
export type Outcome = (typeof Outcome)[keyof typeof Outcome];

export const ErrorKind = { badEntry: 5, duplicate: 6, orphan: 7 } as const;

/** Why a row was superseded. Of its writes' reasons, the lowest is the row's. */
export const Superseded = { laterRow: 8, laterJob: 9, olderVersion: 10, equalRepeat: 11, nothingToSet: 12 } as const;
export type Superseded = (typeof Superseded)[keyof typeof Superseded];

/** Counters indexed by `Outcome`, `ErrorKind` and `Superseded`. Rows read are not counted apart, so the sum cannot be off. */
export type Tally = number[];

/** The rows of one file in one chunk, as a whole and for each mapping's write index. */
export interface RangeTally {
  readonly file: number;
  readonly rows: Tally;
  readonly byMapping: readonly Tally[];
}

export function emptyTally(): Tally {
  return Array(Superseded.nothingToSet + 1).fill(0);
}

export function emptyRangeTally(file: number, byMapping: number): RangeTally {
  return { file, rows: emptyTally(), byMapping: Array.from({ length: byMapping }, emptyTally) };
}

/** Counts rows that each have this outcome, for the mappings that apply to them. */
export function addGoodRows(
  { rows: whole, byMapping }: RangeTally,
  { rows, filtered, writes }: { readonly rows: number; readonly filtered: number; readonly writes: readonly number[] },
  outcome: Outcome,
): void {
  const add = (tally: Tally, applied: number): void => {
    tally[outcome] += applied;
    tally[Outcome.filtered] += rows - applied;
  };
  add(whole, rows - filtered);
  for (const [at, tally] of byMapping.entries()) add(tally, writes[at]);
}

export function addTally(into: Tally, from: Tally): void {
  from.forEach((count, at) => {
    into[at] += count;
  });
}

export function rowsRead(tally: Tally): number {
  return tally.slice(0, Outcome.filtered + 1).reduce((sum, count) => sum + count);
}

/** The tally once every row that was still to be sent has been. */
export function asWritten(tally: Tally): Tally {
  return tally.with(Outcome.written, tally[Outcome.written] + tally[Outcome.unconfirmed]).with(Outcome.unconfirmed, 0);
}

export function supersededCountsOf(tally: Tally): SupersededCounts {
  const [laterRow, laterJob, olderVersion, equalRepeat, nothingToSet] = tally.slice(Superseded.laterRow);
  return { equalRepeat, laterRow, olderVersion, laterJob, nothingToSet };
}

export function countsOf(tally: Tally): Counts {
  const [rejected, unconfirmed, written, superseded, filtered, badEntries, duplicateVertexIds, orphanEdges] = tally;
  return {
    rows: { read: rowsRead(tally), written, superseded, filtered, rejected, unconfirmed },
    errors: { badEntries, duplicateVertexIds, orphanEdges },
  };
}
