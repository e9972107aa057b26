import * as P from '../program-layout';
import { BACKSLASH, byte, CR, DECLINED, LF, QUOTE, SPACE, setWord, TAB, word } from './memory';

const CELL_BYTES = P.CELL_WORDS * 4;
const BLOCK_BYTES = 32;
const CAPITAL_N = 0x4e;

/** A block's cells are noted before they are counted. */
const cells = i32(memory.data((P.MAX_CELLS + 2 * BLOCK_BYTES) * CELL_BYTES, 16));
export let cellCount = 0;
export let lineCount = 0;
/** What `scanQuoted` found. */
let quotedFlags = 0;

export function cellAt(column: i32): i32 {
  return cells + column * CELL_BYTES;
}

/** A bit for each quote, backslash or control byte of a vector. `bias` is 0 for bytes past ASCII too. */
function oddBytes(bytes: v128, bias: v128): i32 {
  const escaped = v128.or(i8x16.eq(bytes, i8x16.splat(i8(QUOTE))), i8x16.eq(bytes, i8x16.splat(i8(BACKSLASH))));
  return i8x16.bitmask(v128.or(escaped, i8x16.lt_s(v128.xor(bytes, bias), v128.xor(i8x16.splat(i8(SPACE)), bias))));
}

function noteCell(cell: i32, start: i32, end: i32, flags: i32): i32 {
  setWord(cell, P.CELL_START, start);
  setWord(cell, P.CELL_END, end);
  setWord(cell, P.CELL_FLAGS, flags);
  return cell + CELL_BYTES;
}

/**
 * Finds the cells of a well-formed row, and returns where the next row starts. It declines all else, so the scanner
 * alone says what is a fault. A NUL follows the input.
 */
export function scanRow(program: i32, row: i32, isUtf8: bool): i32 {
  const delimiter = word(program, P.PROGRAM_DELIMITER);
  const delimiters = i8x16.splat(i8(delimiter));
  const bias = i8x16.splat(i8(isUtf8 ? -128 : 0));
  let cell = cells;
  let start = row;
  let flags = 0;
  let at = row;
  lineCount = 1;
  while (cell < cells + P.MAX_CELLS * CELL_BYTES) {
    const low = v128.load(at);
    const high = v128.load(at, 16);
    let ends = i8x16.bitmask(i8x16.eq(low, delimiters)) | (i8x16.bitmask(i8x16.eq(high, delimiters)) << 16);
    const odd = (inline.always(oddBytes(low, bias)) | (inline.always(oddBytes(high, bias)) << 16)) & ~ends;
    for (ends &= (odd & -odd) - 1; ends !== 0; ends &= ends - 1) {
      cell = inline.always(noteCell(cell, start, at + ctz(ends), flags));
      start = at + ctz(ends) + 1;
      flags = 0;
    }
    at += ctz(odd);
    if (odd === 0) continue;
    const end = at;
    if (byte(at) === LF || byte(at) === CR) cell = inline.always(noteCell(cell, start, end, flags));
    else if (byte(at) === word(program, P.PROGRAM_QUOTE) && (at === start || isAfterSpaces(program, row, start, at))) {
      at = inline.always(scanQuoted(program, at + 1, bias));
      if (at === DECLINED) return DECLINED;
      cell = inline.always(noteCell(cell, end + 1, at++, quotedFlags));
      if (byte(at) === delimiter) {
        start = ++at;
        flags = 0;
        continue;
      }
    } else {
      const found = flagsOf(program, at, at === start);
      if (found === DECLINED) return DECLINED;
      flags |= found;
      at += found & P.CELL_BACKSLASHED ? 2 : 1;
      continue;
    }
    // Only the scanner knows whether a lone CR ends a line.
    at += i32(byte(at) === CR);
    if (byte(at) !== LF) return DECLINED;
    cellCount = u32(cell - cells) / CELL_BYTES;
    if (word(program, P.PROGRAM_SPACES) !== P.SPACES_KEPT) dropSpaces(word(program, P.PROGRAM_SPACES));
    return at + 1;
  }
  return DECLINED;
}

/** Returns where the closing quote is. */
function scanQuoted(program: i32, start: i32, bias: v128): i32 {
  let flags = P.CELL_QUOTED;
  let at = start;
  while (at < i32.MAX_VALUE) {
    const odd = inline.always(oddBytes(v128.load(at), bias)) | (inline.always(oddBytes(v128.load(at, 16), bias)) << 16);
    at += ctz(odd);
    if (odd === 0) continue;
    const stop = byte(at);
    if (stop === QUOTE && byte(at + 1) !== QUOTE) break;
    const found = stop === QUOTE ? P.CELL_ESCAPES | P.CELL_DOUBLED : flagsOf(program, at, false);
    if (found === DECLINED) return DECLINED;
    if (stop === LF || (stop === CR && byte(at + 1) !== LF)) lineCount++;
    flags |= found;
    at += found & P.CELL_ENCODED ? 2 : 1;
  }
  quotedFlags = flags;
  return at;
}

/** What an odd byte makes of its cell. */
function flagsOf(program: i32, at: i32, startsBareCell: bool): i32 {
  const stop = byte(at);
  const backslashes = word(program, P.PROGRAM_BACKSLASHES);
  if (stop === 0 || stop > 0x7f) return DECLINED;
  if (stop !== BACKSLASH || backslashes === P.BACKSLASHES_TEXT) return P.CELL_ESCAPES;
  const next = byte(at + 1);
  if (backslashes === P.BACKSLASHES_ESCAPE)
    return next === 0 || next === LF || next === CR || next > 0x7f ? DECLINED : P.CELL_BACKSLASHED;
  const isNull = startsBareCell && next === CAPITAL_N && endsCell(program, byte(at + 2));
  return isNull && backslashes === P.BACKSLASHES_OF_NULL ? P.CELL_ESCAPES : DECLINED;
}

function endsCell(program: i32, value: i32): bool {
  return value === LF || value === CR || value === word(program, P.PROGRAM_DELIMITER);
}

/** Whether all of a cell before `at` is spaces that the dialect drops. */
function isAfterSpaces(program: i32, row: i32, start: i32, at: i32): bool {
  const spaces = word(program, P.PROGRAM_SPACES);
  if (spaces === P.SPACES_AFTER_DELIMITER) return start !== row && at === start + 1 && byte(start) === SPACE;
  return spaces === P.SPACES_TRIMMED && pastBlanks(start, at) === at;
}

function pastBlanks(start: i32, end: i32): i32 {
  let at = start;
  while (at < end && (byte(at) === SPACE || byte(at) === TAB)) at++;
  return at;
}

function dropSpaces(spaces: i32): void {
  for (let cell = cells; cell < cellAt(cellCount); cell += CELL_BYTES) {
    if (word(cell, P.CELL_FLAGS) & P.CELL_QUOTED) continue;
    let start = word(cell, P.CELL_START);
    let end = word(cell, P.CELL_END);
    if (spaces === P.SPACES_TRIMMED) {
      start = inline.always(pastBlanks(start, end));
      while (end > start && (byte(end - 1) === SPACE || byte(end - 1) === TAB)) end--;
    } else if (cell !== cells && byte(start) === SPACE) start++;
    setWord(cell, P.CELL_START, start);
    setWord(cell, P.CELL_END, end);
  }
}
