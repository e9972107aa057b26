import { sumOf } from '../../base/counts.ts';
import type { ObjectStore } from '../../base/object-store.ts';
import type { Source } from '../../config/model.ts';
import type { IndexedFile, IndexedFormat, RandomAccess, RowBatch } from '../../formats/format.ts';
import { foldKey } from '../../formats/json/keys.ts';
import { type WantedColumns, wantedColumns } from '../../mapping/wanted-columns.ts';
import { readSegments } from '../shared/input-bytes.ts';
import { runsOf } from '../shared/runs.ts';
import type { SegmentWriter } from './segment-writer.ts';
import { stageRows } from './stage-rows.ts';
import type { FilePiece, Segment, StagedRecords } from './staging.ts';

export type PartRun = Pick<FilePiece, 'firstPart' | 'lastPart' | 'maxRows'>;

export interface OpenFile {
  readonly indexed: IndexedFile;
  /** Complete, so that every piece gets the same columns. */
  readonly wanted: WantedColumns;
}

/** A piece is this many chunks' worth of decoded values. */
const CHUNKS_PER_PIECE = 8;

export async function openIndexed(
  format: IndexedFormat,
  file: RandomAccess,
  source: Source,
  fileName: string,
): Promise<OpenFile> {
  const asked = wantedColumns(source, fileName);
  const indexed = await format.open(file, asked);
  return { indexed, wanted: withEveryColumn(asked, [...indexed.types.keys()]) };
}

/** Where all columns are wanted and the rows' keys are known, names each of them. */
export function withEveryColumn(asked: WantedColumns, keys: readonly string[]): WantedColumns {
  const isAskedFor = (key: string): boolean =>
    [...asked.names, ...asked.paths].some(
      (name) => name === key || (!keys.includes(name) && foldKey(name) === foldKey(key)),
    );
  const others = asked.wantsAll ? keys.filter((key) => !isAskedFor(key)) : [];
  return { ...asked, names: [...asked.names, ...others], paths: [...asked.paths, ...others], wantsAll: false };
}

export function describeColumns({
  indexed,
  wanted,
}: {
  readonly indexed: Pick<IndexedFile, 'types'>;
  readonly wanted: WantedColumns;
}): Pick<StagedRecords, 'header' | 'types' | 'unseen'> {
  const folded = new Map([...indexed.types].map(([key, type]) => [foldKey(key), type]));
  const types = wanted.paths.map((path) => indexed.types.get(path) ?? folded.get(foldKey(path)) ?? null);
  return { header: wanted.names, types, unseen: [] };
}

export function partRuns({ parts }: IndexedFile, chunkBytes: number, limit: number = Infinity): PartRun[] {
  let left = limit;
  return runsOf(
    parts.map(({ bytes }) => bytes),
    CHUNKS_PER_PIECE * chunkBytes,
  ).flatMap(([firstPart, lastPart]) => {
    const [maxRows, rows] = [left, sumOf(parts.slice(firstPart, lastPart + 1), (part) => part.rows)];
    left -= rows;
    return maxRows > 0 ? [{ firstPart, lastPart, maxRows: maxRows < rows ? maxRows : undefined }] : [];
  });
}

/** Returns the columns in which some cell is a number with a decimal point. */
export async function stageParts(
  { indexed, wanted }: OpenFile,
  run: PartRun,
  writer: SegmentWriter,
): Promise<readonly string[]> {
  async function* rows(): AsyncGenerator<RowBatch> {
    for (let part = run.firstPart; part <= run.lastPart; part++) yield* indexed.read(part);
  }
  return (await stageRows(rows(), wanted, writer, run.maxRows)).fractionColumns ?? [];
}

export function copiedFile(store: ObjectStore, copy: readonly Segment[]): RandomAccess {
  return { size: sumOf(copy, ({ bytes }) => bytes), read: (start, end) => readSegments(store, copy, { start, end }) };
}
