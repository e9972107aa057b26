/** How a source's bytes become records. */
export interface Input {
  readonly csv: CsvSettings;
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
  /** Drops the spaces around each cell. */
  readonly trim: boolean;
  readonly maxRecordBytes: number;
}
