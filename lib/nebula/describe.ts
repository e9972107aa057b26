import type { ElementKind } from '../config/model.ts';
import { requireReadable } from './broken-reads.ts';
import type { Graph } from './graph.ts';
import { ERROR_CODES, GraphError } from './graph-error.ts';
import { quoteName } from './ngql/literals.ts';
import type { ElementSchema, IdType, PropertySchema, SpaceSchema } from './schema.ts';
import { formatValue, type GraphValue, isKind, type ResultSet } from './wire/graph-value.ts';

const KEYWORDS = { vertex: 'TAG', edge: 'EDGE' } as const;

export async function listSpaces(graph: Graph): Promise<string[]> {
  return texts(await graph.execute('SHOW SPACES'), 'Name');
}

/**
 * SHOW SPACES leaves out a space in which the user has no role. This throws if that is why the space was not listed.
 * The graph must not wait for a schema, or it would wait for a space that is missing.
 */
export async function refuseHiddenSpace(graph: Graph, space: string, user: string): Promise<void> {
  await graph.execute(`DESCRIBE SPACE ${quoteName(space)}`).catch((error: unknown) => {
    if (!(error instanceof GraphError)) throw error;
    if (error.kind === 'schema') return;
    if (error.code !== ERROR_CODES.noPermission) throw error;
    const grant = `GRANT ROLE USER ON ${quoteName(space)} TO ${quoteName(user)}`;
    const advice = `as root, run ${grant}, or grant DBA if tags and edge types are to be created`;
    throw new GraphError('fatal', `space ${space} exists, but user ${user} has no role in it; ${advice}`, error.code);
  });
}

/** It differs when a space is dropped and made again. Undefined if there is none. */
export async function readSpaceId(graph: Graph, space: string): Promise<string | undefined> {
  if (!(await listSpaces(graph)).includes(space)) return undefined;
  return texts(await graph.execute(`DESCRIBE SPACE ${quoteName(space)}`), 'ID')[0];
}

/** Undefined if there is no such space. The graph needs no space selected. */
export async function readSchema(graph: Graph, space: string): Promise<SpaceSchema | undefined> {
  if (!(await listSpaces(graph)).includes(space)) return undefined;
  const description = await graph.execute(`DESCRIBE SPACE ${quoteName(space)}`);
  const inSpace = (statement: string): Promise<ResultSet> => graph.execute(`USE ${quoteName(space)}; ${statement}`);
  const elements: ElementSchema[] = [];
  for (const kind of ['vertex', 'edge'] as const) {
    const names = texts(await inSpace(`SHOW ${KEYWORDS[kind]}S`), 'Name');
    elements.push(...(await Promise.all(names.map((name) => readElement(inSpace, kind, name)))));
  }
  return {
    name: space,
    idType: parseIdType(texts(description, 'Vid Type')[0]),
    partitions: Number(texts(description, 'Partition Number')[0]),
    utcOffsetSeconds: await graph.utcOffsetSeconds(),
    elements,
  };
}

/** True if no vertex and no edge can be found. The graph has the space selected. */
export async function spaceIsEmpty(graph: Graph, schema: SpaceSchema): Promise<boolean> {
  requireReadable('match', schema.elements, 'graphdrop cannot tell whether it is empty');
  const has = (kind: ElementKind): boolean => schema.elements.some((element) => element.kind === kind);
  if (has('vertex') && (await hasVertices(graph))) return false;
  return !has('edge') || (await graph.execute('MATCH ()-[e]->() RETURN e LIMIT 1')).rows.length === 0;
}

export async function hasVertices(graph: Graph): Promise<boolean> {
  // With a tag named, MATCH would prefer an index, which hides the rows older than itself.
  return (await graph.execute('MATCH (v) RETURN v LIMIT 1')).rows.length > 0;
}

async function readElement(
  inSpace: (statement: string) => Promise<ResultSet>,
  kind: ElementKind,
  name: string,
): Promise<ElementSchema> {
  const subject = `${KEYWORDS[kind]} ${quoteName(name)}`;
  const fields = await inSpace(`DESCRIBE ${subject}`);
  const [types, nullables, defaults] = [texts(fields, 'Type'), texts(fields, 'Null'), column(fields, 'Default')];
  const props = texts(fields, 'Field').map(
    (field, index): PropertySchema => ({
      name: field,
      type: types[index],
      nullable: nullables[index] === 'YES',
      hasDefault: !isKind(defaults[index], 'empty'),
    }),
  );
  const [definition] = texts(await inSpace(`SHOW CREATE ${subject}`), kind === 'vertex' ? 'Create Tag' : 'Create Edge');
  const ttl = parseTtl(definition, props);
  return ttl ? { kind, name, props, ttl } : { kind, name, props };
}

function parseTtl(definition: string, props: readonly PropertySchema[]): ElementSchema['ttl'] {
  // Names are printed unescaped, so the column is recognised rather than parsed.
  const match = /\n\) ttl_duration = (\d+), ttl_col = "(.*)$/s.exec(definition);
  if (!match || Number(match[1]) === 0) return undefined;
  const property = props.find(({ name }) => match[2] === `${name}"` || match[2].startsWith(`${name}", `));
  return property && { property: property.name, seconds: Number(match[1]) };
}

function parseIdType(text: string): IdType {
  if (/^INT(64)?$/i.test(text)) return { kind: 'int' };
  const length = /^FIXED_STRING\((\d+)\)$/i.exec(text)?.[1];
  if (length === undefined)
    throw new GraphError('fatal', `the space's id type, ${text}, is not one that graphdrop knows`);
  return { kind: 'string', maxBytes: Number(length) };
}

/** By name, since releases add columns. */
function column(result: ResultSet, name: string): GraphValue[] {
  const index = result.columns.indexOf(name);
  if (index < 0 && result.rows.length > 0) {
    throw new GraphError('fatal', `the server's answer has no "${name}" column; graphdrop needs NebulaGraph 3`);
  }
  return result.rows.map((row) => row[index]);
}

function texts(result: ResultSet, name: string): string[] {
  return column(result, name).map(formatValue);
}
