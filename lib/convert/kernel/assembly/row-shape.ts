import * as P from '../program-layout';
import { byte, countOf, fingerprint, itemOf, MINUS, PLUS, SPACE, word, ZERO } from './memory';
import { startsWithBom } from './odd-cells';
import { cellAt, cellCount, lineCount } from './scan';

const EQUALS = 0x3d;
const CASE_BIT = 0x20;
const SMALL_A = 0x61;
const BAR = 0x7c;
/** The bytes of `\!`, with which escaped CSV starts a bad row. */
const BAD_ROW: u16 = 0x215c;

/** Whether the scanned record is sure to be a row of its table, as lib/mapping/row-shape.ts judges that. */
export function isDataRow(program: i32, start: i32, next: i32): bool {
  const isMisfit =
    i32(cellCount < word(program, P.PROGRAM_MIN_CELLS)) |
    i32(cellCount > word(program, P.PROGRAM_MAX_CELLS)) |
    i32(next - start > word(program, P.PROGRAM_MAX_ROW_BYTES)) |
    i32(lineCount > word(program, P.PROGRAM_MAX_LINES)) |
    i32(byte(start) === word(program, P.PROGRAM_COMMENT));
  if (isMisfit) return false;
  // Most rows start with a digit or a letter, and that is enough.
  const first = byte(start);
  const isPlain = i32(u32(first - ZERO) <= 9) | i32(u32((first | CASE_BIT) - SMALL_A) < 26);
  if (!(isPlain & i32(word(cellAt(0), P.CELL_START) === start) & i32(word(cellAt(0), P.CELL_END) > start)))
    if (!isSurelyRow(start)) return false;
  const unnamed = word(program, P.PROGRAM_UNNAMED);
  for (let at = 0; at < countOf(unnamed); at++) {
    const cell = cellAt(itemOf(unnamed, at));
    if (word(cell, P.CELL_END) !== word(cell, P.CELL_START)) return false;
  }
  const print = word(program, P.PROGRAM_HEADER_PRINT);
  if (print === -1) return true;
  const cell = cellAt(word(program, P.PROGRAM_HEADER_COLUMN));
  const name = word(cell, P.CELL_START);
  if (word(cell, P.CELL_FLAGS) & P.CELL_BACKSLASHED) return false;
  return (inline.always(fingerprint(name, word(cell, P.CELL_END) - name)) | P.PRINT_CASE) !== print;
}

/** Whether a cell shows that its record is neither blank nor a rule. */
function isTelling(cell: i32): bool {
  const start = word(cell, P.CELL_START);
  const first = byte(start);
  if (start === word(cell, P.CELL_END) || first <= SPACE || word(cell, P.CELL_FLAGS) & P.CELL_BACKSLASHED) return false;
  if (first !== MINUS && first !== PLUS && first !== EQUALS && first !== BAR) return true;
  return start + 1 < word(cell, P.CELL_END) && u32(byte(start + 1) - ZERO) <= 9;
}

function isSurelyRow(start: i32): bool {
  if (startsWithBom(start) || load<u16>(word(cellAt(0), P.CELL_START)) === BAD_ROW) return false;
  for (let column = 0; column < cellCount; column++) if (isTelling(cellAt(column))) return true;
  return false;
}
