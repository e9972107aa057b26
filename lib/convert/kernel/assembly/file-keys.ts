import * as L from '../layout';
import {
  afterKey,
  finishHash,
  hashKey,
  isSameKey,
  LONG_ID,
  mixHash,
  putId,
  putVarint,
  shortId,
  shortLength,
} from './key-bytes';
import { copy, putByte, setWord, word } from './memory';
import { allocateFrom, freeAt, roomIn } from './sections';

// Most ids fit in a register, and are hashed there: a load of bytes that were just stored in pieces stalls the core.

/** A record's flags, its place, its gap in rows, and the heads of its key and its mask. */
const MAX_HEAD_BYTES = 20;

let sections = 0;
let buckets = 0;
let recent = 0;

function bucketOf(hash: i32): i32 {
  return ((hash >>> 16) * buckets) >>> 16;
}

function sectionAt(section: i32): i32 {
  return sections + section * L.SECTION_WORDS * 4;
}

/**
 * Files the keys of some writes in their sections, whose new blocks go at `free`, and returns the end of those.
 * `recentTable` is 0 to leave endpoints out, and `scratch` holds any one key.
 */
export function fileKeys(
  writes: i32,
  writesEnd: i32,
  free: i32,
  sectionTable: i32,
  bucketCount: i32,
  recentTable: i32,
  scratch: i32,
): i32 {
  allocateFrom(free);
  sections = sectionTable;
  buckets = bucketCount;
  recent = recentTable;
  for (let write = writes; write < writesEnd; write += L.WRITE_WORDS * 4) {
    const sourceEnd = word(write, L.WRITE_SOURCE_END);
    const destinationEnd = word(write, L.WRITE_DESTINATION_END);
    const source = inline.always(shortId(word(write, L.WRITE_START), sourceEnd));
    if (destinationEnd === 0) {
      if (source === LONG_ID) fileAnyKey(write, scratch);
      else fileShortVertex(write, source);
      continue;
    }
    const destination = inline.always(shortId(sourceEnd + 2, destinationEnd));
    if (source === LONG_ID || destination === LONG_ID || word(write, L.WRITE_KEY_END) > destinationEnd)
      fileAnyKey(write, scratch);
    else inline.always(fileShortEdge(write, source, destination));
    if (recentTable === 0 || (word(write, L.WRITE_TRAITS) & L.OP_MASK) >= L.OP_DELETE) continue;
    if (source === LONG_ID) fileLongEndpoint(scratch, afterKey(scratch));
    else inline.always(fileShortEndpoint(source));
    if (destination === LONG_ID) fileLongEndpoint(afterKey(scratch), afterKey(afterKey(scratch)));
    else inline.always(fileShortEndpoint(destination));
  }
  return freeAt;
}

function fileShortVertex(write: i32, id: u64): void {
  const section = sectionAt(2 * bucketOf(finishHash(mixHash(0, id))));
  const out = inline.always(openRecord(write, section, 8));
  store<u64>(out, id);
  inline.always(closeRecord(write, section, out + shortLength(id)));
}

function fileShortEdge(write: i32, source: u64, destination: u64): void {
  const sourceBits = u64(shortLength(source) << 3);
  const length = shortLength(source) + shortLength(destination);
  const low = source | ((destination << (sourceBits - 1)) << 1);
  const high = destination >> (64 - sourceBits);
  const hash = mixHash(0, low);
  const section = sectionAt(2 * buckets + bucketOf(finishHash(length > 8 ? mixHash(hash, high) : hash)));
  const out = putByte(inline.always(openRecord(write, section, 16)), length << 1);
  store<u64>(out, low);
  store<u64>(out, high, 8);
  inline.always(closeRecord(write, section, out + length));
}

