// What the WebAssembly modules share.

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

/** What a function returns in place of an address when it leaves a cell, or a row, to TypeScript. */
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
