import * as L from '../layout';
import * as P from '../program-layout';
import { watchField } from './fields';
import { NO, runTest, UNSURE } from './filter';
import { byte, countOf, DECLINED, itemOf, setWord, word } from './memory';
import { askAt, askOfCells } from './questions';
import { isDataRow } from './row-shape';
import { cellAt, lineCount, scanRow, startScanning } from './scan';
import { convertWrite } from './write';

const WRITE_BYTES = L.WRITE_WORDS * 4;

/** A list of all the mappings that a binding may have. */
const chosen = i32(memory.data((P.MAX_MAPPINGS + 8) * 4, 16));
const reply = i32(memory.data(32, 16));

/** Converts rows and moves the cursor past them, until one is declined or something runs out. */
export function convertRows(program: i32, cursor: i32): void {
  askAt(cursor);
  startScanning(program, word(cursor, P.CURSOR_IS_UTF8) !== 0);
  while (word(cursor, P.CURSOR_INPUT) < word(cursor, P.CURSOR_INPUT_END)) {
    const next = scanRow(program, word(cursor, P.CURSOR_INPUT));
    if (next === DECLINED) return;
    if (!inline.always(isDataRow(program, word(cursor, P.CURSOR_INPUT), next))) return;
    setWord(cursor, P.CURSOR_ROW_END, next);
    if (!inline.always(convertRow(program, cursor, word(cursor, P.CURSOR_ROW)))) return;
    setWord(cursor, P.CURSOR_INPUT, word(cursor, P.CURSOR_ROW_END));
    setWord(cursor, P.CURSOR_ROW, word(cursor, P.CURSOR_ROW) + 1);
    setWord(cursor, P.CURSOR_LINE, word(cursor, P.CURSOR_LINE) + lineCount);
  }
}

function convertRow(program: i32, cursor: i32, row: i32): bool {
  const choice = word(program, P.PROGRAM_CHOICE);
  if (choice !== 0) if (askOfCells(choice, false, chosen) === DECLINED) return false;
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
    if (write >= word(cursor, P.CURSOR_WRITES_END)) return false;
    if (out > word(cursor, P.CURSOR_TEXT_END)) return false;
    if (word(mapping, P.MAPPING_STRAYS) !== 0) if (!allowsStrays(mapping)) return false;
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
