import { NONE } from '../../convert/keys/id-groups.ts';
import type { KeyBucket } from '../../convert/keys/key-bucket.ts';
import { MAX_ELEMENTS } from '../../convert/keys/write-record.ts';
import { Fate, VerdictFlag } from '../../convert/verdict.ts';
import { Op } from '../../mapping/op.ts';
import type { ResolveOutput } from './resolve-output.ts';

/** For each tag or edge type of the key at hand: its last write, and how many of its writes count as duplicates. */
const lastWrites = new Int32Array(MAX_ELEMENTS);
const counted = new Int32Array(MAX_ELEMENTS);

/**
 * Resolves the keys that have only inserts which nothing holds back, as `planKey` would but with no object made, since
 * there can be millions. Returns the writes of each other key that needs a plan.
 */
export function resolvePlainInserts(bucket: KeyBucket, rejectOrphans: boolean, output: ResolveOutput): number[][] {
  const others: number[][] = [];
  for (let first = bucket.nextKey(0); first !== NONE; first = bucket.nextKey(first + 1)) {
    if (!arePlainInserts(bucket, first)) others.push(bucket.group(first));
    else if (rejectOrphans && bucket.orphanFlags(first) !== 0) rejectAll(bucket, first, output);
    else keepLast(bucket, first, output);
  }
  return others;
}

function arePlainInserts(bucket: KeyBucket, first: number): boolean {
  for (let write = first; write !== NONE; write = bucket.next(write)) {
    if (bucket.op(write) !== Op.insert || bucket.isRefusedOrHeld(write)) return false;
    lastWrites[bucket.element(write)] = write;
    counted[bucket.element(write)] = 0;
  }
  return true;
}

/** The writes of an edge's key all have the same ends. */
function rejectAll(bucket: KeyBucket, first: number, output: ResolveOutput): void {
  for (let write = first; write !== NONE; write = bucket.next(write))
    output.addVerdict(bucket, write, Fate.orphan | bucket.orphanFlags(write));
}

function keepLast(bucket: KeyBucket, first: number, output: ResolveOutput): void {
  let hasSuperseded = false;
  let hasOneElement = true;
  let hasOneRow = true;
  for (let write = first; write !== NONE; write = bucket.next(write)) {
    const element = bucket.element(write);
    const isLast = lastWrites[element] === write;
    const isDuplicate = bucket.countsAsDuplicate(write) && counted[element]++ > 0;
    const flags = bucket.orphanFlags(write);
    output.addVerdict(bucket, write, (isLast ? flags : Fate.superseded) | (isDuplicate ? VerdictFlag.duplicate : 0));
    if (isLast && counted[element] > 1) output.addDuplicate(bucket, write, element, counted[element]);
    hasSuperseded ||= !isLast;
    hasOneElement &&= element === bucket.element(first);
    hasOneRow &&= bucket.row(write) === bucket.row(first) && bucket.chunk(write) === bucket.chunk(first);
  }
  if (hasSuperseded || (!bucket.isEdge && !hasOneRow)) output.repeats?.addAll(bucket, first, hasOneElement);
}
