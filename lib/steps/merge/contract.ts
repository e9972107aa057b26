import type { Contract } from '../../engine/pipeline.ts';
import type { Exchange } from './exchanges.ts';

/** `from` inclusive and `to` exclusive. */
export interface Span {
  readonly from: number;
  readonly to: number;
}

declare module '../../engine/task.ts' {
  interface Specs {
    /** `inputs` counts the exchange's files or, if it is merged already, its groups. */
    merge: { readonly exchange: Exchange; readonly inputs: Span; readonly sections: Span };
  }
  interface Results {
    merge: { readonly output: string };
  }
}

export const merge: Contract<'merge'> = { role: 'loader', graph: 'none', runner: () => import('./merge.ts') };
