import * as L from '../layout';
import * as P from '../program-layout';
import { byte, COMMA, DECLINED, fingerprint, MINUS, putByte, setWord, word, ZERO } from './memory';
import { isOddId, mayBeNull, startsWithBom } from './odd-cells';
import { copyBool, copyFloat, copyHashedId, copyInteger, copyString } from './scalars';
import { CELL_END, CELL_ESCAPES, CELL_START, cellAt, cellCount, ESCAPES_QUOTED, lineCount, scanRow } from './scan';
import { copyDate, copyDatetime, copyTimestamp } from './times';

const AT = 0x40;
const EQUALS = 0x3d;
const PLUS = 0x2b;
/** The bytes of `NULL`, `->`, `:(` and `),`. */
const NULL: u32 = 0x4c4c554e;
const ARROW: u16 = 0x3e2d;
const VALUES_OPENING: u16 = 0x283a;
const VALUES_CLOSING: u16 = 0x2c29;
const FIELD_BYTES = P.FIELD_WORDS * 4;
const WRITE_BYTES = L.WRITE_WORDS * 4;

/** Converts rows and moves the cursor past them, until one is not plain or something runs out. */
export function convertRows(program: i32, cursor: i32): void {
  const inputEnd = word(cursor, P.CURSOR_INPUT_END);
  const writesPerRow = word(program, P.PROGRAM_MAPPINGS) * WRITE_BYTES;
  let input = word(cursor, P.CURSOR_INPUT);
  let text = word(cursor, P.CURSOR_TEXT);
  let writes = word(cursor, P.CURSOR_WRITES);
  let row = word(cursor, P.CURSOR_ROW);
  let line = word(cursor, P.CURSOR_LINE);
  while (input < inputEnd && writes + writesPerRow <= word(cursor, P.CURSOR_WRITES_END)) {
    const next = inline.always(scanRow(program, input, word(cursor, P.CURSOR_IS_UTF8) !== 0));
    if (next === DECLINED || !isDataRow(program, input, next)) break;
    const most = word(program, P.PROGRAM_TEXT_PER_ROW) + word(program, P.PROGRAM_TEXT_PER_BYTE) * (next - input);
    if (most > word(cursor, P.CURSOR_TEXT_END) - text) break;
    const textEnd = convertRow(program, text, writes, row);
    if (textEnd === DECLINED) break;
    input = next;
    text = textEnd;
    writes += writesPerRow;
    line += lineCount;
    row++;
  }
  setWord(cursor, P.CURSOR_INPUT, input);
  setWord(cursor, P.CURSOR_TEXT, text);
  setWord(cursor, P.CURSOR_WRITES, writes);
  setWord(cursor, P.CURSOR_ROW, row);
  setWord(cursor, P.CURSOR_LINE, line);
}

function isDataRow(program: i32, start: i32, next: i32): bool {
  if (cellCount < word(program, P.PROGRAM_MIN_CELLS) || cellCount > word(program, P.PROGRAM_MAX_CELLS)) return false;
  if (next - start > word(program, P.PROGRAM_MAX_ROW_BYTES) || byte(start) === word(program, P.PROGRAM_COMMENT))
    return false;
  if (inline.always(startsWithBom(start))) return false;
  if (lineCount > word(program, P.PROGRAM_MAX_LINES) || mayStartRule(word(cellAt(0), CELL_START))) return false;
  for (let unnamed = word(program, P.PROGRAM_UNNAMED); unnamed !== 0; unnamed &= unnamed - 1) {
    if (word(cellAt(ctz(unnamed)), CELL_END) !== word(cellAt(ctz(unnamed)), CELL_START)) return false;
  }
  const cell = cellAt(word(program, P.PROGRAM_HEADER_COLUMN));
  const name = word(cell, CELL_START);
  return (fingerprint(name, word(cell, CELL_END) - name) | P.PRINT_CASE) !== word(program, P.PROGRAM_HEADER_PRINT);
}

function mayStartRule(start: i32): bool {
  const first = byte(start);
  return (first === MINUS || first === PLUS || first === EQUALS) && u32(byte(start + 1) - ZERO) > 9;
}

