import { ConfigError } from '../../base/errors.ts';
import { parseFilter } from '../../config/filter.ts';
import {
  type Column,
  cellValue,
  type IdMapping,
  isDelete,
  type MappedValue,
  type Mapping,
  nullsOf,
  type PropertyMapping,
  plainColumn,
  type Source,
} from '../../config/model.ts';
import { Mark } from '../../formats/csv/escaped.ts';
import type { Scanner } from '../../formats/csv/scanner.ts';
import type { Table } from '../../formats/table.ts';
import { addedProps } from '../bind/added-props.ts';
import { describe } from '../bind/match-properties.ts';
import {
  columnsOf,
  filterColumns,
  findName,
  firstColumn,
  keyColumns,
  positionsOf,
  propertyColumns,
  recordColumns,
} from '../columns.ts';
import { expanderOf } from '../expand.ts';
import { folderProps } from '../folder-columns.ts';
import { freeColumns, takersOfNewColumns } from '../free-columns.ts';
import { idsOf, idText, withIds } from '../ids.ts';
import { type MappedTable, spelledIn } from '../mapped-table.ts';
import { namesInCell } from '../name-picker.ts';
import { formatIn } from '../reading/apply.ts';
import type { FileReading } from '../reading/rule.ts';
import { RowShape } from '../row-shape.ts';
import { isFault } from '../values/faults.ts';
import { isQuotedEmpty } from '../values/missing-values.ts';
import { valueReader } from '../values/value-reader.ts';
import { rewriteMapping } from '../visitor.ts';
import { kindOf } from './cell-kinds.ts';
import { typeOfFormat } from './column-type.ts';
import { addId, declareIds } from './id-profile.ts';
import {
  declare,
  type ElementProfile,
  elementIn,
  type KnownElement,
  type Profile,
  propertyIn,
  valuesOf,
} from './profile.ts';
import { addKind, addValue } from './value-profile.ts';

/** What a cell's type is inferred from, besides its bytes. */
type Typing = Pick<Table, 'types' | 'hasTypedNumbers' | 'isProjection'> & Partial<Pick<MappedTable, 'format'>>;

type RowProfiler = (row: Scanner) => void;

/** The TTL property of what is created for rows that expire. */
const TTL_PROPERTY = 'expires_from';
/** A double holds every integer that has fewer. */
const LARGE_INTEGER_DIGITS = 16;
/** As in "-9223372036854775808". */
const HASH_BYTES = 20;

/** Adds to the profile what a file's mappings declare, and returns what adds each of its rows. */
export function profilerOf(
  source: Source,
  table: MappedTable & { readonly reading?: FileReading },
  known: readonly KnownElement[],
  profile: Profile,
): RowProfiler {
  const { header } = table;
  if (table.isEmpty) return () => undefined;
  const listed = table.mappings.filter(({ action }) => !isDelete(action));
  const column = (wanted: Column): number =>
    typeof wanted === 'number' ? wanted : positionsOf(wanted, header ?? [])[0];
  const rewrite = { column, variables: { jobStart: new Date().toISOString() } };
  const profilers = listed.map((mapping) => {
    const names = known.filter(({ kind }) => kind === mapping.kind).map(({ name }) => name);
    const name = table.names?.find((each) => findName(each, names) >= 0) ?? mapping.name;
    const exists = !mapping.nameFrom && findName(name, names) >= 0;
    const props = exists
      ? newPropsOf(mapping, table, known)
      : (mapping.props ?? propsOfHeader(mapping, source, table, listed.length));
    const added = exists ? [] : addedProps(mapping);
    const inFolders = exists ? [] : folderProps(mapping, source, table);
    const own = [...props, ...inFolders].filter(
      (prop) => !prop.optional && !added.some((each) => each.name === prop.name),
    );
    const listing = { ...mapping, name, props: [...own, ...added], time: undefined };
    const columns = mapping.function && recordColumns(listing);
    const inRecord = (wanted: Column): number => Math.max(0, columns?.indexOf(String(wanted)) ?? 0);
    const bound = rewriteMapping(listing, columns ? { ...rewrite, column: inRecord } : rewrite);
    const read = columns
      ? bound
      : { ...bound, props: bound.props?.map((prop) => ({ ...prop, format: formatIn(table.reading, prop) })) };
    // A database's text is text, however much it looks like a number.
    const isText = (id: IdMapping<number>): boolean => columnsOf(id).some((at) => table.types?.[at] === 'string');
    const typed =
      source.snapshot && !columns
        ? withIds(read, (id: IdMapping<number>) => (isText(id) ? { ...id, exact: true } : id))
        : read;
    const add = mappingProfiler(typed, filterColumns(mapping).map(column), columns ? {} : table, profile);
    const code = mapping.function && { ...mapping.function, columns };
    const expand = expanderOf({ ...bound, function: code }, table.dialect, header);
    return (row: Scanner): void => {
      const rows = row.cellCount > (bound.each?.column ?? 0) ? (expand?.(row) ?? [row]) : [];
      if (!isFault(rows)) for (const each of rows) add(each);
    };
  });
  const shape = new RowShape(table);
  return (row) => {
    // Such rows are rejected whatever the types, and must not turn a column into text.
    if (shape.faultOf(row)) return;
    for (const add of profilers) add(row);
  };
}

