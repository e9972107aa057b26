import { BACKSLASH } from '../../base/bytes.ts';
import type { Dialect, Scanner } from '../../formats/csv/scanner.ts';
import { WHOLE_FILE } from './evidence.ts';
import type { FileFacts, ReadingRule } from './rule.ts';

const NULLS = 'backslash:null';
const ESCAPES = 'backslash:escape';
const BOTH = 'backslash:null-and-escape';
/** A backslash that no database would have left undoubled. */
const LITERAL = 'backslash:literal';

const NULL = '\\N';
const ESCAPE = /\\[\\tnr0bfvZ]/g;

/** PostgreSQL and MySQL write tabs, `\N` and escapes. Hive writes tabs and `\N`, and its backslashes are text. */
export const backslashEscapes: ReadingRule = {
  signOfRow: (row, { dialect }) => (doubtsBackslashes(dialect) ? signOf(row) : undefined),
  needsSettling: (file) => firstEscape(file) !== undefined,

  settle(file) {
    const line = firstEscape(file);
    const signs = file.evidence[WHOLE_FILE] ?? {};
    if (line === undefined || file.isRepair || signs[LITERAL] || !(signs[NULLS] ?? signs[BOTH])) return {};
    return {
      refusal: `it has tabs and \\N, as a database's text export does, so the backslash on line ${line} may be an escape; set csv.backslashEscapes to true if PostgreSQL or MySQL wrote it, or to false if its backslashes are text`,
    };
  },
};

/** Whether a backslash is yet to be believed. A check's kernel declines such rows, but for `\N` after the first. */
export function doubtsBackslashes({ delimiter, backslashEscapes, trustsBackslashes, escaped }: Dialect): boolean {
  return delimiter === '\t' && !(backslashEscapes || trustsBackslashes || escaped);
}

function signOf(row: Scanner): string | undefined {
  if (!row.bytes.subarray(row.start, row.end).includes(BACKSLASH)) return undefined;
  const cells = row.texts();
  const others = cells.filter((cell) => cell !== NULL && cell.includes('\\'));
  if (others.some((cell) => cell.replace(ESCAPE, '').includes('\\'))) return LITERAL;
  if (cells.includes(NULL)) return others.length > 0 ? BOTH : NULLS;
  return others.length > 0 ? ESCAPES : undefined;
}

function firstEscape({ evidence }: FileFacts): number | undefined {
  const signs = evidence[WHOLE_FILE];
  return (signs?.[ESCAPES] ?? signs?.[BOTH])?.line;
}
