import { isUtf8 } from 'node:buffer';
import { bomLength } from '../../../base/bytes.ts';
import { quote } from '../../../base/quote.ts';
import type { CsvSettings } from '../../../config/model.ts';
import { recoderFor } from '../../../formats/registry.ts';

// What a job would not assume of a file, and a draft may, since a person reads it first.

export type Layout = Partial<Pick<CsvSettings, 'comment' | 'delimiter' | 'trim' | 'quotes'>>;

const HEAD_BYTES = 64 * 1024;
const HEAD_LINES = 100;
const HIVE_DELIMITER = '\x01';
const DELIMITERS = /[,;\t|]/;
const WESTERN = 'windows-1252';

/** Comments, Hive's text, and cells that spaces separate. */
export function layoutOf(sample: Buffer, fileName: string): Layout {
  const all = sample.toString('latin1', bomLength(sample), HEAD_BYTES).split(/\r\n?|\n/);
  const lines = (sample.length > HEAD_BYTES ? all.slice(0, -1) : all).filter((line) => line.trim() !== '');
  if (lines[0]?.includes(HIVE_DELIMITER)) return { delimiter: HIVE_DELIMITER, quotes: false };
  const comment = commentMark(lines);
  const rows = lines.filter((line) => line[0] !== comment).slice(0, HEAD_LINES);
  if (!isSplitBySpaces(rows, fileName)) return { comment };
  return { comment, delimiter: ' ', trim: rows.some((row) => /^ | {2}| $/.test(row)) || undefined };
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

export interface Recoded {
  readonly encoding: string;
  readonly text: Buffer;
  /** A word of the file as it then reads. */
  readonly example: string;
}

/** Undefined if the sample is UTF-8, but for a few broken cells. It ends with a whole line. */
export async function recode(sample: Buffer): Promise<Recoded | undefined> {
  if (isUtf8(sample)) return undefined;
  const foreign =
    sample.toString('latin1', 0, 64 * HEAD_BYTES).match(/[^\n\r,;\t"]{0,200}[\x80-\xff][^\n\r,;\t"]*/g) ?? [];
  const cells = foreign.slice(0, 1000).map((cell) => Buffer.from(cell, 'latin1'));
  if (cells.filter((cell) => isUtf8(cell)).length * 2 >= cells.length) return undefined;
  const { analyse } = await import('chardet');
  const { encodingExists } = (await import('iconv-lite')).default;
  const joined = foreign.slice(0, 1000).join(' ');
  const matches = analyse(Buffer.from(joined, 'latin1')).filter(
    ({ name }) => encodingExists(name) && !/^UTF/.test(name),
  );
  // A few names are too little to tell the Latin alphabets apart, and the western one is by far the commonest.
  const isLatin = (joined.match(/[\x80-\xff]/g) ?? []).length < (joined.match(/[a-z]/gi) ?? []).length;
  const best = matches[0];
  const isWestern = !best || best.name === 'ISO-8859-1' || (isLatin && (joined.length < 1000 || best.confidence < 50));
  const encoding = isWestern ? WESTERN : best.name;
  const recoder = await recoderFor(encoding);
  return { encoding, text: recoder.decode(sample), example: quote(recoder.decode(cells[0]).toString()) };
}
