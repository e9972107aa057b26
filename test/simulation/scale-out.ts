import { sumOf } from '../../lib/base/counts.ts';
import { formatTable } from '../../lib/cli/table.ts';
import { FUNCTION_TIMEOUT_MS, MAX_JOB_BYTES } from '../../lib/hosts/aws/deployment.ts';
import { largeJob } from './large-job.ts';
import { sampleStep, walkJob } from './walked-job.ts';

const BILLION_ROWS = 31e9;
const JOBS = [
  ...[8, 64].map((loaders) => ({ bytes: BILLION_ROWS, loaders })),
  ...[undefined, 'all'].flatMap((flaws) =>
    [MAX_JOB_BYTES / 10, MAX_JOB_BYTES].map((bytes) => ({ bytes, loaders: 64, flaws })),
  ),
];

/** What S3 serves under one prefix, and one of DynamoDB's partitions, a second. A job must stay under half of the latter. */
const PREFIX_REQUESTS = { reads: 5500, writes: 3500 };
const PARTITION_UNITS = { read: 3000, write: 1000 };
/** Dollars, at list prices in us-east-1: a second of 3,008 MB on arm64, and each request to S3. */
const SECOND_PRICE = 0.0000133334 * (3008 / 1024);
const CALL_PRICES = { 'store.read': 4e-7, 'store.write': 5e-6 };

/** DynamoDB's busiest second: of the whole job if it is small, and else of the middle of each of its busiest steps. */
async function peakUnits(job, walk) {
  if (job.bytes <= BILLION_ROWS) {
    const { state, units, elapsedMs } = await largeJob(job);
    if (state.ending?.status !== 'succeeded') throw new Error(`the job ended as ${JSON.stringify(state.ending)}`);
    console.log(`Run in full on ${job.loaders} loaders, ${job.bytes / 1e9} GB takes ${minutes(elapsedMs)} minutes.`);
    return units.peak;
  }
  const peak = { read: 0, write: 0 };
  for (const step of ['plan/merge-edges-1-1', 'plan/resolve-edge-1', 'load/edge-0']) {
    const { units, calls, errors } = await sampleStep(job, walk, step);
    if (errors.length > 0 || !(calls['invoke.loader'] > job.loaders))
      throw errors[0] ?? new Error(`${step} stood still`);
    for (const kind of Object.keys(peak)) peak[kind] = Math.max(peak[kind], units.peak[kind]);
  }
  return peak;
}

const minutes = (ms) => (ms / 60_000).toFixed(1);
const whole = (value) => (value === undefined ? 'not run' : Math.round(value).toLocaleString('en'));

const table = [];
// Arguments choose some of the jobs, by their rows in the table.
const chosen = process.argv.slice(2).map((row) => JOBS[Number(row) - 1]);
for (const job of chosen.length > 0 ? chosen : JOBS) {
  const walk = await walkJob(job);
  // The largest dirty ledger is too much for one process that plays every function.
  const units = job.flaws && job.bytes === MAX_JOB_BYTES ? {} : await peakUnits(job, walk);
  const { calls, busyMs, longestMs } = walk;
  const dollars = sumOf(Object.keys(calls), (name) => CALL_PRICES[name] * calls[name]) + (busyMs / 1000) * SECOND_PRICE;
  const rates = Object.keys(PREFIX_REQUESTS).map((kind) => walk.peak(kind));
  const counts = [walk.taskCount, calls['store.read'], ...rates, units.read, units.write].map(whole);
  const name = `${whole(job.bytes / 1e9)} GB${job.flaws ? ', dirty' : ''}`;
  table.push([name, String(job.loaders), minutes(walk.elapsedMs), minutes(longestMs), ...counts, dollars.toFixed(2)]);
  const isOver =
    Object.entries(PREFIX_REQUESTS).some(([kind, most]) => walk.peak(kind) > most) ||
    Object.entries(PARTITION_UNITS).some(([kind, most]) => units[kind] >= most / 2);
  if (isOver || longestMs > FUNCTION_TIMEOUT_MS / 2) process.exitCode = 1;
}
console.log("A model, not a measurement. Units are those of DynamoDB's busiest partition key, in its busiest second.");
const times = ['minutes', 'longest task'];
console.log(
  formatTable(
    ['job', 'loaders', ...times, 'tasks', 'GETs', 'GETs/s', 'PUTs/s', 'read units', 'write units', 'dollars'],
    table,
  ),
);
if (process.exitCode)
  console.error("A job passed S3's rates, half of a partition's capacity, or half a function's time.");
