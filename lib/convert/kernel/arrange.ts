import type { StatementForm } from '../statement.ts';
import type { Kernel } from './kernel.ts';
import * as L from './layout.ts';
import { edgeRuns, type Stretches, vertexRuns } from './partition-runs.ts';

/** Writes that make a good statement. */
export interface Run {
  readonly form: StatementForm;
  readonly batchRows: number;
  /** The position after its last write. */
  readonly end: number;
}

/** A round's writes in the order that they are sent. A write's position is its place in that order. */
export interface Arranged {
  /** The address of the list of their records' addresses. */
  readonly order: number;
  readonly runs: readonly Run[];
}

/** The writes of a round, in row order. */
export interface Listed {
  /** The address of the list of their records' addresses. */
  readonly order: number;
  readonly count: number;
  /** Their statement kinds are below this. */
  readonly kinds: number;
  /** Set if all are known to have this one. */
  readonly onlyKind?: number;
  readonly isEdge: boolean;
  /** Of storage partitions. */
  readonly classes: number;
  describe(kind: number): Omit<Run, 'end'>;
}

/** The writes of one statement kind, as the address of their list. */
interface OfKind {
  readonly kind: number;
  readonly list: number;
  readonly size: number;
}

/** Steps of this share of a list visit all of it, and neighbours far apart. */
const GOLDEN_RATIO = 0.618;

/**
 * Puts writes that touch the same storage partitions side by side, so that a statement is few Raft writes, and deals
 * the statements out so that those in flight together go to different partitions.
 */
export function arrange(kernel: Kernel, listed: Listed): Arranged {
  const { count, isEdge, classes } = listed;
  const groups = isEdge ? classes ** 2 : classes;
  const [order, byGroup, ends] = [count, count, groups + 1].map((words) => kernel.allocate(words * 4));
  const runs: Run[] = [];
  let position = 0;
  for (const { kind, list, size } of byKind(kernel, listed)) {
    const { form, batchRows } = listed.describe(kind);
    // One statement keeps the order of its rows, which is the easiest to read in a server's log.
    let [source, statements]: [number, Stretches[]] = [list >> 2, [[0, size]]];
    if (size > batchRows) {
      kernel.calls.sortOrder(list, size, L.KEPT_PLACE, L.GROUP_SHIFT, groups, ends, byGroup);
      const groupEnds = kernel.words.subarray(ends >> 2, (ends >> 2) + groups);
      source = byGroup >> 2;
      statements = isEdge ? edgeRuns(groupEnds, classes, batchRows) : vertexRuns(groupEnds, batchRows);
    }
    const { length } = statements;
    const stride = coprimeNear(Math.round(length * GOLDEN_RATIO), length);
    for (let turn = 0; turn < length; turn++) {
      const stretches = statements[(turn * stride) % length];
      for (let at = 0; at < stretches.length; at += 2) {
        kernel.words.copyWithin((order >> 2) + position, source + stretches[at], source + stretches[at + 1]);
        position += stretches[at + 1] - stretches[at];
      }
      runs.push({ form, batchRows, end: position });
    }
  }
  return { order, runs };
}

/** In the order of their first writes. Their numbers would not do, as a check and a load may give different ones. */
function byKind(kernel: Kernel, { order, count, kinds, onlyKind }: Listed): OfKind[] {
  if (count === 0) return [];
  if (onlyKind !== undefined) return [{ kind: onlyKind, list: order, size: count }];
  const [sorted, ends] = [count, kinds + 1].map((words) => kernel.allocate(words * 4));
  kernel.calls.sortOrder(order, count, L.KEPT_STATEMENT_KIND, 0, kinds, ends, sorted);
  return Array.from({ length: kinds }, (_, kind): OfKind => {
    const start = kind === 0 ? 0 : kernel.word(ends, kind - 1);
    return { kind, list: sorted + start * 4, size: kernel.word(ends, kind) - start };
  })
    .filter(({ size }) => size > 0)
    .sort((a, b) => kernel.word(a.list, 0) - kernel.word(b.list, 0));
}

function coprimeNear(wanted: number, other: number): number {
  const divisor = (a: number, b: number): number => (b === 0 ? a : divisor(b, a % b));
  let found = wanted;
  while (divisor(found, other) !== 1) found++;
  return found;
}
