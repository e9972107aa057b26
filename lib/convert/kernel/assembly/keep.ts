import * as L from '../layout';
import { parseLiteral } from './digits';
import { byte, QUOTE, setWord, word } from './memory';
import { murmur } from './murmur';

/** Only decides which rows travel together, so a literal with escapes may get any answer. */
function partitionClass(start: i32, end: i32, partitions: i32, classes: i32): i32 {
  let id: u64;
  if (byte(start) !== QUOTE) id = inline.always(parseLiteral(start, end));
  // The server takes a string of eight bytes for an integer.
  else id = end - start === 10 ? load<u64>(start + 1) : murmur(start + 1, end - 1);
  const partition = id >> 32 === 0 ? i32(u32(id) % u32(partitions)) : i32(id % u64(partitions));
  return partition < classes ? partition : partition % classes;
}

/**
 * Keeps the writes of one kind, and returns the end of what is kept. Partitions are dealt into `classes`. A vertex's
 * group is its class. An edge is stored with each of its ends, so its group tells both classes, the lower first.
 */
export function keepWrites(writes: i32, writesEnd: i32, edges: bool, partitions: i32, classes: i32, kept: i32): i32 {
  let out = kept;
  for (let write = writes; write < writesEnd; write += L.WRITE_WORDS * 4) {
    const destinationEnd = word(write, L.WRITE_DESTINATION_END);
    if ((destinationEnd !== 0) !== edges) continue;
    const start = word(write, L.WRITE_START);
    const sourceEnd = word(write, L.WRITE_SOURCE_END);
    let group = inline.always(partitionClass(start, sourceEnd, partitions, classes));
    if (edges) {
      const other = inline.always(partitionClass(sourceEnd + 2, destinationEnd, partitions, classes));
      group = min(group, other) * classes + max(group, other);
    }
    const length = word(write, L.WRITE_END) - start;
    const writeIndex = (word(write, L.WRITE_TRAITS) >>> L.FLAG_BITS) & ((1 << L.GROUP_SHIFT) - 1);
    setWord(out, L.KEPT_LENGTH, length);
    setWord(out, L.KEPT_ROW, word(write, L.WRITE_ROW));
    setWord(out, L.KEPT_STATEMENT_KIND, word(write, L.WRITE_STATEMENT_KIND));
    setWord(out, L.KEPT_PLACE, (group << L.GROUP_SHIFT) | writeIndex);
    out = (inline.always(copyRow(start, length, out + L.KEPT_WORDS * 4)) + 3) & ~3;
  }
  return out;
}

/** Writes up to 48 bytes past the end, which it returns. A short row then takes no branch that depends on its length. */
export function copyRow(from: i32, length: i32, out: i32): i32 {
  let done = 0;
  do {
    v128.store(out + done, v128.load(from + done));
    v128.store(out + done, v128.load(from + done, 16), 16);
    v128.store(out + done, v128.load(from + done, 32), 32);
    done += 48;
  } while (done < length);
  return out + length;
}

/** A checksum that is the same however the words are cut up. It finds blocks that a disk lost or zeroed. */
export function sumWords(start: i32, end: i32): i32 {
  let sums = i32x4.splat(0);
  let at = start;
  for (; at + 64 <= end; at += 64) {
    const low = i32x4.add(v128.load(at), v128.load(at, 16));
    sums = i32x4.add(sums, i32x4.add(low, i32x4.add(v128.load(at, 32), v128.load(at, 48))));
  }
  let sum = i32x4.extract_lane(sums, 0) + i32x4.extract_lane(sums, 1);
  sum += i32x4.extract_lane(sums, 2) + i32x4.extract_lane(sums, 3);
  for (; at < end; at += 4) sum += load<i32>(at);
  return sum;
}
