import { crc32 } from 'node:zlib';
import pMap from 'p-map';
import { Scanner } from '../formats/scanner.ts';
import type { Plan, Survey } from '../job/plan.ts';
import type { Layout } from '../mapping/layout.ts';
import { RowChecker } from '../mapping/row-checker.ts';
import type { Chunk } from '../sources/chunk.ts';
import { SourceChangedError } from '../sources/object-store.ts';
import { type InputPlace, readInput } from './input-bytes.ts';
import { IO_CONCURRENCY } from './work-files.ts';

/** One file's part of a chunk. */
export interface Range {
  readonly file: number;
  readonly bytes: Buffer;
  readonly line: number;
  readonly checksum: number;
  readonly checker: RowChecker;
}

const checkers = new WeakMap<Layout, RowChecker>();

/** Given the checksums that the check found, it makes sure that these are the same rows. */
export function readChunk(
  place: InputPlace,
  plan: Survey,
  chunk: Chunk,
  checksums?: readonly number[],
): Promise<Omit<Range, 'checker'>[]> {
  const files = plan.files.slice(chunk.firstFile, chunk.lastFile + 1);
  return pMap(
    files,
    async (file, at) => {
      const { key, size, dataStart, dataLine } = file;
      const range = { start: at === 0 ? chunk.start : dataStart, end: at === files.length - 1 ? chunk.end : size };
      const bytes = await readInput(place, file, range);
      const checksum = crc32(bytes);
      const isSame = bytes.length === range.end - range.start && checksum === (checksums?.[at] ?? checksum);
      if (!isSame) throw new SourceChangedError(key);
      const line = at === 0 ? chunk.line : dataLine;
      return { file: chunk.firstFile + at, bytes, line, checksum };
    },
    { concurrency: IO_CONCURRENCY },
  );
}

export async function readRanges(
  place: InputPlace,
  plan: Plan,
  chunk: Chunk,
  checksums?: readonly number[],
): Promise<Range[]> {
  const ranges = await readChunk(place, plan, chunk, checksums);
  return ranges.map((range) => ({ ...range, checker: checkerFor(plan, plan.layouts[plan.files[range.file].layout]) }));
}

/** Scanning undoes quoting in `bytes`. */
export function scanRange(range: Range, bytes: Buffer = range.bytes): Scanner {
  return new Scanner(range.checker.layout.dialect).reset(bytes, range.line);
}

function checkerFor(plan: Plan, layout: Layout): RowChecker {
  const checker = checkers.get(layout) ?? new RowChecker(layout, plan.schema);
  checkers.set(layout, checker);
  return checker;
}
