import { sumOf } from '../../base/counts.ts';
import { ConfigError, SourceChangedError } from '../../base/errors.ts';
import { HAND_OVER, type TaskContext } from '../../engine/context.ts';
import type { Results } from '../../engine/task.ts';
import { withFileDefaults } from '../../mapping/auto/describe.ts';
import { idWidthProblems } from '../../mapping/auto/neo4j.ts';
import { fileVariablesIn, withFileValues } from '../../mapping/bind/file-values.ts';
import { rankedForRepair } from '../../mapping/ranks.ts';
import type { InputFile, JobFile, JobInputs, JobRequest, JobTable } from '../plan.ts';
import type { Runs } from '../shared/runs.ts';
import { runsOf } from '../shared/runs.ts';
import { setAside, setsAside } from '../shared/set-aside.ts';
import { REQUEST_KEY, readJson, writeJson } from '../shared/work-files.ts';
import { needsStaging, stagedInputs } from '../stage/inputs.ts';
import type { Listing } from '../stage/staging.ts';
import { FilePasses } from './batches.ts';
import { FAILED_EXPORT, failedExports } from './empty-files.ts';
import { headerDisagreements } from './header-agreement.ts';
import { findHeaderFiles } from './header-files.ts';
import { NEEDS_STAGING, readingOf } from './reading.ts';
import { endOfRows } from './row-limit.ts';

const MAX_NOTES = 20;
const CHUNKS_PER_SPLIT = 4;
const MAX_SPLITS = 1000;

type PlainReading = Exclude<Awaited<ReturnType<typeof readingOf>>, symbol>;

const STAGE_FIRST: Results['prepare'] = { output: REQUEST_KEY, groups: [], needsStaging: true };

