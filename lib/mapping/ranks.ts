import { GENERATED, type Mapping, type Settings } from '../config/model.ts';

/** The rows of one file whose edges are parallel to earlier ones. The lines rise, and any other has rank 0. */
export interface LineRanks {
  readonly lines: readonly number[];
  readonly ranks: readonly number[];
}

export function rankOfLine({ lines, ranks }: LineRanks, line: number): number {
  let [low, high] = [0, lines.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (lines[middle] < line) low = middle + 1;
    else high = middle;
  }
  return lines[low] === line ? ranks[low] : 0;
}

/** Where a multigraph's parallel edges cannot be counted, a hash of its file and line keeps each from the others. */
export function withLineRanks(mapping: Mapping): Mapping {
  if (mapping.kind !== 'edge' || !mapping.isMultigraph) return mapping;
  return { ...mapping, rank: { parts: [], generated: GENERATED.line, transforms: [] } };
}

/** A repair cannot count the edges that its first job wrote, and must overwrite none of them. */
export function rankedForRepair<T extends { readonly mappings: readonly Mapping[] }>(
  table: T,
  { parallelEdges }: Settings,
): T {
  return parallelEdges === undefined ? { ...table, mappings: table.mappings.map(withLineRanks) } : table;
}
