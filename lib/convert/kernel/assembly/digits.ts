import { byte, MINUS, putByte, ZERO } from './memory';

const EIGHT_DIGITS: u64 = 100000000;

/** Digits plus the first become the ten lowest signed bytes, which end at the second. */
const DIGIT_BOUNDS = i32(
  memory.data<u64>([0x5050505050505050, 0x5050505050505050, 0x8989898989898989, 0x8989898989898989], 16),
);

/** A bit for each of the first `length` bytes, at most 31, that is no digit. */
export function nonDigits(start: i32, length: i32): i32 {
  let found = inline.always(nonDigitsOfVector(start));
  if (length > 16) found |= inline.always(nonDigitsOfVector(start + 16)) << 16;
  return found & ((1 << length) - 1);
}

function nonDigitsOfVector(at: i32): i32 {
  return i8x16.bitmask(i8x16.gt_s(i8x16.add(v128.load(at), v128.load(DIGIT_BOUNDS)), v128.load(DIGIT_BOUNDS, 16)));
}

/** The value of 1 to 19 digits, taken eight at a time. */
export function parseDigits(start: i32, end: i32): u64 {
  let value: u64 = 0;
  for (let at = start, count = ((end - start - 1) & 7) + 1; at < end; at += count, count = 8) {
    let digits = (load<u64>(at) << u64(64 - (count << 3))) & 0x0f0f0f0f0f0f0f0f;
    digits = ((digits * 2561) >> 8) & 0x00ff00ff00ff00ff;
    digits = ((digits * 6553601) >> 16) & 0x0000ffff0000ffff;
    value = value * 100000000 + ((digits * 42949672960001) >> 32);
  }
  return value;
}

/** The value of an integer's literal. The one that is no plain number is that of the smallest. */
export function parseLiteral(start: i32, end: i32): u64 {
  const first = byte(start);
  if (first > ZERO + 9) return u64(i64.MIN_VALUE);
  const size = inline.always(parseDigits(start + i32(first === MINUS), end));
  return first === MINUS ? 0 - size : size;
}

/** Writes two digits. */
export function putPair(out: i32, value: u32): i32 {
  const tens = (value * 103) >> 10;
  store<u16>(out, tens + ((value - tens * 10) << 8) + 0x3030);
  return out + 2;
}

/** The eight digits of a number below 10^8, with the first in the lowest byte. */
function eightDigits(value: u32): u64 {
  const halves = u64(value / 10000) | (u64(value % 10000) << 32);
  const hundreds = ((halves * 10486) >> 20) & 0x0000007f0000007f;
  const pairs = hundreds | ((halves - hundreds * 100) << 16);
  const tens = ((pairs * 103) >> 10) & 0x000f000f000f000f;
  return tens | ((pairs - tens * 10) << 8);
}

/** Writes exactly `width` digits, at most eight, and up to eight bytes. */
export function putDigits(out: i32, value: u32, width: i32): i32 {
  store<u64>(out, (inline.always(eightDigits(value)) | 0x3030303030303030) >> u64(64 - (width << 3)));
  return out + width;
}

function putNatural(out: i32, value: u64): i32 {
  if (value >= EIGHT_DIGITS) return putDigits(putNatural(out, value / EIGHT_DIGITS), u32(value % EIGHT_DIGITS), 8);
  const zeros = min(i32(ctz(inline.always(eightDigits(u32(value))))) >> 3, 7);
  return putDigits(out, u32(value), 8 - zeros);
}

export function putInteger(out: i32, value: i64): i32 {
  return putNatural(value < 0 ? putByte(out, MINUS) : out, u64(abs(value)));
}
