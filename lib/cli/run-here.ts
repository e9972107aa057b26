import { existsSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { LoadedConfig } from '../config/load.ts';
import { prepareOutFolder } from '../hosts/local/out-folder.ts';
import { runLocalJob } from '../hosts/local/run-job.ts';
import { lockSpace } from '../hosts/local/space-lock.ts';
import type { JobRequest } from '../job/plan.ts';
import { OUTPUT, type Report } from '../job/report.ts';
import type { JobState } from '../job/state.ts';
import { sumOf } from '../job/steps.ts';
import { EXIT, exitCodeOf } from './exit-codes.ts';
import { JobLog } from './job-log.ts';
import { ProgressDisplay } from './progress-display.ts';
import { printableLines, summaryOf } from './summary.ts';

export interface HereOptions {
  readonly outFolder: string;
  readonly stateFolder: string;
  /** Absent for a job with no config. */
  readonly configPath?: string;
  readonly verbose: boolean;
}

/** Runs a job on this machine under the space's lock, shows its progress, and sets the exit code. */
export async function runHere(request: JobRequest, loaded: LoadedConfig, options: HereOptions): Promise<void> {
  const { id, import: config, objects, warnings } = request;
  const { outFolder } = options;
  for (const warning of warnings) console.error(`warning: ${printableLines(warning).join(' ')}`);

  const signal = cancelOnSignals();
  const onWait = (pid: number, ticket: string): void =>
    console.error(`waiting for process ${pid}, which is loading space ${config.space} (its lock is ${ticket})`);
  const release = config.settings.dryRun
    ? undefined
    : await lockSpace(options.stateFolder, config.space, { signal, onWait });
  const log = new JobLog(loaded.log, id);
  const display = new ProgressDisplay(
    sumOf(objects, ({ size }) => size),
    log,
    {
      intervalMs: loaded.statsIntervalMs,
      verbose: options.verbose,
      silent: !loaded.log.console,
    },
  );
  let state: JobState;
  try {
    prepareOutFolder(outFolder);
    state = await runLocalJob(request, {
      sourceFolder: loaded.folder,
      outFolder: resolve(outFolder),
      password: process.env.NEBULA_PASSWORD ?? loaded.password ?? 'nebula',
      secrets: loaded.secrets,
      signal,
      onState: (current) => display.setState(current),
      onProgress: (progress) => display.add(progress),
    });
  } finally {
    display.stop();
    release?.();
  }
  finish(state, outFolder, warnings, log);
}

function finish(
  { ending = { status: 'failed' } }: JobState,
  outFolder: string,
  printed: readonly string[],
  log: JobLog,
): void {
  const path = join(outFolder, OUTPUT.report);
  const report: Report | undefined = existsSync(path) ? JSON.parse(readFileSync(path, 'utf8')) : undefined;
  for (const warning of report?.warnings ?? []) {
    log.write('WARN', warning);
    if (!printed.includes(warning)) console.error(`warning: ${printableLines(warning).join(' ')}`);
  }
  log.write(ending.message ? 'ERROR' : 'INFO', ending.message ?? ending.status, {
    status: ending.status,
    rows: report?.rows,
  });
  if (report !== undefined && (report.rows.read > 0 || ending.status !== 'failed'))
    console.log(summaryOf(report, outFolder));
  if (ending.message !== undefined) console.error(`error: ${printableLines(ending.message).join('\n       ')}`);
  process.exitCode = exitCodeOf(ending);
}

/** The first signal cancels the job in good order, and a second one leaves at once. */
function cancelOnSignals(): AbortSignal {
  const controller = new AbortController();
  const onSignal = (): void => {
    if (controller.signal.aborted) process.exit(EXIT.failed);
    console.error('\nstopping after the rows in flight; press Ctrl-C again to leave at once');
    controller.abort();
  };
  process.on('SIGINT', onSignal).on('SIGTERM', onSignal);
  return controller.signal;
}
