import pMap from 'p-map';
import { sumOf } from '../../base/counts.ts';
import { shortened } from '../../base/quote.ts';
import type { TaskContext } from '../../engine/context.ts';
import type { Results, Task } from '../../engine/task.ts';
import { rowsFrom } from '../../formats/table.ts';
import { quoteName } from '../../nebula/ngql/literals.ts';
import { budgetsOf } from '../../report/budgets.ts';
import { likelyCauses } from '../../report/causes.ts';
import { finalEnding } from '../../report/ending.ts';
import type { FaultSample } from '../../report/faults.ts';
import { renderPage } from '../../report/page/page.ts';
import {
  type DuplicateId,
  type FaultExample,
  type FileReport,
  type MissingVertex,
  OUTPUT,
  REPORT_FORMAT_VERSION,
  type Report,
  type Verification,
} from '../../report/report.ts';
import { countsOf, supersededCountsOf } from '../../report/tally.ts';
import { CLOSING } from '../closing-script.ts';
import { orphanPolicyOf } from '../options.ts';
import type { JobInputs, JobRequest, Plan } from '../plan.ts';
import { readRejectedShare, sumOfMissing } from '../resolve/rejected-share.ts';
import { mostFrequent, type RankedList, readRankedList, TOP_COUNT } from '../resolve/resolved-file.ts';
import { VERIFY } from '../script.ts';
import type { FilePart } from '../settle/settle.ts';
import { REQUEST_KEY, readJson, WHOLE_JOB_CONCURRENCY } from '../shared/work-files.ts';
import { withInheritance } from '../upgrade/report.ts';
import { MAX_MISMATCH_EXAMPLES } from '../verify/verify.ts';
import { gather } from './gather.ts';
import { failDataKeys, joinParts } from './join.ts';
import { timingsOf } from './timings.ts';

type Context = TaskContext<'report'>;

/** Finalizes the counts and the error files. report.json is written last, so it means that the rest is there. */
export async function report(context: Context): Promise<Results['report']> {
  const { host, job, ledger, spec, store } = context;
  const { import: config, warnings, objects, isOfUploads } = await readJson<JobRequest>(store, REQUEST_KEY);
  const plan = spec.plan === undefined ? undefined : await readJson<Plan>(store, spec.plan);
  const jobInputs =
    plan ?? (spec.jobInputs === undefined ? undefined : await readJson<JobInputs>(store, spec.jobInputs));
  // A job that ended before it had read its files still names them.
  const unread = spec.ending.status === 'succeeded' ? [] : objects;
  const jobFiles: Plan['files'] =
    jobInputs?.files ?? unread.map((object) => ({ ...object, ...rowsFrom(0), binding: 0 }));
  const gathered = await gather(context, jobFiles, plan?.bindings ?? []);
  const duplicates = await rankedLists<DuplicateId>(context, spec.evidence.resolves);
  const missing = await rankedLists<MissingVertex>(context, [CLOSING.tally]);

  const allParts = [gathered.rejected, duplicates, missing, ...gathered.files.map(({ failData }) => failData)].flat();
  const canJoin = sumOf(allParts, ({ bytes }) => bytes) <= host.limits.maxJoinedBytes;
  const publish = async (key: string, parts: readonly FilePart[], evenIfEmpty: boolean = false): Promise<string[]> => {
    const filled = parts.filter(({ bytes }) => bytes > 0);
    if (!canJoin || (filled.length === 0 && !evenIfEmpty)) return filled.map((part) => part.key);
    await joinParts(store, key, filled);
    return [key];
  };

  const failKeys = failDataKeys(jobFiles);
  const files = await pMap(
    jobFiles,
    async (
      { name, source, size, version, refusal, titleLines, notes = [], evidenceNotes = [] },
      at,
    ): Promise<FileReport> => {
      const sentences = [...notes, ...evidenceNotes];
      const reading = sentences.length > 0 ? sentences : undefined;
      const { tally, failData } = gathered.files[at];
      const file = { file: name, source: source + 1, bytes: size, ...countsOf(tally), titleLines, reading };
      const inParts = !canJoin && failData.length > 0;
      const failDataParts = inParts ? { joinAs: failKeys[at], headerBytes: failData[0].headerBytes ?? 0 } : undefined;
      return {
        ...file,
        version: isOfUploads && version,
        refusal,
        failData: await publish(failKeys[at], failData),
        failDataParts,
      };
    },
    { concurrency: 4 },
  );

  const { mappings, faults } = gathered;
  const counts = countsOf(gathered.total);
  const verification = config.settings.verifyPercent > 0 ? await gatherVerification(context) : undefined;
  const ending = finalEnding(spec.ending, { ...counts, files, verification }, config.settings);
  const tasks = (await ledger.allTasks()).map(({ value }) => value);
  const matches = spec.evidence.matched ? await ledger.resultsOf<'match'>(spec.evidence.matched) : [];
  const own: Report = {
    formatVersion: REPORT_FORMAT_VERSION,
    job,
    space: config.space,
    status: ending.status,
    message: ending.message,
    dryRun: config.settings.dryRun,
    loadBegan: spec.evidence.loads.length > 0,
    orphanPolicy: orphanPolicyOf(config.settings),
    budgets: budgetsOf(config.settings),
    ...counts,
    deleted: spec.stale === undefined || config.settings.dryRun ? spec.stale : sumOf(tasks, deletedBy),
    expiredOnArrival: gathered.expired,
    supersededBecause: supersededCountsOf(gathered.total),
    sharedIds: sumOf(matches, ({ sharedIds }) => sharedIds),
    files,
    mappings,
    faults: faults.map((group) => ({
      ...group,
      examples: group.examples.map((sample) => exampleOf(sample, plan)),
    })),
    likelyCauses: plan ? likelyCauses(gathered.symptoms, plan, files, mappings, isOfUploads === true) : [],
    warnings: [...refusalNotes(files), ...(jobInputs?.warnings ?? warnings), ...(spec.notes ?? [])],
    topDuplicates: topOf(duplicates),
    topMissingVertices: topOf(missing),
    missingInRejectedRows: await gatherMissingInRejectedRows(context),
    createdSchema: plan && (config.settings.dryRun || tasks.some(isCreation)) ? statementsOf(plan) : undefined,
    typeNotes: plan?.typeNotes,
    verification,
    owedHooks: await owedHooks(context, config),
    outputs: {
      rejected: await publish(OUTPUT.rejected, gathered.rejected, true),
      duplicates: await publish(OUTPUT.duplicates, duplicates),
      missingVertices: await publish(OUTPUT.missingVertices, missing),
    },
    timings: timingsOf(tasks, (await ledger.state()).value.startedAt, host.now()),
  };
  const result = withInheritance(own, context.state().inherited);
  await store.write(OUTPUT.page, [Buffer.from(renderPage(result, host.whereabouts?.(job, config)))]);
  await store.write(OUTPUT.report, [Buffer.from(`${JSON.stringify(result, undefined, 2)}\n`)]);
  return { ending };
}

