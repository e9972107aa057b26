import type { ByteWriter } from '../../base/byte-writer.ts';
import { BOM, bomLength, LF } from '../../base/bytes.ts';
import type { ObjectStore } from '../../base/object-store.ts';
import { type CellKey, jsonOfRecord } from '../../formats/cell-rows.ts';
import type { JsonRow } from '../../formats/format.ts';
import { asPlainCsv } from '../../formats/workbook/sheet-csv.ts';
import type { InputFile, JobFile } from '../plan.ts';
import { type InputPlace, readInput } from '../shared/input-bytes.ts';
import type { Segment } from './staging.ts';

// What a file was before staging, for the steps that give its rows back to the user.
// Beside each segment of records lie the rows that they were made from, in entries: a line, a kind and a length, and bytes.

const LINE_BYTES = 8;
const HEAD_BYTES = LINE_BYTES + 4;
/** One row of JSON; consecutive lines of it; or a line of keys, and then a record for each of some consecutive rows. */
const Kind = { row: 0, lines: 1, cells: 2 } as const;
const KIND_SHIFT = 30;

function writeHead(kind: number, line: number, length: number, out: ByteWriter): void {
  const bytes = out.reserve(HEAD_BYTES);
  out.length = bytes.writeUInt32LE(kind * 2 ** KIND_SHIFT + length, bytes.writeDoubleLE(line, out.length));
}

export function writeOriginal({ json, line, original = json }: JsonRow, out: ByteWriter): void {
  writeHead(Kind.row, line, original.length, out);
  out.copy(original);
}

/** Each line is a row, and ends in an LF. */
export function writeOriginalLines(lines: Buffer, firstLine: number, out: ByteWriter): void {
  writeHead(Kind.lines, firstLine, lines.length, out);
  out.copy(lines);
}

export function writeOriginalCells(
  keys: readonly CellKey[],
  records: Buffer,
  firstLine: number,
  out: ByteWriter,
): void {
  const head = Buffer.from(`${JSON.stringify(keys, ['key', 'isText'])}\n`);
  writeHead(Kind.cells, firstLine, head.length + records.length, out);
  out.copy(head);
  out.copy(records);
}

/** The format and the encoding in which a file's rows are given back. With no encoding, they are UTF-8. */
export function originalForm({ staged }: InputFile): { format: 'csv' | 'jsonl'; encoding?: string } {
  return { format: staged?.records ? 'jsonl' : 'csv', encoding: staged?.encoding };
}

/** The header's own bytes, after the file's BOM, which tells a spreadsheet how to open the fail data. */
export async function originalHeader(place: InputPlace, file: JobFile): Promise<Buffer> {
  if (file.staged?.records) return file.staged.records.hasBom ? BOM : Buffer.alloc(0);
  const start = await readInput(place, file, { start: 0, end: file.dataStart });
  const header = file.borrowedHeader ? Buffer.from(file.borrowedHeader) : start.subarray(file.headerStart);
  return Buffer.concat([start.subarray(0, bomLength(start)), header]);
}

/** Undefined where the rows that a table is read from are the file's own. */
export function originalsOf(store: ObjectStore, { staged }: InputFile): Originals | undefined {
  return staged?.records && new Originals(store, staged.segments);
}

/** All of a remote file as the job read it, in UTF-8. */
export async function* originalText(store: ObjectStore, file: InputFile): AsyncGenerator<Buffer> {
  const { segments = [], encoding, records, within } = file.staged ?? {};
  // The mark outranks the source's encoding, which the staged text no longer has.
  const first = segments.length > 0 ? await store.read(segments[0].key, { start: 0, end: BOM.length }) : BOM;
  if ((encoding || records?.hasBom) && !first.equals(BOM)) yield BOM;
  const originals = originalsOf(store, file);
  let line = 1;
  for (const segment of segments) {
    const rows: Buffer[] = [];
    for (let left = segment.originals?.rows ?? 0; originals && left > 0; left--) {
      const { json } = await originals.at(line++);
      rows.push(json, ...(json.at(-1) === LF ? [] : [Buffer.of(LF)]));
    }
    const text = originals ? Buffer.concat(rows) : await store.read(segment.key);
    yield within?.sheet === undefined ? text : asPlainCsv(text);
  }
}

/** Finds the rows behind a file's records, which are asked for in order. It holds one segment's at a time. */
export class Originals {
  readonly #store: ObjectStore;
  readonly #segments: readonly Segment[];
  #bytes: Buffer = Buffer.alloc(0);
  /** The entry in hand, and in it the row at `#at`. */
  #entry: { readonly kind: number; readonly end: number; readonly keys?: CellKey[] } = { kind: Kind.row, end: 0 };
  #at = 0;
  #ownLine = 0;
  /** The staged line of the row at `#at`, and of the first row past this segment. */
  #line = 0;
  #endLine = 0;

  constructor(store: ObjectStore, segments: readonly Segment[]) {
    this.#store = store;
    this.#segments = segments;
  }

  async at(stagedLine: number): Promise<JsonRow> {
    if (stagedLine >= this.#endLine) await this.#load(stagedLine);
    for (; this.#line < stagedLine; this.#line++) {
      this.#at = this.#rowEnd();
      this.#ownLine++;
      if (this.#at === this.#entry.end) this.#enter();
    }
    const [bytes, { keys }] = [this.#bytes.subarray(this.#at, this.#rowEnd()), this.#entry];
    return { line: this.#ownLine, json: keys ? jsonOfRecord(bytes.subarray(0, -1), keys) : bytes };
  }

  #rowEnd(): number {
    return this.#entry.kind === Kind.row ? this.#entry.end : this.#bytes.indexOf(LF, this.#at) + 1;
  }

  /** Moves from the head of an entry to its first row. */
  #enter(): void {
    const [head, start] = [this.#bytes.readUInt32LE(this.#at + LINE_BYTES), this.#at + HEAD_BYTES];
    const [kind, end] = [head >>> KIND_SHIFT, start + (head % 2 ** KIND_SHIFT)];
    this.#ownLine = this.#bytes.readDoubleLE(this.#at);
    this.#at = kind === Kind.cells ? this.#bytes.indexOf(LF, start) + 1 : start;
    this.#entry = {
      kind,
      end,
      keys: kind === Kind.cells ? JSON.parse(this.#bytes.toString('utf8', start, this.#at)) : undefined,
    };
  }

  async #load(stagedLine: number): Promise<void> {
    this.#endLine = 1;
    for (const { originals } of this.#segments) {
      this.#line = this.#endLine;
      this.#endLine += originals?.rows ?? 0;
      if (originals === undefined || stagedLine >= this.#endLine) continue;
      this.#bytes = await this.#store.read(originals.key);
      this.#at = 0;
      this.#enter();
      return;
    }
    throw new Error(`no staged row has the number ${stagedLine}`);
  }
}
