import type { Batch, Batcher } from '../../convert/batches.ts';
import type { StatementForm } from '../../convert/statement.ts';
import type { Graph } from '../../nebula/graph.ts';
import { GraphError } from '../../nebula/graph-error.ts';
import type { Refusal } from '../resolve/verdicts.ts';
import type { BatchSize } from './batch-size.ts';
import { DROPS_TO_REJECT, errorOf, isDrop, isRefusal, testDrop } from './drop-test.ts';
import type { TaskThrottle } from './throttle.ts';

export interface SenderOptions {
  readonly batcher: Batcher;
  readonly throttle: TaskThrottle;
  readonly batchSize: BatchSize;
  maxInFlight(): number;
  /** Once true, a request that has been waiting for the cap is not sent. */
  isEnding(): boolean;
  /** Both are told how many requests are in flight. */
  onAnswer(ms: number, bytes: number, inFlight: number): void;
  onPushBack(inFlight: number): void;
  onSent(batch: Batch): void;
}

/** Keeps batches in flight. It narrows a refused or dropped one down to its bad rows, and halves one that is too large. */
export class Sender {
  readonly refusals: (Refusal & { readonly position: number })[] = [];
  /** The first failure that is not a row's. After it nothing more is sent. */
  failure: unknown;
  /** The lowest position in any batch that the graph has not answered for. */
  firstUnconfirmed = Number.POSITIVE_INFINITY;
  readonly #graph: Graph;
  readonly #options: SenderOptions;
  /** For each form, the position of a write that the graph has taken. */
  readonly #answered = new Map<StatementForm, number>();
  #inFlight = 0;
  #wake: (() => void) | undefined;

  constructor(graph: Graph, options: SenderOptions) {
    this.#graph = graph;
    this.#options = options;
  }

  get hasGivenUp(): boolean {
    return this.firstUnconfirmed !== Number.POSITIVE_INFINITY;
  }

  /** Resolves once the batch is on its way. */
  async send(batch: Batch): Promise<void> {
    while (this.#inFlight >= this.#options.maxInFlight()) await this.#nextAnswer();
    const isCutShort = this.#options.throttle.isCapped && !(await this.#pay(batch, batch.size));
    if (isCutShort || this.hasGivenUp) return this.#abandon(batch);
    this.#inFlight++;
    void this.#deliver(batch);
  }

  async drain(): Promise<void> {
    while (this.#inFlight > 0) await this.#nextAnswer();
  }

  async #deliver(batch: Batch): Promise<void> {
    try {
      if (await this.#write(batch, 0, batch.size)) this.#options.onSent(batch);
      else this.#abandon(batch);
    } catch (error) {
      this.failure ??= error;
      this.#abandon(batch);
    }
    this.#inFlight--;
    this.#wake?.();
  }

  /** A refusal names no row and may leave half an edge, so both halves are sent again. False if it was cut short. */
  async #write(batch: Batch, from: number, to: number): Promise<boolean> {
    const { batcher, batchSize } = this.#options;
    const position = batch.first + from;
    const isWhole = to - from === batch.size;
    const request = isWhole ? batch.out.view() : batcher.render(position, to - from, batch.out);
    // One drop is most likely the network's doing, so a whole batch gets another try.
    let triesLeft = isWhole ? 2 : 1;
    const sentAt = performance.now();
    const error = await errorOf(
      this.#graph.execute(
        request,
        () => {
          this.#options.onPushBack(this.#inFlight);
          return batchSize.shrink(to - from);
        },
        (failure) => isDrop(failure) && --triesLeft === 0,
      ),
    );
    if (error === undefined) {
      this.#answered.set(batcher.formAt(position), position);
      this.#options.onAnswer(performance.now() - sentAt, request.length, this.#inFlight);
      return true;
    }
    if (!isRefusal(error) && error.kind !== 'dropped') throw error;
    if (to - from > 1) {
      const middle = (from + to) >> 1;
      return (await this.#writeAgain(batch, from, middle)) && this.#writeAgain(batch, middle, to);
    }
    const message = error.kind === 'dropped' ? await this.#blameForDrop(batch, position) : error.message;
    if (message !== undefined) this.refusals.push({ ...batcher.originOf(position), position, message });
    return true;
  }

  /** Why a write that has dropped the connection is rejected, unless it goes in after all. */
  async #blameForDrop(batch: Batch, position: number): Promise<string | undefined> {
    const { batcher, throttle } = this.#options;
    const suspect = { batch, position, answered: this.#answered.get(batcher.formAt(position)) };
    try {
      const drop = await testDrop(this.#graph, batcher, suspect, async () => {
        if (throttle.isCapped) await this.#pay(batch, 1);
      });
      return (
        drop &&
        `it dropped the connection ${DROPS_TO_REJECT} times at this row, and answered other requests in between, ` +
          `so the row may or may not be written; see the log of graphd and of any proxy before it (${drop.message})`
      );
    } catch (error) {
      if (error instanceof GraphError && isRefusal(error)) return error.message;
      throw error;
    }
  }

  async #writeAgain(batch: Batch, from: number, to: number): Promise<boolean> {
    if (this.#options.throttle.isCapped && !(await this.#pay(batch, to - from))) return false;
    return this.#write(batch, from, to);
  }

  /** False if the wait was cut short. */
  async #pay(batch: Batch, rows: number): Promise<boolean> {
    await this.#options.throttle.spend({ rows, bytes: (batch.bytes * rows) / batch.size, requests: 1 });
    return !this.#options.isEnding() && this.failure === undefined;
  }

  #abandon(batch: Batch): void {
    this.firstUnconfirmed = Math.min(this.firstUnconfirmed, batch.first);
  }

  #nextAnswer(): Promise<void> {
    return new Promise((resolve) => {
      this.#wake = resolve;
    });
  }
}
