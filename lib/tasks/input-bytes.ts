import type { InputFile } from '../job/plan.ts';
import type { Segment } from '../job/staging.ts';
import type { ByteRange, ObjectStore } from '../sources/object-store.ts';
import type { Workplace } from './context.ts';

export type InputPlace = Pick<Workplace, 'host' | 'store'>;

/** Reads a file's CSV, wherever it is, into memory that nothing else shares. */
export function readInput({ host, store }: InputPlace, file: InputFile, range: ByteRange): Promise<Buffer> {
  if (file.staged) return readSegments(store, file.staged.segments, range);
  return host.sources.read(file.key, range, file.version);
}

/** Reads segments as if they were one object. */
export async function readSegments(
  store: ObjectStore,
  segments: readonly Segment[],
  range: ByteRange,
): Promise<Buffer> {
  const reads: Promise<Buffer>[] = [];
  let offset = 0;
  for (const { key, bytes } of segments) {
    const [start, end] = [Math.max(range.start - offset, 0), Math.min(range.end - offset, bytes)];
    if (start < end) reads.push(store.read(key, { start, end }));
    offset += bytes;
  }
  const pieces = await Promise.all(reads);
  if (pieces.length === 1) return pieces[0];
  const joined = Buffer.allocUnsafeSlow(pieces.reduce((length, piece) => length + piece.length, 0));
  pieces.reduce((at, piece) => at + piece.copy(joined, at), 0);
  return joined;
}
