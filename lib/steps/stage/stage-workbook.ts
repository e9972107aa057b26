import { quote, quoteSome } from '../../base/quote.ts';
import { peek } from '../../base/streams.ts';
import type { Source } from '../../config/model.ts';
import { scannedRecords } from '../../formats/csv/sample.ts';
import { MisfitError } from '../../formats/format.ts';
import { dialectOf } from '../../formats/table.ts';
import { sheetCsvSettings, sheetPath } from '../../formats/workbook/sheet-csv.ts';
import type { Sheet } from '../../formats/workbook/workbook.ts';
import { formOf } from '../../mapping/auto/describe.ts';
import { mappedColumns, missingColumns } from '../../mapping/columns.ts';
import { hasWildcard, matchesWildcard } from '../../sources/wildcard.ts';
import { about, type Container } from './container.ts';
import type { Contents, InnerFile } from './staging.ts';

const ABOUT_THE_DATA = /^(read ?me|licen[cs]e|change ?log)$/i;
/** A longer sheet is data, whatever it looks like. */
const MAX_NOTE_BYTES = 16 * 1024;

export async function stageWorkbook(sheets: readonly Sheet[], container: Container): Promise<Contents> {
  const { name: workbook, source, limit } = container;
  const mayLeaveOut = hasWildcard(source.sheet ?? '*');
  const names = quoteSome(sheets.map(({ name }) => name));
  const matches = matching(sheets, source.sheet ?? '*');
  if (matches.length === 0)
    throw new MisfitError(`it has no sheet ${quote(source.sheet ?? '*')}, only ${names}; check the key sheet`);
  const style = { delimiter: source.csv.delimiter ?? ',', decimal: source.format.decimal, limit };
  const [tables, prose]: InnerFile[][] = [[], []];
  const skipped: string[] = [];
  for (const { name: sheet, isHidden, read } of matches) {
    const name = sheetPath(workbook, sheet);
    if (mayLeaveOut && (isHidden || ABOUT_THE_DATA.test(sheet))) {
      skipped.push(isHidden ? `${name} (hidden)` : name);
      continue;
    }
    await about(`sheet ${quote(sheet)}`, async () => {
      const notes: string[] = [];
      const { start, bytes } = await peek(read({ ...style, note: (text) => notes.push(text) }), MAX_NOTE_BYTES);
      if (start.length === 0) return;
      const staged = { ...(await container.copy(bytes)), notes, within: { container: workbook, sheet } };
      (isProse(start, source) ? prose : tables).push({ name, staged });
    });
    // Mappings that are meant for one table would take the rows of another for its own.
    if (tables.length > 1 && source.sheet === undefined && !source.auto) {
      throw new MisfitError(
        `it has several sheets: ${names}; name this source's with the key sheet, or write sheet: "*" for all of them`,
      );
    }
  }
  if (tables.length > 0) return { files: tables, skipped: [...skipped, ...prose.map(({ name }) => name)] };
  // Each is then refused for what its header lacks.
  if (prose.length > 0) return { files: prose, skipped };
  throw new MisfitError(
    `no sheet that is read has a value; it has ${names}, of which the key sheet can name a hidden one`,
  );
}

function matching(sheets: readonly Sheet[], pattern: string): Sheet[] {
  const fold = (name: string): string => name.trim().normalize('NFC').toLowerCase().replaceAll('/', '_');
  const exact = sheets.filter(({ name }) => name === pattern);
  return exact.length > 0 ? exact : sheets.filter(({ name }) => matchesWildcard(fold(pattern), fold(name)));
}

/** Whether a sheet is a few lines of text, each alone in its row, and none of them a header that the source can use. */
function isProse(text: Buffer, source: Source): boolean {
  if (text.length >= MAX_NOTE_BYTES) return false;
  const dialect = dialectOf(sheetCsvSettings(source.csv, true), source.csv.delimiter ?? ',');
  const rows = scannedRecords(text, true, dialect, MAX_NOTE_BYTES).map(({ cells }) => cells);
  const fits = (cells: readonly string[]): boolean =>
    source.auto
      ? formOf(cells, source) !== undefined
      : missingColumns(mappedColumns(source.mappings), cells).length === 0;
  const isAlone = (cells: readonly string[]): boolean => cells.filter((cell) => cell !== '').length < 2;
  return (
    rows.every((cells) => isAlone(cells) && !fits(cells)) && rows.some((cells) => /\S \S+ \S/.test(cells.join('')))
  );
}
