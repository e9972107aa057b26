import type { Results, Specs, TaskKind } from '../job/task.ts';
import type { ObjectStore } from '../sources/object-store.ts';
import type { Host } from './host.ts';
import type { JobLedger } from './job-ledger.ts';

/** What any part of a task may use. */
export interface Workplace {
  readonly host: Host;
  readonly job: string;
  readonly ledger: JobLedger;
  readonly store: ObjectStore;
  /** A work file of this attempt alone, so that a zombie cannot overwrite the winner's. */
  readonly outputKey: string;
  /** True near the host's deadline, and once the job is ending. */
  shouldStop(): boolean;
}

export interface TaskContext<K extends TaskKind> extends Workplace {
  readonly spec: Specs[K];
  /** How far earlier attempts came. */
  readonly previous: Results[K] | undefined;
  /** Notes how far this attempt has come, in case it hands over or throws. */
  reached(result: Results[K]): void;
}

/** What a task returns when it is done only up to what it has `reached`. */
export const HAND_OVER = Symbol('hand over');

export type TaskRunner<K extends TaskKind> = (context: TaskContext<K>) => Promise<Results[K] | typeof HAND_OVER>;

/** A failure that another attempt would only repeat. */
export class JobFailure extends Error {
  override readonly name = 'JobFailure';
}
