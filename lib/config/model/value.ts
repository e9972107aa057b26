/** A position counted from 0, or a name in the header. */
export type Column = number | string;

/** `row` is all of a row's cells, and `line` the physical line on which it starts. */
export const VARIABLES = ['file', 'line', 'row', 'jobStart'] as const;
export type Variable = (typeof VARIABLES)[number];

export type Part<C = Column> = { readonly column: C } | { readonly text: string } | { readonly variable: Variable };

export const ITEM_TYPES = ['string', 'bool', 'int32', 'int64', 'double', 'datetime'] as const;
export type ItemType = (typeof ITEM_TYPES)[number];

/** One step from a picked value to the text that is converted like a cell. */
export type Transform =
  | { readonly name: 'hex' | 'json' | 'geojson' | 'lonLat' | 'hash' | 'uuid' }
  | { readonly name: 'removePrefix' | 'addPrefix'; readonly prefix: string }
  | { readonly name: 'list'; readonly separator: string; readonly of: ItemType; readonly unique: boolean };

/** A value that is more than a cell as it stands. */
export interface Computed<C = Column> {
  /** Joined in order. If they hold columns and all of those are empty, so is the value. */
  readonly parts: readonly Part<C>[];
  /** One empty cell is enough to make the value empty. */
  readonly needsEveryCell?: boolean;
  /** Where the value is empty, the 64-bit hash of these stands in for it. */
  readonly generated?: readonly Part<C>[];
  /** Applied in order, to a value that is not empty. */
  readonly transforms: readonly Transform[];
}
