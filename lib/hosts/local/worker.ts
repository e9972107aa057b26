import { parentPort } from 'node:worker_threads';
import type { Host, Progress } from '../../engine/host.ts';
import { runTask } from '../../engine/run-task.ts';
import { SessionShelf } from '../../nebula/session/session-shelf.ts';
import { PIPELINE } from '../../steps/pipeline.ts';
import { Fence } from './fence.ts';
import { localHost } from './host.ts';
import type { FromWorker, Services, ToWorker, WorkerSetup } from './worker-protocol.ts';

const PROGRESS_MS = 100;

let fence: Fence;
let host: Host;
let isHalted = false;
let running: Promise<void> | undefined;
const sessions = new SessionShelf();
const calls = new Map<number, { resolve(value: unknown): void; reject(error: Error): void }>();
let lastCall = 0;
let unsent: Progress | undefined;
let sentAt = 0;

function post(message: FromWorker): void {
  parentPort?.postMessage(message);
}

function remote<M extends keyof Services>(method: M): Services[M] {
  const call = (...args: unknown[]): Promise<unknown> =>
    new Promise((resolve, reject) => {
      calls.set(++lastCall, { resolve, reject });
      post({ type: 'call', call: lastCall, method, args });
    });
  return call as Services[M];
}

function sendProgress(): void {
  if (unsent !== undefined) post({ type: 'progress', progress: unsent });
  unsent = undefined;
  sentAt = Date.now();
}

function addProgress({ activity, bytes, rows, writes, rejected, fastPath }: Progress): void {
  unsent = {
    activity,
    bytes: bytes + (unsent?.bytes ?? 0),
    rows: rows + (unsent?.rows ?? 0),
    writes: writes + (unsent?.writes ?? 0),
    rejected: rejected + (unsent?.rejected ?? 0),
    fastPath: {
      rows: (fastPath?.rows ?? 0) + (unsent?.fastPath?.rows ?? 0),
      slowCells: (fastPath?.slowCells ?? 0) + (unsent?.fastPath?.slowCells ?? 0),
    },
  };
  if (Date.now() - sentAt >= PROGRESS_MS) sendProgress();
}

function setUp(setup: WorkerSetup): void {
  fence = new Fence(setup.tickets);
  host = {
    ...localHost(setup, fence),
    sessions,
    queue: { send: remote('send') },
    ledger: { get: remote('get'), list: remote('list'), put: remote('put'), remove: remote('remove') },
    onWarning: (message) => post({ type: 'warning', message }),
    onProgress: addProgress,
  };
}

// A thread starts before its first task, so it loads what every job runs while it waits.
for (const kind of ['prepare', 'check', 'resolve', 'load'] as const) void PIPELINE.contracts[kind].runner();

// A rejection here ends the thread, which the pool counts against the task.
parentPort?.on('message', async (message: ToWorker): Promise<void> => {
  if (message.type === 'setup') return setUp(message.setup);
  if (message.type === 'halt') {
    isHalted = true;
    fence.shut(new Error('the job was halted'));
    await running?.catch(() => undefined);
    await sessions.clear();
    return post({ type: 'halted' });
  }
  if (message.type === 'run') {
    running = runTask(host, message, () => isHalted);
    await running.catch(async (error: unknown) => {
      await sessions.clear();
      throw error;
    });
    sendProgress();
    return post({ type: 'finished' });
  }
  const call = calls.get(message.call);
  calls.delete(message.call);
  if (message.error === undefined) call?.resolve(message.value);
  else call?.reject(new Error(message.error));
});
