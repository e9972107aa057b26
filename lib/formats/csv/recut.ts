import { QUOTE, SPACE } from '../../base/bytes.ts';

// Ways to cut a record anew, once the scanner has found its cells.

/** The cells of a record, as offsets. */
interface Cells {
  readonly bytes: Buffer;
  readonly starts: Int32Array;
  readonly ends: Int32Array;
}

/**
 * Takes each delimiter that has a space after it for text, as in `Rua do Sol, 67`, if that leaves just `width` cells.
 * Gives the number of cells. A record with a quoted cell is left alone, as its writer knew how to quote.
 */
export function joinUnquoted({ bytes, starts, ends }: Cells, count: number, width: number): number {
  const continues = (cell: number): boolean => cell > 0 && bytes[starts[cell]] === SPACE && ends[cell] > starts[cell];
  let left = count;
  for (let cell = 0; cell < count; cell++) {
    if (bytes[starts[cell] - 1] === QUOTE) return count;
    if (continues(cell)) left--;
  }
  if (left !== width) return count;
  for (let [cell, kept] = [0, -1]; cell < count; cell++) {
    if (!continues(cell)) starts[++kept] = starts[cell];
    ends[kept] = ends[cell];
  }
  return width;
}

/** Drops the empty cells between delimiters that follow one another, and gives the number that are left. */
export function mergeDelimiters({ bytes, starts, ends }: Cells, count: number): number {
  let kept = 0;
  for (let cell = 0; cell < count; cell++) {
    if (starts[cell] === ends[cell] && bytes[starts[cell] - 1] !== QUOTE) continue;
    starts[kept] = starts[cell];
    ends[kept++] = ends[cell];
  }
  return Math.max(kept, 1);
}
