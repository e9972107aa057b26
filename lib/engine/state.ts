import type { Pace } from './pace.ts';

export const LEDGER_FORMAT_VERSION = 2;

/** What differs between hosts, in numbers. */
export interface HostLimits {
  readonly chunkBytes: number;
  /** The keys that one resolve task holds in memory. */
  readonly partitionBytes: number;
  /** The most work files of one step that a task reads. A step with more has them merged first. Absent: any number. */
  readonly fanIn?: number;
  /** The most bits that a set of chunks takes in a task's result. Absent: one for each chunk. */
  readonly chunkSetBits?: number;
  /** The load tasks out at once. */
  readonly loadWindow: number;
  /** How far an import may raise that. Absent: not at all. */
  readonly maxLoadWindow?: number;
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
  /** How long the server may go on with a statement that it has not answered. @default 60 seconds */
  readonly serverTimeoutMs?: number;
  /** Whether a graph that has never answered counts as an outage; if not, the job fails at once. */
  readonly waitForFirstContact: boolean;
  /** Lists of errors that are larger than this stay in parts. */
  readonly maxJoinedBytes: number;
  readonly maxJobBytes?: number;
  /** What one task can stage of an object, as inflation cannot be handed over. Absent: any size. */
  readonly staging?: {
    readonly compressedBytes: number;
    readonly inflatedBytes: number;
    /** Takes the place of `inflatedBytes` for bzip2, which inflates far more slowly. */
    readonly bzip2Bytes?: number;
  };
}

/** What the scripts need to know of the import. The pipeline adds what it asks for. */
export interface JobOptions {
  /** The user's own code, which each worker loads. */
  readonly module?: string;
}

export type JobStatus = 'succeeded' | 'succeeded-with-rejects' | 'over-budget' | 'failed' | 'cancelled';

export interface Ending {
  readonly status: JobStatus;
  readonly message?: string;
  /** The config, or what it says of the files or the graph, is wrong. */
  readonly configFault?: boolean;
}

/** How far a job had come at some time. */
export interface ProgressSample {
  readonly at: number;
  /** Whether `rows` counts rows loaded or rows checked. */
  readonly isLoading: boolean;
  readonly rows: number;
  readonly fraction: number;
}

/** The first tasks of a step, which are all done and have been copied to work files. */
export interface FiledRun {
  readonly step: string;
  /** The ids of its first and last tasks. */
  readonly first: string;
  readonly last: string;
  readonly count: number;
  readonly perFile: number;
  /** Tells its files from those of a closing step that a resume made void. */
  readonly since: number;
}

export interface JobState {
  readonly formatVersion: number;
  readonly id: string;
  readonly space: string;
  readonly options: JobOptions;
  readonly limits: HostLimits;
  readonly pace: Pace;
  readonly addressCount: number;
  readonly sourceBytes: number;
  /** Equal for jobs that map the same bytes in the same way. */
  readonly rowsDigest: string;
  /** The version of the space's last writer when this job was made. */
  readonly writerVersion: number;
  /** Set if writes of an earlier job may still land. */
  readonly earlierWrites?: { readonly until: number; readonly sameRows: boolean };
  readonly startedAt: number;
  readonly resumedAt?: number;
  /** Set from a resume until every task is reopened. With `closing`, all the rows were already written. */
  readonly reopening?: 'work' | 'closing';
  /** In id order. Only a job with a metered ledger has any. */
  readonly filed?: readonly FiledRun[];
  /** Set while a look is so dear that looks take turns, this far apart. */
  readonly lookPauseMs?: number;
  /** The oldest first. */
  readonly readings?: readonly ProgressSample[];
  /** How many load tasks share the caps. */
  readonly capShares?: number;
  /** Set while the open step waits for writes that may still land. */
  readonly heldUntil?: number;
  /** For people: `check`, `load`. */
  readonly phase: string;
  /** Set while the graph is unavailable. */
  readonly outage?: { readonly since: number; readonly message: string };
  /** Set once no more rows will be sent. After hooks, settling and the report follow. */
  readonly ending?: Ending;
  /** Set once nothing more will happen, when `ending` is final. */
  readonly endedAt?: number;
  /** Set with `endedAt`, if there was nothing to load. */
  readonly wasIdle?: boolean;
  /** Set with `endedAt`, if a resume could take the job further. Its work files must then be kept. */
  readonly resumable?: boolean;
}
