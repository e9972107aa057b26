/**
 * A key is its nGQL text, packed in words so that it is hashed, copied and compared four bytes at a time: its hash,
 * its length in bytes, then the bytes, padded with zeros.
 */
const HEAD_WORDS = 2;

const QUOTE = 0x22;
const BACKSLASH = 0x5c;
const MINUS = 0x2d;
const GREATER = 0x3e;
const AT = 0x40;

export class KeyPacker {
  words: Int32Array = new Int32Array(64);

  /** Packs the bytes at the start of `words`, and returns how many words that took. */
  pack(bytes: Buffer, start: number, end: number): number {
    const count = HEAD_WORDS + ((end - start + 3) >> 2);
    if (count > this.words.length) this.words = new Int32Array(count * 2);
    const words = this.words;
    let hash = end - start;
    for (let at = start, to = HEAD_WORDS; at < end; at += 4) {
      let word = bytes[at];
      if (at + 3 < end) word |= (bytes[at + 1] << 8) | (bytes[at + 2] << 16) | (bytes[at + 3] << 24);
      else for (let i = 1; at + i < end; i++) word |= bytes[at + i] << (8 * i);
      words[to++] = word;
      hash = Math.imul(hash ^ word, 0x9e3779b1);
      hash ^= hash >>> 15;
    }
    hash = Math.imul(hash, 0x85ebca6b);
    words[0] = hash ^ (hash >>> 13);
    words[1] = end - start;
    return count;
  }
}

/** The words taken by the key that starts at `at`. */
export function keySize(words: Int32Array, at: number): number {
  return HEAD_WORDS + ((words[at + 1] + 3) >> 2);
}

export function sameKey(a: Int32Array, aAt: number, b: Int32Array, bAt: number): boolean {
  const size = keySize(a, aAt);
  for (let i = 0; i < size; i++) if (a[aAt + i] !== b[bAt + i]) return false;
  return true;
}

/** A view of the key's text. */
export function keyBytes(words: Int32Array, at: number): Buffer {
  return Buffer.from(words.buffer, words.byteOffset + (at + HEAD_WORDS) * 4, words[at + 1]);
}

/** Takes the hash's high bits, which leaves the low ones to tell keys apart within a bucket. */
export function bucketOf(hash: number, buckets: number): number {
  return Math.imul(hash >>> 16, buckets) >>> 16;
}

/** Where the id that starts at `start` of an edge's key ends. The destination starts two bytes after the source. */
export function endOfId(key: Buffer, start: number): number {
  let at = start + 1;
  if (key[start] === QUOTE) {
    while (key[at] !== QUOTE) at += key[at] === BACKSLASH ? 2 : 1;
    return at + 1;
  }
  while (at < key.length && key[at] !== AT && !(key[at] === MINUS && key[at + 1] === GREATER)) at++;
  return at;
}
