import { BACKSLASH, QUOTE } from '../../base/bytes.ts';
import type { Scanner } from '../../formats/csv/scanner.ts';

// How databases, R, pandas and spreadsheets write that a cell has no value.

const MARKER = /^(?:null|na|n\/a|#n\/a|none|<na>|nat)$/i;
const CAPITAL_N = 0x4e;
/** These name no vertex even among text, where `NA` may be a country's code and `Null` a surname. */
export const SQL_NULLS: readonly string[] = ['NULL', 'null'];

/** Whether trimmed text stands for no value in a column that is not text. */
export function isMissingMarker(text: string): boolean {
  return text === '\\N' || (text.length <= 4 && MARKER.test(text));
}

/** Whether a cell has no value in a column that is not text: it is empty, all spaces, or a marker. */
export function isMissingValue(cell: string): boolean {
  const text = cell.trim();
  return text === '' || isMissingMarker(text);
}

/** Whether a cell is NULL even in text: with no quotes, it is `\N` or one of the file's own spellings of NULL. */
export function isBareNull(row: Scanner, column: number, spellings?: readonly string[]): boolean {
  const start = row.starts[column];
  const length = row.ends[column] - start;
  if (length === 2) return row.bytes[start] === BACKSLASH && row.bytes[start + 1] === CAPITAL_N && row.isBare(column);
  return length === 4 && spellings !== undefined && spellings.includes(row.text(column)) && row.isBare(column);
}

/** Whether a cell is written `""`. */
export function isQuotedEmpty(row: Scanner, column: number): boolean {
  return row.starts[column] === row.ends[column] && row.bytes[row.starts[column] - 1] === QUOTE;
}
