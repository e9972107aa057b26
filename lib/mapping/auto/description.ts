import type { AutoMapping, IdMapping, Mapping, PropertyMapping, Source } from '../../config/model.ts';
import { cellValue, nullsOf, omitsEmptyByDefault } from '../../config/model.ts';

export type AutoSource = Source & { readonly auto: AutoMapping };

/** What a header says, before the graph is asked anything. */
export interface Description {
  readonly mappings: readonly Mapping[];
  /** Where the header names no tag or edge type: the names that its mapping may have, likeliest first. */
  readonly names?: readonly string[];
  readonly warning?: string;
  /** Each row is a vertex or an edge, and the mappings' filters tell which. */
  readonly isMixed?: boolean;
  /** In how many columns it has the ids of each of neo4j-admin's groups. */
  readonly idWidths?: readonly (readonly [group: string, columns: number])[];
}

/** One of the forms in which a file describes itself. */
export interface HeaderForm {
  fits(header: readonly string[]): boolean;
  /** Returns what is wrong with the header, if anything is. */
  describe(header: readonly string[], source: AutoSource, fileName: string): Description | string;
}

/** What every mapping of a source that maps itself has in common. */
export function commonTo({
  auto,
}: AutoSource): Pick<Mapping, 'action' | 'isDefaultAction' | 'ignoreExistedIndex' | 'expireSeconds' | 'time'> {
  const { action, isDefaultAction, expireSeconds, time } = auto;
  return { action, isDefaultAction, ignoreExistedIndex: false, expireSeconds, time };
}

export function idAt(column: number, base?: IdMapping): IdMapping {
  return { ...base, ...cellValue(column, base?.transforms) };
}

/** The key of an edge's end belongs to the vertex, and is kept there. */
export function endAt(column: number, base?: IdMapping): IdMapping {
  return { ...idAt(column, base), keepAs: undefined };
}

export function propertyAt(name: string, column: number, { auto, format }: AutoSource): PropertyMapping {
  const nulls = auto.nullValue === undefined ? undefined : { marker: auto.nullValue, alternatives: [] };
  return { name, value: cellValue(column), nulls, format, omitEmpty: omitsEmptyByDefault(auto.action) };
}

/** For a table in which an empty cell is a property that the row lacks, even in text. */
export function sparsePropertyAt(name: string, column: number, source: AutoSource): PropertyMapping {
  const property = propertyAt(name, column, source);
  return property.omitEmpty ? property : { ...property, nulls: property.nulls ?? nullsOf('') };
}
