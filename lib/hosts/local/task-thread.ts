import { setTimeout as sleep } from 'node:timers/promises';
import type { Worker } from 'node:worker_threads';
import type { Host } from '../../engine/host.ts';
import { takeThread } from './threads.ts';
import type { FromWorker, Services, ToWorker, WorkerSetup } from './worker-protocol.ts';

export type Listener = Pick<Host, 'onProgress' | 'onWarning'>;

/** How long a thread has to sign out of the graph. */
const HALT_MS = 3000;

/** A worker thread that runs one task at a time, and is started again if it dies. */
export class TaskThread {
  readonly #setup: WorkerSetup;
  readonly #services: Services;
  readonly #listener: Listener;
  #worker: Worker | undefined;
  #current: { resolve(): void; reject(error: Error): void } | undefined;
  #onHalted: (() => void) | undefined;

  constructor(setup: WorkerSetup, services: Services, listener: Listener) {
    this.#setup = setup;
    this.#services = services;
    this.#listener = listener;
  }

  /** Has it ready before its first task. */
  warmUp(): void {
    this.#worker ??= this.#start();
  }

  /** Rejects if the thread dies first. */
  run(job: string, task: string): Promise<void> {
    this.warmUp();
    this.#post({ type: 'run', job, task });
    return new Promise((resolve, reject) => {
      this.#current = { resolve, reject };
    });
  }

  async stop(): Promise<void> {
    if (this.#worker === undefined) return;
    const halted = new Promise<void>((resolve) => {
      this.#onHalted = resolve;
    });
    this.#post({ type: 'halt' });
    await Promise.race([halted, sleep(HALT_MS, undefined, { ref: false })]);
    await this.#worker?.terminate();
  }

  #start(): Worker {
    const worker = takeThread();
    worker.postMessage({ type: 'setup', setup: this.#setup } satisfies ToWorker);
    worker.on('message', (message: FromWorker) => void this.#receive(message));
    const onDeath = (error: Error): void => {
      if (this.#worker !== worker) return;
      this.#worker = undefined;
      this.#current?.reject(error);
      this.#onHalted?.();
    };
    worker.on('error', onDeath);
    worker.on('exit', (code: number) =>
      onDeath(new Error(`the import's module called process.exit(${code}); to reject a row, throw an error instead`)),
    );
    return worker;
  }

  async #receive(message: FromWorker): Promise<void> {
    if (message.type === 'finished') return this.#current?.resolve();
    if (message.type === 'halted') return this.#onHalted?.();
    if (message.type === 'progress') return this.#listener.onProgress?.(message.progress);
    if (message.type === 'warning') return this.#listener.onWarning?.(message.message);
    const { call, method, args } = message;
    try {
      this.#post({ type: 'answer', call, value: await Reflect.apply(this.#services[method], undefined, args) });
    } catch (error) {
      this.#post({ type: 'answer', call, error: (error as Error).message });
    }
  }

  #post(message: ToWorker): void {
    this.#worker?.postMessage(message);
  }
}
