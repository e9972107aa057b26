import * as P from '../program-layout';
import { nonDigits, parseDigits, putDigits, putInteger } from './digits';
import {
  BACKSLASH,
  byte,
  copy,
  DECLINED,
  DOT,
  LF,
  leadingBytes,
  MINUS,
  putByte,
  QUOTE,
  SPACE,
  word,
  ZERO,
} from './memory';
import { murmur } from './murmur';
import { noteShape } from './questions';

// Each appends the literal that lib/mapping/values gives a commonly spelt cell, and returns its end, or declines.

/** As in 950, 3.14, 1.234 and 1.230. */
export const SHAPE_WHOLE = 1;
const SHAPE_FRACTION = 2;
const SHAPE_EITHER = 4;
const SHAPE_ROUND = 8;

const AT = 0x40;
const INT64_SAFE_DIGITS = 18;
const MAX_NUMBER_BYTES = 31;
const MAX_FLOAT_DIGITS = 15;
const MAX_FLOAT_FRACTION_DIGITS = 12;
const LOWER_CASE: u64 = 0x2020202020;
const TRUE: u64 = 0x65757274;
const FALSE: u64 = 0x65736c6166;

export function copyInteger(start: i32, end: i32, out: i32, safeDigits: i32, bits: i32): i32 {
  const first = start + i32(byte(start) === MINUS);
  const count = end - first;
  if (count === 0 || count > safeDigits + 1 || inline.always(nonDigits(first, count)) !== 0) return DECLINED;
  if (byte(first) === ZERO && end - start > 1) return DECLINED;
  if (count > safeDigits && parseDigits(first, end) >> u64(bits - 1) !== 0) return DECLINED;
  return inline.always(copy(start, end - start, out));
}

export function copyFloat(start: i32, end: i32, out: i32, maxDigits: i32, field: i32): i32 {
  const mark = word(field, P.FIELD_DETAIL);
  const first = start + i32(byte(start) === MINUS);
  const count = end - first;
  if (count === 0 || count > MAX_NUMBER_BYTES) return DECLINED;
  const others = inline.always(nonDigits(first, count));
  const after = inline.always(copy(start, end - start, out));
  if (others === 0) {
    inline.always(noteShape(field, SHAPE_WHOLE));
    return count > maxDigits ? DECLINED : putByte(putByte(after, DOT), ZERO);
  }
  const whole = ctz(others);
  const fraction = count - whole - 1;
  if (others !== 1 << whole || byte(first + whole) !== mark || whole === 0 || fraction === 0) return DECLINED;
  if (count - 1 > maxDigits || (maxDigits <= MAX_FLOAT_DIGITS && fraction > MAX_FLOAT_FRACTION_DIGITS)) return DECLINED;
  putByte(after - fraction - 1, DOT);
  const mayGroup = i32(fraction === 3) & i32(whole <= 3) & i32(byte(first) !== ZERO);
  const shape = select(select(SHAPE_ROUND, SHAPE_EITHER, byte(end - 1) === ZERO), SHAPE_FRACTION, mayGroup);
  inline.always(noteShape(field, shape));
  return after;
}

/** Appends `@N`, or nothing for rank 0. */
export function copyRank(start: i32, end: i32, out: i32): i32 {
  if (end - start === 1 && byte(start) === ZERO) return out;
  return inline.always(copyInteger(start, end, putByte(out, AT), INT64_SAFE_DIGITS, 64));
}

export function copyBool(start: i32, end: i32, out: i32): i32 {
  const length = end - start;
  const letters = leadingBytes(start, length) | (LOWER_CASE >> u64(length === 4 ? 8 : 0));
  const isTrue = length === 1 ? byte(start) === ZERO + 1 : length === 4 && letters === TRUE;
  const isFalse = length === 1 ? byte(start) === ZERO : length === 5 && letters === FALSE;
  store<u64>(out, select<u64>(TRUE, FALSE, isTrue));
  return isTrue || isFalse ? out + 5 - i32(isTrue) : DECLINED;
}

export function copyString(start: i32, end: i32, out: i32, flags: i32): i32 {
  const inside = putByte(out, QUOTE);
  const after =
    flags & P.CELL_ESCAPES ? copyEscaped(start, end, inside, flags) : inline.always(copy(start, end - start, inside));
  return putByte(after, QUOTE);
}

function copyEscaped(start: i32, end: i32, out: i32, flags: i32): i32 {
  let to = out;
  for (let at = start; at < end; at++) {
    const value = byte(at);
    if (value === QUOTE || value === BACKSLASH) to = putByte(putByte(to, BACKSLASH), value);
    else if (value >= SPACE) to = putByte(to, value);
    else if (value === LF) to = putByte(putByte(to, BACKSLASH), 0x6e);
    else {
      const low = value & 15;
      to = putDigits(putByte(putByte(to, BACKSLASH), 0x75), value >> 4, 3);
      to = putByte(to, low < 10 ? ZERO + low : 0x57 + low);
    }
    if (value === QUOTE && flags & P.CELL_DOUBLED) at++;
  }
  return to;
}

/** `maxBytes` is that of a string id, or 0 for an integer. */
export function copyHashedId(start: i32, end: i32, out: i32, maxBytes: i32): i32 {
  const id = i64(murmur(start, end));
  if (maxBytes === 0) return id === i64.MIN_VALUE ? DECLINED : putInteger(out, id);
  const after = putInteger(putByte(out, QUOTE), id);
  return after - out - 1 > maxBytes ? DECLINED : putByte(after, QUOTE);
}
