import * as L from '../layout';
import { afterKey, afterVarint, hashInBucket, isSameKey, varintAt } from './key-bytes';
import { byte, putByte, setWord, word } from './memory';

// `spans` has the start and the end of one section in each chunk. A table's slots hold a hash and an entry's address.

const ENTRY_BYTES = L.ENTRY_WORDS * 4;

/** Unpacks the records of writes into entries, and returns their number. */
export function readEntries(spans: i32, chunks: i32, entries: i32): i32 {
  let entry = entries;
  for (let chunk = 0; chunk < chunks; chunk++) {
    const end = word(spans, 2 * chunk + 1);
    let row = 0;
    let place = 0;
    for (let at = word(spans, 2 * chunk); at < end; entry += ENTRY_BYTES) {
      const flags = byte(at++);
      if (flags & L.HAS_PLACE) {
        place = varintAt(at);
        at = afterVarint(at);
      }
      row += inline.always(varintAt(at));
      at = inline.always(afterVarint(at));
      setWord(entry, L.ENTRY_CHUNK, chunk);
      setWord(entry, L.ENTRY_ROW, row);
      setWord(entry, L.ENTRY_TRAITS, (place << L.FLAG_BITS) | (flags & (L.HAS_PLACE - 1)));
      setWord(entry, L.ENTRY_KEY, at);
      at = inline.always(afterKey(at));
      const op = flags & L.OP_MASK;
      if (op === L.OP_UPDATE || op === L.OP_UPSERT) at = afterKey(at);
    }
  }
  return (entry - entries) / ENTRY_BYTES;
}

/** The slot that has this key or, if none does, where it belongs. Hashes find the place, and exact keys decide. */
function slotOf(key: i32, end: i32, hash: i32, table: i32, slots: i32): i32 {
  let slot = table + ((hash & (slots - 1)) << 3);
  for (let step = 1; word(slot, 1) !== 0; step++) {
    if (word(slot, 0) === hash && inline.always(isSameKey(key, end, word(word(slot, 1), L.ENTRY_KEY)))) break;
    slot = table + (((hash + step) & (slots - 1)) << 3);
  }
  return slot;
}

/** Chains the entries of each key. The table is empty, and its size a power of two above their number. */
export function linkEntries(entries: i32, count: i32, table: i32, slots: i32): void {
  for (let write = 0; write < count; write++) {
    const entry = entries + write * ENTRY_BYTES;
    const key = word(entry, L.ENTRY_KEY);
    const end = inline.always(afterKey(key));
    const hash = inline.always(hashInBucket(key, end));
    const slot = inline.always(slotOf(key, end, hash, table, slots));
    const first = word(slot, 1);
    setWord(entry, L.ENTRY_NEXT, -1);
    setWord(entry, L.ENTRY_LAST, first === 0 ? write : -1);
    if (first === 0) {
      setWord(slot, 0, hash);
      setWord(slot, 1, entry);
    } else {
      setWord(entries + word(first, L.ENTRY_LAST) * ENTRY_BYTES, L.ENTRY_NEXT, write);
      setWord(first, L.ENTRY_LAST, write);
    }
  }
}

/**
 * Counts the ids that are not among the keys, or whose key may vanish, and makes an entry of each while `capacity`
 * lasts. In place of a row it has the first write of that key, or -1.
 */
export function findDoubts(
  spans: i32,
  chunks: i32,
  entries: i32,
  table: i32,
  slots: i32,
  doubts: i32,
  capacity: i32,
): i32 {
  let count = 0;
  for (let chunk = 0; chunk < chunks; chunk++) {
    const sectionEnd = word(spans, 2 * chunk + 1);
    for (let key = word(spans, 2 * chunk), end = 0; key < sectionEnd; key = end) {
      end = inline.always(afterKey(key));
      const first = inline.always(entryOf(key, end, table, slots));
      if ((first !== 0 && (word(first, L.ENTRY_TRAITS) & L.MAY_VANISH) === 0) || count++ >= capacity) continue;
      const doubt = doubts + (count - 1) * ENTRY_BYTES;
      setWord(doubt, L.ENTRY_CHUNK, chunk);
      setWord(doubt, L.ENTRY_KEY, key);
      setWord(doubt, L.ENTRY_ROW, first === 0 ? -1 : (first - entries) / ENTRY_BYTES);
    }
  }
  return count;
}

/** The first entry of a key, or 0. */
function entryOf(key: i32, end: i32, table: i32, slots: i32): i32 {
  return word(inline.always(slotOf(key, end, inline.always(hashInBucket(key, end)), table, slots)), 1);
}

/** Flags, in place, the record of each edge that names an id of the table, unless it is deleted. */
export function markOrphans(records: i32, recordsEnd: i32, table: i32, slots: i32): void {
  for (let at = records; at < recordsEnd; ) {
    const head = at++;
    let flags = byte(head);
    if (flags & L.HAS_PLACE) at = afterVarint(at);
    const key = inline.always(afterVarint(at));
    const op = flags & L.OP_MASK;
    at = inline.always(afterKey(key));
    if (op === L.OP_UPDATE || op === L.OP_UPSERT) at = afterKey(at);
    if (op >= L.OP_DELETE) continue;
    const source = inline.always(afterVarint(key));
    const destination = inline.always(afterKey(source));
    if (inline.always(entryOf(source, destination, table, slots))) flags |= L.SOURCE_MISSING;
    if (inline.always(entryOf(destination, inline.always(afterKey(destination)), table, slots)))
      flags |= L.DESTINATION_MISSING;
    putByte(head, flags);
  }
}
