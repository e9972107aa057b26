import { readPropertyColumn } from '../graph/rows.ts';

/** Keys match as header names do: whatever their case, their spaces and inner underscores, and the form of their accents. */
export function foldKey(key: string): string {
  // In a graph, one label's `name` and another's `Name` are two properties.
  if (readPropertyColumn(key)) return key;
  return key
    .trim()
    .normalize('NFC')
    .toLowerCase()
    .replace(/(?<=[^\s_.])[\s_]+(?=[^\s_.])/g, '');
}

/** The columns that a value at some path fills. */
export interface KeyTarget {
  readonly columns: readonly number[];
  /** Spelt as those columns are, which wins over another spelling in the same row. */
  readonly isExact: boolean;
  /** Some column's path goes on inside the value. */
  readonly leadsOn: boolean;
}

/** The dotted paths that fill the columns of a staged file, by position. */
export class ColumnPaths {
  readonly paths: string[] = [];
  readonly #byFolded = new Map<string, number[]>();
  readonly #parents = new Set<string>();

  constructor(paths: readonly string[]) {
    for (const path of paths) {
      this.add(path);
      const folded = foldKey(path);
      for (const { index } of folded.matchAll(/\./g)) this.#parents.add(folded.slice(0, index));
    }
  }

  add(path: string): void {
    const folded = foldKey(path);
    this.#byFolded.set(folded, [...(this.#byFolded.get(folded) ?? []), this.paths.push(path) - 1]);
  }

  targetOf(path: string): KeyTarget {
    const folded = foldKey(path);
    const alike = this.#byFolded.get(folded) ?? [];
    const exact = alike.filter((column) => this.paths[column] === path);
    const isExact = exact.length > 0;
    return { columns: isExact ? exact : alike, isExact, leadsOn: this.#parents.has(folded) };
  }
}
