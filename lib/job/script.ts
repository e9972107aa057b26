import { type BudgetedCounts, hasBudget, judgeBudgets } from './budgets.ts';
import { loadRounds } from './load-script.ts';
import { forEachChunk, Planning } from './planning.ts';
import { STAGING_STEPS } from './staging.ts';
import type { Ending, JobState } from './state.ts';
import { runAll, type Script } from './steps.ts';
import type { Results } from './task.ts';

/** How far the main script has come, for the closing one. */
export interface Progress {
  survey?: string;
  planning?: Planning;
  /** The plan has passed its budgets. */
  approved?: boolean;
  /** Every round has been sent or, in a dry run, planned. */
  complete?: boolean;
}

export const BEFORE_HOOKS = 'hooks';
export const VERIFY = 'verify';

const SUCCEEDED: Ending = { status: 'succeeded' };

/** A job from its files to its last write. */
export function* mainScript(job: JobState, progress: Progress): Script<Ending> {
  const { options } = job;
  const survey = yield* surveyFiles();
  progress.survey = survey.output;
  let firstContact = true;

  function* plan(name: string, provisional: boolean): Script<{ planning: Planning; counts: BudgetedCounts }> {
    const spec = { survey: survey.output, provisional };
    let [schema] = yield* runAll(`${name}/schema`, 'schema', [{ ...spec, firstContact }]);
    firstContact = false;
    if (schema.needsProfile) {
      yield* forEachChunk('profile', `${name}/infer`, schema.output, survey.groups);
      const profiles = `${name}/infer/profile`;
      [schema] = yield* runAll(`${name}/infer/schema`, 'schema', [{ ...spec, firstContact, profiles }]);
    }
    const planning = new Planning(name, job, schema);
    progress.planning = planning;
    yield* planning.check(survey.groups);
    yield* planning.resolve('vertex');
    return { planning, counts: yield* planning.count() };
  }
  function* runBeforeHooks(): Script<void> {
    yield* runAll(BEFORE_HOOKS, 'hooks', [{ when: 'before', firstContact }]);
    firstContact = false;
  }

  // Hooks that change the graph must run before its schema is read, so a budget is first judged without them.
  const hooksChangeGraph = options.beforeHooks === 'changes';
  if (options.dryRun || (hooksChangeGraph && hasBudget(options.budgets))) {
    const excess = judgeBudgets((yield* plan('dry', hooksChangeGraph)).counts, options.budgets);
    progress.complete = options.dryRun && excess === undefined;
    if (excess !== undefined || options.dryRun) return excess ?? SUCCEEDED;
  }
  if (hooksChangeGraph) yield* runBeforeHooks();
  const { planning, counts } = yield* plan('plan', false);
  const excess = judgeBudgets(counts, options.budgets);
  if (excess !== undefined) return excess;

  if (options.beforeHooks === 'settings') yield* runBeforeHooks();
  progress.approved = true;
  if (planning.creates) yield* runAll('create', 'create', [{ plan: planning.plan }]);
  if (options.clearSpace) yield* runAll('clear', 'clear', [{ plan: planning.plan }]);
  const interruption = yield* loadRounds(job, planning, counts);
  if (interruption !== undefined) return interruption;
  progress.complete = true;

  if (options.verify) {
    const { evidence } = planning;
    yield* runAll(
      VERIFY,
      'verify',
      planning.chunks.map(({ ref }) => ({ ...ref, evidence })),
    );
  }
  return SUCCEEDED;
}

/** Plain CSV in the host's own store takes one task. Anything else is listed and staged first. */
function* surveyFiles(): Script<Results['prepare']> {
  const [plain] = yield* runAll('prepare', 'prepare', [{}]);
  if (!plain.needsStaging) return plain;
  const [{ output: listing, groups }] = yield* runAll(STAGING_STEPS.list, 'list', [{}]);
  const runs = groups.map(([first, last]) => ({ listing, first, last }));
  const pieces = (yield* runAll(STAGING_STEPS.objects, 'stage', runs)).flatMap(({ output, pieces: length }) =>
    Array.from({ length }, (_, piece) => ({ listing, stage: output, piece })),
  );
  yield* runAll(STAGING_STEPS.pieces, 'stagePiece', pieces);
  return (yield* runAll('prepare-staged', 'prepare', [{ listing }]))[0];
}
