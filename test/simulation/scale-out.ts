import { stringify } from 'yaml';
import { formatTable } from '../../lib/cli/table.ts';
import { LAMBDA_LIMITS } from '../../lib/hosts/aws/deployment.ts';
import { simulate } from './simulate.ts';

// A model of a billion rows of the social workload on AWS. The real aggregator and tasks run on a small job with as
// many chunks and partitions, and each task is charged the time that the large one's would take.

const FILES = { person: 25, knows: 75 };
const CHUNKS_PER_FILE = 5;
const ROWS_PER_CHUNK = 1e9 / ((FILES.person + FILES.knows) * CHUNKS_PER_FILE);
/** From that benchmark at a batch of 1,000: bytes a row, and its CPU nanoseconds a row, shared out by the phases' times. */
const MEASURED = { sourceBytes: 31, keyBytes: 20, split: 16, check: 200, resolve: 65, load: 235 };
/** Assumed: one function's rate to and from S3, each call's latency, and a graph that keeps up with any load. */
const S3_BYTES_PER_MS = 80_000;
const LATENCY_MS = { 'store.read': 25, 'store.write': 40, 'queue.deliver': 100 };
/** Dollars, at list prices in us-east-1: a second of 3,008 MB on arm64, and each call. A query is taken to read 150 units. */
const PRICES = { second: 0.0000133334 * (3008 / 1024), 'store.read': 4e-7, 'store.write': 5e-6, 'queue.send': 1.2e-6 };
const LEDGER_PRICES = { 'ledger.get': 1.25e-7, 'ledger.put': 6.25e-7, 'ledger.list': 150 * 1.25e-7 };

const SMALL_ROWS = 10;
const line = (...ids) => `${ids.map((id) => 1_000_000 + id).join(',')}\n`.padStart(16, ' ');
const files = Object.fromEntries(
  Object.entries(FILES).flatMap(([name, count]) =>
    Array.from({ length: count }, (_, file) => {
      const rows = Array.from(
        { length: CHUNKS_PER_FILE * SMALL_ROWS },
        (_, at) => file * CHUNKS_PER_FILE * SMALL_ROWS + at,
      );
      return [
        `${name}-${file}.csv`,
        rows.map((row) => (name === 'person' ? line(row) : line(row % 1250, Math.floor(row / 3)))).join(''),
      ];
    }),
  ),
);
const sources = [
  { path: 'person-*', tags: [{ name: 'person', id: {} }] },
  { path: 'knows-*', edges: [{ name: 'knows', src: { id: {} }, dst: { id: { index: 1 } } }] },
];

const partitions = (1e9 * MEASURED.keyBytes) / LAMBDA_LIMITS.partitionBytes;
const msFor = (rows, nanoseconds, bytes) => rows * (nanoseconds / 1e6 + bytes / S3_BYTES_PER_MS);
const TASK_MS = {
  split: msFor(CHUNKS_PER_FILE * ROWS_PER_CHUNK, MEASURED.split, MEASURED.sourceBytes),
  check: msFor(ROWS_PER_CHUNK, MEASURED.check, MEASURED.sourceBytes + MEASURED.keyBytes),
  resolve: msFor(1e9 / partitions, MEASURED.resolve, MEASURED.keyBytes),
  load: msFor(ROWS_PER_CHUNK, MEASURED.load, MEASURED.sourceBytes),
};

const table = [];
for (const loaders of [1, 2, 4, 8, 16, 32, 64]) {
  const settings = { chunkSize: 16 * SMALL_ROWS, loaders };
  const config = { client: { concurrencyPerAddress: 64 }, manager: { spaceName: 's' }, settings, sources };
  const { state, tasks, elapsedMs, calls, busyMs } = await simulate({
    files: { ...files, 'import.yaml': stringify(config) },
    schema: 'CREATE SPACE s(vid_type = INT64); USE s; CREATE TAG person(); CREATE EDGE knows()',
    // The small job's keys have about 75,000 bytes.
    limits: { partitionBytes: 75_000 / partitions },
    workers: { loader: loaders, splitter: loaders },
    taskMs: ({ kind }) => TASK_MS[kind] ?? 0,
    latencyMs: (call) => LATENCY_MS[call] ?? 8,
  });
  if (state.ending?.status !== 'succeeded') throw new Error(`the job ended as ${JSON.stringify(state.ending)}`);
  const sum = (values) => values.reduce((total, value) => total + value, 0);
  const callsOf = (prefix) => sum(Object.keys(calls).map((call) => (call.startsWith(prefix) ? calls[call] : 0)));
  const charges = Object.entries({ ...PRICES, ...LEDGER_PRICES }).map(([call, price]) => price * (calls[call] ?? 0));
  const dollars = sum(charges) + (sum(Object.values(busyMs)) / 1000) * PRICES.second;
  const count = (wanted) => tasks.filter(({ kind }) => kind === wanted).length;
  const requests = ['store.read', 'store.write', 'ledger', 'queue.send'].map(callsOf);
  table.push(
    [loaders, (elapsedMs / 60_000).toFixed(1), count('check'), count('resolve'), ...requests, dollars.toFixed(2)].map(
      String,
    ),
  );
}
console.log('A model, not a measurement.');
console.log(
  formatTable(
    ['loaders', 'minutes', 'chunks', 'partitions', 'S3 GET', 'S3 PUT', 'DynamoDB', 'SQS sends', 'dollars'],
    table,
  ),
);
