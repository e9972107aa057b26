import { advanceJob } from '../../lib/engine/advance-job.ts';
import { newTask } from '../../lib/engine/dispatch.ts';
import { JobLedger } from '../../lib/engine/job-ledger.ts';
import { pauseAfterLook } from '../../lib/engine/look-turns.ts';
import { taskId } from '../../lib/engine/task.ts';
import { DYNAMO_CAPACITY } from '../../lib/hosts/aws/dynamo-ledger.ts';
import { chunkId } from '../../lib/sources/chunk.ts';
import { locate } from '../../lib/steps/merge/pieces.ts';
import { PIPELINE } from '../../lib/steps/pipeline.ts';
import { largeJob } from './large-job.ts';
import { CUT_COST, chunksPerFile, LATENCY_MS, sizeOf, standInsFor } from './stand-ins.ts';

// The aggregator replays a job's script at each look, which for thousands of looks at a huge job takes hours. So such a
// job's script is walked once, with every task, and the aggregator runs only for some moments of it.

/** Rates are those of the busiest period of this length. */
const PERIOD_MS = 10_000;
/** The pause between looks grows slowly with the tasks, and is dear to work out. */
const TASKS_PER_PAUSE = 8192;
const SAMPLE_MS = 15_000;
/** A worker claims its task, reads the job's state, stores its result and asks for a look. */
const LEDGER_MS = 40;

/** Runs every task of the real script, as many at once as the job allows. Each waits for the look that sends it. */
export async function walkJob(job) {
  const { state } = await largeJob(job, { forMs: 0 });
  const walk = new Walk(job, state);
  const scripts = PIPELINE.scripts(state);
  const ending = await walk.run(scripts.main);
  return Object.assign(walk, await walk.run(scripts.closing(ending, walk.tasksByStep)));
}

