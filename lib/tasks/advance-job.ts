import pMap from 'p-map';
import { decide } from '../job/decide.ts';
import type { JobState } from '../job/state.ts';
import { roleOf, type Task } from '../job/task.ts';
import type { Host, Message } from './host.ts';
import { JobLedger } from './job-ledger.ts';
import { IO_CONCURRENCY } from './work-files.ts';

/** Decides, commits, then sends. A crash between any two of those is repaired by a later call. */
export async function advanceJob(host: Host, job: string): Promise<JobState> {
  const ledger = new JobLedger(host.ledger, job);
  for (;;) {
    const before = await ledger.state();
    if (before.value.endedAt !== undefined) return before.value;
    const items = await ledger.allTasks();
    const { state, tasks } = decide(
      before.value,
      items.map(({ value }) => value),
      host.now(),
    );
    const isUnchanged = tasks.length === 0 && JSON.stringify(state) === JSON.stringify(before.value);
    if (isUnchanged) return state;
    if (!(await ledger.putState(state, before.version))) continue;

    const versions = new Map(items.map(({ id, version }) => [id, version]));
    const won = await pMap(tasks, (task) => ledger.putTask(task, versions.get(task.id) ?? 0), {
      concurrency: IO_CONCURRENCY,
    });
    await sendTasks(
      host,
      job,
      tasks.filter((task, at) => won[at] && task.status === 'queued'),
    );
    // No worker will announce a task that was cancelled or failed here.
    if (tasks.every(({ status }) => status === 'queued')) return state;
  }
}

export async function sendTasks(host: Host, job: string, tasks: readonly Task[]): Promise<void> {
  for (const role of new Set(tasks.map(({ kind }) => roleOf(kind)))) {
    const own = tasks.filter(({ kind }) => roleOf(kind) === role);
    await host.queue.send(
      role,
      own.map(({ id }): Message => ({ type: 'task', job, task: id })),
    );
  }
}

/** Stops a job from sending more rows. Its after hooks and its report still follow. */
export async function cancelJob(host: Host, job: string): Promise<void> {
  const ledger = new JobLedger(host.ledger, job);
  for (;;) {
    const { value, version } = await ledger.state();
    const ending = { status: 'cancelled', message: 'the job was cancelled' } as const;
    if (value.ending !== undefined || (await ledger.putState({ ...value, ending }, version))) break;
  }
  await host.queue.send('aggregator', [{ type: 'look', job }]);
}

/** Takes a task back at once, for a host that can see its worker die. */
export async function abandonTask(host: Host, job: string, id: string, message: string): Promise<void> {
  const ledger = new JobLedger(host.ledger, job);
  const item = await ledger.task(id);
  if (item?.value.status !== 'running' && item?.value.status !== 'queued') return;
  const failure = { status: 'waiting', failures: item.value.failures + 1, error: { message } } as const;
  await ledger.putTask({ ...item.value, ...failure, changedAt: host.now() }, item.version);
  await host.queue.send('aggregator', [{ type: 'look', job }]);
}
