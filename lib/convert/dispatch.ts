import { parseFilter } from '../config/filter.ts';
import { parseFilterSyntax } from '../config/filter-syntax.ts';
import type { Scanner } from '../formats/csv/scanner.ts';
import type { Binding, BoundMapping } from '../mapping/bind/binding.ts';
import { NamePicker } from '../mapping/name-picker.ts';
import { cellOf, conjuncts, equalTexts } from './filter-terms.ts';

/** Fewer filters than this are quicker to run than to look up. */
const MIN_INDEXED_FILTERS = 6;

/** Some mappings, of which one cell says which may apply. Undefined if the cell names something unknown. */
interface Index {
  readonly column: number;
  find(row: Scanner, takesUnknown: boolean): readonly number[] | undefined;
}

/** Finds the few mappings that may apply to a row without trying each: by the cell that names them, or that their filters pin. */
export class Dispatch {
  /** The cells that it reads. With none, every mapping may apply to every row. */
  readonly columns: readonly number[];
  readonly #indexes: readonly Index[];
  /** The mappings that no index holds. */
  readonly #others: readonly number[];

  constructor({ mappings }: Binding) {
    const named = new Map<number, number[]>();
    const unnamed: number[] = [];
    for (const [writeIndex, { nameFrom, origin }] of mappings.entries()) {
      if (nameFrom) append(named, origin, writeIndex);
      else unnamed.push(writeIndex);
    }
    const pinned = pinnedIndex(mappings, unnamed);
    this.#indexes = [
      ...[...named.values()].flatMap((members) => nameIndex(mappings, members)),
      ...(pinned ? [pinned] : []),
    ];
    this.#others = unnamed.filter((writeIndex) => !pinned?.members.has(writeIndex));
    this.columns = this.#indexes.map(({ column }) => column);
  }

  /**
   * Their write indexes, in order. Their filters are still to be run. If a cell names something unknown, it gives
   * undefined or, with `takesUnknown`, the mapping that is to reject the row.
   */
  candidates(row: Scanner, takesUnknown: boolean = false): readonly number[] | undefined {
    const found = this.#indexes.map((index) => index.find(row, takesUnknown));
    if (found.length === 1 && found[0]?.length === 1 && this.#others.length === 0) return found[0];
    if (!found.every((each) => each !== undefined)) return undefined;
    return [...new Set(this.#others.concat(...found))].sort((a, b) => a - b);
  }
}

function append<Key>(lists: Map<Key, number[]>, key: Key, item: number): void {
  const list = lists.get(key);
  if (list) list.push(item);
  else lists.set(key, [item]);
}

function nameIndex(mappings: readonly BoundMapping[], members: readonly number[]): Index[] {
  const { nameFrom } = mappings[members[0]];
  if (!nameFrom) return [];
  const names = members.map((member) => mappings[member].name);
  const picker = new NamePicker(nameFrom, names);
  const find = (row: Scanner, takesUnknown: boolean): number[] | undefined => {
    const { positions, unknown } = picker.pick(row);
    if (unknown !== undefined) return takesUnknown ? [members[0]] : undefined;
    return positions.map((position) => members[position]);
  };
  return [{ column: nameFrom.column, find }];
}

/** By the column that most of the filters allow only some texts in. */
function pinnedIndex(
  mappings: readonly BoundMapping[],
  among: readonly number[],
): (Index & { readonly members: ReadonlySet<number> }) | undefined {
  const pins = among.length < MIN_INDEXED_FILTERS ? [] : among.map((writeIndex) => pinsOf(mappings[writeIndex]));
  const byColumn = new Map<number, number[]>();
  for (const [at, own] of pins.entries()) for (const column of own.keys()) append(byColumn, column, at);
  const [column, pinning = []] = [...byColumn].sort(([, a], [, b]) => b.length - a.length)[0] ?? [];
  if (pinning.length < MIN_INDEXED_FILTERS) return undefined;
  const byText = new Map<string, number[]>();
  for (const at of pinning) for (const text of pins[at].get(column) ?? []) append(byText, text, among[at]);
  const members = new Set(pinning.map((at) => among[at]));
  return { column, members, find: (row) => byText.get(row.text(column)) ?? [] };
}

/** For some columns, the only texts with which the filter can keep a row or be in doubt of it. */
function pinsOf({ filter, filterColumns }: BoundMapping): Map<number, string[]> {
  if (filter === undefined) return new Map();
  const { columns } = parseFilter(filter);
  const equalities = conjuncts(parseFilterSyntax(filter)).flatMap((test) => equalTexts(test) ?? []);
  return new Map(equalities.map(({ cell, texts }) => [filterColumns[columns.indexOf(cellOf(cell) ?? 0)], texts]));
}
