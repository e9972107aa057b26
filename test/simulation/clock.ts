import { syncBuiltinESMExports } from 'node:module';
import timerPromises from 'node:timers/promises';

const realSetImmediate = setImmediate;
const EPOCH = Date.UTC(2030, 0, 1);

/** Replaces a property, and returns the function that puts it back. */
export function replace(object, name, value) {
  const original = Object.getOwnPropertyDescriptor(object, name);
  Object.defineProperty(object, name, { value, configurable: true, writable: true, enumerable: original?.enumerable });
  return () => (original ? Object.defineProperty(object, name, original) : delete object[name]);
}

/** Whatever a run of code belongs to. Dead, it gets no more events; frozen, it gets them late. */
export class Process {
  isDead = false;
  frozenUntil = 0;
  /** Called before each of its events, which may be where it dies. */
  beforeEvent;
}

/**
 * Fake time. One event runs at a time, with all the promises that it settles, so the process that is running is always
 * the event's own, and killing one is dropping its events.
 */
export class Clock {
  now = EPOCH;
  readonly world = new Process();
  running = this.world;
  /** Latest first. Of two at one time, the first to be scheduled runs first. */
  #events = [];

  get elapsedMs() {
    return this.now - EPOCH;
  }

  after(delayMs, run, process = this.running) {
    const event = { at: this.now + delayMs, run, process };
    this.#insert(event);
    return event;
  }

  sleep(delayMs) {
    return new Promise((resolve) => this.after(delayMs, resolve));
  }

  async runUntil(isOver) {
    for (;;) {
      await new Promise(realSetImmediate);
      if (isOver() || !this.#runNext()) return;
    }
  }

  /** Takes over the timers, the time and `Math.random`, and returns the function that gives them back. */
  install(random) {
    const cancel = (timer) => timer?.close();
    const restorers = [
      replace(globalThis, 'setTimeout', (run, ms, ...args) => this.#timer(() => run(...args), ms, false)),
      replace(globalThis, 'setInterval', (run, ms) => this.#timer(run, ms, true)),
      replace(globalThis, 'setImmediate', (run) => this.#timer(run, 0, false)),
      ...['clearTimeout', 'clearInterval', 'clearImmediate'].map((name) => replace(globalThis, name, cancel)),
      replace(timerPromises, 'setTimeout', (ms, value) => this.sleep(Math.max(1, ms)).then(() => value)),
      replace(Date, 'now', () => Math.floor(this.now)),
      replace(performance, 'now', () => this.elapsedMs),
      replace(Math, 'random', random),
    ];
    syncBuiltinESMExports();
    return () => {
      for (const restore of restorers) restore();
      syncBuiltinESMExports();
    };
  }

  #runNext() {
    for (let event = this.#events.pop(); event; event = this.#events.pop()) {
      const { process } = event;
      if (event.isCancelled || process.isDead) continue;
      this.now = event.at;
      if (process.frozenUntil <= this.now) process.beforeEvent?.();
      if (process.isDead) continue;
      if (process.frozenUntil > this.now) {
        event.at = process.frozenUntil;
        this.#insert(event);
        continue;
      }
      this.running = process;
      event.run();
      return true;
    }
    return false;
  }

  #insert(event) {
    let [low, high] = [0, this.#events.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.#events[middle].at > event.at) low = middle + 1;
      else high = middle;
    }
    this.#events.splice(low, 0, event);
  }

  #timer(run, delayMs, repeats) {
    const process = this.running;
    let event = {};
    const fire = () => {
      if (repeats) timer.refresh();
      run();
    };
    const timer = {
      ref: () => timer,
      unref: () => timer,
      close: () => {
        event.isCancelled = true;
      },
      refresh: () => {
        timer.close();
        event = this.after(Math.max(1, delayMs || 0), fire, process);
        return timer;
      },
    };
    return timer.refresh();
  }
}
