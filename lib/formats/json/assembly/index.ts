import {
  byte,
  COLON,
  COMMA,
  CR,
  copy,
  DECLINED,
  LF,
  putByte,
  QUOTE,
  SPACE,
  setWord,
  word,
} from '../../../base/assembly/memory';
import * as L from '../picker-layout';
import { maySpellScalar, putNested, putText } from './cells';
import { CLOSE_OBJECT, isPlain, OPEN_ARRAY, OPEN_OBJECT, pastSpaces, scalarEnd, stringEnd, valueEnd } from './values';

// Picks the cells of well-formed rows whose keys are all known. It declines every other row, so cell-picker.ts alone
// defines the rules. The first bytes of memory are zeros, so whatever is read at `DECLINED` is declined again.

/** `\A` and `\N`. */
const ABSENT_CELL: u16 = 0x415c;
const NULL_CELL: u16 = 0x4e5c;
const COLUMN_BYTES = 4 * L.COLUMN_WORDS;
const MAX_DEPTH = 32;

function isSpelt(key: i32, at: i32): bool {
  const spelling = word(key, L.KEY_SPELLING);
  const length = word(key, L.KEY_LENGTH);
  for (let done = 0; done < length; done += 16) {
    const same = ctz(~i8x16.bitmask(i8x16.eq(v128.load(at + done), v128.load(spelling + done))));
    if (same < 16) return done + same >= length;
  }
  return length > 0;
}

function findKey(previous: i32, at: i32): i32 {
  for (let key = word(previous, L.KEY_SIBLING); key !== previous; key = word(key, L.KEY_SIBLING)) {
    if (!isSpelt(key, at)) continue;
    setWord(previous, L.KEY_FOLLOWER, key);
    return key;
  }
  return DECLINED;
}

/** Notes where the columns are in an object, and returns its end. */
function findCells(head: i32, start: i32, depth: i32): i32 {
  let at = inline.always(pastSpaces(start + 1));
  if (byte(at) === CLOSE_OBJECT) return at + 1;
  for (let key = head; depth < MAX_DEPTH; ) {
    const expected = word(key, L.KEY_FOLLOWER);
    key = inline.always(isSpelt(expected, at)) ? expected : findKey(key, at);
    if (key === DECLINED) break;
    at += word(key, L.KEY_LENGTH);
    if (byte(at) !== COLON) at = pastSpaces(at);
    if (byte(at++) !== COLON) break;
    if (byte(at) <= SPACE) at = inline.always(pastSpaces(at));
    const value = at;
    const first = byte(at);
    if (first === QUOTE) at = inline.always(stringEnd(at));
    else if (first !== OPEN_OBJECT && first !== OPEN_ARRAY) at = inline.always(scalarEnd(at));
    else if (word(key, L.KEY_INNER) === 0) at = valueEnd(at, depth + 1);
    else at = first === OPEN_OBJECT ? findCells(word(key, L.KEY_INNER), at, depth + 1) : DECLINED;
    const column = word(key, L.KEY_COLUMN);
    if (column !== 0) {
      if (word(column, L.COLUMN_START) !== 0) break;
      setWord(column, L.COLUMN_START, value);
      setWord(column, L.COLUMN_END, at);
      setWord(column, L.COLUMN_IS_PLAIN, i32(isPlain));
    }
    if (byte(at) <= SPACE) at = pastSpaces(at);
    if (byte(at) === CLOSE_OBJECT) return at + 1;
    if (byte(at++) !== COMMA) break;
    if (byte(at) <= SPACE) at = inline.always(pastSpaces(at));
  }
  return DECLINED;
}

function putCell(column: i32, out: i32): i32 {
  if (word(column, L.COLUMN_START) === 0) {
    store<u16>(out, ABSENT_CELL);
    return out + 2;
  }
  const start = word(column, L.COLUMN_START);
  const end = word(column, L.COLUMN_END);
  const first = byte(start);
  if (out + 2 * (end - start) > L.OUTPUT + L.OUTPUT_BYTES - 4 * L.MAX_COLUMNS) return DECLINED;
  if (first === QUOTE) {
    if (word(column, L.COLUMN_WATCHES_STRINGS) && maySpellScalar(start + 1, end - 1)) return DECLINED;
    const isAsItStands = word(column, L.COLUMN_IS_PLAIN) && byte(start + 1) !== SPACE;
    return isAsItStands ? inline.always(copy(start + 1, end - start - 2, out)) : putText(start + 1, end - 1, out);
  }
  if (first === OPEN_OBJECT && !word(L.CALL, L.CALL_TAKES_OBJECTS)) return DECLINED;
  if (first === OPEN_OBJECT || first === OPEN_ARRAY) return putNested(start, end, out);
  if (first === 0x6e) {
    store<u16>(out, NULL_CELL);
    return out + 2;
  }
  if (!word(column, L.COLUMN_IS_PLAIN) && word(column, L.COLUMN_WATCHES_FRACTIONS)) return DECLINED;
  return inline.always(copy(start, end - start, out));
}

function putRecord(start: i32): i32 {
  const count = word(L.CALL, L.CALL_COLUMNS);
  if (start > L.OUTPUT + L.OUTPUT_BYTES - 4 * L.MAX_COLUMNS) return DECLINED;
  let out = start;
  for (let column = L.COLUMNS; column < L.COLUMNS + count * COLUMN_BYTES; column += COLUMN_BYTES) {
    out = inline.always(putCell(column, out));
    if (out === DECLINED) return DECLINED;
    out = putByte(out, COMMA);
  }
  // A record of only delimiters is a bad row.
  return out - start > count ? putByte(out - 1, LF) : DECLINED;
}

/** Writes a record for each line from `start` on, up to `most` of them, and returns where it stopped. The text is valid UTF-8. */
export function pickLines(start: i32, most: i32): i32 {
  const columnsEnd = L.COLUMNS + word(L.CALL, L.CALL_COLUMNS) * COLUMN_BYTES;
  let row = start;
  let out = L.OUTPUT;
  let rows = 0;
  for (; rows < most; rows++) {
    for (let column = L.COLUMNS; column < columnsEnd; column += COLUMN_BYTES) setWord(column, L.COLUMN_START, 0);
    let at = inline.always(pastSpaces(row));
    if (byte(at) !== OPEN_OBJECT) break;
    at = inline.always(pastSpaces(findCells(L.KEYS, at, 0)));
    at += i32(byte(at) === CR);
    if (byte(at++) !== LF || at - row > word(L.CALL, L.CALL_MAX_ROW_BYTES)) break;
    const end = inline.always(putRecord(out));
    if (end === DECLINED) break;
    out = end;
    row = at;
  }
  setWord(L.CALL, L.CALL_ROWS, rows);
  setWord(L.CALL, L.CALL_WRITTEN, out - L.OUTPUT);
  return row;
}
