import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { saidOnce } from '../base/said-once.ts';
import { passwordOf } from '../config/environment.ts';
import type { LoadedConfig } from '../config-file/load.ts';
import type { JobState } from '../engine/state.ts';
import type { LocalJob } from '../hosts/local/local-job.ts';
import { runLocalJob } from '../hosts/local/run-job.ts';
import { OUTPUT, type Report } from '../report/report.ts';
import { delayOptimizing } from './engine-tuning.ts';
import { cancelSignal, exitCodeOf } from './exit.ts';
import { JobLog } from './job-log.ts';
import { ProgressDisplay } from './progress-display.ts';
import { printableLines, summaryOf } from './summary.ts';

export interface Manner {
  readonly verbose?: boolean;
  /** One line of JSON takes the summary's place. */
  readonly json?: boolean;
  /** A job that finds nothing to load then says nothing. */
  readonly follow?: unknown;
}

export type HereConfig = Pick<LoadedConfig, 'password' | 'secrets' | 'log' | 'statsIntervalMs'>;

/** Runs a job on this machine, shows its progress, and sets the exit code. */
export async function runHere(job: LocalJob, loaded: HereConfig, manner: Manner = {}): Promise<JobState> {
  const warned = new Set<string>();
  const warn = (warnings: readonly string[]): void => {
    for (const line of saidOnce(warnings.filter((warning) => !warned.has(warning))))
      console.error(`warning: ${printableLines(line).join(' ')}`);
    for (const warning of warnings) warned.add(warning);
  };
  warn(job.request?.warnings ?? []);
  const log = new JobLog(loaded.log, job.job);
  const display = new ProgressDisplay(log, {
    intervalMs: loaded.statsIntervalMs,
    verbose: manner.verbose === true,
    silent: !loaded.log.console,
  });
  await delayOptimizing(job.sourceBytes);
  const state = await runLocalJob(job, {
    password: passwordOf(loaded),
    secrets: loaded.secrets,
    signal: cancelSignal(),
    onState: (current) => display.setState(current),
    onProgress: (progress) => display.add(progress),
    onWarning: (warning) => warn([warning]),
  }).finally(() => display.stop());
  if (!(state.wasIdle && manner.follow)) finish(state, job, warn, log, manner);
  return state;
}

function finish(
  { ending = { status: 'failed' }, resumable }: JobState,
  { outFolder, command }: LocalJob,
  warn: (warnings: readonly string[]) => void,
  log: JobLog,
  { json }: Manner,
): void {
  const path = join(outFolder, OUTPUT.report);
  const report: Report | undefined = existsSync(path) ? JSON.parse(readFileSync(path, 'utf8')) : undefined;
  for (const warning of report?.warnings ?? []) log.write('WARN', warning);
  warn(report?.warnings ?? []);
  log.write(ending.message ? 'ERROR' : 'INFO', ending.message ?? ending.status, {
    status: ending.status,
    rows: report?.rows,
  });
  if (json) console.log(JSON.stringify({ ...(report ?? ending), out: outFolder }));
  else if (report !== undefined && (report.rows.read > 0 || ending.status !== 'failed'))
    console.log(summaryOf(report, outFolder, command));
  if (ending.message !== undefined) console.error(`error: ${printableLines(ending.message).join('\n       ')}`);
  if (resumable && report?.loadBegan !== false)
    console.error(`To go on from here: graphdrop resume --out ${outFolder}`);
  process.exitCode = exitCodeOf(ending);
}
