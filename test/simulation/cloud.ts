import { advanceJob } from '../../lib/engine/advance-job.ts';
import { runTask } from '../../lib/engine/run-task.ts';
import { FUNCTION_TIMEOUT_MS, HAND_OVER_MS } from '../../lib/hosts/aws/deployment.ts';
import { DYNAMO_CAPACITY } from '../../lib/hosts/aws/dynamo-ledger.ts';
import { PIPELINE } from '../../lib/steps/pipeline.ts';
import { CapacityMeter } from './capacity.ts';
import { Process } from './clock.ts';
import { MemoryLedger, MemoryScratch, MemoryStore } from './memory.ts';

// Loading a module takes real time, during which the virtual clock would run on.
const contracts = {};
for (const [kind, contract] of Object.entries(PIPELINE.contracts)) {
  const runners = await contract.runner();
  contracts[kind] = { ...contract, runner: async () => runners };
}

const TICK_MS = 60_000;
const RETRY_MS = 5000;

/** Queues, functions, buckets and a table on a fake clock, shaped as on AWS. `simulate` documents the options. */
export class Cloud {
  readonly sources;
  readonly output = new MemoryStore();
  readonly memory = new MemoryStore();
  readonly ledger = new MemoryLedger();
  readonly meter = new CapacityMeter();
  /** How often each call was made, such as `store.read`, and how often each role was invoked. */
  readonly calls = {};
  /** The time that each role's functions ran. */
  readonly busyMs = {};
  /** What was thrown out of a function. */
  readonly errors = [];
  #clock;
  #options;
  #pools = {};
  #ledgerClient;

  constructor(clock, options) {
    this.#clock = clock;
    this.#options = options;
    this.sources = new MemoryStore(options.files);
    for (const [role, size] of Object.entries(options.workers)) {
      this.#pools[role] = { waiting: [], idle: Array.from({ length: size }, () => this.#newHost()) };
    }
  }

  /** A host for the caller that starts a job, and the timer that looks at the job every minute. */
  start(job) {
    const tick = () => {
      this.#deliver('aggregator', { type: 'look', job }, 0);
      this.#clock.after(TICK_MS, tick, this.#clock.world);
    };
    this.#clock.after(TICK_MS, tick, this.#clock.world);
    return this.#newHost();
  }

  /** Each worker has its own, so that none sees what another has cached. */
  #newHost() {
    const store = (memory) => ({
      read: (key, range) => this.#call('store.read', () => memory.read(key, range)),
      write: async (key, body) => {
        const parts = [];
        for await (const part of body) parts.push(Buffer.from(part));
        return this.#call('store.write', () => memory.write(key, Buffer.concat(parts)));
      },
    });
    const metered = (name, args) => {
      const result = this.ledger[name](...args);
      this.meter.charge(name, args, result);
      return result;
    };
    const ledgerCall = (name) => [name, (...args) => this.#call(`ledger.${name}`, () => metered(name, args))];
    const { capacity, standIns } = this.#options;
    const replaced = Object.entries(standIns ?? {}).map(([kind, run]) => [
      kind,
      { ...contracts[kind], runner: async () => ({ [kind]: run }) },
    ]);
    const output = store(this.output);
    // Caches of filed tasks go by the ledger's client.
    if (!this.#options.sharesFiles) this.#ledgerClient = undefined;
    this.#ledgerClient ??= {
      ...Object.fromEntries(['get', 'list', 'page', 'put', 'remove'].map(ledgerCall)),
      capacity: { ...DYNAMO_CAPACITY, ...capacity },
    };
    return {
      pipeline: { ...PIPELINE, contracts: { ...contracts, ...Object.fromEntries(replaced) } },
      sources: store(this.sources),
      output: () => output,
      scratch: this.#options.keepsWrites ? new MemoryScratch() : undefined,
      memory: store(this.memory),
      ledger: this.#ledgerClient,
      queue: { send: (role, messages) => this.#call('queue.send', () => this.#enqueue(role, messages)) },
      limits: this.#options.limits,
      password: async () => 'nebula',
      secret: (name) => Promise.reject(new Error(`the simulation has no secret ${name}`)),
      now: () => Date.now(),
    };
  }

  /** The effect comes half way, and happens even if its caller has died since. */
  #call(name, effect) {
    const clock = this.#clock;
    const caller = clock.running;
    const { latencyMs, faults } = this.#options;
    const halfMs = latencyMs(name) / 2;
    const failure = faults.failureOf?.(name, caller);
    this.#count(name);
    return new Promise((resolve, reject) => {
      const serve = () => {
        try {
          const result = failure === 'throttled' ? undefined : effect();
          if (failure) throw new Error(`${name}: ${failure}`);
          clock.after(halfMs, () => resolve(result), caller);
        } catch (error) {
          clock.after(halfMs, () => reject(error), caller);
        }
      };
      clock.after(halfMs, serve, clock.world);
    });
  }

