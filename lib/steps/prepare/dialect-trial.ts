import { LF } from '../../base/bytes.ts';
import { quote } from '../../base/quote.ts';
import type { Column, Source } from '../../config/model.ts';
import { type SampleRecord, sampleRecords, scannedRecords, usualWidth } from '../../formats/csv/sample.ts';
import type { Dialect } from '../../formats/csv/scanner.ts';
import { dialectOf } from '../../formats/table.ts';
import { mappedColumns, missingColumns } from '../../mapping/columns.ts';
import { chooseHeader, type HeaderChoice } from './header-line.ts';
import { isFilled } from './line-kinds.ts';

/** The sample as one delimiter cuts it. */
export interface DialectTrial extends HeaderChoice {
  readonly delimiter: string;
  readonly padding?: Padding;
  readonly records: readonly SampleRecord[];
  /** The share of rows that fit. */
  readonly fit: number;
}

/** Spaces that only lay a file out: one after each delimiter, or as many as line its columns up. */
export type Padding = 'spaced' | 'lined-up';

export const COMMON_DELIMITERS = [',', ';', '\t', '|'];
const SAMPLE_RECORDS = 100;
/** Enough for a file that starts plainly. A job may have thousands. */
const GLANCE_RECORDS = 8;
const GLANCE_BYTES = 2048;
/** One that is part of a number or of prose. */
const COMMA_IN_VALUE = /(?<=\d),(?=\d)|, /g;

/** A file's first lines under the delimiter that fits them best. */
export function chooseDelimiter(text: Buffer, isWholeFile: boolean, source: Source): DialectTrial {
  const { csv } = source;
  const columns = mappedColumns(source.mappings);
  const read = (delimiter: string, count: number = SAMPLE_RECORDS, padding?: Padding): DialectTrial => {
    const dialect = paddedDialect(csv, delimiter, padding);
    const sample = count === GLANCE_RECORDS ? firstRecords : sampleRecords;
    const records = sample(text, isWholeFile, dialect, count + (csv.headerLine ?? 0));
    return csv.withHeader ? withHeader(delimiter, records, source, columns) : headerless(delimiter, records, columns);
  };
  const glance = read(csv.delimiter ?? ',', GLANCE_RECORDS);
  const best = isPlain(glance, source) ? glance : bestTrial(read, source);
  if (csv.delimiter !== undefined || !csv.withHeader) return best;
  const padded = (delimiter: string, padding: Padding): DialectTrial => ({
    ...read(delimiter, SAMPLE_RECORDS, padding),
    padding,
  });
  if (best.header < 0) {
    // A space before a quote makes the quotes part of the name.
    const spaced = bestTrial((delimiter) => padded(delimiter, 'spaced'), source);
    return spaced.header < 0 ? best : spaced;
  }
  if (!csv.trim && !csv.escaped && isLinedUp(best)) return padded(best.delimiter, 'lined-up');
  return hasSpacedHeader(best) ? padded(best.delimiter, 'spaced') : best;
}

/** Scanning copies its text, so it tries a little of that first. */
function firstRecords(text: Buffer, isFinal: boolean, dialect: Dialect, count: number): SampleRecord[] {
  const start = text.subarray(0, text.lastIndexOf(LF, GLANCE_BYTES) + 1);
  const records = scannedRecords(start, false, dialect, count);
  return records.length === count && records.every(({ isWhole }) => isWhole)
    ? records
    : scannedRecords(text, isFinal, dialect, count);
}

export function paddedDialect(csv: Source['csv'], delimiter: string, padding?: Padding): Dialect {
  const dialect = dialectOf(csv, delimiter);
  return padding === undefined ? dialect : { ...dialect, [padding === 'spaced' ? 'isSpaced' : 'trim']: true };
}

function isPlain({ records, header, doubt, fit }: DialectTrial, { csv }: Source): boolean {
  const cells = records[0]?.cells ?? [];
  if (fit < 1 || doubt || header > 0 || cells.length < 2) return false;
  return csv.withHeader ? cells.every(isFilled) : csv.delimiter !== undefined || !/[;\t|]/.test(cells.join());
}

