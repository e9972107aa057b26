import type { CellFault } from './cell-writer.ts';
import { fault } from './faults.ts';

export interface DecimalOptions {
  readonly decimal?: '.' | ',';
  readonly commaDelimited: boolean;
}

const GROUPED = {
  '.': /^([+-]?[1-9]\d{0,2}([,' \u00a0\u202f\u2019])\d{3}(?:\2\d{3})*)(?:\.(\d*))?$/,
  ',': /^([+-]?[1-9]\d{0,2}([.' \u00a0\u202f\u2019])\d{3}(?:\2\d{3})*)(?:,(\d*))?$/,
};
const DECIMAL_COMMA = /^[+-]?\d*,\d+(?:e[+-]?\d+)?$/i;
const NUMBER_LIKE = /^[+-]?[\d.,]+(?:e[+-]?\d+)?$/i;

/** Respells a number with a point as its decimal mark and no grouping. Text that is no number comes back as it is. */
export function withDecimalPoint(text: string, { decimal, commaDelimited }: DecimalOptions): string | CellFault {
  if (decimal !== undefined) {
    const reading = readAs(text, decimal);
    if (reading !== undefined) return reading;
    if (!NUMBER_LIKE.test(text) || !text.includes(decimal === '.' ? ',' : '.')) return text;
    return fault(
      'wrong-decimal-mark',
      text,
      `does not fit the setting decimal: "${decimal}"; fix the cell or the setting`,
    );
  }
  if (!text.includes(',')) return text;
  const [withPoint, withComma] = [readAs(text, '.'), readAs(text, ',')];
  const reading = withPoint ?? withComma;
  if (reading === undefined) {
    if (!NUMBER_LIKE.test(text)) return text;
    return fault('not-a-number', text, 'is not a number, whether decimal is set to "." or to ","; fix the cell');
  }
  if (withPoint !== undefined && withComma !== undefined) {
    const advice = `set decimal to "," to read ${withComma}, or to "." to read ${withPoint}`;
    return fault('ambiguous-number', text, `can be read in two ways; ${advice}`);
  }
  if (!commaDelimited) return reading;
  const advice = `set decimal to "${withPoint === undefined ? ',' : '.'}" to read such numbers`;
  return fault('ambiguous-number', text, `has a comma, in a comma-separated file; ${advice}`);
}

function readAs(text: string, mark: '.' | ','): string | undefined {
  const grouped = GROUPED[mark].exec(text);
  if (grouped) return grouped[1].replaceAll(grouped[2], '') + (grouped[3] ? `.${grouped[3]}` : '');
  return mark === ',' && DECIMAL_COMMA.test(text) ? text.replace(',', '.') : undefined;
}
