import type { NameFrom } from '../config/model.ts';
import type { Scanner } from '../formats/csv/scanner.ts';
import { cellEquals } from '../formats/csv/scanner.ts';
import { nameFinder } from './columns.ts';
import { itemsOfJson } from './transforms/list.ts';
import { isFault } from './values/faults.ts';

/** What one cell names. */
export interface Picked {
  /** Positions among the known names. */
  readonly positions: readonly number[];
  /** A name that is not among them. */
  readonly unknown?: string;
}

/** A file has few distinct names, unless the column is the wrong one. */
const MAX_REMEMBERED = 10_000;

/** Reads the cell that names a tag, an edge type or a property. Each distinct cell is worked out once. */
export class NamePicker {
  readonly #from: NameFrom<number>;
  readonly #find: (spelling: string) => number;
  /** An assumed schema has an empty name, which stands for any. */
  readonly #anyName: number;
  readonly #seen = new Map<string, { cell: Buffer; picked: Picked }>();
  #last: { cell: Buffer; picked: Picked } | undefined;

  constructor(from: NameFrom<number>, names: readonly string[]) {
    this.#from = from;
    this.#find = nameFinder(names);
    this.#anyName = names.indexOf('');
  }

  pick(row: Scanner): Picked {
    const { column } = this.#from;
    if (this.#last !== undefined && cellEquals(row, column, this.#last.cell)) return this.#last.picked;
    const key = row.bytes.toString('latin1', row.starts[column], row.ends[column]);
    this.#last = this.#seen.get(key);
    if (this.#last === undefined) {
      if (this.#seen.size >= MAX_REMEMBERED) this.#seen.clear();
      this.#last = { cell: Buffer.from(key, 'latin1'), picked: this.#read(row.text(column)) };
      this.#seen.set(key, this.#last);
    }
    return this.#last.picked;
  }

  #read(cell: string): Picked {
    const spellings = namesInCell(cell, this.#from);
    const anyName = this.#anyName;
    const positions = spellings.map((name) => (name === '' ? -1 : this.#find(name)));
    const unknown = spellings.find((name, at) => positions[at] < 0 && (anyName < 0 || name === ''));
    return { positions: positions.map((position) => (position < 0 ? anyName : position)), unknown };
  }
}

/** The names in a cell. One with none gives a single empty name. */
export function namesInCell(
  cell: string,
  { separator, isJson, removePrefix = '', whenEmpty = '' }: NameFrom<unknown>,
): string[] {
  const items = isJson && cell.startsWith('[') ? itemsOfJson(cell) : undefined;
  const names = (items && !isFault(items) ? items : separator === undefined ? [cell] : cell.split(separator))
    .map((name) => name.trim())
    .map((name) => (name.startsWith(removePrefix) ? name.slice(removePrefix.length) : name))
    .filter(Boolean);
  return names.length > 0 ? names : [whenEmpty];
}
