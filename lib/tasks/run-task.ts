import { ConfigError } from '../config/config-error.ts';
import { isClosing, type Results, type Task, type TaskKind } from '../job/task.ts';
import { GraphError } from '../nebula/graph-error.ts';
import { SourceChangedError } from '../sources/object-store.ts';
import { HAND_OVER, JobFailure, type TaskContext } from './context.ts';
import type { Host } from './host.ts';
import { JobLedger } from './job-ledger.ts';
import { RUNNERS } from './runners.ts';

/** How often a running task asks whether its job is ending. */
const ENDING_POLL_MS = 1000;

/** Claims a task, runs it and records how it ended. Of the attempts at one task, only the claimant's counts. */
export async function runTask(
  host: Host,
  message: { readonly job: string; readonly task: string },
  timeIsUp: () => boolean,
): Promise<void> {
  const { job } = message;
  const ledger = new JobLedger(host.ledger, job);
  const claim = await claimTask(ledger, message.task, host.now());
  if (claim === undefined) return;

  const { task, version } = claim;
  let isEnding = false;
  const askIfEnding = async (): Promise<void> => {
    isEnding ||= !isClosing(task) && (await ledger.state()).value.ending !== undefined;
  };
  const poll = setInterval(() => askIfEnding().catch(() => undefined), ENDING_POLL_MS);
  let outcome: Partial<Task>;
  try {
    await askIfEnding();
    outcome = isEnding ? { status: 'cancelled' } : await attempt(host, job, ledger, task, () => isEnding || timeIsUp());
  } finally {
    clearInterval(poll);
  }
  await ledger.putTask({ ...task, ...outcome, changedAt: host.now() }, version);
  await host.queue.send('aggregator', [{ type: 'look', job }]);
}

async function claimTask(
  ledger: JobLedger,
  id: string,
  now: number,
): Promise<{ task: Task; version: number } | undefined> {
  for (;;) {
    const item = await ledger.task(id);
    if (item?.value.status !== 'queued') return undefined;
    const { attempt, startedAt = now } = item.value;
    const task: Task = { ...item.value, status: 'running', attempt: attempt + 1, changedAt: now, startedAt };
    if (await ledger.putTask(task, item.version)) return { task, version: item.version + 1 };
  }
}

async function attempt<K extends TaskKind>(
  host: Host,
  job: string,
  ledger: JobLedger,
  task: Task<K>,
  shouldStop: () => boolean,
): Promise<Partial<Task<K>>> {
  let reached = task.result;
  const context: TaskContext<K> = {
    host,
    job,
    ledger,
    store: host.output(job),
    outputKey: `work/${task.id}.${task.attempt}`,
    spec: task.spec,
    previous: task.result,
    shouldStop,
    reached: (result: Results[K]): void => {
      reached = result;
    },
  };
  const progress = (result: Results[K] | undefined): Partial<Task<K>> =>
    result === task.result ? {} : { result, progressedAt: host.now(), unavailableAt: undefined };

  try {
    const result = await RUNNERS[task.kind](context);
    if (result !== HAND_OVER) return { ...progress(result), status: 'done', error: undefined };
    // A hand-over that gets no further could go on for ever.
    if (reached === task.result) throw new Error('it ran out of time before it got any further');
    return { ...progress(reached), status: 'waiting' };
  } catch (error) {
    return { ...progress(reached), ...failureOf(error, task.failures, host.now()) };
  }
}

function failureOf(
  thrown: unknown,
  failures: number,
  now: number,
): Pick<Task, 'status' | 'error'> & Partial<Pick<Task, 'failures' | 'unavailableAt'>> {
  const error = { message: thrown instanceof Error ? thrown.message : String(thrown) };
  const graphFault = thrown instanceof GraphError ? thrown.kind : undefined;
  if (graphFault === 'unavailable') return { status: 'waiting', error, unavailableAt: now };
  if (thrown instanceof ConfigError || graphFault === 'login') {
    return { status: 'failed', error: { ...error, configFault: true } };
  }
  const isFinal = graphFault !== undefined || thrown instanceof JobFailure || thrown instanceof SourceChangedError;
  return isFinal ? { status: 'failed', error } : { status: 'waiting', error, failures: failures + 1 };
}