/** The properties that a mapping gives, and its tag or edge type is to gain. */
export function newPropsOf(mapping: Mapping, table: MappedTable, known: readonly KnownElement[]): PropertyMapping[] {
  const { mappings, names: spellings = [mapping.name] } = table;
  const own = known.filter(({ kind }) => kind === mapping.kind);
  const names = own.map(({ name }) => name);
  const elements = mapping.nameFrom ? own : spellings.flatMap((name) => own[findName(name, names)] ?? []).slice(0, 1);
  if (isDelete(mapping.action) || table.isEmpty || !elements.some(({ props }) => props)) return [];
  const takers = takersOfNewColumns(mappings, known);
  const isTaker = takers.length === 1 && takers[0] === mapping;
  const listed = mapping.props ?? (isTaker ? propsAt(freeColumns(mappings, table), mapping, table) : []);
  return [...listed, ...addedProps(mapping)].filter(
    ({ name, optional }) => !optional && elements.some(({ props }) => props && positionsOf(name, props).length === 0),
  );
}

function propsOfHeader(mapping: Mapping, source: Source, table: MappedTable, mappingCount: number): PropertyMapping[] {
  const free = freeColumns([mapping], table);
  if (mapping.function || (mappingCount > 1 && free.length > 0)) {
    const advice = 'so list its props, or write "props: []" for none';
    throw new ConfigError([`${source.path}: nothing says which columns belong to ${describe(mapping)}, ${advice}`]);
  }
  return propsAt(free, mapping, table);
}

function propsAt(columns: readonly number[], mapping: Mapping, table: MappedTable): PropertyMapping[] {
  const { header = [], format } = table;
  const nulls = nullsOf(format.nullValue);
  return columns.map((at) =>
    spelledIn(table, mapping, { name: header[at].trim(), value: cellValue(at), nulls, format }),
  );
}

function mappingProfiler(mapping: Mapping<number>, filtered: number[], table: Typing, profile: Profile): RowProfiler {
  const { kind, name, nameFrom, label, expireSeconds = 0 } = mapping;
  const filter = mapping.filter === undefined ? undefined : parseFilter(mapping.filter);
  const ids = idsOf(mapping).map((id) => idProfiler(id, profile, id.nullValue ?? table.format?.nullValue));
  const props = (mapping.props ?? []).map((prop) => propertyProfiler(prop, table));
  const needed = Math.max(-1, ...keyColumns(mapping), ...filtered, label?.column ?? -1, nameFrom?.column ?? -1);
  const open = props.filter(({ isSettled }) => nameFrom || !isSettled);
  const elements = new Map<string, ElementProfile>();
  const elementNamed = (spelling: string): ElementProfile => {
    let element = elements.get(spelling);
    if (element) return element;
    element = elementIn(profile, kind, spelling);
    elements.set(spelling, element);
    for (const { declareIn } of props) declareIn(element, nameFrom !== undefined);
    const aging = mapping.props?.find(({ lifetime }) => lifetime);
    if (aging?.lifetime) element.ttl ??= { property: aging.name, seconds: aging.lifetime };
    if (expireSeconds > 0) {
      element.ttl ??= { property: TTL_PROPERTY, seconds: expireSeconds };
      declare(propertyIn(element, TTL_PROPERTY), 'int64');
    }
    return element;
  };
  if (!nameFrom) elementNamed(name);
  return (row) => {
    if (row.cellCount <= needed || filter?.test((at) => row.text(filtered[at])) === false) return;
    for (const add of ids) add(row);
    if (label && row.text(label.column).trim() !== '+') return;
    for (const spelling of nameFrom ? namesInCell(row.text(nameFrom.column), nameFrom) : [name]) {
      if (spelling === '') continue;
      const element = elementNamed(spelling);
      for (const { add } of open) add(row, element);
    }
  };
}

