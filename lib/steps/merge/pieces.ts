import pMap from 'p-map';
import type { TaskEnvironment } from '../../engine/context.ts';
import { hasChunk } from '../shared/chunk-set.ts';
import { IO_CONCURRENCY, readSections } from '../shared/work-files.ts';
import type { Span } from './contract.ts';
import { type Exchange, filesOf, type Merged } from './exchanges.ts';

// A section of a merged file has a piece from each file that had any bytes in it: its origin, its length, those bytes.

export const PIECE_HEAD_BYTES = 8;

export interface Piece {
  readonly origin: number;
  readonly bytes: Buffer;
}

/** Where some of an exchange's sections are. */
export interface SectionRun {
  readonly key: string;
  /** As the exchange counts them. */
  readonly sections: Span;
  /** The number that the first of them has in the file. */
  readonly first: number;
  /** Absent if the file is a merged one. */
  readonly origin?: number;
}

export function bandOf({ bands, sections }: Merged, band: number): Span {
  return { from: Math.floor((band * sections) / bands), to: Math.floor(((band + 1) * sections) / bands) };
}

/** Finds the files that have these sections, in the order of their origins. `inputs` picks some files or groups. */
export async function locate(
  { ledger }: Pick<TaskEnvironment, 'ledger'>,
  exchange: Exchange,
  sections: Span,
  inputs?: Span,
): Promise<SectionRun[]> {
  const { step, marks, skip, merged } = exchange;
  if (merged) return locateMerged(merged, await ledger.resultsOf<'merge'>(merged.step), sections, inputs);
  const files = filesOf(exchange, await ledger.resultsOf(step)).slice(inputs?.from, inputs?.to);
  const marked = marks === undefined ? [] : await ledger.tasksOf<'mark'>(marks);
  const keys = new Map(marked.map(({ spec, result }) => [spec.index, result?.output]));
  return files
    .filter(({ chunks }) => chunks === undefined || sections.to > sections.from + 1 || hasChunk(chunks, sections.from))
    .map(({ origin, key }) => ({ key: keys.get(origin) ?? key, sections, first: skip + sections.from, origin }));
}

function locateMerged(
  merged: Merged,
  results: readonly { readonly output: string }[],
  wanted: Span,
  inputs: Span = { from: 0, to: merged.groups },
): SectionRun[] {
  const bandAt = (section: number): number => Math.ceil(((section + 1) * merged.bands) / merged.sections) - 1;
  const runs: SectionRun[] = [];
  for (let group = inputs.from; group < inputs.to; group++) {
    for (let band = bandAt(wanted.from); band <= bandAt(wanted.to - 1); band++) {
      const own = bandOf(merged, band);
      const sections = { from: Math.max(own.from, wanted.from), to: Math.min(own.to, wanted.to) };
      runs.push({ key: results[group * merged.bands + band].output, sections, first: sections.from - own.from });
    }
  }
  return runs;
}

/** Visits the pieces of a section of a file, which lies in `bytes`. */
export function forEachPiece(
  { origin }: SectionRun,
  bytes: Buffer,
  start: number,
  end: number,
  visit: (origin: number, start: number, end: number) => void,
): void {
  if (origin !== undefined && end > start) visit(origin, start, end);
  for (let at = start; origin === undefined && at < end; ) {
    const next = at + PIECE_HEAD_BYTES + bytes.readUInt32LE(at + 4);
    visit(bytes.readUInt32LE(at), at + PIECE_HEAD_BYTES, next);
    at = next;
  }
}

/** For each of these sections, what the exchange's files have in it, in the order of their origins. */
export async function readSectionsOfAll(
  environment: Pick<TaskEnvironment, 'ledger' | 'store'>,
  exchange: Exchange,
  wanted: Span,
): Promise<Piece[][]> {
  const runs = await locate(environment, exchange, wanted);
  const read = await pMap(
    runs,
    ({ key, first, sections: { from, to } }) => readSections(environment.store, key, first, first + to - from),
    { concurrency: IO_CONCURRENCY },
  );
  const pieces = Array.from({ length: wanted.to - wanted.from }, (): Piece[] => []);
  for (const [at, run] of runs.entries()) {
    for (const [section, bytes] of read[at].entries()) {
      const own = pieces[run.sections.from - wanted.from + section];
      forEachPiece(run, bytes, 0, bytes.length, (origin, start, end) =>
        own.push({ origin, bytes: bytes.subarray(start, end) }),
      );
    }
  }
  return pieces;
}

export async function readSectionOfAll(
  environment: Pick<TaskEnvironment, 'ledger' | 'store'>,
  exchange: Exchange,
  section: number,
): Promise<Piece[]> {
  return (await readSectionsOfAll(environment, exchange, { from: section, to: section + 1 }))[0];
}
