import { isDelete, isMerge, Op } from '../../mapping/op.ts';
import type { CheckedWrite } from '../../mapping/row-checker.ts';
import { bucketOf, KeyPacker, sameKey } from './packed-key.ts';
import { type WordList, wordLists } from './word-list.ts';
import { CANNOT_CREATE, COUNTS_AS_DUPLICATE, KEY, ROW, TRAITS, traitsOf } from './write-record.ts';

const RECENT_SLOTS = 1 << 14;

/** Sorts a chunk's writes, and the endpoints that its edges name, into buckets by key. */
export class KeyCollector {
  readonly vertices: readonly WordList[];
  readonly endpoints: readonly WordList[];
  readonly edges: readonly WordList[];
  readonly #withEndpoints: boolean;
  readonly #packer = new KeyPacker();
  /** Where some recent endpoints are, plus one. A repeat is harmless, so this only has to catch the frequent ones. */
  readonly #recent = new Int32Array(RECENT_SLOTS);
  readonly #recentHashes = new Int32Array(RECENT_SLOTS);

  constructor(buckets: number, withEndpoints: boolean) {
    this.vertices = wordLists(buckets);
    this.endpoints = wordLists(buckets);
    this.edges = wordLists(buckets);
    this.#withEndpoints = withEndpoints;
  }

  add(row: number, write: CheckedWrite): void {
    const { mapping, op, properties } = write;
    const { bytes } = write.text;
    const packer = this.#packer;
    const size = packer.pack(bytes, write.start, write.keyEnd);
    const lists = mapping.isEdge ? this.edges : this.vertices;
    const list = lists[bucketOf(packer.words[0], lists.length)];
    let traits = traitsOf(op, write.slot, mapping.definition.element);
    if (mapping.countsAsDuplicate(op)) traits |= COUNTS_AS_DUPLICATE;
    if (op === Op.upsert && properties?.lacking !== undefined) traits |= CANNOT_CREATE;

    const words = list.reserve(KEY + size);
    words[list.length + ROW] = row;
    words[list.length + TRAITS] = traits;
    list.length += KEY;
    list.append(packer.words, 0, size);
    if (isMerge(op) && properties !== undefined) list.append(properties.mask, 0, properties.mask.length);

    if (mapping.isEdge && this.#withEndpoints && !isDelete(op)) {
      this.#addEndpoint(bytes, write.start, write.sourceEnd);
      this.#addEndpoint(bytes, write.sourceEnd + 2, write.destinationEnd);
    }
  }

  #addEndpoint(bytes: Buffer, start: number, end: number): void {
    const size = this.#packer.pack(bytes, start, end);
    const { words } = this.#packer;
    const hash = words[0];
    const list = this.endpoints[bucketOf(hash, this.endpoints.length)];
    const slot = hash & (RECENT_SLOTS - 1);
    const seenAt = this.#recent[slot] - 1;
    if (this.#recentHashes[slot] === hash && seenAt >= 0 && sameKey(words, 0, list.words, seenAt)) return;
    this.#recentHashes[slot] = hash;
    this.#recent[slot] = list.length + 1;
    list.append(words, 0, size);
  }
}
