import { Fate, fateOf, isRejection, ORPHAN_FLAGS } from '../../convert/verdict.ts';
import type { TaskContext } from '../../engine/context.ts';
import type { Results } from '../../engine/task.ts';
import { Verdicts } from './verdicts.ts';

/** Turns a chunk's verdicts, which are by mapping, into the counts by row that budgets are set in. */
export async function count(context: TaskContext<'count'>): Promise<Results['count']> {
  return countRows(await Verdicts.read(context, context.spec));
}

function countRows(verdicts: Verdicts): Results['count'] {
  const counts = { rejected: 0, badEntries: 0, orphanEdges: 0 };
  for (let row = verdicts.nextException(0); row < verdicts.rowLimit; row = verdicts.nextException(row + 1)) {
    if (verdicts.some(row, isOrphan)) counts.orphanEdges++;
    if (!verdicts.some(row, isRejection)) continue;
    counts.rejected++;
    if (!verdicts.some(row, isRejectedOrphan)) counts.badEntries++;
  }
  return counts;
}

function isOrphan(verdict: number): boolean {
  return (verdict & ORPHAN_FLAGS) !== 0;
}

function isRejectedOrphan(verdict: number): boolean {
  return fateOf(verdict) === Fate.orphan;
}
