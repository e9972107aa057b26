export const SECONDS_A_DAY = 86_400;

/** A date, a time or both, as a cell wrote them and before they are checked. Mutable, so that one serves many cells. */
export interface Moment {
  hasDate: boolean;
  hasTime: boolean;
  year: number;
  month: number;
  day: number;
  hour: number;
  minute: number;
  second: number;
  microsecond: number;
  /** What lies beyond the microseconds. Not a whole number if the cell has more than nine digits. */
  nanosecond: number;
  /** Seconds east of UTC, if the cell says. */
  offset: number | undefined;
  /** The zone that the cell names, if it gives no offset. */
  zone: string | undefined;
  /** The day of the week that the cell names, from 0 for Monday. */
  weekday: number | undefined;
}

export function blankMoment(): Moment {
  return {
    hasDate: false,
    hasTime: false,
    year: 1970,
    month: 1,
    day: 1,
    hour: 0,
    minute: 0,
    second: 0,
    microsecond: 0,
    nanosecond: 0,
    offset: undefined,
    zone: undefined,
    weekday: undefined,
  };
}

export function daysInMonth(year: number, month: number): number {
  if (month === 2) return year % 4 === 0 && (year % 100 !== 0 || year % 400 === 0) ? 29 : 28;
  return month === 4 || month === 6 || month === 9 || month === 11 ? 30 : 31;
}

// Years are counted from March here, which puts the leap day last, and from 100 leap cycles before year 0, which
// keeps every number positive.
const SHIFT_YEARS = 40_000;
const SHIFT_DAYS = 100 * 146_097 + 719_468;

function daysBeforeYear(year: number): number {
  return year * 365 + (year >> 2) - ((year / 100) | 0) + ((year / 400) | 0);
}

/** Days since 1970-01-01, in the Gregorian calendar. */
export function epochDay(year: number, month: number, day: number): number {
  const monthsSinceMarch = month > 2 ? month - 3 : month + 9;
  const dayOfYear = (((153 * monthsSinceMarch + 2) / 5) | 0) + day - 1;
  return daysBeforeYear(year + SHIFT_YEARS - (month > 2 ? 0 : 1)) + dayOfYear - SHIFT_DAYS;
}

export function setEpochDay(moment: Moment, days: number): void {
  const shifted = days + SHIFT_DAYS;
  let year = ((shifted / 365.2425) | 0) + 1;
  while (daysBeforeYear(year) > shifted) year--;
  const dayOfYear = shifted - daysBeforeYear(year);
  const monthsSinceMarch = ((5 * dayOfYear + 2) / 153) | 0;
  moment.day = dayOfYear - (((153 * monthsSinceMarch + 2) / 5) | 0) + 1;
  moment.month = monthsSinceMarch < 10 ? monthsSinceMarch + 3 : monthsSinceMarch - 9;
  moment.year = year - SHIFT_YEARS + (monthsSinceMarch < 10 ? 0 : 1);
}

/** Sets the date to a day of `moment.year`, counted from 1. One that the year lacks makes the date impossible. */
export function setDayOfYear(moment: Moment, dayOfYear: number): void {
  const { year } = moment;
  setEpochDay(moment, epochDay(year, 1, 1) + dayOfYear - 1);
  if (moment.year !== year) moment.day = 0;
}

/** From 0 for Monday. */
export function weekdayOf(days: number): number {
  return (((days + 3) % 7) + 7) % 7;
}

export function secondOfDay({ hour, minute, second }: Moment): number {
  return hour * 3600 + minute * 60 + second;
}

export function setSecondOfDay(moment: Moment, seconds: number): void {
  moment.hour = (seconds / 3600) | 0;
  moment.minute = ((seconds / 60) | 0) % 60;
  moment.second = seconds % 60;
}

/** Sets the part of a second from the digits after the decimal mark. */
export function setFraction(moment: Moment, digits: string): void {
  moment.microsecond = Number(digits.slice(0, 6).padEnd(6, '0'));
  moment.nanosecond = Number(digits.slice(6, 9).padEnd(3, '0')) + (/[1-9]/.test(digits.slice(9)) ? 0.5 : 0);
}

/** Turns the hour of a 12-hour clock into that of a 24-hour one. An hour beyond 12 becomes impossible. */
export function setHalfOfDay(moment: Moment, half: string): void {
  moment.hour = moment.hour > 12 ? 99 : (moment.hour % 12) + (/^p/i.test(half) ? 12 : 0);
}

const MONTHS = 'january february march april may june july august september october november december'.split(' ');
const WEEKDAYS = 'monday tuesday wednesday thursday friday saturday sunday'.split(' ');

function namesPattern(names: readonly string[], ...others: string[]): string {
  return [...names, ...others, ...names.map((name) => name.slice(0, 3))].join('|');
}

/** Regular expressions for the English names, whole or short. */
export const MONTH_NAMES = namesPattern(MONTHS, 'sept');
export const WEEKDAY_NAMES = namesPattern(WEEKDAYS, 'tues', 'thurs', 'thur');

export function monthNumber(name: string): number {
  return MONTHS.findIndex((month) => month.startsWith(name.toLowerCase())) + 1;
}

export function weekdayNumber(name: string): number {
  return WEEKDAYS.findIndex((weekday) => weekday.startsWith(name.toLowerCase()));
}
