import type { ElementKind } from '../../config/model.ts';
import { writeIndexOf } from '../keys/write-record.ts';
import { type AbsentKeys, StatementKinds } from '../statement-kinds.ts';
import { isSentIn, VerdictFlag } from '../verdict.ts';
import { type Arranged, arrange } from './arrange.ts';
import { type ChunkInput, Converter } from './converter.ts';
import type { Kernel } from './kernel.ts';
import * as L from './layout.ts';

/** Which of a chunk's writes are to be sent. */
export interface Round {
  readonly element: ElementKind;
  readonly round: number;
  readonly absentKeys?: AbsentKeys;
  /** What the chunk's check found. */
  readonly writes: Readonly<Record<ElementKind, number>>;
  readonly textBytes: number;
  readonly verdicts: {
    /** No write from this row on has a verdict. */
    readonly rowLimit: number;
    isBad(row: number): boolean;
    of(row: number, writeIndex: number): number;
  };
}

export class UnsteadyRowsError extends Error {
  constructor() {
    super("some rows give other writes than when they were checked; the module's code must give the same each time");
  }
}

const KEPT_BYTES = L.KEPT_WORDS * 4;
/** Past this, too few edges of a chunk share both their partitions, and they are grouped by the source's alone. */
const MAX_PAIRED_PARTITIONS = 256;

/** Puts the writes of one round in order. Every attempt at the task gets the same order. */
export async function roundWrites(
  kernel: Kernel,
  input: ChunkInput,
  { element, round, absentKeys, writes, textBytes, verdicts }: Round,
): Promise<Arranged> {
  const { partitions } = input.schema;
  const isEdge = element === 'edge';
  const byPair = isEdge && partitions <= MAX_PAIRED_PARTITIONS;
  const kinds = new StatementKinds(round === 0 ? absentKeys : undefined);
  const kept = kernel.allocate(writes[element] * KEPT_BYTES);
  let keptEnd = kept;
  let left = writes.vertex + writes.edge;
  let leftOfKind = writes[element];
  const converter = await Converter.read(kernel, input, {
    textBytes,
    statementKindOf: (mapping, op, properties, batchRows) => kinds.numberOf(mapping, op, properties, batchRows),
    take(from, to) {
      const end = kernel.calls.keepWrites(from, to, isEdge, partitions, byPair, keptEnd);
      left -= (to - from) / (L.WRITE_WORDS * 4);
      leftOfKind -= (end - keptEnd) / KEPT_BYTES;
      keptEnd = end;
      if (leftOfKind < 0) throw new UnsteadyRowsError();
    },
  });
  for (const [at, { checker }] of input.ranges.entries()) {
    converter.convert(at, (scanner, row) => !verdicts.isBad(row) && checker.check(scanner) === undefined);
  }
  if (left !== 0 || leftOfKind !== 0) throw new UnsteadyRowsError();
  if (verdicts.rowLimit > 0 || round > 0)
    applyVerdicts(kernel.words.subarray(kept >> 2, keptEnd >> 2), verdicts, round);
  return arrange(kernel, kept, keptEnd, kinds, input.schema, partitions ** (byPair ? 2 : 1));
}

/** Takes the statement kind from each write that is not sent in this round, and gives a widened one the next. */
function applyVerdicts(kept: Int32Array, verdicts: Round['verdicts'], round: number): void {
  for (let at = 0; at < kept.length; at += L.KEPT_WORDS) {
    const verdict = verdicts.of(kept[at + L.KEPT_ROW], writeIndexOf(kept[at + L.KEPT_TRAITS]));
    if (!isSentIn(round, verdict)) kept[at + L.KEPT_STATEMENT_KIND] = -1;
    else if (verdict & VerdictFlag.widened) kept[at + L.KEPT_STATEMENT_KIND]++;
  }
}
