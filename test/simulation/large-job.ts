import { setTimeout as sleep } from 'node:timers/promises';
import { stringify } from 'yaml';
import { locate } from '../../lib/steps/merge/pieces.ts';
import { schema } from '../../lib/steps/schema/schema.ts';
import { split } from '../../lib/steps/split/split.ts';
import { simulate } from './simulate.ts';
import { CUT_COST, chunksPerFile, FILES, LATENCY_MS, sizeOf, standInsFor } from './stand-ins.ts';

// A job of the social workload on AWS. The real aggregator, script and splitter run on files that have one row for each
// chunk, and the tasks that would take the data are stand-ins.

/** The most that the stack runs at once. */
const AGGREGATORS = 8;
const ROW = '1000000,1000001\n';

/** `more` has further options of `simulate`. */
export async function largeJob(job, more) {
  const { bytes, loaders } = job;
  const files = Object.entries(FILES).flatMap(([name, count]) =>
    Array.from({ length: count }, (_, file) => [`${name}-${file}.csv`, ROW.repeat(chunksPerFile(bytes))]),
  );
  const config = {
    client: { concurrencyPerAddress: 64 },
    manager: { spaceName: 's' },
    settings: { chunkSize: ROW.length, loaders },
    sources: [
      { path: 'person-*', tags: [{ name: 'person', id: {} }] },
      { path: 'knows-*', edges: [{ name: 'knows', src: { id: {} }, dst: { id: { index: 1 } } }] },
    ],
  };
  const requests = { 'store.read': 0, 'store.write': 0 };
  const run = await simulate({
    files: { ...Object.fromEntries(files), 'import.yaml': stringify(config) },
    schema: 'CREATE SPACE s(vid_type = INT64); USE s; CREATE TAG person(); CREATE EDGE knows()',
    workers: { loader: loaders, splitter: loaders, aggregator: AGGREGATORS },
    standIns: runnersOf(standInsFor(job), requests),
    latencyMs: (call) => LATENCY_MS[call] ?? 8,
    ...more,
  });
  for (const [call, count] of Object.entries(requests)) run.calls[call] += count;
  return run;
}

function runnersOf({ prepare, schema: planned, ...standIns }, requests) {
  /** Tasks take up to a fifth of a second more or less, or they would all end together and share one look. */
  const work = ({ ms, reads, writes }) => {
    requests['store.read'] += reads;
    requests['store.write'] += writes;
    return sleep(ms + 400 * (Math.random() - 0.5));
  };
  const runnerOf = (standIn) => async (context) => {
    const { ledger, spec, outputKey } = context;
    const runsOf = async (...wanted) => (await locate(context, ...wanted)).length;
    const measure = async (exchange) => sizeOf(exchange, await ledger.resultsOf(exchange.step));
    const [cost, result] = await standIn(spec, outputKey, Object.assign(ledger, { runsOf, sizeOf: measure }));
    await work(cost);
    return result;
  };
  return {
    ...Object.fromEntries(Object.entries(standIns).map(([kind, standIn]) => [kind, runnerOf(standIn)])),
    schema: async (context) => ({ ...(await schema(context)), buckets: (await planned())[1].buckets }),
    split: (context) => {
      const putTask = async (task, version) => {
        await work({ ...CUT_COST, reads: 0 });
        return context.ledger.putTask(task, version);
      };
      return split({ ...context, ledger: { putTask } });
    },
  };
}
