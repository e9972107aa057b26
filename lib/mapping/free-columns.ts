import { isDelete, type Mapping } from '../config/model.ts';
import { WHOLE_ROW } from '../formats/format.ts';
import type { Table } from '../formats/table.ts';
import { findName, mappedColumns, positionsOf } from './columns.ts';

// The columns that a config does not mention. A mapping that lists no props makes properties of them.

type Element = Pick<Mapping, 'kind' | 'name'> & { readonly props?: readonly unknown[] };

/** The named columns that give these mappings no id, rank or listed property. */
export function freeColumns(mappings: readonly Mapping[], { header = [] }: Table): number[] {
  const taken = mappedColumns(mappings.map((mapping) => ({ ...mapping, filter: undefined }))).map((column) =>
    typeof column === 'number' ? column : positionsOf(column, header)[0],
  );
  return [...header.keys()].filter((at) => !['', WHOLE_ROW].includes(header[at].trim()) && !taken.includes(at));
}

/**
 * The mappings to which a column that a source has gained may belong. Among several, one whose tag or edge type has no
 * properties lists none because it wants none. A function may read any column, so beside one no column is unread.
 */
export function takersOfNewColumns(mappings: readonly Mapping[], elements: readonly Element[]): Mapping[] {
  if (mappings.some((mapping) => mapping.function)) return [];
  const hasProps = ({ kind, name, nameFrom }: Mapping): boolean =>
    elements.some(
      (each) => each.kind === kind && !!each.props?.length && (nameFrom || findName(name, [each.name]) >= 0),
    );
  return mappings.filter(
    (mapping) => !mapping.props && !isDelete(mapping.action) && (mappings.length === 1 || hasProps(mapping)),
  );
}
