import * as P from '../program-layout';
import { nonDigits, parseDigits, putDigits, putInteger, putPair } from './digits';
import { byte, COLON, countOf, DECLINED, DOT, itemOf, MINUS, putByte, SPACE, setWord, word, ZERO } from './memory';
import {
  LETTER_T,
  MOMENT_OFFSET,
  moment,
  pair,
  pairsAt,
  readIso,
  readIsoTime,
  readPattern,
  setMidnight,
  startsAsIso,
} from './moments';
import { askOfCase, caseStart, noteShape } from './questions';

// The literals of dates and times, as lib/mapping/values/time writes them.

const DAY_SECONDS = 86400;
const MAX_TIMESTAMP: i64 = 9223372036;
const MAX_COUNT_DIGITS = 19;
/** From 1 March of year 0 to 1970. */
const EPOCH_DAYS = 719468;
const ERA_DAYS = 146097;

/** What a date shows of the order of its day and month: nothing, that they can be swapped, or which is which. */
const SHAPE_EQUAL = 1;
const SHAPE_SWAPPABLE = 2;
const SHAPE_ORDERED = 4;
const SHAPE_BITS = 3;

/** The bytes of `date("`, `time("`, `datetime`, `("`, `")` and `+00:00")`. */
const DATE_OPENING: u64 = 0x222865746164;
const TIME_OPENING: u64 = 0x2228656d6974;
const DATETIME_NAME: u64 = 0x656d697465746164;
const OPENING: u16 = 0x2228;
const CLOSING: u16 = 0x2922;
const UTC_CLOSING: u64 = 0x292230303a30302b;

/** The least bytes of `YYYY-MM-DDTHH:MM`, and how far above those each may be. The tenth may also be a space. */
const ISO_BOUNDS = i32(
  memory.data<u64>([0x2d30302d30303030, 0x30303a3030003030, 0x0009010009090909, 0x0905000902ff0903], 16),
);
/** Two bits for each month: its days past 28. */
const LONG_MONTHS = 0x3bbeecc;

/** Copies a date, or a time in UTC to the second, that is spelt as its literal is. It leaves out leap days. */
export function copyPlainIso(start: i32, length: i32, out: i32): i32 {
  const bytes = v128.load(start);
  const fitting = i8x16.bitmask(i8x16.le_u(i8x16.sub(bytes, v128.load(ISO_BOUNDS)), v128.load(ISO_BOUNDS, 16)));
  const month = pair(inline.always(pairsAt(start)), 5);
  const rest = inline.always(pairsAt(start + 8));
  if (u32(month - 1) > 11) return DECLINED;
  if (u32(pair(rest, 0) - 1) >= u32(28 + ((LONG_MONTHS >> (month << 1)) & 3))) return DECLINED;
  if (length === 10) {
    store<u64>(out, DATE_OPENING);
    v128.store(out, bytes, 6);
    store<u16>(out, CLOSING, 16);
    return (fitting & 0x3ff) === 0x3ff ? out + 18 : DECLINED;
  }
  const isSplit = i32(byte(start + 10) === LETTER_T) | i32(byte(start + 10) === SPACE);
  const hasSeconds =
    i32(byte(start + 16) === COLON) & i32(u32(byte(start + 17) - ZERO) <= 5) & i32(u32(byte(start + 18) - ZERO) <= 9);
  if (!(i32(fitting === 0xffff) & isSplit & hasSeconds & i32(pair(rest, 3) <= 23))) return DECLINED;
  store<u64>(out, DATETIME_NAME);
  store<u16>(out, OPENING, 8);
  v128.store(out, bytes, 10);
  store<u32>(out, load<u32>(start, 16), 26);
  putByte(out + 20, LETTER_T);
  store<u64>(out, UTC_CLOSING, 29);
  return out + 37;
}

export function copyMoment(start: i32, end: i32, out: i32, field: i32): i32 {
  const time = word(field, P.FIELD_DETAIL);
  if (word(time, P.TIME_TYPE) === P.TYPE_TIME) return copyTimeOfDay(start, end, out, word(time, P.TIME_OFFSET));
  if (word(time, P.TIME_TAKES_ISO) && inline.always(startsAsIso(start, end))) {
    const after = inline.always(readIso(start, end)) ? putMoment(time, false, out) : DECLINED;
    if (after !== DECLINED || !word(time, P.TIME_PATTERNS_AGREE)) return after;
  }
  const takesCounts = word(time, P.TIME_UNITS) !== 0 && word(time, P.TIME_TYPE) !== P.TYPE_COUNT;
  if (takesCounts && end - start <= MAX_COUNT_DIGITS && nonDigits(start, end - start) === 0)
    return copyCount(start, end, out, time);
  const patterns = word(time, P.TIME_PATTERNS);
  for (let at = 0; at < countOf(patterns); at++) {
    if (!inline.always(readPattern(itemOf(patterns, at), start, end))) continue;
    const day = word(moment, P.TOKEN_DAY);
    const shape = day > 12 ? SHAPE_ORDERED : day === word(moment, P.TOKEN_MONTH) ? SHAPE_EQUAL : SHAPE_SWAPPABLE;
    inline.always(noteShape(field, shape << (at * SHAPE_BITS)));
    return putMoment(time, word(time, P.TIME_MAY_DROP) !== 0, out);
  }
  return DECLINED;
}

function secondOfDay(): i32 {
  return word(moment, P.TOKEN_HOUR) * 3600 + word(moment, P.TOKEN_MINUTE) * 60 + word(moment, P.TOKEN_SECOND);
}

