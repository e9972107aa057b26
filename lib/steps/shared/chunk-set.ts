import type { HostLimits } from '../../engine/state.ts';

/**
 * Chunk positions as the bits of a hexadecimal number, so that thousands fit in a ledger item. In a job with more
 * chunks than a set may have bits, a prefix such as `4x` says that each bit stands for that many neighbours. Such a
 * set holds more than it was given, which costs only tasks that find nothing to do.
 */
export type ChunkSet = string;

export const NO_CHUNKS: ChunkSet = '0';

type SetLimit = Pick<HostLimits, 'chunkSetBits'>;

/** `chunks` is how many the job has. */
export function chunkSet(members: Iterable<number>, chunks: number, { chunkSetBits = Infinity }: SetLimit): ChunkSet {
  const stride = Math.max(1, Math.ceil(chunks / chunkSetBits));
  const digits = new Uint8Array(Math.ceil(chunks / stride / 4));
  for (const member of members) {
    const bit = Math.floor(member / stride);
    digits[bit >> 2] |= 1 << (bit & 3);
  }
  const hex = Array.from(digits.reverse(), (digit) => digit.toString(16)).join('');
  return spell(stride, BigInt(`0x0${hex}`));
}

/** Takes a list for each of the job's chunks. */
export function chunksWithAny(lists: readonly { readonly length: number }[], limit: SetLimit): ChunkSet {
  return chunkSet(
    [...lists.keys()].filter((chunk) => lists[chunk].length > 0),
    lists.length,
    limit,
  );
}

/** They are of one job. */
export function unionOf(sets: readonly ChunkSet[]): ChunkSet {
  const distinct = [...new Set(sets)].filter((set) => !isEmpty(set));
  const bits = distinct.reduce((all, set) => all | BigInt(`0x${set.slice(set.indexOf('x') + 1)}`), 0n);
  return spell(strideOf(distinct[0] ?? NO_CHUNKS), bits);
}

export function isEmpty(set: ChunkSet): boolean {
  return set === NO_CHUNKS;
}

export function hasChunk(set: ChunkSet, member: number): boolean {
  const bit = Math.floor(member / strideOf(set));
  const at = set.length - 1 - (bit >> 2);
  return at > set.indexOf('x') && (Number.parseInt(set[at], 16) & (1 << (bit & 3))) !== 0;
}

function strideOf(set: ChunkSet): number {
  return set.includes('x') ? Number.parseInt(set.slice(0, set.indexOf('x')), 10) : 1;
}

function spell(stride: number, bits: bigint): ChunkSet {
  return (stride > 1 && bits > 0n ? `${stride}x` : '') + bits.toString(16);
}
