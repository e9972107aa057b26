import { z } from 'zod';
import { quote } from '../../base/quote.ts';
import { MIB } from '../../base/units.ts';
import type { Diagnostics } from '../diagnostics.ts';
import { byteSize, flag, formatKeys, own, text, wholeNumber } from '../key-types.ts';
import type { CsvSettings } from '../model.ts';

export const csvKeys = z.object({
  delimiter: text.optional().describe('What separates cells, of any length. By default it is detected.'),
  comment: text.nullable().optional().describe('Lines that start with this character are skipped.'),
  withHeader: flag.optional().describe('Each file starts with a header. On by default where columns are named.'),
  headerLine: own(
    wholeNumber(0, 1000)
      .optional()
      .describe(
        'The line that is the header, whatever it looks like. Those above it are skipped. 0 says that none is.',
      ),
  ),
  skipTotal: own(flag.optional().describe('Skips a closing total, even one with other text. False loads it.')),
  skipNotes: own(flag.optional().describe('False loads as rows the last lines that look like notes.')),
  lazyQuotes: flag.default(false).describe('A quote may stand undoubled in a quoted cell.'),
  quotes: own(
    flag
      .optional()
      .describe('False makes every quote plain text. True lets a quoted cell hold lines that look like rows.'),
  ),
  backslashQuotes: own(
    flag
      .optional()
      .describe('A backslash escapes a quote in a quoted cell. By default it does if only that fits the file.'),
  ),
  backslashEscapes: own(
    flag.optional().describe('A backslash escapes the next character. False says that it is text.'),
  ),
  escaped: own(
    flag
      .default(false)
      .describe('The lossless form that export writes, with \\N for NULL. In JSON and XML, its hex bytes.'),
  ),
  unquotedCommas: own(
    flag.optional().describe('A delimiter with a space after it is text, in a row that is too wide by just those.'),
  ),
  mergeDelimiters: own(
    flag.optional().describe('Delimiters in a row count as one, as where spaces line columns up. It also trims.'),
  ),
  trim: own(flag.default(false).describe('Drops the spaces around each cell.')),
  hasMeta: own(flag.default(false).describe('A second header row, such as one of types, is skipped.')),
  normalizeNames: own(flag.default(false).describe('Header names become distinct, in lower case with underscores.')),
  maxRecordBytes: own(
    byteSize(1, 64 * MIB, 'from 1 byte to 64MiB')
      .prefault('1MiB')
      .describe('The longest record.'),
  ),
  ...formatKeys,
});

export function toCsv(keys: z.output<typeof csvKeys>, usesNames: boolean, diagnostics: Diagnostics): CsvSettings {
  const refuse = (key: string, message: string): void => diagnostics.mistake(diagnostics.lineOf(keys, key), message);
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
    diagnostics.warn(diagnostics.lineOf(keys, 'comment'), message);
  }
  if (usesNames && keys.withHeader === false) {
    refuse('withHeader', 'withHeader is false, but this source picks columns by name; set it to true, or use index');
  }
  const { headerLine, skipTotal, skipNotes, lazyQuotes, backslashQuotes, backslashEscapes, escaped, maxRecordBytes } =
    keys;
  const trim = keys.trim || keys.mergeDelimiters === true;
  const withHeader = keys.withHeader ?? (usesNames || Boolean(headerLine));
  if (headerLine !== undefined && withHeader !== headerLine > 0) {
    refuse(
      'headerLine',
      `headerLine is ${headerLine}, but this source reads ${withHeader ? 'a' : 'no'} header; remove it, or correct withHeader`,
    );
  }
  if (backslashQuotes !== undefined && (keys.quotes === false || backslashEscapes || escaped)) {
    refuse(
      'backslashQuotes',
      'backslashQuotes has no effect with quotes: false, backslashEscapes or escaped; remove it',
    );
  }
  if (keys.mergeDelimiters && escaped) refuse('mergeDelimiters', 'escaped CSV has no runs of delimiters; remove one');
  if (keys.unquotedCommas && trim) refuse('unquotedCommas', 'unquotedCommas has no effect with trim; remove one');
  for (const key of ['hasMeta', 'normalizeNames', 'unquotedCommas'] as const) {
    if (keys[key] && !withHeader) refuse(key, `${key} needs a header; set withHeader to true`);
  }
  const quoting = { lazyQuotes, quotes: keys.quotes ?? true, trustsQuotes: keys.quotes || undefined, backslashQuotes };
  return {
    delimiter,
    comment,
    withHeader,
    headerLine,
    skipTotal,
    skipNotes,
    ...quoting,
    backslashEscapes: backslashEscapes ?? false,
    trustsBackslashes: backslashEscapes === false || undefined,
    escaped,
    trim,
    mergeDelimiters: keys.mergeDelimiters || undefined,
    unquotedCommas: keys.unquotedCommas || undefined,
    maxRecordBytes,
  };
}
