import type { Contract } from '../../engine/pipeline.ts';

declare module '../../engine/task.ts' {
  interface Specs {
    /** `matched` is the step that found the parallel edges. */
    rank: { readonly jobInputs: string; readonly matched: string };
  }
  interface Results {
    /** The job's inputs, with ranks. */
    rank: { readonly output: string };
  }
}

export const rank: Contract<'rank'> = { role: 'loader', graph: 'none', runner: () => import('./rank.ts') };
