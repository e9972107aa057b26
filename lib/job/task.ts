import type { ElementKind } from '../config/model.ts';
import { type Chunk, sortable } from '../sources/chunk.ts';
import type { ChunkSet } from './chunk-set.ts';
import type { Ending } from './state.ts';

/** The function that runs a task. Only loaders can reach the graph. */
export type Role = 'splitter' | 'loader' | 'aggregator';

/** A load step: the name its tasks are filed under, and the writes that it sends. */
export interface LoadStep {
  readonly name: string;
  readonly element: ElementKind;
  readonly round: number;
}

/** The steps whose results say what becomes of each row. */
export interface Evidence {
  readonly resolves: readonly string[];
  readonly loads: readonly LoadStep[];
}

/** A chunk that has been checked. `plan` and `checked` are keys of work files. */
export interface CheckedChunk {
  readonly plan: string;
  /** Its position among the job's chunks. */
  readonly index: number;
  readonly chunk: Chunk;
  readonly checked: string;
}

/** Buckets of keys, `from` inclusive and `to` exclusive. */
export interface Partition {
  readonly from: number;
  readonly to: number;
}

/** What each kind of task is given. A spec names ranges and work files, and carries no data. */
export interface Specs {
  prepare: Record<never, never>;
  hooks: { readonly when: 'before' | 'after'; readonly firstContact: boolean };
  schema: { readonly survey: string; readonly provisional: boolean; readonly firstContact: boolean };
  split: { readonly plan: string; readonly firstFile: number; readonly lastFile: number; readonly checks: string };
  check: { readonly plan: string; readonly chunk: Chunk };
  resolve: {
    readonly plan: string;
    readonly element: ElementKind;
    readonly partition: Partition;
    readonly checks: string;
    /** The step that marked edges whose endpoints are missing. */
    readonly marks?: string;
    /** The first pass's output, which holds what existed before any write. */
    readonly facts?: string;
    readonly loads: readonly LoadStep[];
  };
  mark: CheckedChunk & { readonly chunks: number; readonly resolve: string };
  count: CheckedChunk & { readonly evidence: Evidence };
  clear: { readonly plan: string };
  load: CheckedChunk & {
    readonly element: ElementKind;
    readonly round: number;
    readonly evidence: Evidence;
    /** How many more rows may be rejected before a budget is passed. */
    readonly allowance?: number;
    /** How many load tasks share the connections and the rate cap. */
    readonly window: number;
  };
  verify: CheckedChunk & { readonly evidence: Evidence };
  settle: CheckedChunk & { readonly evidence: Evidence; readonly assumeWritten: boolean };
  tally: { readonly partition: Partition; readonly chunks: number; readonly resolve: string };
  report: {
    readonly ending: Ending;
    readonly survey?: string;
    readonly plan?: string;
    readonly checks?: string;
    readonly evidence: Evidence;
    /** Whether every chunk that was not settled was written whole. */
    readonly allWritten: boolean;
  };
}

/** What each kind of task leaves in the ledger. `output` is the key of the winning attempt's work file. */
export interface Results {
  prepare: { readonly output: string; readonly groups: readonly (readonly [first: number, last: number])[] };
  hooks: { readonly completed: number };
  schema: { readonly output: string; readonly buckets: number };
  split: { readonly chunks: number; readonly file: number; readonly offset: number; readonly line: number };
  check: {
    readonly output: string;
    readonly bytes: number;
    readonly rows: number;
    readonly bad: number;
    readonly writes: Readonly<Record<ElementKind, number>>;
    readonly keyBytes: Readonly<Record<ElementKind, number>>;
  };
  resolve: {
    readonly output: string;
    /** The chunks with any verdict. */
    readonly touched: ChunkSet;
    /** For each round after the first, the chunks that write in it. */
    readonly laterRounds: readonly ChunkSet[];
    /** The chunks that name a missing vertex. */
    readonly missing: ChunkSet;
    readonly duplicates: number;
    /** Writes that are refused or orphaned. A row with several mappings may have several. */
    readonly faults: number;
    readonly orphans: number;
  };
  mark: { readonly output: string };
  count: { readonly rejected: number; readonly badEntries: number; readonly orphanEdges: number };
  clear: Record<never, never>;
  load: {
    /** Every write of an earlier row is written or refused. */
    readonly nextRow: number;
    readonly written: number;
    /** Work files of the writes that the server refused. */
    readonly refusals: readonly string[];
    /** Rows that only those refusals reject. */
    readonly rejected: number;
  };
  verify: { readonly output: string };
  settle: { readonly output: string };
  tally: { readonly output: string };
  report: { readonly ending: Ending };
}

export type TaskKind = keyof Specs;

export interface TaskError {
  readonly message: string;
  readonly configFault?: boolean;
}

/** A task as the ledger holds it. Its id is its step's name, a slash, and its own name in that step. */
export interface Task<K extends TaskKind = TaskKind> {
  readonly formatVersion: number;
  readonly id: string;
  readonly kind: K;
  readonly spec: Specs[K];
  /** `waiting` is back with the aggregator, to be sent again. */
  readonly status: 'queued' | 'running' | 'waiting' | 'done' | 'failed' | 'cancelled';
  /** When the status last changed, or the message was last sent. */
  readonly changedAt: number;
  /** When it was queued, if its message has been sent again since. */
  readonly queuedAt?: number;
  /** How often it has been claimed. */
  readonly attempt: number;
  /** The attempts that crashed or threw. Hand-overs and outages are not among them. */
  readonly failures: number;
  /** Final if it is done; else how far it has come. */
  readonly result?: Results[K];
  readonly error?: TaskError;
  /** When an attempt last found the graph unavailable, until one finds it back. */
  readonly unavailableAt?: number;
  readonly startedAt?: number;
  readonly progressedAt?: number;
}

export function roleOf(kind: TaskKind): Role {
  if (kind === 'prepare' || kind === 'split') return 'splitter';
  return kind === 'report' ? 'aggregator' : 'loader';
}

/** Steps that run however the job ends. */
export const CLOSING = {
  hooks: 'closing/hooks',
  settle: 'closing/settle',
  tally: 'closing/tally',
  report: 'closing/report',
} as const;

export function isClosing(task: Pick<Task, 'id'>): boolean {
  return task.id.startsWith('closing/');
}

export function stepOf(task: Pick<Task, 'id'>): string {
  return task.id.slice(0, task.id.lastIndexOf('/'));
}

export function taskId(step: string, position: number): string {
  return `${step}/${sortable(position)}`;
}
