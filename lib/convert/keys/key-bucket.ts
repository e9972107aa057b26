import { wordsOf } from '../../base/word-list.ts';
import type { Op } from '../../mapping/op.ts';
import { type Kernel, withKernel } from '../kernel/kernel.ts';
import * as L from '../kernel/layout.ts';
import { type Fate, ORPHAN_FLAGS } from '../verdict.ts';
import { IdGroups, type KeyTable, linkEntries, NONE } from './id-groups.ts';
import { afterKey, bodyOf, literalAt, literalOfEdge } from './stored-key.ts';
import { CANNOT_CREATE, COUNTS_AS_DUPLICATE, elementOf, opOf, writeIndexOf, writeKey } from './write-record.ts';

export type { KeyBucket };

/** For each chunk, something about a few of its writes, by `writeKey`. */
export type ByWrite<T> = ReadonlyMap<number, ReadonlyMap<number, T>>;

/** The stored keys of a run of buckets, before they are read. */
export interface PartitionInput {
  /** How many the job has. */
  readonly chunks: number;
  /** The bytes to be read from each file. */
  readonly sizes: readonly number[];
  /** Fills a buffer for each file, and keeps none of them. */
  read(into: Buffer[]): Promise<unknown>;
  /** Visits each chunk's part of a section, which is counted from the partition's first. The files lie in `bytes`. */
  find(
    section: number,
    bytes: Buffer,
    addresses: readonly number[],
    visit: (chunk: number, start: number, end: number) => void,
  ): void;
}

interface BucketOptions {
  readonly isEdge: boolean;
  /** The round in which the server refused a write. */
  readonly refusals: ByWrite<number>;
  /** The fate of a write that must not be sent. */
  readonly held: ByWrite<Fate>;
}

/** Its flags, its gap in rows, and the head of its key. */
const LEAST_RECORD_BYTES = 3;

/** Reads a partition's keys, and lends a bucket to fill with them. */
export function withKeyBucket<T>(
  input: PartitionInput,
  options: BucketOptions,
  use: (bucket: KeyBucket) => Promise<T>,
): Promise<T> {
  return withKernel(async (kernel) => {
    return use(new KeyBucket(kernel, input, await kernel.load(input.sizes, input.read), options));
  });
}

/** One bucket's writes from every chunk, in row order and chained by key. It is reused from bucket to bucket. */
class KeyBucket {
  /** Only those of the writes that `group` gives are set. */
  verdicts: Int32Array = new Int32Array(0);
  readonly isEdge: boolean;
  readonly #kernel: Kernel;
  readonly #input: PartitionInput;
  readonly #addresses: readonly number[];
  readonly #hasExceptions: boolean;
  readonly #refusals: ByWrite<number>;
  readonly #held: ByWrite<Fate>;
  readonly #base: number;
  #section = 0;
  #entries = 0;
  #count = 0;
  #table: KeyTable = { address: 0, slots: 0 };

  constructor(
    kernel: Kernel,
    input: PartitionInput,
    addresses: readonly number[],
    { isEdge, refusals, held }: BucketOptions,
  ) {
    this.#kernel = kernel;
    this.#input = input;
    this.#addresses = addresses;
    this.isEdge = isEdge;
    this.#hasExceptions = refusals.size + held.size > 0;
    this.#refusals = refusals;
    this.#held = held;
    this.#base = kernel.top;
  }

