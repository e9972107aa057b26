export const FORMATS = ['csv', 'jsonl', 'json', 'xml', 'parquet', 'thrift'] as const;
export type FormatName = (typeof FORMATS)[number];

/** How a source's bytes become records. */
export interface Input {
  /** Absent: each file's extension decides. */
  readonly fileFormat?: FormatName;
  readonly csv: CsvSettings;
  readonly header?: HeaderSettings;
  readonly json?: JsonSettings;
  readonly xml?: XmlSettings;
  readonly thrift?: ThriftSettings;
  readonly columns?: readonly DeclaredColumn[];
  /** The character encoding of text. Absent: UTF-8, or UTF-16 after its BOM. */
  readonly encoding?: string;
  /** The most rows read from each file, bad ones included. A header is no row. */
  readonly limit?: number;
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

export interface JsonSettings {
  /** The keys that lead to the array of rows. Empty for the root. */
  readonly rowsPath?: readonly string[];
  /** Dotted paths, by column. */
  readonly columnsMap: Readonly<Record<string, string>>;
}

export interface XmlSettings {
  /** The elements from the root to a row, where `*` is any. */
  readonly rowsPath: readonly string[];
  /** Absent: both. */
  readonly style?: 'elements' | 'attributes';
}

export interface ThriftSettings {
  /** Field ids, by column. */
  readonly columnsMap: Readonly<Record<string, number>>;
}

export interface CsvSettings {
  /** Of any length. Absent: a comma, or the common delimiter under which the header fits. */
  readonly delimiter?: string;
  readonly comment?: string;
  readonly withHeader: boolean;
  readonly lazyQuotes: boolean;
  /** False makes every quote plain text. */
  readonly quotes: boolean;
  /** A backslash makes the next character text, and `\n`, `\r`, `\t` and `\0` are control characters. */
  readonly backslashEscapes: boolean;
  /** The lossless form that export writes: no quoting, backslash escapes, and markers such as `\N` for NULL. */
  readonly escaped: boolean;
  /** Drops the spaces around each cell. */
  readonly trim: boolean;
  readonly maxRecordBytes: number;
}
