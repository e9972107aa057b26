import type { Column, Source } from '../../config/model.ts';
import { isRule } from '../../formats/csv/non-rows.ts';
import type { SampleRecord } from '../../formats/csv/sample.ts';
import { formOf, hasOwnIds } from '../../mapping/auto/describe.ts';
import { mappedColumns, missingColumns } from '../../mapping/columns.ts';
import { indexedNames, namesSpeltIn, spellsName } from '../../mapping/header-names.ts';
import { isFilled, RowPattern } from './line-kinds.ts';

export const MAX_TITLE_RECORDS = 20;
/** Titles seldom fill a table's columns, so more lines that do are its rows. */
const MOST_FULL_TITLES = 4;

/** Which of a sample's records is the header. */
export interface HeaderChoice {
  /** Its position, or -1. */
  readonly header: number;
  /** Why that cannot be trusted, and what settles it. */
  readonly doubt?: string;
  /** It has no cell over the first column, as in the tables that R writes. */
  readonly isShort?: boolean;
}

const NO_HEADER = 'set csv.withHeader to false if the file has none';

/** The names that a line gives, were it the header. */
export function namesOf({ cells }: SampleRecord, { header }: Source): readonly string[] {
  return header?.normalizeNames ? normalized(cells) : cells;
}

/** Finds the header among a file's first records. No line that may be a row is taken for it, or for a title. */
export function chooseHeader(records: readonly SampleRecord[], source: Source): HeaderChoice {
  const columns = mappedColumns(source.mappings);
  const { headerLine } = source.csv;
  const from = headerLine === undefined ? 0 : records.findIndex(({ line }) => line >= headerLine);
  const candidates = from < 0 ? [] : records.slice(from, from + 1 + (headerLine === undefined ? MAX_TITLE_RECORDS : 0));
  const find = (fits: (names: readonly string[], at: number) => boolean): number => {
    const found = candidates.findIndex((record, at) => record.isWhole && fits(namesOf(record, source), from + at));
    return found < 0 ? found : from + found;
  };
  const hasColumns = (names: readonly string[]): boolean => missingColumns(columns, names).length === 0;
  const judged = (choice: HeaderChoice): HeaderChoice =>
    choice.header <= 0 || headerLine !== undefined
      ? choice
      : { ...choice, doubt: titleDoubt(records, choice.header) ?? choice.doubt };

  const isRow = (at: number, isLoneWord: boolean): boolean =>
    headerLine === undefined && isAmidRows(records, at, isLoneWord) && !titleDoubt(records, at);
  const describes = (names: readonly string[], at: number): boolean => {
    const form = formOf(names, source);
    return form !== undefined && !isRow(at, form === 'named');
  };

  const described = source.auto ? find(describes) : -1;
  if (described >= 0 || (source.auto && !hasOwnIds(source))) return judged({ header: described });
  if (columns.some((column) => typeof column === 'string'))
    return judged({ header: find((names, at) => hasColumns(names) && !isRow(at, false)) });
  const short = find((names, at) => lacksFirstName(names, records.slice(at + 1), source));
  if (short >= 0) return judged({ header: short, isShort: true });
  if (headerLine !== undefined) return { header: find(hasColumns) };
  const first = find((names, at) => hasColumns(names) && !isTitle(records[at], records.slice(at + 1)));
  // With nothing to load, as when a config is drafted, no row can be lost.
  if (first < 0 || (source.mappings.length === 0 && !source.auto)) return { header: first };
  return judged(headerByIndex(records, first, source, columns));
}

/** Where no column is picked by name, only the look of the lines tells. `first` is the first that could be the header. */
function headerByIndex(
  records: readonly SampleRecord[],
  first: number,
  source: Source,
  columns: readonly Column[],
): HeaderChoice {
  const spelt = namesSpeltAt(records, source);
  const { cells, line } = records[first];
  const namesSome = indexedNames(source.mappings).some(({ name }) => cells.some((cell) => spellsName(cell, name)));
  if (namesSome || spelt(first) > 0) return { header: first };
  const after = first + (source.header?.hasMeta ? 2 : 1);
  const rows = new RowPattern(records.slice(after));
  const isCandidate = (record: SampleRecord, at: number): boolean =>
    at >= after && at <= MAX_TITLE_RECORDS && missingColumns(columns, record.cells).length === 0;
  const named = records.findIndex((record, at) => isCandidate(record, at) && record.isWhole && spelt(at) > 1);
  if (named >= 0) return { header: named };

  const rival = records.findIndex((record, at) => isCandidate(record, at) && rows.isCoveredBy(record));
  if (rival >= 0 && rival + 1 < records.length && records[rival].cells.join() !== cells.join()) {
    const below = new RowPattern(records.slice(rival + 1));
    const hasGaps = !below.isCoveredBy(records[first]);
    const isApart = followsBlankLine(records, rival);
    const looksNamed = spelt(rival) > 0 || below.isLikeNames(records[rival]);
    if (looksNamed && (isApart || (hasGaps && spelt(rival) > 0))) return { header: rival };
    const isRival = looksNamed
      ? hasGaps || (rival === after && (below.typedColumns > 1 || spelt(rival) > 0))
      : below.typedColumns === 0 && (hasGaps || (rival === after && isApart));
    if (isRival) return { header: first, doubt: eitherLine(line, records[rival].line) };
  }

  const skipped = records
    .slice(0, first)
    .findLast(({ isWhole, cells }) => !isWhole || cells.filter(isFilled).length > 1);
  const isPlainlyHeader = rows.isLikeNames(records[first]) || followsBlankLine(records, first);
  const isRow = rows.isLikeRow(records[first]);
  if (skipped && !isRule(skipped.cells) && (isRow || !isPlainlyHeader)) {
    const flaw = skipped.isWhole ? 'it has too few cells for the mapping' : 'its quotes do not pair up';
    const doubt = `line ${skipped.line} may be the header, but ${flaw}; mend it or, if the header is line ${line}, set csv.headerLine to ${line}`;
    return { header: first, doubt };
  }
  if (!isRow) return { header: first };
  const doubt = `line ${line} would be the header, but it has numbers or dates like the rows below it; ${NO_HEADER}, or csv.headerLine to ${line} if that is it`;
  return { header: first, doubt };
}

