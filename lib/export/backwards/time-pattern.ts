import { epochDay, type Moment, weekdayOf } from '../../mapping/values/time/moment.ts';

const TOKEN = /([a-zA-Z])\1*|'(?:[^']|'')*'|./gsu;
const MONTHS = 'January February March April May June July August September October November December'.split(' ');
const WEEKDAYS = 'Monday Tuesday Wednesday Thursday Friday Saturday Sunday'.split(' ');

function pad(value: number, width: number): string {
  return String(value).padStart(width, '0');
}

function offsetText(offset: number, separator: string): string {
  const size = Math.abs(offset);
  const parts = [Math.floor(size / 3600), Math.floor(size / 60) % 60, ...(size % 60 ? [size % 60] : [])];
  return (offset < 0 ? '-' : '+') + parts.map((part) => pad(part, 2)).join(separator);
}

/** `width` is the number of letters, but two where a single letter touches another number. */
function field(letter: string, width: number, moment: Moment): string {
  const { year, month, day, hour, offset = 0 } = moment;
  const named = (name: string): string => (width > 3 ? name : name.slice(0, 3));
  switch (letter) {
    case 'y':
    case 'u':
      return width === 2 ? pad(year % 100, 2) : pad(year, 4);
    case 'M':
    case 'L':
      return width > 2 ? named(MONTHS[month - 1]) : pad(month, width);
    case 'D':
      return pad(epochDay(year, month, day) - epochDay(year, 1, 1) + 1, 3);
    case 'E':
      return named(WEEKDAYS[weekdayOf(epochDay(year, month, day))]);
    case 'a':
      return hour < 12 ? 'AM' : 'PM';
    case 'S':
      return pad(moment.microsecond, 6).padEnd(width, '0').slice(0, width);
    case 'X':
      return offset === 0 ? 'Z' : offsetText(offset, width > 2 ? ':' : '');
    case 'x':
    case 'Z':
      return offsetText(offset, width === (letter === 'x' ? 3 : 5) ? ':' : '');
    case 'z':
    case 'V':
      return offset === 0 ? 'UTC' : offsetText(offset, ':');
    default: {
      const numbers = {
        d: day,
        H: hour,
        k: hour || 24,
        h: hour % 12 || 12,
        K: hour % 12,
        m: moment.minute,
        s: moment.second,
      };
      return pad(numbers[letter as keyof typeof numbers], width);
    }
  }
}

/** The inverse of `compilePattern`, which has accepted the pattern. Optional parts are always written. */
export function patternWriter(pattern: string): (moment: Moment) => string {
  const tokens = (pattern.trim().match(TOKEN) ?? []).filter((token) => token !== '[' && token !== ']');
  const isNumber = (token = ''): boolean => /^([yudDHkhKmsS]+|[ML]{1,2})$/.test(token);
  const pieces = tokens.map((token, at): ((moment: Moment) => string) => {
    if (/^[a-z]/i.test(token)) {
      const mustPad = /^[dHkhKmsML]$/.test(token) && (isNumber(tokens[at - 1]) || isNumber(tokens[at + 1]));
      return (moment) => field(token[0], mustPad ? 2 : token.length, moment);
    }
    const text = token === "''" ? "'" : token.replace(/^'(.*)'$/s, '$1').replaceAll("''", "'");
    return () => text;
  });
  return (moment) => pieces.map((piece) => piece(moment)).join('');
}
