import { expect, test } from 'vitest';
import { expectModel } from '../oracle/expect-model.ts';
import { jobFiles, startingGraph } from '../oracle/job-files.ts';
import { serverRefuses } from '../oracle/model.ts';
import { randomJob } from '../oracle/random-job.ts';
import { effort } from '../support/effort.ts';
import { seededRandom, seedsToRun } from '../support/random.ts';
import { RATES, randomFaults } from './faults.ts';
import { simulate } from './simulate.ts';

/** FAULTS=kill,drop leaves a failing seed only those, to show which of its faults matter. */
const ALLOWED = process.env.FAULTS?.split(',') ?? Object.keys(RATES);

async function runSeed(seed) {
  const job = randomJob(seed);
  const random = seededRandom(-seed);
  const share = random.pick([0.3, 0.6, 1]);
  const kinds = Object.keys(RATES).filter((kind) => random.chance(share) && ALLOWED.includes(kind));
  const log = [];
  const run = await simulate({
    seed,
    files: jobFiles(job, { chunkSize: Math.max(job.chunkBytes, 150) }),
    schema: startingGraph(job),
    // Waiting between retries is most of what an outage costs to simulate.
    limits: { ...job.limits, retryMs: 3000 },
    workers: { loader: job.workers, aggregator: random.between(1, 3) },
    // So that jobs of this size file their tasks, and their looks take turns.
    capacity: { tasksPerFile: 1 + (seed % 4), bytesPerSecond: 200_000 },
    keepsWrites: seed % 2 === 0,
    latencyMs: () => random.between(1, random.chance(0.02) ? 1500 : 30),
    faultsFor: (world) => {
      world.sandbox.faults.refuseRow = ({ props }) => serverRefuses(props);
      return randomFaults(random, kinds, log, world);
    },
  });
  return { job, log, ...run };
}

const REPEATED_SEEDS = 8;
const trace = ({ log, tasks, calls, elapsedMs, sandbox }) => ({ log, tasks, calls, elapsedMs, sent: sandbox.requests });
/** Of the seeds that have run already, so that repeating one takes one more run. */
const traces = new Map();

test.each(seedsToRun(effort(4, 100)))("seed %i ends with the model's graph and counts", async (seed) => {
  const run = await runSeed(seed);
  if (seed <= REPEATED_SEEDS) traces.set(seed, structuredClone(trace(run)));
  const { job, log, state, errors, sandbox, read } = run;
  try {
    expect(state.phase).toBe('ended');
    expect(errors.filter(({ message }) => !/throttled|the answer was lost/.test(message))).toEqual([]);
    expectModel(job, sandbox, read);
    expect(state.ending.status).toBe(JSON.parse(read('report.json')).status);
  } catch (error) {
    const struck = [...new Set(log.map(({ kind }) => kind))];
    error.message += `\nRepeat it with SEEDS=${seed}. Its faults: ${struck.join(', ')}`;
    if (process.env.SEEDS === `${seed}`) console.log(log.map((fault) => Object.values(fault).join(' ')).join('\n'));
    throw error;
  }
});

test('the same seed gives the same run, and the first seeds meet every fault', async () => {
  const struck = new Set();
  for (let seed = 1; seed <= REPEATED_SEEDS; seed++) {
    const first = traces.get(seed) ?? trace(await runSeed(seed));
    expect(trace(await runSeed(seed))).toEqual(first);
    for (const { kind } of first.log) struck.add(kind);
  }
  for (let seed = REPEATED_SEEDS + 1; seed <= 40 && struck.size < ALLOWED.length; seed++) {
    for (const { kind } of (await runSeed(seed)).log) struck.add(kind);
  }
  expect([...struck].sort()).toEqual(ALLOWED.toSorted());
});
