import type { ElementKind } from '../config/model.ts';
import { allowanceOf, type BudgetedCounts, hasBudget, judgeBudgets, withRejections } from './budgets.ts';
import { Planning } from './planning.ts';
import type { Ending, JobState } from './state.ts';
import { type Board, byChunk, resultsOf, runAll, runStep, type Script, sumOf } from './steps.ts';
import { CLOSING, type Results, type Task } from './task.ts';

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
  const [survey] = yield* runAll('prepare', 'prepare', [{}]);
  progress.survey = survey.output;
  let firstContact = true;

  function* plan(name: string, provisional: boolean): Script<{ planning: Planning; counts: BudgetedCounts }> {
    const [schema] = yield* runAll(`${name}/schema`, 'schema', [{ survey: survey.output, provisional, firstContact }]);
    firstContact = false;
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

function* loadRounds(job: JobState, planning: Planning, planned: BudgetedCounts): Script<Ending | undefined> {
  let counts = planned;
  for (const element of ['vertex', 'edge'] as const) {
    for (let round = 0; round < planning.roundCount(element); round++) {
      const results = yield* loadRound(job, planning, counts, element, round);
      if (results.every(({ refusals }) => refusals.length === 0)) continue;
      // A refused row may have superseded a good one, or been an edge's only endpoint.
      yield* planning.resolve(element);
      counts = yield* planning.count();
      const excess = judgeBudgets(counts, job.options.budgets);
      if (excess !== undefined) return excess;
    }
  }
  return undefined;
}

function* loadRound(
  { options: { budgets }, limits }: JobState,
  planning: Planning,
  counts: BudgetedCounts,
  element: ElementKind,
  round: number,
): Script<Results['load'][]> {
  const writers = planning.writersOf(element, round);
  const window = Math.min(limits.loadWindow, writers.length);
  const shared = { element, round, window, evidence: planning.evidence, allowance: allowanceOf(counts, budgets) };
  const name = `load/${element}-${round}`;
  planning.loads.push({ name, element, round });
  const tasks = yield* runStep({
    name,
    kind: 'load',
    specs: byChunk(writers.map(({ ref }) => ({ ...ref, ...shared }))),
    interrupt: (results) =>
      judgeBudgets(
        withRejections(
          counts,
          sumOf(results, ({ rejected }) => rejected),
        ),
        budgets,
      ),
  });
  return resultsOf(tasks);
}

/** What follows every ending. Its steps go on past a task that fails, so that there is always a report. */
export function* closingScript(job: JobState, reached: Ending, progress: Progress, board: Board): Script<Ending> {
  const { options } = job;
  const { planning, survey } = progress;
  let ending = reached;
  const noteFailures = (tasks: readonly Task[]): void => {
    const error = tasks.find(({ status }) => status === 'failed')?.error;
    if (error === undefined || ending.message?.includes(error.message)) return;
    const message = [ending.message, error.message].filter(Boolean).join('\n');
    ending = { ...ending, status: ending.status === 'succeeded' ? 'failed' : ending.status, message };
  };

  if (options.afterHooks && (progress.approved || beforeHooksBegan(board))) {
    const specs = new Map([[0, { when: 'after', firstContact: false } as const]]);
    noteFailures(yield* runStep({ name: CLOSING.hooks, kind: 'hooks', specs }));
  }

  const allWritten = progress.complete === true;
  const evidence = planning?.evidence ?? { resolves: [], loads: [] };
  if (planning !== undefined) {
    planning.takeChecks((board.get(planning.checks) ?? []) as readonly Task<'check'>[]);
    const unsure = !allWritten && evidence.loads.length > 0 ? planning.chunks : planning.exceptions();
    const specs = byChunk(unsure.map(({ ref }) => ({ ...ref, evidence, assumeWritten: allWritten })));
    noteFailures(yield* runStep({ name: CLOSING.settle, kind: 'settle', specs }));

    const { orphanStep: resolve, chunks } = planning;
    if (resolve !== undefined) {
      const tallies = planning.partitions('vertex').map((partition) => ({ partition, resolve, chunks: chunks.length }));
      noteFailures(yield* runStep({ name: CLOSING.tally, kind: 'tally', specs: new Map(tallies.entries()) }));
    }
  }

  const spec = { ending, survey, plan: planning?.plan, checks: planning?.checks, evidence, allWritten };
  const reports = yield* runStep({ name: CLOSING.report, kind: 'report', specs: new Map([[0, spec]]) });
  noteFailures(reports);
  return resultsOf(reports)[0]?.ending ?? ending;
}

/** A hook task has a result once it has sent a statement. One that died may have sent one too. */
function beforeHooksBegan(board: Board): boolean {
  return (board.get(BEFORE_HOOKS) ?? []).some(({ result, failures }) => result !== undefined || failures > 0);
}
