import { keySize } from '../keys/packed-key.ts';
import { WordList } from '../keys/word-list.ts';
import type { Bucket } from './bucket.ts';
import type { Existence } from './existence.ts';

/** Keys that the job writes to but gives no tag, with the tags that it takes from them. */
export type Vanishing = Map<number, readonly string[] | 'all'>;

/** Adds to each chunk's list the endpoints that it names and that neither the job nor the graph has. */
export async function findMissingEndpoints(
  bucket: Bucket,
  endpointsByChunk: readonly Int32Array[],
  vanishing: Vanishing,
  existence: Existence,
  missingByChunk: readonly WordList[],
): Promise<void> {
  const doubts = doubtfulEndpoints(bucket, endpointsByChunk, vanishing);
  const doubtful = new Set<number>();
  for (let at = 0; at < doubts.length; at += 2) doubtful.add(doubts.words[at + 1]);

  const asked = [...doubtful].flatMap((key) => {
    const lost = vanishing.get(key) ?? [];
    return lost === 'all' ? [] : [{ key, id: bucket.keys.bytesOf(key), lost }];
  });
  const answers = await existence.ofEndpoints(asked);
  for (const [at, { key }] of asked.entries()) if (answers[at]) doubtful.delete(key);

  for (let at = 0; at < doubts.length; at += 2) {
    const key = doubts.words[at + 1];
    if (doubtful.has(key)) bucket.keys.copyTo(missingByChunk[doubts.words[at]], key);
  }
}

/** Pairs of a chunk and a key that the job does not itself leave in the graph. */
function doubtfulEndpoints(bucket: Bucket, endpointsByChunk: readonly Int32Array[], vanishing: Vanishing): WordList {
  const { keys, keyCount } = bucket;
  const doubts = new WordList();
  endpointsByChunk.forEach((words, chunk) => {
    for (let at = 0; at < words.length; at += keySize(words, at)) {
      const key = keys.intern(words, at);
      if (key < keyCount && (vanishing.size === 0 || !vanishing.has(key))) continue;
      doubts.push(chunk);
      doubts.push(key);
    }
  });
  return doubts;
}
