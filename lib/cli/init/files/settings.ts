import type { ValueFormat } from '../../../config/model.ts';
import type { Table } from '../../../formats/table.ts';
import type { ColumnType } from '../../../mapping/infer/column-type.ts';
import { compilePattern } from '../../../mapping/values/time/pattern.ts';
import type { ConfigBlock } from '../tables.ts';

const YEAR_LAST = /^\d\d?([/.-])\d\d?\1\d{4}/;
const CLOCKS = ['', ' HH:mm', ' HH:mm:ss', ' HH:mm[:ss]', ' hh:mm[:ss] a', '[ HH:mm[:ss]]', '[ hh:mm[:ss] a]'];

/** The `csv` keys for whatever is not plain in how a file is cut into rows and cells. */
export function csvSettings({ dialect }: Table): ConfigBlock {
  return {
    // No setting says that one space belongs to the delimiter, and a delimiter that is set would end that.
    delimiter: dialect.delimiter === ',' || dialect.isSpaced ? undefined : dialect.delimiter,
    comment: dialect.comment,
    quotes: dialect.quotes ? undefined : false,
    unquotedCommas: dialect.unquotedCommas,
    mergeDelimiters: dialect.mergeDelimiters,
    trim: (dialect.trim && !dialect.mergeDelimiters) || undefined,
    backslashQuotes: dialect.backslashQuotes || undefined,
  };
}

/** The keys of a property for how its column spells values. `cells` are its sampled ones. */
export function propertySettings(
  { type, merged }: ColumnType,
  { decimal, dateOrder }: ValueFormat,
  cells: Iterable<string>,
): ConfigBlock {
  if (merged) return { type: 'string' };
  if (type === 'int64' || type === 'double') return { decimal };
  return type.startsWith('date') && dateOrder ? { pattern: patternOf(cells, dateOrder) } : {};
}

/** For a file that maps itself, and so lists no property to set it on. */
export function sharedMark(columns: readonly ValueFormat[]): string | undefined {
  const [mark, another] = new Set(columns.flatMap(({ decimal }) => decimal ?? []));
  return another || columns.some(({ doubtsMarks }) => doubtsMarks) ? undefined : mark;
}

/** Undefined unless one pattern fits every date, as it would reject the others. */
function patternOf(cells: Iterable<string>, order: NonNullable<ValueFormat['dateOrder']>): string | undefined {
  const dates = [...cells].map((cell) => cell.trim()).filter((cell) => /\d{4}/.test(cell));
  const mark = dates.map((date) => YEAR_LAST.exec(date)?.[1]).find(Boolean);
  const day = [...(order === 'day-first' ? ['dd', 'MM'] : ['MM', 'dd']), 'yyyy'].join(mark);
  return CLOCKS.map((clock) => day + clock).find((pattern) => dates.every(compilePattern(pattern).read));
}
