import type { Plan } from '../../job/plan.ts';
import { rowsRead } from '../../job/tally.ts';
import type { Results } from '../../job/task.ts';
import type { Graph } from '../../nebula/graph.ts';
import { readCheckSummary } from '../checked-file.ts';
import { readRanges, scanRange } from '../chunk-rows.ts';
import { withGraph } from '../connect.ts';
import { HAND_OVER, type TaskContext } from '../context.ts';
import { type Refusal, Verdicts } from '../verdicts.ts';
import { readPlan, writeJson } from '../work-files.ts';
import { Batcher, mappingsOf } from './batcher.ts';
import { Sender } from './sender.ts';

type Context = TaskContext<'load'>;

const NOTHING_YET: Results['load'] = { nextRow: 0, written: 0, refusals: [], rejected: 0 };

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
  const summary = await readCheckSummary(store, spec.checked);
  const [ranges, verdicts] = await Promise.all([
    readRanges(host.sources, plan, spec.chunk, summary.checksums),
    Verdicts.read(context, spec),
  ]);

  let written = previous.written;
  const rowsPerSecond = maxRowsPerSecond && maxRowsPerSecond / spec.window;
  const batcher = new Batcher(verdicts, spec.round, previous.nextRow);
  const sender = new Sender(graph, {
    maxInFlight: connections,
    rowsPerSecond,
    onSent: (batch) => {
      written += batch.rows.length;
      host.onProgress?.({ activity: 'load', bytes: batch.bytes, rows: 0, writes: batch.rows.length, rejected: 0 });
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

  let isStopped = false;
  for (let at = 0; at < ranges.length && !isStopped; at++) {
    const { checker } = ranges[at];
    const mappings = mappingsOf(checker.writes, spec.element);
    if (mappings.length === 0) {
      batcher.row += rowsRead(summary.ranges[at].rows);
      continue;
    }
    const scanner = scanRange(ranges[at]);
    const rows = Math.min(checker.layout.batchRows, Math.ceil(rowsPerSecond ?? Number.POSITIVE_INFINITY));
    while (!isStopped && batcher.fill(scanner, mappings, { rows, bytes: maxStatementBytes })) {
      for (const batch of batcher.full.splice(0)) await sender.send(batch);
      isStopped = mustStop();
    }
  }
  batcher.flush();
  for (const batch of batcher.full) await sender.send(batch);
  await sender.drain();

  const nextRow = Math.min(batcher.row, sender.firstUnconfirmed);
  // Rows from there on are sent again, and refused again.
  const refusals = sender.refusals.filter(({ row }) => row < nextRow);
  if (refusals.length > 0) await writeJson(store, context.outputKey, refusals);
  const rejected = newlyRejected(refusals);
  host.onProgress?.({ activity: 'load', bytes: 0, rows: 0, writes: 0, rejected });
  const result = {
    nextRow,
    written: written - refusals.length,
    refusals: refusals.length > 0 ? [...previous.refusals, context.outputKey] : previous.refusals,
    rejected: previous.rejected + rejected,
  };
  if (nextRow > previous.nextRow) context.reached(result);
  if (sender.failure !== undefined) throw sender.failure;
  return isStopped ? HAND_OVER : result;
}
