import { setTimeout as sleep } from 'node:timers/promises';
import type { JobRequest } from '../job/plan.ts';
import type { Results } from '../job/task.ts';
import { makeFirstContact, withGraph } from './connect.ts';
import { JobFailure, type TaskContext } from './context.ts';
import { REQUEST_KEY, readJson } from './work-files.ts';

const WAIT_SLICE_MS = 200;

/** Runs the hooks in order, on one connection with no space selected. No statement is ever sent twice. */
export async function hooks(context: TaskContext<'hooks'>): Promise<Results['hooks']> {
  const { when, firstContact } = context.spec;
  const { import: config } = await readJson<JobRequest>(context.store, REQUEST_KEY);
  if (firstContact) await makeFirstContact(context, config);

  return withGraph(context, config, { space: undefined, connections: 1 }, async (graph) => {
    // An outage can be waited out only while nothing has been sent.
    await graph.execute('SHOW SPACES');
    let completed = 0;
    for (const [at, hook] of config.hooks[when].entries()) {
      for (const statement of hook.statements) {
        context.reached({ completed });
        if (context.shouldStop()) throw new JobFailure(`${when} hook ${at + 1} was not run: the task had to stop`);
        await graph.executeOnce(statement).catch((error: Error) => {
          throw new JobFailure(`${when} hook ${at + 1} failed: ${error.message}`);
        });
        completed++;
      }
      for (let left = hook.waitMs; left > 0 && !context.shouldStop(); left -= WAIT_SLICE_MS) {
        await sleep(Math.min(left, WAIT_SLICE_MS));
      }
    }
    return { completed };
  });
}
