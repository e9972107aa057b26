import type { Import } from '../../config/model.ts';
import type { HostLimits } from '../../job/state.ts';

// What the stack and its functions agree on.

/** The names of the functions' environment variables. */
export const ENV = {
  dropBucket: 'GRAPHDROP_DROP_BUCKET',
  outputBucket: 'GRAPHDROP_OUTPUT_BUCKET',
  table: 'GRAPHDROP_TABLE',
  splitterQueue: 'GRAPHDROP_SPLITTER_QUEUE',
  loaderQueue: 'GRAPHDROP_LOADER_QUEUE',
  aggregatorQueue: 'GRAPHDROP_AGGREGATOR_QUEUE',
  /** Only the loader has it. */
  passwordSecret: 'GRAPHDROP_PASSWORD_SECRET',
  /** Replaces every import's addresses. It may be unknown until deployment, so it cannot ship in the file. */
  graphAddress: 'GRAPHDROP_GRAPH_ADDRESS',
} as const;

/** Holds the `DeployedImport`s, beside the handlers: Lambda's environment is too small for them. */
export const IMPORTS_FILE = 'imports.json';

export interface DeployedImport {
  readonly name: string;
  /** Its folder of the drop bucket, with no slash at either end. */
  readonly prefix: string;
  /** `client.tls.caPath` is relative to the handlers' folder. */
  readonly config: Import;
  readonly warnings: readonly string[];
}

/** The folders of the output bucket. */
export const OUTPUT_FOLDERS = { jobs: 'jobs/', manifests: 'manifests/', notLoaded: 'not-loaded/' } as const;

const MINUTE_MS = 60_000;
const MIB = 1024 * 1024;

export const FUNCTION_TIMEOUT_MS = 15 * MINUTE_MS;

/** A task hands over this long before its function's deadline: time for a statement's retries, and to record it. */
export const HAND_OVER_MS = 3 * MINUTE_MS;

export const LAMBDA_LIMITS: HostLimits = {
  chunkBytes: 64 * MIB,
  partitionBytes: 256 * MIB,
  loadWindow: 8,
  taskWindow: 64,
  leaseMs: FUNCTION_TIMEOUT_MS + MINUTE_MS,
  resendMs: 5 * MINUTE_MS,
  retryMs: MINUTE_MS,
  outageMs: 6 * 60 * MINUTE_MS,
  waitForFirstContact: true,
  maxJoinedBytes: 1024 * MIB,
};
