import type { IndexField } from '../ngql/statement.ts';
import { fingerprint } from '../values/format.ts';
import type { Value } from '../values/value.ts';
import { type Index, positionOf, type Schema } from './catalog.ts';
import { type Key, keyText, type Row, type RowStore, rowOf } from './row-store.ts';

function entryKey(index: Index, row: Row): string {
  const values = index.fields.map(({ name }: IndexField): Value => row.values[positionOf(index.schema, name)]);
  return fingerprint(values) + keyText(row);
}

export function addEntry(index: Index, row: Row): void {
  index.entries.set(entryKey(index, row), row);
}

/** Removes the entries of the row that is stored under a key. Only an edge's forward record has any. */
export function removeEntries(indexes: Index[], schema: Schema, store: RowStore, key: Key): void {
  const old = indexes.length > 0 && store === schema.rows ? store.get(key) : undefined;
  if (!old) return;
  for (const index of indexes) index.entries.delete(entryKey(index, old));
}

export function putIndexed(indexes: Index[], schema: Schema, store: RowStore, row: Row): void {
  store.put(row);
  if (store !== schema.rows) return;
  for (const index of indexes) addEntry(index, row);
}

/** The keys of the entries that no stored row has. */
export function staleEntriesOf(index: Index): string[] {
  return [...index.entries].flatMap(([key, entry]: [string, Row]): string | [] => {
    const stored = index.schema.rows.get(entry);
    return stored && entryKey(index, stored) === key ? [] : `${index.name} ${keyText(entry)}`;
  });
}

/** What a scan of the index finds: indexed values from the entry, however stale, and the rest from the stored row. */
export function scanIndex({ schema, fields, entries }: Index): Row[] {
  const positions = fields.map(({ name }: IndexField): number => positionOf(schema, name));
  return [...entries.values()].map((entry: Row): Row => {
    const values = [...(schema.rows.get(entry)?.values ?? [])];
    for (const position of positions) values[position] = entry.values[position];
    return rowOf(entry, values);
  });
}
