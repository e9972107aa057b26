import * as P from '../program-layout';
import { byte, countOf, DECLINED, itemOf, MINUS, PLUS, putByte, word } from './memory';
import { isVisible } from './odd-cells';
import { ask, askOfCase, askOfCells, caseStart } from './questions';
import { cellAt } from './scan';

// A row's label and the properties that it gives decide its form, which TypeScript works out once for each case.

/** For each field of the current mapping, 1 if the row gives it. The byte of its first field holds the label. */
const given = i32(memory.data(P.MAX_CELLS + 32, 16));
/** It has room for the mask of any element that a program has. */
const otherForm = i32(memory.data(P.FORM_WORDS * 4 + P.MAX_CELLS / 8 + 32, 16));

/** Holds for any form but the mapping's own. */
export function isGiven(field: i32): bool {
  return byte(given + field) !== 0;
}

export function formOf(mapping: i32): i32 {
  const usual = word(mapping, P.MAPPING_FORM);
  const isOpen = word(mapping, P.MAPPING_VARIES) | i32(word(usual, P.FORM_STYLE) === P.STYLE_UNKNOWN);
  return isOpen ? findForm(mapping, usual) : usual;
}

function findForm(mapping: i32, usual: i32): i32 {
  const fields = mapping + P.MAPPING_FIELDS * 4;
  const question = word(mapping, P.MAPPING_FORM_QUESTION);
  const label = labelOf(word(mapping, P.MAPPING_LABEL));
  if (label !== PLUS && label !== MINUS) return DECLINED;
  let isUsual = label === PLUS;
  for (let at = 1; at < countOf(fields); at++) {
    const field = itemOf(fields, at);
    putByte(given + at, 1);
    if (label === MINUS || inline.always(isPlainlyGiven(field))) continue;
    const cell = cellAt(word(field, P.FIELD_COLUMN));
    const isEmpty = word(cell, P.CELL_START) === word(cell, P.CELL_END);
    if (isEmpty && word(field, P.FIELD_OMITTED) === P.OMITTED_IF_EMPTY) putByte(given + at, 0);
    else askOfCells(word(field, P.FIELD_GIVEN_QUESTION), false, given + at);
    isUsual = isUsual && isGiven(at);
  }
  if (isUsual)
    return word(usual, P.FORM_STYLE) !== P.STYLE_UNKNOWN || ask(question, usual) !== DECLINED ? usual : DECLINED;
  putByte(given, label);
  memory.copy(caseStart(), given, countOf(fields));
  return askOfCase(question, caseStart() + countOf(fields), otherForm) === DECLINED ? DECLINED : otherForm;
}

function labelOf(column: i32): i32 {
  if (column < 0) return PLUS;
  const start = word(cellAt(column), P.CELL_START);
  return word(cellAt(column), P.CELL_END) === start + 1 ? byte(start) : 0;
}

function isPlainlyGiven(field: i32): bool {
  if (word(field, P.FIELD_OMITTED) === P.OMITTED_NEVER) return true;
  const cell = cellAt(word(field, P.FIELD_COLUMN));
  const start = word(cell, P.CELL_START);
  if (start === word(cell, P.CELL_END) || word(cell, P.CELL_FLAGS) & P.CELL_BACKSLASHED) return false;
  return isVisible(byte(start)) || word(field, P.FIELD_KIND) === P.KIND_STRING;
}
