import { quote } from '../../../base/quote.ts';
import { readsStandardInput, type Source } from '../../../config/model.ts';
import { sampleRecords, usualWidth } from '../../../formats/csv/sample.ts';
import { type DataBounds, rowsFrom, type Table } from '../../../formats/table.ts';
import { derive, formOf } from '../../../mapping/auto/describe.ts';
import type { Description } from '../../../mapping/auto/description.ts';
import { positionsOf } from '../../../mapping/columns.ts';
import { type FolderColumns, folderColumnsOf } from '../../../mapping/folder-columns.ts';
import { columnType, widerType } from '../../../mapping/infer/column-type.ts';
import { addValue, emptyValues } from '../../../mapping/infer/value-profile.ts';
import type { InputFile } from '../../../steps/plan.ts';
import { NEEDS_STAGING, readingOf } from '../../../steps/prepare/reading.ts';
import type { InputPlace } from '../../../steps/shared/input-bytes.ts';
import { tableOfRecords, type Within } from '../../../steps/stage/staging.ts';
import { parseColumnName } from '../names.ts';
import type { ConfigBlock } from '../tables.ts';
import { type Cells, type ColumnCells, readCells } from './cells.ts';
import { type Codes, codeOf, includes } from './codes.ts';
import { layoutOf, unquotedCommaIn } from './dialect.ts';
import { csvSettings, sharedMark } from './settings.ts';

export interface FileSample {
  /** What a report would call it. */
  readonly path: string;
  /** Where it is, if in an archive or a workbook. */
  readonly within?: Within;
  readonly isPiped: boolean;
  readonly size: number;
  /** The keys of its source for whatever is not plain in how it is read. */
  readonly keys: ConfigBlock;
  readonly notes: readonly string[];
  /** What was guessed in reading it. */
  readonly doubts: readonly string[];
  /** Absent if its first row is data. */
  readonly header?: readonly string[];
  readonly columns: readonly ColumnCells[];
  readonly folders: FolderColumns;
  readonly rows: Codes;
  /** It has no rows but those. */
  readonly isWhole: boolean;
  /** Set if its header says how it maps. */
  readonly described?: Description;
}

export interface FileAt {
  readonly place: InputPlace;
  readonly file: InputFile;
  readonly source: Source;
}

/** The start of a file, as UTF-8 CSV. It ends with a whole line. */
interface Head extends FileAt {
  readonly bytes: Buffer;
  readonly isWhole: boolean;
}

interface Budget {
  readonly cells: number;
  readonly fewestRows: number;
}

interface TableAt {
  readonly table: Table;
  /** `size` is where a total or notes start. */
  readonly bounds: DataBounds & { readonly size?: number };
}

const WIDTH_RECORDS = 100;
const TEXT_BYTES = 64;

/** Throws why the file is no table. */
export async function sampleOf(given: Head, budget: Budget): Promise<FileSample> {
  const records = given.file.staged?.records;
  if (records) return recordSample(given, tableOfRecords(records), budget);
  if (/^[^\n\r]*\0/.test(given.bytes.toString('latin1', 0, TEXT_BYTES)))
    throw new Error('it is neither text nor of a known format');
  const layout = isSheet(given.file) ? {} : layoutOf(given.bytes, given.file.name);
  const head = { ...given, source: { ...given.source, csv: { ...given.source.csv, ...layout } } };
  // A header that names no ids is still a header to draft from.
  const listed = { ...head.source, auto: undefined };
  const found = await tableOf(head, head.source).catch(() => tableOf(head, listed));
  const { reading, doubts } = withUnquotedCommas(found, head.bytes);
  const headed = sampleWith(head, reading, budget);
  const isNamed = formOf(reading.table.header ?? [], head.source) !== undefined;
  const hasHeader = isNamed || isHeader(headed.cells, layout.delimiter !== undefined);
  if (hasHeader !== false && headed.cells.misfits > headed.cells.rows.length)
    throw new Error('most of its lines have another number of cells than its first, so it is no table');
  if (hasHeader) return { ...headed.sample, doubts };
  const doubt = 'the first row is a header. If it is data, write index in place of each column';
  if (hasHeader === undefined) return { ...headed.sample, doubts: [...doubts, doubt] };
  const csv = { ...listed.csv, withHeader: false, headerLine: 0, delimiter: reading.table.dialect.delimiter };
  const { sample } = sampleWith(head, await tableOf(head, { ...listed, csv }), budget);
  return {
    ...sample,
    doubts: ['there is no header, as the first row looks like the others, so columns go by position'],
  };
}

/** A file whose header is another file maps itself, so none of its rows is read. */
export function sampleUnder(headerFile: string, head: FileAt): FileSample {
  const unread = { keys: {}, doubts: [], columns: [], folders: {}, rows: new Float64Array(), isWhole: false };
  return { ...placeOf(head), ...unread, notes: [`Its header is in ${headerFile}.`], described: { mappings: [] } };
}

function placeOf({ file, source }: FileAt): Pick<FileSample, 'path' | 'within' | 'isPiped' | 'size'> {
  return { path: file.name, within: file.staged?.within, isPiped: readsStandardInput(source), size: file.size };
}

