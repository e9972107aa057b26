import { parsed } from './key-types.ts';
import type { Transform } from './model.ts';

/** How a time is read: first by these steps, and then by a pattern in Java's letters. */
export interface TimeReading {
  readonly transforms: readonly Transform[];
  readonly pattern: string;
}

/** Any ISO text. As a pattern, it lets a type drop the digits that it cannot hold. */
export const ISO_PATTERN = "yyyy-MM-dd'T'HH:mm:ss[.SSS][XXX]";

export const PATTERN_MEANING =
  "How times are spelt: in Java's letters (dd/MM/yyyy), as for strftime (%d/%m/%Y), or iso8601, UNIXTIME, UNIXTIME_MS, UNIXTIME_NANO or SERIAL_NUMBER.";

const NAMED = new Map<string, Transform[]>([
  ['ISO8601', []],
  ['UNIXTIME', [{ name: 'epoch', digits: 0 }]],
  ['UNIXTIME_MS', [{ name: 'epoch', digits: 3 }]],
  ['UNIXTIME_NANO', [{ name: 'epoch', digits: 9 }]],
  ['SERIAL_NUMBER', [{ name: 'serialNumber' }]],
]);

const LETTERS: Readonly<Record<string, string>> = {
  ...{ Y: 'yyyy', y: 'yy', m: 'MM', d: 'dd', e: 'd', j: 'DDD', b: 'MMM', B: 'MMMM', a: 'EEE', A: 'EEEE' },
  ...{ H: 'HH', I: 'hh', M: 'mm', S: 'ss', f: 'SSSSSS', p: 'a', z: 'Z', Z: 'z' },
  ...{ F: 'yyyy-MM-dd', T: 'HH:mm:ss', R: 'HH:mm', D: 'MM/dd/yy' },
};

function readPattern(written: string): TimeReading | undefined {
  const transforms = NAMED.get(written.trim().toUpperCase());
  if (transforms) return { transforms, pattern: ISO_PATTERN };
  if (!written.includes('%')) return written.trim() === '' ? undefined : { transforms: [], pattern: written };
  const pieces = [...written.matchAll(/%-?(.?)|[^%]+/gs)].map(([text, code]) => {
    if (code !== undefined) return LETTERS[code];
    return /[a-z'[\]]/i.test(text) ? `'${text.replaceAll("'", "''")}'` : text;
  });
  return pieces.includes(undefined as never) ? undefined : { transforms: [], pattern: pieces.join('') };
}

export const timePattern = parsed(readPattern, `in Java's letters, or made of %${Object.keys(LETTERS).join(' %')}`);
