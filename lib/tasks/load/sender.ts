import { setTimeout as sleep } from 'node:timers/promises';
import type { Graph } from '../../nebula/graph.ts';
import { GraphError } from '../../nebula/graph-error.ts';
import type { Refusal } from '../verdicts.ts';
import type { Batch } from './batch.ts';

export interface SenderOptions {
  readonly maxInFlight: number;
  readonly rowsPerSecond?: number;
  onSent(batch: Batch): void;
}

/** Keeps batches in flight, and narrows a refused one down to its bad rows. */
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
  #paidUntil = 0;

  constructor(graph: Graph, options: SenderOptions) {
    this.#graph = graph;
    this.#options = options;
  }

  /** Resolves once the batch is on its way. */
  async send(batch: Batch): Promise<void> {
    if (this.#options.rowsPerSecond !== undefined) await this.#pace(batch.size / this.#options.rowsPerSecond);
    while (this.#inFlight >= this.#options.maxInFlight) await this.#nextAnswer();
    if (this.failure !== undefined) return this.#abandon(batch, this.failure);
    this.#inFlight++;
    void this.#deliver(batch);
  }

  async drain(): Promise<void> {
    while (this.#inFlight > 0) await this.#nextAnswer();
  }

  async #deliver(batch: Batch): Promise<void> {
    try {
      await this.#write(batch, 0, batch.size);
      this.#options.onSent(batch);
    } catch (error) {
      this.#abandon(batch, error);
    }
    this.#inFlight--;
    this.#wake?.();
  }

  /** A refusal names no row and may leave half an edge, so both halves are sent again. */
  async #write(batch: Batch, from: number, to: number): Promise<void> {
    try {
      await this.#graph.execute(batch.request(from, to));
    } catch (error) {
      if (!(error instanceof GraphError) || error.kind !== 'bad-row') throw error;
      if (to - from === 1)
        return void this.refusals.push({
          ...batch.originOf(from),
          position: batch.positionOf(from),
          message: error.message,
        });
      const middle = (from + to) >> 1;
      await this.#write(batch, from, middle);
      await this.#write(batch, middle, to);
    }
  }

  #abandon(batch: Batch, failure: unknown): void {
    this.failure ??= failure;
    this.firstUnconfirmed = Math.min(this.firstUnconfirmed, batch.positionOf(0));
  }

  #nextAnswer(): Promise<void> {
    return new Promise((resolve) => {
      this.#wake = resolve;
    });
  }

  /** Pays for rows before they go, so that a new task cannot burst. */
  async #pace(seconds: number): Promise<void> {
    this.#paidUntil = Math.max(this.#paidUntil, performance.now() - 20) + seconds * 1000;
    const wait = this.#paidUntil - performance.now();
    if (wait > 0 && this.failure === undefined) await sleep(wait);
  }
}
