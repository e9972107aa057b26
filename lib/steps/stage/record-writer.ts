import { isUtf8 } from 'node:buffer';
import { ByteWriter } from '../../base/byte-writer.ts';
import { LF } from '../../base/bytes.ts';
import { type CellColumn, CellRows } from '../../formats/cell-rows.ts';
import type { JsonRow, ReadOptions } from '../../formats/format.ts';
import { CellPicker } from '../../formats/json/cell-picker.ts';
import { ColumnPaths } from '../../formats/json/keys.ts';
import { LineBlock } from '../../formats/json/lines.ts';
import { COMMA } from '../../formats/json/syntax.ts';
import { writeOriginal, writeOriginalCells, writeOriginalLines } from './originals.ts';

/** From `start` in a segment on, the records have this many cells. */
export interface Width {
  readonly start: number;
  readonly cells: number;
}

const POINT = 0x2e;
/** The most bytes of JSON for one of a record, which is that of `\u0001`. */
const MOST_ESCAPED = 6;

/** Fills one segment after another with records of escaped CSV, one for each row, and with what gives the rows back. */
export class RecordWriter {
  readonly picker: CellPicker;
  readonly records = new ByteWriter();
  readonly originals = new ByteWriter();
  /** Of this segment. */
  widths: Width[] = [];
  rows = 0;
  /** How many more rows are wanted. */
  left: number;
  readonly #reading: ReadOptions;
  readonly #segmentBytes: number;

  constructor(reading: ReadOptions, maxRows: number, segmentBytes: number) {
    this.picker = new CellPicker(reading);
    this.left = maxRows;
    this.#reading = reading;
    this.#segmentBytes = segmentBytes;
  }

  /** Pauses whenever the segment is full, for the caller to store and clear it. */
  write(batch: Iterable<JsonRow>): Generator<void> {
    if (batch instanceof LineBlock && isUtf8(batch.text)) return this.#writeLines(batch);
    const columns = batch instanceof CellRows ? this.#arrange(batch.columns) : undefined;
    return columns ? this.#writeCells(batch as CellRows, columns) : this.#writeRows(batch);
  }

  clear(): void {
    this.records.length = this.originals.length = this.rows = 0;
    this.widths = [];
  }

  *#writeRows(rows: Iterable<JsonRow>): Generator<void> {
    for (const row of rows) {
      if (this.left <= 0) return;
      if (this.#isFull) yield;
      this.#writeRow(row);
    }
  }

  *#writeLines(block: LineBlock): Generator<void> {
    for (const cursor = block.cursor(); !cursor.isAtEnd && this.left > 0; ) {
      if (this.#isFull) yield;
      const [start, { at, line }] = [this.records.length, cursor];
      const rows = this.picker.writePlainLines(block.text, cursor, this.left, this.records);
      if (rows > 0) {
        writeOriginalLines(block.text.subarray(at, cursor.at), line, this.originals);
        this.#count(start, rows);
      }
      const declined = cursor.isAtEnd || this.left <= 0 ? undefined : cursor.read();
      if (declined) this.#writeRow(declined, true);
    }
  }

  *#writeCells(batch: CellRows, columns: readonly CellColumn[]): Generator<void> {
    for (let row = 0; row < batch.count && this.left > 0; ) {
      if (this.#isFull) yield;
      const [start, first] = [this.records.length, row];
      const end = Math.min(batch.count, row + this.left);
      row = this.#writePlainCells(columns, row, end);
      if (row > first) {
        const records = this.records.view().subarray(start);
        writeOriginalCells(columns, records, batch.firstLine + first, this.originals);
        this.#count(start, row - first);
      }
      if (row < end && !this.#isFull) this.#writeRow(batch.rowAt(row++));
    }
  }

  /** Returns the first row that it left: one that may be bad, or the first past a full segment. */
  #writePlainCells(columns: readonly CellColumn[], from: number, to: number): number {
    const { records: out, picker } = this;
    const keyBytes = columns.reduce((sum, { key }) => sum + MOST_ESCAPED * (key.length + 1), 2);
    const longest = (this.#reading.input.csv.maxRecordBytes - keyBytes) / MOST_ESCAPED;
    const first = out.length;
    for (let row = from; row < to; row++) {
      const start = out.length;
      let isWhole = true;
      for (let at = 0; at < columns.length && isWhole; at++) {
        const column = columns[at];
        const cell = out.length;
        isWhole = column.write(row, out);
        if (column.mayHaveFractions && !picker.hasFractions[at] && out.view().includes(POINT, cell))
          picker.noteFraction(at);
        out.byte(COMMA);
      }
      if (!isWhole || out.length - start <= columns.length || out.length - start > longest) {
        out.length = start;
        return row;
      }
      out.bytes[out.length - 1] = LF;
      // The records are copied to the originals too.
      if (2 * out.length - first + this.originals.length >= this.#segmentBytes) return row + 1;
    }
    return to;
  }

  /** The columns in the order of the wanted paths, if each path is that of exactly one. */
  #arrange(columns: readonly CellColumn[]): CellColumn[] | undefined {
    const { paths, wantsAll } = this.#reading;
    const wanted = new ColumnPaths(paths);
    const holders = paths.map((): CellColumn[] => []);
    for (const column of columns) for (const at of wanted.targetOf(column.key).columns) holders[at].push(column);
    return !wantsAll && paths.length > 0 && holders.every(({ length }) => length === 1) ? holders.flat() : undefined;
  }

  #writeRow(row: JsonRow, isDeclined: boolean = false): void {
    const start = this.records.length;
    if (isDeclined) this.picker.writeSlowly(row, this.records);
    else this.picker.write(row, this.records);
    writeOriginal(row, this.originals);
    this.#count(start, 1);
  }

  #count(start: number, rows: number): void {
    const cells = this.picker.paths.length;
    if (this.widths.at(-1)?.cells !== cells) this.widths.push({ start, cells });
    this.rows += rows;
    this.left -= rows;
  }

  get #isFull(): boolean {
    return this.records.length + this.originals.length >= this.#segmentBytes;
  }
}
