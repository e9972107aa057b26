import { setTimeout as sleep } from 'node:timers/promises';
import { HAND_OVER, JobFailure, type TaskContext } from '../../engine/context.ts';
import type { Results } from '../../engine/task.ts';
import { serverJobEnding } from '../../nebula/server-jobs.ts';
import { withGraph } from '../shared/connect.ts';
import { readPlan } from '../shared/work-files.ts';
import { outwaitHeartbeats } from './stale-ids.ts';

const POLL_MS = 1000;

/** Creates the indexes once the rows are in, as keeping them up slows every write, and waits until they are filled. */
export async function index(context: TaskContext<'index'>): Promise<Results['index'] | typeof HAND_OVER> {
  const { import: config, indexes } = await readPlan(context, context.spec.plan);
  const { creates = [], rebuilds = [] } = indexes ?? {};
  const jobs = [...(context.previous?.jobs ?? [])];
  return withGraph(context, config, { connections: 1 }, async (graph) => {
    if (jobs.length === 0 && creates.length > 0) {
      for (const statement of creates) await graph.execute(statement);
      // A storaged that has not heard of an index cannot fill it.
      if (!(await outwaitHeartbeats(context, config))) return HAND_OVER;
    }
    for (const [at, statement] of rebuilds.entries()) {
      if (jobs[at] === undefined) {
        jobs.push(String((await graph.execute(statement)).rows[0][0]));
        await context.save({ jobs: [...jobs] });
      }
      let ending = await serverJobEnding(graph, jobs[at]);
      for (; ending === undefined; ending = await serverJobEnding(graph, jobs[at])) {
        if (context.shouldStop()) return HAND_OVER;
        await sleep(POLL_MS);
      }
      if (ending !== 'FINISHED') {
        throw new JobFailure(
          `the rows are in, but the server's job for ${statement} is ${ending}, so queries may miss them; ` +
            `SHOW JOB ${jobs[at]} says why. Run that statement again, or run the import again`,
        );
      }
    }
    return { jobs };
  });
}
