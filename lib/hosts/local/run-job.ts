import { availableParallelism } from 'node:os';
import type { JobRequest } from '../../job/plan.ts';
import type { HostLimits, JobState } from '../../job/state.ts';
import { createJob } from '../../tasks/create-job.ts';
import type { Progress } from '../../tasks/host.ts';
import { type DriveOptions, driveJob } from './drive-job.ts';
import { FileLedger } from './file-ledger.ts';
import { FileStore } from './file-store.ts';
import { LocalQueue } from './local-queue.ts';
import { ledgerPath, removeWorkFiles } from './out-folder.ts';
import { TaskThread } from './task-thread.ts';
import type { Services } from './worker-protocol.ts';

export interface LocalRun extends DriveOptions {
  /** What the objects' keys are relative to. */
  readonly sourceFolder: string;
  /** Made ready by `prepareOutFolder`. */
  readonly outFolder: string;
  readonly password: string;
  readonly secrets: Readonly<Record<string, string>>;
  onProgress?(progress: Progress): void;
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

/** Runs one job on this machine's threads, to its end. */
export async function runLocalJob(request: JobRequest, run: LocalRun): Promise<JobState> {
  const { sourceFolder, outFolder, password, secrets, onProgress = () => undefined } = run;
  const { addresses, connectionsPerAddress } = request.import.client;
  const threadCount = Math.min(availableParallelism(), MAX_THREADS);
  const limits = {
    ...localLimits(threadCount),
    loadWindow: Math.min(threadCount, addresses.length * connectionsPerAddress),
  };
  const ledger = new FileLedger(ledgerPath(outFolder));
  const queue = new LocalQueue();
  const output = new FileStore(outFolder);
  const sources = new FileStore(sourceFolder);
  const host = {
    sources,
    output: () => output,
    queue,
    ledger,
    limits,
    password: async () => password,
    secret: async (name: string) => secrets[name],
    now: Date.now,
  };
  const services: Services = {
    get: ledger.get.bind(ledger),
    list: ledger.list.bind(ledger),
    put: ledger.put.bind(ledger),
    remove: ledger.remove.bind(ledger),
    send: queue.send.bind(queue),
  };
  const setup = { sourceFolder, outFolder, limits, password, secrets };
  const threads = Array.from({ length: threadCount }, () => new TaskThread(setup, services, onProgress));
  try {
    await createJob(host, request);
    return await driveJob(host, request.id, threads, run);
  } finally {
    await Promise.all(threads.map((thread) => thread.stop()));
    removeWorkFiles(outFolder);
  }
}
