/** A position counted from 0, or a name in the header. */
export type Column = number | string;

/** `row` is all of a row's cells, and `line` the physical line on which it starts. */
export const VARIABLES = ['file', 'line', 'row', 'jobStart', 'fileTime', 'pathTime'] as const;
/** One that starts with `$` names a parameter, a macro or a `name=value` folder. */
export type Variable = (typeof VARIABLES)[number] | `$${string}`;

export type ValuePart<C = Column> =
  { readonly column: C } | { readonly text: string } | { readonly variable: Variable };

export const ITEM_TYPES = ['string', 'bool', 'int32', 'int64', 'double', 'datetime'] as const;
export type ItemType = (typeof ITEM_TYPES)[number];

export const PLAIN_TRANSFORMS = [
  'trim',
  'lower',
  'upper',
  'emptyAsNull',
  'hex',
  'base64',
  'toHex',
  'toBase64',
  'json',
  'geojson',
  'lonLat',
] as const;

/** Something that the user's module exports. */
export interface CodeRef {
  /** An absolute path. */
  readonly module: string;
  readonly name: string;
}

/** One step from a picked value to the text that is converted like a cell. */
export type Transform =
  | { readonly name: (typeof PLAIN_TRANSFORMS)[number] | 'hash' | 'uuid' | 'serialNumber' }
  | { readonly name: 'default'; readonly text: string }
  | { readonly name: 'join'; readonly separator: string }
  | { readonly name: 'extract' | 'test' | 'findAll'; readonly regex: string }
  | { readonly name: 'map'; readonly values: readonly (readonly [string, string])[]; readonly keepsOthers: boolean }
  | { readonly name: 'epoch'; readonly digits: number }
  | { readonly name: 'cypherPoint'; readonly crs?: string }
  | { readonly name: 'use'; readonly code: CodeRef }
  | { readonly name: 'removePrefix' | 'addPrefix' | 'idPrefix'; readonly prefix: string }
  | { readonly name: 'list'; readonly separator: string; readonly of: ItemType; readonly unique: boolean };

/** An id, a rank or a property's value: its parts, and then its transforms. */
export interface MappedValue<C = Column> {
  /** Joined in order. If they hold columns and all of those are empty, so is the value. */
  readonly parts: readonly ValuePart<C>[];
  /** How the parts are joined, if not end to end: as a JSON list of the filled ones, or as a composite key. */
  readonly joinAs?: 'list' | 'key';
  /** It is text that is made of its parts, even of one cell, and so does not have that cell's type. */
  readonly asText?: boolean;
  /** It holds the time of the job or of the file, which says nothing of the row. */
  readonly isStamp?: boolean;
  /** One empty cell is enough to make the value empty. */
  readonly needsEveryCell?: boolean;
  /** Where the value is empty, the 64-bit hash of these stands in for it. */
  readonly generated?: readonly ValuePart<C>[];
  /** By line, what is hashed in place of those: a repaired row keeps the id of the line where it first stood. */
  readonly seeds?: Readonly<Record<number, string | undefined>>;
  /** Applied in order. An empty value passes all but `default` and `emptyAsNull`. */
  readonly transforms: readonly Transform[];
  /** What export applies, in place of their inverses. */
  readonly backwards?: readonly Transform[];
}

export function cellValue<C>(column: C, transforms: readonly Transform[] = []): MappedValue<C> {
  return { parts: [{ column }], transforms };
}

/** Whether it is nothing but its parts, end to end. */
export function isPlain<C>(value: MappedValue<C>): boolean {
  const { transforms, joinAs, asText, needsEveryCell, generated, backwards } = value;
  return transforms.length === 0 && !(joinAs || asText || needsEveryCell || generated || backwards);
}

/** The column of a value that is one cell as it stands. */
export function plainColumn<C>(value: MappedValue<C>): C | undefined {
  const [part, another] = value.parts;
  return part && !another && 'column' in part && isPlain(value) ? part.column : undefined;
}

/** What makes an id of a key. A prefix is hashed with the key. */
export interface IdOptions {
  readonly prefix?: string;
  readonly function?: 'hash' | 'uuid';
}

export function idTransforms({ prefix, function: name }: IdOptions): Transform[] {
  return [...(prefix ? [{ name: 'idPrefix', prefix } as const] : []), ...(name ? [{ name }] : [])];
}

/** What an id is made of where a row has none. */
export const GENERATED: Readonly<Record<'row' | 'line', readonly ValuePart[]>> = {
  row: [{ variable: 'row' }],
  line: [{ variable: 'file' }, { text: ':' }, { variable: 'line' }],
};
