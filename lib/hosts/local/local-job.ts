import { randomInt } from 'node:crypto';
import { join, relative, resolve, sep } from 'node:path';
import { sumOf } from '../../base/counts.ts';
import { ConfigError } from '../../base/errors.ts';
import type { Invocation } from '../../config/dialects/invocation.ts';
import type { Import } from '../../config/model.ts';
import type { LoadedConfig } from '../../config-file/load.ts';
import { reclaimTasks } from '../../engine/advance-job.ts';
import type { Host } from '../../engine/host.ts';
import type { JobState } from '../../engine/state.ts';
import { OUTPUT } from '../../report/report.ts';
import { createJob } from '../../steps/create-job.ts';
import { importIdOf } from '../../steps/parameters.ts';
import type { JobRequest } from '../../steps/plan.ts';
import { replanOldJob } from '../../steps/upgrade/replan.ts';
import { readRequest } from '../../steps/upgrade/request.ts';
import { FileStore } from './file-store.ts';
import { listRepairFiles, listSourceFiles } from './list-files.ts';
import { JOBS_FOLDER, pipedPath, timeStamp } from './out-folder.ts';
import { type RunRecord, readRunRecord } from './run-record.ts';
import { saveStandardInput } from './standard-input.ts';

const STATE_FOLDER = '.graphdrop';

/** A job on this machine, new or to be taken up again. */
export interface LocalJob extends RunRecord {
  readonly import: Import;
  readonly outFolder: string;
  readonly sourceBytes: number;
  /** Set for a new job. */
  readonly request?: JobRequest;
  /** What a new job calls standard input. */
  readonly stdinName?: string;
  /** Creates the job, or takes it up again. */
  begin(host: Host): Promise<unknown>;
}

export interface JobChoices {
  readonly configPath?: string;
  readonly invocation?: Omit<Invocation, 'paths'>;
  readonly out?: string;
  /** Holds a new folder for the job, if `out` names none. */
  readonly outParent?: string;
  readonly state?: string;
  readonly repair?: string;
  readonly stdinName?: string;
  readonly parameters?: Readonly<Record<string, string>>;
}

/** The rest of a job whose process is gone, with its frozen config. `act` resumes or cancels it. */
export async function leftLocalJob(
  outFolder: string,
  { id, sourceBytes }: JobState,
  act: (host: Host, job: string) => Promise<unknown>,
): Promise<LocalJob> {
  const request = await readRequest(new FileStore(outFolder));
  const begin = async (host: Host): Promise<void> => {
    await act(host, id);
    await replanOldJob(host, id, true);
    await reclaimTasks(host, id, host.now());
  };
  return { ...readRunRecord(outFolder), import: request.import, outFolder, sourceBytes, begin };
}

/** Lists and pins an import's files. Nothing is written yet. */
export function newLocalJob(
  config: Import,
  loaded: Pick<LoadedConfig, 'folder' | 'warnings'>,
  choices: JobChoices,
): LocalJob {
  const {
    configPath,
    invocation = {},
    outParent = JOBS_FOLDER,
    state = STATE_FOLDER,
    repair,
    parameters = {},
  } = choices;
  const { folder } = loaded;
  const warnings = [...loaded.warnings];
  const id = `${timeStamp(new Date())}-${randomInt(100_000, 1_000_000)}`;
  const outFolder = choices.out ?? join(outParent, id);
  const objects =
    repair === undefined ? listSourceFiles(config, folder, warnings) : listRepairFiles(config, folder, repair);
  const earlierFailData = resolve(outFolder, OUTPUT.failData) + sep;
  if (objects.some(({ key }) => resolve(folder, key).startsWith(earlierFailData))) {
    throw new ConfigError(['a repair cannot report into the folder that it reads; give --out another folder']);
  }
  // The same config may feed a test cluster and a real one, and neither has what the other was given.
  const importId = importIdOf(
    `${relative(state, configPath ?? '.')} ${config.client.addresses.toSorted()}`,
    parameters,
  );
  const request = { id, importId, import: config, objects, repair: repair !== undefined, warnings };
  return {
    job: id,
    import: config,
    outFolder,
    stateFolder: resolve(state),
    sourceFolder: folder,
    configPath: configPath && resolve(configPath),
    invocation,
    stdinName: choices.stdinName,
    ...creating(request),
  };
}

/** A new job takes standard input into its folder, where a resume finds it again. */
export async function withStandardInput(local: LocalJob, signal?: AbortSignal): Promise<LocalJob> {
  const { request, outFolder, sourceFolder, stdinName: name } = local;
  if (request === undefined || request.repair) return local;
  const piped = await saveStandardInput(request.import, { file: pipedPath(outFolder), sourceFolder, name, signal });
  // The sort keeps the order within each source.
  const objects = [...request.objects, ...piped].sort((a, b) => a.source - b.source);
  return { ...local, ...creating({ ...request, objects }) };
}

function creating(request: JobRequest): Pick<LocalJob, 'request' | 'sourceBytes' | 'begin'> {
  return {
    request,
    sourceBytes: sumOf(request.objects, ({ size }) => size),
    begin: (host) => createJob(host, request),
  };
}