/**
 * Whether a line that spells the wanted names is a row all the same, as one with Idaho's `ID` is. `isLoneWord` says
 * that no more than such a word speaks for it.
 */
function isAmidRows(records: readonly SampleRecord[], at: number, isLoneWord: boolean): boolean {
  const { cells } = records[at];
  const isAlike = (other: SampleRecord): boolean =>
    other.cells.length === cells.length && other.cells.filter(isFilled).length > Math.max(1, cells.length / 2);
  if (at === 0 || followsBlankLine(records, at) || !records.slice(0, at).every(isAlike)) return false;
  const sharesValue = (row: SampleRecord): boolean =>
    row.cells.join() !== cells.join() && cells.some((cell, column) => isFilled(cell) && cell === row.cells[column]);
  return records.slice(at + 1).some(sharesValue) || (isLoneWord && at > MOST_FULL_TITLES);
}

function eitherLine(first: number, second: number): string {
  return `line ${first} and line ${second} could each be the header; set csv.headerLine to the one that is`;
}

/** Why a line above the header may be a row, as when a file was sorted with its header. */
function titleDoubt(records: readonly SampleRecord[], header: number): string | undefined {
  const { cells, line } = records[header];
  const titles = records
    .slice(0, header)
    .filter((title) => title.cells.length === cells.length && !isRule(title.cells));
  const below = records.slice(header + 1);
  const rows = new RowPattern(below.length > 0 ? below : titles);
  const full = followsBlankLine(records, header) ? [] : titles.filter((title) => title.cells.every(isFilled));
  const isSorted = (spell: (text: string) => string): boolean =>
    records.every((record, at) => at === 0 || spell(records[at - 1].cells[0]) <= spell(record.cells[0]));
  const isShuffled =
    cells.length > 1 && full.length === header && (isSorted(String) || isSorted((text) => text.toLowerCase()));
  const row = titles.find((title) => rows.isLikeRow(title)) ?? (isShuffled ? full[0] : undefined);
  if (!row) return undefined;
  return `line ${row.line} looks like a row, but the header is below it, on line ${line}; move the header to the top or, if only titles are above it, set csv.headerLine to ${line}`;
}

/** Why a file that is read with no header seems to have one. */
export function unexpectedHeader(records: readonly SampleRecord[], source: Source): string | undefined {
  if (source.csv.headerLine === 0 || source.csv.escaped) return undefined;
  const columns = mappedColumns(source.mappings);
  const first = records.findIndex(({ cells }) => missingColumns(columns, cells).length === 0);
  const spelt = namesSpeltAt(records, source);
  // Further down, one such word may well be a value.
  const header = records.find((_, at) => at <= MAX_TITLE_RECORDS && spelt(at) > (at === first ? 0 : 1));
  if (!header) return undefined;
  return `line ${header.line} names the mapped columns, as a header does, but the config reads no header; set csv.withHeader to true or, if the line is a row, csv.headerLine to 0`;
}

function namesSpeltAt(records: readonly SampleRecord[], { mappings }: Source): (at: number) => number {
  const lines = records.map(({ cells }) => cells);
  return namesSpeltIn(lines, mappings);
}

/** Whether the rows have one cell more than these names, which match the mapping once they move one to the right. */
function lacksFirstName(names: readonly string[], rows: readonly SampleRecord[], { mappings }: Source): boolean {
  if (rows.filter(({ cells }) => cells.length === names.length + 1).length <= rows.length / 2) return false;
  const props = indexedNames(mappings);
  const matches = (shift: number): boolean =>
    props.some(({ name, column }) => spellsName(names[column - shift] ?? '', name));
  return matches(1) && !matches(0);
}

/** A spreadsheet pads a title with delimiters, which makes it as wide as a header. */
function isTitle({ cells }: SampleRecord, following: readonly SampleRecord[]): boolean {
  if (isRule(cells)) return true;
  if (cells.filter(isFilled).length > 1) return false;
  // A lone name over the second of two columns is how pandas heads a series.
  const least = isFilled(cells[0]) ? 1 : 2;
  return following.filter((next) => next.cells.findLastIndex(isFilled) >= least).length > following.length / 2;
}

/** In a file with a blank line after every row, it says nothing. */
function followsBlankLine(records: readonly SampleRecord[], at: number): boolean {
  const hasGap = (each: number): boolean => each > 0 && (records[each]?.line ?? 0) > records[each - 1].nextLine;
  return hasGap(at) && !hasGap(at + 1);
}

function normalized(header: readonly string[]): string[] {
  const taken = new Set<string>();
  return header.map((cell, at) => {
    const plain =
      cell
        .trim()
        .normalize('NFC')
        .toLowerCase()
        .replace(/[^\p{L}\p{M}\p{N}]/gu, '_') || `col_${at}`;
    let name = plain;
    for (let copy = 2; taken.has(name); copy++) name = `${plain}_${copy}`;
    taken.add(name);
    return name;
  });
}
