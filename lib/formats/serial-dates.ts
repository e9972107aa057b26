import { DAY_MS } from '../base/units.ts';

export type SerialKind = 'date' | 'datetime' | 'time' | 'duration';

/** Spreadsheets count days from here. */
const EPOCH_MS = Date.UTC(1899, 11, 30);

/** ISO 8601 with no zone, to the millisecond, which is as fine as a sheet shows. A date keeps any time of day. */
export function serialText(serial: number, kind: SerialKind): string | undefined {
  const ms = Math.round(serial * DAY_MS);
  const iso = new Date(EPOCH_MS + ms).toJSON()?.replace(/(\.000)?Z$/, '');
  if (!iso) return undefined;
  const [date, time] = iso.split('T');
  if (kind === 'date' && ms % DAY_MS === 0) return date;
  if (kind === 'time' && ms >= 0 && ms < DAY_MS) return time;
  return kind === 'time' || kind === 'duration' ? `${ms < 0 ? '-' : ''}PT${Math.abs(ms) / 1000}S` : iso;
}