function recordSample(head: Head, table: Table, budget: Budget): FileSample {
  const { sample } = sampleWith(head, { table, bounds: rowsFrom(0) }, budget);
  const hasId = table.header?.some((name) => !name.includes('.') && parseColumnName(name).idWord !== undefined);
  if (sample.described || sample.rows.length > 1 || hasId || !/\.(json|xml)\b/i.test(head.file.name)) return sample;
  throw new Error(
    'it is no list of rows; if they lie deeper, add a source with their path in json.rowsField or xml.rows',
  );
}

/** Rows that are too wide by just their commas in text would else be rejected. */
function withUnquotedCommas(plain: TableAt, bytes: Buffer): { reading: TableAt; doubts: string[] } {
  const { table, bounds } = plain;
  const { dialect, width } = table;
  const example = width && unquotedCommaIn(bytes.subarray(bounds.dataStart, bounds.size), dialect, width);
  if (!example) return { reading: plain, doubts: [] };
  const reading = { ...plain, table: { ...table, dialect: { ...dialect, unquotedCommas: true, width } } };
  return { reading, doubts: [`some rows are too wide unless text such as ${quote(example)} is one cell, so it is`] };
}

async function tableOf({ place, file }: Head, source: Source): Promise<TableAt> {
  const reading = await readingOf(place, file, source, false);
  if (typeof reading === 'object') return reading;
  throw new Error(reading === NEEDS_STAGING ? 'it changed while it was read' : reading);
}

function sampleWith(head: Head, { table, bounds }: TableAt, budget: Budget): { sample: FileSample; cells: Cells } {
  const { file, source } = head;
  const { header } = table;
  const bytes = head.bytes.subarray(0, bounds.size);
  const width = header?.length ?? usualWidth(sampleRecords(bytes, true, table.dialect, WIDTH_RECORDS));
  if (width === 0) throw new Error('it is empty');
  const most = Math.min(source.limit ?? 0, Math.max(budget.fewestRows, Math.floor(budget.cells / width)));
  const cells = readCells(table, bounds, bytes, width, most);
  const form = header && formOf(header, source);
  const described = form && form !== 'named' ? derive(source, file.name, header) : undefined;
  if (typeof described === 'string') throw new Error(described);
  // A column with no name of its own is picked by index, and then nothing else may say that there is a header.
  const needsIndex = header?.some((name) => positionsOf(name, header).length > 1) && !described;
  const headerLine =
    header && (bounds.titleLines.length > 0 || needsIndex) ? lineAt(bytes, bounds.headerStart) : undefined;
  const decimal = described ? sharedMark(cells.columns.map(({ spelling }) => spelling)) : undefined;
  const sample = {
    ...placeOf(head),
    keys: file.staged?.records ? {} : { csv: { ...(!isSheet(file) && csvSettings(cells.table)), headerLine, decimal } },
    notes: [...(bounds.notes ?? []), ...cells.notes],
    doubts: [],
    header,
    columns: cells.columns,
    folders: folderColumnsOf(source, file.name, header),
    rows: cells.rows,
    isWhole: head.isWhole && !cells.isCut,
    described: described as Description | undefined,
  };
  return { sample, cells };
}

/** Undefined where nothing shows it. `isUnusual` is for the delimiters of files that seldom have a header. */
function isHeader({ table: { header = [] }, columns }: Cells, isUnusual: boolean): boolean | undefined {
  const typeOf = (text: string, { spelling }: ColumnCells, otherwise?: string): string => {
    const values = emptyValues();
    addValue(values, Buffer.from(text), spelling);
    return columnType({ values, otherwise }).type;
  };
  const fits = columns.flatMap((column, at) => {
    const { type } = columnType(column.profile);
    return type === 'string' ? [] : [widerType(type, typeOf(header[at], column, type)) !== 'string'];
  });
  if (fits.includes(false)) return true;
  if (header.some((name) => parseColumnName(name).idWord !== undefined && !/\d/.test(name))) return true;
  if (fits.length === 0 && header.some((name) => /^(name|title|label|description)$/i.test(name.trim()))) return true;
  if (fits.length > 0 || columns.every((column, at) => typeOf(header[at], column) !== 'string')) return false;
  const recurs = (name: string): boolean =>
    name !== '' && columns.some(({ codes }) => includes(codes, codeOf(Buffer.from(name))));
  // Codes such as `N262` and `S210` are alike whatever their letters.
  const shapeOf = (text: string): string =>
    /^[A-Z]+\d{2,}$/.test(text) ? text.replace(/[A-Z]/g, 'A').replace(/\d/g, '0') : '';
  const areAlike = (name: string, text: string = ''): boolean =>
    name.replace(/\d+/g, '0') === text.replace(/\d+/g, '0') ||
    (shapeOf(name) !== '' && shapeOf(name) === shapeOf(text));
  const isLikeRow = (name: string, at: number): boolean =>
    /\d/.test(name) && areAlike(name, columns[at].profile.values?.examples.text);
  return isUnusual || header.some(recurs) || header.some(isLikeRow) ? false : undefined;
}

/** It is staged in a dialect that no key changes. */
function isSheet({ staged }: InputFile): boolean {
  return staged?.within?.sheet !== undefined;
}

function lineAt(bytes: Buffer, offset: number): number {
  return bytes.toString('latin1', 0, offset).split(/\r*\n|\r/).length;
}
