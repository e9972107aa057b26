import type { ElementKind } from '../../config/model.ts';
import type { Contract } from '../../engine/pipeline.ts';
import type { BucketRange, CheckedChunk } from '../check/contract.ts';
import type { Evidence, LoadStep } from '../load/contract.ts';
import type { Merged } from '../merge/exchanges.ts';
import type { ChunkSet } from '../shared/chunk-set.ts';
import type { RepeatCounts } from './repeat-list.ts';

declare module '../../engine/task.ts' {
  interface Specs {
    resolve: {
      readonly plan: string;
      readonly element: ElementKind;
      readonly partition: BucketRange;
      readonly checks: string;
      /** The step that marked edges whose endpoints are missing. */
      readonly marks?: string;
      /** The first pass's output, which holds what existed before any write. */
      readonly facts?: string;
      /** The step that held back a repair's outdated writes. */
      readonly judged?: string;
      readonly loads: readonly LoadStep[];
      /** Its keys, if they were merged. */
      readonly merged?: Merged;
    };
    mark: CheckedChunk & { readonly chunks: number; readonly resolve: string; readonly merged?: Merged };
    count: CheckedChunk & { readonly evidence: Evidence };
    tally: {
      readonly plan: string;
      readonly partition: BucketRange;
      readonly chunks: number;
      readonly resolve: string;
      /** The step that noted the vertices of rejected rows. */
      readonly settles: string;
      readonly mergedEnds?: Merged;
      readonly mergedVertices?: Merged;
    };
  }
  interface Results {
    resolve: {
      readonly output: string;
      readonly bytes?: { readonly verdicts: number; readonly missing: number };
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
      /** The keys whose rows are yet to be compared. Only the first pass lists them. */
      readonly repeats: RepeatCounts;
    };
    mark: { readonly output: string };
    count: { readonly rejected: number; readonly badEntries: number; readonly orphanEdges: number };
    tally: { readonly output: string };
  }
}

export const resolve: Contract<'resolve'> = { role: 'loader', graph: 'plans', runner: () => import('./resolve.ts') };
export const mark: Contract<'mark'> = { role: 'loader', graph: 'none', runner: () => import('./mark.ts') };
export const count: Contract<'count'> = { role: 'loader', graph: 'none', runner: () => import('./count.ts') };
export const tally: Contract<'tally'> = { role: 'loader', graph: 'none', runner: () => import('./tally.ts') };
