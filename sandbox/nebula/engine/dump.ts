import type { HalfEdge, OfferedRow, Props, SpaceDump } from '../types.ts';
import { fingerprint, plainValue } from '../values/format.ts';
import { textOf, type Vid } from '../values/value.ts';
import {
  type Catalog,
  type Column,
  type Index,
  indexesOf,
  liveRows,
  type Schema,
  type Space,
  schemasOf,
  storesOf,
} from './catalog.ts';
import { staleEntriesOf } from './index-entries.ts';
import type { Key, Row } from './row-store.ts';

function idText(vid: Vid | undefined): string {
  return textOf(String(vid));
}

function edgeKey({ id, dst, rank }: Key): { src: string; dst: string; rank: string } {
  return { src: idText(id), dst: idText(dst), rank: String(rank) };
}

function propsOf(schema: Schema, row: Row): Props {
  return Object.fromEntries(
    schema.columns.map(({ name }: Column, at: number): [string, unknown] => [textOf(name), plainValue(row.values[at])]),
  );
}

function order(a: Vid = '', b: Vid = ''): number {
  return Number(a > b) - Number(a < b);
}

function mapRows<Item>(schemas: Schema[], describe: (schema: Schema, row: Row) => Item): Item[] {
  return schemas
    .sort((a: Schema, b: Schema): number => order(a.name, b.name))
    .flatMap((schema: Schema): Item[] =>
      liveRows(schema)
        .sort((a: Row, b: Row): number => order(a.id, b.id) || order(a.dst, b.dst) || order(a.rank, b.rank))
        .map((row: Row): Item => describe(schema, row)),
    );
}

function dumpVertex(schema: Schema, row: Row): SpaceDump['vertices'][number] {
  return { tag: textOf(schema.name), id: idText(row.id), props: propsOf(schema, row) };
}

function dumpEdge(schema: Schema, row: Row): SpaceDump['edges'][number] {
  return { type: textOf(schema.name), ...edgeKey(row), props: propsOf(schema, row) };
}

export function dumpCatalog(catalog: Catalog): Record<string, SpaceDump> {
  return Object.fromEntries(
    [...catalog.spaces.values()].map((space: Space): [string, SpaceDump] => [
      textOf(space.name),
      { vertices: mapRows(schemasOf(space, 'tag'), dumpVertex), edges: mapRows(schemasOf(space, 'edge'), dumpEdge) },
    ]),
  );
}

export function offeredRow(space: Space, schema: Schema, row: Row): OfferedRow {
  const key = schema.kind === 'tag' ? { id: idText(row.id) } : edgeKey(row);
  return { space: textOf(space.name), name: textOf(schema.name), ...key, props: propsOf(schema, row) };
}

function halfEdgesOf(space: Space, schema: Schema): HalfEdge[] {
  const [forwardRows, reverseRows] = storesOf(schema);
  const onlyReverse = reverseRows.all().filter((row: Row): boolean => !forwardRows.get(row));
  return [...forwardRows.all(), ...onlyReverse].flatMap((key: Row): HalfEdge | [] => {
    const forward = forwardRows.get(key);
    const reverse = reverseRows.get(key);
    if (forward === reverse) return [];
    if (forward && reverse && fingerprint(forward.values) === fingerprint(reverse.values)) return [];
    return {
      space: textOf(space.name),
      type: textOf(schema.name),
      ...edgeKey(key),
      forward: forward ? propsOf(schema, forward) : null,
      reverse: reverse ? propsOf(schema, reverse) : null,
    };
  });
}

export function findStaleEntries(catalog: Catalog): string[] {
  return [...catalog.spaces.values()]
    .flatMap((space: Space): Index[] => [...indexesOf(space, 'tag'), ...indexesOf(space, 'edge')])
    .flatMap(staleEntriesOf);
}

export function findHalfEdges(catalog: Catalog): HalfEdge[] {
  return [...catalog.spaces.values()].flatMap((space: Space): HalfEdge[] =>
    schemasOf(space, 'edge').flatMap((schema: Schema): HalfEdge[] => halfEdgesOf(space, schema)),
  );
}
