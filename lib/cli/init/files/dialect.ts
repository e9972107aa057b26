import { bomLength } from '../../../base/bytes.ts';
import type { CsvSettings } from '../../../config/model.ts';
import { joinUnquoted } from '../../../formats/csv/recut.ts';
import { type Dialect, Scanner } from '../../../formats/csv/scanner.ts';

// What a job would not assume of a file, and a draft may, since a person reads it first.

export type Layout = Partial<Pick<CsvSettings, 'comment' | 'delimiter' | 'trim' | 'mergeDelimiters' | 'quotes'>>;

const HEAD_BYTES = 64 * 1024;
const HEAD_LINES = 100;
const HIVE_DELIMITER = '\x01';
const DELIMITERS = /[,;\t|]/;

/** Comments, Hive's text, and cells that spaces separate. */
export function layoutOf(sample: Buffer, fileName: string): Layout {
  const all = sample.toString('latin1', bomLength(sample), HEAD_BYTES).split(/\r\n?|\n/);
  const lines = (sample.length > HEAD_BYTES ? all.slice(0, -1) : all).filter((line) => line.trim() !== '');
  if (lines[0]?.includes(HIVE_DELIMITER)) return { delimiter: HIVE_DELIMITER, quotes: false };
  const comment = commentMark(lines);
  const rows = lines.filter((line) => line[0] !== comment).slice(0, HEAD_LINES);
  if (!isSplitBySpaces(rows, fileName)) return { comment };
  const hasRuns = rows.some((row) => /^ | {2}| $/.test(row));
  return { comment, delimiter: ' ', ...(hasRuns && { mergeDelimiters: true, trim: true }) };
}

function commentMark(lines: readonly string[]): string | undefined {
  const mark = /^[#%]/.exec(lines[0] ?? '')?.[0];
  const count = lines.findIndex((line) => line[0] !== mark);
  if (mark === undefined || count < 0) return undefined;
  const width = (line: string): number => line.split(DELIMITERS).length;
  // A header may start with `#id`, or with a column that is called `#` or `% done`.
  const isHeader = count === 1 && width(lines[0]) > 1 && width(lines[0]) === width(lines[1]);
  return isHeader && (lines[0][1] !== ' ' || mark === '%') ? undefined : mark;
}

function isSplitBySpaces(lines: readonly string[], fileName: string): boolean {
  const rows = lines.map((line) => line.trim().split(/ +/));
  const isEven = rows.length > 0 && rows.every((cells) => cells.length > 1 && cells.length === rows[0].length);
  if (!isEven || lines.some((line) => DELIMITERS.test(line))) return false;
  // One column of full names is as even.
  const firsts = new Set(rows.map(([first]) => first));
  const isOfIds = rows.slice(1).every((cells) => /\d/.test(cells[1])) || rows.some(([, second]) => firsts.has(second));
  return isOfIds || !/\.[ct]sv\b/i.test(fileName);
}

/** A cell that `csv.unquotedCommas` would mend, if that mends most of the rows that are wider than the header. */
export function unquotedCommaIn(rows: Buffer, dialect: Dialect, width: number): string | undefined {
  if (width < 2 || dialect.trim || dialect.isSpaced || !rows.includes(`${dialect.delimiter} `)) return undefined;
  let [wide, mended] = [0, 0];
  let example: string | undefined;
  for (const row = new Scanner(dialect).reset(Buffer.from(rows), 1); row.next(); ) {
    if (row.fault || row.cellCount <= width) continue;
    wide++;
    if (joinUnquoted(row, row.cellCount, width) !== width) continue;
    mended++;
    example ??= row.texts().find((cell) => cell.includes(dialect.delimiter));
  }
  return mended * 2 > wide ? example : undefined;
}
