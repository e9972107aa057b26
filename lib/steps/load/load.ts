import {
  type Batch,
  type Batcher,
  type BatchLimits,
  discardKept,
  UnsteadyRowsError,
  withBatches,
} from '../../convert/batches.ts';
import { writeKey } from '../../convert/keys/write-record.ts';
import { HAND_OVER, JobFailure, type TaskContext } from '../../engine/context.ts';
import { connectionsOfGroup } from '../../engine/pace.ts';
import type { Results } from '../../engine/task.ts';
import type { Graph } from '../../nebula/graph.ts';
import type { Chunk } from '../../sources/chunk.ts';
import { readCheckSummary } from '../check/checked-file.ts';
import type { Plan } from '../plan.ts';
import { type Refusal, Verdicts } from '../resolve/verdicts.ts';
import { chunkInput } from '../shared/chunk-rows.ts';
import { withGraph } from '../shared/connect.ts';
import { readInput } from '../shared/input-bytes.ts';
import { readPlan, writeJson } from '../shared/work-files.ts';
import { BatchSize } from './batch-size.ts';
import { deleteEdges, listEdges } from './detach.ts';
import { inFlightOf } from './in-flight.ts';
import { Sender } from './sender.ts';
import { TaskThrottle } from './throttle.ts';

type Context = TaskContext<'load'>;

const NOTHING_YET: Results['load'] = { position: 0, isComplete: false, written: 0, refusals: [], rejected: 0 };

/** A slow chunk saves its place this often, which bounds what is sent again if its worker dies. */
const SAVE_MS = 1000;
/** A save waits for the answers in flight, and may take no more than this share of the time. */
const SAVE_SHARE = 0.02;

/** Writes one round of one chunk. A key has one unconditional write in a round, so order is free and retries are safe. */
export async function load(context: Context): Promise<Results['load'] | typeof HAND_OVER> {
  const { host, spec, store } = context;
  const plan = await readPlan(context, spec.plan);
  const verdicts = await Verdicts.read(context, spec);
  const { first, count } = connectionsOf(context);
  const { checksums, writes, kept } = await readCheckSummary(store, spec.checked);
  const keptAt = host.scratch && { scratch: host.scratch, key: spec.checked };
  if (kept && keptAt) await checkUnchanged(context, plan, spec.chunk);
  const { element, round } = spec;
  const chosen = { element, round, absentKeys: plan.absentKeys, writes, kept, keptAt, verdicts };
  const result = await withBatches(chunkInput(context, plan, spec.chunk, checksums), chosen, async (batcher) => {
    const previous = await previousOf(context, batcher);
    batcher.position = previous.position;
    return withGraph(context, plan.import, { connections: count, firstAddress: first, shelf: host.sessions }, (graph) =>
      new ChunkLoad(context, plan, graph, batcher, verdicts, previous).run(),
    );
  }).catch((error: unknown) => {
    throw error instanceof UnsteadyRowsError ? new JobFailure(error.message) : error;
  });
  if (keptAt && result !== HAND_OVER && round >= verdicts.lastRound) discardKept(keptAt, element);
  return result;
}

/** How far earlier attempts came. That is void if they had another order of sending, as another release may. */
async function previousOf({ store, previous = NOTHING_YET }: Context, batcher: Batcher): Promise<Results['load']> {
  const isSameOrder = previous.order === undefined || (await store.read(previous.order)).equals(orderOf(batcher));
  return isSameOrder ? previous : { ...NOTHING_YET, edges: previous.edges };
}

/** A file that changes under a job may have been half written, which a load that does not read it must still notice. */
async function checkUnchanged(context: Context, { files }: Plan, { firstFile, lastFile }: Chunk): Promise<void> {
  for (const file of files.slice(firstFile, lastFile + 1)) await readInput(context, file, { start: 0, end: 0 });
}

function orderOf(batcher: Batcher): Buffer {
  const writes = new Float64Array(batcher.size);
  for (let position = 0; position < writes.length; position++) {
    const { row, writeIndex } = batcher.originOf(position);
    writes[position] = writeKey(row, writeIndex);
  }
  return Buffer.from(writes.buffer);
}

function connectionsOf({ state, spec, connectionGroup }: Context): { first: number; count: number } {
  const { pace, addressCount } = state();
  return connectionsOfGroup(addressCount * pace.connectionsPerAddress, spec.window, connectionGroup);
}

/** One attempt at a chunk. */
class ChunkLoad {
  readonly #context: Context;
  readonly #graph: Graph;
  readonly #schema: Plan['schema'];
  readonly #batcher: Batcher;
  readonly #verdicts: Verdicts;
  readonly #sender: Sender;
  readonly #limits: BatchLimits;
  readonly #previous: Results['load'];
  #result: Results['load'];
  #sent = 0;
  #filedRefusals = 0;

