import * as P from '../program-layout';
import { nonDigits, parseDigits } from './digits';
import { byte, COLON, countOf, DOT, itemOf, MINUS, PLUS, SPACE, setWord, word, ZERO } from './memory';

// Reads dates and times, as lib/mapping/values/time does.

export const LETTER_T = 0x54;
const LETTER_Z = 0x5a;
/** Where `YYYY-MM-DD`, `HH:MM:SS` and `HH:MM` have no digit. */
const DATE_GAPS = 0b10010000;
const TIME_GAPS = 0b100100;
const OFFSET_GAPS = 0b100;
const CENTURY_PIVOT = 69;
const MAX_FRACTION_DIGITS = 9;
const LOWER_CASE = 0x202020;
/** The bytes of `am` and `pm`, and of each month's first three letters. */
const AM = 0x6d61;
const PM = 0x6d70;
const MONTHS = i32(
  memory.data<i32>([
    0x6e616a, 0x626566, 0x72616d, 0x727061, 0x79616d, 0x6e756a, 0x6c756a, 0x677561, 0x706573, 0x74636f, 0x766f6e,
    0x636564,
  ]),
);

/** What was last read: a word for each numeric token, where the fraction is in microseconds, and the stated offset. */
export const moment = i32(memory.data(32, 16));
export const MOMENT_OFFSET = 7;

/** Each byte becomes the number that it and the next spell. */
export function pairsAt(at: i32): u64 {
  const digits = load<u64>(at) & 0x0f0f0f0f0f0f0f0f;
  return digits * 10 + (digits >> 8);
}

export function pair(pairs: u64, at: i32): i32 {
  return i32(pairs >> u64(at << 3)) & 0xff;
}

export function setMidnight(): void {
  v128.store(moment, i32x4(0, 0, 0, P.NO_OFFSET), 16);
  setWord(moment, P.TOKEN_HOUR, 0);
}

function isDay(year: i32, month: i32, day: i32): bool {
  // A shift to UTC must leave the year four digits long.
  if (u32(month - 1) > 11 || day < 1 || u32(year - 1) > 9997) return false;
  if (day <= 28) return true;
  if (month !== 2) return day <= 30 + ((month + (month >> 3)) & 1);
  return day === 29 && year % 4 === 0 && (year % 100 !== 0 || year % 400 === 0);
}

export function startsAsIso(start: i32, end: i32): bool {
  return end - start >= 10 && byte(start + 4) === MINUS && byte(start + 7) === MINUS;
}

/** Reads a date, with or without a time, that `startsAsIso`. */
export function readIso(start: i32, end: i32): bool {
  const pairs = inline.always(pairsAt(start));
  const year = pair(pairs, 0) * 100 + pair(pairs, 2);
  const day = byte(start + 8) * 10 + byte(start + 9) - 11 * ZERO;
  if (inline.always(nonDigits(start, 10)) !== DATE_GAPS || !inline.always(isDay(year, pair(pairs, 5), day)))
    return false;
  setWord(moment, P.TOKEN_YEAR, year);
  setWord(moment, P.TOKEN_MONTH, pair(pairs, 5));
  setWord(moment, P.TOKEN_DAY, day);
  inline.always(setMidnight());
  if (end - start === 10) return true;
  return (byte(start + 10) === LETTER_T || byte(start + 10) === SPACE) && inline.always(readIsoTime(start + 11, end));
}

/** To be called at midnight. */
export function readIsoTime(start: i32, end: i32): bool {
  if (end - start < 8 || inline.always(nonDigits(start, 8)) !== TIME_GAPS) return false;
  if (byte(start + 2) !== COLON || byte(start + 5) !== COLON) return false;
  const pairs = inline.always(pairsAt(start));
  setWord(moment, P.TOKEN_HOUR, pair(pairs, 0));
  setWord(moment, P.TOKEN_MINUTE, pair(pairs, 3));
  setWord(moment, P.TOKEN_SECOND, pair(pairs, 6));
  return inline.always(isTimeOfDay()) && (end - start === 8 || readIsoTail(start + 8, end));
}

function isTimeOfDay(): bool {
  return word(moment, P.TOKEN_HOUR) <= 23 && word(moment, P.TOKEN_MINUTE) <= 59 && word(moment, P.TOKEN_SECOND) <= 59;
}