function refusalNotes(files: readonly FileReport[]): string[] {
  return files.flatMap(({ file, refusal }) => (refusal === undefined ? [] : `${file} was refused: ${refusal}`));
}

function deletedBy(task: Task): number {
  return task.kind === 'sweep' ? ((task as Task<'sweep'>).result?.deleted ?? 0) : 0;
}

function isCreation({ kind, attempt }: Task): boolean {
  return (kind === 'create' || kind === 'index') && attempt > 0;
}

function statementsOf({ creates, indexes, schema }: Plan): string[] | undefined {
  if (creates === undefined && indexes === undefined) return undefined;
  const { space, elements = [], alterations = [] } = creates ?? {};
  const afterLoad = indexes ? [...indexes.creates, ...indexes.rebuilds] : [];
  return [
    ...(space ? [space] : []),
    `USE ${quoteName(schema.name)}`,
    ...elements,
    ...alterations.map(({ statement }) => statement),
    ...afterLoad,
  ];
}

function exampleOf({ file, fileIndex, line, column, reason, cells, marked }: FaultSample, plan?: Plan): FaultExample {
  const from = column - 1 - marked;
  const names = plan?.bindings[plan.files[fileIndex].binding].header?.slice(
    from,
    from + Math.max(cells.length, marked + 1),
  );
  return { file, line, column, reason, cells, marked, columnNames: names?.map((name) => shortened(name)) };
}

async function rankedLists<T>({ ledger, store }: Context, steps: readonly string[]): Promise<RankedList<T>[]> {
  const results = (await Promise.all(steps.map((step) => ledger.resultsOf<'resolve' | 'tally'>(step)))).flat();
  return pMap(results, ({ output }) => readRankedList<T>(store, output), { concurrency: WHOLE_JOB_CONCURRENCY });
}

function topOf<T extends { readonly count: number }>(lists: readonly RankedList<T>[]): T[] {
  return mostFrequent(lists.flatMap(({ top }) => top)).slice(0, TOP_COUNT);
}

async function gatherMissingInRejectedRows({ ledger, store }: Context): Promise<Report['missingInRejectedRows']> {
  const tallies = await ledger.resultsOf<'tally'>(CLOSING.tally);
  return sumOfMissing(
    await pMap(tallies, ({ output }) => readRejectedShare(store, output), { concurrency: WHOLE_JOB_CONCURRENCY }),
  );
}

async function gatherVerification({ ledger, store }: Context): Promise<Verification> {
  const parts = await pMap(
    await ledger.resultsOf<'verify'>(VERIFY),
    ({ output }) => readJson<Verification>(store, output),
    {
      concurrency: WHOLE_JOB_CONCURRENCY,
    },
  );
  return {
    checked: sumOf(parts, ({ checked }) => checked),
    mismatched: sumOf(parts, ({ mismatched }) => mismatched),
    examples: parts.flatMap(({ examples }) => examples).slice(0, MAX_MISMATCH_EXAMPLES),
  };
}

/** By place and not by text, as a hook may hold a secret. */
async function owedHooks({ ledger }: Context, config: JobRequest['import']): Promise<string[] | undefined> {
  const [task] = await ledger.tasksOf<'hooks'>(CLOSING.hooks);
  if (task?.status !== 'failed') return undefined;
  const places = config.hooks.after.flatMap(({ statements }, hook) =>
    statements.map((_, statement) => `after hook ${hook + 1}, statement ${statement + 1}`),
  );
  return places.slice(task.result?.completed ?? 0);
}
