// The records that the kernel and its callers share. Each is a row of 32-bit words, and these name their positions.
// Both compilers read this file, so it holds plain numbers only.

/** The kernel reads and writes whole vectors, so every area has this much room after it. */
export const SLACK_BYTES = 64;

/** A write that was just converted. The first six are addresses in its nGQL, and a merge's column mask follows that. */
export const WRITE_START = 0;
export const WRITE_SOURCE_END = 1;
/** 0 for a vertex. */
export const WRITE_DESTINATION_END = 2;
export const WRITE_KEY_END = 3;
export const WRITE_END = 4;
export const WRITE_MASK_END = 5;
export const WRITE_ROW = 6;
export const WRITE_TRAITS = 7;
export const WRITE_STATEMENT_KIND = 8;
export const WRITE_WORDS = 9;

/** A write that waits to be sent. Its nGQL follows, of this length, and the next record starts at the next whole word. */
export const KEPT_LENGTH = 0;
export const KEPT_ROW = 1;
export const KEPT_STATEMENT_KIND = 2;
/** Its write index and, above that, its group. Writes of one group touch the same storage partitions. */
export const KEPT_PLACE = 3;
export const KEPT_WORDS = 4;
export const GROUP_SHIFT = 12;

/** One section of a chunk's keys, while it is gathered. */
export const SECTION_CURSOR = 0;
export const SECTION_LIMIT = 1;
export const SECTION_LAST_ROW = 2;
export const SECTION_LAST_PLACE = 3;
export const SECTION_FIRST_BLOCK = 4;
export const SECTION_LAST_BLOCK = 5;
export const SECTION_WORDS = 6;
/** No power of two, or the ends of all sections would compete for the same lines of the cache. */
export const SECTION_BLOCK_BYTES = 448;
/** Few enough to stay in a core's nearest caches, which counts for more than the repeats that more would catch. */
export const RECENT_ENDPOINTS = 4096;

/** A write as Resolve sees it. */
export const ENTRY_CHUNK = 0;
export const ENTRY_ROW = 1;
export const ENTRY_TRAITS = 2;
export const ENTRY_KEY = 3;
/** The next write of its key, or -1. */
export const ENTRY_NEXT = 4;
/** The last write of its key if this is the first, and else -1. */
export const ENTRY_LAST = 5;
export const ENTRY_WORDS = 6;

/** Traits hold the op and flags in these low bits, and above them the write's place: its write index and element. */
export const FLAG_BITS = 7;
export const OP_MASK = 7;
export const OP_UPDATE = 3;
export const OP_UPSERT = 4;
/** This and higher ops delete. */
export const OP_DELETE = 5;
/** A verdict has these two as well. */
export const SOURCE_MISSING = 1 << 3;
export const DESTINATION_MISSING = 1 << 4;
/** Set in the traits of a key's first write where the job may leave the key with no tag. */
export const MAY_VANISH = 1 << 31;

/** In a stored record's flags: its place follows, as it differs from that of the record before. */
export const HAS_PLACE = 0x80;
