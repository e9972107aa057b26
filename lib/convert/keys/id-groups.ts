import { type Kernel, withKernel } from '../kernel/kernel.ts';
import * as L from '../kernel/layout.ts';

export const NONE = -1;
const ENTRY_BYTES = L.ENTRY_WORDS * 4;
/** Most buckets have few doubts, or none. One with more is searched twice. */
const FIRST_CAPACITY = 16_384;

/** A hash table of keys in the kernel's memory. */
export interface KeyTable {
  readonly address: number;
  readonly slots: number;
}

/** Chains the entries that have the same key. */
export function linkEntries(kernel: Kernel, entries: number, count: number): KeyTable {
  const slots = 2 ** Math.ceil(Math.log2(2 * count + 2));
  const address = kernel.allocateZeros(slots * 8);
  kernel.calls.linkEntries(entries, count, address, slots);
  return { address, slots };
}

/** Mentions of stored ids in several lists, chained by id. It holds until the kernel's next allocation. */
export class IdGroups {
  readonly table: KeyTable;
  readonly bytes: Buffer;
  readonly count: number;
  readonly #words: Int32Array;

  /**
   * `spans` has the start and the end of each list. It leaves out the ids that are among the `known` writes, unless
   * they may vanish.
   */
  constructor(kernel: Kernel, spans: number, lists: number, known?: KeyTable & { readonly entries: number }) {
    const { entries: writes, address, slots } = known ?? { entries: 0, ...linkEntries(kernel, 0, 0) };
    const entries = kernel.allocate(FIRST_CAPACITY * ENTRY_BYTES);
    const find = (capacity: number): number =>
      kernel.calls.findDoubts(spans, lists, writes, address, slots, entries, capacity);
    this.count = find(FIRST_CAPACITY);
    kernel.extendTo(entries + this.count * ENTRY_BYTES);
    if (this.count > FIRST_CAPACITY) find(this.count);
    this.table = linkEntries(kernel, entries, this.count);
    this.bytes = kernel.bytes;
    this.#words = kernel.words.subarray(entries >> 2);
  }

  /** The first mention of each id. */
  firsts(): number[] {
    const firsts: number[] = [];
    for (let at = 0; at < this.count; at++)
      if (this.#words[at * L.ENTRY_WORDS + L.ENTRY_LAST] !== NONE) firsts.push(at);
    return firsts;
  }

  /** The next mention of the same id, or `NONE`. */
  next(mention: number): number {
    return this.#words[mention * L.ENTRY_WORDS + L.ENTRY_NEXT];
  }

  list(mention: number): number {
    return this.#words[mention * L.ENTRY_WORDS + L.ENTRY_CHUNK];
  }

  /** Where its id is in `bytes`. */
  id(mention: number): number {
    return this.#words[mention * L.ENTRY_WORDS + L.ENTRY_KEY];
  }

  /** The first known write of its id, or `NONE`. */
  write(mention: number): number {
    return this.#words[mention * L.ENTRY_WORDS + L.ENTRY_ROW];
  }
}

/** Frees what came after `base`, and groups the ids of these lists there. */
function groupIds(kernel: Kernel, base: number, lists: readonly Buffer[]): IdGroups {
  kernel.top = base;
  const spans = kernel.allocate(lists.length * 8);
  for (const [at, list] of lists.entries()) {
    const address = kernel.allocate(list.length);
    list.copy(kernel.bytes, address);
    kernel.setWord(spans, 2 * at, address);
    kernel.setWord(spans, 2 * at + 1, address + list.length);
  }
  return new IdGroups(kernel, spans, lists.length);
}

/** Lends a function that groups lists of stored ids. Each call ends what the last one gave. */
export function withIdGrouper<T>(use: (group: (lists: readonly Buffer[]) => IdGroups) => Promise<T>): Promise<T> {
  return withKernel((kernel) => {
    const base = kernel.top;
    return use((lists) => groupIds(kernel, base, lists));
  });
}

/** Reads the stored records of edges, and lends them with a flag on each that names a missing id and is no delete. */
export function withOrphansMarked<T>(
  { size, read }: { readonly size: number; read(into: Buffer): Promise<unknown> },
  missing: readonly Buffer[],
  use: (edges: Buffer) => Promise<T>,
): Promise<T> {
  return withKernel(async (kernel) => {
    const [edges] = await kernel.load([size], ([into]) => read(into));
    const { address, slots } = groupIds(kernel, kernel.top, missing).table;
    kernel.calls.markOrphans(edges, edges + size, address, slots);
    return use(kernel.view(edges, edges + size));
  });
}