/** A comma, unless the file clearly reads better with another common delimiter. */
function bestTrial(read: (delimiter: string) => DialectTrial, source: Source): DialectTrial {
  if (source.csv.delimiter !== undefined) return read(source.csv.delimiter);
  const comma = read(',');
  const isSplit = ({ records, header }: DialectTrial): boolean =>
    (header >= 0 || source.csv.withHeader ? (records[Math.max(header, 0)]?.cells.length ?? 0) : usualWidth(records)) >
    1;
  if (comma.fit === 1 && comma.header === 0 && isSplit(comma)) return comma;
  const others = COMMON_DELIMITERS.slice(1)
    .map((delimiter) => read(delimiter))
    .filter(isSplit);
  if (!source.csv.withHeader) return bestHeaderless(comma, others);
  const found = [...(isSplit(comma) ? [comma] : []), ...others].filter((trial) => trial.header >= 0);
  // A trial that took another's header for a title would take a row for its own header, and lose that row.
  const isByIndex = !source.auto && mappedColumns(source.mappings).every((column) => typeof column === 'number');
  const lineOf = ({ records, header }: DialectTrial): number => (isByIndex ? records[header].line : 0);
  const first = found.filter((trial) => found.every((other) => lineOf(trial) <= lineOf(other)));
  if (first.length > 0) return first.reduce((best, next) => (next.fit > best.fit ? next : best));
  const width = (trial: DialectTrial): number => usualWidth(trial.records);
  return comma.header >= 0 ? comma : others.reduce((best, next) => (width(next) > width(best) ? next : best), comma);
}

/** Where commas fit as well as another delimiter, the one that stands inside values is not it. */
function bestHeaderless(comma: DialectTrial, others: readonly DialectTrial[]): DialectTrial {
  const fitting = others.filter(({ fit }) => fit > 0.5 && fit >= comma.fit);
  if (fitting.length === 0) return comma;
  const [other, third] = fitting.toSorted((a, b) => b.fit - a.fit);
  const doubted = (first: DialectTrial, second: DialectTrial): DialectTrial => ({
    ...first,
    doubt: `its lines split as well at ${quote(first.delimiter)} as at ${quote(second.delimiter)}; set csv.delimiter to the right one`,
  });
  const taken = third?.fit === other.fit && other.delimiter !== '\t' ? doubted(other, third) : other;
  if (comma.fit <= 0.5) return taken;
  const rows = other.records.map(({ cells }) => cells);
  const areInValues = rows.flat().every((cell) => !cell.replace(COMMA_IN_VALUE, '').includes(','));
  const comesFirst = rows.every(([first]) => !first.includes(','));
  const hasCommas = usualWidth(comma.records) > 1;
  if (comesFirst && areInValues && (hasCommas || other.delimiter === '\t' || other.fit > comma.fit)) return taken;
  return comesFirst || areInValues ? doubted(comma, other) : comma;
}

/** People type a space after each comma. The header alone decides, so that no row changes how another is read. */
function hasSpacedHeader({ records, header }: DialectTrial): boolean {
  const later = records[header]?.cells.slice(1) ?? [];
  return later.length > 0 && later.every((cell) => /^ \S(.*\S)?$/.test(cell));
}

/** Spaces fill out names and cells alike, so that most cells are as wide as their column's name. */
function isLinedUp({ records, header }: DialectTrial): boolean {
  const isFilledOut = (cell: string): boolean => /^ {2}| $/.test(cell);
  // Nothing need fill out the end of a line.
  const names = records[header].cells.slice(0, -1);
  const rows = records.slice(header + 1).filter((row) => row.cells.filter(isFilled).length > 1);
  const cells = rows.flatMap((row) => [...row.cells.slice(0, -1).entries()]);
  const asWide = cells.filter(([at, cell]) => cell.length === names[at]?.length);
  return names.some(isFilledOut) && asWide.length > cells.length / 2 && asWide.some(([, cell]) => isFilledOut(cell));
}

function withHeader(
  delimiter: string,
  records: readonly SampleRecord[],
  source: Source,
  columns: readonly Column[],
): DialectTrial {
  const choice = chooseHeader(records, source);
  if (choice.header < 0) return { delimiter, records, ...choice, fit: 0 };
  const rows = records.slice(choice.header + 1);
  const { cells } = records[choice.header];
  const width = choice.isShort ? cells.length + 1 : rowWidth(cells, rows, columns);
  const fit = rows.length === 0 ? 1 : rows.filter((row) => row.cells.length === width).length / rows.length;
  return { delimiter, records, ...choice, fit };
}

function headerless(delimiter: string, records: readonly SampleRecord[], columns: readonly Column[]): DialectTrial {
  const width = usualWidth(records);
  const fitting = records.filter(
    ({ cells, isWhole }) => isWhole && cells.length === width && missingColumns(columns, cells).length === 0,
  );
  return { delimiter, records, header: -1, fit: fitting.length / Math.max(records.length, 1) };
}

/** The header's width, unless only the header, or only the rows, end in a delimiter. */
export function rowWidth(header: readonly string[], rows: readonly SampleRecord[], columns: readonly Column[]): number {
  const width = header.length;
  const usual = usualWidth(rows);
  // One such row could be an unquoted delimiter before an empty last cell. It takes a habit to tell them apart.
  const trailing = rows.filter((row) => row.cells.length === width + 1 && row.cells[width] === '').length;
  if (trailing > 1 && !rows.some((row) => row.cells.length === width) && usual === width + 1) return usual;
  const endsBare = header.at(-1)?.trim() === '' && !columns.includes(width - 1);
  return endsBare && usual === width - 1 && usual > 0 ? usual : width;
}
