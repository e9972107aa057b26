import type { ObjectStore } from '../base/object-store.ts';
import type { Scratch } from '../base/scratch.ts';
import type { ClientSettings } from '../config/model.ts';
import type { SessionShelf } from '../nebula/session/session-shelf.ts';
import type { Pipeline } from './pipeline.ts';
import type { HostLimits } from './state.ts';
import type { Role } from './task.ts';

/** What the engine runs, and all that it knows of where. */
export interface Host {
  readonly pipeline: Pipeline;
  readonly sources: ObjectStore;
  /** Where one job keeps its work files and leaves its report. */
  output(job: string): ObjectStore;
  /** Where the job's checks keep what they convert, on a host where that costs less than converting it again. */
  readonly scratch?: Scratch;
  /** Files that imports keep from job to job. */
  readonly memory: ObjectStore;
  /** The folders that `memory` has. It may hold those of other spaces too. */
  memoryIds(): Promise<string[]>;
  /** Where `backup` points. */
  archive(target: string): Promise<ObjectStore>;
  readonly queue: Queue;
  readonly ledger: Ledger;
  readonly limits: HostLimits;
  /** Carries logins from one load to the next, on a worker that has one job and can sign out when that ends. */
  readonly sessions?: SessionShelf;
  password(): Promise<string>;
  /** Any other credential, by the name under which the import asks for it. */
  secret(name: string): Promise<string>;
  /** How a space is reached now, on a host where that can change under a job. */
  currentClient?(space: string): ClientSettings | undefined;
  /** Why a job's module cannot be run, on a host where code can be replaced under a job. */
  lacksCode?(module: string): string | undefined;
  now(): number;
  /** Asked before each statement, by a host that can lose the job's space while a task runs. */
  mayWrite?(): boolean;
  /** Told of work that a running task has done since its last call, for a live display. */
  onProgress?(progress: Progress): void;
  /** Told of trouble that a task has worked round. */
  onWarning?(message: string): void;
}

/** All that it takes to steer a job from outside. */
export type ControlHost = Pick<Host, 'ledger' | 'queue' | 'now'>;

export interface Progress {
  readonly activity: 'check' | 'load';
  readonly bytes: number;
  /** Vertices and edges: found by a check, or sent by a load. */
  readonly writes: number;
  readonly rows: number;
  readonly rejected: number;
  readonly fastPath?: FastPath;
}

/** The rows of a check that the kernel converted, and how many of their cells it left to TypeScript. */
export interface FastPath {
  readonly rows: number;
  readonly slowCells: number;
}

export type Message =
  | { readonly type: 'task'; readonly job: string; readonly task: string }
  /** Asks the aggregator to look at a job again. */
  | { readonly type: 'look'; readonly job: string };

/** Delivers at least once, in any order. */
export interface Queue {
  send(role: Role, messages: readonly Message[]): Promise<void>;
}

export interface LedgerItem<T> {
  readonly id: string;
  /** 1 when created, and one more with each write. */
  readonly version: number;
  readonly value: T;
}

/** Small JSON values in named groups, with consistent reads. Ids are ASCII unless their order does not matter. */
export interface Ledger {
  get<T>(group: string, id: string): Promise<LedgerItem<T> | undefined>;
  /** In id order. */
  list<T>(group: string, idPrefix?: string): Promise<LedgerItem<T>[]>;
  /** Writes only if the item is still at `version`, where 0 means absent, and says whether it did. */
  put<T>(group: string, id: string, value: T, version: number): Promise<boolean>;
  /** Removes only if the item is still at `version`, and says whether it did. */
  remove(group: string, id: string, version: number): Promise<boolean>;
}
