import { sumOf } from '../base/counts.ts';
import type { ElementKind } from '../config/model.ts';
import { resultsOf, runAll, runStep, type Script, type Step } from '../engine/replay.ts';
import type { JobState } from '../engine/state.ts';
import type { Results, Specs, Task, TaskKind } from '../engine/task.ts';
import { type BudgetedCounts, hasBudget } from '../report/budgets.ts';
import type { BucketRange, CheckedChunk } from './check/contract.ts';
import type { Evidence, LoadStep } from './load/contract.ts';
import {
  type Exchange,
  edgeKeysOf,
  type Merged,
  missingIdsOf,
  reasonsOf,
  verdictsOf,
  vertexKeysOf,
} from './merge/exchanges.ts';
import { mergeFiles } from './merge/script.ts';
import { type ChunkSet, hasChunk, NO_CHUNKS, unionOf } from './shared/chunk-set.ts';

/** One pass over every partition of vertices, or of edges. */
interface Resolution {
  readonly step: string;
  readonly results: readonly Results['resolve'][];
  /** The outputs of the first pass. */
  readonly facts: readonly string[];
}

export interface PlannedChunk {
  readonly ref: CheckedChunk;
  readonly result: Results['check'];
}

/** Cuts buckets into as many runs as are wanted, of at least one bucket each. */
export function evenPartitions(buckets: number, wanted: number): BucketRange[] {
  const count = Math.min(buckets, wanted);
  const edge = (at: number): number => Math.floor((at * buckets) / count);
  return Array.from({ length: count }, (_, at) => ({ from: edge(at), to: edge(at + 1) }));
}

/** Runs a task on each of the chunks. It is filed under its chunk's position, so that it can be found in any step. */
export function runOnChunks<K extends TaskKind>(
  name: string,
  kind: K,
  chunks: readonly PlannedChunk[],
  shared: Omit<Specs[K], keyof CheckedChunk>,
  interrupt?: Step<K>['interrupt'],
): Script<readonly Task<K>[]> {
  const specs = new Map(chunks.map(({ ref }) => [ref.index, { ...ref, ...shared } as Specs[K]]));
  return runStep({ name, kind, specs, interrupt });
}

/** One plan of a job, from its frozen schema on, and what its steps have shown so far. */
export class Planning {
  readonly name: string;
  readonly plan: string;
  readonly checks: string;
  readonly buckets: number;
  /** Some of its schema is yet to be created. */
  readonly creates: boolean;
  /** Some indexes are to be built after the load. */
  readonly indexes: boolean;
  /** Some of its edges are a multigraph's, and are yet to be ranked. */
  readonly numbersEdges: boolean;
  readonly loads: LoadStep[] = [];
  chunks: readonly PlannedChunk[] = [];
  /** For a repair, the step that set its rows against the space's history. */
  judged: string | undefined;
  /** The step that found a multigraph's parallel edges, if one did. The job is then planned again, with their ranks. */
  foundParallel: string | undefined;
  readonly #job: JobState;
  readonly #resolutions: Partial<Record<ElementKind, Resolution>> = {};
  /** The step that compared the rows of repeated keys, if there are any. */
  #matched: string | undefined;
  /** Where the verdicts or the reasons of a step are, if they were merged. */
  readonly #merged = new Map<string, Merged | undefined>();
  /** The same for the keys. */
  readonly #mergedKeys: Partial<Record<ElementKind, Merged>> = {};
  #marks: string | undefined;
  #pass = 0;

  constructor(name: string, job: JobState, schema: Results['schema']) {
    this.name = name;
    this.plan = schema.output;
    this.checks = `${name}/check`;
    this.creates = schema.creates === true;
    this.indexes = schema.indexes === true;
    this.numbersEdges = schema.numbersEdges === true;
    this.#job = job;
    this.buckets = schema.buckets;
  }

