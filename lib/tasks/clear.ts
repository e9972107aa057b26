import type { Results } from '../job/task.ts';
import { quoteName } from '../nebula/literals.ts';
import { withGraph } from './connect.ts';
import type { TaskContext } from './context.ts';
import { readPlan } from './work-files.ts';

/** Removes the space's data and keeps its schema. No row is sent until it is done, so a retry is harmless. */
export async function clear(context: TaskContext<'clear'>): Promise<Results['clear']> {
  const { import: config } = await readPlan(context, context.spec.plan);
  await withGraph(context, config, { connections: 1 }, (graph) =>
    graph.execute(`CLEAR SPACE ${quoteName(config.space)}`),
  );
  return {};
}
