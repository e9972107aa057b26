import { parseFilter } from '../config/filter.ts';
import type { Column, IdMapping, Mapping } from '../config/model.ts';

/** Header names match whatever their case, their surrounding spaces and the way their accents are composed. */
export function foldName(name: string): string {
  return name.trim().normalize('NFC').toLowerCase();
}

/** Where a header has this name. An exact spelling wins over others, so `Name` and `name` can both be mapped. */
export function positionsOf(name: string, header: readonly string[]): number[] {
  const matching = (isMatch: (cell: string) => boolean): number[] =>
    header.flatMap((cell, position) => (isMatch(cell) ? [position] : []));
  const exact = matching((cell) => cell.trim() === name.trim());
  return exact.length > 0 ? exact : matching((cell) => foldName(cell) === foldName(name));
}

export function idColumns<C>(id: IdMapping<C>): C[] {
  return id.parts.flatMap((part) => ('column' in part ? [part.column] : []));
}

export function keyColumns<C>(mapping: Mapping<C>): C[] {
  if (mapping.kind === 'vertex') return idColumns(mapping.id);
  return [...idColumns(mapping.src), ...idColumns(mapping.dst), ...(mapping.rank === undefined ? [] : [mapping.rank])];
}

export function valueColumns<C>(mapping: Mapping<C>): C[] {
  if (mapping.action.startsWith('DELETE')) return [];
  return (mapping.props ?? []).flatMap((property) => [property.column, ...(property.nulls?.alternatives ?? [])]);
}

export function filterColumns(mapping: Mapping): readonly Column[] {
  return mapping.filter === undefined ? [] : parseFilter(mapping.filter).columns;
}

/** Every column that the mappings read. */
export function mappedColumns(mappings: readonly Mapping[]): Column[] {
  const columns = mappings.flatMap((mapping) => [
    ...keyColumns(mapping),
    ...valueColumns(mapping),
    ...filterColumns(mapping),
    ...(mapping.label ? [mapping.label.column] : []),
  ]);
  return [...new Set(columns)];
}
