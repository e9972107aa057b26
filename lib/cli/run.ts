import { rmSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { ConfigError } from '../base/errors.ts';
import { type Import, readsStandardInput } from '../config/model.ts';
import { settingsProblems } from '../config-file/cross-checks.ts';
import { configForPaths, type LoadedConfig, loadConfig } from '../config-file/load.ts';
import type { JobState } from '../engine/state.ts';
import { newLocalJob } from '../hosts/local/local-job.ts';
import { engineOf } from '../sources/database/url.ts';
import { withParameters } from '../steps/parameters.ts';
import { cancelSignal, EXIT } from './exit.ts';
import { type ConnectionFlags, clientOf, type ParameterFlags, parametersOf } from './flags.ts';
import { type InvocationFlags, invocationOf } from './invocation-flags.ts';
import { runHere } from './run-here.ts';
import { settingsOf } from './setting-flags.ts';

export interface RunFlags extends ConnectionFlags, InvocationFlags, ParameterFlags {
  readonly config?: string;
  /** nebula-importer's server mode, which is refused. */
  readonly port?: string;
  readonly callback?: string;
  readonly out?: string;
  readonly state: string;
  readonly repair?: string;
  readonly stdinName?: string;
  readonly force?: boolean;
  readonly verbose?: boolean;
  readonly json?: boolean;
  readonly timeout?: number;
  readonly abortErrorCount?: number;
  /** The wait after a job that found nothing, in milliseconds. */
  readonly follow?: true | number;
}

const FOLLOW_MS = 5000;

export async function run(paths: readonly string[], flags: RunFlags): Promise<void> {
  try {
    const { loaded, config } = importOfCommand(paths, flags);
    if (flags.follow) await follow(paths, flags, loaded, config);
    else await runOnce(paths, flags, loaded, config);
  } catch (error) {
    if (flags.json) console.log(JSON.stringify({ status: 'failed', message: (error as Error).message }));
    throw error;
  }
}

/** The config as it is written, and the import that the flags make of it. */
export function importOfCommand(paths: readonly string[], flags: RunFlags): { loaded: LoadedConfig; config: Import } {
  const loaded = load(paths, flags);
  return { loaded, config: withFlags(withParameters(loaded.import, parametersOf(flags)), flags) };
}

/** One job after another, each in a folder of its own, until one fails or a signal comes. */
async function follow(paths: readonly string[], flags: RunFlags, loaded: LoadedConfig, config: Import): Promise<void> {
  const takesOnlyNews = config.policy?.loader !== undefined || config.sources.every(({ isStream }) => isStream);
  if (!takesOnlyNews || config.settings.dryRun || flags.repair || config.policy?.reload) {
    throw new ConfigError([
      '--follow would load the same rows over and over; it needs Kafka or a loader, and no --dry-run, --repair or --reload',
    ]);
  }
  const signal = cancelSignal();
  let worst: number = EXIT.clean;
  while (!signal.aborted) {
    const { state, outFolder } = await runOnce(paths, flags, loaded, config);
    if (!state.ending?.status.startsWith('succeeded')) return;
    worst = Math.max(worst, Number(process.exitCode ?? 0));
    process.exitCode = worst;
    if (!state.wasIdle) continue;
    rmSync(outFolder, { recursive: true });
    await sleep(flags.follow === true ? FOLLOW_MS : flags.follow || 0, undefined, { signal }).catch(() => undefined);
  }
}

async function runOnce(
  paths: readonly string[],
  flags: RunFlags,
  loaded: LoadedConfig,
  config: Import,
): Promise<{ state: JobState; outFolder: string }> {
  const { paths: _paths, ...invocation } = invocationOf(paths, flags);
  const folders = flags.follow ? { outParent: flags.out } : { out: flags.out };
  const { config: configPath, state, repair, stdinName } = flags;
  const job = newLocalJob(config, loaded, {
    configPath,
    invocation,
    state,
    repair,
    stdinName,
    parameters: parametersOf(flags),
    ...folders,
  });
  const command = { args: process.argv.slice(2), folder: process.cwd() };
  return { state: await runHere({ ...job, command }, loaded, flags), outFolder: job.outFolder };
}

function load(paths: readonly string[], flags: RunFlags): LoadedConfig {
  if (flags.port !== undefined || flags.callback !== undefined) {
    throw new ConfigError([
      'graphdrop has no HTTP server mode (--port, --callback); run it with --config, or deploy its stack',
    ]);
  }
  if (paths.some(engineOf)) {
    throw new ConfigError(['a database is loaded by a config; draft one with "graphdrop init URL > import.yaml"']);
  }
  const invocation = invocationOf(paths, flags);
  if (flags.config !== undefined) return loadConfig(flags.config, process.env, { ...invocation, needsPaths: true });
  if (paths.length === 0)
    throw new ConfigError(['give --config FILE, or data files and --space NAME; --help lists the commands']);
  if (flags.space === undefined) {
    const advice = /\.ya?ml$/i.test(paths[0])
      ? `for a config, write --config ${paths[0]}`
      : 'add --space NAME; --help lists the commands';
    throw new ConfigError([`${paths[0]} is taken for data, and no space is named; ${advice}`]);
  }
  if (flags.prefixIds)
    throw new ConfigError(["--prefix-ids goes with asloader's config; in your own, set auto.id.prefix"]);
  return configForPaths(invocation);
}

function withFlags(config: Import, flags: RunFlags): Import {
  const { client, settings } = config;
  const given = settingsOf(flags);
  const result: Import = {
    ...config,
    client: { ...clientOf(flags, client), statementTimeoutMs: flags.timeout || client.statementTimeoutMs },
    // A swap must not skip the job because its snapshot is unchanged.
    policy: given.clearSpace && config.policy ? { ...config.policy, reload: true } : config.policy,
    settings: {
      ...settings,
      maxErrors: flags.abortErrorCount || settings.maxErrors,
      forceRepair: flags.force,
      ...given,
    },
  };
  const problems = settingsProblems(result);
  if (flags.force && flags.repair === undefined)
    problems.push('--force goes with --repair; any other job overwrites anyway');
  const isPiped = config.sources.some(readsStandardInput);
  if (flags.stdinName !== undefined && !isPiped)
    problems.push('--stdin-name goes with the path -, which is standard input');
  if (flags.follow && isPiped) problems.push('--follow runs job after job, and standard input can be read only once');
  if (problems.length > 0) throw new ConfigError(problems);
  return result;
}
