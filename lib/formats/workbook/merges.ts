import { cutBlocks } from '../../base/streams.ts';
import type { Member } from '../archive/member.ts';
import { FormatError, MAX_ROW_BYTES, rowTooLarge } from '../format.ts';
import { columnOf } from './cell-names.ts';

interface Merge {
  readonly column: number;
  readonly firstRow: number;
  readonly lastRow: number;
}

const MAX_MERGES = 2_000_000;
const MERGE = /<(?:[\w.-]+:)?mergeCell\s[^<>]*?\bref\s*=\s*["']([A-Z]+)(\d+):[A-Z]+(\d+)/g;
const END_OF_TAG = 0x3e;

/** A cell that is merged down several rows gives its value to each of them. */
export class MergedCells {
  /** The one that starts first is last. */
  readonly #ahead: Merge[];
  #open: { readonly merge: Merge; readonly value: string }[] = [];

  /** Merges are listed below the rows, so this takes a pass of its own. Searching the bytes is far quicker than parsing them. */
  static async read(sheet: Member): Promise<MergedCells> {
    const merges: Merge[] = [];
    const lastTagEnd = (piece: Buffer, held: number): number => {
      if (held > MAX_ROW_BYTES) throw rowTooLarge('a cell', 'shorten it');
      return piece.lastIndexOf(END_OF_TAG) + 1;
    };
    for await (const block of cutBlocks(sheet.read(), lastTagEnd)) {
      if (!block.includes('mergeCell')) continue;
      for (const [, letters, first, last] of block.toString('latin1').matchAll(MERGE)) {
        if (first !== last) merges.push({ column: columnOf(letters), firstRow: Number(first), lastRow: Number(last) });
      }
      if (merges.length > MAX_MERGES) throw new FormatError(`it has over ${MAX_MERGES} merged cells; unmerge them`);
    }
    return new MergedCells(merges);
  }

  private constructor(merges: Merge[]) {
    this.#ahead = merges.sort((a, b) => b.firstRow - a.firstRow);
  }

  /** Rows come in order, and only those with a value of their own. Returns whether it gave this one any. */
  fill(row: number, cells: string[]): boolean {
    if (this.#open.length > 0) this.#open = this.#open.filter(({ merge }) => merge.lastRow >= row);
    const isFilled = this.#open.length > 0;
    for (const { merge, value } of this.#open) cells[merge.column] = value;
    while ((this.#ahead.at(-1)?.firstRow ?? Infinity) <= row) {
      const merge = this.#ahead.pop() as Merge;
      const value = cells[merge.column];
      if (merge.firstRow === row && value) this.#open.push({ merge, value });
    }
    return isFilled;
  }
}
