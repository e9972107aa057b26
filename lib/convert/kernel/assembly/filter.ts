import * as P from '../program-layout';
import { nonDigits, parseDigits } from './digits';
import { byte, bytesOf, countOf, fingerprint, isSame, itemOf, MINUS, word } from './memory';
import { isVisible, mayBeMissing } from './odd-cells';
import { cellAt } from './scan';

// The common tests of lib/config/filter.ts. Where that may have a doubt, these are unsure.

export const NO = 0;
export const YES = 1;
export const UNSURE = 2;

/** So few digits are exact as a double, and one division then gives the nearest double to a decimal. */
const MAX_DIGITS = 15;

export function runTest(test: i32): i32 {
  const kind = word(test, P.TEST_KIND);
  if (kind <= P.TEST_NONE) return kind === P.TEST_UNSURE ? UNSURE : runAll(kind, word(test, P.TEST_SUBJECT));
  const cell = cellAt(word(test, P.TEST_SUBJECT));
  if (word(cell, P.CELL_FLAGS) & P.CELL_ENCODED) return UNSURE;
  const start = word(cell, P.CELL_START);
  const length = word(cell, P.CELL_END) - start;
  const object = word(test, P.TEST_OBJECT);
  if (kind === P.TEST_ONE_OF) {
    for (let at = 0; at < countOf(object); at++) {
      const text = itemOf(object, at);
      if (countOf(text) === length && inline.always(isSame(start, bytesOf(text), length))) return YES;
    }
    return NO;
  }
  if (kind === P.TEST_HAS_ID) {
    if (length === 0) return NO;
    const isPadded = !isVisible(byte(start)) || !isVisible(byte(start + length - 1));
    return isPadded || mayBeMissing(start, start + length) || fingerprint(start, length) === object ? UNSURE : YES;
  }
  if (kind <= P.TEST_CONTAINS) return i32(holds(kind, start, length, object));
  if (kind === P.TEST_SAME_CELLS) {
    const other = cellAt(object);
    if (word(other, P.CELL_FLAGS) & P.CELL_ENCODED) return UNSURE;
    const otherStart = word(other, P.CELL_START);
    return i32(word(other, P.CELL_END) - otherStart === length && isSame(start, otherStart, length));
  }
  let difference: f64;
  if (kind === P.TEST_TEXT_ORDER) difference = compareText(start, length, object);
  else if (kind === P.TEST_LENGTH) difference = f64(length) - load<f64>(object);
  else
    difference =
      numberIn(start, length, kind === P.TEST_INT ? -1 : word(test, P.TEST_DECIMAL_MARK)) - load<f64>(object);
  const order = difference < 0 ? P.ORDER_LESS : difference > 0 ? P.ORDER_GREATER : difference === 0 ? P.ORDER_EQUAL : 0;
  return order === 0 ? UNSURE : i32((word(test, P.TEST_ORDERS) & order) !== 0);
}

function runAll(kind: i32, tests: i32): i32 {
  const decisive = kind === P.TEST_ALL ? NO : YES;
  let found = YES - decisive;
  for (let at = 0; at < countOf(tests) && found !== decisive; at++) {
    const own = runTest(itemOf(tests, at));
    if (own === decisive || own === UNSURE) found = own;
  }
  return kind === P.TEST_NONE && found !== UNSURE ? YES - found : found;
}

function holds(kind: i32, start: i32, length: i32, text: i32): bool {
  const spare = length - countOf(text);
  if (spare < 0) return false;
  for (let at = kind === P.TEST_ENDS_WITH ? spare : 0; at <= (kind === P.TEST_STARTS_WITH ? 0 : spare); at++)
    if (inline.always(isSame(start + at, bytesOf(text), countOf(text)))) return true;
  return false;
}

function compareText(start: i32, length: i32, text: i32): i32 {
  for (let at = 0; at < min(length, countOf(text)); at++)
    if (byte(start + at) !== byte(bytesOf(text) + at)) return byte(start + at) - byte(bytesOf(text) + at);
  return length - countOf(text);
}

/** NaN for any but a short plain decimal. */
function numberIn(start: i32, length: i32, mark: i32): f64 {
  const first = start + i32(byte(start) === MINUS);
  const count = start + length - first;
  if (count <= 0 || count > MAX_DIGITS) return f64.NaN;
  const others = nonDigits(first, count);
  const whole = min(ctz(others), count);
  if (others !== 0 && (others !== 1 << whole || byte(first + whole) !== mark || whole === 0 || whole === count - 1))
    return f64.NaN;
  let scale: u64 = 1;
  for (let at = whole + 1; at < count; at++) scale *= 10;
  const digits = parseDigits(first, first + whole) * scale + parseDigits(first + whole + 1, first + count);
  return f64(first > start ? -i64(digits) : i64(digits)) / f64(i64(scale));
}