  #count(name) {
    this.calls[name] = (this.calls[name] ?? 0) + 1;
  }

  #enqueue(role, messages) {
    const { latencyMs, faults } = this.#options;
    for (const message of messages) {
      for (const lateMs of faults.deliveries?.(message) ?? [0]) {
        this.#deliver(role, message, latencyMs('queue.deliver') + lateMs);
      }
    }
  }

  #deliver(role, message, delayMs) {
    const arrive = () => {
      const { waiting } = this.#pools[role];
      // One look serves all those that are in the same batch.
      if (message.type !== 'look' || !waiting.some(({ type }) => type === 'look')) waiting.push(message);
      this.#feed(role);
    };
    this.#clock.after(delayMs, arrive, this.#clock.world);
  }

  #feed(role) {
    const { waiting, idle } = this.#pools[role];
    while (waiting.length > 0 && idle.length > 0) this.#invoke(role, idle.pop(), waiting.shift());
  }

  #invoke(role, host, message) {
    const clock = this.#clock;
    const startedAt = clock.now;
    const deadline = startedAt + FUNCTION_TIMEOUT_MS;
    let hasSlot = true;
    const leave = (nextHost, retryMs) => {
      if (!hasSlot) return;
      hasSlot = false;
      timeout.isCancelled = true;
      this.busyMs[role] = (this.busyMs[role] ?? 0) + clock.now - startedAt;
      if (retryMs !== undefined) this.#deliver(role, message, retryMs);
      this.#pools[role].idle.push(nextHost);
      this.#feed(role);
    };
    const giveUp = () => leave(this.#newHost(), deadline - clock.now + RETRY_MS);
    const invocation = Object.assign(new Process(), {
      message,
      handsOverAt: deadline - HAND_OVER_MS,
      kill: () => {
        invocation.isDead = true;
        giveUp();
      },
      /** It is given up for dead, and then goes on where it was. */
      freeze: (forMs) => {
        invocation.frozenUntil = clock.now + forMs;
        giveUp();
      },
    });
    const timeout = clock.after(FUNCTION_TIMEOUT_MS, invocation.kill, clock.world);
    const run = () =>
      this.#handle(host, invocation).then(
        () => leave(host),
        (error) => {
          this.errors.push(error);
          leave(host, RETRY_MS);
        },
      );
    this.#count(`invoke.${role}`);
    this.#options.faults.onInvoke?.(invocation);
    clock.after(0, run, invocation);
  }

  async #handle(host, invocation) {
    const { message } = invocation;
    if (message.type === 'look') return advanceJob(host, message.job);
    const task = this.ledger.get(`job/${message.job}/tasks-2`, message.task)?.value;
    if (task?.status === 'queued') await this.#clock.sleep(this.#options.taskMs(task));
    return runTask(host, message, () => this.#clock.now > invocation.handsOverAt);
  }
}
