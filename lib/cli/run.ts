import { join, resolve, sep } from 'node:path';
import { ConfigError } from '../config/config-error.ts';
import { loadConfig } from '../config/load.ts';
import { listRepairFiles, listSourceFiles } from '../hosts/local/list-files.ts';
import { timeStamp } from '../hosts/local/out-folder.ts';
import { OUTPUT } from '../job/report.ts';
import { type RunFlags, withFlags } from './run-flags.ts';
import { runHere } from './run-here.ts';

export async function run(flags: RunFlags): Promise<void> {
  const loaded = loadConfig(flags.config, process.env);
  const { folder, warnings } = loaded;
  const config = withFlags(loaded.import, flags);
  const id = `${timeStamp(new Date())}-${process.pid}`;
  const outFolder = flags.out ?? join('graphdrop-out', id);
  const objects =
    flags.repair === undefined ? listSourceFiles(config, folder) : listRepairFiles(config, folder, flags.repair);
  const earlierFailData = resolve(outFolder, OUTPUT.failData) + sep;
  if (objects.some(({ key }) => resolve(folder, key).startsWith(earlierFailData))) {
    throw new ConfigError(['a repair cannot report into the folder that it reads; give --out another folder']);
  }
  const request = { id, import: config, objects, repair: flags.repair !== undefined, warnings };
  await runHere(request, loaded, {
    outFolder,
    stateFolder: flags.state,
    configPath: flags.config,
    verbose: flags.verbose === true,
  });
}
