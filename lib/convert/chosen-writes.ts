import { type CheckedWrites, type KeptWrites, readKept, writeIndexAt } from './kernel/kept-writes.ts';
import { type Kernel, withKernel } from './kernel/kernel.ts';
import * as L from './kernel/layout.ts';
import type { StatementKind } from './statement.ts';

export interface KeptVisitor {
  /** The write's nGQL starts at `start`, and is lent for the call. */
  takeWrite(text: Buffer, start: number, row: number, writeIndex: number, kind: StatementKind): void;
}

/**
 * Visits the vertices and then the edges that a chunk's check converted, of each row whose place in `chosen` is not
 * zero. False, with none visited, if they were not all kept.
 */
export function visitKeptWrites(checked: CheckedWrites, chosen: Int32Array, visitor: KeptVisitor): Promise<boolean> {
  return withKernel(async (kernel) => {
    const all: KeptWrites[] = [];
    for (const element of ['vertex', 'edge'] as const) {
      if (checked.writes[element] === 0) continue;
      const kept = await readKept(kernel, element, checked);
      if (kept === undefined) return false;
      all.push(kept);
    }
    for (const kept of all) visitChosen(kernel, kept, chosen, visitor);
    return true;
  });
}

function visitChosen(
  { bytes, words }: Kernel,
  { start, end, kinds }: KeptWrites,
  chosen: Int32Array,
  visitor: KeptVisitor,
): void {
  for (let at = start >> 2; at < end >> 2; at += L.KEPT_WORDS + ((words[at + L.KEPT_LENGTH] + 3) >> 2)) {
    const row = words[at + L.KEPT_ROW];
    if (row >= chosen.length || chosen[row] === 0) continue;
    const kind = kinds[words[at + L.KEPT_STATEMENT_KIND] >> 1];
    visitor.takeWrite(bytes, (at + L.KEPT_WORDS) << 2, row, writeIndexAt(words, at << 2), kind);
  }
}
