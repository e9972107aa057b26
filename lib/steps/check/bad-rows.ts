import pMap from 'p-map';
import type { ObjectStore } from '../../base/object-store.ts';
import type { RowChecker } from '../../convert/row-checker.ts';
import type { Scanner } from '../../formats/csv/scanner.ts';
import type { RowFault } from '../../mapping/values/cell-writer.ts';
import type { Chunk } from '../../sources/chunk.ts';
import type { JobFile } from '../plan.ts';
import { damageOf } from '../repair/sound-cells.ts';
import type { InputPlace } from '../shared/input-bytes.ts';
import { RejectedRows, type Rejection } from '../shared/rejected-rows.ts';
import { IO_CONCURRENCY, readSections, writeSections } from '../shared/work-files.ts';
import { originalForm, originalHeader } from '../stage/originals.ts';

// Beside a check's work file lie its bad rows, so that nothing reads the chunk again for them, and they can be listed
// even if the source changes. Each file of the chunk has its header there, and then the sections of its rows.

const SECTIONS = 1 + RejectedRows.SECTIONS;

export interface KeptRejects {
  /** What stands before the rows in the fail data. It is empty if there are none. */
  readonly header: Buffer;
  readonly rows: RejectedRows;
}

/** `fault` is what the checker has just found in the row. */
export function rejectionOf(fault: RowFault, row: Scanner, checker: RowChecker, file: JobFile): Rejection {
  const { code, subject, column } = fault;
  const encoding = code === 'invalid-utf8' ? originalForm(file).encoding : undefined;
  const message = encoding ? `the cell is not valid ${encoding}; fix it, or check the encoding setting` : fault.message;
  const reason = subject === '' ? message : `${subject}: ${message}`;
  const { faulty, width, isBroken } = damageOf(fault, row, checker);
  return { code, subject, column, reason, faulty, width, isBroken };
}

export function badRowsKey(checked: string): string {
  return `${checked}.rejects`;
}

/** Takes the rows of each file of a chunk. */
export function withHeaders(
  input: InputPlace,
  files: readonly JobFile[],
  byFile: readonly RejectedRows[],
): Promise<KeptRejects[]> {
  return pMap(
    byFile,
    async (rows, at) => ({ header: rows.count > 0 ? await originalHeader(input, files[at]) : Buffer.alloc(0), rows }),
    { concurrency: IO_CONCURRENCY },
  );
}

export function writeRejects(store: ObjectStore, key: string, byFile: readonly KeptRejects[]): Promise<void> {
  return writeSections(
    store,
    key,
    byFile.flatMap(({ header, rows }) => [header, ...rows.toSections()]),
  );
}

export async function readRejects(store: ObjectStore, key: string, chunk: Chunk): Promise<KeptRejects[]> {
  const files = chunk.lastFile - chunk.firstFile + 1;
  const sections = await readSections(store, key, 0, files * SECTIONS);
  return Array.from({ length: files }, (_, at) => {
    const [header, ...own] = sections.slice(at * SECTIONS, (at + 1) * SECTIONS);
    return { header, rows: RejectedRows.fromSections(own) };
  });
}
