import type { ObjectStore } from '../../base/object-store.ts';
import { type WordList, wordsOf } from '../../base/word-list.ts';
import type { ElementKind } from '../../config/model.ts';
import type { Kept } from '../../convert/chunk.ts';
import type { Progress } from '../../engine/host.ts';
import type { Results } from '../../engine/task.ts';
import type { FileEvidence } from '../../mapping/reading/evidence.ts';
import type { RangeTally } from '../../report/tally.ts';
import { jsonBytes, readSection, writeJoinedSections } from '../shared/work-files.ts';

/** A check's work file: a summary, the bad rows, each bucket's vertices and endpoints, then each bucket's edges. */
const SUMMARY = 0;
const BAD_ROWS = 1;
export const FIRST_KEY_SECTION = 2;

export interface CheckSummary {
  /** Every good row that is not filtered out counts as unconfirmed. */
  readonly ranges: readonly RangeTally[];
  readonly checksums: readonly number[];
  readonly writes: Readonly<Record<ElementKind, number>>;
  /** Set if the host was given the converted writes to keep. */
  readonly kept?: Kept;
  /** For each range. */
  readonly evidence: readonly FileEvidence[];
  /** Its bad rows lie beside it. A check of an earlier release kept only their numbers. */
  readonly keptBadRows?: true;
}

export function progressOf({ bytes, rows, writes, bad, fastPath }: Results['check']): Progress {
  return { activity: 'check', bytes, rows, writes: writes.vertex + writes.edge, rejected: bad, fastPath };
}

export function writeChecked(
  store: ObjectStore,
  key: string,
  summary: CheckSummary,
  badRows: WordList,
  keys: { readonly bytes: Buffer; readonly sizes: readonly number[] },
): Promise<void> {
  const head = [jsonBytes(summary), badRows.toBuffer()];
  return writeJoinedSections(store, key, [...head.map(({ length }) => length), ...keys.sizes], [...head, keys.bytes]);
}

/** Edges alone, where `edgeSections` finds them. */
export function writeEdgeKeys(store: ObjectStore, key: string, sizes: readonly number[], edges: Buffer): Promise<void> {
  return writeJoinedSections(store, key, [...Array(edgeSections(sizes.length)[0]).fill(0), ...sizes], [edges]);
}

export async function readCheckSummary(store: ObjectStore, key: string): Promise<CheckSummary> {
  return JSON.parse((await readSection(store, key, SUMMARY)).toString());
}

export async function readBadRows(store: ObjectStore, key: string): Promise<Int32Array> {
  return wordsOf(await readSection(store, key, BAD_ROWS));
}

/** The run of sections with the edges, one for each bucket. */
export function edgeSections(buckets: number): [from: number, to: number] {
  return [FIRST_KEY_SECTION + 2 * buckets, FIRST_KEY_SECTION + 3 * buckets];
}
