import { executionError, semanticError } from '../errors.ts';
import { type Expression, partsOf, Reference } from '../ngql/expression.ts';
import type { Fetch, Go, Lookup } from '../ngql/statement.ts';
import type { Bytes, ResultSet, Vid } from '../values/value.ts';
import {
  type Index,
  indexesOn,
  liveRows,
  propertiesOf,
  type Schema,
  type Space,
  schemasOf,
  storesOf,
} from './catalog.ts';
import {
  type Context,
  checkStorageKnows,
  findSchema,
  graphKnows,
  knownColumnNames,
  type Step,
  selectSchemas,
} from './context.ts';
import { edgeOf, edgeScope, entityNames, hasAnyTag, scannedId, vertexOf, vertexScope } from './entities.ts';
import { checkNames, passes, propertiesRead, type Scope } from './evaluate.ts';
import { scanIndex } from './index-entries.ts';
import { checkedKey, planKeys } from './keys.ts';
import { blanksRows, shiftsColumns } from './misreads.ts';
import { expressionsOf, project, requireYield } from './project.ts';
import type { Key, Row } from './row-store.ts';

function checkReadable(context: Context, space: Space, schemas: Schema[], expressions: Expression[]): void {
  for (const schema of schemas) {
    const columns = knownColumnNames(context, schema);
    const read = propertiesRead(expressions, schema.name).filter((name: Bytes): boolean => columns.includes(name));
    checkStorageKnows(context, space, schema, read);
  }
}

function fetchEdge(schema: Schema, key: Key): Scope[] {
  const row = schema.rows.get(key);
  return liveRows(schema, row ? [row] : []).map((found: Row): Scope => edgeScope(edgeOf(schema, found)));
}

export function planFetch(context: Context, space: Space, fetch: Fetch): Step {
  const schemas = selectSchemas(context, space, fetch.kind, fetch.names);
  if (fetch.kind === 'edge' && schemas.length > 1) throw semanticError('only allow fetch on one edge');
  const keysFor = planKeys(context, space, fetch.keys, 'read');
  const names = entityNames(context, schemas, [fetch.kind === 'tag' ? Reference.vertex : Reference.edge]);
  const projection = requireYield(context, fetch.projection, names);
  return (input?: ResultSet): ResultSet => {
    checkReadable(context, space, schemas, expressionsOf(projection));
    const allTags = [...schemasOf(space, 'tag'), ...schemas];
    const keys = keysFor(input);
    context.onLookUp?.(keys.length);
    const scopes = keys.flatMap((given: Key): Scope[] => {
      const key = checkedKey(space, given);
      if (fetch.kind === 'edge') return fetchEdge(schemas[0], key);
      // Any tag at all earns a row, even one that was not asked for.
      return hasAnyTag(key.id, allTags) ? [vertexScope(vertexOf(key.id, schemas))] : [];
    });
    // The server promises no order, so the order asked for is the one not given.
    return project(context, projection, blanksRows(schemas) ? [] : scopes.reverse());
  };
}

export function planGo(context: Context, space: Space, go: Go): Step {
  const schemas = selectSchemas(context, space, 'edge', go.names);
  const keysFor = planKeys(context, space, go.keys, 'read');
  const names = entityNames(context, schemas, [Reference.edge, Reference.source, Reference.destination]);
  const projection = requireYield(context, go.projection, names);
  checkNames(context, go.where, names);
  const expressions = [...expressionsOf(projection), ...(go.where ? [go.where] : [])];
  const readsEnds = expressions
    .flatMap(partsOf)
    .some((part: Expression): boolean => part.kind === 'name' && part.name.startsWith('$'));

  function scopeFor(schema: Schema, row: Row, from: Vid): Scope {
    const edge = edgeOf(schema, row);
    const scope = edgeScope(edge);
    if (!readsEnds) return scope;
    const tags = schemasOf(space, 'tag');
    scope.set(Reference.source, vertexOf(from, tags));
    return scope.set(Reference.destination, vertexOf(from === edge.src ? edge.dst : edge.src, tags));
  }

  function stepFrom(from: Vid): Scope[] {
    return schemas.flatMap((schema: Schema): Scope[] => {
      const [forward, reverse] = storesOf(schema);
      const rows = [
        ...(go.direction === 'in' ? [] : forward.at(from)),
        ...(go.direction === 'out' ? [] : reverse.at(from)),
      ];
      return liveRows(schema, rows).map((row: Row): Scope => scopeFor(schema, row, from));
    });
  }

  return (input?: ResultSet): ResultSet => {
    checkReadable(context, space, schemas, expressions);
    const starts = keysFor(input).map((key: Key): Vid => checkedKey(space, key).id);
    const scopes = starts.flatMap(stepFrom).filter((scope: Scope): boolean => passes(context, go.where, scope));
    return project(context, projection, shiftsColumns(schemas) ? [] : scopes);
  };
}

/** An index that starts with one of the filtered properties, or else the narrowest. */
export function chooseIndex(context: Context, space: Space, schema: Schema, filtered: Bytes[]): Index | undefined {
  const indexes = indexesOn(space, schema)
    .filter((index: Index): boolean => graphKnows(context, index))
    .sort((a: Index, b: Index): number => a.fields.length - b.fields.length);
  return indexes.find((index: Index): boolean => filtered.includes(index.fields[0]?.name)) ?? indexes[0];
}

function lookupScope(schema: Schema, row: Row): Scope {
  if (schema.kind === 'edge') return edgeScope(edgeOf(schema, row));
  const tags = new Map([[schema.name, propertiesOf(schema, row)]]);
  return vertexScope({ kind: 'vertex', id: scannedId(row.id), tags });
}

export function planLookup(context: Context, space: Space, lookup: Lookup): Step {
  const schema = findSchema(context, space, lookup.name);
  if (!schema) throw semanticError(`Schema not exist: ${lookup.name}`);
  const names = entityNames(context, [schema], [schema.kind === 'tag' ? Reference.vertex : Reference.edge]);
  const projection = requireYield(context, lookup.projection, names);
  checkNames(context, lookup.where, names);
  const index = chooseIndex(context, space, schema, propertiesRead(lookup.where ? [lookup.where] : [], schema.name));
  return (): ResultSet => {
    if (!index) throw executionError('There is no index to use at runtime');
    checkReadable(context, space, [schema], expressionsOf(projection));
    const scopes = liveRows(schema, scanIndex(index)).map((row: Row): Scope => lookupScope(schema, row));
    const kept = scopes.filter((scope: Scope): boolean => passes(context, lookup.where, scope));
    return project(context, projection, kept);
  };
}