function idProfiler(id: IdMapping<number>, { ids }: Profile, nullValue?: string): RowProfiler {
  const { text, isHashed } = idText(id);
  const read = valueReader(text);
  const columns = nullValue === undefined || id.exact ? [] : columnsOf(id);
  declareIds(ids, isHashed ? undefined : (id.type ?? (id.exact ? 'string' : undefined)));
  return (row) => {
    if (columns.some((column) => row.text(column) === nullValue)) return;
    const value = read(row);
    if (isFault(value) || value.length === 0) return;
    ids.longest = Math.max(ids.longest, isHashed ? HASH_BYTES : value.length);
    if (isHashed || id.type === 'int') ids.integers++;
    else addId(ids, value.toString());
  };
}

function propertyProfiler(
  prop: PropertyMapping<number>,
  { types, hasTypedNumbers, isProjection }: Typing,
): {
  /** No cell can change what it declares. */
  readonly isSettled: boolean;
  declareIn(element: ElementProfile, isUnfilled: boolean): void;
  add(row: Scanner, element: ElementProfile): void;
} {
  const { value: mapped, nameFrom, nulls, format } = prop;
  const column = firstColumn(mapped);
  const ownType = plainColumn(mapped) === undefined ? typeOfTransforms(mapped) : types?.[column];
  const declared = prop.type ?? typeOfFormat(format) ?? ownType ?? undefined;
  const isPoint = mapped.transforms.at(-1)?.name === 'cypherPoint';
  const spelling = { ...format, hasTypedNumbers: hasTypedNumbers && plainColumn(mapped) !== undefined };
  const cells = nulls?.alternatives.map((each) => [{ column: each }]) ?? [];
  const readers = [mapped.parts, ...cells].map((parts) => valueReader({ ...mapped, parts }));
  const needed = Math.max(-1, ...propertyColumns(prop));
  const marker = nulls && Buffer.from(nulls.marker);
  const valueIn = (row: Scanner): Buffer | undefined => {
    for (const read of readers) {
      const value = read(row);
      if (!isFault(value) && value.length > 0 && !marker?.equals(value)) return value;
    }
    return nulls?.defaultValue === undefined ? undefined : Buffer.from(nulls.defaultValue);
  };
  // Where a row has another way to lack a value, the empty string is one, though it shows no type.
  const isEmptyString = (row: Scanner): boolean =>
    isProjection ? row.markOf(column) === Mark.none : prop.keepsQuotedEmpty === true && isQuotedEmpty(row, column);
  return {
    isSettled: declared !== undefined && declared !== 'int64' && !nameFrom,
    declareIn(element, isUnfilled) {
      if (nameFrom) return;
      const property = propertyIn(element, prop.name, isUnfilled);
      if (isUnfilled) property.otherwise ??= declared;
      else declare(property, declared);
    },
    add(row, element) {
      const value = row.cellCount > needed ? valueIn(row) : undefined;
      const name = value && (nameFrom ? namesInCell(row.text(nameFrom.column), nameFrom)[0] : prop.name);
      if (!value && !nameFrom && isEmptyString(row)) propertyIn(element, prop.name).otherwise ??= declared;
      if (!value || !name) return;
      const property = propertyIn(element, name);
      if (declared !== undefined) {
        declare(property, declared);
        const mayRound = declared === 'int64' && value.length >= LARGE_INTEGER_DIGITS;
        if (mayRound && kindOf(value.toString(), spelling) === 'largeInteger')
          property.largeInteger ??= value.toString();
      } else if (isPoint) declare(property, value.toString().startsWith('POINT(') ? 'geography(point)' : 'string');
      else if (row.markOf(column) === Mark.exact) addKind(valuesOf(property), 'bytes', value.toString());
      else addValue(valuesOf(property), value, spelling);
    },
  };
}

function typeOfTransforms({ transforms }: MappedValue<number>): string | undefined {
  const last = transforms.at(-1)?.name;
  if (last === 'geojson' || last === 'lonLat') return 'geography';
  return last === 'hex' || last === 'base64' || last === 'json' || last === 'list' ? 'string' : undefined;
}
