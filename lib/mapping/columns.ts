import { ConfigError } from '../base/errors.ts';
import { parseFilter } from '../config/filter.ts';
import { type Column, isDelete, type MappedValue, type Mapping, type PropertyMapping } from '../config/model.ts';
import { harmlessName } from '../nebula/ngql/harmful-names.ts';
import { idsOf } from './ids.ts';

/** Header names match whatever their case, their surrounding spaces and the way their accents are composed. */
export function foldName(name: string): string {
  return name.trim().normalize('NFC').toLowerCase();
}

/** From strict to loose. `a.b` is the same as `a_b`, as which it is created. The last makes `First Name` the same as `first_name` and `firstName`. */
const SPELLINGS: readonly ((name: string) => string)[] = [
  (name) => name.trim(),
  (name) => harmlessName(name.trim(), 'property'),
  foldName,
  (name) => foldName(harmlessName(name.trim(), 'property')),
  (name) => foldName(name).replace(/(?<=[^\s_])[\s_]+(?=[^\s_])/g, ''),
];

/** Where a header has this name. A closer spelling wins over others, so `Name` and `name` can both be mapped. */
export function positionsOf(name: string, header: readonly string[]): number[] {
  for (const spell of SPELLINGS) {
    const wanted = spell(name);
    const positions = header.flatMap((cell, position) => (spell(cell) === wanted ? [position] : []));
    if (positions.length > 0) return positions;
  }
  return [];
}

/** Does what `findName` does, in a time that does not grow with the number of names. */
export function nameFinder(names: readonly string[]): (spelling: string) => number {
  /** For each way of spelling that has been needed. A name that several have is -1. */
  const indexes: Map<string, number>[] = [];
  const indexBy = (spell: (name: string) => string): Map<string, number> => {
    const index = new Map<string, number>();
    for (const [position, name] of names.map(spell).entries()) index.set(name, index.has(name) ? -1 : position);
    return index;
  };
  return (spelling) => {
    for (const [at, spell] of SPELLINGS.entries()) {
      indexes[at] ??= indexBy(spell);
      const position = indexes[at].get(spell(spelling));
      if (position !== undefined) return position;
    }
    return -1;
  };
}

export function missingColumns(columns: readonly Column[], header: readonly string[]): Column[] {
  return columns.filter((column) =>
    typeof column === 'number' ? column >= header.length : positionsOf(column, header).length === 0,
  );
}

/** Where the one name is that a user's spelling can mean, or -1. */
export function findName(spelling: string, names: readonly string[]): number {
  const positions = positionsOf(spelling, names);
  return positions.length === 1 ? positions[0] : -1;
}

/** A constant has none. */
export function columnsOf<C>({ parts }: Pick<MappedValue<C>, 'parts'>): C[] {
  const columns: C[] = [];
  for (const part of parts) if ('column' in part) columns.push(part.column);
  return columns;
}

/** Where its faults are reported. */
export function firstColumn<C>(value: MappedValue<C>): C | 0 {
  return columnsOf(value)[0] ?? 0;
}

export function keyColumns<C>(mapping: Mapping<C>): C[] {
  return [...idsOf(mapping), ...(mapping.kind === 'edge' && mapping.rank ? [mapping.rank] : [])].flatMap(columnsOf);
}

export function propertyColumns<C>({ value, nulls, nameFrom }: PropertyMapping<C>): C[] {
  const columns = columnsOf(value);
  if (nulls) columns.push(...nulls.alternatives);
  if (nameFrom) columns.push(nameFrom.column);
  return columns;
}

export function valueColumns<C>(mapping: Mapping<C>): C[] {
  return isDelete(mapping.action)
    ? []
    : [...(mapping.props ?? []), ...(mapping.time ? [mapping.time] : [])].flatMap(propertyColumns);
}

export function filterColumns(mapping: Mapping): readonly Column[] {
  return mapping.filter === undefined ? [] : parseFilter(mapping.filter).columns;
}

/** The columns that say what a row does, and to which tag or edge type. */
export function selectorColumns<C>({ label, nameFrom, each }: Mapping<C>): C[] {
  return [label, nameFrom, each].flatMap((selector) => (selector ? [selector.column] : []));
}

/** The keys of a function's records that its mapping reads, with any others that it could. */
export function recordColumns(mapping: Mapping, others: readonly string[] = []): string[] {
  const columns = [...keyColumns(mapping), ...valueColumns(mapping), ...others];
  if (columns.every((column) => typeof column === 'string')) return [...new Set(columns)];
  throw new ConfigError([
    `${mapping.name} reads a function's records, so each id needs a column by name, and nothing an index`,
  ]);
}

/** Every column of the file that the mappings read. */
export function mappedColumns(mappings: readonly Mapping[]): Column[] {
  const columns = mappings
    .filter((mapping) => !mapping.function)
    .flatMap((mapping) => [
      ...keyColumns(mapping),
      ...valueColumns(mapping),
      ...filterColumns(mapping),
      ...selectorColumns(mapping),
    ]);
  return [...new Set(columns)];
}
