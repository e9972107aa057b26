import { resultsOf, runStep, type Script, type TasksByStep } from '../engine/replay.ts';
import type { Ending, JobState } from '../engine/state.ts';
import { isKind, type Task } from '../engine/task.ts';
import { orphanEndsOf, rejectedVerticesOf } from './merge/exchanges.ts';
import { runOnChunks } from './planning.ts';
import { keepHistory } from './repair/script.ts';
import { BEFORE_HOOKS, type ScriptProgress } from './script.ts';

export const CLOSING = { hooks: 'closing/hooks', settle: 'closing/settle', tally: 'closing/tally' } as const;

/** What follows every ending. Its steps go on past a task that fails, so that there is always a report. */
export function* closingScript(
  job: JobState,
  reached: Ending,
  progress: ScriptProgress,
  tasksByStep: TasksByStep,
): Script<{ ending: Ending; wasIdle?: boolean }> {
  const { options } = job;
  const { planning, jobInputs, comparison, idleNotes } = progress;
  let ending = reached;
  const noteFailures = (tasks: readonly Task[]): void => {
    const error = tasks.find(({ status }) => status === 'failed')?.error;
    if (error === undefined || ending.message?.includes(error.message)) return;
    const message = [ending.message, error.message].filter(Boolean).join('\n');
    ending = { ...ending, status: ending.status === 'succeeded' ? 'failed' : ending.status, message };
  };

  if (options.afterHooks && (progress.approved || job.inherited?.owesAfterHooks || beforeHooksBegan(tasksByStep))) {
    const specs = new Map([[0, { when: 'after', firstContact: false } as const]]);
    noteFailures(yield* runStep({ name: CLOSING.hooks, kind: 'hooks', specs }));
  }

  const allWritten = progress.complete === true;
  const evidence = planning?.evidence ?? { resolves: [], loads: [] };
  if (planning !== undefined) {
    planning.takeChecks((tasksByStep.get(planning.checks) ?? []) as readonly Task<'check'>[]);
    const { orphans, chunks, plan, buckets } = planning;
    const unsure = !allWritten && evidence.loads.length > 0 ? planning.chunks : planning.exceptions();
    const shared = { evidence, assumeWritten: allWritten, hasOrphans: orphans !== undefined };
    const settles = yield* runOnChunks(CLOSING.settle, 'settle', unsure, shared);
    noteFailures(settles);
    if (allWritten && progress.history) yield* keepHistory(planning, progress.history);

    if (orphans !== undefined) {
      const [ends, vertices] = [orphanEndsOf(orphans.step, chunks.length), rejectedVerticesOf(CLOSING.settle)];
      const inputs = {
        resolve: orphans.step,
        settles: CLOSING.settle,
        mergedEnds: yield* planning.merge('ends', ends, orphans.results, buckets, 'closing'),
        mergedVertices: yield* planning.merge('vertices', vertices, resultsOf(settles), buckets, 'closing'),
      };
      const tallies = planning
        .partitions('vertex')
        .map((partition) => ({ plan, partition, chunks: chunks.length, ...inputs }));
      noteFailures(yield* runStep({ name: CLOSING.tally, kind: 'tally', specs: new Map(tallies.entries()) }));
    }
  }

  const notes = [progress.memoryNote, ...(idleNotes ?? []), comparison?.obstacle, comparison?.heldNote].filter(
    (note) => note !== undefined,
  );
  const spec = {
    ending,
    jobInputs: jobInputs ?? inputsOfFailedPrepare(tasksByStep),
    plan: planning?.plan,
    checks: planning?.checks,
    evidence,
    allWritten,
    notes,
    stale: comparison?.stale,
  };
  const reports = yield* runStep({ name: 'closing/report', kind: 'report', specs: new Map([[0, spec]]) });
  noteFailures(reports);
  return { ending: resultsOf(reports)[0]?.ending ?? ending, wasIdle: idleNotes && true };
}

/** It leaves them if it refused every upload. */
function inputsOfFailedPrepare(tasksByStep: TasksByStep): string | undefined {
  const firsts = [...tasksByStep.values()].map(([first]) => first);
  const result = firsts.filter((task) => isKind(task, 'prepare')).find(({ status }) => status === 'failed')?.result;
  return result?.saved ? undefined : result?.output;
}

/** A hook task saves a result before it sends a statement. */
function beforeHooksBegan(tasksByStep: TasksByStep): boolean {
  return (tasksByStep.get(BEFORE_HOOKS) ?? []).some(({ result }) => result !== undefined);
}
