import type { Contract } from '../../engine/pipeline.ts';
import type { Runs } from '../shared/runs.ts';

/** A run of the listed objects. */
export interface ObjectsSpec {
  readonly listing: string;
  readonly first: number;
  readonly last: number;
}

/** A piece of a large table. `stage` is the output that describes it. */
export interface PieceSpec {
  readonly listing: string;
  readonly stage: string;
  readonly piece: number;
}

declare module '../../engine/task.ts' {
  interface Specs {
    list: Record<never, never>;
    stage: ObjectsSpec | PieceSpec;
  }
  interface Results {
    /** With nothing to load, it has the listing's notes. */
    list: {
      readonly output: string;
      readonly groups: Runs;
      readonly notes?: readonly string[];
      /** Nothing is listed until these databases are read, as only that shows what is new in them. */
      readonly extractFirst?: readonly Specs['extract'][];
    };
    stage: { readonly output: string; readonly pieces: number };
  }
}

export const list: Contract<'list'> = { role: 'splitter', graph: 'none', runner: () => import('./list.ts') };
export const stage: Contract<'stage'> = { role: 'splitter', graph: 'none', runner: () => import('./stage.ts') };
