import type { Mapping, PropertyMapping } from '../../config/model.ts';
import type { Dialect } from '../../formats/csv/scanner.ts';
import type { SpaceSchema } from '../../nebula/schema.ts';
import type { LineRanks } from '../ranks.ts';

/** A write's record has 12 bits for its write index. */
export const MAX_WRITES_PER_ROW = 4096;

/** How the rows of one table become writes: a source's mappings, fitted to a header and to the schema. */
export interface Binding {
  readonly source: number;
  readonly dialect: Dialect;
  readonly header?: readonly string[];
  readonly width?: number;
  /** With no header, the most cells that a row may have. */
  readonly maxWidth?: number;
  readonly hasUsualWidth?: boolean;
  readonly unnamed?: readonly number[];
  readonly batchRows: number;
  readonly ranks?: LineRanks;
  /** A mapping's position here is its write index. */
  readonly mappings: readonly BoundMapping[];
}

export type BoundMapping = Mapping<number> & {
  /** The position of its tag or edge type among the schema's elements. */
  readonly element: number;
  readonly props: readonly PropertyMapping<number>[];
  /** The properties that a cell names. `props` has a copy of each for every property that it could name. */
  readonly namedProps?: readonly PropertyMapping<number>[];
  /** Where a cell names the element: the properties that this one lacks, and which its rows must leave empty. */
  readonly strays?: readonly PropertyMapping<number>[];
  /** Where a cell names the element: why no row can be written to this one. */
  readonly unfit?: string;
  /** Where each column that the filter reads is. */
  readonly filterColumns: readonly number[];
  /** One of those has a format's own numbers, whose decimal mark is a point. */
  readonly filtersFractions?: boolean;
  /**
   * What becomes of rows of one edge whose values differ. Absent: the last wins. With `keep` the rank is the binding's
   * for the line or else a hash of the values, and with `number` the job is yet to find those lines.
   */
  readonly parallelEdges?: 'stop' | 'keep' | 'number';
  /** Its position among its source's mappings. */
  readonly origin: number;
  /** False where the source also maps an edge, and so repeats its vertices by design. */
  readonly countsDuplicates: boolean;
};

/** Where a cell names the element, those with the same properties read a row alike. This leaves one of each kind. */
export function distinctFits(mappings: readonly BoundMapping[], { elements }: SpaceSchema): BoundMapping[] {
  const seen = new Set<string>();
  return mappings.filter(({ nameFrom, origin, element }) => {
    if (!nameFrom) return true;
    const fit = JSON.stringify([origin, elements[element].props, elements[element].ttl]);
    return !seen.has(fit) && seen.add(fit);
  });
}
