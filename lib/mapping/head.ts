import type { Column, Source } from '../config/model.ts';
import { BOM, wholeLines } from '../formats/bytes.ts';
import { Scanner } from '../formats/scanner.ts';
import { foldName, mappedColumns, positionsOf } from './columns.ts';
import { type Derived, derive, FORM_ADVICE, formOf } from './self/describe.ts';

/** How a file's rows are laid out. Files of one shape share their compiled mappings. */
export interface Shape extends Omit<Derived, 'warning'> {
  readonly delimiter: string;
  readonly header?: readonly string[];
  /** With a header, the cells that each row must have. */
  readonly width?: number;
}

/** What stands before a file's rows. */
export interface Head {
  readonly shape: Shape;
  /** The header ends where the rows start. */
  readonly headerStart: number;
  readonly dataStart: number;
  readonly dataLine: number;
  readonly titleLines: readonly number[];
  readonly warning?: string;
}

interface SampleRecord {
  readonly cells: readonly string[];
  readonly isWhole: boolean;
  readonly line: number;
  readonly start: number;
  readonly next: number;
  readonly nextLine: number;
}

/** One delimiter's reading of the sample. */
interface Reading {
  readonly delimiter: string;
  readonly records: readonly SampleRecord[];
  /** Where the header is among the records, or -1. */
  readonly header: number;
  /** The share of rows that fit. */
  readonly fit: number;
}

const COMMON_DELIMITERS = [',', ';', '\t', '|'];
const SAMPLE_RECORDS = 100;
const MAX_TITLE_RECORDS = 20;

/** Reads the start of a file, and returns its head or what is wrong with it. */
export function readHead(
  sample: Buffer,
  isWholeFile: boolean,
  source: Source,
  fileName: string = source.path,
): Head | string {
  const offset = sample.subarray(0, BOM.length).equals(BOM) ? BOM.length : 0;
  const text = (isWholeFile ? sample : wholeLines(sample)).subarray(offset);
  const columns = mappedColumns(source.mappings);
  const read = (delimiter: string): Reading => {
    const records = sampleRecords(text, isWholeFile, source, delimiter);
    return source.csv.withHeader
      ? withHeader(delimiter, records, source, columns)
      : headerless(delimiter, records, columns);
  };
  const reading = chooseReading(read, source);
  const { delimiter, records, header } = reading;

  if (!source.csv.withHeader || (records.length === 0 && isWholeFile)) {
    const warning = looksLikeHeader(records[0], source)
      ? 'its first row looks like a header and is read as data; set csv.withHeader to true if it is one'
      : undefined;
    const shape = { delimiter, ...(derive(source, fileName, undefined) as Derived) };
    return { shape, headerStart: offset, dataStart: offset, dataLine: 1, titleLines: [], warning };
  }
  if (header < 0) return whyNoHeader(reading, source, columns);
  const found = records[header];
  const twice = columns.find((column) => typeof column === 'string' && positionsOf(column, found.cells).length > 1);
  if (twice !== undefined) return `the header names "${twice}" more than once; rename one, or map it by index`;
  const width = rowWidth(found, records.slice(header + 1), columns);
  const { columnCount = width } = source;
  if (columnCount !== width && columnCount !== found.cells.length) {
    return `the config states ${columnCount} columns, and ${cellsOf(found, delimiter)}; correct the count or the delimiter`;
  }
  const derived = derive(source, fileName, found.cells);
  if (typeof derived === 'string') return `line ${found.line}: ${derived}`;
  const { warning, ...description } = derived;
  return {
    shape: { delimiter, header: found.cells, width, ...description },
    warning,
    headerStart: offset + found.start,
    dataStart: offset + found.next,
    dataLine: found.nextLine,
    titleLines: records.slice(0, header).map((record) => record.line),
  };
}

function sampleRecords(text: Buffer, isFinal: boolean, source: Source, delimiter: string): SampleRecord[] {
  const scanner = new Scanner({ ...source.csv, delimiter }).reset(Buffer.from(text), 1, isFinal);
  const records: SampleRecord[] = [];
  while (records.length < SAMPLE_RECORDS && scanner.next()) {
    const { line, start, position, nextLine } = scanner;
    // With no header, only the width of the later ones counts, and thousands of files make their texts costly.
    const cells = source.csv.withHeader || records.length === 0 ? scanner.texts() : Array<string>(scanner.cellCount);
    records.push({ cells, isWhole: !scanner.fault, line, start, next: position, nextLine });
  }
  return records;
}

/** A comma, unless the file clearly reads better with another common delimiter. */
function chooseReading(read: (delimiter: string) => Reading, source: Source): Reading {
  if (source.csv.delimiter !== undefined) return read(source.csv.delimiter);
  const comma = read(',');
  const isSplit = (reading: Reading): boolean => (reading.records[Math.max(reading.header, 0)]?.cells.length ?? 0) > 1;
  if (comma.fit === 1 && comma.header <= 0 && isSplit(comma)) return comma;
  const others = COMMON_DELIMITERS.slice(1).map(read).filter(isSplit);
  if (!source.csv.withHeader) {
    const fitting = others.filter((other) => other.fit > 0.5);
    return comma.fit <= 0.5 && fitting.length === 1 ? fitting[0] : comma;
  }
  const found = [...(isSplit(comma) ? [comma] : []), ...others].filter((reading) => reading.header >= 0);
  // A reading that took another's header for a title would take a row for its own header, and lose that row.
  const isByIndex = !source.auto && mappedColumns(source.mappings).every((column) => typeof column === 'number');
  const lineOf = ({ records, header }: Reading): number => (isByIndex ? records[header].line : 0);
  const first = found.filter((reading) => found.every((other) => lineOf(reading) <= lineOf(other)));
  if (first.length > 0) return first.reduce((best, next) => (next.fit > best.fit ? next : best));
  const width = (reading: Reading): number => usualWidth(reading.records);
  return comma.header >= 0 ? comma : others.reduce((best, next) => (width(next) > width(best) ? next : best), comma);
}

