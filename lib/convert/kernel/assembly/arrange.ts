import * as L from '../layout';
import { copyRow } from './keep';
import { setWord, word } from './memory';

// An order is a list of the addresses of kept writes.

const HEAD_BYTES = L.KEPT_WORDS * 4;
/** Records lie far apart, so this many are brought into the cache together, by a loop that waits for none of them. */
const FETCHED_WRITES = 128;

/** Lists the kept writes, and returns their statement kind if all have the same, or else -1. */
export function listKept(kept: i32, keptEnd: i32, order: i32): i32 {
  const kind = word(kept, L.KEPT_STATEMENT_KIND);
  let differences = 0;
  for (let write = kept, at = 0; write < keptEnd; write += (word(write, L.KEPT_LENGTH) + HEAD_BYTES + 3) & ~3) {
    setWord(order, at++, write);
    differences |= word(write, L.KEPT_STATEMENT_KIND) ^ kind;
  }
  return differences === 0 ? kind : -1;
}

/**
 * A stable counting sort by the bits of one word from `shift` up, whose values are below `values`. `ends` is left with
 * where each value ends.
 */
export function sortOrder(
  order: i32,
  count: i32,
  position: i32,
  shift: i32,
  values: i32,
  ends: i32,
  sorted: i32,
): void {
  memory.fill(ends, 0, (values + 1) << 2);
  for (let at = 0; at < count; at++) {
    const value = (word(word(order, at), position) >>> shift) + 1;
    setWord(ends, value, word(ends, value) + 1);
  }
  for (let value = 1; value < values; value++) setWord(ends, value, word(ends, value) + word(ends, value - 1));
  for (let at = 0; at < count; at++) {
    const write = word(order, at);
    const value = word(write, position) >>> shift;
    const place = word(ends, value);
    setWord(sorted, place, write);
    setWord(ends, value, place + 1);
  }
}

/** How many writes, from the first and at least one, fit in `maxBytes` if each grows by `overhead`. */
export function countFitting(order: i32, count: i32, overhead: i32, maxBytes: i32): i32 {
  let bytes = 0;
  for (let at = 0; at < count; at++) {
    bytes += word(word(order, at), L.KEPT_LENGTH) + overhead;
    if (bytes > maxBytes) return max(at, 1);
  }
  return count;
}

/** Joins the nGQL of as many writes as `countFitting` allows in one record at `out`, and returns their number. */
export function gatherText(order: i32, count: i32, maxBytes: i32, out: i32): i32 {
  let bytes = 0;
  for (let first = 0; first < count; first += FETCHED_WRITES) {
    const end = min(count, first + FETCHED_WRITES);
    let fetched = 0;
    for (let at = first; at < end; at++) fetched |= word(word(order, at), 0) | word(word(order, at), 15);
    // Stored only so that the loads are not optimized away.
    setWord(out, L.KEPT_ROW, fetched);
    for (let at = first; at < end; at++) {
      const length = word(word(order, at), L.KEPT_LENGTH);
      if (bytes + length > maxBytes && at > 0) {
        setWord(out, L.KEPT_LENGTH, bytes);
        return at;
      }
      inline.always(copyRow(word(order, at) + HEAD_BYTES, length, out + HEAD_BYTES + bytes));
      bytes += length;
    }
  }
  setWord(out, L.KEPT_LENGTH, bytes);
  return count;
}
