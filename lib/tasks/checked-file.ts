import type { ElementKind } from '../config/model.ts';
import type { RangeTally } from '../job/tally.ts';
import type { Partition } from '../job/task.ts';
import type { ObjectStore } from '../sources/object-store.ts';
import { bytesOf, type WordList, wordsOf } from './keys/word-list.ts';
import { jsonBytes, readSection, readSections, writeSections } from './work-files.ts';

/** A check's work file: a summary, the bad rows, each bucket's vertices and endpoints, then each bucket's edges. */
const SUMMARY = 0;
const BAD_ROWS = 1;
const KEYS = 2;

export interface CheckSummary {
  /** Every good row that is not filtered out counts as unconfirmed. */
  readonly ranges: readonly RangeTally[];
  readonly checksums: readonly number[];
}

export interface BucketKeys {
  readonly writes: Int32Array;
  readonly endpoints: Int32Array;
}

export function writeChecked(
  store: ObjectStore,
  key: string,
  summary: CheckSummary,
  badRows: WordList,
  keys: Readonly<Record<'vertices' | 'endpoints' | 'edges', readonly WordList[]>>,
): Promise<void> {
  const vertexSide = keys.vertices.flatMap((vertices, bucket) => [vertices, keys.endpoints[bucket]]);
  const lists = [badRows, ...vertexSide, ...keys.edges];
  return writeSections(store, key, [jsonBytes(summary), ...lists.map((list) => list.toBuffer())]);
}

/** Edges alone, where `readKeys` finds them. */
export function writeEdgeKeys(store: ObjectStore, key: string, edges: readonly Int32Array[]): Promise<void> {
  const skipped: Buffer[] = Array(KEYS + 2 * edges.length).fill(Buffer.alloc(0));
  return writeSections(store, key, [...skipped, ...edges.map(bytesOf)]);
}

export async function readCheckSummary(store: ObjectStore, key: string): Promise<CheckSummary> {
  return JSON.parse((await readSection(store, key, SUMMARY)).toString());
}

export async function readBadRows(store: ObjectStore, key: string): Promise<Int32Array> {
  return wordsOf(await readSection(store, key, BAD_ROWS));
}

export async function readKeys(
  store: ObjectStore,
  key: string,
  element: ElementKind,
  { from, to }: Partition,
  buckets: number,
): Promise<BucketKeys[]> {
  if (element === 'edge') {
    const sections = await readSections(store, key, KEYS + 2 * buckets + from, KEYS + 2 * buckets + to);
    const endpoints = new Int32Array(0);
    return sections.map((section) => ({ writes: wordsOf(section), endpoints }));
  }
  const sections = (await readSections(store, key, KEYS + 2 * from, KEYS + 2 * to)).map(wordsOf);
  return Array.from({ length: to - from }, (_, at) => ({ writes: sections[2 * at], endpoints: sections[2 * at + 1] }));
}
