import type { Ledger, Progress, Queue } from '../../engine/host.ts';
import type { HostLimits } from '../../engine/state.ts';
import type { Ticket } from './lease.ts';

export interface WorkerSetup {
  readonly sourceFolder: string;
  readonly outFolder: string;
  /** The space's part of the state folder. */
  readonly spaceFolder: string;
  /** Of the job's leases. */
  readonly tickets: readonly Ticket[];
  readonly limits: HostLimits;
  readonly password: string;
  readonly secrets: Readonly<Record<string, string>>;
}

/** The main thread owns the ledger and the queue, and workers call them through messages. */
export type Services = Ledger & Queue;

export type ToWorker =
  /** It comes first, and once. */
  | { readonly type: 'setup'; readonly setup: WorkerSetup }
  /** The task in hand is to write no more, and to sign out of the graph. */
  | { readonly type: 'halt' }
  | { readonly type: 'run'; readonly job: string; readonly task: string }
  | { readonly type: 'answer'; readonly call: number; readonly value?: unknown; readonly error?: string };

export type FromWorker =
  | { readonly type: 'finished' }
  /** It has no task, and no login. */
  | { readonly type: 'halted' }
  | { readonly type: 'warning'; readonly message: string }
  | { readonly type: 'progress'; readonly progress: Progress }
  | {
      readonly type: 'call';
      readonly call: number;
      readonly method: keyof Services;
      readonly args: readonly unknown[];
    };