/** Leaves the key's parts at `ids`. */
function fileAnyKey(write: i32, ids: i32): void {
  const sourceEnd = word(write, L.WRITE_SOURCE_END);
  const destinationEnd = word(write, L.WRITE_DESTINATION_END);
  const keyEnd = word(write, L.WRITE_KEY_END);
  const isEdge = destinationEnd !== 0;
  let end = inline.always(putId(word(write, L.WRITE_START), sourceEnd, ids));
  if (isEdge) end = inline.always(putId(sourceEnd + 2, destinationEnd, end));
  if (isEdge && keyEnd > destinationEnd) end = putId(destinationEnd + 1, keyEnd, end);
  const bucket = bucketOf(inline.always(hashKey(ids, end)));
  const section = sectionAt(isEdge ? 2 * buckets + bucket : 2 * bucket);
  let out = inline.always(openRecord(write, section, end - ids));
  if (isEdge) out = inline.always(putVarint(out, (end - ids) << 1));
  inline.always(closeRecord(write, section, inline.always(copy(ids, end - ids, out))));
}

/** Writes what comes before a record's key, and returns its end. */
function openRecord(write: i32, section: i32, keyBytes: i32): i32 {
  const maskBytes = word(write, L.WRITE_MASK_END) - word(write, L.WRITE_END);
  const traits = word(write, L.WRITE_TRAITS);
  const place = traits >>> L.FLAG_BITS;
  const hasPlace = place !== word(section, L.SECTION_LAST_PLACE);
  let out = inline.always(roomIn(section, MAX_HEAD_BYTES + keyBytes + maskBytes));
  out = putByte(out, (traits & (L.HAS_PLACE - 1)) | (hasPlace ? L.HAS_PLACE : 0));
  if (hasPlace) out = putVarint(out, place);
  const gap = word(write, L.WRITE_ROW) - word(section, L.SECTION_LAST_ROW);
  setWord(section, L.SECTION_LAST_PLACE, place);
  setWord(section, L.SECTION_LAST_ROW, word(write, L.WRITE_ROW));
  if (gap >= 1 << 14) return putVarint(out, gap);
  // Gaps of one byte and of two are about as likely, so a branch would be guessed wrong.
  const isLong = i32(gap > 0x7f);
  store<u16>(out, (gap & 0x7f) | (isLong << 7) | ((gap >> 7) << 8));
  return out + 1 + isLong;
}

function closeRecord(write: i32, section: i32, keyEnd: i32): void {
  let end = keyEnd;
  const op = word(write, L.WRITE_TRAITS) & L.OP_MASK;
  if (op === L.OP_UPDATE || op === L.OP_UPSERT) {
    const maskBytes = word(write, L.WRITE_MASK_END) - word(write, L.WRITE_END);
    end = copy(word(write, L.WRITE_END), maskBytes, putVarint(end, maskBytes << 1));
  }
  setWord(section, L.SECTION_CURSOR, end);
}

// An endpoint that is filed twice does no harm, so a small cache that catches the frequent ones will do. A slot has a
// short id with its bits flipped, which sets bit 7, or else a hash without that bit and the address of a long id.

function fileShortEndpoint(id: u64): void {
  const hash = finishHash(mixHash(0, id));
  const seen = recent + (hash & (L.RECENT_ENDPOINTS - 1)) * 8;
  const section = sectionAt(2 * bucketOf(hash) + 1);
  const isNew = i32(load<u64>(seen) !== ~id);
  const out = inline.always(roomIn(section, 8));
  store<u64>(out, id);
  setWord(section, L.SECTION_CURSOR, out + (shortLength(id) & -isNew));
  store<u64>(seen, ~id);
}

function fileLongEndpoint(start: i32, end: i32): void {
  const hash = inline.always(hashKey(start, end));
  const seen = recent + (hash & (L.RECENT_ENDPOINTS - 1)) * 8;
  if (word(seen, 0) === (hash & ~0x80) && word(seen, 1) !== 0 && isSameKey(start, end, word(seen, 1))) return;
  const section = sectionAt(2 * bucketOf(hash) + 1);
  const out = inline.always(roomIn(section, end - start));
  setWord(seen, 0, hash & ~0x80);
  setWord(seen, 1, out);
  setWord(section, L.SECTION_CURSOR, inline.always(copy(start, end - start, out)));
}
