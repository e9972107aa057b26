import { existsSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { ConfigError } from '../config/config-error.ts';
import type { LoadedConfig } from '../config/load.ts';
import type { Import } from '../config/model.ts';
import { lockHolder, takeLock } from '../hosts/local/lock.ts';
import { prepareOutFolder } from '../hosts/local/out-folder.ts';
import { runLocalJob } from '../hosts/local/run-job.ts';
import { type RunRecord, runLockPath, writeRunRecord } from '../hosts/local/run-record.ts';
import { spacePath } from '../hosts/local/state-folder.ts';
import { OUTPUT, type Report } from '../job/report.ts';
import type { JobState } from '../job/state.ts';
import type { Host } from '../tasks/host.ts';
import { exitCodeOf } from './exit-codes.ts';
import { JobLog } from './job-log.ts';
import { ProgressDisplay } from './progress-display.ts';
import { cancelSignal } from './signals.ts';
import { printableLines, summaryOf } from './summary.ts';

export interface HereJob extends RunRecord {
  readonly import: Import;
  readonly outFolder: string;
  readonly sourceBytes: number;
  /** Printed before the job starts. */
  readonly warnings: readonly string[];
  readonly isNew: boolean;
  readonly verbose?: boolean;
  readonly isQuietIfIdle?: boolean;
  /** Creates the job, or takes it up again. */
  begin(host: Host): Promise<unknown>;
}

export type HereConfig = Pick<LoadedConfig, 'password' | 'secrets' | 'log' | 'statsIntervalMs'>;

/** Runs a job on this machine under the space's lock, shows its progress, and sets the exit code. */
export async function runHere(here: HereJob, loaded: HereConfig): Promise<JobState> {
  const { job, import: config, outFolder, stateFolder, sourceFolder, configPath, invocation } = here;
  const warned = new Set<string>();
  const warn = (warning: string): void => {
    if (!warned.has(warning)) console.error(`warning: ${printableLines(warning).join(' ')}`);
    warned.add(warning);
  };
  here.warnings.forEach(warn);
  const signal = cancelSignal();
  const log = new JobLog(loaded.log, job);
  const releases: (() => void)[] = [];
  let display: ProgressDisplay | undefined;
  let state: JobState;
  try {
    const onWait = (pid: number, ticket: string): void =>
      console.error(`waiting for process ${pid}, which is loading space ${config.space} (its lock is ${ticket})`);
    if (!config.settings.dryRun) {
      releases.push(await takeLock(spacePath(stateFolder, 'locks', config.space), { signal, onWait }));
    }
    const holder = lockHolder(runLockPath(outFolder));
    if (holder) throw new ConfigError([`process ${holder} is running the job in ${outFolder}`]);
    if (here.isNew) {
      prepareOutFolder(outFolder);
      writeRunRecord(outFolder, { job, stateFolder, sourceFolder, configPath, invocation });
    }
    releases.push(await takeLock(runLockPath(outFolder), { signal, onWait }));
    display = new ProgressDisplay(here.sourceBytes, log, {
      intervalMs: loaded.statsIntervalMs,
      verbose: here.verbose === true,
      silent: !loaded.log.console,
    });
    state = await runLocalJob(job, config, here.begin, {
      sourceFolder,
      stateFolder,
      outFolder: resolve(outFolder),
      password: process.env.NEBULA_PASSWORD ?? loaded.password ?? 'nebula',
      secrets: loaded.secrets,
      signal,
      onState: (current) => display?.setState(current),
      onProgress: (progress) => display?.add(progress),
      onWarning: warn,
    });
  } finally {
    display?.stop();
    for (const release of releases) release();
  }
  if (!(state.wasIdle && here.isQuietIfIdle)) finish(state, outFolder, warn, log);
  return state;
}

function finish(
  { ending = { status: 'failed' }, resumable }: JobState,
  outFolder: string,
  warn: (warning: string) => void,
  log: JobLog,
): void {
  const path = join(outFolder, OUTPUT.report);
  const report: Report | undefined = existsSync(path) ? JSON.parse(readFileSync(path, 'utf8')) : undefined;
  for (const warning of report?.warnings ?? []) {
    log.write('WARN', warning);
    warn(warning);
  }
  log.write(ending.message ? 'ERROR' : 'INFO', ending.message ?? ending.status, {
    status: ending.status,
    rows: report?.rows,
  });
  if (report !== undefined && (report.rows.read > 0 || ending.status !== 'failed'))
    console.log(summaryOf(report, outFolder));
  if (ending.message !== undefined) console.error(`error: ${printableLines(ending.message).join('\n       ')}`);
  if (resumable && report?.loadBegan) console.error(`To go on from here: graphdrop resume --out ${outFolder}`);
  process.exitCode = exitCodeOf(ending);
}
