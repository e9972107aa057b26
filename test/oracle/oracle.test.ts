import { expect, test } from 'vitest';
import { effort } from '../support/effort.ts';
import { sortedGraph } from '../support/graphs.ts';
import { runJob, writeRequests } from '../support/jobs.ts';
import { seededRandom, seedsToRun } from '../support/random.ts';
import { sandboxWith } from '../support/sandbox.ts';
import { expectModel } from './expect-model.ts';
import { jobFiles, SPACE, startingGraph } from './job-files.ts';
import { graphOf, predict, serverRefuses } from './model.ts';
import { muchRefusedJob, randomJob } from './random-job.ts';

async function run(seed, job, settings) {
  const sandbox = await sandboxWith(startingGraph(job));
  sandbox.faults.refuseRow = ({ props }) => serverRefuses(props);
  const { chance } = seededRandom(seed);
  const { limits, workers } = job;
  const files = jobFiles(job, settings);
  return { sandbox, ...(await runJob(sandbox, { files, limits, workers, timeIsUp: () => chance(job.handOvers) })) };
}

test.each(seedsToRun(effort(12, 40)))('seed %i ends as if its rows were applied one at a time', async (seed) => {
  const job = randomJob(seed);
  const { sandbox, read } = await run(seed, job);
  expectModel(job, sandbox, read);
  expect(sandbox.openSessions()).toBe(0);
});

const RULES = {
  'edges would collapse': (_job, { lostEdges }) => lostEdges > 1,
  'integer ids would merge': (_job, { refusedIds }) => refusedIds > 0,
  'parallel edges are kept': (job, { refusedIds }) =>
    job.parallelEdges === 'keep' && refusedIds === 0 && predict({ ...job, parallelEdges: undefined }).lostEdges > 1,
};

test.each(Object.keys(RULES))("a job ends as the model's does when %s", async (rule) => {
  let seed = 1;
  while (!RULES[rule](randomJob(seed), predict(randomJob(seed)))) seed++;
  const job = randomJob(seed);
  const { sandbox, read } = await run(seed, job);
  expectModel(job, sandbox, read);
});

test.each(seedsToRun(effort(3, 8)))(
  "seed %i ends with the model's graph when most rows of a key are refused",
  async (seed) => {
    const job = muchRefusedJob(seed);
    const { sandbox, report } = await run(seed, job);
    expect(report.status, report.message).toMatch(/^succeeded/);
    expect(sortedGraph(sandbox.dump()[SPACE])).toEqual(sortedGraph(predict(job).graph));
    expect([sandbox.halfEdges(), sandbox.staleEntries()]).toEqual([[], []]);
    expect([report.rows.unconfirmed, report.verification?.mismatched ?? 0]).toEqual([0, 0]);
  },
);

test.each(seedsToRun(effort(3, 12)))(
  'seed %i passes a budget that it just meets, and writes nothing over one',
  async (seed) => {
    const job = { ...randomJob(seed), chunkBytes: 400 };
    // A dry run's counts are those that are known before the server has refused anything.
    const { rows, errors } = predict({ ...job, dryRun: true }).counts;
    const exact = {
      maxErrors: rows.rejected,
      maxBadEntries: errors.badEntries,
      maxDuplicateVertexIds: errors.duplicateVertexIds,
      maxOrphanEdges: job.orphanEdges === 'ignore' ? undefined : errors.orphanEdges,
    };
    const dry = { ...job, dryRun: true };
    const within = await run(seed, dry, exact);
    expectModel(dry, within.sandbox, within.read);

    for (const [setting, count] of Object.entries(exact).filter(([, count]) => count > 0)) {
      const { sandbox, report, graph } = await run(seed, job, { ...exact, [setting]: count - 1 });
      expect(report.status).toBe('over-budget');
      expect(report.message).toContain(`${count}, which is 1 over the budget of ${count - 1} (${setting})`);
      expect(writeRequests(sandbox)).toEqual([]);
      expect(sortedGraph(graph)).toEqual(sortedGraph(graphOf(job.stored)));
    }
  },
);
