import type { HostLimits } from '../../engine/state.ts';

/** The keys of this much input make a hash table that stays in a core's cache. */
const BUCKET_SOURCE_BYTES = 1024 * 1024;
/** Each chunk's file has sections for every bucket, so there are more than this only where one would outgrow a task. */
const MANY_BUCKETS = 4096;
/** The kernel chooses a bucket by 16 bits. */
const MAX_BUCKETS = 65_536;

/** A partition is a run of buckets, so there should be several buckets to a partition's worth of input. */
export function bucketCount(sourceBytes: number, { partitionBytes }: HostLimits): number {
  const wanted = Math.min(MANY_BUCKETS, sourceBytes / Math.min(BUCKET_SOURCE_BYTES, partitionBytes / 8));
  return Math.min(MAX_BUCKETS, 2 ** Math.ceil(Math.log2(Math.max(1, wanted, sourceBytes / partitionBytes))));
}
