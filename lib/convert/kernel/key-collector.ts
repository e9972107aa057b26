import type { Kernel } from './kernel.ts';
import * as L from './layout.ts';

/** Two of the longest ids, escaped, and a rank. */
const MAX_KEY_BYTES = 512 * 1024;
/** A write's record and its two endpoints take less than this, besides twice its key and once its mask. */
const STAGED_BYTES_PER_WRITE = 64;
const SECTION_BYTES = L.SECTION_WORDS * 4;
/** The kernel copies whole vectors. */
const GAP_BYTES = 16;

/** Sorts a chunk's writes, and the endpoints that its edges name, into buckets by key. It allocates last. */
export class KeyCollector {
  readonly #kernel: Kernel;
  readonly #buckets: number;
  readonly #sections: number;
  readonly #recent: number;
  readonly #scratch: number;
  readonly #stage: number;
  #staged = 0;

  constructor(kernel: Kernel, buckets: number, withEndpoints: boolean) {
    this.#kernel = kernel;
    this.#buckets = buckets;
    this.#sections = kernel.allocateZeros(3 * buckets * SECTION_BYTES);
    this.#recent = withEndpoints ? kernel.allocateZeros(L.RECENT_ENDPOINTS * 8) : 0;
    this.#scratch = kernel.allocate(MAX_KEY_BYTES);
    this.#stage = kernel.allocate(0);
  }

  add(writes: number, writesEnd: number, textBytes: number): void {
    const count = (writesEnd - writes) / (L.WRITE_WORDS * 4);
    this.#kernel.extendTo(this.#stage + this.#staged + 2 * textBytes + count * STAGED_BYTES_PER_WRITE);
    const { stageKeys } = this.#kernel.calls;
    this.#staged = stageKeys(
      writes,
      writesEnd,
      this.#stage,
      this.#staged,
      this.#sections,
      this.#buckets,
      this.#recent,
      this.#scratch,
    );
  }

  /** Each bucket's vertices and endpoints, then each bucket's edges: end to end in one view, and the size of each. */
  finish(): { bytes: Buffer; sizes: number[] } {
    const kernel = this.#kernel;
    const sectionAt = (section: number): number => this.#sections + section * SECTION_BYTES;
    const sizes = Array.from({ length: 3 * this.#buckets }, (_, section) =>
      kernel.word(sectionAt(section), L.SECTION_BYTES),
    );
    kernel.extendTo(this.#stage + this.#staged);
    const start = kernel.allocate(this.#staged + sizes.length * GAP_BYTES);
    let at = start;
    sizes.forEach((size, section) => {
      kernel.setWord(sectionAt(section), L.SECTION_BYTES, at);
      at += size + GAP_BYTES;
    });
    kernel.calls.dealKeys(this.#stage, this.#staged, this.#sections);
    let end = start;
    sizes.forEach((size, section) => {
      const from = end + section * GAP_BYTES;
      if (size > 0) kernel.bytes.copyWithin(end, from, from + size);
      end += size;
    });
    return { bytes: kernel.view(start, end), sizes };
  }
}
