import { bomLength, QUOTE, wholeLines } from '../../base/bytes.ts';
import { quote } from '../../base/quote.ts';
import type { Column, Source } from '../../config/model.ts';
import { isRule } from '../../formats/csv/non-rows.ts';
import { type SampleRecord, sampleRecords, usualWidth } from '../../formats/csv/sample.ts';
import { type DataBounds, dialectOf, rowsFrom, type Table } from '../../formats/table.ts';
import { hasOwnIds } from '../../mapping/auto/describe.ts';
import { findName, mappedColumns, missingColumns } from '../../mapping/columns.ts';
import { indexContradiction } from '../../mapping/header-names.ts';
import type { HeaderProblem, MappedTable } from '../../mapping/mapped-table.ts';
import { explainHeaderProblem, mapTable, showHeader } from '../../mapping/mapped-table.ts';
import { COMMON_DELIMITERS, chooseDelimiter, type DialectTrial, paddedDialect, rowWidth } from './dialect-trial.ts';
import { MAX_TITLE_RECORDS, namesOf, unexpectedHeader } from './header-line.ts';
import { isFilled } from './line-kinds.ts';

/** How one file is read: its table, which it may share with others, and where its own data lies. */
export interface Reading {
  readonly table: MappedTable;
  readonly bounds: DataBounds;
  readonly warnings: readonly string[];
}

/** The start of a file, after any BOM. */
interface Head {
  readonly text: Buffer;
  /** Where `text` starts in the file. */
  readonly offset: number;
  readonly isWholeFile: boolean;
  readonly fileName: string;
  /** Fail data has no titles, and its rows are all odd ones, which say nothing of its header. */
  readonly isRepair: boolean;
}

const DECLARED_SAMPLE_RECORDS = 20;
const PADDING_NOTES = {
  spaced: 'As in its header, a space after a delimiter is read as part of it. Set csv.delimiter to keep it.',
  'lined-up': 'Its columns are lined up, so the spaces around its cells are dropped. Set csv.delimiter to keep them.',
};

/** Reads the start of a CSV file. Its names may be declared or normalized, and it may have a second header row. */
export function readCsv(
  sample: Buffer,
  isWholeFile: boolean,
  source: Source,
  fileName: string,
  isRepair: boolean = false,
): Reading | string {
  const lines = isWholeFile ? sample : wholeLines(sample);
  const offset = bomLength(lines);
  const head = { text: lines.subarray(offset), offset, isWholeFile, fileName, isRepair };
  const declared = source.header?.isDeclared ? readDeclared(head, source) : undefined;
  if (declared) return declared;
  const trial = chooseDelimiter(head.text, isWholeFile, isRepair ? withNoTitles(source) : source);
  if (trial.doubt) return trial.doubt;
  const hasHeader = source.csv.withHeader && !(trial.records.length === 0 && isWholeFile);
  const reading = hasHeader ? readWithHeader(head, trial, source) : readHeaderless(head, trial, source);
  const isGuessed = source.csv.delimiter === undefined && trial.delimiter !== ',';
  return withNotes(reading, [
    isGuessed && `Its cells are separated by ${quote(trial.delimiter)}.`,
    trial.padding && PADDING_NOTES[trial.padding],
  ]);
}

function withNoTitles(source: Source): Source {
  const isFound = source.auto || mappedColumns(source.mappings).some((column) => typeof column === 'string');
  const headerLine = source.csv.withHeader && !isFound ? 1 : undefined;
  return { ...source, csv: { ...source.csv, headerLine } };
}

function withNotes(reading: Reading | string, notes: readonly (string | false | undefined)[]): Reading | string {
  const added = notes.filter((note) => typeof note === 'string');
  if (typeof reading === 'string' || added.length === 0) return reading;
  return { ...reading, bounds: { ...reading.bounds, notes: [...added, ...(reading.bounds.notes ?? [])] } };
}

