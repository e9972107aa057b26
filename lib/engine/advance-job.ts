import pMap from 'p-map';
import { decide } from './decide.ts';
import { isOut, takenBack } from './dispatch.ts';
import { runsToFile } from './filed-tasks.ts';
import type { Host, Message } from './host.ts';
import { JobLedger } from './job-ledger.ts';
import { changesSpace, noteWriting, noteWritingOver, readLastWriter } from './last-writer.ts';
import { pauseAfterLook, takeTurn } from './look-turns.ts';
import { isMetered } from './metered-ledger.ts';
import { contractOf } from './pipeline.ts';
import { reopenedTask } from './resume.ts';
import type { JobState } from './state.ts';
import { RESUME_CHECK, type Role, stepOf, type Task } from './task.ts';

const LEDGER_WRITES_AT_ONCE = 16;

/** Decides, files what is done, commits, then sends. A crash between any two of those is repaired by a later call. */
export async function advanceJob(host: Host, job: string): Promise<JobState> {
  const ledger = new JobLedger(host.ledger, job, host.output(job));
  for (;;) {
    let before = await ledger.state();
    if (before.value.endedAt === undefined && before.value.lookPauseMs !== undefined) {
      if (!(await takeTurn(host, before.value))) return before.value;
      before = await ledger.state();
    }
    if (before.value.endedAt !== undefined) return before.value;
    const { items, unfiled } = await ledger.readTasks();
    const stored = items.map(({ value }) => value);
    const { state: decided, tasks, reached = [] } = decide(host.pipeline, before.value, stored, host.now());
    const runs = isMetered(host.ledger) ? runsToFile(decided, reached, stored, host.ledger.capacity.tasksPerFile) : [];
    await ledger.file(runs, items);
    const lookPauseMs = pauseAfterLook(host, unfiled, tasks, items.length);
    const state = { ...decided, filed: runs.length > 0 ? runs : undefined, lookPauseMs };
    const isUnchanged = tasks.length === 0 && JSON.stringify(state) === JSON.stringify(before.value);
    if (isUnchanged) return state;
    const willWrite = tasks.some((task) => task.status === 'queued' && changesSpace(host.pipeline, state, task));
    const writer = willWrite ? await readLastWriter(host.ledger, state.space) : undefined;
    if (state.endedAt !== undefined) await noteWritingOver(host, state, stored);
    if (!(await ledger.putState(state, before.version))) continue;
    if (willWrite) await noteWriting(host.ledger, state, writer);

    const versions = new Map(unfiled.map(({ id, version }) => [id, version]));
    const won = await pMap(tasks, (task) => ledger.putTask(task, versions.get(task.id) ?? 0), {
      concurrency: LEDGER_WRITES_AT_ONCE,
    });
    await sendTasks(
      host,
      job,
      tasks.filter((task, at) => won[at] && task.status === 'queued'),
    );
    // No worker will announce a task that was cancelled, failed or reopened here.
    if (tasks.every(({ status }) => status === 'queued')) return state;
  }
}

export async function sendTasks(host: Host, job: string, tasks: readonly Task[]): Promise<void> {
  const roleOf = (task: Task): Role => contractOf(host.pipeline, task).role;
  for (const role of new Set(tasks.map(roleOf))) {
    const own = tasks.filter((task) => roleOf(task) === role);
    await host.queue.send(
      role,
      own.map(({ id }): Message => ({ type: 'task', job, task: id })),
    );
  }
}

/** Takes a task back at once, for a host that can see its worker die. */
export async function abandonTask(host: Host, job: string, id: string, message: string): Promise<void> {
  const ledger = new JobLedger(host.ledger, job);
  const item = await ledger.task(id);
  if (item === undefined || !isOut(item.value)) return;
  const task = takenBack(host.pipeline, item.value, host.now(), host.now());
  await ledger.putTask({ ...task, failures: task.failures + 1, error: { message } }, item.version);
  await host.queue.send('aggregator', [{ type: 'look', job }]);
}

/** Takes back every task that is out, for a host whose queue and workers all died together. */
export async function reclaimTasks(host: Host, job: string, aliveAt: number): Promise<void> {
  const ledger = new JobLedger(host.ledger, job);
  const state = await ledger.state();
  await ledger.putState({ ...state.value, resumedAt: host.now() }, state.version);
  for (const { value, version } of await ledger.allTasks()) {
    if (stepOf(value) === RESUME_CHECK && state.value.ending === undefined) {
      await ledger.putTask(reopenedTask(host.pipeline, value, 'work', host.now()), version);
      continue;
    }
    if (!isOut(value) && value.status !== 'waiting') continue;
    // The time that nobody ran the job is no part of an outage.
    await ledger.putTask(
      { ...takenBack(host.pipeline, value, aliveAt, host.now()), unavailableAt: undefined },
      version,
    );
  }
}
