/** From the default of 10 this gives 60 to an address, which fills a storaged's 32 workers well within 300 logins. */
const MOST_FACTOR = 6;
const GROWTH = 1.25;
/** A window's time for a byte, over the best window's. Below the first the server has room; past the second, a queue. */
const UNHURRIED = 1.2;
const QUEUEING = 1.8;
const LEAST_ANSWERS = 16;
/** Quicker answers than this are the loader's own time rather than the server's, and more requests would not help. */
const LEAST_WAIT_MS = 5;

/**
 * How many times its share of the connections a worker may use. It rises while answers come as quickly as ever, and falls
 * when they slow down or the graph pushes back. It never falls below the share, which the session pool narrows by itself.
 */
export class InFlight {
  #factor = 1;
  #best = Number.POSITIVE_INFINITY;
  #answers = 0;
  #ms = 0;
  #bytes = 0;
  /** Answers to requests that went out under the previous limit. */
  #toIgnore = 0;

  limit(share: number): number {
    return Math.floor(share * this.#factor);
  }

  /** `inFlight` counts this request too, and `share` is what `limit` is given. */
  answered(ms: number, bytes: number, inFlight: number, share: number): void {
    const limit = this.limit(share);
    // While the limit is not what holds the loader back, answers say nothing of it.
    if (this.#toIgnore-- > 0 || inFlight * 2 <= limit) return;
    this.#ms += ms;
    this.#bytes += bytes;
    if (++this.#answers < Math.max(LEAST_ANSWERS, limit)) return;
    const cost = this.#ms / this.#bytes;
    this.#best = Math.min(this.#best, cost);
    const isWaiting = this.#ms / this.#answers >= LEAST_WAIT_MS;
    if (cost > this.#best * QUEUEING) this.#scale(1 / GROWTH, inFlight);
    else this.#scale(isWaiting && cost < this.#best * UNHURRIED ? GROWTH : 1, inFlight);
  }

  pushedBack(inFlight: number): void {
    this.#scale(1 / 2, inFlight);
  }

  #scale(by: number, inFlight: number): void {
    this.#factor = Math.min(MOST_FACTOR, Math.max(1, this.#factor * by));
    this.#answers = this.#ms = this.#bytes = 0;
    this.#toIgnore = by === 1 ? 0 : inFlight;
  }
}

/** A worker's tasks of one step carry on from each other, as one chunk is too short to learn from. */
const learnt = new WeakMap<object, { readonly step: string; readonly inFlight: InFlight }>();

export function inFlightOf(worker: object, step: string): InFlight {
  const known = learnt.get(worker);
  if (known?.step === step) return known.inFlight;
  const inFlight = new InFlight();
  learnt.set(worker, { step, inFlight });
  return inFlight;
}
