import type { Source } from '../../../config/model.ts';
import { sampleRecords, usualWidth } from '../../../formats/csv/sample.ts';
import { type DataBounds, rowsFrom, type Table } from '../../../formats/table.ts';
import { derive, formOf } from '../../../mapping/auto/describe.ts';
import type { Description } from '../../../mapping/auto/description.ts';
import { type FolderColumns, folderColumnsOf } from '../../../mapping/folder-columns.ts';
import { columnType, widerType } from '../../../mapping/infer/column-type.ts';
import { addValue, emptyValues } from '../../../mapping/infer/value-profile.ts';
import type { InputFile } from '../../../steps/plan.ts';
import { NEEDS_STAGING, readingOf } from '../../../steps/prepare/reading.ts';
import type { InputPlace } from '../../../steps/shared/input-bytes.ts';
import { tableOfRecords } from '../../../steps/stage/staging.ts';
import { parseColumnName } from '../names.ts';
import type { ConfigBlock } from '../tables.ts';
import { type Cells, type ColumnCells, readCells } from './cells.ts';
import { type Codes, codeOf, distinctIn } from './codes.ts';
import { layoutOf } from './dialect.ts';
import { csvSettings, sharedMark } from './settings.ts';

export interface FileSample {
  /** From the current folder. */
  readonly path: string;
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

/** The start of a file, as UTF-8 CSV. It ends with a whole line. */
interface Head {
  readonly place: InputPlace;
  readonly file: InputFile;
  readonly source: Source;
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

/** Throws why the file is no table. */
export async function sampleOf(given: Head, budget: Budget): Promise<FileSample> {
  const records = given.file.staged?.records;
  if (records) return sampleWith(given, { table: tableOfRecords(records), bounds: rowsFrom(0) }, budget).sample;
  const layout = layoutOf(given.bytes, given.file.name);
  const head = { ...given, source: { ...given.source, csv: { ...given.source.csv, ...layout } } };
  // A header that names no ids is still a header to draft from.
  const listed = { ...head.source, auto: undefined };
  const reading = await tableOf(head, head.source).catch(() => tableOf(head, listed));
  const headed = sampleWith(head, reading, budget);
  const isNamed = formOf(reading.table.header ?? [], head.source) !== undefined;
  const hasHeader = isNamed || isHeader(headed.cells, layout.delimiter !== undefined);
  if (hasHeader) return headed.sample;
  const doubt = 'the first row is a header. If it is data, write index in place of each column';
  if (hasHeader === undefined) return { ...headed.sample, doubts: [doubt] };
  const csv = { ...listed.csv, withHeader: false, headerLine: 0, delimiter: reading.table.dialect.delimiter };
  const { sample } = sampleWith(head, await tableOf(head, { ...listed, csv }), budget);
  return {
    ...sample,
    doubts: ['there is no header, as the first row looks like the others, so columns go by position'],
  };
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
  const headerLine = header && bounds.titleLines.length > 0 ? lineAt(bytes, bounds.headerStart) : undefined;
  const decimal = described ? sharedMark(cells.columns.map(({ spelling }) => spelling)) : undefined;
  const sample = {
    path: file.name,
    keys: file.staged?.records ? {} : { csv: { ...csvSettings(cells.table, headerLine), decimal } },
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
  if (fits.length > 0 || columns.every((column, at) => typeOf(header[at], column) !== 'string')) return false;
  const recurs = (name: string): boolean =>
    name !== '' && columns.some(({ codes }) => distinctIn(codes).includes(codeOf(Buffer.from(name))));
  const shapeOf = (text: string = ''): string => text.replace(/\d+/g, '0');
  const isLikeRow = (name: string, at: number): boolean =>
    /\d/.test(name) && shapeOf(name) === shapeOf(columns[at].profile.values?.examples.text);
  return isUnusual || header.some(recurs) || header.some(isLikeRow) ? false : undefined;
}

function lineAt(bytes: Buffer, offset: number): number {
  return bytes.toString('latin1', 0, offset).split(/\r*\n|\r/).length;
}
