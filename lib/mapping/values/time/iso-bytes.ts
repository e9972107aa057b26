import { COLON, DOT, isDigit, MINUS, PLUS, ZERO } from '../digits.ts';
import type { Moment } from './moment.ts';

const SPACE = 0x20;
const LETTER_T = 0x54;
const LETTER_Z = 0x5a;

/** Negative if either byte is no digit. */
function twoDigits(bytes: Buffer, at: number): number {
  return isDigit(bytes[at]) && isDigit(bytes[at + 1]) ? (bytes[at] - ZERO) * 10 + bytes[at + 1] - ZERO : -1;
}

/** Reads `YYYY-MM-DD`, `HH:MM:SS[.ffffff][offset]` or both into `moment`, without allocating. */
export function readIsoBytes(bytes: Buffer, start: number, end: number, moment: Moment): boolean {
  moment.hasDate = end - start >= 10 && bytes[start + 4] === MINUS && bytes[start + 7] === MINUS;
  moment.microsecond = 0;
  moment.offset = undefined;
  if (!moment.hasDate) return readTime(bytes, start, end, moment);
  const century = twoDigits(bytes, start);
  const yearOfCentury = twoDigits(bytes, start + 2);
  moment.year = century * 100 + yearOfCentury;
  moment.month = twoDigits(bytes, start + 5);
  moment.day = twoDigits(bytes, start + 8);
  if ((century | yearOfCentury | moment.month | moment.day) < 0) return false;
  if (end - start > 10) {
    return (bytes[start + 10] === LETTER_T || bytes[start + 10] === SPACE) && readTime(bytes, start + 11, end, moment);
  }
  moment.hasTime = false;
  moment.hour = 0;
  moment.minute = 0;
  moment.second = 0;
  return true;
}

function readTime(bytes: Buffer, start: number, end: number, moment: Moment): boolean {
  if (end - start < 8 || bytes[start + 2] !== COLON || bytes[start + 5] !== COLON) return false;
  moment.hasTime = true;
  moment.hour = twoDigits(bytes, start);
  moment.minute = twoDigits(bytes, start + 3);
  moment.second = twoDigits(bytes, start + 6);
  if ((moment.hour | moment.minute | moment.second) < 0) return false;
  let at = start + 8;
  if (at + 1 < end && bytes[at] === DOT && isDigit(bytes[at + 1])) {
    let worth = 100_000;
    for (at++; at < end && isDigit(bytes[at]); at++) {
      if (worth === 0 && bytes[at] !== ZERO) return false;
      moment.microsecond += (bytes[at] - ZERO) * worth;
      worth = (worth / 10) | 0;
    }
  }
  return at === end || readOffset(bytes, at, end, moment);
}

function readOffset(bytes: Buffer, start: number, end: number, moment: Moment): boolean {
  const length = end - start;
  if (length === 1 && bytes[start] === LETTER_Z) {
    moment.offset = 0;
    return true;
  }
  if (bytes[start] !== PLUS && bytes[start] !== MINUS) return false;
  if (length !== 3 && length !== 5 && !(length === 6 && bytes[start + 3] === COLON)) return false;
  const hours = twoDigits(bytes, start + 1);
  const minutes = length === 3 ? 0 : twoDigits(bytes, end - 2);
  if ((hours | minutes) < 0 || hours > 23 || minutes > 59) return false;
  const size = hours * 3600 + minutes * 60;
  moment.offset = bytes[start] === MINUS ? 0 - size : size;
  return true;
}
