import { writeKey } from '../../convert/keys/write-record.ts';
import { isRejection } from '../../convert/verdict.ts';
import type { TaskContext } from '../../engine/context.ts';
import type { Results } from '../../engine/task.ts';
import { deletesVertex, isDelete, OP_OF_ACTION } from '../../mapping/op.ts';
import type { JobRequest } from '../plan.ts';
import { Verdicts } from '../resolve/verdicts.ts';
import { REQUEST_KEY, readJson, readPlan } from '../shared/work-files.ts';
import { keepKeys } from './chunk-keys.ts';
import type { HistoryEntry } from './contract.ts';
import {
  changeHistory,
  clusterOf,
  elementId,
  HISTORY_JOBS,
  type History,
  historyKey,
  importOf,
  type PastJob,
} from './history.ts';
import { readHeldWrites } from './judge.ts';
import { compareStamps, originAt, type Stamp } from './origin.ts';
import { keepRejects } from './past-rejects.ts';
import { readPlace } from './place.ts';
import { SAVE_KEYS } from './script.ts';
import { keepSweptKeys } from './swept-keys.ts';
import { type FixedRow, readFixedRows } from './trace.ts';

export async function history(context: TaskContext<'history'>): Promise<Results['history']> {
  const { spec } = context;
  const { jobs, lastPlace = -Infinity } = await ('number' in spec ? seal(context, spec.number) : enter(context, spec));
  const awaitsRetry = Math.ceil(lastPlace) >= (jobs[0]?.number ?? 1);
  const awaitsRepair = awaitsRetry || jobs.some(({ hasRejects }) => hasRejects);
  return { number: jobs.find(isOwnJob(context))?.number ?? 0, awaitsRepair };
}

function isOwnJob({ job, state }: TaskContext<'history'>): (past: PastJob) => boolean {
  return ({ id, startedAt }) => id === job && startedAt === state().startedAt;
}

/** Adds the job to its space's history before it writes, so that it counts even if it is killed. */
async function enter(context: TaskContext<'history'>, { sweeps, hasRejects }: HistoryEntry): Promise<History> {
  const { host, job: id, spec } = context;
  const { import: config, bindings, schema } = await readPlan(context, spec.plan);
  const { startedAt, writerVersion = 0, options } = context.state();
  const isWholeSnapshot = options.swap !== undefined && options.swap.isPartial === undefined;
  const mappings = bindings.flatMap((binding) => binding.mappings);
  const ops = mappings.map(({ action, label }) => OP_OF_ACTION[label?.minus ?? action]);
  const own: Omit<PastJob, 'number'> = {
    id,
    startedAt,
    place: await readPlace(host.ledger, id),
    cluster: clusterOf(config),
    elements: [...new Set(mappings.map(({ element }) => element))].flatMap((at) =>
      schema.elements[at] ? elementId(schema.elements[at]) : [],
    ),
    deletes: ops.some(deletesVertex) ? 'vertices' : ops.some(isDelete) ? 'own-elements' : undefined,
    sweeps,
    clears: options.clearSpace || options.emptiesSpace,
    replaces: isWholeSnapshot ? importOf(await readJson<JobRequest>(context.store, REQUEST_KEY)) : undefined,
    hasRejects,
  };
  return changeHistory(host.ledger, config.space, (old) => {
    if (old?.jobs.some(isOwnJob(context))) return old;
    const all = [...(old?.jobs ?? []), { ...own, number: (old?.jobs.at(-1)?.number ?? 0) + 1 }];
    const dropped = all.slice(0, -HISTORY_JOBS);
    return {
      jobs: all.slice(-HISTORY_JOBS),
      lacksRejects: (old?.lacksRejects ?? writerVersion > 0) || dropped.some(({ hasRejects }) => hasRejects),
      lastUnlistedDelete:
        dropped.findLast(({ deletes, sweeps, clears }) => deletes || sweeps || clears)?.number ??
        old?.lastUnlistedDelete,
    };
  });
}

/** Keeps the keys that a chunk wrote in the host's memory. */
export async function saveKeys(context: TaskContext<'saveKeys'>): Promise<Results['saveKeys']> {
  const { spec } = context;
  const plan = await readPlan(context, spec.plan);
  const verdicts = await Verdicts.read(context, spec);
  const stampOf = (row: number): Stamp => [spec.number, spec.index, row];
  const fixedRows = context.state().options.repair
    ? (await readFixedRows(context, plan, spec)).map((fixed, row) => asWritten(fixed, stampOf(row)))
    : undefined;

  const held = (await readHeldWrites(context, spec.judged, spec.index)).get(spec.index)?.keys() ?? [];
  const unwritten = [...held, ...rejectedWrites(verdicts)];
  const key = historyKey(plan.import.space, spec.number, spec.index);
  await keepKeys(context, plan, spec.checked, key, { unwritten, fixedRows });
  return {};
}

/** Those of good rows, as a bad row files no key. */
function rejectedWrites(verdicts: Verdicts): number[] {
  const writes: number[] = [];
  for (let row = verdicts.nextException(0); row < verdicts.rowLimit; row = verdicts.nextException(row + 1)) {
    if (!verdicts.some(row, isRejection)) continue;
    for (const writeIndex of verdicts.slotsOf(row))
      if (isRejection(verdicts.of(row, writeIndex))) writes.push(writeKey(row, writeIndex));
  }
  return writes;
}

/** No row is newer than the repair that loads it, and a forced one is just as new. */
function asWritten(row: FixedRow, stamp: Stamp): FixedRow {
  const { origin, isForced } = row;
  if (isForced) return { ...row, origin: { ...originAt(stamp), firstLine: origin.firstLine } };
  return compareStamps(origin.to, stamp) > 0 ? { ...row, origin: { ...origin, to: stamp } } : row;
}

/** Stores the job's rejected rows, and notes that the history now knows all that the job wrote. */
async function seal(context: TaskContext<'history'>, number: number): Promise<History> {
  const { host, ledger, spec } = context;
  const plan = await readPlan(context, spec.plan);
  const { import: config } = plan;
  const chunks = (await ledger.tasksOf<'saveKeys'>(SAVE_KEYS)).map((task) => task.spec);
  const rejects = await keepRejects(context, plan, chunks, historyKey(config.space, number, 'rejected'));
  const keptSwept = await keepSweptKeys(context, historyKey(config.space, number, 'swept'));
  const sealed = { keptSwept, keptChunks: chunks.length, ...rejects };
  return changeHistory(host.ledger, config.space, (old) => ({
    lacksRejects: old?.lacksRejects ?? true,
    jobs: (old?.jobs ?? []).map((job) => (job.number === number ? { ...job, ...sealed } : job)),
  }));
}
