import * as P from '../program-layout';
import { hashKey } from './key-bytes';
import { copy, countOf, DECLINED, isSame, itemOf, putByte, setWord, word } from './memory';
import { cellAt, cellCount } from './scan';

// What the kernel cannot work out it asks TypeScript, and it remembers the answers. So a cell that it cannot convert
// costs one call, and a column with few distinct cells costs next to nothing, however it is read.

/** Writes an answer at `out` and returns its end, which is negative if it must not be remembered. Or it declines. */
declare function answer(question: i32, out: i32): i32;

const SLOTS = 65536;
const MEMORY_BYTES = 2 * 1024 * 1024;
const MAX_CELL_BYTES = 255;
/** Enough for a byte for each field of a mapping. */
const MAX_KEY_BYTES = P.MAX_CELLS + 16;
const MAX_ANSWER_BYTES = 512;
/** In place of an answer's length. */
const WAS_DECLINED = -1;

/** An entry is these words, its key and its answer. */
const ENTRY_HASH = 0;
const ENTRY_KEY_BYTES = 1;
const ENTRY_ANSWER_BYTES = 2;
const ENTRY_HEAD_BYTES = 12;

const slots = i32(memory.data(SLOTS * 4, 16));
const entries = i32(memory.data(MEMORY_BYTES + 2 * MAX_KEY_BYTES, 16));
/** The question's number, and then what tells its cases apart. */
const key = i32(memory.data(MAX_KEY_BYTES + 2 * MAX_CELL_BYTES, 16));
let entriesEnd = entries;
let entryCount = 0;
let cursor = 0;

/** Answers hold for one range of one program. */
function forgetAnswers(): void {
  if (entryCount > 0) memory.fill(slots, 0, SLOTS * 4);
  entriesEnd = entries;
  entryCount = 0;
}

export function askAt(current: i32): void {
  cursor = current;
  setWord(cursor, P.CURSOR_CELLS, cellAt(0));
  if (word(cursor, P.CURSOR_IS_NEW)) forgetAnswers();
  setWord(cursor, P.CURSOR_IS_NEW, 0);
}

export function currentLine(): i64 {
  return i64(load<f64>(cursor + P.CURSOR_FIRST_LINE * 4)) + word(cursor, P.CURSOR_LINE);
}

function call(number: i32, out: i32): i32 {
  setWord(cursor, P.CURSOR_CELL_COUNT, cellCount);
  return answer(number, out);
}

/** Asks about the current row, and remembers nothing. */
export function ask(question: i32, out: i32): i32 {
  return abs(call(word(question, P.QUESTION_NUMBER), out));
}

/** Shows the observer the cells of a field or a part, if they are the first of this shape. `isQuick` gives false instead. */
export function noteShape(seen: i32, shape: i32, isQuick: bool = false): bool {
  if (word(seen, P.SEEN_SHAPES) & shape) return true;
  if (!isQuick) showShape(seen, shape);
  return !isQuick;
}

function showShape(seen: i32, shape: i32): void {
  setWord(seen, P.SEEN_SHAPES, word(seen, P.SEEN_SHAPES) | shape);
  call(word(word(seen, P.SEEN_QUESTION), P.QUESTION_NUMBER) + 1, key);
}

/** Asks a question that the cells of its columns settle. With `onlyShows`, they only go to the observer. */
export function askOfCells(question: i32, onlyShows: bool, out: i32): i32 {
  const number = word(question, P.QUESTION_NUMBER) + i32(onlyShows);
  const columns = question + P.QUESTION_COLUMNS * 4;
  if (countOf(columns) < 0) return abs(call(number, out));
  let end = caseStart();
  for (let at = 0; at < countOf(columns); at++) {
    const cell = cellAt(itemOf(columns, at));
    const length = word(cell, P.CELL_END) - word(cell, P.CELL_START);
    if (length > MAX_CELL_BYTES || end + length > key + MAX_KEY_BYTES) return abs(call(number, out));
    end = putByte(putByte(end, length), word(cell, P.CELL_FLAGS));
    end = inline.always(copy(word(cell, P.CELL_START), length, end));
  }
  return inline.always(recall(number, end, out));
}

/** Where a caller of `askOfCase` puts the bytes that settle the answer. */
export function caseStart(): i32 {
  return key + 4;
}

export function askOfCase(question: i32, caseEnd: i32, out: i32): i32 {
  return recall(word(question, P.QUESTION_NUMBER), caseEnd, out);
}

function recall(number: i32, keyEnd: i32, out: i32): i32 {
  setWord(key, 0, number);
  const hash = inline.always(hashKey(key, keyEnd));
  const length = keyEnd - key;
  let slot = hash & (SLOTS - 1);
  for (; word(slots, slot) !== 0; slot = (slot + 1) & (SLOTS - 1)) {
    const entry = word(slots, slot);
    if (word(entry, ENTRY_HASH) !== hash || word(entry, ENTRY_KEY_BYTES) !== length) continue;
    if (!inline.always(isSame(key, entry + ENTRY_HEAD_BYTES, length))) continue;
    const bytes = word(entry, ENTRY_ANSWER_BYTES);
    return bytes === WAS_DECLINED ? DECLINED : inline.always(copy(entry + ENTRY_HEAD_BYTES + length, bytes, out));
  }
  const end = call(number, out);
  const bytes = end === DECLINED ? WAS_DECLINED : end - out;
  const isFull = entryCount === SLOTS / 2 || entriesEnd > entries + MEMORY_BYTES;
  if (end < 0 || bytes > MAX_ANSWER_BYTES || isFull) return abs(end);
  setWord(slots, slot, entriesEnd);
  setWord(entriesEnd, ENTRY_HASH, hash);
  setWord(entriesEnd, ENTRY_KEY_BYTES, length);
  setWord(entriesEnd, ENTRY_ANSWER_BYTES, bytes);
  entriesEnd = (copy(out, max(bytes, 0), copy(key, length, entriesEnd + ENTRY_HEAD_BYTES)) + 3) & ~3;
  entryCount++;
  return end;
}
