import { Worker } from 'node:worker_threads';

let early: Worker | undefined;

/** Lets a thread load its code while this one reads the config. It does not keep the process alive. */
export function startThreadEarly(): void {
  const worker = newThread();
  const forget = (): void => {
    if (early === worker) early = undefined;
  };
  worker.on('error', forget).on('exit', forget).unref();
  early = worker;
}

/** A thread that waits for its setup. */
export function takeThread(): Worker {
  const worker = early ?? newThread();
  early = undefined;
  worker.ref();
  return worker;
}

function newThread(): Worker {
  // The build puts worker.js beside every other bundle.
  return new Worker(new URL('./worker.js', import.meta.url));
}
