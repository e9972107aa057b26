import * as L from '../layout';
import * as P from '../program-layout';
import { parseLiteral } from './digits';
import { convertField, watchField } from './fields';
import { NO, runTest, UNSURE } from './filter';
import { formOf, isGiven } from './forms';
import { byte, COMMA, copy, countOf, DECLINED, itemOf, putByte, setWord, word, ZERO } from './memory';
import { askAt, askOfCells } from './questions';
import { isDataRow } from './row-shape';
import { cellAt, lineCount, scanRow } from './scan';

/** The bytes of `->`, `:(` and `),`. */
const ARROW: u16 = 0x3e2d;
const VALUES_OPENING: u16 = 0x283a;
const VALUES_CLOSING: u16 = 0x2c29;
/** What stands before each value of a merge. */
const GAP = 0x01;
const WRITE_BYTES = L.WRITE_WORDS * 4;

/** A list of all the mappings that a binding may have. */
const chosen = i32(memory.data((P.MAX_MAPPINGS + 8) * 4, 16));
const reply = i32(memory.data(32, 16));

/** Converts rows and moves the cursor past them, until one is declined or something runs out. */
export function convertRows(program: i32, cursor: i32): void {
  askAt(cursor);
  let input = word(cursor, P.CURSOR_INPUT);
  let row = word(cursor, P.CURSOR_ROW);
  for (; input < word(cursor, P.CURSOR_INPUT_END) && row < word(cursor, P.CURSOR_ROW_LIMIT); row++) {
    const next = inline.always(scanRow(program, input, word(cursor, P.CURSOR_IS_UTF8) !== 0));
    if (next === DECLINED || !inline.always(isDataRow(program, input, next))) return;
    setWord(cursor, P.CURSOR_ROW_END, next);
    if (!inline.always(convertRow(program, cursor, row))) return;
    input = next;
    setWord(cursor, P.CURSOR_INPUT, next);
    setWord(cursor, P.CURSOR_ROW, row + 1);
    setWord(cursor, P.CURSOR_LINE, word(cursor, P.CURSOR_LINE) + lineCount);
  }
}

function convertRow(program: i32, cursor: i32, row: i32): bool {
  const choice = word(program, P.PROGRAM_CHOICE);
  if (choice !== 0 && askOfCells(choice, false, chosen) === DECLINED) return false;
  const mappings = choice === 0 ? word(program, P.PROGRAM_MAPPINGS) : chosen;
  const first = word(cursor, P.CURSOR_WRITES);
  let write = first;
  let out = word(cursor, P.CURSOR_TEXT);
  for (let at = 0; at < countOf(mappings); at++) {
    const mapping = itemOf(mappings, at);
    if (word(mapping, P.MAPPING_FILTER) !== 0) {
      const applies = runFilter(mapping);
      if (applies === UNSURE) return false;
      if (applies === NO) continue;
    }
    if (write >= word(cursor, P.CURSOR_WRITES_END) || out > word(cursor, P.CURSOR_TEXT_END)) return false;
    if (word(mapping, P.MAPPING_STRAYS) !== 0 && !allowsStrays(mapping)) return false;
    out = inline.always(convertWrite(mapping, cursor, row, write, out));
    if (out === DECLINED) return false;
    write += WRITE_BYTES;
  }
  if (word(program, P.PROGRAM_WATCHED) !== 0) watchUnused(word(program, P.PROGRAM_WATCHED), row, out);
  const counts = word(cursor, P.CURSOR_COUNTS);
  for (let done = first; done < write; done += WRITE_BYTES) {
    const index = (word(done, L.WRITE_TRAITS) >>> L.FLAG_BITS) & (P.MAX_MAPPINGS - 1);
    setWord(counts, index, word(counts, index) + 1);
  }
  if (write === first) setWord(cursor, P.CURSOR_FILTERED, word(cursor, P.CURSOR_FILTERED) + 1);
  setWord(cursor, P.CURSOR_WRITES, write);
  setWord(cursor, P.CURSOR_TEXT, out);
  return true;
}

