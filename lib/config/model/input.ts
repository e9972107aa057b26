/** How a source's bytes become rows. A format that has settings adds them here, under its name, from its own folder. */
export interface Input {
  /** Absent: each file's extension decides. */
  readonly fileFormat?: string;
  readonly csv: CsvSettings;
  readonly header?: HeaderSettings;
  readonly columns?: readonly DeclaredColumn[];
  /** The character encoding of text. Absent: UTF-8, or UTF-16 after its BOM. */
  readonly encoding?: string;
  /** The most rows read from each file, bad ones included. A header is no row. */
  readonly limit?: number;
  /** The files that are read from an archive, as a path or a wildcard. Absent: all that hold data. */
  readonly member?: string;
  /** The sheets that are read from a workbook, as a name or a wildcard. Absent: all that are visible. */
  readonly sheet?: string;
}

export interface DeclaredColumn {
  readonly name: string;
  /** The property type that holds its values, spelt as DESCRIBE does. */
  readonly type: string;
}

/** Where a CSV file's column names come from, if not from its header as it stands. */
export interface HeaderSettings {
  /** The files have no header, and the declared columns stand in for one. */
  readonly isDeclared: boolean;
  /** A second header row follows the first. */
  readonly hasMeta: boolean;
  readonly normalizeNames: boolean;
}

export interface CsvSettings {
  /** Of any length. Absent: a comma, or the common delimiter under which the header fits. */
  readonly delimiter?: string;
  readonly comment?: string;
  readonly withHeader: boolean;
  /** The line on which the header is, whatever it and the lines above it look like. 0: no line is one. */
  readonly headerLine?: number;
  /** Whether a last row that is called a total, and is one, is skipped. Absent: it is, unless it has other text too. */
  readonly skipTotal?: boolean;
  /** Whether last lines that look like notes are skipped. Absent: they are. */
  readonly skipNotes?: boolean;
  readonly lazyQuotes: boolean;
  /** False makes every quote plain text. */
  readonly quotes: boolean;
  /** The config has `quotes: true` or the file's head has quoted cells, so a quoted cell may hold lines that look like rows. */
  readonly trustsQuotes?: boolean;
  /** In a quoted cell, `\"` is a quote and `\\` a backslash. Absent: so it is where only that fits the file. */
  readonly backslashQuotes?: boolean;
  /** A backslash makes the next character text, and `\n`, `\r`, `\t` and `\0` are control characters. */
  readonly backslashEscapes: boolean;
  /** The config has `backslashEscapes: false`, so a backslash is text whatever the file looks like. */
  readonly trustsBackslashes?: boolean;
  /** The lossless form that export writes: no quoting, backslash escapes, and markers such as `\N` for NULL. */
  readonly escaped: boolean;
  /** In a row with too many cells, a delimiter that has a space after it may be text. */
  readonly unquotedCommas?: boolean;
  /** Delimiters that follow one another count as one. It goes with `trim`. */
  readonly mergeDelimiters?: boolean;
  /** Drops the spaces around each cell. */
  readonly trim: boolean;
  readonly maxRecordBytes: number;
}

/** The path of a source whose bytes are piped in. */
export const STANDARD_INPUT = '-';

export function readsStandardInput({ path, remote }: { readonly path: string; readonly remote?: object }): boolean {
  return path === STANDARD_INPUT && remote === undefined;
}
