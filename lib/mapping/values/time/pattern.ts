import { ConfigError } from '../../../base/errors.ts';
import {
  blankMoment,
  MONTH_NAMES,
  type Moment,
  monthNumber,
  setDayOfYear,
  setFraction,
  setHalfOfDay,
  WEEKDAY_NAMES,
  weekdayNumber,
} from './moment.ts';
import { OFFSET, parseOffset, ZONE_NAME } from './zones.ts';

export interface DatePattern {
  /** Undefined if the text has another form. Spaces must be single. */
  readonly read: (text: string) => Moment | undefined;
  /** True if ISO text in the same column could mean something else, as under `yyyy-dd-MM`. */
  readonly contradictsIso: boolean;
  /** The offset that the pattern ends with as plain text, as in `HH:mm:ss'Z'`. */
  readonly offset: number | undefined;
}

/** Two-digit years below this are in the 2000s, and the rest in the 1900s. */
const CENTURY_PIVOT = 69;
/** The abbreviations that mean one offset the world over, in hours. CST, IST and BST do not. */
const ABBREVIATIONS: Readonly<Record<string, number>> = {
  ...{ EST: -5, EDT: -4, CDT: -5, MST: -7, MDT: -6, PST: -8, PDT: -7, AKST: -9, AKDT: -8, HST: -10 },
  ...{ WET: 0, WEST: 1, CET: 1, CEST: 2, EET: 2, EEST: 3, JST: 9, KST: 9, AEST: 10, AEDT: 11, NZST: 12, NZDT: 13 },
};

const FIELDS: Readonly<Record<string, string>> = {
  ...{ y: 'year', u: 'year', M: 'month', L: 'month', d: 'day', D: 'dayOfYear', E: 'weekday', a: 'half' },
  ...{ H: 'hour', k: 'hour', h: 'hour', K: 'hour', m: 'minute', s: 'second', S: 'fraction' },
  ...{ X: 'zone', x: 'zone', Z: 'zone', z: 'zone', V: 'zone' },
};
/** The engine for regular expressions crashes on groups that nest thousands deep. */
const MAX_TOKENS = 200;
const TOKEN = /([a-zA-Z])\1*|'(?:[^']|'')*'|./gsu;

export function tokensOf(pattern: string): string[] {
  return pattern.trim().match(TOKEN) ?? [];
}

export function isNumeric(token: string | undefined): boolean {
  return token !== undefined && /^([yudDHkhKmsS]+|[ML]{1,2})$/.test(token);
}

/** Compiles a pattern in Java's letters. */
export function compilePattern(pattern: string): DatePattern {
  const tokens = tokensOf(pattern);
  const letters = tokens.filter((token) => /^[a-z]/i.test(token)).map((token) => token[0]);
  const problem = findProblem(tokens, letters);
  if (problem) throw new ConfigError([`pattern ${JSON.stringify(pattern)} ${problem}`]);
  const source = tokens.map((token, index) =>
    toRegExp(token, isNumeric(tokens[index - 1]) || isNumeric(tokens[index + 1])),
  );
  const expression = new RegExp(`^${source.join('').replace(/ +/g, ' ')}$`, 'i');
  const hourLetter = letters.find((letter) => FIELDS[letter] === 'hour');
  return {
    read: (text) => {
      const fields = expression.exec(text)?.groups;
      return fields && toMoment(fields, hourLetter);
    },
    contradictsIso: /[yu].*d.*[ML]|m.*[Hk]|s.*m/.test(letters.join('')),
    offset: parseOffset(/^'(.+)'$/.exec(tokens.at(-1) ?? '')?.[1].trim() ?? ''),
  };
}

