import type { Kernel } from './kernel.ts';
import * as L from './layout.ts';

/** Two of the longest ids, escaped, and a rank. */
const MAX_KEY_BYTES = 512 * 1024;
/** A write's record and its two endpoints may each start a block, and take twice its key and once its mask besides. */
const MOST_BYTES_PER_WRITE = 3 * L.SECTION_BLOCK_BYTES;
const SECTION_BYTES = L.SECTION_WORDS * 4;

/** Sorts a chunk's writes, and the endpoints that its edges name, into buckets by key. It allocates last. */
export class KeyCollector {
  readonly #kernel: Kernel;
  readonly #buckets: number;
  readonly #sections: number;
  readonly #recent: number;
  readonly #scratch: number;
  readonly #blocks: number;
  #blocksEnd: number;

  constructor(kernel: Kernel, buckets: number, withEndpoints: boolean) {
    this.#kernel = kernel;
    this.#buckets = buckets;
    this.#sections = kernel.allocateZeros(3 * buckets * SECTION_BYTES);
    this.#recent = withEndpoints ? kernel.allocateZeros(L.RECENT_ENDPOINTS * 8) : 0;
    this.#scratch = kernel.allocate(MAX_KEY_BYTES);
    this.#blocks = this.#blocksEnd = kernel.allocate(0);
  }

  add(writes: number, writesEnd: number, textBytes: number): void {
    const kernel = this.#kernel;
    const count = (writesEnd - writes) / (L.WRITE_WORDS * 4);
    const free = this.#blocksEnd;
    kernel.extendTo(free + 2 * textBytes + count * MOST_BYTES_PER_WRITE);
    const { fileKeys } = kernel.calls;
    this.#blocksEnd = fileKeys(writes, writesEnd, free, this.#sections, this.#buckets, this.#recent, this.#scratch);
    kernel.extendTo(this.#blocksEnd);
  }

  /** Each bucket's vertices and endpoints, then each bucket's edges: end to end in one view, and the size of each. */
  finish(): { bytes: Buffer; sizes: number[] } {
    const kernel = this.#kernel;
    const start = kernel.allocate(this.#blocksEnd - this.#blocks);
    const sizes: number[] = [];
    let end = start;
    for (let section = 0; section < 3 * this.#buckets; section++) {
      const from = end;
      end = kernel.calls.joinSection(this.#sections + section * SECTION_BYTES, from);
      sizes.push(end - from);
    }
    return { bytes: kernel.view(start, end), sizes };
  }
}
