import { nonDigits } from './digits';
import { BACKSLASH, byte, DOT, leadingBytes, MINUS, PLUS, SPACE, ZERO } from './memory';

// Text that a file's reading may take for something else. To decline more than that is safe.

const BOM: u32 = 0xbfbbef;
const LOWER_CASE: u32 = 0x20202020;
/** The bytes of `null`, `none`, `#n/a`, `<na>`, `n/a`, `nat` and `na`, with spaces after the short ones. */
const NULL: u32 = 0x6c6c756e;
const NONE: u32 = 0x656e6f6e;
const SHEET_NA: u32 = 0x612f6e23;
const PANDAS_NA: u32 = 0x3e616e3c;
const SLASHED_NA: u32 = 0x20612f6e;
const NAT: u32 = 0x2074616e;
const NA: u32 = 0x2020616e;
const MAX_COUNTED_DIGITS = 31;

/** The shapes of an id. */
export const ODD_ID = 0;
const INTEGER_ID = 1;
const TEXT_ID = 2;

export function startsWithBom(row: i32): bool {
  return (load<u32>(row) & 0xffffff) === BOM;
}

export function mayBeNull(start: i32, end: i32): bool {
  return end - start === 4 ? (load<u32>(start) | LOWER_CASE) === NULL : end - start === 2 && byte(start) === BACKSLASH;
}

/** Outside text, more words stand for no value. The text is not empty. */
export function mayBeMissing(start: i32, end: i32): bool {
  if (end - start > 4) return false;
  const word = u32(inline.always(leadingBytes(start, end - start))) | LOWER_CASE;
  if (word === NONE || word === SHEET_NA || word === PANDAS_NA) return true;
  return word === SLASHED_NA || word === NAT || word === NA || inline.always(mayBeNull(start, end));
}

/** An id is odd if it has padding, a missing value, an exponent, or only zeros after a point. */
export function shapeOfId(start: i32, end: i32): i32 {
  const first = start + i32(byte(start) === MINUS);
  if (first < end && inline.always(nonDigits(first, min(end - first, MAX_COUNTED_DIGITS))) === 0)
    return end - first > MAX_COUNTED_DIGITS ? ODD_ID : INTEGER_ID;
  if (byte(start) <= SPACE || byte(end - 1) <= SPACE) return ODD_ID;
  if (end - start > 4 ? byte(end - 3) === PLUS : inline.always(mayBeMissing(start, end))) return ODD_ID;
  if (byte(end - 1) !== ZERO || byte(start) > ZERO + 9) return TEXT_ID;
  let at = end - 1;
  while (at > start && byte(at) === ZERO) at--;
  return byte(at) === DOT ? ODD_ID : TEXT_ID;
}

/** Whether the character at an address may be one of the spaces past ASCII that `trim` drops. */
export function mayBeWideSpace(at: i32): bool {
  const lead = i32(load<u16>(at));
  return lead === 0xa0c2 || lead === 0x9ae1 || lead === 0x80e2 || lead === 0x81e2 || lead === 0x80e3 || lead === 0xbbef;
}

/** Whether a byte is ASCII, and neither a space nor a control. */
export function isVisible(value: i32): bool {
  return u32(value - SPACE - 1) < u32(0x7f - SPACE - 1);
}
