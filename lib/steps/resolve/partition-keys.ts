import pMap from 'p-map';
import type { ObjectStore } from '../../base/object-store.ts';
import type { PartitionInput } from '../../convert/keys/key-bucket.ts';
import type { TaskContext } from '../../engine/context.ts';
import { edgeKeysOf, vertexKeysOf } from '../merge/exchanges.ts';
import { forEachPiece, locate } from '../merge/pieces.ts';
import type { Plan } from '../plan.ts';
import { readInto } from '../shared/input-bytes.ts';
import { IO_CONCURRENCY, readOffsets } from '../shared/work-files.ts';

/** Finds a partition's keys in the work file of each chunk, or in the files that those were merged into. */
export async function partitionInput(context: TaskContext<'resolve'>, plan: Plan): Promise<PartitionInput> {
  const { ledger, store, spec } = context;
  const { checks, marks, merged, partition } = spec;
  const isEdge = spec.element === 'edge';
  const exchange = isEdge ? edgeKeysOf(checks, marks, plan.buckets, merged) : vertexKeysOf(checks, merged);
  const wanted = isEdge ? partition : { from: 2 * partition.from, to: 2 * partition.to };
  const runs = await locate(context, exchange, wanted);
  const options = { concurrency: IO_CONCURRENCY };
  const offsets = await pMap(
    runs,
    ({ key, first, sections: { from, to } }) => readOffsets(store, key, first, first + to - from),
    options,
  );
  return {
    chunks: (await ledger.resultsOf<'check'>(checks)).length,
    sizes: offsets.map((starts) => starts[starts.length - 1] - starts[0]),
    read: (into) => pMap(into, (bytes, at) => fillFrom(store, runs[at].key, offsets[at][0], bytes), options),
    find(section, bytes, addresses, visit): void {
      for (const [at, run] of runs.entries()) {
        const own = wanted.from + section - run.sections.from;
        const shift = addresses[at] - offsets[at][0];
        if (own >= 0 && own < offsets[at].length - 1)
          forEachPiece(run, bytes, offsets[at][own] + shift, offsets[at][own + 1] + shift, visit);
      }
    },
  };
}

/** Fills a buffer from a work file. */
export async function fillFrom(store: ObjectStore, key: string, start: number, into: Buffer): Promise<void> {
  const { length } = into.length > 0 ? await readInto(store, key, { start, end: start + into.length }, into) : into;
  if (length !== into.length) throw new Error(`the work file ${key} is cut short`);
}
