import type { CodeRef, Column, MappedValue } from './value.ts';

export type ElementKind = 'vertex' | 'edge';

export const ACTIONS = [
  'INSERT',
  'REPLACE',
  'REPLACE_ONLY',
  'CREATE_ONLY',
  'UPDATE',
  'UPDATE_ONLY',
  'UPSERT',
  'DELETE',
  'DELETE_VERTEX',
  'DELETE_VERTEX_WITH_EDGES',
] as const;
export type Action = (typeof ACTIONS)[number];
export type DeleteAction = Extract<Action, `DELETE${string}`>;

export type Mapping<C = Column> = VertexMapping<C> | EdgeMapping<C>;

interface MappingBase<C> {
  /** The tag or edge type. Empty where a cell names it. */
  readonly name: string;
  readonly nameFrom?: NameFrom<C>;
  readonly action: Action;
  /** The config names no `mode`, so the mapping may destroy no more than it must. */
  readonly isDefaultAction?: boolean;
  /** Two of its rows may not give one key different values. */
  readonly isUnique?: boolean;
  /** A column of `+`, which applies `action`, and `-`, which applies `minus`. */
  readonly label?: { readonly column: C; readonly minus: DeleteAction };
  readonly filter?: string;
  /** Absent: every property of the schema that the header names. */
  readonly props?: readonly PropertyMapping<C>[];
  /** Written beside the others, however those are chosen. */
  readonly time?: PropertyMapping<C>;
  /** The mapping runs once for each item of this cell, with the item in the cell's place. */
  readonly each?: { readonly column: C; readonly separator?: string; readonly json?: boolean };
  /** The mapping runs once for each record that this returns, and its columns are the record's. */
  readonly function?: RowFunctionRef;
  readonly ignoreExistedIndex: boolean;
  /** How long a row lives, through the element's TTL: -1 is for ever, and 0 is the schema's duration. */
  readonly expireSeconds?: number;
}

export interface RowFunctionRef extends CodeRef {
  /** These are set once the file is known. */
  readonly file?: string;
  readonly parameters?: Readonly<Record<string, string>>;
  /** The keys of a record, by the position at which the mapping reads them. */
  readonly columns?: readonly string[];
  /** Whether a key that is not among those is a fault. */
  readonly isStrict?: boolean;
}

/** The cell that names a tag, an edge type or a property. */
export interface NameFrom<C = Column> {
  readonly column: C;
  readonly removePrefix?: string;
  /** Splits a cell into several names. */
  readonly separator?: string;
  /** The cell is a JSON array of names. */
  readonly isJson?: boolean;
  /** What an empty cell names. */
  readonly whenEmpty?: string;
}

export interface VertexMapping<C = Column> extends MappingBase<C> {
  readonly kind: 'vertex';
  readonly id: IdMapping<C>;
}

export interface EdgeMapping<C = Column> extends MappingBase<C> {
  readonly kind: 'edge';
  readonly src: IdMapping<C>;
  readonly dst: IdMapping<C>;
  readonly rank?: MappedValue<C>;
  /** Each row is an edge of its own, so the job ranks those that have the same ends. */
  readonly isMultigraph?: boolean;
}

/** Its transforms give the key, and end with any `idTransforms`. */
export interface IdMapping<C = Column> extends MappedValue<C> {
  /** As declared. The space's id type decides, where it is known. */
  readonly type?: 'int' | 'string';
  /** The property that gets the key, with no prefix and no hash. */
  readonly keepAs?: string;
  /** Its cells are taken as they are, whatever they look like. */
  readonly exact?: boolean;
  /** The cell text that is no id, in place of the source's. */
  readonly nullValue?: string;
  /** Its mapping leaves out a row that lacks it. */
  readonly isOptional?: boolean;
  /** By column, where its source or its file's reading says anything. */
  readonly spellings?: Readonly<Record<number, IdSpelling | undefined>>;
}

export interface IdSpelling {
  /** The id's own `nullValue`, or its source's. */
  readonly nullValue?: string;
  /** How the file spells NULL, in cells with no quotes. */
  readonly nullSpellings?: readonly string[];
  /** What is no part of an id: any spaces around it, or those that hold a line end. */
  readonly padding?: 'spaces' | 'indentation';
  /** The ids are integers, so `2.0` and ` 2` are 2, and a missing value is none. */
  readonly isInteger?: boolean;
}

export interface PropertyMapping<C = Column> {
  /** Empty where a cell names it. */
  readonly name: string;
  readonly nameFrom?: NameFrom<C>;
  /** It is left out where the schema lacks it. */
  readonly optional?: boolean;
  /** As declared, in lower case and spelt as DESCRIBE does (`int64`, `geography(point)`). The schema decides. */
  readonly type?: string;
  readonly value: MappedValue<C>;
  readonly nulls?: NullSettings<C>;
  /** An empty cell leaves the property out of the write, so a merge keeps what is stored. */
  readonly omitEmpty?: boolean;
  /** In text, `""` is the empty string, though an empty cell with no quotes is NULL or is left out. */
  readonly keepsQuotedEmpty?: boolean;
  /** The TTL that a created schema gives this property, in seconds. */
  readonly lifetime?: number;
  /** The property's own settings over its source's and the import's. */
  readonly format: ValueFormat;
}

export interface NullSettings<C = Column> {
  /** The cell text that means NULL. */
  readonly marker: string;
  readonly alternatives: readonly C[];
  readonly defaultValue?: string;
}

export function nullsOf(marker: string | undefined): NullSettings<never> | undefined {
  return marker === undefined ? undefined : { marker, alternatives: [] };
}

/** How to read cells whose spelling would otherwise be ambiguous. */
export interface ValueFormat {
  readonly decimal?: '.' | ',';
  /** From a file's evidence, never from a config: a number that either decimal mark could read is a fault. */
  readonly doubtsMarks?: boolean;
  /** From a file's evidence too, for dates that end in the year. */
  readonly dateOrder?: 'day-first' | 'month-first';
  /** A date pattern in Java's letters, such as `dd/MM/yyyy`. */
  readonly pattern?: string;
  /** An IANA name or an offset. Absent: the server's zone. */
  readonly timeZone?: string;
  /** Which of the two a time is that the zone's clocks showed twice. Absent: it is a bad row. */
  readonly repeatedHour?: RepeatedHour;
  /** The cell text that means NULL in the whole source. */
  readonly nullValue?: string;
  /** How the file spells NULL, in cells with no quotes. */
  readonly nullSpellings?: readonly string[];
  /** Export wrote the cells, so none is a doubt. */
  readonly isExport?: boolean;
  /** What a number in a timestamp or datetime cell counts. */
  readonly unit?: 's' | 'ms' | 'us' | 'ns';
}

export const REPEATED_HOURS = ['earlier', 'later'] as const;
export type RepeatedHour = (typeof REPEATED_HOURS)[number];

/** What a property, its source and the import may each set. */
export type SharedFormat = Pick<ValueFormat, 'decimal' | 'timeZone' | 'repeatedHour'>;

export function formatOver(own: SharedFormat, outer: SharedFormat): SharedFormat {
  return {
    decimal: own.decimal ?? outer.decimal,
    timeZone: own.timeZone ?? outer.timeZone,
    repeatedHour: own.repeatedHour ?? outer.repeatedHour,
  };
}

/** UPSERT and UPDATE_ONLY are merges, while nebula-importer's UPDATE sets every mapped property. */
export function omitsEmptyByDefault(action: Action): boolean {
  return action === 'UPSERT' || action === 'UPDATE_ONLY';
}

export function isDelete(action: Action): boolean {
  return action.startsWith('DELETE');
}
