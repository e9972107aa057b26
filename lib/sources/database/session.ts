/** A row as the server spells it. No value passes through a JavaScript number or date. */
export type Row = readonly (string | null)[];

export interface Column {
  readonly name: string;
  /** How its text is spelt. `bytes` are hex digits, and a `single` is a 32-bit float with a double's digits. */
  readonly kind: 'text' | 'number' | 'single' | 'bool' | 'moment' | 'bytes' | 'json';
  /** The property type that holds its values. */
  readonly type: string;
  /** The type that it needs instead if some value does not fit. */
  readonly wider?: { readonly type: string; isNeededBy(text: string): boolean };
  /** Its moments are in UTC, and do not say so. */
  readonly isUtc?: boolean;
  /** The SQL that gives a value of it in that spelling, where the server's own is another. */
  spell?(expression: string): string;
  /** The reverse, for a quoted literal. */
  parse?(literal: string): string;
}

export interface TableName {
  readonly schema: string;
  readonly name: string;
}

export interface ListedTable extends TableName {
  /** Its name alone finds it. */
  readonly isVisible: boolean;
  readonly isView: boolean;
  /** Another table has all its rows and columns, as a partitioned table has a partition's. */
  readonly isPart: boolean;
  /** The server, or an extension, keeps it for itself. */
  readonly isInternal: boolean;
  /** Its storage engine, if that has no snapshots. */
  readonly engineWithoutSnapshots?: string;
  /** Row-level security hides some of its rows from this user. */
  readonly hidesRows?: boolean;
}

export interface CatalogColumn {
  readonly name: string;
  readonly isNullable: boolean;
  /** Its values equal some that are spelt otherwise, as in another letter case. */
  readonly matchesOtherSpellings: boolean;
}

export interface UniqueKey {
  readonly columns: readonly string[];
  readonly isPrimary: boolean;
}

export interface ForeignKey {
  readonly columns: readonly string[];
  readonly target: TableName;
  readonly targetColumns: readonly string[];
}

/** What a database says of its own tables. */
export interface Catalog {
  tables(): Promise<ListedTable[]>;
  /** Those that this user may read. */
  columns(table: TableName): Promise<CatalogColumn[]>;
  /** The primary key comes first. */
  keys(table: TableName): Promise<UniqueKey[]>;
  foreignKeys(table: TableName): Promise<ForeignKey[]>;
}

/** One read-only transaction, in which every statement sees the same snapshot. */
export interface Session {
  readonly catalog: Catalog;
  quoteName(name: string): string;
  /** A value of any type, in a form that the server can sort and compare whole. */
  comparable(expression: string): string;
  /** A query in a form that keeps its order inside another. */
  subquery(query: string): string;
  /** The columns of a SELECT that has no LIMIT. From here on, the tables that it reads cannot be altered. */
  describe(select: string): Promise<Column[]>;
  /** Throws if a table that was described is no longer the one that the snapshot saw. */
  checkSnapshot?(): Promise<void>;
  /** Ends without an error only once the server has said that the result is complete. */
  rows(select: string): AsyncIterable<readonly Row[]>;
}

export async function allRows(batches: AsyncIterable<readonly Row[]>): Promise<Row[]> {
  const rows: Row[] = [];
  for await (const batch of batches) rows.push(...batch);
  return rows;
}

/** Groups rows by their first cell, and keeps their order. */
export function groupRows(rows: readonly Row[]): string[][][] {
  const groups = new Map<string | null, string[][]>();
  for (const [group, ...rest] of rows) groups.set(group, [...(groups.get(group) ?? []), rest as string[]]);
  return [...groups.values()];
}
