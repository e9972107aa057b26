import type { JobRequest } from '../../job/plan.ts';
import type { Results } from '../../job/task.ts';
import { readSpaceId } from '../../nebula/describe.ts';
import { makeFirstContact, withGraph } from '../connect.ts';
import type { TaskContext } from '../context.ts';
import { REQUEST_KEY, readJson } from '../work-files.ts';
import { ImportMemory } from './import-memory.ts';

/** Picks the memory to use: what an import remembers of one space does not hold for a later one of the same name. */
export async function recognize(context: TaskContext<'recognize'>): Promise<Results['recognize']> {
  const request = await readJson<JobRequest>(context.store, REQUEST_KEY);
  const config = request.import;
  if (context.spec.firstContact) await makeFirstContact(context, config);
  const options = { space: undefined, connections: 1 };
  const spaceId = await withGraph(context, config, options, (graph) => readSpaceId(graph, config.space));
  const known = (await new ImportMemory(context.host.ledger, request).space()) ?? { spaceId, epoch: 0 };
  return { spaceId, epoch: known.epoch + (known.spaceId === spaceId ? 0 : 1) };
}
