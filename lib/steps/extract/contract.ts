import type { Contract } from '../../engine/pipeline.ts';
import type { ListedObject, Staged } from '../stage/staging.ts';

export const EXTRACT = 'extract';

/** A table or a query, which is staged before it is listed. */
export type ExtractedObject = ListedObject & { readonly staged: Staged };

/** What an extract task leaves: an object for each of its sources. */
export interface ExtractOutput {
  readonly objects: readonly ExtractedObject[];
  readonly notes: readonly string[];
}

declare module '../../engine/task.ts' {
  interface Specs {
    /** The positions of one database's sources. */
    extract: { readonly sources: readonly number[] };
  }
  interface Results {
    extract: { readonly output: string };
  }
}

export const extract: Contract<'extract'> = { role: 'splitter', graph: 'none', runner: () => import('./extract.ts') };
