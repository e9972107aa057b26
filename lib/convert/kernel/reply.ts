import type { ByteWriter } from '../../base/byte-writer.ts';
import type { Op } from '../../mapping/op.ts';
import type { CompiledMapping, PropertySet } from '../compile.ts';

/** What an answer may use. */
export interface Reply {
  readonly out: ByteWriter;
  /** The word that the kernel has put where the answer goes. */
  readonly subject: number;
  /** The address of the program. */
  readonly program: number;
  /** The cells that have been converted in TypeScript. */
  slowCells: number;
  word(value: number): void;
  statementKindOf(mapping: CompiledMapping, op: Op, properties: PropertySet | undefined): number;
}
