import { MIB } from '../../base/units.ts';
import type { Import } from '../../config/model.ts';
import type { HostLimits } from '../../engine/state.ts';
import type { Role } from '../../engine/task.ts';

// What the stack and its functions agree on.

/** The names of the functions' environment variables. */
export const ENV = {
  /** `StackResources`, as JSON. */
  resources: 'GRAPHDROP_RESOURCES',
  /** Only the loader has it. */
  passwordSecret: 'GRAPHDROP_PASSWORD_SECRET',
  /** The secret with the other credentials of this function, if it needs any. */
  credentialsSecret: 'GRAPHDROP_CREDENTIALS_SECRET',
  /** Replaces every import's addresses. It may be unknown until deployment, so it cannot ship in the file. */
  graphAddress: 'GRAPHDROP_GRAPH_ADDRESS',
} as const;

export interface StackResources {
  /** Tells this construct's metrics and events from another's. */
  readonly deployment: string;
  readonly dropBucket: string;
  /** The stack did not create the drop bucket. */
  readonly dropIsShared: boolean;
  readonly outputBucket: string;
  readonly table: string;
  /** URLs. */
  readonly queues: Readonly<Record<Role, string>>;
  readonly jobRetentionDays: number;
}

/** The value of the stack output by which commands find a stack's parts. */
export interface StackDescription extends StackResources {
  readonly formatVersion: number;
  readonly imports: readonly string[];
}

export const STACK_OUTPUT = { description: 'Read by graphdrop --stack', formatVersion: 1 } as const;

/** The table's attribute for time to live. */
export const EXPIRY_ATTRIBUTE = 'expiresAt';

/** Holds the `DeployedImport`s, beside the handlers: Lambda's environment is too small for them. */
export const IMPORTS_FILE = 'imports.json';

/** Stands in that file for the handlers' folder, where users' modules are. */
export const BUNDLE_FOLDER = '/{bundle}';

export interface DeployedImport {
  readonly name: string;
  /** Its folder of the drop bucket, with no slash at either end. */
  readonly prefix: string;
  readonly config: Import;
  readonly warnings: readonly string[];
}

/** The folders of the output bucket. */
export const OUTPUT_FOLDERS = {
  jobs: 'jobs/',
  work: 'work/',
  manifests: 'manifests/',
  notLoaded: 'not-loaded/',
  skipped: 'skipped/',
  memory: 'memory/',
  backup: 'backup/',
} as const;

/** The field of a secret that holds one of an import's credentials. */
export function credentialField(importName: string, name: string): string {
  return `${importName}/${name}`;
}

const MINUTE_MS = 60_000;

/** How long work files are kept, and so how long after its start a job can be resumed. */
export const WORK_RETENTION_DAYS = 14;

/** At this size a bucket of keys fills a resolve task, and the aggregator holds over a million tasks of a dirty job. */
export const MAX_JOB_BYTES = 10e12;

export const FUNCTION_TIMEOUT_MS = 15 * MINUTE_MS;

/** A task hands over this long before its function's deadline: time for a statement's retries, and to record it. */
export const HAND_OVER_MS = 3 * MINUTE_MS;

export const LAMBDA_LIMITS: HostLimits = {
  chunkBytes: 64 * MIB,
  partitionBytes: 128 * MIB,
  // A full window of tasks that each read this many files stays within the rate that S3 gives one prefix.
  fanIn: 64,
  chunkSetBits: 1024,
  loadWindow: 8,
  maxLoadWindow: 64,
  taskWindow: 64,
  leaseMs: FUNCTION_TIMEOUT_MS + MINUTE_MS,
  resendMs: 5 * MINUTE_MS,
  retryMs: MINUTE_MS,
  outageMs: 6 * 60 * MINUTE_MS,
  waitForFirstContact: true,
  maxJoinedBytes: 1024 * MIB,
  maxJobBytes: MAX_JOB_BYTES,
  // bzip2 gives 11 MB a second, so its limit takes 9 of the 12 minutes that a task has.
  staging: { compressedBytes: 4e9, inflatedBytes: 40e9, bzip2Bytes: 6e9 },
};

export const METRIC_NAMESPACE = 'graphdrop';

export function metricDimensions(deployment: string): { service: string; deployment: string } {
  return { service: METRIC_NAMESPACE, deployment };
}

export const METRIC_UNITS = {
  JobsEnded: 'Count',
  JobsFailed: 'Count',
  JobsRunning: 'Count',
  JobSeconds: 'Seconds',
  SecondsWithoutProgress: 'Seconds',
  RowsRead: 'Count',
  RowsWritten: 'Count',
  RowsRejected: 'Count',
  UploadsWaiting: 'Count',
  FilesNotLoaded: 'Count',
  JobsAllRejected: 'Count',
  FiringsSkipped: 'Count',
} as const;

export type MetricName = keyof typeof METRIC_UNITS;

export interface EventKind {
  readonly source: string;
  readonly detailType: string;
}

export const ENDING_EVENT = { source: 'graphdrop', detailType: 'Job Ended' } as const;

/** Its detail is an upload's final receipt. */
export const RECEIPT_EVENT = { source: ENDING_EVENT.source, detailType: 'Upload Ended' } as const;
