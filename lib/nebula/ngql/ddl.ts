import type { ElementKind } from '../../config/model/mapping.ts';
import type {
  ElementDefinition,
  IndexDefinition,
  PropertyDefinition,
  SpaceDefinition,
} from '../../config/model/schema.ts';
import { isTextType } from '../../config/property-type.ts';
import type { IdType, SpaceSchema } from '../schema.ts';
import { quoteName, quoteString } from './literals.ts';

/** The server's, as shipped. A wrong guess only costs speed. */
const DEFAULT_PARTITIONS = 100;

export const KEYWORDS: Readonly<Record<ElementKind, string>> = { vertex: 'TAG', edge: 'EDGE' };

/** One statement each, in the order in which they run. All but the first need the space in use. */
export interface CreateStatements {
  readonly space: string;
  readonly elements: readonly string[];
}

/** Each has IF NOT EXISTS, which does not compare what exists with the definition. */
export function createStatements(space: string, definition: SpaceDefinition): CreateStatements {
  const { elements } = definition;
  return {
    space: createSpace(space, definition),
    elements: elements.map(createElement),
  };
}

function createSpace(name: string, { idType, partitions, replicas, comment }: SpaceDefinition): string {
  const options = assignments({ partition_num: partitions, replica_factor: replicas, vid_type: idType.toUpperCase() });
  return words(`CREATE SPACE IF NOT EXISTS ${quoteName(name)}(${options})`, assignments({ comment: quoted(comment) }));
}

function createElement({ kind, name, props, ttl, comment }: ElementDefinition): string {
  return words(
    `CREATE ${KEYWORDS[kind]} IF NOT EXISTS ${quoteName(name)}(${props.map(column).join(', ')})`,
    assignments({ ttl_duration: ttl?.seconds, ttl_col: quoted(ttl?.property), comment: quoted(comment) }),
  );
}

export function addPropertiesStatement({ kind, name, props }: ElementDefinition): string {
  return `ALTER ${KEYWORDS[kind]} ${quoteName(name)} ADD (${props.map(column).join(', ')})`;
}

export function createIndex(element: ElementDefinition, index: IndexDefinition): string {
  const fields = index.props.map(({ name, length }) => quoteName(name) + (length ? `(${length})` : ''));
  const parameters = assignments({ s2_max_level: index.s2MaxLevel, s2_max_cells: index.s2MaxCells });
  return words(
    `CREATE ${KEYWORDS[element.kind]} INDEX IF NOT EXISTS ${quoteName(index.name)}`,
    `ON ${quoteName(element.name)}(${fields.join(', ')})`,
    parameters && `WITH (${parameters})`,
    commentClause(index.comment),
  );
}

/** What `readSchema` will give once the definition is created, so that a job can be planned before it is. */
export function schemaOf(name: string, definition: SpaceDefinition, utcOffsetSeconds: number): SpaceSchema {
  const elements = definition.elements.map(({ kind, name, props, ttl }) => ({
    kind,
    name,
    props: props.map((prop) => ({
      name: prop.name,
      type: prop.type,
      nullable: prop.nullable,
      hasDefault: defaultOf(prop) !== undefined,
    })),
    ...(ttl?.seconds ? { ttl } : {}),
  }));
  const maxBytes = /^fixed_string\((\d+)\)$/.exec(definition.idType)?.[1];
  const idType: IdType = maxBytes ? { kind: 'string', maxBytes: Number(maxBytes) } : { kind: 'int' };
  return { name, idType, partitions: definition.partitions ?? DEFAULT_PARTITIONS, utcOffsetSeconds, elements };
}

function column(prop: PropertyDefinition): string {
  const fallback = defaultOf(prop);
  return words(
    quoteName(prop.name),
    prop.type,
    prop.nullable ? '' : 'NOT NULL',
    fallback === undefined ? '' : `DEFAULT ${fallback}`,
    commentClause(prop.comment),
  );
}

function defaultOf(prop: PropertyDefinition): string | undefined {
  return prop.defaultExpression ?? (isTextType(prop.type) ? quoted(prop.default) : prop.default);
}

function commentClause(comment: string | undefined): string {
  return comment === undefined ? '' : `COMMENT ${quoteString(comment)}`;
}

function quoted(text: string | undefined): string | undefined {
  return text === undefined ? undefined : quoteString(text);
}

function assignments(values: Readonly<Record<string, string | number | undefined>>): string {
  return Object.entries(values)
    .flatMap(([key, value]) => (value === undefined ? [] : `${key} = ${value}`))
    .join(', ');
}

function words(...parts: string[]): string {
  return parts.filter(Boolean).join(' ');
}
