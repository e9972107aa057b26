import { resultsOf, runAll, type Script } from '../engine/replay.ts';
import type { Ending, JobOptions, JobState } from '../engine/state.ts';
import type { Results } from '../engine/task.ts';
import { type BudgetedCounts, hasBudget, judgeBudgets } from '../report/budgets.ts';
import { bindCheckpoint, bindToSpace, commitCheckpoint, noteCleared, readCheckpoint } from './feeds/memory/script.ts';
import { beginSwap, type Comparison, compareSnapshot, finishSwap } from './feeds/swap/script.ts';
import { loadRounds } from './load/script.ts';
import { Planning, runOnChunks } from './planning.ts';
import { prepareInputs } from './prepare/script.ts';
import { findParallelEdges } from './ranks/script.ts';
import { enterHistory, judgeRepair } from './repair/script.ts';
import { matchRepeats } from './repeats/script.ts';
import { type Pass, readUntilSettled } from './revise/script.ts';

/** How far the main script has come, for the closing one. */
export interface ScriptProgress {
  jobInputs?: string;
  planning?: Planning;
  /** The plan has passed its budgets. */
  approved?: boolean;
  /** Every round has been sent or, in a dry run, planned. */
  complete?: boolean;
  comparison?: Comparison;
  history?: Results['history'];
  /** What became of the data that earlier jobs loaded. */
  memoryNote?: string;
  /** Set if there was nothing to load. */
  idleNotes?: readonly string[];
}

interface Judged {
  readonly planning: Planning;
  readonly counts: BudgetedCounts;
  readonly excess?: Ending;
}

export const BEFORE_HOOKS = 'hooks';
export const VERIFY = 'verify';

const NOTHING_NEW = 'there was nothing new to load';
const SUCCEEDED: Ending = { status: 'succeeded' };

/** A job from its files to its last write. */
export function* mainScript(job: JobState, progress: ScriptProgress): Script<Ending> {
  const { options } = job;
  const checkpoint = yield* readCheckpoint(options, progress);
  let contacts = checkpoint ? 1 : 0;
  const isFirstContact = (): boolean => contacts++ === 0;

  const { jobInputs, listing } = yield* prepareInputs();
  if (jobInputs === undefined) {
    progress.idleNotes = [...(listing?.notes ?? []), NOTHING_NEW];
    if (checkpoint?.mustBind && !options.dryRun) yield* bindCheckpoint('bind', checkpoint);
    return SUCCEEDED;
  }
  progress.jobInputs = jobInputs.output;

  // Hooks that change the graph must run before its schema is read, so a budget is first judged without them.
  const hooksChangeGraph = options.beforeHooks === 'changes';
  if (options.dryRun || (hooksChangeGraph && hasBudget(options))) {
    const { excess } = yield* plan('dry', job, progress, jobInputs, isFirstContact());
    progress.complete = options.dryRun && excess === undefined;
    if (excess !== undefined || options.dryRun) return excess ?? SUCCEEDED;
  }
  if (hooksChangeGraph) yield* runBeforeHooks(options, isFirstContact());
  const { planning, counts, excess } = yield* plan('plan', job, progress, jobInputs, isFirstContact());
  if (excess !== undefined) return excess;
  if (options.beforeHooks === 'settings') yield* runBeforeHooks(options, isFirstContact());
  progress.approved = true;

  const { comparison } = progress;
  if (planning.creates) yield* runAll('create', 'create', [{ plan: planning.plan }]);
  const bound = yield* bindToSpace(options, checkpoint);
  progress.history = yield* enterHistory(planning, (comparison?.stale ?? 0) > 0);
  if (comparison) yield* beginSwap(comparison);
  if (options.clearSpace) {
    yield* runAll('clear', 'clear', [{ plan: planning.plan }]);
    yield* noteCleared('setting', bound);
  }
  const interruption = yield* loadRounds(job, planning, counts);
  if (interruption !== undefined) return interruption;
  progress.complete = true;
  if (planning.indexes) yield* runAll('index', 'index', [{ plan: planning.plan }]);

  if (options.verifyPercent > 0) {
    const verified = yield* runOnChunks(VERIFY, 'verify', planning.chunks, { evidence: planning.evidence });
    // The report will fail the job, which must then neither delete nor count as loaded.
    if (resultsOf(verified).some(({ mismatched }) => mismatched > 0)) return SUCCEEDED;
  }
  if (listing && options.backup) {
    const shared = { jobInputs: jobInputs.output, listing: listing.output };
    const runs = listing.groups.map(([first, last]) => ({ ...shared, first, last }));
    yield* runAll('backup', 'backup', runs);
  }
  if (comparison) yield* finishSwap(comparison, planning.plan);
  if (checkpoint) yield* commitCheckpoint(options, listing?.output);
  return SUCCEEDED;
}

/** Settles the schema, checks every row and resolves every key, without a write. */
function* plan(
  name: `${'dry' | 'plan'}${'' | '-ranked'}`,
  job: JobState,
  progress: ScriptProgress,
  { output: jobInputs, groups }: Results['prepare'],
  firstContact: boolean,
): Script<Judged> {
  const { options } = job;
  const provisional = name.startsWith('dry') && options.beforeHooks === 'changes';
  const spec = { jobInputs, provisional, firstContact };
  let [schema] = yield* runAll(`${name}/schema`, 'schema', [spec]);
  if (schema.needsProfile) {
    const last = yield* readUntilSettled('profile', { name: `${name}/infer`, plan: schema.output }, groups);
    const profiled = { jobInputs: last.plan, firstContact: false, profiles: `${last.name}/profile` };
    [schema] = yield* runAll(`${name}/infer/schema`, 'schema', [{ ...spec, ...profiled }]);
  }
  const planBy = (pass: Pass): Planning => {
    progress.planning = new Planning(pass.name, job, { ...schema, output: pass.plan });
    return progress.planning;
  };
  const checked = yield* readUntilSettled('check', { name, plan: schema.output }, groups, planBy);
  const planning = planBy(checked);
  planning.takeChecks(checked.tasks);
  if (options.repair || options.isOvertaken) yield* judgeRepair(planning);
  yield* planning.resolve('vertex');
  const counts = yield* planning.count();
  const refusal = yield* matchRepeats(planning, options);
  const mayRank = !refusal && (name === 'dry' || name === 'plan');
  const matched = mayRank && (yield* findParallelEdges(planning, options));
  if (mayRank && matched) {
    const [{ output }] = yield* runAll(`${name}/rank`, 'rank', [{ jobInputs, matched }]);
    return yield* plan(`${name}-ranked`, job, progress, { output, groups }, false);
  }
  const excess = judgeBudgets(counts, options) ?? refusal;
  if (options.swap && !provisional && !excess) progress.comparison = yield* compareSnapshot(planning, options.swap);
  return { planning, counts, excess: excess ?? progress.comparison?.excess };
}

function* runBeforeHooks({ emptiesSpace }: JobOptions, firstContact: boolean): Script<void> {
  yield* runAll(BEFORE_HOOKS, 'hooks', [{ when: 'before', firstContact }]);
  if (emptiesSpace) yield* noteCleared('hook');
}
