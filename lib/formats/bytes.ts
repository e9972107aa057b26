export const TAB = 0x09;
export const LF = 0x0a;
export const CR = 0x0d;
export const SPACE = 0x20;
export const QUOTE = 0x22;
export const BACKSLASH = 0x5c;
export const BOM = Buffer.from([0xef, 0xbb, 0xbf]);

const ESCAPED_CONTROLS = new Map([
  [0x6e, LF],
  [0x72, CR],
  [0x74, TAB],
  [0x30, 0],
]);
const CAPITAL_N = 0x4e;

export function endOfLine(bytes: Buffer, from: number): number {
  let at = from;
  while (at < bytes.length && bytes[at] !== LF && bytes[at] !== CR) at++;
  return at;
}

export function startOfNextLine(bytes: Buffer, lineEnd: number): number {
  if (lineEnd + 1 >= bytes.length) return bytes.length;
  return bytes[lineEnd] === CR && bytes[lineEnd + 1] === LF ? lineEnd + 2 : lineEnd + 1;
}

/** The whole lines of a window that more bytes follow. A last CR is left out, as an LF may belong to it. */
export function wholeLines(window: Buffer): Buffer {
  let end = window.at(-1) === CR ? window.length - 1 : window.length;
  while (end > 0 && window[end - 1] !== LF && window[end - 1] !== CR) end--;
  return window.subarray(0, end);
}

/** Undoes doubled quotes and backslash escapes, and returns the cell's new end. */
export function unescapeInPlace(
  bytes: Buffer,
  start: number,
  end: number,
  doubledQuotes: boolean,
  backslashes: boolean,
): number {
  // A lone \N is the NULL marker of the programs that write backslash escapes.
  if (end - start === 2 && bytes[start] === BACKSLASH && bytes[start + 1] === CAPITAL_N) return end;
  let to = start;
  for (let at = start; at < end; at++) {
    let byte = bytes[at];
    if (at + 1 < end) {
      if (byte === QUOTE && doubledQuotes && bytes[at + 1] === QUOTE) at++;
      else if (byte === BACKSLASH && backslashes) byte = ESCAPED_CONTROLS.get(bytes[++at]) ?? bytes[at];
    }
    bytes[to++] = byte;
  }
  return to;
}
