import type { Contract } from '../../engine/pipeline.ts';
import type { CheckedChunk } from '../check/contract.ts';
import type { Exchange } from '../merge/exchanges.ts';
import type { ChunkSet } from '../shared/chunk-set.ts';

/** How often something was found, and one case of it in words. */
export interface Finding {
  readonly count: number;
  readonly example?: string;
}

declare module '../../engine/task.ts' {
  interface Specs {
    /** The lists of repeats of each resolve step, whose partitions are numbered end to end. */
    digest: CheckedChunk & { readonly lists: readonly (Exchange & { readonly partitions: number })[] };
    match: {
      readonly plan: string;
      readonly digests: Exchange;
      readonly partition: number;
      /** How many repeated keys the partition has. */
      readonly keys: number;
      readonly chunks: number;
    };
  }
  interface Results {
    digest: { readonly output: string; readonly chunk: number; readonly bytes: number };
    match: {
      readonly output: string;
      readonly bytes: number;
      /** The chunks for which it has reasons. */
      readonly touched: ChunkSet;
      /** The rows whose values another row of the same edge would replace, unasked. */
      readonly lostEdges: Finding;
      /** The same for the mappings that are `unique`. */
      readonly lostUnique: Finding;
      /** The rows of a multigraph that need a rank, and the work file with the file, the line and the rank of each. */
      readonly parallel?: { readonly count: number; readonly output: string };
      /** The ids that two files give to different tags. */
      readonly sharedIds: number;
      readonly sharedIntegerIds: Finding;
    };
  }
}

export const digest: Contract<'digest'> = { role: 'loader', graph: 'none', runner: () => import('./digest.ts') };
export const match: Contract<'match'> = { role: 'loader', graph: 'none', runner: () => import('./match.ts') };
