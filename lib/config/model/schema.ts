import type { ElementKind } from './mapping.ts';

/** A space as a config declares it, with all that CREATE statements can say. */
export interface SpaceDefinition {
  /** In lower case: `int64` or `fixed_string(32)`. */
  readonly idType: string;
  /** Absent: the server's default. */
  readonly partitions?: number;
  readonly replicas?: number;
  readonly comment?: string;
  /** Tags first, then edge types. */
  readonly elements: readonly ElementDefinition[];
}

export interface ElementDefinition {
  readonly kind: ElementKind;
  readonly name: string;
  readonly props: readonly PropertyDefinition[];
  /** With 0 seconds nothing expires. */
  readonly ttl?: { readonly property: string; readonly seconds: number };
  readonly comment?: string;
  readonly indexes: readonly IndexDefinition[];
}

export interface PropertyDefinition {
  readonly name: string;
  /** As DESCRIBE spells it: `int64`, `fixed_string(8)`, `geography(point)`. */
  readonly type: string;
  readonly nullable: boolean;
  /** A string's text, or a number or a bool as nGQL spells it. At most one of the two defaults is set. */
  readonly default?: string;
  /** nGQL, sent as it is. */
  readonly defaultExpression?: string;
  readonly comment?: string;
}

export interface IndexDefinition {
  readonly name: string;
  /** `length` is how many bytes of a string are indexed. */
  readonly props: readonly { readonly name: string; readonly length?: number }[];
  readonly s2MaxLevel?: number;
  readonly s2MaxCells?: number;
  readonly comment?: string;
}
