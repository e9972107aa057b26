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

/** The engine would build a vector anew at each use, so these are loaded. */
const vectors = i32(memory.data(5 * 16, 16));
const DELIMITERS = 0;
const QUOTES = 16;
const BACKSLASHES = 32;
/** A byte with the first taken from it is below the second if it is a control, or may be no UTF-8. */
const BIAS = 48;
const BIASED_SPACES = 64;

export function startScanning(program: i32, isUtf8: bool): void {
  const bias = isUtf8 ? 0x80 : 0;
  v128.store(vectors, i8x16.splat(i8(word(program, P.PROGRAM_DELIMITER))), DELIMITERS);
  v128.store(vectors, i8x16.splat(i8(QUOTE)), QUOTES);
  v128.store(vectors, i8x16.splat(i8(BACKSLASH)), BACKSLASHES);
  v128.store(vectors, i8x16.splat(i8(bias)), BIAS);
  v128.store(vectors, i8x16.splat(i8(SPACE ^ bias)), BIASED_SPACES);
}

function delimitersIn(at: i32): i32 {
  const delimiters = v128.load(vectors, DELIMITERS);
  return (
    i8x16.bitmask(i8x16.eq(v128.load(at), delimiters)) | (i8x16.bitmask(i8x16.eq(v128.load(at, 16), delimiters)) << 16)
  );
}

/** A bit for each quote, backslash or control byte of a block. */
function oddBytesIn(at: i32): i32 {
  return inline.always(oddBytes(v128.load(at))) | (inline.always(oddBytes(v128.load(at, 16))) << 16);
}

function oddBytes(bytes: v128): i32 {
  const escaped = v128.or(
    i8x16.eq(bytes, v128.load(vectors, QUOTES)),
    i8x16.eq(bytes, v128.load(vectors, BACKSLASHES)),
  );
  const low = i8x16.lt_s(v128.xor(bytes, v128.load(vectors, BIAS)), v128.load(vectors, BIASED_SPACES));
  return i8x16.bitmask(v128.or(escaped, low));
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
export function scanRow(program: i32, row: i32): i32 {
  let cell = cells;
  let start = row;
  let flags = 0;
  let at = row;
  lineCount = 1;
  while (cell < cells + P.MAX_CELLS * CELL_BYTES) {
    let ends = inline.always(delimitersIn(at));
    const odd = inline.always(oddBytesIn(at)) & ~ends;
    for (ends &= (odd & -odd) - 1; ends !== 0; ends &= ends - 1) {
      const end = at + ctz(ends);
      cell = inline.always(noteCell(cell, start, end, flags));
      start = end + 1;
      flags = 0;
    }
    if (odd === 0) {
      at += BLOCK_BYTES;
      continue;
    }
    at += ctz(odd);
    const end = at;
    const stop = byte(at);
    if (i32(stop === LF) | i32(stop === CR)) cell = inline.always(noteCell(cell, start, end, flags));
    else if (
      stop === word(program, P.PROGRAM_QUOTE) &&
      (at === start || inline.always(isAfterSpaces(program, row, start, at)))
    ) {
      at = inline.always(scanQuoted(program, at + 1));
      if (at === DECLINED) return DECLINED;
      cell = inline.always(noteCell(cell, end + 1, at++, quotedFlags));
      if (byte(at) === word(program, P.PROGRAM_DELIMITER)) {
        start = ++at;
        flags = 0;
        continue;
      }
    } else {
      const found = inline.always(flagsOf(program, at, at === start));
      if (found === DECLINED) return DECLINED;
      flags |= found;
      at += found & P.CELL_BACKSLASHED ? 2 : 1;
      continue;
    }
    // Only the scanner knows whether a lone CR ends a line.
    if (byte(at) === CR) at++;
    if (byte(at) !== LF) return DECLINED;
    cellCount = u32(cell - cells) / CELL_BYTES;
    if (word(program, P.PROGRAM_SPACES) !== P.SPACES_KEPT) inline.always(dropSpaces(word(program, P.PROGRAM_SPACES)));
    return at + 1;
  }
  return DECLINED;
}

/** Returns where the closing quote is. */
function scanQuoted(program: i32, start: i32): i32 {
  let flags = P.CELL_QUOTED;
  let at = start;
  while (at < i32.MAX_VALUE) {
    const odd = inline.always(oddBytesIn(at));
    if (odd === 0) {
      at += BLOCK_BYTES;
      continue;
    }
    at += ctz(odd);
    const stop = byte(at);
    if (stop === QUOTE && byte(at + 1) !== QUOTE) break;
    const found = stop === QUOTE ? P.CELL_ESCAPES | P.CELL_DOUBLED : inline.always(flagsOf(program, at, false));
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
  const isNull = startsBareCell && next === CAPITAL_N && inline.always(endsCell(program, byte(at + 2)));
  return isNull && backslashes === P.BACKSLASHES_OF_NULL ? P.CELL_ESCAPES : DECLINED;
}

function endsCell(program: i32, value: i32): bool {
  return value === LF || value === CR || value === word(program, P.PROGRAM_DELIMITER);
}

/** Whether all of a cell before `at` is spaces that the dialect drops. */
function isAfterSpaces(program: i32, row: i32, start: i32, at: i32): bool {
  const spaces = word(program, P.PROGRAM_SPACES);
  if (spaces === P.SPACES_AFTER_DELIMITER) return start !== row && at === start + 1 && byte(start) === SPACE;
  return spaces >= P.SPACES_TRIMMED && inline.always(pastBlanks(start, at)) === at;
}

function pastBlanks(start: i32, end: i32): i32 {
  let at = start;
  while (at < end && (byte(at) === SPACE || byte(at) === TAB)) at++;
  return at;
}

function dropSpaces(spaces: i32): void {
  let kept = cells;
  for (let cell = cells; cell < cellAt(cellCount); cell += CELL_BYTES) {
    const flags = word(cell, P.CELL_FLAGS);
    let start = word(cell, P.CELL_START);
    let end = word(cell, P.CELL_END);
    if ((flags & P.CELL_QUOTED) === 0) {
      if (spaces >= P.SPACES_TRIMMED) {
        start = inline.always(pastBlanks(start, end));
        while (end > start && (byte(end - 1) === SPACE || byte(end - 1) === TAB)) end--;
      } else if (cell !== cells && byte(start) === SPACE) start++;
      if (start === end && spaces === P.SPACES_MERGED) continue;
    }
    kept = inline.always(noteCell(kept, start, end, flags));
  }
  cellCount = u32(kept - cells) / CELL_BYTES;
}