function putMoment(time: i32, mayDrop: bool, out: i32): i32 {
  const type = word(time, P.TIME_TYPE);
  const microsecond = word(moment, P.TOKEN_FRACTION);
  if (type === P.TYPE_DATE) {
    if (!mayDrop && (inline.always(secondOfDay()) | microsecond) !== 0) return DECLINED;
    store<u64>(out, DATE_OPENING);
    inline.always(putDate(out + 6));
    store<u16>(out, CLOSING, 16);
    return out + 18;
  }
  let offset = word(moment, MOMENT_OFFSET);
  if (offset === P.NO_OFFSET) offset = word(time, P.TIME_OFFSET);
  if (offset === P.NO_OFFSET) offset = offsetOfDay(word(time, P.TIME_ZONE_QUESTION), out);
  if (offset === P.NO_OFFSET) return DECLINED;
  if (type === P.TYPE_DATETIME) return putDatetime(secondOfDay() - offset, out);
  const seconds = i64(epochDay()) * DAY_SECONDS + secondOfDay() - offset;
  if (abs(seconds) >= MAX_TIMESTAMP || (microsecond !== 0 && !mayDrop)) return DECLINED;
  if (type === P.TYPE_TIMESTAMP) return seconds < 0 ? DECLINED : putInteger(out, seconds);
  const units = i64(word(time, P.TIME_UNITS));
  return putInteger(out, seconds * units + (units * microsecond) / 1000000);
}

/** `NO_OFFSET` for a day on which the clocks change. */
function offsetOfDay(question: i32, scratch: i32): i32 {
  const day = epochDay();
  store<i32>(caseStart(), day);
  store<i32>(scratch, day);
  askOfCase(question, caseStart() + 4, scratch);
  return load<i32>(scratch);
}

/** `second` is counted from the moment's midnight, and may lie in the day before or after. */
function putDatetime(second: i32, out: i32): i32 {
  const carried = second < 0 ? -1 : i32(second >= DAY_SECONDS);
  if (carried !== 0) setEpochDay(epochDay() + carried);
  store<u64>(out, DATETIME_NAME);
  store<u16>(out, OPENING, 8);
  return putTime(second - carried * DAY_SECONDS, putByte(putDate(out + 10), LETTER_T));
}

function putDate(out: i32): i32 {
  const year = u32(word(moment, P.TOKEN_YEAR));
  const month = putByte(putPair(putPair(out, year / 100), year % 100), MINUS);
  return putPair(putByte(putPair(month, word(moment, P.TOKEN_MONTH)), MINUS), word(moment, P.TOKEN_DAY));
}

function putTime(second: u32, out: i32): i32 {
  const minutes = putByte(putPair(out, second / 3600), COLON);
  return inline.always(closeTime(putPair(putByte(putPair(minutes, (second / 60) % 60), COLON), second % 60)));
}

function closeTime(out: i32): i32 {
  const microsecond = word(moment, P.TOKEN_FRACTION);
  const after = microsecond === 0 ? out : putDigits(putByte(out, DOT), microsecond, 6);
  store<u64>(after, UTC_CLOSING);
  return after + 8;
}

/** Years are counted from March, which puts each leap day at a year's end. */
function epochDay(): i32 {
  const month = u32(word(moment, P.TOKEN_MONTH));
  const year = u32(word(moment, P.TOKEN_YEAR)) - u32(month <= 2);
  const dayOfYear = (153 * ((month + 9) % 12) + 2) / 5 + word(moment, P.TOKEN_DAY) - 1;
  return year * 365 + year / 4 - year / 100 + year / 400 + dayOfYear - EPOCH_DAYS;
}

function setEpochDay(day: i32): void {
  const shifted = u32(day + EPOCH_DAYS);
  const ofEra = shifted % ERA_DAYS;
  const year = (ofEra - ofEra / 1460 + ofEra / 36524 - ofEra / 146096) / 365;
  const dayOfYear = ofEra - (365 * year + year / 4 - year / 100);
  const fromMarch = (5 * dayOfYear + 2) / 153;
  setWord(moment, P.TOKEN_YEAR, (shifted / ERA_DAYS) * 400 + year + u32(fromMarch >= 10));
  setWord(moment, P.TOKEN_MONTH, ((fromMarch + 2) % 12) + 1);
  setWord(moment, P.TOKEN_DAY, dayOfYear - (153 * fromMarch + 2) / 5 + 1);
}

function copyTimeOfDay(start: i32, end: i32, out: i32, zoneOffset: i32): i32 {
  setMidnight();
  if (!readIsoTime(start, end)) return DECLINED;
  const offset = word(moment, MOMENT_OFFSET) === P.NO_OFFSET ? zoneOffset : word(moment, MOMENT_OFFSET);
  store<u64>(out, TIME_OPENING);
  return offset === P.NO_OFFSET ? DECLINED : putTime((secondOfDay() - offset + DAY_SECONDS) % DAY_SECONDS, out + 6);
}

/** The cell is all digits, which count from 1970. */
function copyCount(start: i32, end: i32, out: i32, time: i32): i32 {
  // Eight digits may be a day, as in 20240331.
  if (byte(start) === ZERO || (end - start === 8 && byte(start) <= ZERO + 2)) return DECLINED;
  const units = u64(word(time, P.TIME_UNITS));
  const count = parseDigits(start, end);
  const seconds = count / units;
  if (seconds > u64(MAX_TIMESTAMP)) return DECLINED;
  if (word(time, P.TIME_TYPE) === P.TYPE_TIMESTAMP) return putInteger(out, seconds);
  setEpochDay(i32(seconds / DAY_SECONDS));
  setWord(moment, P.TOKEN_FRACTION, i32(((count % units) * 1000000) / units));
  return putDatetime(i32(seconds % DAY_SECONDS), out);
}
