import {
  cellValue,
  isDelete,
  type Mapping,
  nullsOf,
  omitsEmptyByDefault,
  type PropertyMapping,
  plainColumn,
  type Source,
} from '../../config/model.ts';
import { nameAmong } from '../../nebula/ngql/harmful-names.ts';
import type { ElementSchema } from '../../nebula/schema.ts';
import { findName, foldName, positionsOf } from '../columns.ts';
import { folderProps } from '../folder-columns.ts';
import { type MappedTable, spelledIn } from '../mapped-table.ts';
import { addedProps, expiryProps } from './added-props.ts';
import { withJobStart } from './job-start.ts';

/** What a mapping is fitted in. */
export interface MatchContext {
  readonly source: Source;
  readonly table: MappedTable;
  readonly header: readonly string[] | undefined;
  readonly startedAt: number;
  readonly utcOffsetSeconds: number;
}

/** A mapping's properties, sorted by what one tag or edge type makes of them. */
export interface PropertyMatch {
  /** With a copy of each that a cell names for every property that it could name. */
  readonly props: readonly PropertyMapping[];
  /** Those that the element lacks. */
  readonly strays: readonly PropertyMapping[];
  /** Those that a cell names, as they are listed. */
  readonly named: readonly PropertyMapping[];
  /** Why no row can be written, strays aside. */
  readonly problems: readonly string[];
}

const KIND_NAMES = { vertex: 'tag', edge: 'edge type' } as const;

export function matchProperties(mapping: Mapping, element: ElementSchema, setting: MatchContext): PropertyMatch {
  if (isDelete(mapping.action)) return { props: [], strays: [], named: [], problems: [] };
  const problems: string[] = [];
  const names = element.props.map(({ name }) => name);
  const asCreated = (prop: PropertyMapping): PropertyMapping => ({
    ...prop,
    name: nameAmong(names, prop.name, 'property'),
  });
  const kept = addedProps(mapping).map(asCreated);
  const listed =
    mapping.props ??
    propsFromHeader(mapping, element, setting, problems).filter((prop) => !kept.some(({ name }) => name === prop.name));
  // A file's own header may spell a name as loosely as it may spell a column.
  const respelt = (prop: PropertyMapping): PropertyMapping => {
    if (!setting.source.auto) return asCreated(prop);
    if (names.includes(prop.name)) return prop;
    const name = names[findName(prop.name, names)] ?? prop.name;
    // Where cells name the elements, one may have `name` and another `Name`.
    const isTaken = mapping.nameFrom && name !== prop.name && listed.some((other) => other.name === name);
    return isTaken ? prop : { ...prop, name };
  };
  const own = listed.filter(({ nameFrom, name }) => !nameFrom && !(setting.source.auto && name === mapping.time?.name));
  const fixed = [...own.map(respelt), ...kept];
  const known = fixed.filter(({ name }) => names.includes(name));
  for (const prop of folderProps(mapping, setting.source, setting.table)) {
    const name = names[findName(prop.name, names)];
    if (name !== undefined && !known.some((other) => other.name === name)) known.push({ ...prop, name });
  }
  for (const [at, { name }] of known.entries()) {
    if (known.findIndex((prop) => prop.name === name) < at)
      problems.push(`${element.name}.${name} is mapped twice; keep one`);
  }
  const expiry = expiryProps(mapping, element, known, setting.startedAt);
  if (typeof expiry === 'string') problems.push(`${describe(element)} ${expiry}`);
  else known.push(...expiry);

  const named = listed.filter(({ nameFrom }) => nameFrom);
  const free = names.filter((name) => !known.some((prop) => prop.name === name));
  const props = [...known, ...named.flatMap((prop) => free.map((name) => ({ ...prop, name })))].map((prop) =>
    withJobStart(prop, element.props[names.indexOf(prop.name)].type, setting.startedAt, setting.utcOffsetSeconds),
  );
  if (replacesRow(mapping)) {
    for (const { name, nullable, hasDefault } of element.props) {
      if (nullable || hasDefault || props.some((prop) => prop.name === name)) continue;
      problems.push(`${describe(element)} needs ${name}, which is NOT NULL and has no default; map a column to it`);
    }
  }
  return { props, strays: fixed.filter(({ name, optional }) => !names.includes(name) && !optional), named, problems };
}

function propsFromHeader(
  mapping: Mapping,
  element: ElementSchema,
  { header = [], table }: MatchContext,
  problems: string[],
): PropertyMapping[] {
  const omitEmpty = omitsEmptyByDefault(mapping.action) || mapping.function !== undefined;
  const nulls = nullsOf(table.format.nullValue);
  const names = element.props.map(({ name }) => name);
  return names.flatMap((name) => {
    // A column belongs to the property that it spells most closely.
    const [column, another] = positionsOf(name, header).filter((at) =>
      positionsOf(header[at], names).includes(names.indexOf(name)),
    );
    if (another !== undefined)
      problems.push(`the header names "${name}" more than once; rename one, or map it by index`);
    if (column === undefined) return [];
    return [spelledIn(table, mapping, { name, value: cellValue(column), nulls, format: table.format, omitEmpty })];
  });
}

export function replacesRow({ action }: Mapping): boolean {
  return ['INSERT', 'REPLACE', 'REPLACE_ONLY', 'CREATE_ONLY'].includes(action);
}

export function typeWarnings(props: readonly PropertyMapping[], element: ElementSchema): string[] {
  const family = (type: string): string => type.replace(/^fixed_|\d+$|\(.*\)$/g, '').replace('float', 'double');
  return props.flatMap(({ name, type, nameFrom, format, value }) => {
    const actual = element.props.find((property) => property.name === name)?.type ?? '';
    // A time is the same time in any type that holds it.
    const isTime =
      (format.pattern !== undefined || plainColumn(value) === undefined) && /^(date|time|int64)/.test(actual);
    if (type === undefined || nameFrom || isTime || family(type) === family(actual)) return [];
    return [`${element.name}.${name} is ${type} in the config and ${actual} in the graph; it is read as ${actual}`];
  });
}

export function describe({ kind, name }: Pick<Mapping, 'kind' | 'name'>): string {
  return `${KIND_NAMES[kind]} ${name}`.trim();
}

export function suggest(name: string, known: readonly { readonly name: string }[]): string {
  const otherCase = known.find((candidate) => foldName(candidate.name) === foldName(name));
  if (otherCase) return `; names are case-sensitive, so write ${otherCase.name}`;
  if (known.length === 0) return '; create it first';
  const shown = known.slice(0, 20).map((candidate) => candidate.name);
  return `; it has ${shown.join(', ')}${known.length > 20 ? ' and more' : ''}`;
}

export function suggestProperty(name: string, { props }: ElementSchema): string {
  const names = props.map((prop) => prop.name);
  if (positionsOf(name, names).length > 0) return suggest(name, props);
  return `${props.length > 0 ? suggest(name, props) : ''}. If it is new, add it with --add-properties (the setting addProperties)`;
}
