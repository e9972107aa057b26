import type { Contract } from '../../engine/pipeline.ts';
import type { CheckedChunk } from '../check/contract.ts';
import type { Evidence } from '../load/contract.ts';

declare module '../../engine/task.ts' {
  interface Specs {
    settle: CheckedChunk & {
      readonly evidence: Evidence;
      readonly assumeWritten: boolean;
      readonly hasOrphans: boolean;
    };
  }
  interface Results {
    settle: {
      readonly output: string;
      /** In a job with orphans, the work file of the vertices that rejected rows would have made. */
      readonly rejectedVertices?: string;
      /** How many rows were rejected, their size, and the work file that has them if there are any. */
      readonly rejects?: { readonly key: string; readonly rows: number; readonly bytes: number };
    };
  }
}

export const settle: Contract<'settle'> = { role: 'loader', graph: 'none', runner: () => import('./settle.ts') };
