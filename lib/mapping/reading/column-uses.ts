import { type Column, type MappedValue, type Mapping, type PropertyMapping, plainColumn } from '../../config/model.ts';
import { isTextType } from '../../config/property-type.ts';
import type { Table } from '../../formats/table.ts';
import type { IdType, SpaceSchema } from '../../nebula/schema.ts';
import { type Binding, distinctFits } from '../bind/binding.ts';
import { columnsOf, positionsOf } from '../columns.ts';
import { idsOf } from '../ids.ts';
import type { MappedTable } from '../mapped-table.ts';
import { isTakenAsIs } from '../values/id-cells.ts';
import type { ColumnUse } from './rule.ts';

/** The column of a value that is spelt as its cell is. */
export function spellingColumn<C>(value: MappedValue<C>): C | undefined {
  const transforms = value.transforms.filter(({ name }) => !['trim', 'default', 'emptyAsNull'].includes(name));
  return plainColumn({ ...value, transforms, backwards: undefined });
}

/** The columns of a function's records are not the file's. */
export function readsCells({ function: code }: Pick<Mapping, 'function'>): boolean {
  return code === undefined;
}

export function boundUses({ mappings }: Binding, schema: SpaceSchema): ColumnUse[] {
  return distinctFits(mappings, schema)
    .filter(readsCells)
    .flatMap((mapping) => {
      const { props } = schema.elements[mapping.element];
      const typeOf = ({ name }: PropertyMapping<number>): string =>
        props.find((each) => each.name === name)?.type ?? '';
      return [
        ...idUses<number>(mapping, Number, undefined, schema.idType),
        ...propertyUses<number>(mapping, Number, typeOf),
      ];
    });
}

/** With no schema, a property has a type only if the config declares one, and the header may map any column. */
export function unboundUses({ mappings, header, format }: MappedTable): ColumnUse[] {
  const position = (column: Column): number =>
    typeof column === 'number' ? column : (positionsOf(column, header ?? [])[0] ?? -1);
  const own = mappings.filter(readsCells);
  const listed = own.flatMap((each) => [
    ...idUses(each, position, format.nullValue),
    ...propertyUses(each, position, ({ type }) => type),
  ]);
  const free = own.some(({ props }) => !props) ? [...(header ?? []).keys()] : [];
  return [
    ...listed.filter(({ column }) => column >= 0),
    ...free
      .filter((column) => !listed.some((use) => use.column === column))
      .map((column): ColumnUse => ({ column, kind: 'untyped', format })),
  ];
}

function idUses<C>(
  mapping: Mapping<C>,
  position: (column: C) => number,
  ofSource?: string,
  type?: IdType,
): ColumnUse[] {
  return idsOf(mapping).flatMap((id) => {
    const isInteger = type?.kind === 'int' && plainColumn(id) !== undefined;
    const idKind = isInteger ? 'integer' : isTakenAsIs(id) ? 'exact' : undefined;
    return columnsOf(id)
      .map(position)
      .map((column): ColumnUse => {
        const nullValue = id.spellings?.[column]?.nullValue ?? id.nullValue ?? ofSource;
        return { column, kind: 'id', idKind, format: { nullValue } };
      });
  });
}

function propertyUses<C>(
  { props = [], each }: Mapping<C>,
  position: (column: C) => number,
  typeOf: (prop: PropertyMapping<C>) => string | undefined,
): ColumnUse[] {
  return props.flatMap((prop) => {
    const column = spellingColumn(prop.value);
    if (column === undefined || column === each?.column) return [];
    return [{ column: position(column), kind: kindOf(typeOf(prop), prop), format: prop.format }];
  });
}

function kindOf(type: string | undefined, { format }: Pick<PropertyMapping, 'format'>): ColumnUse['kind'] {
  if (type !== undefined && isTextType(type)) return 'text';
  if (format.pattern !== undefined) return 'date';
  if (type === undefined) return 'untyped';
  if (type.startsWith('int')) return 'integer';
  if (type === 'float' || type === 'double') return 'float';
  return /^(date|timestamp)/.test(type) ? 'date' : 'other';
}

/** As in `column "price"`, or `columns 2, 5`. */
export function nameColumns({ header }: Table, columns: readonly number[]): string {
  const names = [...new Set(columns)].map((column) => JSON.stringify(header?.[column] || column + 1));
  const rest = names.length > 10 ? ` and ${names.length - 10} more` : '';
  return `${names.length > 1 ? 'columns' : 'column'} ${names.slice(0, 10).join(', ')}${rest}`;
}
