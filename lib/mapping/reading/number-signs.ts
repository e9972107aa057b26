import type { Scanner } from '../../formats/csv/scanner.ts';
import { isSpreadsheetError } from '../infer/cell-kinds.ts';
import { readAs } from '../values/decimal-marks.ts';
import { DOT, isDigit, MINUS, ZERO } from '../values/digits.ts';
import { isMissingValue } from '../values/missing-values.ts';
import type { ColumnUse } from './rule.ts';

export type DecimalMark = '.' | ',';

export const WHOLE = 'whole';
/** Digits that spaces or apostrophes group, with no mark. */
export const SPACED = 'spaced';
export const NO_NUMBER = 'no-number';

/** The signs of numbers that have a mark, by that mark or, if they have both, by the decimal one. */
export const SIGNS = {
  /** `3.14`. */
  fraction: { '.': 'point', ',': 'comma' },
  /** `1,234.5` and `1,234,567` both show a decimal point. */
  grouped: { '.': 'point-grouped', ',': 'comma-grouped' },
  /** `1.234`, which may be a fraction or thousands. */
  either: { '.': 'point-or-group', ',': 'comma-or-group' },
  /** `1.230`, which is also one of those. */
  round: { '.': 'point-or-group-0', ',': 'comma-or-group-0' },
} as const;

const COMMA = 0x2c;
const LONGEST = 60;
const EITHER = /^[+-]?[1-9]\d{0,2}([.,])\d\d(\d)$/;
const FRACTION = /^[+-]?(?=.?\d)\d*([.,])\d+(?:e[+-]?\d+)?$/i;
const MARKLESS = /^[+-]?(?:\d+\.?(?:e[+-]?\d+)?|nan|inf(?:inity)?)$/i;
const ADDRESS = /^(?:[12]?\d\d?\.){3}[0-2]\d\d$/;

export function signOfNumber(row: Scanner, column: number, { kind }: ColumnUse): string | undefined {
  const { bytes } = row;
  const end = row.ends[column];
  const first = row.starts[column] + Number(bytes[row.starts[column]] === MINUS);
  if (first >= end) return undefined;
  let at = first;
  while (at < end && isDigit(bytes[at])) at++;
  if (at === end) return WHOLE;
  const mark = at;
  for (at++; at < end && isDigit(bytes[at]); ) at++;
  if (at === end && at > mark + 1 && (bytes[mark] === DOT || bytes[mark] === COMMA)) {
    const isEither = end - mark === 4 && mark > first && mark - first <= 3 && bytes[first] !== ZERO;
    const signs = !isEither ? SIGNS.fraction : bytes[end - 1] === ZERO ? SIGNS.round : SIGNS.either;
    return bytes[mark] === DOT ? signs['.'] : signs[','];
  }
  const sign = end - first > LONGEST ? NO_NUMBER : signOfText(row.text(column).trim(), kind);
  return sign === NO_NUMBER && kind !== 'untyped' ? undefined : sign;
}

function signOfText(text: string, kind: ColumnUse['kind']): string | undefined {
  if (isMissingValue(text) || isSpreadsheetError(text)) return undefined;
  if (MARKLESS.test(text)) return /^[+-]?\d+$/.test(text) ? WHOLE : undefined;
  if (!/^[+-]?[\d.,]/.test(text) || (kind === 'untyped' && ADDRESS.test(text))) return NO_NUMBER;
  const either = EITHER.exec(text);
  if (either) return (either[2] === '0' ? SIGNS.round : SIGNS.either)[either[1] as DecimalMark];
  const fraction = FRACTION.exec(text);
  if (fraction) return SIGNS.fraction[fraction[1] as DecimalMark];
  const marks = (['.', ','] as const).filter((mark) => readAs(text, mark) !== undefined);
  return marks.length === 2 ? SPACED : marks.length === 1 ? SIGNS.grouped[marks[0]] : NO_NUMBER;
}
