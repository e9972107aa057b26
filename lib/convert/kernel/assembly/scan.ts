import { MAX_CELLS, PROGRAM_DELIMITER, PROGRAM_HAS_BACKSLASH_ESCAPES, PROGRAM_QUOTE } from '../program-layout';
import { BACKSLASH, byte, CR, DECLINED, LF, QUOTE, SPACE, setWord, word } from './memory';

export const CELL_START = 0;
export const CELL_END = 1;
export const CELL_ESCAPES = 2;
const CELL_BYTES = 16;

/** A cell has bytes that nGQL must escape, and if it was quoted its quotes are doubled. */
export const ESCAPES = 1;
export const ESCAPES_QUOTED = 2;

const cells = i32(memory.data(MAX_CELLS * CELL_BYTES, 4));
export let cellCount = 0;
export let lineCount = 0;

export function cellAt(column: i32): i32 {
  return cells + column * CELL_BYTES;
}

/** A bit for each delimiter, quote, backslash or control byte of a vector. `bias` is 0 for bytes past ASCII too. */
function stopsIn(at: i32, delimiter: v128, bias: v128): i32 {
  const bytes = v128.load(at);
  const escaped = v128.or(i8x16.eq(bytes, i8x16.splat(i8(QUOTE))), i8x16.eq(bytes, i8x16.splat(i8(BACKSLASH))));
  const low = i8x16.lt_s(v128.xor(bytes, bias), v128.xor(i8x16.splat(i8(SPACE)), bias));
  return i8x16.bitmask(v128.or(escaped, v128.or(i8x16.eq(bytes, delimiter), low)));
}

/**
 * Finds the cells of a well-formed row, and returns where the next row starts. It declines all else, so the scanner
 * alone says what is a fault. A NUL follows the input.
 */
export function scanRow(program: i32, row: i32, isUtf8: bool): i32 {
  const delimiter = word(program, PROGRAM_DELIMITER);
  const delimiters = i8x16.splat(i8(delimiter));
  const bias = i8x16.splat(i8(isUtf8 ? -128 : 0));
  let cell = cells;
  let start = row;
  let isQuoted = false;
  let escapes = 0;
  let lines = 1;
  // The stops before this have been dealt with.
  let next = row;
  for (let block = row; block < i32.MAX_VALUE; block += 32) {
    let stops =
      inline.always(stopsIn(block, delimiters, bias)) | (inline.always(stopsIn(block + 16, delimiters, bias)) << 16);
    for (; stops !== 0; stops &= stops - 1) {
      let at = block + ctz(stops);
      let stop = byte(at);
      if (at < next || (isQuoted && stop === delimiter && stop >= SPACE && stop !== BACKSLASH)) continue;
      const end = at;
      if (isQuoted || (stop !== delimiter && stop !== LF && stop !== CR)) {
        if (at === start && !isQuoted && stop === word(program, PROGRAM_QUOTE)) {
          isQuoted = true;
          start++;
          continue;
        }
        if (!isQuoted || stop !== QUOTE || byte(at + 1) === QUOTE) {
          if (stop === 0 || stop > 0x7f || (stop === BACKSLASH && word(program, PROGRAM_HAS_BACKSLASH_ESCAPES)))
            return DECLINED;
          if (stop === LF || (stop === CR && byte(at + 1) !== LF)) lines++;
          if (isQuoted && stop === QUOTE) next = at + 2;
          escapes = isQuoted ? ESCAPES_QUOTED : ESCAPES;
          continue;
        }
        stop = byte(++at);
        if (stop !== delimiter && stop !== LF && stop !== CR) return DECLINED;
        next = at + 1;
        isQuoted = false;
      }
      setWord(cell, CELL_START, start);
      setWord(cell, CELL_END, end);
      setWord(cell, CELL_ESCAPES, escapes);
      cell += CELL_BYTES;
      if (stop !== delimiter) {
        // Only the scanner knows whether a lone CR ends a line.
        if (stop === CR && byte(at + 1) !== LF) return DECLINED;
        cellCount = (cell - cells) / CELL_BYTES;
        lineCount = lines;
        return stop === CR ? at + 2 : at + 1;
      }
      if (cell === cells + MAX_CELLS * CELL_BYTES) return DECLINED;
      start = at + 1;
      escapes = 0;
    }
  }
  return DECLINED;
}
