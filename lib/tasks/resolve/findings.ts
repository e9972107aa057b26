import { chunkSet } from '../../job/chunk-set.ts';
import type { DuplicateId } from '../../job/report.ts';
import { sumOf } from '../../job/steps.ts';
import type { Results } from '../../job/task.ts';
import { Fate, fateOf, isRejection, ORPHAN_FLAGS, roundOf, VERDICT_BITS, VerdictFlag } from '../../job/verdict.ts';
import type { ObjectStore } from '../../sources/object-store.ts';
import { bucketOf, endOfId, KeyPacker } from '../keys/packed-key.ts';
import { type WordList, wordLists } from '../keys/word-list.ts';
import { writeSections } from '../work-files.ts';
import type { Bucket } from './bucket.ts';
import { writeRankedList } from './resolved-file.ts';

/** What resolving a partition turns up, gathered for its work file. */
export class Findings {
  readonly duplicates: DuplicateId[] = [];
  /** After vertices, the missing ids that each chunk names. */
  readonly missingByChunk: readonly WordList[];
  /** After edges, the missing ids of every orphan. */
  readonly #missingByBucket: readonly WordList[];
  /** Pairs of words: a row, then a slot and its verdict. */
  readonly #verdicts: readonly WordList[];
  readonly #laterRounds: Set<number>[] = [];
  readonly #packer = new KeyPacker();
  #faults = 0;
  #orphans = 0;

  constructor(isEdge: boolean, chunks: number, buckets: number) {
    this.#verdicts = wordLists(chunks);
    this.missingByChunk = wordLists(isEdge ? 0 : chunks);
    this.#missingByBucket = wordLists(isEdge ? buckets : 0);
  }

  addVerdict(bucket: Bucket, key: number, write: number): void {
    const verdict = bucket.verdicts[write];
    if (verdict === 0) return;
    const chunk = bucket.chunk(write);
    this.#verdicts[chunk].push(bucket.row(write));
    this.#verdicts[chunk].push((bucket.slot(write) << VERDICT_BITS) | verdict);
    const round = fateOf(verdict) === Fate.send ? roundOf(verdict) : 0;
    while (this.#laterRounds.length < round) this.#laterRounds.push(new Set());
    if (round > 0) this.#laterRounds[round - 1].add(chunk);
    if (isRejection(verdict) || verdict & ORPHAN_FLAGS) this.#faults++;
    if (verdict & ORPHAN_FLAGS) this.#addOrphan(bucket.keys.bytesOf(key), verdict);
  }

  async write(store: ObjectStore, output: string, facts: Buffer): Promise<Results['resolve']> {
    const lists = [...this.#verdicts, ...this.missingByChunk, ...this.#missingByBucket];
    const ranked = await writeRankedList(store, output, this.duplicates);
    await writeSections(store, output, [facts, ranked, ...lists.map((list) => list.toBuffer())]);
    const filled = (byChunk: readonly WordList[]): string =>
      chunkSet([...byChunk.keys()].filter((chunk) => byChunk[chunk].length > 0));
    return {
      output,
      touched: filled(this.#verdicts),
      laterRounds: this.#laterRounds.map(chunkSet),
      missing: filled(this.missingByChunk),
      duplicates: sumOf(this.duplicates, ({ count }) => count - 1),
      faults: this.#faults,
      orphans: this.#orphans,
    };
  }

  #addOrphan(key: Buffer, verdict: number): void {
    this.#orphans++;
    const sourceEnd = endOfId(key, 0);
    const destinationEnd = endOfId(key, sourceEnd + 2);
    if (verdict & VerdictFlag.sourceMissing) this.#addMissing(key, 0, sourceEnd);
    const isLoop = key.compare(key, 0, sourceEnd, sourceEnd + 2, destinationEnd) === 0;
    if (verdict & VerdictFlag.destinationMissing && !isLoop) this.#addMissing(key, sourceEnd + 2, destinationEnd);
  }

  #addMissing(key: Buffer, start: number, end: number): void {
    const size = this.#packer.pack(key, start, end);
    const { words } = this.#packer;
    this.#missingByBucket[bucketOf(words[0], this.#missingByBucket.length)].append(words, 0, size);
  }
}
