import * as P from '../program-layout';
import { DECLINED, fingerprint, word } from './memory';
import { mayBeNull, ODD_ID, shapeOfId } from './odd-cells';
import { askOfCells, noteShape } from './questions';
import { copyBool, copyFloat, copyHashedId, copyInteger, copyRank, copyString, SHAPE_WHOLE } from './scalars';
import { cellAt } from './scan';
import { makeText, textEnd, textFlags, textStart } from './steps';
import { copyMoment, copyPlainIso } from './times';

/** The bytes of `""` and `NULL`. */
const EMPTY_TEXT: u32 = 0x2222;
const NULL: u32 = 0x4c4c554e;

/** Appends a field's literal and returns its end. It declines only what TypeScript too has declined. */
export function convertField(field: i32, out: i32): i32 {
  const end = convertUnaided(field, out);
  return end !== DECLINED ? end : askOfCells(word(field, P.SEEN_QUESTION), false, out);
}

/** Makes sure that the observer misses no sign in a field that the row does not use. `out` is scratch. */
export function watchField(field: i32, out: i32): void {
  if (convertUnaided(field, out) === DECLINED) askOfCells(word(field, P.SEEN_QUESTION), true, out);
}

function convertUnaided(field: i32, out: i32): i32 {
  return inline.always(convertPlainly(field, out, false));
}

/** With `isQuick` it declines whatever needs a call, so that a loop around it can keep all in registers. */
export function convertPlainly(field: i32, out: i32, isQuick: bool): i32 {
  const isCell = word(field, P.FIELD_STEPS) === 0;
  const cell = cellAt(word(field, P.FIELD_COLUMN));
  let start = word(cell, P.CELL_START);
  let end = word(cell, P.CELL_END);
  let flags = word(cell, P.CELL_FLAGS);
  if (!isCell) {
    if (isQuick) return DECLINED;
    if (!inline.always(makeText(word(field, P.FIELD_STEPS)))) return DECLINED;
    start = textStart;
    end = textEnd;
    flags = textFlags;
  } else if (start === end) return inline.always(convertEmpty(word(field, P.FIELD_IF_EMPTY), out));
  const nullPrint = word(field, P.FIELD_NULL_PRINT);
  if (nullPrint !== -1)
    if (flags & P.CELL_ENCODED || inline.always(fingerprint(start, end - start)) === nullPrint) return DECLINED;
  const kind = word(field, P.FIELD_KIND);
  const limit = word(field, P.FIELD_LIMIT);
  // No number, boolean or time has a quote or a backslash, so only text need look at the flags.
  if (kind === P.KIND_INTEGER) {
    const after = inline.always(copyInteger(start, end, out, limit, word(field, P.FIELD_DETAIL)));
    if (after === DECLINED) return DECLINED;
    return inline.always(noteShape(field, SHAPE_WHOLE, isQuick)) ? after : DECLINED;
  }
  if (kind === P.KIND_FLOAT) return inline.always(copyFloat(start, end, out, limit, field, isQuick));
  if (kind === P.KIND_BOOL) return inline.always(copyBool(start, end, out));
  if (kind === P.KIND_MOMENT) {
    if (!isQuick) return copyMoment(start, end, out, field);
    return end - start === limit ? inline.always(copyPlainIso(start, limit, out)) : DECLINED;
  }
  if (kind === P.KIND_STRING) {
    if (isCell) if (inline.always(mayBeNull(start, end))) return DECLINED;
  } else if (kind === P.KIND_RANK) return inline.always(copyRank(start, end, out));
  else if (kind === P.KIND_ASKED || flags & P.CELL_BACKSLASHED) return DECLINED;
  else if (isCell) {
    const shape = inline.always(shapeOfId(start, end));
    if (shape === ODD_ID) return DECLINED;
    if (!inline.always(noteShape(field, shape, isQuick))) return DECLINED;
  }
  if (kind <= P.KIND_STRING_ID)
    return end - start > limit ? DECLINED : inline.always(copyString(start, end, out, flags, isQuick));
  if (isQuick || flags & P.CELL_DOUBLED) return DECLINED;
  return copyHashedId(start, end, out, kind === P.KIND_HASHED_ID ? 0 : limit);
}

function convertEmpty(ifEmpty: i32, out: i32): i32 {
  store<u32>(out, ifEmpty === P.EMPTY_IS_TEXT ? EMPTY_TEXT : NULL);
  return ifEmpty === P.EMPTY_ASKED ? DECLINED : out + (ifEmpty === P.EMPTY_IS_TEXT ? 2 : 4);
}
