import { availableParallelism } from 'node:os';
import { resolve } from 'node:path';
import { ConfigError } from '../../base/errors.ts';
import { MIB } from '../../base/units.ts';
import { cancelJob, tuneJob } from '../../engine/control-job.ts';
import type { HostLimits, JobState } from '../../engine/state.ts';
import { isRemote } from '../../sources/match.ts';
import { WriteError } from './disk.ts';
import { type DriveOptions, driveJob } from './drive-job.ts';
import { copyFailData } from './fail-data-copies.ts';
import { Fence } from './fence.ts';
import { FileLedger } from './file-ledger.ts';
import { localHost } from './host.ts';
import { isLeased, type Lease, takeLease } from './lease.ts';
import { type LocalJob, leftLocalJob, withStandardInput } from './local-job.ts';
import { LocalQueue } from './local-queue.ts';
import { ledgerPath, prepareOutFolder, removeUnbornJob, removeWorkFiles } from './out-folder.ts';
import { carryOutOrders, runLeasePath, writeRunRecord } from './run-record.ts';
import { noteOutFolder, removeStaleWork } from './stale-work.ts';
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

/** Runs a job to its end, under the lease of its space and that of its folder. */
export async function runLocalJob(local: LocalJob, run: LocalRun): Promise<JobState> {
  const { job, import: config, outFolder, stateFolder, sourceFolder, configPath, invocation, request } = local;
  const leases: Lease[] = [];
  let isUnborn = false;
  try {
    if (!config.settings.dryRun) leases.push(await takeSpace(local, run));
    if (request) {
      if (await isLeased(runLeasePath(outFolder))) refuseRunning(outFolder);
      prepareOutFolder(outFolder);
      isUnborn = true;
      writeRunRecord(outFolder, { command: local.command, job, stateFolder, sourceFolder, configPath, invocation });
    }
    const [space] = leases;
    leases.push(await takeFolder(outFolder));
    const fed = await withStandardInput(local, run.signal).catch((error: unknown) => {
      removeUnbornJob(outFolder);
      throw error;
    });
    const begin: LocalJob['begin'] = async (host) => {
      await fed.begin(host);
      isUnborn = false;
    };
    const state = await runOnThreads({ ...fed, outFolder: resolve(outFolder), begin }, run, leases);
    for (const warning of fed.request ? copyFailData(fed.request, sourceFolder, outFolder) : [])
      run.onWarning?.(warning);
    if (space !== undefined) {
      const endJob = (folder: string, left: JobState): Promise<void> => endLeftJob(folder, left, space);
      await removeStaleWork({ stateFolder, space: config.space }, { endJob, onWarning: run.onWarning });
    }
    return state;
  } catch (error) {
    if (!(error instanceof WriteError)) throw error;
    if (isUnborn) removeUnbornJob(outFolder);
    const next = isUnborn ? 'run the import again' : `go on with: graphdrop resume --out ${outFolder}`;
    throw new WriteError(`${error.message}\nOnce that is mended, ${next}`, { cause: error });
  } finally {
    for (const lease of leases) lease.release();
  }
}

/** The job has no after hooks, so it needs neither the graph nor a credential. */
async function endLeftJob(folder: string, state: JobState, space: Lease): Promise<void> {
  const lease = await takeFolder(folder);
  try {
    await runOnThreads(await leftLocalJob(folder, state, cancelJob), { password: '', secrets: {} }, [space, lease]);
  } finally {
    lease.release();
  }
}

function refuseRunning(outFolder: string): never {
  throw new ConfigError([`another process is running the job in ${outFolder}`]);
}

function takeFolder(outFolder: string): Promise<Lease> {
  return takeLease(runLeasePath(outFolder), { onWait: () => refuseRunning(outFolder) });
}

async function takeSpace(
  { stateFolder, import: { space } }: LocalJob,
  { signal, onWarning }: LocalRun,
): Promise<Lease> {
  const onWait = (ticket: string): void =>
    onWarning?.(`waiting for another job, which is loading space ${space} (its lease is ${ticket})`);
  return takeLease(spacePath(stateFolder, 'locks', space), { signal, onWait }).catch((error: unknown) => {
    if (!(error instanceof WriteError)) throw error;
    throw new ConfigError([`${error.message}; mend that, or give a new import another folder with --state`]);
  });
}

async function runOnThreads(local: LocalJob, run: LocalRun, leases: readonly Lease[]): Promise<JobState> {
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
  const holdsSpace = !config.settings.dryRun;
  const place = { stateFolder, space: config.space };
  if (holdsSpace) noteOutFolder(place, outFolder);
  const tickets = leases.map(({ path, owner }) => ({ path: resolve(path), owner }));
  const fence = new Fence(tickets);
  const ledger = fence.around(localLedger(new FileLedger(ledgerPath(outFolder)), spaceFolder, holdsSpace));
  const queue = new LocalQueue();
  const setup = { sourceFolder, outFolder, spaceFolder, tickets, limits, password, secrets };
  const host = { ...localHost(setup, fence), queue, ledger };
  const services: Services = { ...ledger, send: queue.send.bind(queue) };
  const threads = Array.from({ length: threadCount }, () => new TaskThread(setup, services, run));
  for (const thread of threads.slice(-Math.ceil((1 + local.sourceBytes) / limits.chunkBytes))) thread.warmUp();
  const steer = (): Promise<void> => {
    fence.pass();
    return carryOutOrders(outFolder, (order) =>
      order.type === 'tune' ? tuneJob(host, job, order.change) : cancelJob(host, job),
    );
  };
  try {
    await begin(host);
    const state = await driveJob(host, job, threads, { ...run, steer });
    fence.pass();
    if (!state.resumable) removeWorkFiles(outFolder);
    // A dry run leaves the state folder alone, unless it has work files for a later job to remove.
    else if (!holdsSpace) noteOutFolder(place, outFolder);
    return state;
  } finally {
    await Promise.all(threads.map((thread) => thread.stop()));
  }
}
