import type { JobRequest } from '../../job/plan.ts';
import type { Results } from '../../job/task.ts';
import { readSpaceId } from '../../nebula/describe.ts';
import { makeFirstContact, withGraph } from '../connect.ts';
import type { TaskContext } from '../context.ts';
import { REQUEST_KEY, readJson } from '../work-files.ts';
import { ImportMemory } from './import-memory.ts';

/**
 * What an import remembers holds for one space, and not for a later one of the same name. At a job's start this picks
 * the memory to use. Before the first write, when the job has made any space that it makes, it ties the two together.
 */
export async function recognize(context: TaskContext<'recognize'>): Promise<Results['recognize']> {
  const { host, store, spec } = context;
  const request = await readJson<JobRequest>(store, REQUEST_KEY);
  const { space } = request.import;
  if (spec.epoch === undefined) await makeFirstContact(context, request.import);
  const options = { space: undefined, connections: 1 };
  const spaceId = await withGraph(context, request.import, options, (graph) => readSpaceId(graph, space));
  const root = new ImportMemory(host.ledger, request);
  if (spec.epoch !== undefined) {
    await root.noteSpace({ spaceId, epoch: spec.epoch });
    return { epoch: spec.epoch };
  }
  const known = await root.space();
  if (known === undefined) return { epoch: 0 };
  return { epoch: known.epoch + (known.spaceId === spaceId ? 0 : 1) };
}
