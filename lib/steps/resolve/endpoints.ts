import type { ByteWriter } from '../../base/byte-writer.ts';
import { type IdGroups, NONE } from '../../convert/keys/id-groups.ts';
import type { KeyBucket } from '../../convert/keys/key-bucket.ts';
import { afterKey, literalAt } from '../../convert/keys/stored-key.ts';
import type { EndpointQuestion, Existence } from './existence.ts';

/** By its first write, each vertex that the job writes to but gives no tag, with the tags that it takes from it. */
export type Vanishing = Map<number, readonly string[] | 'all'>;

const NO_TAGS: readonly string[] = [];

/** Adds to each chunk's list the endpoints that it names and that neither the job nor the graph has. */
export async function findMissingEndpoints(
  bucket: KeyBucket,
  vanishing: Vanishing,
  existence: Existence,
  missingByChunk: readonly ByteWriter[],
): Promise<void> {
  const doubts = bucket.doubts(vanishing.keys());
  const firsts = doubts.firsts();
  const asked = firsts.filter((first) => vanishing.get(doubts.write(first)) !== 'all');
  const answers = await existence.ofEndpoints(asked.map((first) => questionOf(doubts, first, vanishing)));
  for (const [at, first] of asked.entries()) if (!answers[at]) addMissing(doubts, first, missingByChunk);
  if (asked.length === firsts.length) return;
  for (const first of firsts)
    if (vanishing.get(doubts.write(first)) === 'all') addMissing(doubts, first, missingByChunk);
}

function questionOf(doubts: IdGroups, first: number, vanishing: Vanishing): EndpointQuestion {
  const lost = vanishing.get(doubts.write(first)) as readonly string[] | undefined;
  return { id: literalAt(doubts.bytes, doubts.id(first)), lost: lost ?? NO_TAGS };
}

function addMissing(doubts: IdGroups, first: number, missingByChunk: readonly ByteWriter[]): void {
  const start = doubts.id(first);
  const end = afterKey(doubts.bytes, start);
  for (let mention = first, chunk = NONE; mention !== NONE; mention = doubts.next(mention)) {
    if (doubts.list(mention) === chunk) continue;
    chunk = doubts.list(mention);
    missingByChunk[chunk].copy(doubts.bytes, start, end);
  }
}