  get evidence(): Evidence {
    const resolves = this.resolutions.map(({ step }) => step);
    const steps = [...this.#merged].filter(([step, merged]) => merged && [...resolves, this.#matched].includes(step));
    const merged = steps.length > 0 ? (Object.fromEntries(steps) as Evidence['merged']) : undefined;
    return { resolves, loads: [...this.loads], matched: this.#matched, merged };
  }

  /** The last pass over vertices, and then that over edges. */
  get resolutions(): Resolution[] {
    return Object.values(this.#resolutions);
  }

  /** The last pass's result for each partition, in the order of the evidence. */
  get resolved(): Results['resolve'][] {
    return this.resolutions.flatMap(({ results }) => results);
  }

  /** The last pass over edges, if it found orphans. */
  get orphans(): Resolution | undefined {
    const { edge } = this.#resolutions;
    return edge?.results.some(({ orphans }) => orphans > 0) ? edge : undefined;
  }

  /** Whether any row may be rejected, as far as the job has come. */
  get hasRejects(): boolean {
    const hasFaults = this.resolved.some(({ faults }) => faults > 0);
    return hasFaults || this.chunks.some(({ result }) => result.bad > 0);
  }

  takeChecks(tasks: readonly Task<'check'>[]): void {
    this.chunks = tasks.flatMap(({ spec, result }, index) =>
      result ? [{ ref: { plan: this.plan, index, chunk: spec.chunk, checked: result.output }, result }] : [],
    );
  }

  /** Resolves vertices and then edges, whose orphans depend on them, or only the edges again. */
  *resolve(from: ElementKind): Script<void> {
    this.#pass++;
    const [pass, chunks, checks] = [this.#pass, this.chunks.length, this.chunks.map(({ result }) => result)];
    if (pass === 1)
      this.#mergedKeys.vertex = yield* this.merge('vertices', vertexKeysOf(this.checks), checks, 2 * this.buckets);
    if (from === 'vertex') {
      const { step, results } = yield* this.#resolveAll('vertex');
      const merged = yield* this.merge(`missing-${pass}`, missingIdsOf(step, chunks), results, chunks);
      const missing = unionOf(results.map((result) => result.missing));
      this.#marks = `${this.name}/mark-${pass}`;
      yield* runOnChunks(this.#marks, 'mark', this.chunksIn(missing), { chunks, resolve: step, merged });
      const edges = edgeKeysOf(this.checks, this.#marks, this.buckets);
      this.#mergedKeys.edge = yield* this.merge(`edges-${pass}`, edges, checks, this.buckets);
    }
    yield* this.#resolveAll('edge');
  }

  /** Merges the files of an exchange, if they are too many. `what` must be new in this plan. */
  merge(
    what: string,
    exchange: Exchange,
    results: readonly unknown[],
    sections: number,
    prefix = this.name,
  ): Script<Merged | undefined> {
    return mergeFiles(`${prefix}/merge-${what}`, exchange, results, sections, this.#job.limits);
  }

  *takeMatches(step: string, results: readonly Results['match'][]): Script<void> {
    this.#matched = step;
    if (results.some(({ parallel }) => parallel)) this.foundParallel = step;
    this.#merged.set(step, yield* this.merge('reasons', reasonsOf(step), results, this.chunks.length));
  }

  /** Counts by row, which takes a task for each chunk with a verdict, so it is done only for a budget. */
  *count(): Script<BudgetedCounts> {
    const results = this.resolved;
    const isNeeded = hasBudget(this.#job.options);
    const faulty = unionOf(results.filter(({ faults }) => isNeeded && faults > 0).map(({ touched }) => touched));
    const { evidence } = this;
    const step = `${this.name}/count-${this.#pass}`;
    const counts = resultsOf(yield* runOnChunks(step, 'count', this.chunksIn(faulty), { evidence }));
    const bad = sumOf(this.chunks, ({ result }) => result.bad);
    return {
      badEntries: bad + sumOf(counts, ({ badEntries }) => badEntries),
      duplicateVertexIds: sumOf(results, ({ duplicates }) => duplicates),
      orphanEdges: sumOf(counts, ({ orphanEdges }) => orphanEdges),
      errors: bad + sumOf(counts, ({ rejected }) => rejected),
    };
  }

  roundCount(element: ElementKind): number {
    const results = this.#resolutions[element]?.results ?? [];
    return results.reduce((most, { laterRounds }) => Math.max(most, laterRounds.length + 1), 0);
  }

  writersOf(element: ElementKind, round: number): PlannedChunk[] {
    if (round === 0) return this.chunks.filter(({ result }) => result.writes[element] > 0);
    const results = this.#resolutions[element]?.results ?? [];
    const later = unionOf(results.map(({ laterRounds }) => laterRounds[round - 1] ?? NO_CHUNKS));
    return this.chunksIn(later).filter(({ result }) => result.writes[element] > 0);
  }

  /** The chunks with a row that is bad or has a verdict. */
  exceptions(): PlannedChunk[] {
    const touched = unionOf(this.resolved.map((result) => result.touched));
    return this.chunks.filter(({ ref, result }) => result.bad > 0 || hasChunk(touched, ref.index));
  }

  /** Runs of buckets, as few as keep each one's keys within a task's memory. */
  partitions(element: ElementKind): BucketRange[] {
    const bytes = sumOf(this.chunks, ({ result }) => result.keyBytes[element]);
    return evenPartitions(this.buckets, Math.ceil(bytes / this.#job.limits.partitionBytes));
  }

  *#resolveAll(element: ElementKind): Script<Resolution> {
    const step = `${this.name}/resolve-${element}-${this.#pass}`;
    const facts = this.#resolutions[element]?.facts;
    const shared = {
      plan: this.plan,
      element,
      checks: this.checks,
      judged: this.judged,
      marks: element === 'edge' ? this.#marks : undefined,
      loads: this.loads.filter((load) => load.element === element),
      merged: this.#mergedKeys[element],
    };
    const specs = this.partitions(element).map((partition, at) => ({ ...shared, partition, facts: facts?.[at] }));
    const results = yield* runAll(step, 'resolve', specs);
    const resolution = { step, results, facts: facts ?? results.map(({ output }) => output) };
    this.#resolutions[element] = resolution;
    const what = `${element}-verdicts-${this.#pass}`;
    this.#merged.set(step, yield* this.merge(what, verdictsOf(step), results, this.chunks.length));
    return resolution;
  }

  chunksIn(set: ChunkSet): PlannedChunk[] {
    return this.chunks.filter(({ ref }) => hasChunk(set, ref.index));
  }
}
