import type { Scanner } from '../../formats/scanner.ts';
import type { Specimen } from '../../job/faults.ts';
import type { RowChecker } from '../../mapping/row-checker.ts';

const CELLS_EACH_SIDE = 5;
const SHOWN_CELL = 80;
const MAX_SWAPS_TRIED = 200;

/** The cells around an offending one. */
export function cellsAround(row: Scanner, column: number): Pick<Specimen, 'cells' | 'marked'> {
  const from = Math.max(0, column - CELLS_EACH_SIDE);
  const count = Math.min(row.cellCount, column + CELLS_EACH_SIDE + 1) - from;
  const cells = Array.from({ length: count }, (_, at) => shortened(row.text(from + at), SHOWN_CELL));
  return { cells, marked: column - from };
}

export function shortened(text: string, length: number = 100): string {
  return text.length > length ? `${text.slice(0, length).replace(/\p{Cs}$/u, '')}…` : text;
}

/** The columns, counted from 1, whose exchange with the offending one makes a bad row good. */
export function curingSwaps(row: Scanner, checker: RowChecker, column: number): number[] {
  if (column >= row.cellCount) return [];
  const swap = (other: number): void => {
    for (const offsets of [row.starts, row.ends]) [offsets[column], offsets[other]] = [offsets[other], offsets[column]];
  };
  const cures: number[] = [];
  for (let other = Math.min(row.cellCount, MAX_SWAPS_TRIED) - 1; other >= 0; other--) {
    swap(other);
    if (checker.check(row) === undefined) cures.push(other + 1);
    swap(other);
  }
  return cures;
}
