import * as P from '../program-layout';
import { putInteger } from './digits';
import {
  BACKSLASH,
  byte,
  bytesOf,
  COLON,
  CR,
  copy,
  countOf,
  fingerprint,
  isSame,
  itemOf,
  putByte,
  SPACE,
  TAB,
  word,
} from './memory';
import { murmur } from './murmur';
import { isVisible, mayBeMissing, mayBeNull, mayBeWideSpace, ODD_ID, shapeOfId } from './odd-cells';
import { currentLine, noteShape } from './questions';
import { cellAt, cellCount } from './scan';

// Makes a value's text from its parts and its transforms, as lib/mapping/values/value-reader.ts does.

const MAX_TEXT_BYTES = 16384;
/** The reading rules pass over a longer number or date. */
const MAX_TYPED_BYTES = 60;
const PADDED_SHAPE_SHIFT = 2;
const CASE_BIT = 0x20;
const CAPITAL_A = 0x41;
const SMALL_A = 0x61;

/** There is room for prefixes before it. */
const origin = i32(memory.data(MAX_TEXT_BYTES + 3 * P.MAX_STEP_TEXT_BYTES, 16)) + P.MAX_STEP_TEXT_BYTES;
export let textStart = 0;
export let textEnd = 0;
export let textFlags = 0;

/** False if it declines, as it does wherever a part or the text is empty. */
export function makeText(steps: i32): bool {
  textStart = origin;
  textEnd = origin;
  textFlags = 0;
  for (let at = 0; at < countOf(steps); at++) {
    const step = itemOf(steps, at);
    const kind = word(step, P.STEP_KIND);
    const source = word(step, P.STEP_SOURCE);
    if (kind === P.STEP_CELL) {
      if (!inline.always(appendCell(step, cellAt(source)))) return false;
    } else if (kind === P.STEP_TEXT) {
      textEnd = inline.always(copy(bytesOf(source), countOf(source), textEnd));
      textFlags |= word(step, P.STEP_FLAGS);
    } else if (kind === P.STEP_LINE) textEnd = putInteger(textEnd, currentLine());
    else if (kind === P.STEP_ROW) {
      if (!appendRow()) return false;
    } else if (!transform(kind, source, word(step, P.STEP_FLAGS)) || textStart === textEnd) return false;
  }
  return true;
}

function appendCell(step: i32, cell: i32): bool {
  const start = word(cell, P.CELL_START);
  const end = word(cell, P.CELL_END);
  const flags = word(cell, P.CELL_FLAGS);
  const role = word(step, P.STEP_FLAGS);
  if (flags & P.CELL_ENCODED || textEnd + (end - start) > origin + MAX_TEXT_BYTES) return false;
  if (inline.always(fingerprint(start, end - start)) === word(step, P.STEP_NULL_PRINT)) return false;
  let first = start;
  let last = end;
  while (first < last && byte(first) === SPACE) first++;
  while (last > first && byte(last - 1) === SPACE) last--;
  if (first === last) return false;
  if (role & P.PART_OF_ID) {
    const isPadded = last - first < end - start;
    const shape = inline.always(shapeOfId(first, last));
    if (shape === ODD_ID || (isPadded && (flags & P.CELL_QUOTED) !== 0)) return false;
    inline.always(noteShape(step, isPadded ? shape << PADDED_SHAPE_SHIFT : shape));
  } else if (role & P.PART_TYPED) {
    if (!isVisible(byte(first)) || !isVisible(byte(last - 1))) return false;
    if (end - start > MAX_TYPED_BYTES || mayBeMissing(first, last)) return false;
  } else if (mayBeNull(start, end)) return false;
  if (role & P.PART_OF_KEY && hasKeyMark(start, end)) return false;
  const from = role & P.PART_UNPADDED ? first : start;
  textEnd = inline.always(copy(from, (role & P.PART_UNPADDED ? last : end) - from, textEnd));
  textFlags |= flags & P.CELL_ESCAPES;
  return true;
}

/** Each cell after its length, but for the empty ones at the end. */
function appendRow(): bool {
  let count = cellCount;
  while (count > 1 && word(cellAt(count - 1), P.CELL_START) === word(cellAt(count - 1), P.CELL_END)) count--;
  for (let column = 0; column < count; column++) {
    const start = word(cellAt(column), P.CELL_START);
    const length = word(cellAt(column), P.CELL_END) - start;
    const flags = word(cellAt(column), P.CELL_FLAGS);
    if (flags & P.CELL_ENCODED || textEnd + length > origin + MAX_TEXT_BYTES) return false;
    textEnd = copy(start, length, putByte(putInteger(textEnd, length), COLON));
    textFlags |= flags & P.CELL_ESCAPES;
  }
  return true;
}

function hasKeyMark(start: i32, end: i32): bool {
  for (let at = start; at < end; at++) if (byte(at) === COLON || byte(at) === BACKSLASH) return true;
  return false;
}

function transform(kind: i32, text: i32, flags: i32): bool {
  if (kind === P.STEP_ADD_PREFIX) {
    // The copy runs past the prefix.
    const kept = v128.load(textStart);
    inline.always(copy(bytesOf(text), countOf(text), textStart - countOf(text)));
    v128.store(textStart, kept);
    textStart -= countOf(text);
    textFlags |= flags;
  } else if (kind === P.STEP_REMOVE_PREFIX) {
    if (countOf(text) <= textEnd - textStart && isSame(textStart, bytesOf(text), countOf(text)))
      textStart += countOf(text);
  } else if (kind === P.STEP_HASH) {
    textEnd = putInteger(origin, i64(murmur(textStart, textEnd)));
    textStart = origin;
  } else return kind === P.STEP_TRIM ? trim() : changeCase(kind === P.STEP_LOWER ? CAPITAL_A : SMALL_A);
  return true;
}

function isSpace(value: i32): bool {
  return value === SPACE || (value >= TAB && value <= CR);
}

function trim(): bool {
  while (textStart < textEnd && isSpace(byte(textStart))) textStart++;
  while (textEnd > textStart && isSpace(byte(textEnd - 1))) textEnd--;
  if (byte(textStart) > 0x7f && mayBeWideSpace(textStart)) return false;
  return byte(textEnd - 1) <= 0x7f || !(mayBeWideSpace(textEnd - 2) || mayBeWideSpace(textEnd - 3));
}

/** Changes the letters of the case that has this A. */
function changeCase(letterA: i32): bool {
  for (let at = textStart; at < textEnd; at++) {
    const value = byte(at);
    if (value > 0x7f) return false;
    putByte(at, value ^ select(CASE_BIT, 0, u32(value - letterA) < 26));
  }
  return true;
}
