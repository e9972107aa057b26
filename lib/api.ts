import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { ConfigError } from './base/errors.ts';
import { passwordOf } from './config/environment.ts';
import { parseAddresses } from './config/model/client.ts';
import { loadConfig } from './config-file/load.ts';
import { newLocalJob } from './hosts/local/local-job.ts';
import { runLocalJob } from './hosts/local/run-job.ts';
import { OUTPUT, type Report } from './report/report.ts';
import { withParameters } from './steps/parameters.ts';

export type { Value } from './config/user-code.ts';
export type { JobStatus } from './engine/state.ts';
export type { Row, RowFunction, RowRecord } from './mapping/expand.ts';
export type { TransformFunction } from './mapping/transforms/text.ts';
export type { ErrorCounts, FileReport, RejectedRow, Report, RowCounts } from './report/report.ts';
export type { Connector, ConnectorFactory, ListOptions, RemoteObject } from './sources/connector.ts';
export { ConfigError };

export interface RunOptions {
  /** The path of a config, in any dialect. */
  readonly config: string;
  /** `host:port`, joined by commas. @default the config's */
  readonly address?: string;
  /** @default NEBULA_PASSWORD, or else the config's */
  readonly password?: string;
  /** Where the report and the fail data go. @default a new folder under graphdrop-out/ */
  readonly out?: string;
  /** What outlives a job. @default .graphdrop */
  readonly state?: string;
  /** An earlier job's folder, whose fixed fail data is then all that is loaded. */
  readonly repair?: string;
  /** With `repair`: load the rows even over newer values. */
  readonly force?: boolean;
  readonly dryRun?: boolean;
  readonly createSchema?: boolean;
  readonly addProperties?: boolean;
  /** Override the import's parameters and macros. `from` and `to` set its window. */
  readonly parameters?: Readonly<Record<string, string>>;
  /** Cancels the job, which still runs its after hooks and gives its report. */
  readonly signal?: AbortSignal;
  readonly onWarning?: (message: string) => void;
}

export interface RunResult {
  /** Its `status` says how the job ended. */
  readonly report: Report;
  /** The job's folder. */
  readonly out: string;
}

/**
 * Runs one job on this machine's threads, as `graphdrop run` does. A job that fails still has a report. It rejects
 * only if there is none: with a `ConfigError`, if the config is wrong or names no file.
 */
export async function runImport(options: RunOptions): Promise<RunResult> {
  const loaded = loadConfig(options.config, process.env, { needsPaths: true });
  const { client, settings, ...rest } = withParameters(loaded.import, options.parameters ?? {});
  const addresses = options.address === undefined ? client.addresses : parseAddresses(options.address);
  if (!addresses) throw new ConfigError(['address must be host:port, or several joined by commas']);
  const { dryRun = settings.dryRun, createSchema = settings.createSchema, signal, onWarning } = options;
  const { addProperties = settings.addProperties } = options;
  const config = {
    ...rest,
    client: { ...client, addresses },
    settings: { ...settings, dryRun, createSchema, addProperties, forceRepair: options.force },
  };
  const job = newLocalJob(config, loaded, { ...options, configPath: options.config });
  const password = options.password ?? passwordOf(loaded);
  const { ending } = await runLocalJob(job, { password, secrets: loaded.secrets, signal, onWarning });
  const text = await readFile(join(job.outFolder, OUTPUT.report), 'utf8').catch((cause: unknown) => {
    throw new Error(ending?.message ?? 'the job left no report', { cause });
  });
  return { report: JSON.parse(text), out: job.outFolder };
}
