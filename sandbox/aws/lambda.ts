import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { pathToFileURL } from 'node:url';
import { Worker } from 'node:worker_threads';
import type { Services } from './services.ts';

export interface FunctionSettings {
  readonly name: string;
  readonly role: string;
  readonly codeFolder: string;
  /** `file.export` */
  readonly handler: string;
  readonly timeoutSeconds: number;
  readonly environment: Readonly<Record<string, string>>;
}

export interface LogEntry {
  readonly level: string;
  readonly message: string;
  readonly [key: string]: unknown;
}

/** Plain JavaScript, as a worker has no TypeScript loader. A handler that throws ends its worker. */
const RUNTIME = `
const { parentPort, workerData: { url, name, skipped } } = require('node:worker_threads');
const realNow = Date.now;
Date.now = () => realNow() + Number(Atomics.load(skipped, 0));
parentPort.on('message', async ({ event, context, deadline }) => {
  const handler = (await import(url))[name];
  parentPort.postMessage(await handler(event, { ...context, getRemainingTimeInMillis: () => deadline - Date.now() }));
});
`;

/** Runs a bundled handler as Lambda does: in environments that each take one invocation at a time, and stay warm. */
export class FunctionStandIn {
  readonly settings: FunctionSettings;
  readonly #services: Services;
  readonly #log: (entry: LogEntry) => void;
  readonly #workers = new Set<Worker>();
  readonly #idle: Worker[] = [];

  constructor(settings: FunctionSettings, services: Services, log: (entry: LogEntry) => void) {
    this.settings = settings;
    this.#services = services;
    this.#log = log;
  }

  async invoke<Result>(event: unknown): Promise<Result> {
    const { name, timeoutSeconds } = this.settings;
    const worker = this.#idle.pop() ?? this.#startWorker();
    const context = { functionName: name, awsRequestId: randomUUID() };
    worker.postMessage({ event, context, deadline: this.#services.clock.now() + timeoutSeconds * 1000 });
    const [result] = await once(worker, 'message');
    this.#idle.push(worker);
    return result;
  }

  async stop(): Promise<void> {
    await Promise.all([...this.#workers].map((worker) => worker.terminate()));
  }

  #startWorker(): Worker {
    const { codeFolder, handler, role, environment } = this.settings;
    const [file, name] = handler.split('.');
    const url = pathToFileURL(join(codeFolder, `${file}.mjs`)).href;
    const worker = new Worker(RUNTIME, {
      eval: true,
      execArgv: [],
      workerData: { url, name, skipped: this.#services.clock.skipped },
      stdout: true,
      stderr: true,
      env: { ...environment, ...this.#services.environmentFor(role) },
    });
    for (const input of [worker.stdout, worker.stderr]) {
      createInterface({ input }).on('line', (line) => this.#log(entryOf(line)));
    }
    this.#workers.add(worker);
    return worker;
  }
}

function entryOf(line: string): LogEntry {
  if (line.startsWith('{"_aws":')) return { level: 'METRIC', message: 'metrics', ...JSON.parse(line) };
  return line.startsWith('{"level":') ? JSON.parse(line) : { level: 'TEXT', message: line };
}
