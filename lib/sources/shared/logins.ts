/** How long a login waits for the next call. */
const LINGER_MS = 200;

export interface Login {
  readonly isClosed: boolean;
  close(): void;
}

/**
 * Lends logins to one server, each to one call at a time. A call takes over the login of one that has just ended,
 * as servers shut out a client that logs in anew for each of a thousand files.
 */
export class Logins<T extends Login> {
  readonly #logIn: () => Promise<T>;
  readonly #explain: (error: unknown, path: string) => unknown;
  readonly #idle = new Map<T, NodeJS.Timeout>();

  /** `explain` turns the error of a call about `path` into one for users. */
  constructor(logIn: () => Promise<T>, explain: (error: unknown, path: string) => unknown) {
    this.#logIn = logIn;
    this.#explain = explain;
  }

  async call<R>(path: string, work: (login: T) => Promise<R>): Promise<R> {
    const login = await this.#take();
    try {
      const result = await work(login);
      this.#giveBack(login);
      return result;
    } catch (error) {
      login.close();
      throw this.#explain(error, path);
    }
  }

  /** A login whose transfer did not reach its end is in no state for another call. */
  async *transfer(path: string, work: (login: T) => AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
    const login = await this.#take();
    let hasEnded = false;
    try {
      yield* work(login);
      hasEnded = true;
    } catch (error) {
      throw this.#explain(error, path);
    } finally {
      if (hasEnded) this.#giveBack(login);
      else login.close();
    }
  }

  async #take(): Promise<T> {
    for (const [login, timer] of this.#idle) {
      clearTimeout(timer);
      this.#idle.delete(login);
      if (!login.isClosed) return login;
    }
    return this.#logIn();
  }

  #giveBack(login: T): void {
    const close = (): void => {
      this.#idle.delete(login);
      login.close();
    };
    this.#idle.set(login, setTimeout(close, LINGER_MS));
  }
}
