export * from '../../../base/assembly/memory';

/** The first `count` of the eight bytes at an address, where `count` is 1 or more. */
export function leadingBytes(at: i32, count: i32): u64 {
  return load<u64>(at) & (u64.MAX_VALUE >> u64(64 - (min(count, 8) << 3)));
}

/** Equal cells have equal prints. program-image.ts computes the same. */
export function fingerprint(start: i32, length: i32): i32 {
  return length === 0 ? 0 : (i32(leadingBytes(start, min(length, 3))) << 7) | (length & 127);
}

/** Whether two runs of bytes, each this long, are equal. */
export function isSame(start: i32, other: i32, length: i32): bool {
  for (let done = 0; done < length; done += 16) {
    const differing = i8x16.bitmask(i8x16.ne(v128.load(start + done), v128.load(other + done)));
    if (differing !== 0) return done + ctz(differing) >= length;
  }
  return true;
}

export function countOf(list: i32): i32 {
  return load<i32>(list);
}

export function itemOf(list: i32, at: i32): i32 {
  return load<i32>(list + (at << 2), 4);
}

/** A text is a count, and then its bytes. */
export function bytesOf(text: i32): i32 {
  return text + 4;
}
