import { keyBytes, keySize, sameKey } from './packed-key.ts';
import { WordList } from './word-list.ts';

/** Numbers distinct keys from 0, in the order they come. Hashes find the place, and exact keys decide. */
export class KeyTable {
  readonly #keys = new WordList();
  readonly #offsets = new WordList();
  /** A key's number plus one, or 0. At most half are taken. */
  #slots = new Int32Array(1024);

  get size(): number {
    return this.#offsets.length;
  }

  clear(): void {
    this.#keys.length = 0;
    this.#offsets.length = 0;
    this.#slots.fill(0);
  }

  /** The key's number, or -1. */
  find(words: Int32Array, at: number): number {
    return this.#slots[this.#slotOf(words, at)] - 1;
  }

  /** The key's number, which is the old `size` if the key is new. */
  intern(words: Int32Array, at: number): number {
    const slot = this.#slotOf(words, at);
    if (this.#slots[slot] !== 0) return this.#slots[slot] - 1;
    this.#offsets.push(this.#keys.length);
    this.#keys.append(words, at, keySize(words, at));
    this.#slots[slot] = this.size;
    if (this.size * 2 > this.#slots.length) this.#grow();
    return this.size - 1;
  }

  /** A view of the key's text, valid until the table is cleared. */
  bytesOf(key: number): Buffer {
    return keyBytes(this.#keys.words, this.#offsets.words[key]);
  }

  copyTo(list: WordList, key: number): void {
    const at = this.#offsets.words[key];
    list.append(this.#keys.words, at, keySize(this.#keys.words, at));
  }

  #slotOf(words: Int32Array, at: number): number {
    const slots = this.#slots;
    const keys = this.#keys.words;
    const offsets = this.#offsets.words;
    const mask = slots.length - 1;
    let slot = words[at] & mask;
    while (slots[slot] !== 0 && !sameKey(words, at, keys, offsets[slots[slot] - 1])) slot = (slot + 1) & mask;
    return slot;
  }

  #grow(): void {
    this.#slots = new Int32Array(this.#slots.length * 2);
    for (let key = 0; key < this.size; key++) {
      this.#slots[this.#slotOf(this.#keys.words, this.#offsets.words[key])] = key + 1;
    }
  }
}