function findProblem(tokens: readonly string[], letters: readonly string[]): string | undefined {
  const fields = letters.map((letter) => FIELDS[letter]);
  const has = (field: string): boolean => fields.includes(field);
  if (tokens.length > MAX_TOKENS) return `has more than ${MAX_TOKENS} parts; a date needs far fewer`;
  if (tokens.includes('%')) return "has % codes; write it in Java's letters, as in dd/MM/yyyy HH:mm:ss";
  if (tokens.includes("'")) return 'has a quote that never closes';
  if (letters.includes('Y')) return 'has Y, which is the week-based year; write yyyy';
  const unknown = letters.find((letter) => !FIELDS[letter]);
  if (unknown)
    return `has the letter ${unknown}, which is no field; put plain text in single quotes, as in '${unknown}'`;
  if (has('dayOfYear') && (has('month') || has('day'))) return 'has D, which is the day of the year; write dd';
  const repeated = fields.find((field, index) => fields.indexOf(field) < index);
  if (repeated) return `has the ${repeated} twice (MM is the month, and mm the minute)`;
  if (has('day') && !has('month')) return 'has a day but no month (MM is the month, and mm the minute)';
  if (has('minute') && !has('hour')) return 'has a minute but no hour (MM is the month, and mm the minute)';
  if (has('second') && !has('minute')) return 'has a second but no minute (MM is the month, and mm the minute)';
  if (has('fraction') && !has('second')) return 'has a fraction but no second (ss is the second, and SSS its fraction)';
  if (!has('year') && (has('month') || has('dayOfYear') || !has('hour')))
    return 'has no year; write it as in dd/MM/yyyy';
  if (letters.some((letter) => letter === 'h' || letter === 'K') !== has('half')) {
    return 'needs hh together with a (AM or PM), or HH alone for a 24-hour clock';
  }
  let depth = 0;
  for (const token of tokens) if (depth >= 0) depth += token === '[' ? 1 : token === ']' ? -1 : 0;
  return depth === 0 ? undefined : 'has square brackets that do not match';
}

/** A number that touches another has a fixed width. Elsewhere its leading zero may be left out. */
function toRegExp(token: string, touchesNumber: boolean): string {
  if (token === '[') return '(?:';
  if (token === ']') return ')?';
  const field = FIELDS[token[0]];
  if (!field) {
    const text = token === "''" ? "'" : token.replace(/^'(.*)'$/s, '$1').replaceAll("''", "'");
    return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&').replace(/\s/g, ' ');
  }
  return `(?<${field}>${fieldRegExp(field, token, touchesNumber)})`;
}

function fieldRegExp(field: string, token: string, touchesNumber: boolean): string {
  if (field === 'year') return token.length !== 2 ? '\\d{4}' : touchesNumber ? '\\d\\d' : '\\d\\d(?:\\d\\d)?';
  if (field === 'month' && token.length > 2) return MONTH_NAMES;
  if (field === 'weekday') return WEEKDAY_NAMES;
  if (field === 'half') return '[ap]\\.?m\\.?';
  if (field === 'zone')
    return /[zV]/.test(token) ? [OFFSET, ZONE_NAME, ...Object.keys(ABBREVIATIONS)].join('|') : OFFSET;
  if (field === 'fraction') return touchesNumber ? `\\d{${token.length}}` : '\\d{1,9}';
  const width = field === 'dayOfYear' ? 3 : 2;
  return touchesNumber ? `\\d{${width}}` : `\\d{1,${width}}`;
}

function toMoment(
  fields: Readonly<Record<string, string | undefined>>,
  hourLetter: string | undefined,
): Moment | undefined {
  const moment = blankMoment();
  const { year, month = '1', day = '1', zone } = fields;
  if (year !== undefined) {
    moment.hasDate = true;
    moment.year = Number(year) + (year.length > 2 ? 0 : Number(year) < CENTURY_PIVOT ? 2000 : 1900);
    moment.month = /^\d/.test(month) ? Number(month) : monthNumber(month);
    moment.day = Number(day);
    if (fields.dayOfYear) setDayOfYear(moment, Number(fields.dayOfYear));
    if (fields.weekday) moment.weekday = weekdayNumber(fields.weekday);
  }
  if (fields.hour !== undefined) {
    moment.hasTime = true;
    moment.hour = hourLetter === 'k' && fields.hour === '24' ? 0 : Number(fields.hour);
    moment.minute = Number(fields.minute ?? 0);
    moment.second = Number(fields.second ?? 0);
    setFraction(moment, fields.fraction ?? '');
    if (fields.half) setHalfOfDay(moment, fields.half);
  }
  if (zone?.includes('/')) {
    moment.zone = zone;
  } else if (zone) {
    const hours = ABBREVIATIONS[zone.toUpperCase()];
    moment.offset = hours === undefined ? parseOffset(zone) : hours * 3600;
    if (moment.offset === undefined) return undefined;
  }
  return moment;
}
