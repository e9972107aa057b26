import type { Contract } from '../../engine/pipeline.ts';
import type { Chunk } from '../../sources/chunk.ts';

declare module '../../engine/task.ts' {
  interface Specs {
    schema: {
      readonly jobInputs: string;
      readonly provisional: boolean;
      readonly firstContact: boolean;
      /** The step that has profiled the rows. */
      readonly profiles?: string;
    };
    profile: { readonly plan: string; readonly chunk: Chunk };
    create: { readonly plan: string };
    index: { readonly plan: string };
    clear: { readonly plan: string };
  }
  interface Results {
    /** With `needsProfile` its output is an outline, and no plan. */
    schema: {
      readonly output: string;
      readonly buckets: number;
      readonly spaceId?: string;
      readonly needsProfile?: true;
      readonly creates?: true;
      readonly indexes?: true;
      readonly numbersEdges?: true;
    };
    profile: { readonly output: string; readonly needsSettling?: true };
    create: Record<never, never>;
    /** The server's jobs that fill the indexes. */
    index: { readonly jobs: readonly string[] };
    clear: Record<never, never>;
  }
}

export const schema: Contract<'schema'> = { role: 'loader', graph: 'inspects', runner: () => import('./schema.ts') };
export const profile: Contract<'profile'> = { role: 'loader', graph: 'none', runner: () => import('./profile.ts') };
export const create: Contract<'create'> = { role: 'loader', graph: 'defines', runner: () => import('./create.ts') };
export const index: Contract<'index'> = {
  role: 'loader',
  graph: 'defines',
  runner: () => import('./build-indexes.ts'),
};
export const clear: Contract<'clear'> = {
  role: 'loader',
  graph: 'writes',
  // It comes before the job's first write.
  overwrites: () => false,
  runner: () => import('./clear.ts'),
};
