import type { Input } from '../config/model.ts';

/**
 * One row of a structured file. Every format gives its rows as JSON, so one piece of code picks the columns, and
 * what is rejected can go back in as JSON Lines.
 */
export interface JsonRow {
  /** An object or an array. Only a file's own line may hold a line end, which is then its last. */
  readonly json: Buffer;
  /** The line on which it starts or, where there are no lines, its number. */
  readonly line: number;
  /** Why it is a bad row, if the format can tell. */
  readonly fault?: string;
  /** What the file has, where `json` is made of that. It is what the user gets back. */
  readonly original?: Buffer;
}

/** Any will do. A `LineBlock` or `CellRows` is staged far faster, without being taken row by row. */
export type RowBatch = Iterable<JsonRow>;

/** Among the wanted paths, it stands for a digest of the whole row. */
export const WHOLE_ROW = '@row';

export interface ReadOptions {
  readonly input: Input;
  /** The dotted paths that are read. A format may leave out the rest, unless `wantsAll`. */
  readonly paths: readonly string[];
  readonly wantsAll: boolean;
  /** The paths whose bytes are encoded on the way, and so need not be text. */
  readonly binaryPaths?: readonly string[];
  /** Types are to be inferred, and the format tells strings from other values. */
  readonly keepsStrings?: boolean;
}

export type Format = StreamFormat | IndexedFormat;

/** A format that is read from its start to its end. */
export interface StreamFormat {
  /** Text reaches `read` as UTF-8 with no BOM. */
  readonly isText: boolean;
  /** Its rows are pieces of the file's text, so fail data can be in the file's encoding. */
  readonly keepsOwnText?: boolean;
  /** Every value is a string, whatever it stands for. */
  readonly isUntyped?: boolean;
  /** The encoding that a file's first bytes declare. */
  declaredEncoding?(start: Buffer): string | undefined;
  read(bytes: AsyncIterable<Buffer>, reading: ReadOptions): AsyncIterable<RowBatch>;
  /** Reads a message that is one row. */
  readMessage?(message: Buffer, reading: ReadOptions): Omit<JsonRow, 'line'>;
}

/** A format with an index, whose parts can be read apart. */
export interface IndexedFormat {
  open(file: RandomAccess, reading: ReadOptions): Promise<IndexedFile>;
}

export interface RandomAccess {
  readonly size: number;
  read(start: number, end: number): Promise<Buffer>;
}

export interface IndexedFile {
  /** The keys of its rows, and the property type that holds each one's values. */
  readonly types: ReadonlyMap<string, string>;
  readonly parts: readonly { readonly rows: number; readonly bytes: number }[];
  read(part: number): AsyncIterable<RowBatch>;
}

/** The file cannot be read on. The message says why and what to do, and leaves out the file's name. */
export class FormatError extends Error {
  override readonly name = 'FormatError';
}

/** The file may be sound, and the config does not fit it. */
export class MisfitError extends FormatError {}

/** The deepest that values may nest. */
export const MAX_DEPTH = 100;
export const TOO_DEEP = `values nest more than ${MAX_DEPTH} deep`;

/** A row is held whole to be rejected, so past this there is no going on. */
export const MAX_ROW_BYTES = 64 * 1024 * 1024;

export function rowTooLarge(where: string, advice: string): FormatError {
  return new FormatError(`${where} is longer than 64 MiB; ${advice}`);
}
