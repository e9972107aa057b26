import { ByteWriter } from '../../base/byte-writer.ts';
import { sumOf } from '../../base/counts.ts';
import type { ObjectStore } from '../../base/object-store.ts';
import { type WordList, wordLists } from '../../base/word-list.ts';
import type { KeyBucket } from '../../convert/keys/key-bucket.ts';
import { afterKey, bodyOf, hashOfId, idTextAt } from '../../convert/keys/stored-key.ts';
import { isRejection, ORPHAN_FLAGS, roundOf, VERDICT_BITS, VerdictFlag } from '../../convert/verdict.ts';
import type { HostLimits } from '../../engine/state.ts';
import type { Results } from '../../engine/task.ts';
import type { DuplicateId } from '../../report/report.ts';
import type { Plan } from '../plan.ts';
import { chunkSet, chunksWithAny, NO_CHUNKS } from '../shared/chunk-set.ts';
import { writeSections } from '../shared/work-files.ts';
import { RepeatList } from './repeat-list.ts';
import { writeRankedList } from './resolved-file.ts';

/** What resolving a partition turns up, gathered for its work file. */
export class ResolveOutput {
  /** Only the first pass lists them. */
  readonly repeats: RepeatList | undefined;
  /** After vertices, the missing ids that each chunk names. */
  readonly missingByChunk: readonly ByteWriter[];
  /** After edges, the missing ids of every orphan. */
  readonly #missingByBucket: readonly ByteWriter[];
  /** Pairs of words: a row, then a write index and its verdict. */
  readonly #verdicts: readonly WordList[];
  readonly #laterRounds: Set<number>[] = [];
  readonly #duplicates: DuplicateId[] = [];
  readonly #elements: Plan['schema']['elements'];
  #faults = 0;
  #orphans = 0;

  constructor(isEdge: boolean, isFirstPass: boolean, chunks: number, { buckets, schema }: Plan) {
    this.#elements = schema.elements;
    this.#verdicts = wordLists(chunks);
    this.repeats = isFirstPass ? new RepeatList(chunks) : undefined;
    this.missingByChunk = Array.from({ length: isEdge ? 0 : chunks }, () => new ByteWriter(0));
    this.#missingByBucket = Array.from({ length: isEdge ? buckets : 0 }, () => new ByteWriter(0));
  }

  addVerdict(bucket: KeyBucket, write: number, verdict: number): void {
    if (verdict === 0) return;
    const chunk = bucket.chunk(write);
    this.#verdicts[chunk].push(bucket.row(write));
    this.#verdicts[chunk].push((bucket.writeIndex(write) << VERDICT_BITS) | verdict);
    if (roundOf(verdict) > 0) this.#addToRound(roundOf(verdict), chunk);
    if (isRejection(verdict) || verdict & ORPHAN_FLAGS) this.#faults++;
    if (verdict & ORPHAN_FLAGS) this.#addOrphan(bucket.bytes, bucket.key(write), verdict);
  }

  /** `count` rows give the id of this write one tag. */
  addDuplicate(bucket: KeyBucket, write: number, element: number, count: number): void {
    this.#duplicates.push({ id: idTextAt(bucket.bytes, bucket.key(write)), tag: this.#elements[element].name, count });
  }

  async write(store: ObjectStore, output: string, facts: Buffer, limits: HostLimits): Promise<Results['resolve']> {
    const missing = [...this.missingByChunk, ...this.#missingByBucket].map((list) => list.view());
    const ranked = await writeRankedList(store, output, [this.#duplicates]);
    const verdicts = this.#verdicts.map((list) => list.toBuffer());
    await writeSections(store, output, [facts, ranked, ...verdicts, ...missing]);
    const sizeOf = (sections: readonly Buffer[]): number => sumOf(sections, ({ length }) => length);
    return {
      output,
      bytes: { verdicts: sizeOf(verdicts), missing: sizeOf(missing) },
      touched: chunksWithAny(verdicts, limits),
      laterRounds: this.#laterRounds.map((chunks) => chunkSet(chunks, verdicts.length, limits)),
      missing: chunksWithAny(this.missingByChunk, limits),
      duplicates: sumOf(this.#duplicates, ({ count }) => count - 1),
      faults: this.#faults,
      orphans: this.#orphans,
      repeats: (await this.repeats?.write(store, output, limits)) ?? { keys: 0, chunks: NO_CHUNKS },
    };
  }

  #addToRound(round: number, chunk: number): void {
    while (this.#laterRounds.length < round) this.#laterRounds.push(new Set());
    this.#laterRounds[round - 1].add(chunk);
  }

  #addOrphan(bytes: Buffer, key: number, verdict: number): void {
    this.#orphans++;
    const source = bodyOf(bytes, key);
    const destination = afterKey(bytes, source);
    if (verdict & VerdictFlag.sourceMissing) this.#addMissing(bytes, source);
    if (verdict & VerdictFlag.destinationMissing && !isLoop(bytes, source, destination))
      this.#addMissing(bytes, destination);
  }

  #addMissing(bytes: Buffer, id: number): void {
    this.#missingByBucket[hashOfId(bytes, id) % this.#missingByBucket.length].copy(bytes, id, afterKey(bytes, id));
  }
}

/** An id starts with its length, and the destination follows the source. */
function isLoop(bytes: Buffer, source: number, destination: number): boolean {
  for (let at = source; at < destination; at++) if (bytes[at] !== bytes[destination + at - source]) return false;
  return true;
}
