import { rmSync } from 'node:fs';
import { join, relative, resolve, sep } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { ConfigError } from '../config/config-error.ts';
import { configForPaths, type LoadedConfig, loadConfig } from '../config/load.ts';
import type { Import } from '../config/model.ts';
import { printable } from '../config/printable.ts';
import { copyFailData } from '../hosts/local/fail-data-copies.ts';
import { listRepairFiles, listSourceFiles } from '../hosts/local/list-files.ts';
import { JOBS_FOLDER, timeStamp } from '../hosts/local/out-folder.ts';
import { importIdOf, withParameters } from '../job/parameters.ts';
import { OUTPUT } from '../job/report.ts';
import type { JobState } from '../job/state.ts';
import { sumOf } from '../job/steps.ts';
import { createJob } from '../tasks/create-job.ts';
import { EXIT } from './exit-codes.ts';
import { invocationOf } from './invocation-flags.ts';
import { parametersOf } from './parameter-flags.ts';
import { type RunFlags, withFlags } from './run-flags.ts';
import { type HereJob, runHere } from './run-here.ts';
import { cancelSignal } from './signals.ts';

const FOLLOW_MS = 5000;

export async function run(paths: readonly string[], flags: RunFlags): Promise<void> {
  const loaded = load(paths, flags);
  const config = withFlags(withParameters(loaded.import, parametersOf(flags)), flags);
  if (flags.follow) await follow(paths, flags, loaded, config);
  else await runOnce(paths, flags, loaded, config);
}

/** One job after another, each in a folder of its own, until one fails or a signal comes. */
async function follow(paths: readonly string[], flags: RunFlags, loaded: LoadedConfig, config: Import): Promise<void> {
  const takesOnlyNews =
    config.policy?.loader !== undefined || config.sources.every(({ remote }) => remote?.kind === 'kafka');
  if (!takesOnlyNews || config.settings.dryRun || flags.repair) {
    throw new ConfigError([
      '--follow would load the same rows over and over; it needs Kafka or a loader, and no --dry-run or --repair',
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
  const { folder } = loaded;
  const warnings = [...loaded.warnings];
  const id = `${timeStamp(new Date())}-${process.pid}`;
  const outFolder = flags.out === undefined || flags.follow ? join(flags.out ?? JOBS_FOLDER, id) : flags.out;
  const objects =
    flags.repair === undefined
      ? listSourceFiles(config, folder, warnings)
      : listRepairFiles(config, folder, flags.repair);
  const earlierFailData = resolve(outFolder, OUTPUT.failData) + sep;
  if (objects.some(({ key }) => resolve(folder, key).startsWith(earlierFailData))) {
    throw new ConfigError(['a repair cannot report into the folder that it reads; give --out another folder']);
  }
  // The same config may feed a test cluster and a real one, and neither has what the other was given.
  const name = `${relative(flags.state, flags.config ?? '.')} ${config.client.addresses.toSorted()}`;
  const importId = importIdOf(name, parametersOf(flags));
  const request = { id, importId, import: config, objects, repair: flags.repair !== undefined, warnings };
  const { paths: _paths, ...invocation } = invocationOf(paths, flags);
  const here: HereJob = {
    job: id,
    import: config,
    outFolder,
    stateFolder: resolve(flags.state),
    sourceFolder: folder,
    configPath: flags.config && resolve(flags.config),
    invocation,
    sourceBytes: sumOf(objects, ({ size }) => size),
    warnings,
    isNew: true,
    verbose: flags.verbose,
    isQuietIfIdle: flags.follow !== undefined,
    begin: (host) => createJob(host, request),
  };
  const state = await runHere(here, loaded);
  for (const warning of copyFailData(request, folder, outFolder)) console.error(`warning: ${printable(warning)}`);
  return { state, outFolder };
}

function load(paths: readonly string[], flags: RunFlags): LoadedConfig {
  if (flags.port !== undefined || flags.callback !== undefined) {
    throw new ConfigError([
      'graphdrop has no HTTP server mode (--port, --callback); run it with --config, or deploy its stack',
    ]);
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
