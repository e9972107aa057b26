import { join, resolve, sep } from 'node:path';
import { ConfigError } from '../config/config-error.ts';
import { configForPaths, type LoadedConfig, loadConfig } from '../config/load.ts';
import { printable } from '../config/printable.ts';
import { copyFailData } from '../hosts/local/fail-data-copies.ts';
import { listRepairFiles, listSourceFiles } from '../hosts/local/list-files.ts';
import { JOBS_FOLDER, timeStamp } from '../hosts/local/out-folder.ts';
import { OUTPUT } from '../job/report.ts';
import { sumOf } from '../job/steps.ts';
import { createJob } from '../tasks/create-job.ts';
import { invocationOf } from './invocation-flags.ts';
import { type RunFlags, withFlags } from './run-flags.ts';
import type { HereJob } from './run-here.ts';
import { runHere } from './run-here.ts';

export async function run(paths: readonly string[], flags: RunFlags): Promise<void> {
  const loaded = load(paths, flags);
  const { folder, warnings } = loaded;
  const config = withFlags(loaded.import, flags);
  const id = `${timeStamp(new Date())}-${process.pid}`;
  const outFolder = flags.out ?? join(JOBS_FOLDER, id);
  const objects =
    flags.repair === undefined
      ? listSourceFiles(config, folder, warnings)
      : listRepairFiles(config, folder, flags.repair);
  const earlierFailData = resolve(outFolder, OUTPUT.failData) + sep;
  if (objects.some(({ key }) => resolve(folder, key).startsWith(earlierFailData))) {
    throw new ConfigError(['a repair cannot report into the folder that it reads; give --out another folder']);
  }
  const request = { id, import: config, objects, repair: flags.repair !== undefined, warnings };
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
    begin: (host) => createJob(host, request),
  };
  await runHere(here, loaded);
  for (const warning of copyFailData(request, folder, outFolder)) console.error(`warning: ${printable(warning)}`);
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
