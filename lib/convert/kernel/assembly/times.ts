import { NO_OFFSET } from '../program-layout';
import { nonDigits, parseDigits, putDigits, putInteger } from './digits';
import { byte, COLON, copy, DECLINED, DOT, MINUS, putByte, SPACE, ZERO } from './memory';

// ISO 8601 dates and times, as lib/mapping/values/time writes them.

const PLUS = 0x2b;
const LETTER_T = 0x54;
const LETTER_Z = 0x5a;
const DAY_SECONDS = 86400;
const MAX_TIMESTAMP: i64 = 9223372036;
/** Where `YYYY-MM-DD`, `HH:MM:SS` and `HH:MM` have no digit. */
const DATE_GAPS = 0b10010000;
const TIME_GAPS = 0b100100;
const OFFSET_GAPS = 0b100;
/** From 1 March of year 0 to 1970. */
const EPOCH_DAYS = 719468;
const ERA_DAYS = 146097;

/** The bytes of `date("`, `datetime`, `("`, `")` and `+00:00")`. */
const DATE_OPENING: u64 = 0x222865746164;
const DATETIME_NAME: u64 = 0x656d697465746164;
const OPENING: u16 = 0x2228;
const CLOSING: u16 = 0x2922;
const UTC_CLOSING: u64 = 0x292230303a30302b;

/** What `readMoment` found. The second is counted from the written day's midnight in UTC, so it may lie outside it. */
let second = 0;
let microsecond = 0;
let isShifted = false;

function twoDigits(at: i32): i32 {
  return (byte(at) - ZERO) * 10 + byte(at + 1) - ZERO;
}

function yearAt(at: i32): i32 {
  return twoDigits(at) * 100 + twoDigits(at + 2);
}

function isDate(at: i32): bool {
  if (inline.always(nonDigits(at, 10)) !== DATE_GAPS || byte(at + 4) !== MINUS || byte(at + 7) !== MINUS) return false;
  const month = twoDigits(at + 5);
  const day = twoDigits(at + 8);
  const year = yearAt(at);
  // A shift to UTC must leave the year four digits long.
  if (month < 1 || month > 12 || day < 1 || year < 1 || year > 9998) return false;
  if (month !== 2) return day <= 30 + ((month + (month >> 3)) & 1);
  return day <= 28 || (day === 29 && year % 4 === 0 && (year % 100 !== 0 || year % 400 === 0));
}

function readMoment(start: i32, end: i32, zoneOffset: i32): bool {
  const time = start + 11;
  if (end - start < 19 || !isDate(start) || (byte(time - 1) !== LETTER_T && byte(time - 1) !== SPACE)) return false;
  if (inline.always(nonDigits(time, 8)) !== TIME_GAPS || byte(time + 2) !== COLON || byte(time + 5) !== COLON)
    return false;
  if (twoDigits(time) > 23 || twoDigits(time + 3) > 59 || twoDigits(time + 6) > 59) return false;
  let at = time + 8;
  microsecond = 0;
  if (at < end && byte(at) === DOT) {
    const count = min(ctz(nonDigits(++at, 8)), end - at);
    if (count === 0 || count > 6) return false;
    microsecond = i32(parseDigits(at, at + count));
    for (let missing = 6 - count; missing > 0; missing--) microsecond *= 10;
    at += count;
  }
  const offset = at === end ? zoneOffset : readOffset(at, end);
  second = twoDigits(time) * 3600 + twoDigits(time + 3) * 60 + twoDigits(time + 6) - offset;
  isShifted = offset !== 0;
  return offset !== NO_OFFSET;
}

function readOffset(start: i32, end: i32): i32 {
  const sign = byte(start);
  if (end - start === 1 && sign === LETTER_Z) return 0;
  if (end - start !== 6 || (sign !== PLUS && sign !== MINUS) || byte(start + 3) !== COLON) return NO_OFFSET;
  if (nonDigits(start + 1, 5) !== OFFSET_GAPS || twoDigits(start + 1) > 23 || twoDigits(start + 4) > 59)
    return NO_OFFSET;
  const size = twoDigits(start + 1) * 3600 + twoDigits(start + 4) * 60;
  return sign === MINUS ? -size : size;
}

/** Days are counted from 1 March of year 0, which puts each leap day at a year's end. */
function dayNumber(date: i32): i32 {
  const month = twoDigits(date + 5);
  const year = yearAt(date) - i32(month <= 2);
  const dayOfYear = (153 * ((month + 9) % 12) + 2) / 5 + twoDigits(date + 8) - 1;
  return year * 365 + year / 4 - year / 100 + year / 400 + dayOfYear;
}

function putDate(out: i32, day: i32): void {
  const ofEra = day % ERA_DAYS;
  const year = (ofEra - ofEra / 1460 + ofEra / 36524 - ofEra / 146096) / 365;
  const dayOfYear = ofEra - (365 * year + year / 4 - year / 100);
  const fromMarch = (5 * dayOfYear + 2) / 153;
  putDigits(out, (day / ERA_DAYS) * 400 + year + i32(fromMarch >= 10), 4);
  putDigits(out + 5, ((fromMarch + 2) % 12) + 1, 2);
  putDigits(out + 8, dayOfYear - (153 * fromMarch + 2) / 5 + 1, 2);
}

export function copyDate(start: i32, end: i32, out: i32): i32 {
  if (end - start !== 10 || !isDate(start)) return DECLINED;
  store<u64>(out, DATE_OPENING);
  store<u16>(inline.always(copy(start, 10, out + 6)), CLOSING);
  return out + 18;
}

export function copyDatetime(start: i32, end: i32, out: i32, zoneOffset: i32): i32 {
  if (!readMoment(start, end, zoneOffset)) return DECLINED;
  store<u64>(out, DATETIME_NAME);
  store<u16>(out + 8, OPENING);
  const date = out + 10;
  let after = inline.always(copy(start, 19, date));
  putByte(date + 10, LETTER_T);
  if (isShifted) {
    const carried = second < 0 ? -1 : i32(second >= DAY_SECONDS);
    const ofDay = second - carried * DAY_SECONDS;
    if (carried !== 0) putDate(date, dayNumber(start) + carried);
    putDigits(date + 11, ofDay / 3600, 2);
    putDigits(date + 14, (ofDay / 60) % 60, 2);
    putDigits(date + 17, ofDay % 60, 2);
  }
  if (microsecond !== 0) after = putDigits(putByte(after, DOT), microsecond, 6);
  store<u64>(after, UTC_CLOSING);
  return after + 8;
}

export function copyTimestamp(start: i32, end: i32, out: i32, zoneOffset: i32): i32 {
  const length = end - start;
  if (length <= 10 && nonDigits(start, length) === 0 && byte(start) !== ZERO) {
    // Eight digits may be a day, as in 20240331.
    if (length === 8 && byte(start) <= ZERO + 2) return DECLINED;
    return parseDigits(start, end) <= u64(MAX_TIMESTAMP) ? copy(start, length, out) : DECLINED;
  }
  if (!readMoment(start, end, zoneOffset) || microsecond !== 0) return DECLINED;
  const seconds = i64(dayNumber(start) - EPOCH_DAYS) * DAY_SECONDS + second;
  return seconds < 0 || seconds > MAX_TIMESTAMP ? DECLINED : putInteger(out, seconds);
}
