import type { Plan } from '../../job/plan.ts';
import type { Results } from '../../job/task.ts';
import type { Graph } from '../../nebula/graph.ts';
import { withGraph } from '../connect.ts';
import { HAND_OVER, type TaskContext } from '../context.ts';
import { type Refusal, Verdicts } from '../verdicts.ts';
import { readPlan, writeJson } from '../work-files.ts';
import { readWrites } from '../writes/writes-file.ts';
import { Batcher } from './batcher.ts';
import { Sender } from './sender.ts';

type Context = TaskContext<'load'>;

const NOTHING_YET: Results['load'] = { position: 0, isComplete: false, written: 0, refusals: [], rejected: 0 };

/** Writes one round of one chunk. A key has one unconditional write in a round, so order is free and retries are safe. */
export async function load(context: Context): Promise<Results['load'] | typeof HAND_OVER> {
  const plan = await readPlan(context, context.spec.plan);
  const { addresses, connectionsPerAddress } = plan.import.client;
  const connections = Math.ceil((addresses.length * connectionsPerAddress) / context.spec.window);
  return withGraph(context, plan.import, { connections }, (graph) => loadChunk(context, plan, graph, connections));
}

async function loadChunk(
  context: Context,
  plan: Plan,
  graph: Graph,
  connections: number,
): Promise<Results['load'] | typeof HAND_OVER> {
  const { host, spec, store, previous = NOTHING_YET } = context;
  const { maxRowsPerSecond, maxStatementBytes } = plan.import.settings;
  const [writes, verdicts] = await Promise.all([
    readWrites(store, spec.checked, spec.element),
    Verdicts.read(context, spec),
  ]);

  let written = previous.written;
  const rowsPerSecond = maxRowsPerSecond && maxRowsPerSecond / spec.window;
  const batcher = new Batcher(writes, plan.schema, verdicts, spec.round, previous.position);
  const sender = new Sender(graph, {
    maxInFlight: connections,
    rowsPerSecond,
    onSent: (batch) => {
      written += batch.size;
      host.onProgress?.({ activity: 'load', bytes: batch.bytes, rows: 0, writes: batch.size, rejected: 0 });
      batcher.recycle(batch);
    },
  });
  const newlyRejected = (refusals: readonly Refusal[]): number =>
    new Set(refusals.map(({ row }) => row).filter((row) => !verdicts.isRejected(row))).size;
  const allowance = (spec.allowance ?? Number.POSITIVE_INFINITY) - previous.rejected;
  const mustStop = (): boolean =>
    sender.failure !== undefined ||
    context.shouldStop() ||
    (sender.refusals.length > allowance && newlyRejected(sender.refusals) > allowance);

  const limits = {
    rows: (configured: number): number => Math.min(configured, Math.ceil(rowsPerSecond ?? configured)),
    bytes: maxStatementBytes,
  };
  do {
    for (const batch of batcher.next(limits)) await sender.send(batch);
  } while (!batcher.isDone && !mustStop());
  await sender.drain();

  const position = Math.min(batcher.position, sender.firstUnconfirmed);
  // Writes from there on are sent again, and refused again.
  const refusals = sender.refusals.filter((refusal) => refusal.position < position);
  if (refusals.length > 0) await writeJson(store, context.outputKey, refusals);
  const rejected = newlyRejected(refusals);
  host.onProgress?.({ activity: 'load', bytes: 0, rows: 0, writes: 0, rejected });
  const result = {
    position,
    isComplete: batcher.isDone && sender.failure === undefined,
    written: written - refusals.length,
    refusals: refusals.length > 0 ? [...previous.refusals, context.outputKey] : previous.refusals,
    rejected: previous.rejected + rejected,
  };
  if (position > previous.position) context.reached(result);
  if (sender.failure !== undefined) throw sender.failure;
  return result.isComplete ? result : HAND_OVER;
}