  constructor(
    context: Context,
    plan: Plan,
    graph: Graph,
    batcher: Batcher,
    verdicts: Verdicts,
    previous: Results['load'],
  ) {
    this.#context = context;
    this.#graph = graph;
    this.#schema = plan.schema;
    this.#batcher = batcher;
    this.#verdicts = verdicts;
    this.#previous = previous;
    this.#result = this.#previous;
    const isEnding = (): boolean => context.state().ending !== undefined;
    const throttle = new TaskThrottle(context.state, () => isEnding() || this.#sender.failure !== undefined);
    const batchSize = new BatchSize();
    this.#limits = {
      rows: (configured) =>
        batchSize.rows(Math.min(context.state().pace.batchRows ?? configured, throttle.perBatch('rows'))),
      get bytes(): number {
        return Math.min(plan.import.settings.maxStatementBytes, throttle.perBatch('bytes'));
      },
    };
    const inFlight = inFlightOf(context.host, `${context.state().id}/${context.spec.element}/${context.spec.round}`);
    const share = (): number => Math.max(1, connectionsOf(context).count);
    this.#sender = new Sender(graph, {
      batcher,
      throttle,
      batchSize,
      isEnding,
      maxInFlight: () => {
        const count = context.state().pace.connectionsGrow ? inFlight.limit(share()) : share();
        graph.allowConnections(count);
        return count;
      },
      onAnswer: (ms, bytes, others) => inFlight.answered(ms, bytes, others, share()),
      onPushBack: (others) => inFlight.pushedBack(others),
      onSent: (batch) => {
        this.#sent += batch.size;
        context.host.onProgress?.({ activity: 'load', bytes: batch.bytes, rows: 0, writes: batch.size, rejected: 0 });
        batcher.recycle(batch);
      },
    });
  }

  async run(): Promise<Results['load'] | typeof HAND_OVER> {
    if (this.#previous.edges) await deleteEdges(this.#context, this.#graph, this.#previous.edges);
    let saveAt = performance.now() + SAVE_MS;
    do {
      const batch = this.#batcher.isDone ? undefined : this.#batcher.next(this.#limits);
      if (batch?.form.detaches) await this.#detach(batch);
      if (batch) await this.#sender.send(batch);
      const now = performance.now();
      if (now < saveAt) continue;
      if (await this.#catchUp()) await this.#context.save(this.#result);
      saveAt = performance.now() + Math.max(SAVE_MS, (performance.now() - now) / SAVE_SHARE);
    } while (!this.#batcher.isDone && !this.#mustStop());

    if (await this.#catchUp()) this.#context.reached(this.#result);
    if (this.#sender.failure !== undefined) throw this.#sender.failure;
    return this.#result.isComplete ? this.#result : HAND_OVER;
  }

  async #detach(batch: Batch): Promise<void> {
    const edges = await listEdges(this.#context, this.#graph, this.#schema, batch);
    if (edges === undefined) return;
    this.#result = { ...this.#result, edges, order: this.#result.order ?? (await this.#storeOrder()) };
    await this.#context.save(this.#result);
    await deleteEdges(this.#context, this.#graph, edges);
  }

  #mustStop(): boolean {
    const { refusals, hasGivenUp } = this.#sender;
    const allowance = (this.#context.spec.allowance ?? Number.POSITIVE_INFINITY) - this.#previous.rejected;
    const isOverBudget = refusals.length > allowance && this.#newlyRejected(refusals) > allowance;
    const hasNoConnection = connectionsOf(this.#context).count === 0;
    return hasGivenUp || isOverBudget || hasNoConnection || this.#context.shouldStop();
  }

  #newlyRejected(refusals: readonly Refusal[]): number {
    return new Set(refusals.map(({ row }) => row).filter((row) => !this.#verdicts.isRejected(row))).size;
  }

  async #storeOrder(): Promise<string> {
    const key = `${this.#context.outputKey}.order`;
    await this.#context.store.write(key, [orderOf(this.#batcher)]);
    return key;
  }

  /** Waits for every answer and brings the result up to date. False if it is no further. */
  async #catchUp(): Promise<boolean> {
    const { host, store, outputKey } = this.#context;
    const [sender, previous, last] = [this.#sender, this.#previous, this.#result];
    await sender.drain();
    const position = Math.min(this.#batcher.position, sender.firstUnconfirmed);
    const isComplete = this.#batcher.isDone && !sender.hasGivenUp;
    if (position === last.position && isComplete === last.isComplete) return false;

    // Writes from there on are sent again, and refused again.
    const refusals = sender.refusals.filter((refusal) => refusal.position < position);
    let files = last.refusals;
    if (refusals.length > this.#filedRefusals) {
      // A new name each time, as the ledger may never hear of this file, and must still find the last.
      const key = `${outputKey}.${position}`;
      await writeJson(store, key, refusals);
      this.#filedRefusals = refusals.length;
      files = [...previous.refusals, key];
    }
    const rejected = previous.rejected + this.#newlyRejected(refusals);
    host.onProgress?.({ activity: 'load', bytes: 0, rows: 0, writes: 0, rejected: rejected - last.rejected });
    const written = previous.written + this.#sent - refusals.length;
    const order = isComplete ? undefined : (last.order ?? (await this.#storeOrder()));
    this.#result = { position, isComplete, written, refusals: files, rejected, order };
    return true;
  }
}
