import { setTimeout as sleep } from 'node:timers/promises';

/** Each a second. An absent cap is unlimited. */
export interface Caps {
  readonly rows?: number;
  readonly bytes?: number;
  readonly requests?: number;
}

/** After a stall, at most this much is made up for at full speed. */
const BURST_MS = 1000;

export class Throttle {
  readonly caps: Caps;
  readonly #signal: AbortSignal | undefined;
  /** When what was spent under each cap will have been earned. */
  readonly #due: Record<keyof Caps, number>;

  constructor(caps: Caps, signal?: AbortSignal) {
    const now = performance.now();
    this.caps = caps;
    this.#signal = signal;
    this.#due = { rows: now, bytes: now, requests: now };
  }

  /** Waits until the caps allow what was just done. Throws once the export has been told to stop. */
  async spend(amounts: Caps): Promise<void> {
    this.#signal?.throwIfAborted();
    const now = performance.now();
    for (const name of ['rows', 'bytes', 'requests'] as const) {
      const [amount, cap] = [amounts[name], this.caps[name]];
      if (amount && cap) this.#due[name] = Math.max(this.#due[name], now - BURST_MS) + (amount / cap) * 1000;
    }
    const waitMs = Math.max(...Object.values(this.#due)) - now;
    if (waitMs > 0) await sleep(waitMs, undefined, { signal: this.#signal });
  }
}
