import {
  BACKSLASH,
  byte,
  COLON,
  COMMA,
  DECLINED,
  DOT,
  MINUS,
  PLUS,
  QUOTE,
  SPACE,
  TAB,
  ZERO,
} from '../../../base/assembly/memory';

// Where JSON's values end. Each function declines what is not well formed, and a NUL follows the input.

export const OPEN_OBJECT = 0x7b;
export const CLOSE_OBJECT = 0x7d;
export const OPEN_ARRAY = 0x5b;
export const LOWER_CASE = 0x20;
export const NULL: u32 = 0x6c6c756e;
export const TRUE: u32 = 0x65757274;
/** `false` after its first letter. */
export const ALSE: u32 = 0x65736c61;
const MAX_DEPTH = 64;

/** Whether the last string has no escape and no comma, or the last number no point. */
export let isPlain = true;

export function pastSpaces(from: i32): i32 {
  let at = from;
  while (byte(at) === SPACE || byte(at) === TAB) at++;
  return at;
}

export function isDigit(value: i32): bool {
  return u32(value - ZERO) < 10;
}

export function pastDigits(from: i32): i32 {
  let at = from;
  while (isDigit(byte(at))) at++;
  return at;
}

/** Returns `from` if no exponent is there. */
export function pastExponent(from: i32): i32 {
  if ((byte(from) | LOWER_CASE) !== 0x65) return from;
  const digits = from + (byte(from + 1) === PLUS || byte(from + 1) === MINUS ? 2 : 1);
  return isDigit(byte(digits)) ? pastDigits(digits) : from;
}

/** The value of four hex digits, or a negative number. */
export function hexAt(start: i32): i32 {
  let value = 0;
  for (let at = start; at < start + 4; at++) {
    const letter = (byte(at) | LOWER_CASE) - 0x61;
    if (!isDigit(byte(at)) && u32(letter) > 5) return -1;
    value = (value << 4) | (isDigit(byte(at)) ? byte(at) - ZERO : letter + 10);
  }
  return value;
}

/** The byte that an escape of one letter stands for, or 0. */
export function escapedByte(letter: i32): i32 {
  if (letter === QUOTE || letter === BACKSLASH || letter === 0x2f) return letter;
  return letter === 0x6e
    ? 10
    : letter === 0x72
      ? 13
      : letter === 0x74
        ? 9
        : letter === 0x62
          ? 8
          : letter === 0x66
            ? 12
            : 0;
}

export function stringEnd(start: i32): i32 {
  isPlain = true;
  let at = start + 1;
  while (at < i32.MAX_VALUE) {
    const bytes = v128.load(at);
    const marks = v128.or(i8x16.eq(bytes, i8x16.splat(i8(QUOTE))), i8x16.eq(bytes, i8x16.splat(i8(BACKSLASH))));
    const others = v128.or(i8x16.eq(bytes, i8x16.splat(i8(COMMA))), i8x16.lt_u(bytes, i8x16.splat(i8(SPACE))));
    const stops = i8x16.bitmask(v128.or(marks, others));
    at += ctz(stops | 0x10000);
    if (stops === 0) continue;
    const stop = byte(at++);
    if (stop === QUOTE) return at;
    isPlain = false;
    if (stop === COMMA) continue;
    if (stop !== BACKSLASH || (byte(at) === 0x75 ? hexAt(at + 1) < 0 : escapedByte(byte(at)) === 0)) break;
    at++;
  }
  return DECLINED;
}

/** The caller checks what follows it. */
export function scalarEnd(start: i32): i32 {
  isPlain = true;
  const digits = start + i32(byte(start) === MINUS);
  if (!isDigit(byte(digits))) {
    if (load<u32>(start) === TRUE || load<u32>(start) === NULL) return start + 4;
    return byte(start) === 0x66 && load<u32>(start + 1) === ALSE ? start + 5 : DECLINED;
  }
  let at = byte(digits) === ZERO ? digits + 1 : inline.always(pastDigits(digits + 1));
  if (byte(at) === DOT && isDigit(byte(at + 1))) {
    isPlain = false;
    at = inline.always(pastDigits(at + 2));
  }
  return (byte(at) | LOWER_CASE) === 0x65 ? pastExponent(at) : at;
}

export function valueEnd(start: i32, depth: i32): i32 {
  const first = byte(start);
  if (first === QUOTE) return stringEnd(start);
  if (first !== OPEN_OBJECT && first !== OPEN_ARRAY) return scalarEnd(start);
  if (depth >= MAX_DEPTH) return DECLINED;
  // A closing bracket is two past its opening one.
  const close = first + 2;
  let at = pastSpaces(start + 1);
  if (byte(at) === close) return at + 1;
  while (at !== DECLINED) {
    if (first === OPEN_OBJECT) {
      at = byte(at) === QUOTE ? pastSpaces(stringEnd(at)) : DECLINED;
      if (byte(at) !== COLON) break;
      at = pastSpaces(at + 1);
    }
    at = pastSpaces(valueEnd(at, depth + 1));
    if (byte(at) === close) return at + 1;
    at = byte(at) === COMMA ? pastSpaces(at + 1) : DECLINED;
  }
  return DECLINED;
}
