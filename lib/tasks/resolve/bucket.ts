import type { Writes } from '../../job/rounds.ts';
import { ORPHAN_FLAGS } from '../../job/verdict.ts';
import { Op } from '../../mapping/op.ts';
import { KeyTable } from '../keys/key-table.ts';
import { keySize } from '../keys/packed-key.ts';
import { WordList } from '../keys/word-list.ts';
import {
  CANNOT_CREATE,
  COUNTS_AS_DUPLICATE,
  elementOf,
  KEY,
  opOf,
  ROW,
  recordSize,
  slotOf,
  TRAITS,
  writeKey,
} from '../keys/write-record.ts';

/** For each chunk, the round in which the server refused a write, by `writeKey`. */
export type RefusalRounds = ReadonlyMap<number, ReadonlyMap<number, number>>;

const NONE = -1;

/** One bucket's writes from every chunk, in row order and grouped by key. It is reused from bucket to bucket. */
export class Bucket implements Writes {
  readonly keys = new KeyTable();
  verdicts: Int32Array = new Int32Array(0);
  readonly #masks: readonly number[];
  readonly #refusals: RefusalRounds;
  #sections: readonly Int32Array[] = [];
  /** For each write: its chunk, where its record is, and the next write of its key. */
  readonly #chunks = new WordList();
  readonly #offsets = new WordList();
  readonly #next = new WordList();
  /** For each key. */
  readonly #first = new WordList();
  readonly #last = new WordList();

  constructor(masks: readonly number[], refusals: RefusalRounds) {
    this.#masks = masks;
    this.#refusals = refusals;
  }

  get writeCount(): number {
    return this.#offsets.length;
  }

  /** The keys that have writes are numbered below this. */
  get keyCount(): number {
    return this.#first.length;
  }

  /** `sections` has each chunk's records. */
  fill(sections: readonly Int32Array[]): void {
    this.#sections = sections;
    this.keys.clear();
    for (const list of [this.#chunks, this.#offsets, this.#next, this.#first, this.#last]) list.length = 0;
    sections.forEach((words, chunk) => {
      for (let at = 0; at < words.length; at += recordSize(words, at, this.#masks)) this.#add(words, at, chunk);
    });
    this.verdicts = new Int32Array(this.writeCount);
  }

  /** The key's write, if that is one plain insert, as nearly all are; else -1. */
  loneInsert(key: number): number {
    const write = this.#first.words[key];
    const isPlain = this.#next.words[write] === NONE && this.op(write) === Op.insert;
    return isPlain && this.refusedIn(write) === undefined ? write : NONE;
  }

  group(key: number): number[] {
    const writes: number[] = [];
    for (let write = this.#first.words[key]; write !== NONE; write = this.#next.words[write]) writes.push(write);
    return writes;
  }

  chunk(write: number): number {
    return this.#chunks.words[write];
  }

  row(write: number): number {
    return this.#word(write, ROW);
  }

  slot(write: number): number {
    return slotOf(this.#word(write, TRAITS));
  }

  op(write: number): Op {
    return opOf(this.#word(write, TRAITS));
  }

  element(write: number): number {
    return elementOf(this.#word(write, TRAITS));
  }

  mask(write: number): Int32Array {
    const words = this.#sections[this.chunk(write)];
    const keyAt = this.#offsets.words[write] + KEY;
    const at = keyAt + keySize(words, keyAt);
    return words.subarray(at, at + this.#masks[this.element(write)]);
  }

  countsAsDuplicate(write: number): boolean {
    return (this.#word(write, TRAITS) & COUNTS_AS_DUPLICATE) !== 0;
  }

  canCreate(write: number): boolean {
    return (this.#word(write, TRAITS) & CANNOT_CREATE) === 0;
  }

  orphanFlags(write: number): number {
    return this.#word(write, TRAITS) & ORPHAN_FLAGS;
  }

  refusedIn(write: number): number | undefined {
    if (this.#refusals.size === 0) return undefined;
    return this.#refusals.get(this.chunk(write))?.get(writeKey(this.row(write), this.slot(write)));
  }

  #word(write: number, field: number): number {
    return this.#sections[this.#chunks.words[write]][this.#offsets.words[write] + field];
  }

  #add(words: Int32Array, at: number, chunk: number): void {
    const write = this.writeCount;
    this.#chunks.push(chunk);
    this.#offsets.push(at);
    this.#next.push(NONE);
    const key = this.keys.intern(words, at + KEY);
    if (key === this.keyCount) {
      this.#first.push(write);
      this.#last.push(write);
    } else {
      this.#next.words[this.#last.words[key]] = write;
      this.#last.words[key] = write;
    }
  }
}
