import { executionError, StorageText, semanticError } from '../errors.ts';
import { type Expression, formatExpression } from '../ngql/expression.ts';
import type { Insert } from '../ngql/statement.ts';
import { Refusal } from '../values/column-type.ts';
import { type Bytes, isKind, type Value, type Vid } from '../values/value.ts';
import { type Column, type Index, indexesOf, type Schema, type Space, storesOf } from './catalog.ts';
import {
  type Context,
  checkStorageKnows,
  findSchema,
  knownColumnNames,
  maintainedIndexes,
  requireSchema,
  type Step,
  storageKnows,
} from './context.ts';
import { encodeRow, omittedValue, unlessRefused } from './encode-row.ts';
import { evaluate, isEvaluable } from './evaluate.ts';
import { putIndexed, removeEntries } from './index-entries.ts';
import { evaluateKey, fitsSpace, storedKey } from './keys.ts';
import { splitByPartition, writeShares } from './partitions.ts';
import { type Key, keyText, type Row, type RowStore } from './row-store.ts';

interface Target {
  schema: Schema;
  properties: Bytes[];
}

interface GivenRow {
  key: Key;
  /** The values of every target, in one list. */
  values: Value[];
}

/** One tag of a vertex, or one direction of an edge, on its way to a partition. */
interface Incoming {
  home: Vid;
  key: Key;
  schema: Schema;
  store: RowStore;
  indexes: Index[];
  row: Row | Refusal;
}

const INVALID_VID = new Refusal(StorageText.invalidVid);

function resolveTarget(context: Context, space: Space, insert: Insert, target: Insert['targets'][number]): Target {
  const find = insert.kind === 'edge' ? requireSchema : findSchema;
  const schema = find(context, space, target.name, insert.kind);
  if (!schema) throw semanticError(`No schema found for \`${target.name}'`);
  const known = knownColumnNames(context, schema);
  const unknown = target.properties?.find((name: Bytes): boolean => !known.includes(name));
  if (unknown !== undefined) throw semanticError(`Unknown column \`${unknown}' in schema`);
  return { schema, properties: target.properties ?? known };
}

function evaluateValue(context: Context, expression: Expression): Value {
  if (!isEvaluable(context, expression)) throw semanticError(`Insert wrong value: \`${formatExpression(expression)}'.`);
  const value = evaluate(context, expression);
  if (isKind(value, 'bad-null')) throw executionError(`Wrong value type: ${formatExpression(expression)}`);
  return value;
}

/** graphd checks NOT NULL for edges. For tags it leaves that to storage. */
function checkEdgeNulls({ schema, properties }: Target, values: Value[]): void {
  for (const { name, nullable, default: fallback } of schema.columns) {
    if (nullable) continue;
    const at = properties.indexOf(name);
    if (at < 0 && !fallback) throw semanticError(`The property \`${name}' is not nullable and has no default value.`);
    if (values[at] === null) throw semanticError(`The non-nullable property \`${name}' could not be NULL.`);
  }
}

function recordsOf(context: Context, space: Space, targets: Target[], rows: GivenRow[]): Incoming[] {
  const records: Incoming[] = [];
  let offset = 0;
  for (const { schema, properties } of targets) {
    checkStorageKnows(context, space, schema, properties);
    const indexes = maintainedIndexes(context, space, schema);
    const stores = storesOf(schema);
    const sources = schema.columns.map(({ name }: Column): number => properties.lastIndexOf(name));
    for (const given of rows) {
      const key = storedKey(given.key);
      const values = sources.map(
        (source: number, at: number): Value =>
          source < 0 ? omittedValue(context, schema.columns[at]) : given.values[offset + source],
      );
      let row = fitsSpace(space, given.key) ? encodeRow(schema, key, values) : INVALID_VID;
      if (!(row instanceof Refusal)) row = unlessRefused(context, space, schema, row);
      for (const store of stores) records.push({ home: store.homeOf(given.key), key, schema, store, indexes, row });
    }
    offset += properties.length;
  }
  return records;
}

/** Of the records that share a key, only the first or only the last. */
function withoutRepeats(share: Incoming[], keep: 'first' | 'last'): Incoming[] {
  const kept = new Map<string, Incoming>();
  for (const record of share) {
    const text = `${record.store === record.schema.rows ? '+' : '-'}${record.schema.id}:${keyText(record.key)}`;
    if (keep === 'last' || !kept.has(text)) kept.set(text, record);
  }
  return [...kept.values()];
}

function firstRefusal(records: Incoming[]): Refusal | undefined {
  for (const { row } of records) {
    if (row instanceof Refusal) return row;
  }
  return undefined;
}

function writePlain({ ifNotExists }: Insert, share: Incoming[]): Refusal | undefined {
  const isNew = ({ store, key }: Incoming): boolean => !store.get(key);
  const records = ifNotExists ? withoutRepeats(share, 'first').filter(isNew) : share;
  const refusal = firstRefusal(records);
  if (!refusal) for (const { store, row } of records) store.put(row as Row);
  return refusal;
}

/** Storage's other path, taken once the space has any index of the kind, whatever that index is on. */
function writeIndexed({ ifNotExists, ignoreExistedIndex }: Insert, share: Incoming[]): Refusal | undefined {
  const records = withoutRepeats(share, ifNotExists ? 'first' : 'last');
  const refusal = firstRefusal(records);
  if (refusal) return refusal;
  for (const { schema, store, indexes, key, row } of records) {
    // IF NOT EXISTS and the removal of old entries share one read, which a reverse record never gets.
    if (!ignoreExistedIndex && store === schema.rows) {
      if (ifNotExists && store.get(key)) continue;
      removeEntries(indexes, schema, store, key);
    }
    putIndexed(indexes, schema, store, row as Row);
  }
  return undefined;
}

function isIndexed(context: Context, space: Space, { kind }: Insert): boolean {
  return indexesOf(space, kind).some((index: Index): boolean => storageKnows(context, index));
}

export function indexReadsOf(context: Context, space: Space, insert: Insert): number {
  const reads = isIndexed(context, space, insert) && !insert.ignoreExistedIndex;
  return reads ? insert.rows.length * insert.targets.length : 0;
}

export function planInsert(context: Context, space: Space, insert: Insert): Step {
  if (insert.targets.length === 0) throw semanticError('Insert vertex is forbidden, please specify the tag');
  const targets = insert.targets.map(
    (target: Insert['targets'][number]): Target => resolveTarget(context, space, insert, target),
  );
  const width = targets.reduce((sum: number, { properties }: Target): number => sum + properties.length, 0);
  const rows = insert.rows.map((row: Insert['rows'][number]): GivenRow => {
    if (row.values.length !== width) throw semanticError("Column count doesn't match value count.");
    const key = evaluateKey(context, space, row.key, 'write');
    const values = row.values.map((value: Expression): Value => evaluateValue(context, value));
    if (insert.kind === 'edge') checkEdgeNulls(targets[0], values);
    return { key, values };
  });
  return (): undefined => {
    const records = recordsOf(context, space, targets, rows);
    const shares = splitByPartition(space, records, ({ home }: Incoming): Vid => home);
    context.onWrite?.(rows.length, shares.size, indexReadsOf(context, space, insert));
    const write = isIndexed(context, space, insert) ? writeIndexed : writePlain;
    writeShares(context, shares, (share: Incoming[]): Refusal | undefined => write(insert, share));
  };
}
