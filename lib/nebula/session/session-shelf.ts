import type { Session } from './session.ts';

/** Longer than a worker waits between two tasks of a step. */
const KEEP_MS = 200;

/**
 * Holds one graph's sessions for the next of the same client, as each login costs metad a write. What nobody takes is
 * soon signed out. Its owner must `clear` it before the thread ends.
 */
export class SessionShelf {
  #sessions: Session[] = [];
  #timer: NodeJS.Timeout | undefined;
  #clearing: Promise<unknown> = Promise.resolve();

  put(sessions: readonly Session[]): void {
    void this.clear();
    this.#sessions = [...sessions];
    this.#timer = setTimeout(() => void this.clear(), KEEP_MS);
  }

  take(address: string): Session | undefined {
    const at = this.#sessions.findIndex((session) => session.address === address);
    return at < 0 ? undefined : this.#sessions.splice(at, 1)[0];
  }

  /** Resolves once every session that it has held, and not given out, is signed out. */
  async clear(): Promise<void> {
    clearTimeout(this.#timer);
    const closing = this.#sessions.splice(0).map((session) => session.close());
    this.#clearing = Promise.all([this.#clearing, ...closing]).then(() => undefined);
    await this.#clearing;
  }
}