  /** `bucket` is counted from the partition's first. */
  fill(bucket: number): void {
    const kernel = this.#kernel;
    kernel.top = this.#base;
    this.#section = this.isEdge ? bucket : 2 * bucket;
    const { spans, bytes } = this.#spansOf(this.#section);
    this.#entries = kernel.allocate(Math.ceil(bytes / LEAST_RECORD_BYTES) * L.ENTRY_WORDS * 4);
    this.#count = kernel.calls.readEntries(spans, this.#input.chunks, this.#entries);
    kernel.extendTo(this.#entries + this.#count * L.ENTRY_WORDS * 4);
    this.#table = linkEntries(kernel, this.#entries, this.#count);
    if (this.verdicts.length < this.#count) this.verdicts = new Int32Array(2 * this.#count);
  }

  /** The first write of the next key from here on, or `NONE`. It passes over those with one plain insert, as nearly all are. */
  nextKey(from: number): number {
    const { words } = this.#kernel;
    let entry = (this.#entries >> 2) + from * L.ENTRY_WORDS;
    for (let first = from; first < this.#count; first++, entry += L.ENTRY_WORDS) {
      const last = words[entry + L.ENTRY_LAST];
      if (last === NONE) continue;
      if (last !== first || (words[entry + L.ENTRY_TRAITS] & (L.OP_MASK | ORPHAN_FLAGS)) !== 0) return first;
      if (this.isRefusedOrHeld(first)) return first;
    }
    return NONE;
  }

  /** The next write of the same key, or `NONE`. */
  next(write: number): number {
    return this.#word(write, L.ENTRY_NEXT);
  }

  /** The writes of one key. */
  group(first: number): number[] {
    const group: number[] = [];
    for (let write = first; write !== NONE; write = this.next(write)) {
      group.push(write);
      this.verdicts[write] = this.heldAs(write) ?? 0;
    }
    return group;
  }

  /** The endpoints, listed by chunk, that name no vertex of the bucket, or one whose first write is among `vanishing`. */
  doubts(vanishing: Iterable<number>): IdGroups {
    const kernel = this.#kernel;
    for (const write of vanishing)
      kernel.words[(this.#entries >> 2) + write * L.ENTRY_WORDS + L.ENTRY_TRAITS] |= L.MAY_VANISH;
    const { spans } = this.#spansOf(this.#section + 1);
    return new IdGroups(kernel, spans, this.#input.chunks, { ...this.#table, entries: this.#entries });
  }

  /** Holds the stored keys. */
  get bytes(): Buffer {
    return this.#kernel.bytes;
  }

  /** Where its key is in `bytes`. */
  key(write: number): number {
    return this.#word(write, L.ENTRY_KEY);
  }

  /** Its key as nGQL. */
  literal(write: number): Buffer {
    return (this.isEdge ? literalOfEdge : literalAt)(this.bytes, this.key(write));
  }

  chunk(write: number): number {
    return this.#word(write, L.ENTRY_CHUNK);
  }

  row(write: number): number {
    return this.#word(write, L.ENTRY_ROW);
  }

  writeIndex(write: number): number {
    return writeIndexOf(this.#word(write, L.ENTRY_TRAITS));
  }

  op(write: number): Op {
    return opOf(this.#word(write, L.ENTRY_TRAITS));
  }

  element(write: number): number {
    return elementOf(this.#word(write, L.ENTRY_TRAITS));
  }

  mask(write: number): Int32Array {
    const { bytes } = this.#kernel;
    const mask = afterKey(bytes, this.#word(write, L.ENTRY_KEY));
    return wordsOf(bytes.subarray(bodyOf(bytes, mask), afterKey(bytes, mask)));
  }

  countsAsDuplicate(write: number): boolean {
    return (this.#word(write, L.ENTRY_TRAITS) & COUNTS_AS_DUPLICATE) !== 0;
  }

  canCreate(write: number): boolean {
    return (this.#word(write, L.ENTRY_TRAITS) & CANNOT_CREATE) === 0;
  }

  orphanFlags(write: number): number {
    return this.#word(write, L.ENTRY_TRAITS) & ORPHAN_FLAGS;
  }

  isRefusedOrHeld(write: number): boolean {
    return this.#hasExceptions && (this.refusedIn(write) ?? this.heldAs(write)) !== undefined;
  }

  refusedIn(write: number): number | undefined {
    if (this.#refusals.size === 0) return undefined;
    return this.#refusals.get(this.chunk(write))?.get(writeKey(this.row(write), this.writeIndex(write)));
  }

  /** The fate of a repair's write that something newer keeps from being sent. */
  heldAs(write: number): number | undefined {
    if (this.#held.size === 0) return undefined;
    return this.#held.get(this.chunk(write))?.get(writeKey(this.row(write), this.writeIndex(write)));
  }

  #word(write: number, position: number): number {
    return this.#kernel.words[(this.#entries >> 2) + write * L.ENTRY_WORDS + position];
  }

  #spansOf(section: number): { spans: number; bytes: number } {
    const kernel = this.#kernel;
    const spans = kernel.allocateZeros(this.#input.chunks * 8);
    let bytes = 0;
    this.#input.find(section, kernel.bytes, this.#addresses, (chunk, start, end) => {
      kernel.setWord(spans, 2 * chunk, start);
      kernel.setWord(spans, 2 * chunk + 1, end);
      bytes += end - start;
    });
    return { spans, bytes };
  }
}
