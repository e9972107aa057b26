import * as P from '../program-layout';
import { BACKSLASH, byte, CR, LF, QUOTE, setWord, word } from './memory';
import { startsWithBom } from './odd-cells';

/** A bit for each quote, backslash, line end or lower control byte of a vector. */
function stopsIn(at: i32): i32 {
  const bytes = v128.load(at);
  const escaping = v128.or(i8x16.eq(bytes, i8x16.splat(i8(QUOTE))), i8x16.eq(bytes, i8x16.splat(i8(BACKSLASH))));
  return i8x16.bitmask(v128.or(escaping, i8x16.eq(i8x16.min_u(bytes, i8x16.splat(i8(CR))), bytes)));
}

/** Moves the cursor past records until one is not well formed, whatever their cells hold. A NUL follows the input. */
export function skipRows(program: i32, cursor: i32, until: i32): void {
  const delimiter = word(program, P.PROGRAM_DELIMITER);
  let row = word(cursor, P.CURSOR_INPUT);
  let line = word(cursor, P.CURSOR_LINE);
  let isQuoted = false;
  // With a row to stop at it counts rows, so it leaves to the scanner each record that may be none.
  let rows = word(cursor, P.CURSOR_ROW);
  if (until >= 0 && (rows >= until || mayBeNoRow(program, row))) return;
  // The stops before this have been dealt with.
  let next = row;
  for (let block = row; block < i32.MAX_VALUE; block += 32) {
    let stops = inline.always(stopsIn(block)) | (inline.always(stopsIn(block + 16)) << 16);
    for (; stops !== 0; stops &= stops - 1) {
      const at = block + ctz(stops);
      const stop = byte(at);
      const after = byte(at + 1);
      // Only the scanner knows whether a lone CR ends a line.
      if (stop === CR && after !== LF && !isQuoted) return;
      if (stop === LF || (stop === CR && after !== LF)) {
        line++;
        if (isQuoted) continue;
        if (at - row >= word(program, P.PROGRAM_MAX_ROW_BYTES)) return;
        row = at + 1;
        setWord(cursor, P.CURSOR_INPUT, row);
        setWord(cursor, P.CURSOR_LINE, line);
        if (until < 0) continue;
        setWord(cursor, P.CURSOR_ROW, ++rows);
        if (rows === until || inline.always(mayBeNoRow(program, row))) return;
      } else if (stop === word(program, P.PROGRAM_QUOTE) && at >= next) {
        if (byte(row) === word(program, P.PROGRAM_COMMENT) || inline.always(startsWithBom(row))) return;
        if (!isQuoted) {
          isQuoted = at === row || byte(at - 1) === delimiter;
          // It may open a cell after spaces that the dialect drops.
          if (!isQuoted && word(program, P.PROGRAM_SPACES) !== P.SPACES_KEPT) return;
        } else if (after === QUOTE) next = at + 2;
        else if (after === delimiter || after === LF || (after === CR && byte(at + 2) === LF)) isQuoted = false;
        else return;
      } else if (stop === 0) return;
      else if (stop === BACKSLASH && at >= next && word(program, P.PROGRAM_BACKSLASHES) !== P.BACKSLASHES_TEXT) {
        if (word(program, P.PROGRAM_BACKSLASHES) !== P.BACKSLASHES_ESCAPE || after === LF || after === CR) return;
        // After an escaped delimiter, a quote opens no cell.
        if (after === delimiter && byte(at + 2) === word(program, P.PROGRAM_QUOTE)) return;
        next = at + 2;
      }
    }
  }
}

/** Whether a record starts as a comment or a blank row can. */
function mayBeNoRow(program: i32, row: i32): bool {
  const first = byte(row);
  if (first === word(program, P.PROGRAM_COMMENT) || first === word(program, P.PROGRAM_DELIMITER)) return true;
  const text = first === QUOTE ? byte(row + 1) : first;
  return text <= QUOTE || text === BACKSLASH || inline.always(startsWithBom(row));
}
