import { withOrphansMarked } from '../../convert/keys/id-groups.ts';
import type { TaskContext } from '../../engine/context.ts';
import type { Results } from '../../engine/task.ts';
import { edgeSections, writeEdgeKeys } from '../check/checked-file.ts';
import { missingIdsOf } from '../merge/exchanges.ts';
import { readSectionOfAll } from '../merge/pieces.ts';
import { readOffsets, readPlan } from '../shared/work-files.ts';
import { fillFrom } from './partition-keys.ts';

/**
 * Copies a chunk's edge keys with their missing endpoints marked. Vertices and edges are partitioned differently,
 * and the chunk is the only place where the two meet.
 */
export async function mark(context: TaskContext<'mark'>): Promise<Results['mark']> {
  const { spec, store, outputKey } = context;
  const plan = await readPlan(context, spec.plan);
  const missing = (
    await readSectionOfAll(context, missingIdsOf(spec.resolve, spec.chunks, spec.merged), spec.index)
  ).map(({ bytes }) => bytes);
  const offsets = await readOffsets(store, spec.checked, ...edgeSections(plan.buckets));
  const [start, end] = [offsets[0], offsets[plan.buckets]];
  const sizes = offsets.slice(1).map((next, at) => next - offsets[at]);
  const edges = { size: end - start, read: (into: Buffer) => fillFrom(store, spec.checked, start, into) };
  await withOrphansMarked(edges, missing, (marked) => writeEdgeKeys(store, outputKey, sizes, marked));
  return { output: outputKey };
}
