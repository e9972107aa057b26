import { z } from 'zod';
import type { Findings } from '../findings.ts';
import { byteSize, flag, formatKeys, name, own, text, wholeNumber } from '../key-types.ts';
import type { Input } from '../model.ts';
import { quote } from '../quote.ts';
import type { Translation } from '../translation.ts';
import { MIB } from '../units.ts';

const csv = z.object({
  delimiter: text.optional().describe('What separates cells, of any length. By default a comma.'),
  comment: text.nullable().optional().describe('Lines that start with this character are skipped.'),
  withHeader: flag.optional().describe('Each file starts with a header. On by default where columns are named.'),
  lazyQuotes: flag.default(false).describe('A quote may stand undoubled in a quoted cell.'),
  quotes: own(flag.default(true).describe('False makes every quote plain text.')),
  backslashEscapes: own(flag.default(false).describe('A backslash escapes the next character.')),
  escaped: own(flag.default(false).describe('The lossless form that export writes, with \\N for NULL.')),
  trim: own(flag.default(false).describe('Drops the spaces around each cell.')),
  maxRecordBytes: own(
    byteSize(1, 64 * MIB, 'from 1 byte to 64MiB')
      .prefault('1MiB')
      .describe('The longest record.'),
  ),
  ...formatKeys,
});

export const inputKeys = z.object({
  csv: csv.prefault({}).describe('How the files are written.'),
  encoding: own(name.optional().describe('The character encoding, such as GBK or Latin-1. By default UTF-8.')),
  limit: own(wholeNumber(0).optional().describe('The most rows read from each file.')),
});

type InputKeys = z.output<typeof inputKeys>;

/** `usesNames` says whether the mappings pick some column by its name. */
export function toInput(keys: InputKeys, usesNames: boolean, { findings }: Translation): Input {
  const encoding = /^utf[-_]?8$/i.test(keys.encoding ?? '') ? undefined : keys.encoding;
  return { csv: toCsv(keys.csv, usesNames, findings), encoding, limit: keys.limit };
}

function toCsv(keys: InputKeys['csv'], usesNames: boolean, findings: Findings): Input['csv'] {
  const refuse = (key: string, message: string): void => findings.mistake(findings.lineOf(keys, key), message);
  const delimiter = keys.delimiter?.replaceAll('\\t', '\t') || undefined;
  const [comment, ...rest] = keys.comment ?? '';
  if (delimiter && /["\r\n]/.test(delimiter)) refuse('delimiter', 'a delimiter cannot hold a quote or a line end');
  if (delimiter?.includes('\\') && (keys.backslashEscapes || keys.escaped)) {
    refuse('delimiter', 'a delimiter cannot hold a backslash while backslashEscapes or escaped is on');
  }
  if (comment && (/["\r\n]/.test(comment) || comment === (delimiter ?? ','))) {
    refuse('comment', 'a comment cannot start with a quote, a line end or the delimiter');
  }
  if (comment && rest.length > 0) {
    const message = `only the first character of comment counts: every line that starts with ${quote(comment)} is skipped`;
    findings.warn(findings.lineOf(keys, 'comment'), message);
  }
  if (usesNames && keys.withHeader === false) {
    refuse('withHeader', 'withHeader is false, but this source picks columns by name; set it to true, or use index');
  }
  const { lazyQuotes, quotes, backslashEscapes, escaped, trim, maxRecordBytes } = keys;
  const withHeader = keys.withHeader ?? usesNames;
  return { delimiter, comment, withHeader, lazyQuotes, quotes, backslashEscapes, escaped, trim, maxRecordBytes };
}
