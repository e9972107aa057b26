import { parseConfig } from '../../lib/config-file/load.ts';
import { LAMBDA_LIMITS } from '../../lib/hosts/aws/deployment.ts';
import { inJobOrder, matchSources } from '../../lib/sources/match.ts';
import { createJob } from '../../lib/steps/create-job.ts';
import { startSandbox } from '../../sandbox/nebula/index.ts';
import { seededRandom } from '../support/random.ts';
import { Clock } from './clock.ts';
import { Cloud } from './cloud.ts';
import { installNetwork } from './network.ts';

const JOB = 'job';
const LONGEST_JOB_MS = 48 * 3600_000;

/**
 * Runs one job with the real aggregator, tasks, client and sandbox, on a fake clock and with no real I/O. The same
 * options give the same run. It replaces globals while it runs, so runs must not overlap.
 *
 * - `files`: import.yaml and the data, by path. `schema`: the nGQL that makes the starting graph.
 * - `workers`: how many `splitter`, `loader` and `aggregator` functions may run at once.
 * - `taskMs(task)`: the computing time of one attempt. Real computing takes no time on the clock.
 * - `latencyMs(call, bytes)`: the time of `store.read`, `ledger.put`, `queue.deliver` and so on, or of a `graph.request`
 *   of that many bytes.
 * - `capacity`: what differs from DynamoDB's. `standIns`: functions that run in place of the real tasks, by kind.
 * - `keepsWrites`: each worker keeps what its checks convert, so a load finds that only if it runs on the same one.
 * - `takeUp(cloud, host, job)`: starts the job in place of its first look. `forMs`: it is given up this long afterwards.
 * - `sharesFiles`: the workers share what they have read of filed tasks, which spares this process's memory.
 * - `faultsFor({ clock, sandbox })`: what goes wrong; see `randomFaults`.
 */
export async function simulate({
  files,
  schema,
  seed = 1,
  limits,
  workers,
  capacity,
  standIns,
  keepsWrites,
  sharesFiles,
  takeUp = (_cloud, host, job) => host.queue.send('aggregator', [{ type: 'look', job }]),
  forMs = LONGEST_JOB_MS,
  taskMs = () => 0,
  latencyMs = () => 10,
  faultsFor = () => ({}),
}) {
  const { import: parsed, warnings } = parseConfig(files['import.yaml'], '/import.yaml', {});
  const clock = new Clock();
  const delayOf = (bytes) => latencyMs('graph.request', bytes.length);
  const restorers = [clock.install(seededRandom(seed).next), installNetwork(clock, delayOf)];
  try {
    const sandbox = await startSandbox();
    sandbox.run(schema);
    const faults = faultsFor({ clock, sandbox });
    const cloud = new Cloud(clock, {
      files,
      limits: { ...LAMBDA_LIMITS, ...limits },
      workers: { splitter: 2, loader: 8, aggregator: 2, ...workers },
      capacity,
      standIns,
      keepsWrites,
      sharesFiles,
      taskMs,
      latencyMs,
      faults,
    });
    const host = cloud.start(JOB);
    const config = { ...parsed, client: { ...parsed.client, addresses: [sandbox.address] } };
    const request = { id: JOB, import: config, objects: objectsOf(config, cloud.sources), repair: false, warnings };
    let givesUpAt = LONGEST_JOB_MS;
    const created = createJob(host, request).then(async () => {
      await takeUp(cloud, host, JOB);
      givesUpAt = clock.elapsedMs + forMs;
    });

    const stateKey = [`job/${JOB}`, 'state'];
    const state = () => cloud.ledger.get(...stateKey)?.value;
    await clock.runUntil(() => state()?.endedAt !== undefined || clock.elapsedMs >= givesUpAt);
    await created;
    const { elapsedMs } = clock;
    // Zombies and late requests get their chance to spoil the finished job.
    await clock.runUntil(() => clock.now > (faults.quietAt?.() ?? 0));
    return {
      state: state(),
      tasks: cloud.ledger.list(`job/${JOB}/tasks-2`).map(({ value }) => value),
      elapsedMs,
      sandbox,
      calls: cloud.calls,
      units: cloud.meter,
      busyMs: cloud.busyMs,
      errors: cloud.errors,
      read: (key) => cloud.output.read(key),
    };
  } finally {
    for (const restore of restorers) restore();
  }
}

function objectsOf(config, { objects }) {
  const pinned = [...objects].flatMap(([key, { length: size }]) =>
    matchSources(config, key, false).map((source) => ({ source, name: key, key, size, version: '1' })),
  );
  return inJobOrder(pinned);
}
