import type { Budgets } from '../config/model.ts';
import type { JobStatus } from './report.ts';

export const LEDGER_FORMAT_VERSION = 1;

/** What differs between hosts, in numbers. */
export interface HostLimits {
  readonly chunkBytes: number;
  /** The keys that one resolve task holds in memory. */
  readonly partitionBytes: number;
  /** The load tasks out at once. */
  readonly loadWindow: number;
  /** The tasks of any other kind that the aggregator keeps out at once. */
  readonly taskWindow: number;
  /** Must outlast the longest that a worker can live with one task. */
  readonly leaseMs: number;
  /** How long a message may go unclaimed before it is sent again. */
  readonly resendMs: number;
  /** How long a task retries a statement before it reports the graph unavailable. */
  readonly retryMs: number;
  /** How long an outage may last before the job fails. */
  readonly outageMs: number;
  /** Whether a graph that has never answered counts as an outage; if not, the job fails at once. */
  readonly waitForFirstContact: boolean;
  /** Lists of errors that are larger than this stay in parts. */
  readonly maxJoinedBytes: number;
}

/** What `decide` needs to know of the import. */
export interface JobOptions {
  readonly budgets: Budgets;
  readonly dryRun: boolean;
  readonly clearSpace: boolean;
  readonly verify: boolean;
  /** `settings` hooks only tune the server, so they can wait until the plan has passed. */
  readonly beforeHooks: 'none' | 'settings' | 'changes';
  readonly afterHooks: boolean;
}

export interface Ending {
  readonly status: JobStatus;
  readonly message?: string;
  /** The config, or what it says of the files or the graph, is wrong. */
  readonly configFault?: boolean;
}

export interface JobState {
  readonly formatVersion: number;
  readonly id: string;
  readonly space: string;
  readonly options: JobOptions;
  readonly limits: HostLimits;
  readonly startedAt: number;
  /** For people: `check`, `load`. */
  readonly phase: string;
  /** Set while the graph is unavailable. */
  readonly outage?: { readonly since: number; readonly message: string };
  /** Set once no more rows will be sent. After hooks, settling and the report follow. */
  readonly ending?: Ending;
  /** Set once nothing more will happen, when `ending` is final. */
  readonly endedAt?: number;
}
