import { Session, type SessionSettings } from './session.ts';
import type { SessionShelf } from './session-shelf.ts';

/** After the server pushes back, one more session may work each time this passes. */
const WIDEN_AFTER_MS = 1000;
/** Refusals this close together are one event, and narrow the pool once. */
const NARROW_AFTER_MS = 200;
/** How long closing waits for answers, among them those of logins that must then be signed out. */
const DRAIN_MS = 2000;

interface Waiter {
  readonly resolve: (session: Session) => void;
  readonly reject: (error: Error) => void;
}

/** Lends sessions in order of arrival, and lends fewer while the server pushes back. */
export class SessionPool {
  readonly #settings: SessionSettings;
  readonly #firstAddress: number;
  readonly #shelf: SessionShelf | undefined;
  readonly #all: Session[] = [];
  /** A stack with the logged-in sessions on top, so that no more log in than are needed. */
  readonly #free: Session[] = [];
  readonly #waiters: Waiter[] = [];
  #width = 0;
  #resizedAt = Number.NEGATIVE_INFINITY;
  #onDrained: (() => void) | undefined;

  constructor(settings: SessionSettings, size: number, firstAddress: number | undefined, shelf?: SessionShelf) {
    this.#shelf = shelf;
    this.#settings = settings;
    // A random start spreads many small pools over the addresses too.
    this.#firstAddress = firstAddress ?? Math.floor(Math.random() * settings.addresses.length);
    this.growTo(size);
  }

  growTo(size: number): void {
    while (this.#all.length < size) {
      const { addresses } = this.#settings;
      const index = this.#firstAddress + this.#all.length;
      const shelved = this.#shelf?.take(addresses[index % addresses.length])?.passTo(this.#settings);
      const session = shelved ?? new Session(this.#settings, index);
      this.#all.push(session);
      if (shelved) this.#free.push(session);
      else this.#free.unshift(session);
      this.#width++;
    }
  }

  get #lent(): number {
    return this.#all.length - this.#free.length;
  }

  take(): Session | undefined {
    return this.#lent < this.#width ? this.#free.pop() : undefined;
  }

  wait(): Promise<Session> {
    return new Promise((resolve, reject) => this.#waiters.push({ resolve, reject }));
  }

  release(session: Session): void {
    if (session.isLoggedIn) this.#free.push(session);
    else this.#free.unshift(session);
    if (this.#width < this.#all.length && performance.now() - this.#resizedAt > WIDEN_AFTER_MS) {
      this.#resize(this.#width + 1);
    }
    while (this.#waiters.length > 0 && this.#lent < this.#width) {
      this.#waiters.shift()?.resolve(this.#free.pop() as Session);
    }
    if (this.#lent === 0) this.#onDrained?.();
  }

  slowDown(): void {
    if (performance.now() - this.#resizedAt > NARROW_AFTER_MS) this.#resize(Math.ceil(this.#width / 2));
  }

  /** Makes do with the sessions that are logged in. False if there is none. */
  narrowToLoggedIn(): boolean {
    const count = this.#all.filter((session) => session.isLoggedIn).length;
    if (count > 0) this.#resize(Math.min(count, this.#width));
    return count > 0;
  }

  rejectWaiters(error: Error): void {
    for (const waiter of this.#waiters.splice(0)) waiter.reject(error);
  }

  async close(): Promise<void> {
    if (this.#lent > 0) {
      let timer: NodeJS.Timeout | undefined;
      await new Promise<void>((resolve) => {
        this.#onDrained = resolve;
        timer = setTimeout(resolve, DRAIN_MS);
      });
      clearTimeout(timer);
    }
    const kept = this.#shelf ? this.#free.filter(({ isIdle }) => isIdle) : [];
    this.#shelf?.put(kept);
    await Promise.all(this.#all.filter((session) => !kept.includes(session)).map((session) => session.close()));
  }

  #resize(width: number): void {
    this.#width = width;
    this.#resizedAt = performance.now();
  }
}
