import { Fate, fateOf, roundOf, VerdictFlag } from '../../job/verdict.ts';
import { deletesVertex, isMerge, Op } from '../../mapping/op.ts';
import { type StatementForm, statementForm } from '../../mapping/statement.ts';
import type { SpaceSchema } from '../../nebula/schema.ts';
import type { Verdicts } from '../verdicts.ts';
import { type ArrangedWrites, Indexed } from '../writes/arrange.ts';
import { Batch } from './batch.ts';

export interface BatchLimits {
  /** The most rows in a request, given the most that its source allows. */
  rows(configured: number): number;
  readonly bytes: number;
}

/** Picks one round's writes from a chunk's, and makes batches of them, bounded in rows and bytes. */
export class Batcher {
  /** Every write of the round before this position has been put in a batch. */
  position: number;
  readonly #writes: ArrangedWrites;
  readonly #verdicts: Verdicts;
  readonly #round: number;
  /** For each lane, its plain form and its widened one. */
  readonly #forms: readonly (readonly StatementForm[])[];
  readonly #spare: Batch[] = [];
  #run = 0;

  constructor(writes: ArrangedWrites, schema: SpaceSchema, verdicts: Verdicts, round: number, position: number) {
    this.#writes = writes;
    this.#verdicts = verdicts;
    this.#round = round;
    this.position = position;
    this.#forms = writes.lanes.map((lane) =>
      [false, true].map((isWidened) => statementForm(lane, sentOp(lane.op, isWidened), schema)),
    );
  }

  get isDone(): boolean {
    return this.position * Indexed.size >= this.#writes.index.length;
  }

  /** The batches for the next stretch of writes: one for each form that they need, so perhaps none. */
  next(limits: BatchLimits): Batch[] {
    const { runs, lanes } = this.#writes;
    while (runs[this.#run + 1] <= this.position) this.#run += 2;
    const lane = runs[this.#run];
    const maxRows = limits.rows(lanes[lane].batchRows);
    const batches: Batch[] = [];
    // A run is a good statement, so it is joined to the next only if little of it is sent.
    for (let run = this.#run; runs[run] === lane; run += 2) {
      const hasRoom = this.#fill(batches, lane, runs[run + 1], maxRows, limits.bytes);
      if (!hasRoom || batches.some(({ size }) => size * 4 > maxRows)) break;
    }
    return batches.filter(Boolean);
  }

  recycle(batch: Batch): void {
    this.#spare.push(batch);
  }

  /** False if a batch filled up before `end`. */
  #fill(batches: Batch[], lane: number, end: number, maxRows: number, maxBytes: number): boolean {
    const { index } = this.#writes;
    for (; this.position < end; this.position++) {
      const at = this.position * Indexed.size;
      const verdict = this.#verdicts.of(index[at + Indexed.row], index[at + Indexed.slot]);
      if (fateOf(verdict) !== Fate.send || roundOf(verdict) !== this.#round) continue;
      const form = verdict & VerdictFlag.widened ? 1 : 0;
      batches[form] ??= this.#open(this.#forms[lane][form]);
      if (!batches[form].add(this.position, maxRows, maxBytes)) return false;
    }
    return true;
  }

  #open(form: StatementForm): Batch {
    return (this.#spare.pop() ?? new Batch(this.#writes, form)).begin(form);
  }
}

/** The unconditional op that does a write's work, now that its key's existence is known. */
function sentOp(op: Op, isWidened: boolean): Op {
  if (deletesVertex(op)) return isWidened ? Op.deleteVertexWithEdges : op;
  return isMerge(op) && isWidened ? Op.insert : op;
}
