import type { Column, Mapping, PropertyMapping } from '../config/model.ts';
import type { Dialect } from '../formats/scanner.ts';

/** How the rows of one shape of file become writes: a source's mappings, fitted to a header and to the schema. */
export interface Layout {
  readonly source: number;
  readonly dialect: Dialect;
  readonly header?: readonly string[];
  readonly width?: number;
  readonly batchRows: number;
  /** A mapping's position here is its slot. */
  readonly mappings: readonly BoundMapping[];
}

export type BoundMapping = Mapping<number> & {
  /** The position of its tag or edge type among the schema's elements. */
  readonly element: number;
  readonly props: readonly PropertyMapping<number>[];
  /** Where each column that the filter reads is. */
  readonly filterColumns: readonly number[];
  /** Its position among its source's mappings. */
  readonly origin: number;
  /** False where the source also maps an edge, and so repeats its vertices by design. */
  readonly countsDuplicates: boolean;
};

export type Locate = (column: Column) => number;
