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
  /** That of its first statement. Only INSERTs share a request. */
  readonly form: StatementForm;
  /** Holds the request for all of them at first. It is used again once the graph has answered. */
  readonly out: ByteWriter;
  readonly bytes: number;
}

/** With more forms than this, as where a cell names the tag, a request for each would cost more than their rows. */
const FEW_FORMS = 32;
/** Well within the server's 512 statements, and the 512 nodes of its plan. */
const MAX_STATEMENTS = 100;
const SEMICOLON = 0x3b;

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
  readonly #sharesRequests: boolean;

  constructor(kernel: Kernel, writes: Arranged) {
    this.#kernel = kernel;
    this.#writes = writes;
    this.#sharesRequests = new Set(writes.runs.map(({ form }) => form)).size > FEW_FORMS;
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
    const first = this.position;
    let last = this.#runAt(first);
    const { form, batchRows } = runs[last];
    const maxRows = Math.min(limits.rows(batchRows), form.maxRows);
    // A run is a good statement, so it is joined to the next only if it is small.
    while (runs[last + 1]?.form === form && (runs[last].end - first) * 4 <= maxRows) last++;
    for (let count = 1; this.#sharesRequests && form.isInsert && count < MAX_STATEMENTS; count++, last++) {
      const next = runs[last + 1];
      if (!next?.form.isInsert || next.batchRows !== batchRows || next.end - first > maxRows) break;
    }
    const out = spareWriters.pop() ?? new ByteWriter();
    const size = this.#fill(first, Math.min(runs[last].end - first, maxRows), limits.bytes, out);
    this.position += size;
    return { first, size, form, out, bytes: out.length };
  }

  /** The request for some writes of a batch, in `out`. */
  render(first: number, count: number, out: ByteWriter): Buffer {
    this.#fill(first, count, Number.POSITIVE_INFINITY, out);
    return out.view();
  }

  formAt(position: number): StatementForm {
    return this.#writes.runs[this.#runAt(position)].form;
  }

  #runAt(position: number): number {
    const { runs } = this.#writes;
    let [low, high] = [0, runs.length - 1];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (runs[middle].end <= position) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  /** Makes a request of as many of these writes as fit, and at least one. Returns their number. */
  #fill(first: number, most: number, maxBytes: number, out: ByteWriter): number {
    const { runs } = this.#writes;
    const end = first + most;
    let position = first;
    out.length = 0;
    for (let run = this.#runAt(first); position < end; run++) {
      const { form } = runs[run];
      while (runs[run].end < end && runs[run + 1].form === form) run++;
      const [wanted, before] = [Math.min(runs[run].end, end) - position, out.length];
      if (before > 0) out.byte(SEMICOLON);
      const count = this.#append(form, position, wanted, maxBytes - out.length, out);
      if (before > 0 && out.length > maxBytes) {
        out.length = before;
        break;
      }
      position += count;
      if (count < wanted) break;
    }
    return position - first;
  }

  /** The same for the writes of one form, which it adds to `out`. */
  #append(form: StatementForm, first: number, most: number, maxBytes: number, out: ByteWriter): number {
    const kernel = this.#kernel;
    const order = this.#writes.order + first * 4;
    const room = Math.min(maxBytes - form.prefix.length - form.suffix.length, MAX_ROW_NGQL_BYTES);
    const count = form.copiesRuns
      ? kernel.calls.gatherText(order, most, room, this.#scratch)
      : kernel.calls.countFitting(order, most, form.rowOverhead, room);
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

  /** The positions of the writes that have the form of this one of a batch, and may be sent now. */
  peersOf({ first, size }: Batch, position: number): { from: number; to: number } {
    const { runs } = this.#writes;
    const form = this.formAt(position);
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
