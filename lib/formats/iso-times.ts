import { DAY_MS } from '../base/units.ts';

const MAX_REMEMBERED_DAYS = 50_000;
const TWO_DIGITS = Array.from({ length: 60 }, (_, value) => String(value).padStart(2, '0'));

/** A column has few days among its rows, and `Date` takes a microsecond to spell one. */
const days = new Map<number, string | undefined>();

/** The date of a day since 1970, unless it is past what `Date` holds. */
export function isoDate(day: number): string | undefined {
  let text = days.get(day);
  if (text !== undefined) return text;
  if (days.size >= MAX_REMEMBERED_DAYS) days.clear();
  text = new Date(day * DAY_MS).toJSON()?.split('T')[0];
  days.set(day, text);
  return text;
}

/** The time of a whole second of the day. */
export function isoTime(second: number): string {
  return `${TWO_DIGITS[Math.floor(second / 3600)]}:${TWO_DIGITS[Math.floor(second / 60) % 60]}:${TWO_DIGITS[second % 60]}`;
}
