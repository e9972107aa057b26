// The memory of the WebAssembly picker, as both sides see it. Records are made of 32-bit words.
// Both compilers read this file, so it holds plain numbers only.

export const MAX_COLUMNS = 2000;
export const MAX_KEYS = 4096;
export const SPELLING_BYTES = 256 * 1024;
export const INPUT_BYTES = 256 * 1024;
export const OUTPUT_BYTES = 1024 * 1024;
/** Vectors are read and written past the end of a value. */
export const SLACK_BYTES = 64;

/** A key of one object, with its quotes. The keys of an object are a ring. */
export const KEY_SPELLING = 0;
export const KEY_LENGTH = 1;
export const KEY_SIBLING = 2;
/** The key that followed it last time. */
export const KEY_FOLLOWER = 3;
/** The address of its column, or 0. */
export const KEY_COLUMN = 4;
/** Where columns lie inside its value: a key of no length, which heads the ring of that object. Else 0. */
export const KEY_INNER = 5;
export const KEY_WORDS = 6;

export const COLUMN_WATCHES_STRINGS = 0;
/** Where this row has its value, or 0. */
export const COLUMN_START = 1;
export const COLUMN_END = 2;
export const COLUMN_IS_PLAIN = 3;
export const COLUMN_WATCHES_FRACTIONS = 4;
export const COLUMN_WORDS = 5;

/** What a call takes, and what it leaves. */
export const CALL_COLUMNS = 0;
export const CALL_MAX_ROW_BYTES = 1;
export const CALL_TAKES_OBJECTS = 2;
export const CALL_ROWS = 3;
export const CALL_WRITTEN = 4;
export const CALL_WORDS = 5;

export const CALL = 1024;
export const COLUMNS = CALL + 4 * CALL_WORDS;
export const KEYS = COLUMNS + 4 * COLUMN_WORDS * MAX_COLUMNS;
export const SPELLINGS = KEYS + 4 * KEY_WORDS * MAX_KEYS;
export const INPUT = SPELLINGS + SPELLING_BYTES + SLACK_BYTES;
export const OUTPUT = INPUT + INPUT_BYTES + SLACK_BYTES;
export const MEMORY_BYTES = OUTPUT + OUTPUT_BYTES + SLACK_BYTES;
