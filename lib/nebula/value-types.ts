/** What the server gives for a property of a tag that the vertex lacks. It is not NULL. */
export const EMPTY = Object.freeze({ kind: 'empty' } as const);

/** A value as the server sent it: an int64 is a bigint, a double a number, and a string its bytes. */
export type GraphValue = null | boolean | bigint | number | Buffer | TaggedValue;

export type TaggedValue =
  | typeof EMPTY
  /** The NULL of a failed computation, such as `BAD_DATA`. */
  | { readonly kind: 'bad-null'; readonly reason: string }
  | ({ readonly kind: 'date' } & DateFields)
  | ({ readonly kind: 'time' } & TimeFields)
  | ({ readonly kind: 'datetime' } & DateFields & TimeFields)
  | DurationValue
  | GeographyValue
  | VertexValue
  | EdgeValue
  | { readonly kind: 'path'; readonly vertices: readonly VertexValue[]; readonly edges: readonly EdgeValue[] }
  | { readonly kind: 'list'; readonly values: readonly GraphValue[] }
  | { readonly kind: 'set'; readonly values: readonly GraphValue[] }
  | { readonly kind: 'map'; readonly entries: ReadonlyMap<string, GraphValue> }
  | ({ readonly kind: 'dataset' } & ResultSet);

export interface ResultSet {
  columns: string[];
  rows: GraphValue[][];
}

export interface DateFields {
  readonly year: number;
  readonly month: number;
  readonly day: number;
}

/** In UTC. */
export interface TimeFields {
  readonly hour: number;
  readonly minute: number;
  readonly second: number;
  readonly microsecond: number;
}

export interface DurationValue {
  readonly kind: 'duration';
  readonly months: number;
  readonly seconds: bigint;
  readonly microseconds: number;
}

export type Position = readonly [longitude: number, latitude: number];

export interface GeographyValue {
  readonly kind: 'geography';
  readonly shape: 'point' | 'linestring' | 'polygon';
  /** A polygon's rings. A point or a linestring has one line. */
  readonly lines: readonly (readonly Position[])[];
}

export interface VertexValue {
  readonly kind: 'vertex';
  readonly id: GraphValue;
  readonly tags: ReadonlyMap<string, ReadonlyMap<string, GraphValue>>;
}

export interface EdgeValue {
  readonly kind: 'edge';
  readonly type: string;
  readonly src: GraphValue;
  readonly dst: GraphValue;
  readonly rank: bigint;
  readonly props: ReadonlyMap<string, GraphValue>;
}

export function isTagged(value: GraphValue): value is TaggedValue {
  return typeof value === 'object' && value !== null && !Buffer.isBuffer(value);
}

export function isKind<Kind extends TaggedValue['kind']>(
  value: GraphValue,
  kind: Kind,
): value is Extract<TaggedValue, { kind: Kind }> {
  return isTagged(value) && value.kind === kind;
}
