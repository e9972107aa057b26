import { availableParallelism } from 'node:os';
import { resolve } from 'node:path';
import { ConfigError } from '../../config/config-error.ts';
import { MIB } from '../../config/units.ts';
import type { HostLimits, JobState } from '../../job/state.ts';
import { isRemote } from '../../sources/match.ts';
import { cancelJob, tuneJob } from '../../tasks/control-job.ts';
import { type DriveOptions, driveJob } from './drive-job.ts';
import { copyFailData } from './fail-data-copies.ts';
import { FileLedger } from './file-ledger.ts';
import { localHost } from './host.ts';
import type { LocalJob } from './local-job.ts';
import { LocalQueue } from './local-queue.ts';
import { lockHolder, takeLock } from './lock.ts';
import { ledgerPath, prepareOutFolder, removeWorkFiles } from './out-folder.ts';
import { carryOutOrders, runLockPath, writeRunRecord } from './run-record.ts';
import { localLedger, spacePath } from './state-folder.ts';
import { type Listener, TaskThread } from './task-thread.ts';
import type { Services } from './worker-protocol.ts';

export interface LocalRun extends DriveOptions, Listener {
  readonly password: string;
  readonly secrets: Readonly<Record<string, string>>;
}

const MAX_THREADS = 8;
/** A second thread would take longer to start than this takes to load. */
const ONE_THREAD_BYTES = 256 * 1024;
/** No message is lost and no worker dies unseen here, so leases and resends never have to fall due. */
const NEVER = Number.MAX_SAFE_INTEGER;

export function localLimits(threads: number): HostLimits {
  return {
    chunkBytes: 8 * MIB,
    partitionBytes: 8 * MIB,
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

/** Runs a job to its end, under the lock of its space and that of its folder. */
export async function runLocalJob(local: LocalJob, run: LocalRun): Promise<JobState> {
  const { job, import: config, outFolder, stateFolder, sourceFolder, configPath, invocation, request } = local;
  const onWait = (pid: number, ticket: string): void =>
    run.onWarning?.(`waiting for process ${pid}, which is loading space ${config.space} (its lock is ${ticket})`);
  const releases: (() => void)[] = [];
  const lock = async (folder: string): Promise<void> => void releases.push(await takeLock(folder, { ...run, onWait }));
  try {
    if (!config.settings.dryRun) await lock(spacePath(stateFolder, 'locks', config.space));
    const holder = lockHolder(runLockPath(outFolder));
    if (holder) throw new ConfigError([`process ${holder} is running the job in ${outFolder}`]);
    if (request) {
      prepareOutFolder(outFolder);
      writeRunRecord(outFolder, { job, stateFolder, sourceFolder, configPath, invocation });
    }
    await lock(runLockPath(outFolder));
    const state = await runOnThreads({ ...local, outFolder: resolve(outFolder) }, run);
    for (const warning of request ? copyFailData(request, sourceFolder, outFolder) : []) run.onWarning?.(warning);
    return state;
  } finally {
    for (const release of releases) release();
  }
}

async function runOnThreads(local: LocalJob, run: LocalRun): Promise<JobState> {
  const { job, import: config, sourceFolder, outFolder, stateFolder, begin } = local;
  const { password, secrets } = run;
  const { addresses, connectionsPerAddress } = config.client;
  const isSmall = local.sourceBytes < ONE_THREAD_BYTES && !config.sources.some(isRemote);
  const threadCount = isSmall ? 1 : Math.min(availableParallelism(), MAX_THREADS);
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
  for (const thread of threads.slice(-Math.ceil((1 + local.sourceBytes) / limits.chunkBytes))) thread.warmUp();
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