function convertRow(program: i32, text: i32, writes: i32, row: i32): i32 {
  let out = text;
  let write = writes;
  let mapping = program + P.PROGRAM_WORDS * 4;
  for (let left = word(program, P.PROGRAM_MAPPINGS); left > 0; left--, write += WRITE_BYTES) {
    const keyFields = word(mapping, P.MAPPING_KEY_FIELDS);
    const fields = keyFields + word(mapping, P.MAPPING_VALUE_FIELDS);
    let field = mapping + P.MAPPING_WORDS * 4;
    setWord(write, L.WRITE_START, out);
    setWord(write, L.WRITE_DESTINATION_END, 0);
    for (let at = 0; at < fields; at++, field += FIELD_BYTES) {
      const before = at === 2 && keyFields === 3 ? putByte(out, AT) : out;
      out = inline.always(convertCell(field, before));
      if (out === DECLINED) return DECLINED;
      if (at >= keyFields) {
        out = putByte(out, COMMA);
        continue;
      }
      if (at < 2) setWord(write, L.WRITE_SOURCE_END + at, out);
      else if (byte(before) === ZERO) out = before - 1;
      setWord(write, L.WRITE_KEY_END, out);
      store<u16>(out, at + 1 === keyFields ? VALUES_OPENING : ARROW);
      if (at === 0 || at + 1 === keyFields) out += 2;
    }
    out -= i32(fields > keyFields);
    store<u16>(out, VALUES_CLOSING);
    out += 2;
    setWord(write, L.WRITE_END, out);
    setWord(write, L.WRITE_MASK_END, out);
    setWord(write, L.WRITE_ROW, row);
    setWord(write, L.WRITE_TRAITS, word(mapping, P.MAPPING_TRAITS));
    setWord(write, L.WRITE_STATEMENT_KIND, word(mapping, P.MAPPING_STATEMENT_KIND));
    mapping = field;
  }
  return out;
}

function convertCell(field: i32, out: i32): i32 {
  const cell = cellAt(word(field, P.FIELD_COLUMN));
  const start = word(cell, CELL_START);
  const end = word(cell, CELL_END);
  const escapes = word(cell, CELL_ESCAPES);
  const limit = word(field, P.FIELD_LIMIT);
  if (start === end) {
    if (word(field, P.FIELD_IF_EMPTY) === P.EMPTY_IS_TEXT) return copyString(start, end, out, 0);
    store<u32>(out, NULL);
    return word(field, P.FIELD_IF_EMPTY) === P.EMPTY_IS_NULL ? out + 4 : DECLINED;
  }
  const nullPrint = word(field, P.FIELD_NULL_PRINT);
  if (nullPrint !== -1 && (escapes === ESCAPES_QUOTED || fingerprint(start, end - start) === nullPrint))
    return DECLINED;
  const kind = word(field, P.FIELD_KIND);
  if (kind === P.KIND_INTEGER) {
    const after = inline.always(copyInteger(start, end, out, limit, word(field, P.FIELD_DETAIL)));
    if (after !== DECLINED) setWord(field, P.FIELD_SHAPES, P.SHAPE_WHOLE);
    return after;
  }
  if (kind === P.KIND_FLOAT) return inline.always(copyFloat(start, end, out, limit, field));
  if (kind >= P.KIND_STRING_ID ? inline.always(isOddId(start, end)) : inline.always(mayBeNull(start, end)))
    return DECLINED;
  if (kind === P.KIND_STRING || kind === P.KIND_STRING_ID) {
    return end - start > limit ? DECLINED : inline.always(copyString(start, end, out, escapes));
  }
  if (escapes !== 0) return DECLINED;
  if (kind === P.KIND_BOOL) return copyBool(start, end, out);
  if (kind === P.KIND_DATE) return copyDate(start, end, out);
  if (kind === P.KIND_DATETIME) return copyDatetime(start, end, out, limit);
  return kind === P.KIND_TIMESTAMP ? copyTimestamp(start, end, out, limit) : copyHashedId(start, end, out);
}
