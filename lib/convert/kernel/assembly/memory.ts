export const TAB = 0x09;
export const LF = 0x0a;
export const CR = 0x0d;
export const SPACE = 0x20;
export const QUOTE = 0x22;
export const PLUS = 0x2b;
export const COMMA = 0x2c;
export const MINUS = 0x2d;
export const DOT = 0x2e;
export const ZERO = 0x30;
export const COLON = 0x3a;
export const BACKSLASH = 0x5c;

/** What a conversion returns in place of an address when it leaves a cell, or a row, to TypeScript. */
export const DECLINED = 0;

export function word(record: i32, position: i32): i32 {
  return load<i32>(record + (position << 2));
}

export function setWord(record: i32, position: i32, value: i32): void {
  store<i32>(record + (position << 2), value);
}

export function byte(at: i32): i32 {
  return load<u8>(at);
}

export function putByte(out: i32, value: i32): i32 {
  store<u8>(out, value);
  return out + 1;
}

/** Writes up to 16 bytes past the end, which it returns. */
export function copy(from: i32, length: i32, out: i32): i32 {
  let done = 0;
  do {
    v128.store(out + done, v128.load(from + done));
    done += 16;
  } while (done < length);
  return out + length;
}

/** The first `count` of the eight bytes at an address, where `count` is 1 or more. */
export function leadingBytes(at: i32, count: i32): u64 {
  return load<u64>(at) & (u64.MAX_VALUE >> u64(64 - (min(count, 8) << 3)));
}

/** Equal cells have equal prints. program-image.ts computes the same. */
export function fingerprint(start: i32, length: i32): i32 {
  return length === 0 ? 0 : (i32(leadingBytes(start, min(length, 3))) << 7) | (length & 127);
}

/** Whether two runs of bytes, each this long, are equal. */
export function isSame(start: i32, other: i32, length: i32): bool {
  for (let done = 0; done < length; done += 16) {
    const differing = i8x16.bitmask(i8x16.ne(v128.load(start + done), v128.load(other + done)));
    if (differing !== 0) return done + ctz(differing) >= length;
  }
  return true;
}

export function countOf(list: i32): i32 {
  return load<i32>(list);
}

export function itemOf(list: i32, at: i32): i32 {
  return load<i32>(list + (at << 2), 4);
}

/** A text is a count, and then its bytes. */
export function bytesOf(text: i32): i32 {
  return text + 4;
}