/** Undefined if the file has a header after all. */
function readDeclared(head: Head, source: Source): Reading | string | undefined {
  const { csv, columns = [] } = source;
  const header = columns.map(({ name }) => name);
  const trials = (csv.delimiter === undefined ? COMMON_DELIMITERS : [csv.delimiter]).map((delimiter) => {
    const dialect = dialectOf(csv, delimiter);
    const records = sampleRecords(head.text, head.isWholeFile, dialect, DECLARED_SAMPLE_RECORDS);
    return { dialect, records, fitting: records.filter(({ cells }) => cells.length === header.length).length };
  });
  const { dialect, records } = trials.reduce((best, next) => (next.fitting > best.fitting ? next : best));
  if (header.every((name) => findName(name, records[0]?.cells ?? []) >= 0)) return undefined;
  return mapped({ dialect, header, width: header.length }, rowsFrom(head.offset), source, head.fileName);
}

/** `line` is the header's, if its names are as the file has them. */
function mapped(table: Table, bounds: DataBounds, source: Source, fileName: string, line?: number): Reading | string {
  const result = mapTable({ ...table, maxWidth: source.columnCount }, source, fileName);
  const place = line === undefined ? undefined : { line, delimiter: table.dialect.delimiter };
  if ('problem' in result) return explainHeaderProblem(result, table.header ?? [], source, place);
  const { warning, ...rest } = result;
  return { table: rest, bounds, warnings: warning ? [warning] : [] };
}

function readHeaderless(head: Head, { delimiter, records }: DialectTrial, source: Source): Reading | string {
  const { csv, mappings, format, columnCount } = source;
  const problem = head.isRepair ? undefined : unexpectedHeader(records, source);
  if (problem) return problem;
  const columns = mappedColumns(mappings);
  const rows = records.filter(({ isWhole, cells }) => isWhole && missingColumns(columns, cells).length === 0);
  // A filter or a function may tell apart rows of several kinds, each with a width of its own.
  const hasKinds = mappings.some((mapping) => mapping.filter !== undefined || mapping.function);
  const isMixed = hasKinds && records.some(({ cells }) => cells.length !== records[0].cells.length);
  const hasUsualWidth = (columnCount === undefined && !csv.withHeader && !isMixed) || undefined;
  const maxWidth = hasUsualWidth && rows.length > 0 ? usualWidth(rows) : columnCount;
  const table = {
    dialect: dialectOf(csv, delimiter),
    maxWidth,
    hasUsualWidth,
    isEmpty: csv.withHeader,
    mappings,
    format,
  };
  return { table, bounds: rowsFrom(head.offset), warnings: [] };
}

function readWithHeader(head: Head, trial: DialectTrial, source: Source): Reading | string {
  const { delimiter, padding, records, header: at, isShort } = trial;
  if (at < 0) return whyNoHeader(trial, source);
  const found = records[at];
  const { line } = found;
  const dialect = paddedDialect(source.csv, delimiter, padding);
  const last = endOfHeader(head, trial, source);
  if (typeof last === 'string') return last;
  const rows = records.slice(last + 1);
  const header = [...(isShort ? [''] : []), ...namesOf(found, source)];
  const width = rowWidth(isShort ? header : found.cells, rows, mappedColumns(source.mappings));
  const { columnCount } = source;
  if (columnCount !== undefined && columnCount !== width && columnCount !== header.length) {
    return `the config states ${columnCount} columns, and ${showHeader(found.cells, { line, delimiter })}; correct the count or the delimiter`;
  }
  const areRowsNamed =
    rows.length > 1 && width === header.length && rows.every(({ cells }) => cells.length === width + 1);
  if (areRowsNamed && head.text[found.start] === QUOTE && !head.isRepair) {
    return `the header, on line ${line}, has one cell fewer than the rows, as when R writes row names; add the missing name, or write the file with row.names = FALSE`;
  }
  const contradiction = indexContradiction(header, source.mappings);
  if (contradiction) return contradiction;
  const bounds = {
    headerStart: head.offset + found.start,
    dataStart: head.offset + records[last].next,
    dataLine: records[last].nextLine,
    titleLines: records.slice(0, at).map((record) => record.line),
  };
  const shownLine = source.header?.normalizeNames ? undefined : line;
  const sized = dialect.unquotedCommas ? { ...dialect, width } : dialect;
  const reading = mapped({ dialect: sized, header, width }, bounds, source, head.fileName, shownLine);
  return withNotes(typeof reading === 'string' ? reading : withUnnamedColumns(reading, line, rows), [
    isShort && 'Its header has no cell over the first column.',
    isRule(records[last].cells) && `Line ${records[last].line} is a rule under the header, and is skipped.`,
  ]);
}

