import { executionError, type GraphError, StorageText, semanticError, storageError } from '../errors.ts';
import type { SchemaKind } from '../ngql/statement.ts';
import type { OfferedRow, Role } from '../types.ts';
import type { Bytes, Properties, ResultSet } from '../values/value.ts';
import {
  type Catalog,
  type Column,
  type Created,
  type Dropped,
  type Index,
  indexesOn,
  type Schema,
  type Space,
} from './catalog.ts';
import type { Cluster } from './cluster.ts';

export interface Session {
  space?: Space;
  /** Absent for GOD. */
  account?: Account;
}

/** What one request runs with. */
export interface Context {
  catalog: Catalog;
  cluster: Cluster;
  session: Session;
  accounts: Account[];
  localConfig: boolean;
  serverOffset: number;
  parameters: Properties;
  schemaDelayMs: number;
  refuseRow?: (row: OfferedRow) => boolean;
  /** Told of each write statement as it reaches storage. */
  onWrite?: (rows: number, partitions: number, indexReads?: number) => void;
  /** Told how many keys each FETCH asks for. */
  onLookUp?: (keys: number) => void;
  /** Told how many rows storage hands to graphd for a MATCH with a plain LIMIT. */
  onLimitedScan?: (rows: number) => void;
  /** While set, half of a write's partitions have no leader. */
  losingLeaders?: boolean;
}

/** A validated statement, ready to run on the result of the one piped into it. */
export type Step = (input?: ResultSet) => ResultSet | undefined;

export const KIND_LABEL = { tag: 'Tag', edge: 'Edge' } as const;

/** graphd hears of a change first, so that a client meets the errors of both daemons in turn. */
export function graphKnows(context: Context, thing: Created): boolean {
  return context.schemaDelayMs === 0 || Date.now() >= thing.createdAt + context.schemaDelayMs / 2;
}

export function storageKnows(context: Pick<Context, 'schemaDelayMs'>, thing: Created): boolean {
  return context.schemaDelayMs === 0 || Date.now() >= thing.createdAt + context.schemaDelayMs;
}

export function chosenSpace(space: Space | undefined): Space {
  if (!space) throw semanticError('Space was not chosen.');
  return space;
}

/** The session's space as metad has it, which is what schema statements act on. */
export function metaSpace({ catalog, session }: Context): Space {
  const space = chosenSpace(session.space);
  if (catalog.spaces.get(space.name) !== space) throw notExisted('Space');
  return space;
}

/** metad's way of saying that a thing is missing. */
export function notExisted(what: 'Space' | 'Tag' | 'Edge' | 'Index'): GraphError {
  return executionError(`${what}NotFound: ${what} not existed!`);
}

export function metaSchema(space: Space, kind: SchemaKind, name: Bytes): Schema {
  const schema = space.schemas.get(name);
  if (schema?.kind !== kind) throw notExisted(KIND_LABEL[kind]);
  return schema;
}

/** A dropped schema lives on in a daemon's cache until that daemon hears of the drop. */
function lingering(context: Context, space: Space, knows: typeof graphKnows): Schema[] {
  return space.dropped.flatMap(({ schema, drop }: Dropped): Schema | [] => (knows(context, drop) ? [] : schema));
}

export function findSchema(context: Context, space: Space, name: Bytes, kind?: SchemaKind): Schema | undefined {
  const cached = lingering(context, space, graphKnows).find((each: Schema): boolean => each.name === name);
  const schema = cached ?? space.schemas.get(name);
  return schema && schema.kind === (kind ?? schema.kind) && graphKnows(context, schema) ? schema : undefined;
}

export function requireSchema(context: Context, space: Space, name: Bytes, kind: SchemaKind): Schema {
  const schema = findSchema(context, space, name, kind);
  if (!schema) throw executionError(`${KIND_LABEL[kind]}NotFound: ${KIND_LABEL[kind]}Name \`${name}\``);
  return schema;
}

/** The named schemas or, with no names, all of that kind. */
export function selectSchemas(context: Context, space: Space, kind: SchemaKind, names?: Bytes[]): Schema[] {
  if (names) return names.map((name: Bytes): Schema => requireSchema(context, space, name, kind));
  return [...space.schemas.keys()].flatMap((name: Bytes): Schema | [] => findSchema(context, space, name, kind) ?? []);
}

export function knownColumnNames(context: Context, schema: Schema): Bytes[] {
  return schema.columns.flatMap((column: Column): Bytes | [] => (graphKnows(context, column) ? column.name : []));
}

/** Fails as storage does when it has not heard of the space, the schema or one of these properties. */
export function checkStorageKnows(context: Context, space: Space, schema: Schema, properties: Bytes[]): void {
  if (!storageKnows(context, space)) throw storageError(StorageText.spaceNotFound);
  const isHeld = space.schemas.get(schema.name) === schema || lingering(context, space, storageKnows).includes(schema);
  if (!storageKnows(context, schema) || !isHeld) {
    throw storageError(`${KIND_LABEL[schema.kind]} not found.`);
  }
  for (const name of properties) {
    const column = schema.columns.find((candidate: Column): boolean => candidate.name === name);
    if (!column || !storageKnows(context, column)) throw storageError(`${KIND_LABEL[schema.kind]} prop not found.`);
  }
}

/** The indexes that a write keeps up. One that storage has not heard of is skipped with no error. */
export function maintainedIndexes(context: Context, space: Space, schema: Schema): Index[] {
  return indexesOn(space, schema).filter((index: Index): boolean => storageKnows(context, index));
}

/** A user other than GOD. */
export interface Account {
  name: Bytes;
  password: Bytes;
  /** By the name of the space. */
  roles: Map<Bytes, Role>;
}
