import type { ValueFormat } from '../../config/model.ts';
import { SECONDS_A_DAY } from '../../mapping/values/time/moment.ts';
import { compilePattern, isNumeric, tokensOf } from '../../mapping/values/time/pattern.ts';
import { UNIT_DIGITS } from '../../mapping/values/time/store-moment.ts';
import { findZone, parseOffset, type Zone } from '../../mapping/values/time/zones.ts';
import type { Pointer, ProgramImage } from './program-image.ts';
import * as P from './program-layout.ts';

const TYPES: Readonly<Record<string, number | undefined>> = {
  date: P.TYPE_DATE,
  datetime: P.TYPE_DATETIME,
  timestamp: P.TYPE_TIMESTAMP,
  time: P.TYPE_TIME,
  int64: P.TYPE_COUNT,
};

const NUMBERS: Readonly<Record<string, number | undefined>> = {
  ...{ y: P.TOKEN_YEAR, u: P.TOKEN_YEAR, M: P.TOKEN_MONTH, L: P.TOKEN_MONTH, d: P.TOKEN_DAY },
  ...{ H: P.TOKEN_HOUR, h: P.TOKEN_HOUR, K: P.TOKEN_HOUR, m: P.TOKEN_MINUTE, s: P.TOKEN_SECOND, S: P.TOKEN_FRACTION },
};
/** A whole date, then perhaps a time from its hour down. Only its end is optional. */
const PLAIN_FIELDS = /^[yuMLd]{3}(?:\[*[HhK](?:\[*m(?:\[*s(?:\[*S)?)?)?a?)?\]*$/;
/** None of these can be taken for a part of an offset or of a name. */
const PLAIN_TEXT = /^(?:[ /.:,_T-]|[^\0-\x7f\s])+$/u;
const ISO_ORDER = /^[yu]{4}-[ML]{1,2}-d/;
/** What follows the seconds could be read as the offset of an ISO time. */
const ISO_OFFSET = /s\[?-/;
/** Where spaces may collapse, where an optional number may run into another, or where more follows an optional part. */
const ODD_JOINT = / [ [\]]|\[[a-z]|\][^\]]/i;
const CLOCK = '[ H:mm[:ss]]';

/** How the kernel reads a temporal property, or undefined for another type. The pattern and the zone are sound. */
export function addTime(
  image: ProgramImage,
  typeName: string,
  format: ValueFormat,
  utcOffsetSeconds: number,
): { record: Pointer; plainLength: number } | undefined {
  const type = TYPES[typeName];
  if (type === undefined) return undefined;
  const { pattern, timeZone, unit } = format;
  const { contradictsIso = false, offset: stated } = pattern === undefined ? {} : compilePattern(pattern);
  if (type === P.TYPE_TIME && contradictsIso) return undefined;
  const fixed = stated ?? (timeZone === undefined ? utcOffsetSeconds : parseOffset(timeZone.trim()));
  const zone = fixed === undefined && timeZone !== undefined ? findZone(timeZone.trim()) : undefined;
  const patterns = (pattern === undefined ? spellings(format) : [pattern]).flatMap((each) => {
    const tokens = kernelTokens(each, pattern === undefined);
    return tokens ? [image.list(tokens)] : [];
  });
  const counts =
    pattern === undefined && (type === P.TYPE_TIMESTAMP || (type === P.TYPE_DATETIME && unit !== undefined));
  const record = image.record({
    [P.TIME_TYPE]: type,
    [P.TIME_OFFSET]: fixed ?? (type === P.TYPE_TIME ? zone?.steadyOffset : undefined) ?? P.NO_OFFSET,
    [P.TIME_ZONE_QUESTION]: zone && addZone(image, zone),
    [P.TIME_TAKES_ISO]: !contradictsIso && type !== P.TYPE_COUNT,
    [P.TIME_PATTERNS]: image.list(patterns),
    [P.TIME_PATTERNS_AGREE]: pattern === undefined || ISO_ORDER.test(pattern.trim()),
    [P.TIME_MAY_DROP]: pattern !== undefined,
    [P.TIME_UNITS]: counts || type === P.TYPE_COUNT ? 10 ** UNIT_DIGITS[unit ?? 's'] : 0,
  });
  const plain =
    type === P.TYPE_DATE ? 'yyyy-MM-dd' : type === P.TYPE_DATETIME && fixed === 0 ? 'yyyy-MM-dd HH:mm:ss' : '';
  return { record, plainLength: contradictsIso ? 0 : plain.length };
}

/** The commonest of the spellings that need no pattern. */
function spellings({ dateOrder }: ValueFormat): string[] {
  const yearLast = dateOrder === undefined ? [] : [dateOrder === 'day-first' ? 'd/M/yyyy' : 'M/d/yyyy'];
  const dates = [...yearLast, 'yyyy/M/d'].flatMap((date) => ['/', '.', '-'].map((mark) => date.replaceAll('/', mark)));
  return [...dates.map((date) => date + CLOCK), "yyyy-MM-dd'T'HH:mm"];
}

function addZone(image: ProgramImage, zone: Zone): Pointer {
  return image.question({
    columns: [],
    answer(_row, reply): boolean {
      const [first, last] = [0, SECONDS_A_DAY - 1].map((second) => zone.offsetAt(reply.subject, second, 'neither'));
      reply.word(first !== undefined && first === last ? first : P.NO_OFFSET);
      return true;
    },
  });
}

/** Undefined if the kernel cannot read the pattern. With `isStrict`, no leading zero may be left out. */
function kernelTokens(pattern: string, isStrict: boolean): number[] | undefined {
  const tokens = tokensOf(pattern);
  const fields = tokens.filter((token) => /^[a-z[\]]/i.test(token)).map((token) => token[0]);
  const isPlain = PLAIN_FIELDS.test(fields.join('')) && fields.includes('d') && !ISO_OFFSET.test(pattern);
  if (!isPlain || ODD_JOINT.test(pattern.trim())) return undefined;
  const all = tokens.map((token, at) => {
    const isLast = tokens.slice(at + 1).every((later) => later === ']');
    return kernelToken(token, isNumeric(tokens[at - 1]) || isNumeric(tokens[at + 1]), isStrict, isLast);
  });
  return all.every((each) => each !== undefined) ? all.flat() : undefined;
}

function kernelToken(token: string, touchesNumber: boolean, isStrict: boolean, isLast: boolean): number[] | undefined {
  const packed = (kind: number, least: number = 0, most: number = least): number[] => [
    kind | (least << 8) | (most << 16),
  ];
  if (token === '[' || token === ']') return token === '[' ? packed(P.TOKEN_MAY_END) : [];
  if (token[0] === 'a') return isLast ? packed(P.TOKEN_HALF_OF_DAY, 2) : undefined;
  const kind = NUMBERS[token[0]];
  if (kind === P.TOKEN_YEAR) return packed(kind, token.length === 2 ? 2 : 4);
  if (kind === P.TOKEN_MONTH && token.length > 2) return packed(P.TOKEN_MONTH_NAME, 3);
  if (kind === P.TOKEN_FRACTION)
    return touchesNumber ? packed(kind, Math.min(token.length, 255), Math.min(token.length, 9)) : packed(kind, 1, 9);
  if (kind !== undefined) return packed(kind, touchesNumber ? 2 : isStrict ? token.length : 1, 2);
  const text = token.replace(/^'(.*)'$/s, '$1');
  const isPlain = text === 'Z' ? isLast : PLAIN_TEXT.test(text) && (text === token || !text.includes(' '));
  return isPlain ? [...Buffer.from(text)].flatMap((byte) => packed(P.TOKEN_BYTE, byte)) : undefined;
}
