import { format, getFormatInfo } from 'numfmt';
import { DAY_MS } from '../../base/units.ts';
import type { Member } from '../archive/member.ts';
import { type SerialKind, serialText } from '../serial-dates.ts';
import { parsePart } from './xml-part.ts';

/** What a number stands for, by its cell's format. Undefined if it is only a number. */
export type NumberSpeller = (value: number) => string | undefined;

/** Zeros, perhaps with dashes or spaces among them, as of a postcode. They are part of the value. */
const CODE = /^0(0|\\?[- ]|"[- ]")*0$/;
const ELAPSED = /\[(h+|m+|s+)\]/i;
const DAYS_TO_1904 = 1462;
/** Excel counts 29 February 1900, a day that never was. */
const FALSE_LEAP_DAY = 60;

/** The formats that have a number and no pattern. Those from 27 on are East Asian and Thai, and differ by language. */
const BUILT_IN: readonly (readonly [first: number, last: number, kind: SerialKind])[] = [
  [14, 17, 'date'],
  [18, 21, 'time'],
  [22, 22, 'datetime'],
  [27, 36, 'date'],
  [45, 45, 'time'],
  [46, 46, 'duration'],
  [47, 47, 'time'],
  [50, 58, 'date'],
  [71, 78, 'date'],
  [79, 79, 'duration'],
  [80, 81, 'date'],
];

/** A speller for each cell style that needs one. */
export async function readSpellers(
  styles: Member | undefined,
  is1904: boolean,
): Promise<(NumberSpeller | undefined)[]> {
  const patterns = new Map<number, string>();
  const ids: number[] = [];
  let list = '';
  const open: Parameters<typeof parsePart>[1]['open'] = (name, { numFmtId = 0, formatCode = '' }) => {
    // Named styles and conditional formats have the same elements, in lists of their own.
    if (['numFmts', 'cellXfs', 'cellStyleXfs', 'dxfs'].includes(name)) list = name;
    else if (name === 'numFmt' && list === 'numFmts') patterns.set(Number(numFmtId), formatCode);
    else if (name === 'xf' && list === 'cellXfs') ids.push(Number(numFmtId));
  };
  if (styles) await parsePart(styles, { open });
  const spellers = new Map([...new Set(ids)].map((id) => [id, spellerOf(id, patterns.get(id), is1904)]));
  return ids.map((id) => spellers.get(id));
}

function spellerOf(id: number, pattern: string | undefined, is1904: boolean): NumberSpeller | undefined {
  const code = pattern?.replace(/;@$/, '') ?? '';
  if (CODE.test(code))
    return (value) => (Number.isInteger(value) && value >= 0 && value < 1e15 ? format(code, value) : undefined);
  const kind = pattern ? kindOf(pattern) : BUILT_IN.find(([first, last]) => id >= first && id <= last)?.[2];
  return kind && ((serial) => dateText(serial, kind, is1904));
}

function kindOf(pattern: string): SerialKind | undefined {
  let type: string;
  try {
    type = getFormatInfo(pattern).type;
  } catch {
    // Excel would not show such a cell as a date either.
    return undefined;
  }
  if (type === 'time') return ELAPSED.test(pattern) ? 'duration' : 'time';
  return type === 'date' || type === 'datetime' ? type : undefined;
}

/** A format may show less than its cell holds, and all of it is kept. */
function dateText(stored: number, shown: SerialKind, is1904: boolean): string | undefined {
  const serial = Math.round(stored * DAY_MS) / DAY_MS;
  const isInFirstDay = serial >= 0 && serial < 1;
  if (shown === 'duration' || (shown === 'time' && serial < 0)) return serialText(serial, 'duration');
  // The 1900 system has no day 0.
  if (isInFirstDay && (shown === 'time' || !is1904)) return serialText(serial, 'time');
  const kind = shown === 'time' ? 'datetime' : shown;
  if (is1904) return serialText(serial + DAYS_TO_1904, kind);
  const text = serialText(serial > 0 && serial < FALSE_LEAP_DAY ? serial + 1 : serial, kind);
  return Math.floor(serial) === FALSE_LEAP_DAY ? text?.replace('-02-28', '-02-29') : text;
}