/** Settles how each file is read, and refuses what the config and the headers already show to be wrong. */
export async function prepare(context: TaskContext<'prepare'>): Promise<Results['prepare'] | typeof HAND_OVER> {
  const { host, spec, store, outputKey } = context;
  const request = await readJson<JobRequest>(store, REQUEST_KEY);
  if (spec.listing === undefined && needsStaging(request)) return STAGE_FIRST;
  const staged = spec.listing ? await stagedInputs(context, await readJson<Listing>(store, spec.listing)) : undefined;
  const inputs: readonly InputFile[] = staged?.files ?? request.objects;
  const { sources, settings } = request.import;
  const withSpare = inputs.concat(staged?.spareHeaders ?? []);
  const headers = request.repair ? [] : await findHeaderFiles(context, withSpare, sources);
  const readOne = async (input: InputFile): ReturnType<typeof readingOf> =>
    input.staged?.refusal ??
    readingOf(context, input, sources[input.source], request.repair, headers).catch((error: unknown) => {
      if (error instanceof SourceChangedError && setsAside(request, input.source)) return error.message;
      throw error;
    });
  let mustStage = false;
  const readPlain = async (input: InputFile): Promise<PlainReading> => {
    const reading = mustStage ? NEEDS_STAGING : await readOne(input);
    if (reading !== NEEDS_STAGING) return reading;
    mustStage = true;
    return 'it needs staging';
  };
  const passes = new FilePasses(context);
  const readings = await passes.map('readings', inputs, readPlain, sharingTables());
  if (mustStage) return STAGE_FIRST;
  if (readings === HAND_OVER) return HAND_OVER;

  const storedSizes = staged?.storedSizes ?? inputs.map(({ size }) => size);
  const lacksHeader = readings.map((reading) => typeof reading === 'object' && reading.table.isEmpty === true);
  const isFailedExport = failedExports(request, inputs, storedSizes, lacksHeader);
  const problems: string[] = [];
  const warnings: string[] = [];
  const whole: JobFile[] = [];
  const refuse = (input: InputFile, reason: string): void => {
    if (setsAside(request, input.source)) whole.push(setAside(input, reason));
    else problems.push(`${input.name}: ${reason}`);
  };
  const bindings = new Map<string, number>();
  // Neighbours mostly share their table.
  let last: { table: object; source: number; binding: number } | undefined;
  const tracer = request.repair ? new (await import('../repair/trace.ts')).Tracer(context, request) : undefined;
  for (const [at, input] of inputs.entries()) {
    const found = readings[at];
    const reading = typeof found === 'object' && isFailedExport[at] ? FAILED_EXPORT : found;
    if (typeof reading === 'string') {
      refuse(input, reading);
      continue;
    }
    const file = { ...input, ...reading.bounds };
    const { table: read = reading.table, ...traced } =
      (await tracer?.trace(file, at, rankedForRepair(reading.table, settings))) ?? {};
    const table = withFileValues(read, sources[input.source], input, request.import.parameters);
    if (typeof table === 'string') {
      refuse(input, table);
      continue;
    }
    warnings.push(...reading.warnings.map((warning) => `${input.name}: ${warning}`));
    if (last?.table !== table || last.source !== input.source) {
      const key = JSON.stringify({ ...table, source: input.source } satisfies JobTable);
      if (!bindings.has(key)) bindings.set(key, bindings.size);
      last = { table, source: input.source, binding: bindings.get(key) ?? 0 };
    }
    const keepsTime = (table !== read && fileVariablesIn(read.mappings).includes('fileTime')) || undefined;
    whole.push({ ...file, ...traced, keepsTime, binding: last.binding });
  }
  const tables: JobTable[] = [...bindings.keys()].map((key) => JSON.parse(key));
  const readable = whole.filter(({ refusal }) => refusal === undefined);
  problems.push(...headerDisagreements(readable, tables), ...idWidthProblems(tables));
  if (problems.length > 0) throw new ConfigError(firstFew(problems));

  const limited = async (file: JobFile): Promise<JobFile> => {
    const { limit } = sources[file.source];
    // Rows of other formats were counted as they were staged.
    if (limit === undefined || request.repair || file.staged?.records || file.refusal) return file;
    return { ...file, size: await endOfRows(context, file, tables[file.binding].dialect, limit) };
  };
  const hasLimit = sources.some(({ limit }) => limit !== undefined);
  const files = hasLimit ? await passes.map('limits', whole, limited) : whole;
  if (files === HAND_OVER) return HAND_OVER;
  const jobInputs: JobInputs = {
    import: withFileDefaults(request.import, tables),
    files,
    tables,
    chunkBytes: settings.chunkSize ?? host.limits.chunkBytes,
    isOfUploads: request.isOfUploads,
    warnings: [...request.warnings, ...(staged?.notes ?? []), ...firstFew(warnings)],
  };
  await writeJson(store, outputKey, jobInputs);
  const result = { output: outputKey, groups: groupFiles(jobInputs) };
  if (readable.length > 0 || whole.length === 0) return result;
  // The report gives each file its own reason.
  context.reached(result);
  throw new ConfigError(firstFew(whole.map(({ name, refusal }) => `${name}: ${refusal}`)));
}

/** A million files have few tables between them, and a copy for each would not fit in memory. */
function sharingTables(): (reading: PlainReading) => PlainReading {
  const tables = new Map<string, Exclude<PlainReading, string>['table']>();
  return (reading) => {
    if (typeof reading === 'string') return reading;
    const key = JSON.stringify(reading.table);
    const table = tables.get(key) ?? reading.table;
    tables.set(key, table);
    return { ...reading, table };
  };
}

function firstFew(notes: readonly string[]): string[] {
  const rest = notes.length - MAX_NOTES;
  return [...notes.slice(0, MAX_NOTES), ...(rest > 0 ? [`and the same or the like in ${rest} more files`] : [])];
}

/** Runs of files, each enough work for one split task. */
function groupFiles({ files, chunkBytes }: JobInputs): Runs {
  const sizes = files.map(({ size }) => size);
  return runsOf(sizes, Math.max(CHUNKS_PER_SPLIT * chunkBytes, sumOf(sizes, Number) / MAX_SPLITS));
}
