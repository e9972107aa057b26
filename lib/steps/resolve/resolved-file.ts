import { sumOf } from '../../base/counts.ts';
import type { ObjectStore } from '../../base/object-store.ts';
import type { DuplicateId, MissingVertex } from '../../report/report.ts';
import { RESOLVED } from '../merge/exchanges.ts';
import { jsonBytes, jsonLines, readSection } from '../shared/work-files.ts';

/** A part of a list of ids with counts, and the head of it. */
export interface RankedList<T> {
  readonly key: string;
  readonly bytes: number;
  readonly top: readonly T[];
}

export const TOP_COUNT = 10;

export function mostFrequent<T extends { readonly count: number }>(items: T[]): T[] {
  return items.sort((a, b) => b.count - a.count);
}

/** Writes a part of a list beside the job's results, each batch in order, and returns the section that describes it. */
export async function writeRankedList<T extends DuplicateId | MissingVertex>(
  store: ObjectStore,
  outputKey: string,
  batches: Iterable<T[]>,
): Promise<Buffer> {
  const key = `${outputKey.replace(/^work\//, 'parts/')}.jsonl`;
  const pieces: Buffer[] = [];
  let top: T[] = [];
  for (const items of batches) {
    pieces.push(jsonLines(mostFrequent(items)));
    top = mostFrequent([...top, ...items.slice(0, TOP_COUNT)]).slice(0, TOP_COUNT);
  }
  if (top.length > 0) await store.write(key, pieces);
  return jsonBytes({ key, bytes: sumOf(pieces, ({ length }) => length), top } satisfies RankedList<T>);
}

export async function readRankedList<T>(store: ObjectStore, output: string): Promise<RankedList<T>> {
  return JSON.parse((await readSection(store, output, RESOLVED.list)).toString());
}
