import type { ElementKind } from '../../config/model.ts';
import type { FastPath } from '../../engine/host.ts';
import type { Contract } from '../../engine/pipeline.ts';
import type { Chunk } from '../../sources/chunk.ts';

/** A chunk that has been checked. `plan` and `checked` are keys of work files. */
export interface CheckedChunk {
  readonly plan: string;
  /** Its position among the job's chunks. */
  readonly index: number;
  readonly chunk: Chunk;
  readonly checked: string;
}

/** Buckets of keys, `from` inclusive and `to` exclusive. */
export interface BucketRange {
  readonly from: number;
  readonly to: number;
}

declare module '../../engine/task.ts' {
  interface Specs {
    check: { readonly plan: string; readonly chunk: Chunk };
  }
  interface Results {
    check: {
      readonly output: string;
      readonly bytes: number;
      readonly rows: number;
      readonly bad: number;
      /** Writes whose TTL has already run out. */
      readonly expired: number;
      readonly writes: Readonly<Record<ElementKind, number>>;
      readonly fastPath?: FastPath;
      readonly keyBytes: Readonly<Record<ElementKind, number>>;
      /** Its evidence may change the reading of a file. */
      readonly needsSettling?: true;
    };
  }
}

export const check: Contract<'check'> = { role: 'loader', graph: 'none', runner: () => import('./check.ts') };