function runFilter(mapping: i32): i32 {
  const found = runTest(word(mapping, P.MAPPING_FILTER));
  if (found !== UNSURE) return found;
  return askOfCells(word(mapping, P.MAPPING_FILTER_QUESTION), false, reply) === DECLINED ? UNSURE : byte(reply);
}

function allowsStrays(mapping: i32): bool {
  const strays = word(mapping, P.MAPPING_STRAYS);
  for (let at = 0; at < countOf(strays); at++) {
    const cell = cellAt(itemOf(strays, at));
    if (word(cell, P.CELL_START) !== word(cell, P.CELL_END))
      return askOfCells(word(mapping, P.MAPPING_STRAYS_QUESTION), false, reply) !== DECLINED;
  }
  return true;
}

function watchUnused(fields: i32, row: i32, scratch: i32): void {
  for (let at = 0; at < countOf(fields); at++)
    if (word(itemOf(fields, at), P.FIELD_ROW) !== row) watchField(itemOf(fields, at), scratch);
}

/** Appends a write's nGQL in the form that lib/convert/statement.ts describes, and fills its record. */
function convertWrite(mapping: i32, cursor: i32, row: i32, write: i32, start: i32): i32 {
  const form = inline.always(formOf(mapping));
  if (form === DECLINED) return DECLINED;
  const style = word(form, P.FORM_STYLE);
  const leavesOut = form !== word(mapping, P.MAPPING_FORM);
  const fields = mapping + P.MAPPING_FIELDS * 4;
  const keyFields = word(mapping, P.MAPPING_KEY_FIELDS);
  const count = style === P.STYLE_KEY_ONLY ? keyFields : countOf(fields);
  const separator = style === P.STYLE_MERGE ? GAP : COMMA;
  let out = start;
  let values = start;
  setWord(write, L.WRITE_DESTINATION_END, 0);
  // Each value has a separator after it, and the last of those is taken back.
  for (let at = 0; at < count; at++) {
    if (leavesOut && at >= keyFields && !isGiven(at)) continue;
    const literal = out;
    out = inline.always(convertField(itemOf(fields, at), row, out));
    if (out === DECLINED) return DECLINED;
    if (at >= keyFields) {
      if (at === word(mapping, P.MAPPING_TTL_FIELD) && mayHaveExpired(mapping, cursor, literal, out)) return DECLINED;
      out = putByte(out, separator);
      continue;
    }
    if (at < 2) setWord(write, L.WRITE_SOURCE_END + at, out);
    if (at + 1 < keyFields) {
      store<u16>(out, ARROW);
      if (at === 0) out += 2;
      continue;
    }
    setWord(write, L.WRITE_KEY_END, out);
    store<u16>(out, style === P.STYLE_WHOLE ? VALUES_OPENING : u16(separator));
    out += style === P.STYLE_WHOLE ? 2 : 1;
    values = out;
  }
  if (style === P.STYLE_WHOLE) {
    out -= i32(out > values);
    store<u16>(out, VALUES_CLOSING);
    out += 2;
  } else putByte(out - 1, COMMA);
  setWord(write, L.WRITE_START, start);
  setWord(write, L.WRITE_END, out);
  if (style === P.STYLE_MERGE) out = copy(form + P.FORM_WORDS * 4, word(form, P.FORM_MASK_BYTES), out);
  setWord(write, L.WRITE_MASK_END, out);
  setWord(write, L.WRITE_ROW, row);
  setWord(write, L.WRITE_TRAITS, word(form, P.FORM_TRAITS));
  setWord(write, L.WRITE_STATEMENT_KIND, word(form, P.FORM_STATEMENT_KIND));
  return out;
}

function mayHaveExpired(mapping: i32, cursor: i32, start: i32, end: i32): bool {
  const now = i64(u32(word(cursor, P.CURSOR_NOW)));
  if (now === 0 || byte(start) > ZERO + 9) return false;
  return i64(parseLiteral(start, end)) <= now - word(mapping, P.MAPPING_TTL_SECONDS);
}
