import { MAX_CELLS, PROGRAM_DELIMITER, PROGRAM_HAS_BACKSLASH_ESCAPES, PROGRAM_QUOTE } from '../layout';
import { BACKSLASH, byte, CR, DECLINED, LF, QUOTE, SPACE, setWord, word } from './memory';

export const CELL_START = 0;
export const CELL_END = 1;
export const CELL_ESCAPES = 2;
const CELL_BYTES = 12;

/** A cell has bytes that nGQL must escape, and if it was quoted its quotes are doubled. */
export const ESCAPES = 1;
export const ESCAPES_QUOTED = 2;

const cells = i32(memory.data(MAX_CELLS * CELL_BYTES, 4));
export let cellCount = 0;
export let lineCount = 0;

export function cellAt(column: i32): i32 {
  return cells + column * CELL_BYTES;
}

/** The next delimiter, quote, backslash or control byte. `bias` is 0 to stop at bytes past ASCII too. */
function nextStop(from: i32, delimiter: v128, bias: v128): i32 {
  const lowest = v128.xor(i8x16.splat(i8(SPACE)), bias);
  let at = from;
  let found = 0;
  do {
    const bytes = v128.load(at);
    const escaped = v128.or(i8x16.eq(bytes, i8x16.splat(i8(QUOTE))), i8x16.eq(bytes, i8x16.splat(i8(BACKSLASH))));
    const ending = v128.or(i8x16.eq(bytes, delimiter), i8x16.lt_s(v128.xor(bytes, bias), lowest));
    found = i8x16.bitmask(v128.or(escaped, ending));
    at += 16;
  } while (found === 0);
  return at - 16 + ctz(found);
}

/**
 * Finds the cells of a well-formed row, and returns where the next row starts. It declines all else, so the scanner
 * alone says what is a fault. A NUL follows the input.
 */
export function scanRow(program: i32, row: i32, isUtf8: bool): i32 {
  const delimiter = word(program, PROGRAM_DELIMITER);
  const quote = word(program, PROGRAM_QUOTE);
  const unsure = word(program, PROGRAM_HAS_BACKSLASH_ESCAPES) ? BACKSLASH : 0;
  const bias = i8x16.splat(i8(isUtf8 ? -128 : 0));
  let at = row;
  let lines = 1;
  for (let count = 1; count <= MAX_CELLS; count++) {
    const isQuoted = byte(at) === quote;
    const stops = i8x16.splat(i8(isQuoted ? QUOTE : delimiter));
    const cell = cellAt(count - 1);
    let escapes = 0;
    at += i32(isQuoted);
    setWord(cell, CELL_START, at);
    while (true) {
      at = inline.always(nextStop(at, stops, bias));
      const stop = byte(at);
      if (isQuoted ? stop === QUOTE && byte(at + 1) !== QUOTE : stop === delimiter || stop === LF || stop === CR) break;
      if (stop === 0 || stop === unsure || stop > 0x7f) return DECLINED;
      if (stop === LF || (stop === CR && byte(at + 1) !== LF)) lines++;
      escapes = isQuoted ? ESCAPES_QUOTED : ESCAPES;
      at += isQuoted && stop === QUOTE ? 2 : 1;
    }
    setWord(cell, CELL_END, at);
    setWord(cell, CELL_ESCAPES, escapes);
    at += i32(isQuoted);
    const next = byte(at++);
    if (next === delimiter) continue;
    if (next !== LF && next !== CR) return DECLINED;
    cellCount = count;
    lineCount = lines;
    return next === CR && byte(at) === LF ? at + 1 : at;
  }
  return DECLINED;
}
