import type { CsvSettings } from '../../config/model.ts';

// A sheet is staged as CSV, so that titles, totals and notes are found as they are in a text file. A line end in a cell
// is a backslash escape there, which makes each line's number that of its row.

const ESCAPES: Readonly<Record<string, string>> = { '"': '""', '\\': '\\\\', '\n': '\\n', '\r': '\\r' };
const UNESCAPED: Readonly<Record<string, string>> = { n: '\n', r: '\r' };
const WORKBOOK_NAME = /\.xls[xm]$/i;

/** What reports call a sheet. The extension before it is always there, so that its fail data is known for a sheet's. */
export function sheetPath(workbook: string, sheet: string): string {
  const folder = WORKBOOK_NAME.test(workbook) ? workbook : `${workbook}.xlsx`;
  return `${folder}/${sheet.replace(/^\.+$|[\\/\p{Cc}]/gu, '_')}`;
}

/** Whether it is the path of a sheet, or of a sheet's fail data. */
export function isSheetPath(path: string): boolean {
  return WORKBOOK_NAME.test(path.split('/').at(-2) ?? '');
}

/** How a staged sheet is read or, if not `isStaged`, its fail data, which people may save with another delimiter. */
export function sheetCsvSettings(csv: CsvSettings, isStaged: boolean): CsvSettings {
  const quoting = { quotes: true, trustsQuotes: true, lazyQuotes: false, backslashQuotes: false, escaped: false };
  const delimiter = isStaged ? (csv.delimiter ?? ',') : csv.delimiter;
  return { ...csv, ...quoting, delimiter, backslashEscapes: isStaged, trustsBackslashes: true };
}

export function sheetCell(text: string, delimiter: string): string {
  if (!/["\\\r\n]/.test(text)) return text.includes(delimiter[0]) ? `"${text}"` : text;
  return `"${text.replace(/["\\\r\n]/g, (character) => ESCAPES[character])}"`;
}

/** Whole rows of a staged sheet, as CSV that any program reads. */
export function asPlainCsv(rows: Buffer): Buffer {
  const text = rows.toString('latin1').replace(/\\(.)/g, (_, letter: string) => UNESCAPED[letter] ?? letter);
  return Buffer.from(text, 'latin1');
}
