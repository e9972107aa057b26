import {
  BACKSLASH,
  byte,
  COMMA,
  CR,
  DECLINED,
  DOT,
  LF,
  MINUS,
  putByte,
  QUOTE,
  SPACE,
  TAB,
  ZERO,
} from '../../../base/assembly/memory';
import { ALSE, escapedByte, hexAt, isDigit, LOWER_CASE, NULL, pastExponent, TRUE } from './values';

// Writes checked values as cells of escaped CSV, as csv/escaped.ts does.

const ALL_LOWER_CASE: u32 = 0x20202020;
const NAN: u32 = 0x6e616e;
const INFI: u32 = 0x69666e69;
/** `\x20`. */
const ESCAPED_SPACE: u32 = 0x3032785c;

function putEscaped(out: i32, value: i32): i32 {
  const letter = value === LF ? 0x6e : value === CR ? 0x72 : value === TAB ? 0x74 : value === 0 ? ZERO : value;
  return putByte(letter !== value || value === BACKSLASH || value === COMMA ? putByte(out, BACKSLASH) : out, letter);
}

function putCodePoint(out: i32, code: i32): i32 {
  const trailing = code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  let at = putByte(out, (0xff80 >> trailing) | (code >> (6 * trailing)));
  for (let shift = 6 * trailing - 6; shift >= 0; shift -= 6) at = putByte(at, 0x80 | ((code >> shift) & 0x3f));
  return at;
}

/** The text between a string's quotes. It declines half of a surrogate pair. */
export function putText(start: i32, end: i32, cell: i32): i32 {
  let out = cell;
  for (let at = start; at < end; ) {
    let code = byte(at++);
    if (code === BACKSLASH && byte(at) !== 0x75) code = escapedByte(byte(at++));
    else if (code === BACKSLASH) {
      code = hexAt(at + 1);
      at += 5;
      if (code >> 11 === 0x1b) {
        const low = byte(at) === BACKSLASH && byte(at + 1) === 0x75 ? hexAt(at + 2) : 0;
        if (code >= 0xdc00 || low >> 10 !== 0x37) return DECLINED;
        code = 0x10000 + ((code & 0x3ff) << 10) + (low & 0x3ff);
        at += 6;
      }
      if (code > 0x7f) {
        out = putCodePoint(out, code);
        continue;
      }
    }
    if (code === SPACE && out === cell) {
      store<u32>(out, ESCAPED_SPACE);
      out += 4;
    } else out = putEscaped(out, code);
  }
  return out;
}

/** An object or an array, without the spaces between its tokens. */
export function putNested(start: i32, end: i32, cell: i32): i32 {
  let out = cell;
  let isInString = false;
  for (let at = start; at < end; at++) {
    const value = byte(at);
    if (value === QUOTE) isInString = !isInString;
    if (isInString || value > SPACE) out = putEscaped(out, value);
    if (value === BACKSLASH) out = putEscaped(out, byte(++at));
  }
  return out;
}

/** Whether text may spell a number, a bool or NULL. To say so of more than that is safe. */
export function maySpellScalar(from: i32, to: i32): bool {
  let start = from;
  let end = to;
  while (start < end && byte(start) === SPACE) start++;
  while (start < end && byte(end - 1) === SPACE) end--;
  start += i32(byte(start) === MINUS);
  let at = start;
  while (isDigit(byte(at)) || byte(at) === DOT || byte(at) === COMMA) at++;
  if (at > start) return pastExponent(at) === end;
  const word = load<u32>(start) | ALL_LOWER_CASE;
  const length = end - start;
  if (length === 5) return (byte(start) | LOWER_CASE) === 0x66 && (load<u32>(start + 1) | ALL_LOWER_CASE) === ALSE;
  return length === 3
    ? (word & 0xffffff) === NAN
    : length === 4
      ? word === TRUE || word === NULL
      : length === 8 && word === INFI;
}
