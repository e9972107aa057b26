import { ByteWriter } from '../base/byte-writer.ts';
import type { Arranged, Run } from './kernel/arrange.ts';
import type { ChunkInput } from './kernel/converter.ts';
import { writeIndexAt } from './kernel/kept-writes.ts';
import { type Kernel, withKernel } from './kernel/kernel.ts';
import * as L from './kernel/layout.ts';
import { type Round, roundWrites } from './kernel/round-writes.ts';
import { MAX_ROW_NGQL_BYTES } from './row-checker.ts';
import type { StatementForm } from './statement.ts';

export { discardKept, UnsteadyRowsError } from './kernel/kept-writes.ts';
export type { Batcher };

export interface BatchLimits {
  /** The most rows in a request, given the most that its source allows. */
  rows(configured: number): number;
  readonly bytes: number;
}

/** The writes of one request, which are neighbours in their order. */
export interface Batch {
  readonly first: number;
  readonly size: number;
  readonly form: StatementForm;
  /** Holds the request for all of them at first. It is used again once the graph has answered. */
  readonly out: ByteWriter;
  readonly bytes: number;
}

/** They outlive a task, as fresh memory makes the engine collect garbage. */
const spareWriters: ByteWriter[] = [];

/** Lends the batches of one round of a chunk. The chunk is read only if its writes were not kept. */
export function withBatches<T>(input: ChunkInput, round: Round, use: (batcher: Batcher) => Promise<T>): Promise<T> {
  return withKernel(async (kernel) => use(new Batcher(kernel, await roundWrites(kernel, input, round))));
}

/** Cuts a round's writes into requests, bounded in rows and bytes. */
class Batcher {
  /** Every write before this position has been put in a batch. */
  position = 0;
  readonly #kernel: Kernel;
  readonly #writes: Arranged;
  readonly #scratch: number;
  #run = 0;

  constructor(kernel: Kernel, writes: Arranged) {
    this.#kernel = kernel;
    this.#writes = writes;
    this.#scratch = kernel.allocate(L.KEPT_WORDS * 4 + MAX_ROW_NGQL_BYTES);
  }

  get size(): number {
    return this.#writes.runs.at(-1)?.end ?? 0;
  }

  get isDone(): boolean {
    return this.position >= this.size;
  }

  next(limits: BatchLimits): Batch {
    const { runs } = this.#writes;
    while (runs[this.#run].end <= this.position) this.#run++;
    const { form, batchRows } = runs[this.#run];
    const maxRows = Math.min(limits.rows(batchRows), form.maxRows);
    // A run is a good statement, so it is joined to the next only if it is small.
    let last = this.#run;
    while (runs[last + 1]?.form === form && (runs[last].end - this.position) * 4 <= maxRows) last++;
    const first = this.position;
    const out = spareWriters.pop() ?? new ByteWriter();
    const size = this.#fill(form, first, Math.min(runs[last].end - first, maxRows), limits.bytes, out);
    this.position += size;
    return { first, size, form, out, bytes: out.length };
  }

  /** The request for some writes of a batch, in `out`. */
  render(form: StatementForm, first: number, count: number, out: ByteWriter): Buffer {
    this.#fill(form, first, count, Number.POSITIVE_INFINITY, out);
    return out.view();
  }

  /** Makes a request of as many of these writes as fit, and at least one. Returns their number. */
  #fill(form: StatementForm, first: number, most: number, maxBytes: number, out: ByteWriter): number {
    const kernel = this.#kernel;
    const order = this.#writes.order + first * 4;
    const room = Math.min(maxBytes - form.prefix.length - form.suffix.length, MAX_ROW_NGQL_BYTES);
    const count = form.copiesRuns
      ? kernel.calls.gatherText(order, most, room, this.#scratch)
      : kernel.calls.countFitting(order, most, form.rowOverhead, room);
    out.length = 0;
    out.copy(form.prefix);
    for (let at = 0; at < (form.copiesRuns ? 1 : count); at++) {
      const record = form.copiesRuns ? this.#scratch : kernel.word(order, at);
      const text = record + L.KEPT_WORDS * 4;
      form.copyRows(kernel.bytes, text, text + kernel.word(record, L.KEPT_LENGTH), out);
    }
    out.length--;
    out.copy(form.suffix);
    return count;
  }

  /** The positions of the writes that have the batch's form and may be sent now. */
  peersOf({ form, first, size }: Batch): { from: number; to: number } {
    const { runs } = this.#writes;
    const from = runs[runs.findIndex((run) => run.form === form) - 1]?.end ?? 0;
    // A later vertex must not go before its edges are listed.
    const to = form.detaches ? first + size : (runs.findLast((run) => run.form === form) as Run).end;
    return { from, to };
  }

  recycle({ out }: Batch): void {
    spareWriters.push(out);
  }

  originOf(position: number): { row: number; writeIndex: number } {
    const write = this.#kernel.word(this.#writes.order, position);
    return {
      row: this.#kernel.word(write, L.KEPT_ROW),
      writeIndex: writeIndexAt(this.#kernel.words, write),
    };
  }
}
