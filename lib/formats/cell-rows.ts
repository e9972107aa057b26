import type { ByteWriter } from '../base/byte-writer.ts';
import { BACKSLASH } from '../base/bytes.ts';
import { NULL_CELL } from './csv/escaped.ts';
import { unescapeInPlace } from './csv/unescape.ts';
import type { JsonRow } from './format.ts';
import { bytesOf, quotedBytes, quotedText } from './json/byte-text.ts';
import { COMMA } from './json/syntax.ts';

// A format that has cells hands them over as they are. Only a row that is rejected is ever spelt as JSON.

/** What is needed to spell a column's cells as JSON. */
export interface CellKey {
  readonly key: string;
  /** Its cells are strings, and not numbers or bools. */
  readonly isText: boolean;
}

export interface CellColumn extends CellKey {
  /** Appends a row's value as a cell of escaped CSV. False leaves the row to its JSON, as for bytes that are no text. */
  write(row: number, out: ByteWriter): boolean;
  /** Whether its cells are numbers that may have a decimal point. */
  readonly mayHaveFractions: boolean;
}

/** Rows with consecutive numbers. Where `columns` lacks one that is wanted, they are taken as JSON. */
export class CellRows implements Iterable<JsonRow> {
  readonly columns: readonly CellColumn[];
  readonly firstLine: number;
  readonly count: number;
  readonly rowAt: (row: number) => JsonRow;

  constructor(parts: Pick<CellRows, 'columns' | 'firstLine' | 'count' | 'rowAt'>) {
    ({ columns: this.columns, firstLine: this.firstLine, count: this.count, rowAt: this.rowAt } = parts);
  }

  *[Symbol.iterator](): Generator<JsonRow> {
    for (let row = 0; row < this.count; row++) yield this.rowAt(row);
  }
}

/** The row that a record was made from. `keys` has one for each cell, and the record has no line end. */
export function jsonOfRecord(record: Buffer, keys: readonly CellKey[]): Buffer {
  const bytes = Buffer.from(record);
  const members = new Map<string, string>();
  let start = 0;
  for (const { key, isText } of keys) {
    let end = start;
    while (end < bytes.length && bytes[end] !== COMMA) end += bytes[end] === BACKSLASH ? 2 : 1;
    const cell = bytes.toString('latin1', start, end);
    // JSON has no number for NaN or infinity.
    const isQuoted = isText || /^-?[NI]/.test(cell);
    const text = (): string => quotedBytes(bytes.subarray(start, unescapeInPlace(bytes, start, end, false, 'exact')));
    members.set(key, cell === NULL_CELL ? 'null' : isQuoted ? text() : cell);
    start = end + 1;
  }
  return bytesOf(`{${[...members].map(([key, value]) => `${quotedText(key)}:${value}`).join(',')}}`);
}
