import type { Graph } from '../../nebula/graph.ts';
import { GraphError } from '../../nebula/graph-error.ts';
import type { Refusal } from '../verdicts.ts';
import type { Batch, Batcher } from './batch.ts';
import type { BatchSize } from './batch-size.ts';
import type { Throttle } from './throttle.ts';

export interface SenderOptions {
  readonly batcher: Batcher;
  readonly throttle: Throttle;
  readonly batchSize: BatchSize;
  maxInFlight(): number;
  /** Once true, a request that has been waiting for the cap is not sent. */
  isEnding(): boolean;
  onSent(batch: Batch): void;
}

/** Keeps batches in flight. It narrows a refused one down to its bad rows, and halves one that the graph cannot bear. */
export class Sender {
  readonly refusals: (Refusal & { readonly position: number })[] = [];
  /** The first failure that is not a row's. After it nothing more is sent. */
  failure: unknown;
  /** The lowest position in any batch that the graph has not answered for. */
  firstUnconfirmed = Number.POSITIVE_INFINITY;
  readonly #graph: Graph;
  readonly #options: SenderOptions;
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
    const { batcher } = this.#options;
    try {
      const request =
        to - from === batch.size
          ? batch.out.view()
          : batcher.render(batch.form, batch.first + from, to - from, batch.out);
      await this.#graph.execute(request, () => this.#options.batchSize.shrink(to - from));
      return true;
    } catch (error) {
      if (!(error instanceof GraphError) || (error.kind !== 'bad-row' && error.kind !== 'too-large')) throw error;
      if (to - from === 1) {
        this.refusals.push({
          ...batcher.originOf(batch.first + from),
          position: batch.first + from,
          message: error.message,
        });
        return true;
      }
      const middle = (from + to) >> 1;
      return (await this.#writeAgain(batch, from, middle)) && this.#writeAgain(batch, middle, to);
    }
  }

  async #writeAgain(batch: Batch, from: number, to: number): Promise<boolean> {
    if (this.#options.throttle.isCapped && !(await this.#pay(batch, to - from))) return false;
    return this.#write(batch, from, to);
  }

  /** False if the wait was cut short. */
  async #pay(batch: Batch, rows: number): Promise<boolean> {
    await this.#options.throttle.pay(rows, (batch.bytes * rows) / batch.size);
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
