import { parseLiteral } from './digits';
import { byte, copy, leadingBytes, putByte, QUOTE } from './memory';

// Keys and their parts, as lib/convert/keys/stored-key.ts describes them.

export function putVarint(out: i32, value: i32): i32 {
  let to = out;
  let rest = value;
  for (; rest > 0x7f; rest >>>= 7) to = putByte(to, rest | 0x80);
  return putByte(to, rest);
}

export function varintAt(at: i32): i32 {
  let value = byte(at) & 0x7f;
  for (let last = at, shift = 7; byte(last) > 0x7f; shift += 7) value |= (byte(++last) & 0x7f) << shift;
  return value;
}

export function afterVarint(at: i32): i32 {
  let last = at;
  while (byte(last) > 0x7f) last++;
  return last + 1;
}

export function afterKey(at: i32): i32 {
  const head = byte(at);
  return head < 0x80 ? at + 1 + (head >> 1) : afterVarint(at) + (varintAt(at) >> 1);
}

/** Appends the key of an id's or a rank's literal. */
export function putId(start: i32, end: i32, out: i32): i32 {
  if (byte(start) === QUOTE) return copy(start + 1, end - start - 2, putVarint(out, ((end - start - 2) << 1) | 1));
  const value = inline.always(parseLiteral(start, end));
  const length = (71 - i32(clz(value))) >> 3;
  store<u64>(putByte(out, length << 1), value);
  return out + 1 + length;
}

export const LONG_ID: u64 = u64.MAX_VALUE;

/** The bytes that `putId` would append, if they are at most eight, or else `LONG_ID`. */
export function shortId(start: i32, end: i32): u64 {
  if (byte(start) === QUOTE) {
    const bytes = end - start - 2;
    return bytes > 7 ? LONG_ID : (inline.always(leadingBytes(start, bytes + 1)) & ~0xff) | u64((bytes << 1) | 1);
  }
  const value = inline.always(parseLiteral(start, end));
  const length = (71 - clz(value)) >> 3;
  return length > 7 ? LONG_ID : (value << 8) | (length << 1);
}

export function shortLength(id: u64): i32 {
  return 1 + ((i32(id) & 0xff) >> 1);
}

/** Takes the next eight bytes of a key into its hash, which starts as 0. */
export function mixHash(hash: u64, bytes: u64): u64 {
  const product = (hash ^ bytes) * 0x9e3779b97f4a7c15;
  return product ^ (product >> 32);
}

/** Its upper bits choose a key's bucket. */
export function finishHash(hash: u64): i32 {
  return i32((hash * 0xd6e8feb86659fd93) >> 32);
}

function mixKey(start: i32, end: i32): u64 {
  let hash: u64 = 0;
  for (let at = start; at < end; at += 8) hash = mixHash(hash, inline.always(leadingBytes(at, end - at)));
  return hash;
}

export function hashKey(start: i32, end: i32): i32 {
  return finishHash(inline.always(mixKey(start, end)));
}

/** For the table of one bucket, whose keys all agree in those bits, and would crowd into a part of a large one. */
export function hashInBucket(start: i32, end: i32): i32 {
  return i32((inline.always(mixKey(start, end)) * 0xbf58476d1ce4e5b9) >> 32);
}

/** A key starts with its length, so no key is the start of another. */
export function isSameKey(start: i32, end: i32, other: i32): bool {
  for (let at = start; at < end; at += 8) {
    const left = end - at;
    if (inline.always(leadingBytes(at, left)) !== inline.always(leadingBytes(other + at - start, left))) return false;
  }
  return true;
}
