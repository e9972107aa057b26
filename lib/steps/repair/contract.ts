import type { Contract } from '../../engine/pipeline.ts';
import type { CheckedChunk } from '../check/contract.ts';
import type { Evidence } from '../load/contract.ts';

export interface HistoryEntry {
  readonly hasRejects: boolean;
  /** It will delete keys that no row names. */
  readonly sweeps: boolean;
}

declare module '../../engine/task.ts' {
  interface Specs {
    judge: CheckedChunk & { readonly checks: string };
    /** It enters the job in its space's history or, given its `number` there, notes that all its keys are saved. */
    history: { readonly plan: string } & (HistoryEntry | { readonly number: number });
    /** `number` is the job's in its space's history. */
    saveKeys: CheckedChunk & { readonly evidence: Evidence; readonly number: number; readonly judged?: string };
  }
  interface Results {
    judge: { readonly output: string };
    /** With `awaitsRepair`, some job of the history left fail data. */
    history: { readonly number: number; readonly awaitsRepair: boolean };
    saveKeys: Record<string, never>;
  }
}

export const judge: Contract<'judge'> = { role: 'loader', graph: 'inspects', runner: () => import('./judge.ts') };
export const history: Contract<'history'> = { role: 'splitter', graph: 'none', runner: () => import('./record.ts') };
export const saveKeys: Contract<'saveKeys'> = { role: 'loader', graph: 'none', runner: () => import('./record.ts') };
