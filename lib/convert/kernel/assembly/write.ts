import * as L from '../layout';
import * as P from '../program-layout';
import { parseLiteral } from './digits';
import { convertField, convertPlainly } from './fields';
import { formOf, isGiven } from './forms';
import { byte, COMMA, copy, countOf, DECLINED, itemOf, putByte, setWord, word, ZERO } from './memory';

/** The bytes of `),`. */
const VALUES_CLOSING: u16 = 0x2c29;
/** Any field past the third has the last joint. */
const LAST_JOINT = 3;

/** For each joint, where the literal before it ends in the current write. */
const ends = i32(memory.data((LAST_JOINT + 1) * 4, 16));
/** The field at which `convertQuickly` stopped. */
let reached = 0;

/** Appends a write's nGQL in the form that lib/convert/statement.ts describes, and fills its record. */
export function convertWrite(mapping: i32, cursor: i32, row: i32, write: i32, start: i32): i32 {
  const form = inline.always(formOf(mapping));
  if (form === DECLINED) return DECLINED;
  const style = word(form, P.FORM_STYLE);
  const keyFields = word(mapping, P.MAPPING_KEY_FIELDS);
  const count = style === P.STYLE_KEY_ONLY ? keyFields : countOf(mapping + P.MAPPING_FIELDS * 4);
  const isUsual = form === word(mapping, P.MAPPING_FORM);
  let out = start;
  reached = 0;
  if (isUsual) out = convertQuickly(mapping, quickCount(mapping, count), form, row, out);
  if (reached < count) out = convertRest(mapping, cursor, count, form, row, out);
  if (out === DECLINED) return DECLINED;
  const keyEnd = word(ends, keyFields - 1);
  // The last joint gives way to the write's end, unless it opens an empty list of values.
  if (style === P.STYLE_WHOLE) {
    out -= i32(out > keyEnd + 2);
    store<u16>(out, VALUES_CLOSING);
    out += 2;
  } else putByte(out - 1, COMMA);
  setWord(write, L.WRITE_START, start);
  setWord(write, L.WRITE_SOURCE_END, word(ends, 0));
  setWord(write, L.WRITE_DESTINATION_END, keyFields > 1 ? word(ends, 1) : 0);
  setWord(write, L.WRITE_KEY_END, keyEnd);
  setWord(write, L.WRITE_END, out);
  if (style === P.STYLE_MERGE) out = inline.always(copy(form + P.FORM_WORDS * 4, word(form, P.FORM_MASK_BYTES), out));
  setWord(write, L.WRITE_MASK_END, out);
  setWord(write, L.WRITE_ROW, row);
  setWord(write, L.WRITE_TRAITS, word(form, P.FORM_TRAITS));
  setWord(write, L.WRITE_STATEMENT_KIND, word(form, P.FORM_STATEMENT_KIND));
  return out;
}

/** The field of a TTL needs a look of its own, and so ends a quick run. */
function quickCount(mapping: i32, count: i32): i32 {
  return i32(min<u32>(count, word(mapping, P.MAPPING_TTL_FIELD)));
}

function putJoint(form: i32, field: i32, out: i32): i32 {
  const at = min(field, LAST_JOINT);
  const joint = word(form + P.FORM_JOINTS * 4, at);
  setWord(ends, at, out);
  store<u16>(out, u16(joint));
  return out + (joint >> P.JOINT_COUNT_SHIFT);
}

/** Converts the fields from `reached` on, until one needs more care. This is the hottest loop, and makes no call. */
function convertQuickly(mapping: i32, count: i32, form: i32, row: i32, start: i32): i32 {
  let out = start;
  let at = reached;
  for (; at < count; at++) {
    const field = itemOf(mapping + P.MAPPING_FIELDS * 4, at);
    const end = inline.always(convertPlainly(field, out, true));
    if (end === DECLINED) break;
    setWord(field, P.FIELD_ROW, row);
    out = inline.always(putJoint(form, at, end));
  }
  reached = at;
  return out;
}

/** Converts the fields from `reached` on, whatever they need. */
function convertRest(mapping: i32, cursor: i32, count: i32, form: i32, row: i32, start: i32): i32 {
  const isUsual = form === word(mapping, P.MAPPING_FORM);
  const ttlField = word(mapping, P.MAPPING_TTL_FIELD);
  let out = start;
  while (reached < count) {
    const at = reached++;
    if (!isUsual && at > 0 && !isGiven(at)) continue;
    const field = itemOf(mapping + P.MAPPING_FIELDS * 4, at);
    const end = inline.always(convertField(field, out));
    if (end === DECLINED || (at === ttlField && mayHaveExpired(mapping, cursor, out, end))) return DECLINED;
    setWord(field, P.FIELD_ROW, row);
    out = inline.always(putJoint(form, at, end));
    if (isUsual && reached < count)
      out = convertQuickly(mapping, reached > ttlField ? count : quickCount(mapping, count), form, row, out);
  }
  return out;
}

function mayHaveExpired(mapping: i32, cursor: i32, start: i32, end: i32): bool {
  const now = i64(u32(word(cursor, P.CURSOR_NOW)));
  if (now === 0 || byte(start) > ZERO + 9) return false;
  return i64(parseLiteral(start, end)) <= now - word(mapping, P.MAPPING_TTL_SECONDS);
}
