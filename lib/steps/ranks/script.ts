import { sumOf } from '../../base/counts.ts';
import { runAll, type Script } from '../../engine/replay.ts';
import type { JobOptions } from '../../engine/state.ts';
import { evenPartitions, type Planning, runOnChunks } from '../planning.ts';

export const EDGE_SHARDS = 64;
const ROWS_PER_TASK = 2_000_000;

/**
 * Returns the step that has numbered the plan's parallel edges, if it has any. `match` sees only good rows, but in a
 * swap a rejected row must keep its number, or its siblings would move onto the edge that is spared for it.
 */
export function* findParallelEdges(planning: Planning, { swap }: JobOptions): Script<string | undefined> {
  const { name, chunks } = planning;
  if (!swap || !planning.numbersEdges || !planning.hasRejects) return planning.foundParallel;
  const [lists, step] = [`${name}/list-edges`, `${name}/number-edges`];
  yield* runOnChunks(lists, 'listEdges', chunks, {});
  const runs = evenPartitions(EDGE_SHARDS, Math.ceil(sumOf(chunks, ({ result }) => result.rows) / ROWS_PER_TASK));
  const specs = runs.map((shards) => ({ lists, shards }));
  return (yield* runAll(step, 'numberEdges', specs)).some(({ parallel }) => parallel) ? step : undefined;
}
