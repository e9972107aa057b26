import { availableParallelism } from 'node:os';
import type { Import } from '../../config/model.ts';
import type { HostLimits, JobState } from '../../job/state.ts';
import { cancelJob, tuneJob } from '../../tasks/control-job.ts';
import type { Host } from '../../tasks/host.ts';
import { type DriveOptions, driveJob } from './drive-job.ts';
import { FileLedger } from './file-ledger.ts';
import { localHost } from './host.ts';
import { LocalQueue } from './local-queue.ts';
import { ledgerPath, removeWorkFiles } from './out-folder.ts';
import { carryOutOrders } from './run-record.ts';
import { localLedger, spacePath } from './state-folder.ts';
import type { Listener } from './task-thread.ts';
import { TaskThread } from './task-thread.ts';
import type { Services } from './worker-protocol.ts';

export interface LocalRun extends DriveOptions, Listener {
  /** What the objects' keys are relative to. */
  readonly sourceFolder: string;
  /** Made ready by `prepareOutFolder`. */
  readonly outFolder: string;
  readonly stateFolder: string;
  readonly password: string;
  readonly secrets: Readonly<Record<string, string>>;
}

const MIB = 1024 * 1024;
const MAX_THREADS = 8;
/** No message is lost and no worker dies unseen here, so leases and resends never have to fall due. */
const NEVER = Number.MAX_SAFE_INTEGER;

export function localLimits(threads: number): HostLimits {
  return {
    chunkBytes: 8 * MIB,
    partitionBytes: 32 * MIB,
    loadWindow: threads,
    taskWindow: 64,
    leaseMs: NEVER,
    resendMs: NEVER,
    retryMs: 60_000,
    outageMs: 4 * 60_000,
    waitForFirstContact: false,
    maxJoinedBytes: NEVER,
  };
}

/** Runs a job on this machine's threads, to its end. `begin` creates the job, or takes it up again. */
export async function runLocalJob(
  job: string,
  config: Import,
  begin: (host: Host) => Promise<unknown>,
  run: LocalRun,
): Promise<JobState> {
  const { sourceFolder, outFolder, stateFolder, password, secrets } = run;
  const { addresses, connectionsPerAddress } = config.client;
  const threadCount = Math.min(availableParallelism(), MAX_THREADS);
  const limits = {
    ...localLimits(threadCount),
    loadWindow: Math.min(threadCount, addresses.length * connectionsPerAddress),
  };
  const spaceFolder = spacePath(stateFolder, 'spaces', config.space);
  const ledger = localLedger(new FileLedger(ledgerPath(outFolder)), spaceFolder, !config.settings.dryRun);
  const queue = new LocalQueue();
  const setup = { sourceFolder, outFolder, spaceFolder, limits, password, secrets };
  const host = { ...localHost(setup), queue, ledger };
  const services: Services = { ...ledger, send: queue.send.bind(queue) };
  const threads = Array.from({ length: threadCount }, () => new TaskThread(setup, services, run));
  const steer = (): Promise<void> =>
    carryOutOrders(outFolder, (order) =>
      order.type === 'tune' ? tuneJob(host, job, order.change) : cancelJob(host, job),
    );
  try {
    await begin(host);
    const state = await driveJob(host, job, threads, { ...run, steer });
    if (!state.resumable) removeWorkFiles(outFolder);
    return state;
  } finally {
    await Promise.all(threads.map((thread) => thread.stop()));
  }
}