class Walk {
  readonly tasksByStep = new Map();
  readonly calls = { 'store.read': 0, 'store.write': 0 };
  /** The same for each period. */
  readonly periods = [];
  elapsedMs = 0;
  busyMs = 0;
  longestMs = 0;
  taskCount = 0;
  #job;
  #state;
  #standIns;
  #results = new Map();
  #sizes = new Map();
  #ledger = {
    resultsOf: (step) => this.#results.get(step) ?? [],
    task: () => undefined,
    allTasks: () => undefined,
    sizeOf: (exchange) => this.#sizeOf(exchange),
    runsOf: (exchange, sections, inputs) => this.#runsOf(exchange, sections, inputs),
  };

  constructor(job, state) {
    this.#job = job;
    this.#state = state;
    const cutter = async () => [{ reads: 0, writes: 0, ms: 0 }, { chunks: chunksPerFile(job.bytes) }];
    this.#standIns = { ...standInsFor(job), split: cutter };
  }

  async run(script) {
    let next = script.next([]);
    while (!next.done) next = script.next(await this.#runStep(next.value));
    return next.value;
  }

  async #runStep({ name, kind, specs, size }) {
    const { loadWindow, taskWindow } = this.#state.limits;
    const isCut = size !== undefined;
    const freeAt = Array(Math.min(this.#job.loaders, kind === 'load' ? loadWindow : taskWindow)).fill(this.elapsedMs);
    const tasks = [];
    let pauseMs = 0;
    for (const [id, spec] of isCut ? this.#chunks(name) : [...specs].map(([at, own]) => [taskId(name, at), own])) {
      const [cost, result] = await this.#standIns[kind](spec, `work/${id}.1`, this.#ledger);
      if (tasks.length % TASKS_PER_PAUSE === 1)
        pauseMs = this.#pauseAfter(tasks[0], cost.ms + 2 * LATENCY_MS['queue.deliver'], tasks.length);
      const slot = freeAt.indexOf(Math.min(...freeAt));
      // The splitters send a chunk's check themselves, and keep ahead of the loaders.
      const sentAt = isCut || pauseMs === 0 ? freeAt[slot] : Math.ceil(freeAt[slot] / pauseMs) * pauseMs;
      const startedAt = sentAt + (isCut ? 0 : 2 * LATENCY_MS['queue.deliver']);
      if (isCut) this.#charge(startedAt, CUT_COST);
      freeAt[slot] = this.#charge(startedAt, cost);
      const now = this.#state.startedAt;
      const times = { startedAt: now, progressedAt: now };
      tasks.push({ ...newTask({ id, kind, spec }, now), status: 'done', attempt: 1, result, ...times });
    }
    this.elapsedMs = Math.max(...freeAt);
    this.taskCount += tasks.length;
    this.tasksByStep.set(name, tasks);
    this.#results.set(
      name,
      tasks.map(({ result }) => result),
    );
    return tasks;
  }

  *#chunks(step) {
    const size = this.#state.limits.chunkBytes;
    for (const { spec } of this.tasksByStep.get(step.replace(/check$/, 'split'))) {
      for (let at = 0; at < chunksPerFile(this.#job.bytes); at++) {
        const { firstFile, lastFile, plan } = spec;
        const chunk = { firstFile, lastFile, start: at * size, line: 1 + at * 2e6, end: (at + 1) * size };
        yield [`${step}/${chunkId(chunk)}`, { plan, chunk }];
      }
    }
  }

  /** A look reads the tasks that are out, and on average half a file of finished ones. It sends those that end meanwhile. */
  #pauseAfter(value, taskMs, done) {
    const unfiled = Array(this.#job.loaders + DYNAMO_CAPACITY.tasksPerFile / 2).fill({ value });
    const host = { ledger: { capacity: DYNAMO_CAPACITY } };
    const pauseAfter = (sent) => pauseAfterLook(host, unfiled, Array(sent).fill(value), this.taskCount + done) ?? 0;
    let sent = this.#job.loaders;
    while (sent > 1 && sent * Math.ceil(taskMs / pauseAfter(sent)) > this.#job.loaders) sent--;
    return pauseAfter(sent);
  }

  /** Spreads a task's requests over its time, and returns when it ends. */
  #charge(start, { ms, reads, writes }) {
    const end = start + ms + LEDGER_MS;
    for (let at = Math.floor(start / PERIOD_MS); at * PERIOD_MS < end; at++) {
      const share = (Math.min(end, (at + 1) * PERIOD_MS) - Math.max(start, at * PERIOD_MS)) / (end - start);
      this.periods[at] ??= { reads: 0, writes: 0 };
      this.periods[at].reads += reads * share;
      this.periods[at].writes += writes * share;
    }
    this.calls['store.read'] += reads;
    this.calls['store.write'] += writes;
    this.busyMs += end - start;
    this.longestMs = Math.max(this.longestMs, end - start);
    return end;
  }

  /** Where files are read as they were written, every one that has any bytes is counted. */
  async #runsOf(exchange, sections, inputs) {
    if (exchange.merged) return (await locate({ ledger: this.#ledger }, exchange, sections, inputs)).length;
    return inputs ? inputs.to - inputs.from : this.#sizeOf(exchange).files;
  }

  #sizeOf(exchange) {
    const key = `${exchange.of} ${exchange.step}`;
    if (!this.#sizes.has(key)) this.#sizes.set(key, sizeOf(exchange, this.#results.get(exchange.step)));
    return this.#sizes.get(key);
  }

  /** S3's requests a second. */
  peak(kind) {
    return (1000 * this.periods.reduce((most, period) => Math.max(most, period[kind]), 0)) / PERIOD_MS;
  }
}

/** Runs the real aggregator for a moment in the middle of a step, on the ledger that the job has by then. */
export function sampleStep(job, { tasksByStep }, step) {
  const takeUp = async (cloud, host, id) => {
    for (const [name, tasks] of tasksByStep) {
      for (const task of name === step ? tasks.slice(0, tasks.length >> 1) : tasks)
        cloud.ledger.put(`job/${id}/tasks-${task.formatVersion}`, task.id, task, 0);
      if (name === step) break;
    }
    // The job's own looks would have filed the tasks bit by bit, and each process would have read those files.
    const { capacity } = host.ledger;
    host.ledger.capacity = { ...capacity, bytesPerSecond: Infinity };
    await advanceJob({ ...host, queue: { send: async (...sent) => void held.push(sent) } }, id);
    const ledger = new JobLedger(host.ledger, id, host.output(id));
    await ledger.state();
    await ledger.allTasks();
    host.ledger.capacity = capacity;
    cloud.meter.forget();
    for (const sent of held) await host.queue.send(...sent);
  };
  const held = [];
  return largeJob(job, { takeUp, forMs: SAMPLE_MS, sharesFiles: true });
}
