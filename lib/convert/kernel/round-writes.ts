import type { ElementKind } from '../../config/model.ts';
import { type AbsentKeys, describeKind } from '../statement-kinds.ts';
import { isSentIn, VerdictFlag } from '../verdict.ts';
import { type Arranged, arrange, type Listed } from './arrange.ts';
import type { ChunkInput } from './converter.ts';
import { type CheckedWrites, keptWrites, partitionClasses, writeIndexAt } from './kept-writes.ts';
import type { Kernel } from './kernel.ts';
import * as L from './layout.ts';

/** Which of a chunk's writes are to be sent. */
export interface Round extends CheckedWrites {
  readonly element: ElementKind;
  readonly round: number;
  readonly absentKeys?: AbsentKeys;
  readonly verdicts: {
    /** No write from this row on has a verdict. */
    readonly rowLimit: number;
    isBad(row: number): boolean;
    of(row: number, writeIndex: number): number;
  };
}

/** Puts the writes of one round in order. Every attempt at the task gets the same order, wherever it finds them. */
export async function roundWrites(kernel: Kernel, input: ChunkInput, chosen: Round): Promise<Arranged> {
  const { element, round, absentKeys, writes, verdicts } = chosen;
  const { schema } = input;
  const { start, end, kinds } = await keptWrites(kernel, input, element, chosen, (row) => verdicts.isBad(row));
  const order = kernel.allocate(writes[element] * 4);
  const kind = kernel.calls.listKept(start, end, order);
  const all: Listed = {
    order,
    count: writes[element],
    kinds: 2 * kinds.length,
    onlyKind: kind < 0 ? undefined : kind,
    isEdge: element === 'edge',
    classes: partitionClasses(schema, element),
    describe: (number) => describeKind(kinds, number, schema, round === 0 ? absentKeys : undefined),
  };
  return arrange(kernel, verdicts.rowLimit > 0 || round > 0 ? sentOf(kernel.words, all, chosen) : all);
}

/** Drops each write that is not sent in this round from the list, and gives a widened one the next statement kind. */
function sentOf(words: Int32Array, all: Listed, { verdicts, round }: Round): Listed {
  const list = all.order >> 2;
  let { onlyKind } = all;
  let count = 0;
  for (let at = 0; at < all.count; at++) {
    const record = words[list + at];
    const verdict = verdicts.of(words[(record >> 2) + L.KEPT_ROW], writeIndexAt(words, record));
    if (!isSentIn(round, verdict)) continue;
    words[list + count++] = record;
    if ((verdict & VerdictFlag.widened) === 0) continue;
    words[(record >> 2) + L.KEPT_STATEMENT_KIND]++;
    onlyKind = undefined;
  }
  return { ...all, count, onlyKind };
}
