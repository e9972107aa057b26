import * as P from '../program-layout';
import { nonDigits, parseDigits, putDigits, putInteger } from './digits';
import {
  BACKSLASH,
  byte,
  CR,
  copy,
  DECLINED,
  DOT,
  LF,
  leadingBytes,
  MINUS,
  putByte,
  QUOTE,
  SPACE,
  TAB,
  word,
  ZERO,
} from './memory';
import { murmur } from './murmur';
import { noteShape } from './questions';

// Each appends the literal that lib/mapping/values gives a commonly spelt cell, and returns its end, or declines.

/** As in 950 and 3.14. The next two bits are for 1.234 and 1.230. */
export const SHAPE_WHOLE = 1;
const SHAPE_FRACTION = 2;

const AT = 0x40;
const SMALL_N = 0x6e;
const SMALL_R = 0x72;
const SMALL_T = 0x74;
const SMALL_X = 0x78;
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
  if (u32(count - 1) > u32(safeDigits)) return DECLINED;
  if (inline.always(nonDigits(first, count)) | (i32(byte(first) === ZERO) & i32(end - start > 1))) return DECLINED;
  if (count > safeDigits) if (inline.always(parseDigits(first, end)) >> u64(bits - 1) !== 0) return DECLINED;
  return inline.always(copy(start, end - start, out));
}

export function copyFloat(start: i32, end: i32, out: i32, maxDigits: i32, field: i32, isQuick: bool): i32 {
  const first = start + i32(byte(start) === MINUS);
  const count = end - first;
  if (u32(count - 1) >= u32(MAX_NUMBER_BYTES)) return DECLINED;
  const others = inline.always(nonDigits(first, count));
  const after = inline.always(copy(start, end - start, out));
  if (others === 0) {
    if (count > maxDigits) return DECLINED;
    return inline.always(noteShape(field, SHAPE_WHOLE, isQuick)) ? putByte(putByte(after, DOT), ZERO) : DECLINED;
  }
  const whole = ctz(others);
  const fraction = count - whole - 1;
  // One mark, with a digit on each side.
  if ((others & (others - 1)) | (byte(first + whole) ^ word(field, P.FIELD_DETAIL))) return DECLINED;
  if (min(whole, fraction) === 0) return DECLINED;
  if (count > MAX_FLOAT_FRACTION_DIGITS) {
    if (count - 1 > maxDigits) return DECLINED;
    if (maxDigits <= MAX_FLOAT_DIGITS && fraction > MAX_FLOAT_FRACTION_DIGITS) return DECLINED;
  }
  putByte(after - fraction - 1, DOT);
  const mayGroup = i32(fraction === 3) & i32(whole <= 3) & i32(byte(first) !== ZERO);
  const shape = SHAPE_FRACTION << (mayGroup + (mayGroup & i32(byte(end - 1) === ZERO)));
  return inline.always(noteShape(field, shape, isQuick)) ? after : DECLINED;
}

/** Appends `@N`, or nothing for rank 0. */
export function copyRank(start: i32, end: i32, out: i32): i32 {
  if (end - start === 1 && byte(start) === ZERO) return out;
  return inline.always(copyInteger(start, end, putByte(out, AT), INT64_SAFE_DIGITS, 64));
}

/** A column's values come in no order, so this has no branch on which it is. */
export function copyBool(start: i32, end: i32, out: i32): i32 {
  const length = end - start;
  const letters =
    inline.always(leadingBytes(start, length)) | ((LOWER_CASE >> u64((5 - length) << 3)) & u64(-i64(length > 1)));
  const isTrue = (i32(letters === TRUE) & i32(length === 4)) | (i32(letters === u64(ZERO + 1)) & i32(length === 1));
  const isFalse = (i32(letters === FALSE) & i32(length === 5)) | (i32(letters === u64(ZERO)) & i32(length === 1));
  store<u64>(out, FALSE ^ ((TRUE ^ FALSE) & u64(-i64(isTrue))));
  return isTrue | isFalse ? out + 5 - isTrue : DECLINED;
}

export function copyString(start: i32, end: i32, out: i32, flags: i32, isQuick: bool): i32 {
  const inside = putByte(out, QUOTE);
  if (flags & (P.CELL_ESCAPES | P.CELL_BACKSLASHED)) return isQuick ? DECLINED : copyEscaped(start, end, inside, flags);
  return putByte(inline.always(copy(start, end - start, inside)), QUOTE);
}

/** Decodes the cell, escapes it for nGQL, and closes its quotes. */
function copyEscaped(start: i32, end: i32, out: i32, flags: i32): i32 {
  let to = out;
  for (let at = start; at < end; at++) {
    const bytes = v128.load(at);
    const special = v128.or(i8x16.eq(bytes, i8x16.splat(i8(QUOTE))), i8x16.eq(bytes, i8x16.splat(i8(BACKSLASH))));
    const plain = min(
      ctz(i8x16.bitmask(v128.or(special, i8x16.lt_u(bytes, i8x16.splat(i8(SPACE))))) | 0x8000),
      end - at - 1,
    );
    v128.store(to, bytes);
    to += plain;
    at += plain;
    let value = byte(at);
    if (value === QUOTE && flags & P.CELL_DOUBLED) at++;
    else if (value === BACKSLASH && flags & P.CELL_BACKSLASHED) {
      value = ++at < end ? unescaped(byte(at)) : 0;
      if (value === 0) return DECLINED;
    }
    if (value === QUOTE || value === BACKSLASH) to = putByte(putByte(to, BACKSLASH), value);
    else if (value >= SPACE) to = putByte(to, value);
    else if (value === LF) to = putByte(putByte(to, BACKSLASH), SMALL_N);
    else {
      const low = value & 15;
      to = putDigits(putByte(putByte(to, BACKSLASH), 0x75), value >> 4, 3);
      to = putByte(to, low < 10 ? ZERO + low : 0x57 + low);
    }
  }
  return putByte(to, QUOTE);
}

/** What a backslash makes of the byte after it, or 0 for a NUL or the start of `\xHH`. */
function unescaped(value: i32): i32 {
  if (value === ZERO || value === SMALL_X) return 0;
  return value === SMALL_N ? LF : value === SMALL_R ? CR : value === SMALL_T ? TAB : value;
}

/** `maxBytes` is that of a string id, or 0 for an integer. */
export function copyHashedId(start: i32, end: i32, out: i32, maxBytes: i32): i32 {
  const id = i64(murmur(start, end));
  if (maxBytes === 0) return id === i64.MIN_VALUE ? DECLINED : putInteger(out, id);
  const after = putInteger(putByte(out, QUOTE), id);
  return after - out - 1 > maxBytes ? DECLINED : putByte(after, QUOTE);
}
