import { DAY_MS } from '../base/units.ts';
import { isoDate, isoTime } from './iso-times.ts';

export type SerialKind = 'date' | 'datetime' | 'time' | 'duration';

/** Spreadsheets count days from 30 December 1899. */
const DAYS_TO_1970 = 25_569;

/** ISO 8601 with no zone, to the millisecond, which is as fine as a sheet shows. A date keeps any time of day. */
export function serialText(serial: number, kind: SerialKind): string | undefined {
  const ms = Math.round(serial * DAY_MS);
  const day = Math.floor(ms / DAY_MS);
  const [date, inDay] = [isoDate(day - DAYS_TO_1970), ms - day * DAY_MS];
  if (date === undefined || (kind === 'date' && inDay === 0)) return date;
  const time = isoTime(Math.floor(inDay / 1000)) + (inDay % 1000 ? `.${String(inDay % 1000).padStart(3, '0')}` : '');
  if (kind === 'time' && day === 0) return time;
  return kind === 'time' || kind === 'duration' ? `${ms < 0 ? '-' : ''}PT${Math.abs(ms) / 1000}S` : `${date}T${time}`;
}
