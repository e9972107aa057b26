import type { ElementKind } from '../../config/model.ts';
import type { Contract } from '../../engine/pipeline.ts';
import { isKind } from '../../engine/task.ts';
import type { CheckedChunk } from '../check/contract.ts';
import type { Merged } from '../merge/exchanges.ts';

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
  /** The step that compared the rows of repeated keys. */
  readonly matched?: string;
  /** For those of these steps whose files were merged, by name. */
  readonly merged?: Readonly<Record<string, Merged>>;
}

export interface LoadSpec extends CheckedChunk {
  readonly element: ElementKind;
  readonly round: number;
  readonly evidence: Evidence;
  /** How many more rows may be rejected before a budget is passed. */
  readonly allowance?: number;
  /** How many load tasks share the connections, at most. */
  readonly window: number;
}

export interface LoadResult {
  /** Every write of the round before this one, in its chunk's order of sending, is written or refused. */
  readonly position: number;
  readonly isComplete: boolean;
  /** Unless it is complete: the work file that lists the writes in that order. */
  readonly order?: string;
  readonly written: number;
  /** Work files of the writes that the server refused. */
  readonly refusals: readonly string[];
  /** Rows that only those refusals reject. */
  readonly rejected: number;
  /** The work file of the edges that were being deleted, which the next attempt deletes again. */
  readonly edges?: string;
}

declare module '../../engine/task.ts' {
  interface Specs {
    load: LoadSpec;
  }
  interface Results {
    load: LoadResult;
  }
}

export const load: Contract<'load'> = {
  role: 'loader',
  graph: 'writes',
  window: 'connections',
  // A round has one write of a key, so a late copy of it is harmless. Vertices and edges share no key.
  overwrites: ({ element, round }, earlier) =>
    !isKind(earlier, 'load') || (earlier.spec.element === element && earlier.spec.round < round),
  runner: () => import('./load.ts'),
};