/** The last record before the rows: the header, its second row, or a rule under them. */
function endOfHeader(
  { text, isWholeFile }: Head,
  { records, header, delimiter }: DialectTrial,
  source: Source,
): number | string {
  let last = header;
  if (source.header?.hasMeta) {
    const meta = records[header + 1];
    if (!meta && !isWholeFile) return 'its second header row is longer than csv.maxRecordBytes allows';
    // A second row of nothing but delimiters gives no record.
    if (meta && !text.subarray(records[header].next, meta.start).includes(delimiter)) last++;
  }
  return isRule(records[last + 1]?.cells ?? []) && !source.csv.escaped ? last + 1 : last;
}

/** Where the header says what is loaded, the values of a column with no name would be lost. */
function withUnnamedColumns(reading: Reading, line: number, rows: readonly SampleRecord[]): Reading | string {
  const { header = [], form, mappings, width = 0 } = reading.table;
  if (!form && !mappings.some((mapping) => !mapping.props && !mapping.function)) return reading;
  const read = mappedColumns(mappings);
  const nameless = [...header.keys()].filter((at) => at < width && !isFilled(header[at]) && !read.includes(at));
  if (nameless.length === 0) return reading;
  const values = (at: number): string[] =>
    rows.flatMap(({ cells, isWhole }) => (isWhole && cells.length === width && isFilled(cells[at]) ? cells[at] : []));
  const hasIndex = nameless[0] === 0 && values(0).length > 0 && values(0).every((cell) => /^\d+$/.test(cell));
  const unnamed = nameless.slice(hasIndex ? 1 : 0);
  const lost = unnamed.find((at) => values(at).length > 0);
  if (lost !== undefined) {
    return `column ${lost + 1} has values, and the header on line ${line} gives it no name; name it, set csv.headerLine if another line is the header, or list the props to load`;
  }
  const table = unnamed.length > 0 ? { ...reading.table, unnamed } : reading.table;
  return withNotes({ ...reading, table }, [
    hasIndex && 'Its first column, with no name, numbers the rows and is not loaded.',
  ]);
}

function whyNoHeader({ records, delimiter }: DialectTrial, source: Source): string {
  const { headerLine } = source.csv;
  const candidates =
    headerLine === undefined
      ? records.slice(0, MAX_TITLE_RECORDS + 1)
      : records.filter(({ line }) => line >= headerLine).slice(0, 1);
  if (candidates.length === 0) {
    if (records.length > 0)
      return `csv.headerLine is ${headerLine}, and no such line is near the start of the file; correct it`;
    return 'no header ends within the largest record allowed; check the quotes, and csv.maxRecordBytes';
  }
  const explain = (problem: HeaderProblem, record: SampleRecord): string => {
    const place = source.header?.normalizeNames ? undefined : { line: record.line, delimiter };
    return explainHeaderProblem(problem, namesOf(record, source), source, place);
  };
  if (source.auto && !hasOwnIds(source)) {
    return explain(
      { problem: 'no-ids' },
      candidates.find(({ cells }) => cells.length === usualWidth(records)) ?? candidates[0],
    );
  }
  const missing = (record: SampleRecord): Column[] =>
    missingColumns(mappedColumns(source.mappings), namesOf(record, source));
  const nearest = candidates.reduce((best, next) => (missing(next).length < missing(best).length ? next : best));
  if (!nearest.isWhole)
    return `line ${nearest.line} cannot be the header, as its quotes do not pair up; mend them or, if its cells are not separated by ${quote(delimiter)}, set csv.delimiter`;
  return explain({ problem: 'missing', columns: missing(nearest) }, nearest);
}
