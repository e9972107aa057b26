import { sumOf } from '../../base/counts.ts';
import type { ObjectStore } from '../../base/object-store.ts';
import { WordList, wordLists } from '../../base/word-list.ts';
import { NONE } from '../../convert/keys/id-groups.ts';
import type { KeyBucket } from '../../convert/keys/key-bucket.ts';
import { Fate, fateOf, isRejection } from '../../convert/verdict.ts';
import type { HostLimits } from '../../engine/state.ts';
import { type ChunkSet, chunksWithAny } from '../shared/chunk-set.ts';
import { writeSections } from '../shared/work-files.ts';
import { withRoomFor } from './write-table.ts';

export interface RepeatCounts {
  readonly keys: number;
  readonly chunks: ChunkSet;
  readonly bytes?: number;
}

/** A listed write is its row, its write index between these flags, and the number of its key. */
const WORDS = 3;
const HELD = 1;
/** All the writes of its key are of one tag or edge type. */
const ONE_ELEMENT = 1 << 29;

/** The writes of a partition that only their values or their files can explain, by chunk. */
export class RepeatList {
  readonly #byChunk: readonly WordList[];
  #keys = 0;

  constructor(chunks: number) {
    this.#byChunk = wordLists(chunks);
  }

  /** Takes the writes of one key, once they have their verdicts. */
  add(bucket: KeyBucket, group: readonly number[]): void {
    const writes = group.filter((write) => !isRejection(bucket.verdicts[write]));
    const isSuperseded = (write: number): boolean => fateOf(bucket.verdicts[write]) === Fate.superseded;
    if (!writes.some(isSuperseded) && !this.#mayClash(bucket, writes)) return;
    const hasOneElement = writes.every((write) => bucket.element(write) === bucket.element(writes[0]));
    for (const write of writes) this.#push(bucket, write, hasOneElement);
    this.#keys++;
  }

  /** Takes every write of a key, from its first. */
  addAll(bucket: KeyBucket, first: number, hasOneElement: boolean): void {
    for (let write = first; write !== NONE; write = bucket.next(write)) this.#push(bucket, write, hasOneElement);
    this.#keys++;
  }

  /** Beside the resolve's own work file. */
  async write(store: ObjectStore, output: string, limits: HostLimits): Promise<RepeatCounts> {
    const lists = this.#byChunk.map((list) => list.toBuffer());
    if (this.#keys > 0) await writeSections(store, `${output}.repeats`, lists);
    return { keys: this.#keys, chunks: chunksWithAny(lists, limits), bytes: sumOf(lists, ({ length }) => length) };
  }

  #push(bucket: KeyBucket, write: number, hasOneElement: boolean): void {
    const list = this.#byChunk[bucket.chunk(write)];
    const words = list.reserve(WORDS);
    const flags = (bucket.heldAs(write) === undefined ? 0 : HELD) | (hasOneElement ? ONE_ELEMENT : 0);
    words[list.length++] = bucket.row(write);
    words[list.length++] = (bucket.writeIndex(write) << 1) | flags;
    words[list.length++] = this.#keys;
  }

  /** Whether one edge is written twice, or several rows give one id several tags. */
  #mayClash(bucket: KeyBucket, writes: readonly number[]): boolean {
    const elements = new Set(writes.map((write) => bucket.element(write))).size;
    if (bucket.isEdge) return elements < writes.length;
    const [first, last] = [writes[0], writes[writes.length - 1]];
    return elements > 1 && (bucket.chunk(first) !== bucket.chunk(last) || bucket.row(first) !== bucket.row(last));
  }
}

/** After its partition, a link has a listed write's last two words, and where the link before it ends. */
const [PARTITION, PLACE, KEY, BEFORE] = [-4, -3, -2, -1];

/** The listed writes of one chunk, from all partitions. Each is known by where its link ends, as a chunk may have very many. */
export class ChunkRepeats {
  /** For each row, its last write or else zero. It may end before the rows that have none. */
  heads: Int32Array = new Int32Array(0);
  /** Some key has writes of several tags or edge types. */
  hasMixed = false;
  readonly #links = new WordList();

  /** Takes the chunk's section of a partition's list. */
  add(partition: number, words: Int32Array): void {
    const links = this.#links.reserve((words.length / WORDS) * -PARTITION);
    let end = this.#links.length;
    for (let at = 0; at < words.length; at += WORDS) {
      const row = words[at];
      if (row >= this.heads.length) this.heads = withRoomFor(row, this.heads);
      end -= PARTITION;
      links[end + PARTITION] = partition;
      links[end + PLACE] = words[at + 1];
      links[end + KEY] = words[at + 2];
      links[end + BEFORE] = this.heads[row];
      this.heads[row] = end;
      this.hasMixed ||= (words[at + 1] & ONE_ELEMENT) === 0;
    }
    this.#links.length = end;
  }

  /** Those that have any, in rising order. */
  rows(): number[] {
    const rows: number[] = [];
    for (let row = 0; row < this.heads.length; row++) if (this.heads[row] !== 0) rows.push(row);
    return rows;
  }

  /** Zero if the write is not listed. Its row must be. */
  find(row: number, writeIndex: number): number {
    let write = this.heads[row];
    while (write > 0 && this.writeIndex(write) !== writeIndex) write = this.#links.words[write + BEFORE];
    return write;
  }

  partition(write: number): number {
    return this.#links.words[write + PARTITION];
  }

  /** Numbers the repeated keys of its partition. */
  key(write: number): number {
    return this.#links.words[write + KEY];
  }

  writeIndex(write: number): number {
    return (this.#links.words[write + PLACE] & ~ONE_ELEMENT) >> 1;
  }

  /** It is a repair's, and something newer keeps it from being sent. */
  isHeld(write: number): boolean {
    return (this.#links.words[write + PLACE] & HELD) !== 0;
  }

  isMixed(write: number): boolean {
    return (this.#links.words[write + PLACE] & ONE_ELEMENT) === 0;
  }
}