function findHeader(records: readonly SampleRecord[], source: Source, columns: readonly Column[]): number {
  const candidates = records.slice(0, MAX_TITLE_RECORDS + 1);
  const described = source.auto ? candidates.findIndex(({ cells, isWhole }) => isWhole && formOf(cells, source)) : -1;
  if (described >= 0 || (source.auto && !hasOwnIds(source))) return described;
  const byName = columns.some((column) => typeof column === 'string');
  return candidates.findIndex(
    (record, at) =>
      record.isWhole && lacking(record, columns).length === 0 && (byName || !isTitle(record, records.slice(at + 1))),
  );
}

/** Whether the config says where the ids are, so that a typed header need not. */
function hasOwnIds({ auto, mappings }: Source): boolean {
  return auto?.form === 'typed' && (mappings.length > 0 || auto.id !== undefined);
}

function withHeader(
  delimiter: string,
  records: readonly SampleRecord[],
  source: Source,
  columns: readonly Column[],
): Reading {
  const header = findHeader(records, source, columns);
  if (header < 0) return { delimiter, records, header, fit: 0 };
  const rows = records.slice(header + 1);
  const width = rowWidth(records[header], rows, columns);
  const fit = rows.length === 0 ? 1 : rows.filter((row) => row.cells.length === width).length / rows.length;
  return { delimiter, records, header, fit };
}

function headerless(delimiter: string, records: readonly SampleRecord[], columns: readonly Column[]): Reading {
  const width = usualWidth(records);
  const fitting = records.filter((record) => record.cells.length === width && lacking(record, columns).length === 0);
  return { delimiter, records, header: -1, fit: fitting.length / Math.max(records.length, 1) };
}

/** A spreadsheet pads a title with delimiters, which makes it as wide as a header. */
function isTitle(record: SampleRecord, following: readonly SampleRecord[]): boolean {
  const filled = (cells: readonly string[]): number => cells.findLastIndex((cell) => cell.trim() !== '') + 1;
  return filled(record.cells) === 1 && following.filter((next) => filled(next.cells) > 1).length > following.length / 2;
}

function lacking(record: SampleRecord, columns: readonly Column[]): Column[] {
  return columns.filter((column) =>
    typeof column === 'number' ? column >= record.cells.length : positionsOf(column, record.cells).length === 0,
  );
}

/** The header's width, unless only the header, or only the rows, end in a delimiter. */
function rowWidth(header: SampleRecord, rows: readonly SampleRecord[], columns: readonly Column[]): number {
  const width = header.cells.length;
  const usual = usualWidth(rows);
  // One such row could be an unquoted delimiter before an empty last cell. It takes a habit to tell them apart.
  const trailing = rows.filter((row) => row.cells.length === width + 1 && row.cells[width] === '').length;
  if (trailing > 1 && !rows.some((row) => row.cells.length === width) && usual === width + 1) return usual;
  const endsBare = header.cells.at(-1)?.trim() === '' && !columns.includes(width - 1);
  return endsBare && usual === width - 1 && usual > 0 ? usual : width;
}

function usualWidth(records: readonly SampleRecord[]): number {
  const counts = new Map<number, number>();
  for (const { cells } of records) counts.set(cells.length, (counts.get(cells.length) ?? 0) + 1);
  return [...counts].reduce((most, next) => (next[1] > most[1] ? next : most), [0, 0])[0];
}

function looksLikeHeader(first: SampleRecord | undefined, source: Source): boolean {
  const props = source.mappings.flatMap((mapping) => mapping.props ?? []);
  const named = props.filter(
    ({ name, column }) => typeof column === 'number' && foldName(first?.cells[column] ?? '') === foldName(name),
  );
  return named.length > props.length / 2;
}

function whyNoHeader({ records, delimiter }: Reading, source: Source, columns: readonly Column[]): string {
  const candidates = records.slice(0, MAX_TITLE_RECORDS + 1);
  if (candidates.length === 0) return 'no header ends within the largest record allowed; see csv.maxRecordBytes';
  if (source.auto && !hasOwnIds(source)) {
    const wanted = source.auto.form
      ? FORM_ADVICE[source.auto.form]
      : Object.values(FORM_ADVICE).reverse().join('; or ');
    const widest = candidates.find(({ cells }) => cells.length === usualWidth(records)) ?? candidates[0];
    return `no header says where the ids are: ${cellsOf(widest, delimiter)}. Name the columns ${wanted}, or list the tags or edges in a config`;
  }
  const nearest = candidates.reduce((best, next) =>
    lacking(next, columns).length < lacking(best, columns).length ? next : best,
  );
  if (!nearest.isWhole) return `line ${nearest.line} cannot be the header, as its quotes do not pair up`;
  const missing = lacking(nearest, columns).map((column) =>
    typeof column === 'number' ? `index ${column}` : JSON.stringify(column),
  );
  return `the header has no column ${missing.join(', ')}: ${cellsOf(nearest, delimiter)}; check the mapping, csv.delimiter and csv.withHeader`;
}

function cellsOf({ cells, line }: SampleRecord, delimiter: string): string {
  const shown = cells.slice(0, 30).map((cell) => JSON.stringify(cell.slice(0, 60)));
  return `split at ${JSON.stringify(delimiter)}, line ${line} has ${shown.join(', ')}`;
}
