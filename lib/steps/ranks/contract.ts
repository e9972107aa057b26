import type { Contract } from '../../engine/pipeline.ts';
import type { BucketRange, CheckedChunk } from '../check/contract.ts';

declare module '../../engine/task.ts' {
  interface Specs {
    listEdges: CheckedChunk;
    numberEdges: { readonly lists: string; readonly shards: BucketRange };
    /** `matched` is the step that found the parallel edges. */
    rank: { readonly jobInputs: string; readonly matched: string };
  }
  interface Results {
    listEdges: { readonly output: string };
    numberEdges: Pick<Results['match'], 'parallel'>;
    /** The job's inputs, with ranks. */
    rank: { readonly output: string };
  }
}

export const listEdges: Contract<'listEdges'> = {
  role: 'loader',
  graph: 'none',
  runner: () => import('./every-row.ts'),
};
export const numberEdges: Contract<'numberEdges'> = {
  role: 'loader',
  graph: 'none',
  runner: () => import('./every-row.ts'),
};
export const rank: Contract<'rank'> = { role: 'loader', graph: 'none', runner: () => import('./rank.ts') };
