import type { Input } from './input.ts';
import type { Mapping, ValueFormat } from './mapping.ts';
import type { Origin } from './origin.ts';

export interface Source extends Origin, Input {
  readonly batchRows: number;
  /** For properties that the header maps by itself. */
  readonly format: ValueFormat;
  /** Tags first, then edges, each in config order. */
  readonly mappings: readonly Mapping[];
}