function readIsoTail(start: i32, end: i32): bool {
  let at = start;
  if (byte(at) === DOT) {
    const count = digitsAt(++at, end, MAX_FRACTION_DIGITS);
    if (count === 0 || !readFraction(at, count)) return false;
    at += count;
  }
  if (at === end) return true;
  const offset = readOffset(at, end);
  setWord(moment, MOMENT_OFFSET, offset);
  return offset !== P.NO_OFFSET;
}

function digitsAt(at: i32, end: i32, most: i32): i32 {
  return min(ctz(inline.always(nonDigits(at, 16))), min(most, end - at));
}

/** False if it is finer than microseconds. */
function readFraction(at: i32, count: i32): bool {
  let nanoseconds = i32(parseDigits(at, at + count));
  for (let digits = count; digits < MAX_FRACTION_DIGITS; digits++) nanoseconds *= 10;
  setWord(moment, P.TOKEN_FRACTION, nanoseconds / 1000);
  return nanoseconds % 1000 === 0;
}

/** Reads `Z`, `+HH`, `+HHMM` or `+HH:MM`. */
function readOffset(start: i32, end: i32): i32 {
  const sign = byte(start);
  const length = end - start - 1;
  if (length === 0 && sign === LETTER_Z) return 0;
  if ((sign !== PLUS && sign !== MINUS) || (length !== 2 && length !== 4 && length !== 5)) return P.NO_OFFSET;
  if (nonDigits(start + 1, length) !== (length === 5 ? OFFSET_GAPS : 0)) return P.NO_OFFSET;
  const hours = pair(pairsAt(start + 1), 0);
  const minutes = length === 2 ? 0 : pair(pairsAt(end - 2), 0);
  if (hours > 23 || minutes > 59 || (length === 5 && byte(start + 3) !== COLON)) return P.NO_OFFSET;
  return (sign === MINUS ? -60 : 60) * (hours * 60 + minutes);
}

/** Each token takes all that it can, which is also what the pattern's regular expression tries first. */
export function readPattern(tokens: i32, start: i32, end: i32): bool {
  inline.always(setMidnight());
  let at = start;
  for (let next = 0; next < countOf(tokens); next++) {
    const token = itemOf(tokens, next);
    const kind = token & 0xff;
    const least = (token >> 8) & 0xff;
    if (kind === P.TOKEN_BYTE) {
      if (at === end || byte(at++) !== least) return false;
    } else if (kind <= P.TOKEN_FRACTION) {
      const count = inline.always(digitsAt(at, end, token >> 16));
      if (count < least || !inline.always(readNumber(kind, at, count))) return false;
      at += count;
    } else if (kind === P.TOKEN_MAY_END) {
      if (at === end) break;
    } else {
      if (end - at < least || !(kind === P.TOKEN_MONTH_NAME ? readMonthName(at) : readHalfOfDay(at))) return false;
      at += least;
    }
  }
  const isReal = isDay(word(moment, P.TOKEN_YEAR), word(moment, P.TOKEN_MONTH), word(moment, P.TOKEN_DAY));
  return at === end && isReal && inline.always(isTimeOfDay());
}

function readNumber(kind: i32, at: i32, count: i32): bool {
  if (kind === P.TOKEN_FRACTION) return readFraction(at, count);
  const pairs = inline.always(pairsAt(at));
  let value = count === 1 ? byte(at) - ZERO : pair(pairs, 0);
  if (kind === P.TOKEN_YEAR)
    value = count === 4 ? value * 100 + pair(pairs, 2) : value + (value < CENTURY_PIVOT ? 2000 : 1900);
  setWord(moment, kind, value);
  return true;
}

function readMonthName(at: i32): bool {
  const letters = (load<i32>(at) & 0xffffff) | LOWER_CASE;
  for (let month = 0; month < 12; month++) {
    setWord(moment, P.TOKEN_MONTH, month + 1);
    if (word(MONTHS, month) === letters) return true;
  }
  return false;
}

function readHalfOfDay(at: i32): bool {
  const letters = (load<i32>(at) | LOWER_CASE) & 0xffff;
  const hour = word(moment, P.TOKEN_HOUR);
  setWord(moment, P.TOKEN_HOUR, (hour % 12) + (letters === PM ? 12 : 0));
  return hour <= 12 && (letters === AM || letters === PM);
}
