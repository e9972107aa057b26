import { WordList } from '../../base/word-list.ts';
import { VERDICT_BITS } from '../../convert/verdict.ts';

const VALUE_MASK = (1 << VERDICT_BITS) - 1;

/** Small numbers for some of a chunk's writes. An entry is a write index and a number, packed as a verdict is stored. */
export class WriteTable {
  /** For each row: 0, or where its latest entry ends. */
  #heads: Int32Array = new Int32Array(0);
  /** Pairs of words: an entry, then where the row's entry before it ends. */
  readonly #entries = new WordList();
  /** No row from this one on has an entry. */
  rowLimit = 0;

  /** It hides any earlier entry of the same write. */
  add(row: number, entry: number): void {
    if (row >= this.#heads.length) this.#heads = withRoomFor(row, this.#heads);
    if (row >= this.rowLimit) this.rowLimit = row + 1;
    const at = this.#entries.length;
    const entries = this.#entries.reserve(2);
    entries[at] = entry;
    entries[at + 1] = this.#heads[row];
    this.#heads[row] = this.#entries.length = at + 2;
  }

  /** Takes pairs of a row and an entry. */
  addAll(words: Int32Array): void {
    for (let at = 0; at < words.length; at += 2) this.add(words[at], words[at + 1]);
  }

  /** The first row from this one on that has an entry, or else `rowLimit` or more. */
  nextRow(from: number): number {
    const heads = this.#heads;
    let row = from;
    while (row < this.rowLimit && heads[row] === 0) row++;
    return row;
  }

  /** Zero for a write with no entry. */
  get(row: number, writeIndex: number): number {
    const entries = this.#entries.words;
    for (let end = this.#head(row); end > 0; end = entries[end - 1]) {
      if (entries[end - 2] >>> VERDICT_BITS === writeIndex) return entries[end - 2] & VALUE_MASK;
    }
    return 0;
  }

  /** Whether the number of any of the row's writes passes a test. */
  some(row: number, test: (value: number) => boolean): boolean {
    const entries = this.#entries.words;
    for (let end = this.#head(row); end > 0; end = entries[end - 1]) {
      if (test(entries[end - 2] & VALUE_MASK) && test(this.get(row, entries[end - 2] >>> VERDICT_BITS))) return true;
    }
    return false;
  }

  /** Hidden entries count too. */
  largestBelow(limit: number): number {
    const { words, length } = this.#entries;
    let largest = 0;
    for (let at = 0; at < length; at += 2)
      if ((words[at] & VALUE_MASK) < limit) largest = Math.max(largest, words[at] & VALUE_MASK);
    return largest;
  }

  writeIndexesOf(row: number): number[] {
    const entries = this.#entries.words;
    const writeIndexes: number[] = [];
    for (let end = this.#head(row); end > 0; end = entries[end - 1]) {
      const writeIndex = entries[end - 2] >>> VERDICT_BITS;
      if (!writeIndexes.includes(writeIndex)) writeIndexes.push(writeIndex);
    }
    return writeIndexes;
  }

  #head(row: number): number {
    return row < this.rowLimit ? this.#heads[row] : 0;
  }
}

/** A longer copy of a word for each row. Rows come in no order, so it grows by much. */
export function withRoomFor(row: number, byRow: Int32Array): Int32Array {
  const larger = new Int32Array(2 * row + 1024);
  larger.set(byRow);
  return larger;
}
