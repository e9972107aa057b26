import type { ElementKind } from '../config/model.ts';

/** A space as a job froze it. Plain JSON. */
export interface SpaceSchema {
  readonly name: string;
  readonly idType: IdType;
  readonly partitions: number;
  /** The server's zone, in which it reads times that have no offset. */
  readonly utcOffsetSeconds: number;
  /** Every tag and edge type. */
  readonly elements: readonly ElementSchema[];
}

export type IdType = { readonly kind: 'int' } | { readonly kind: 'string'; readonly maxBytes: number };

export interface ElementSchema {
  readonly kind: ElementKind;
  readonly name: string;
  readonly props: readonly PropertySchema[];
  readonly ttl?: { readonly property: string; readonly seconds: number };
}

export interface PropertySchema {
  readonly name: string;
  /** As DESCRIBE spells it: `int64`, `fixed_string(8)`, `geography(point)`. */
  readonly type: string;
  readonly nullable: boolean;
  readonly hasDefault: boolean;
}
