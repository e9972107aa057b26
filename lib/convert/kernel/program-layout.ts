// The records that tell the kernel how to convert rows, in the manner of layout.ts.

/** Where a conversion stands. Addresses move on as rows are converted. */
export const CURSOR_INPUT = 0;
export const CURSOR_INPUT_END = 1;
export const CURSOR_TEXT = 2;
export const CURSOR_TEXT_END = 3;
export const CURSOR_WRITES = 4;
export const CURSOR_WRITES_END = 5;
export const CURSOR_ROW = 6;
export const CURSOR_LINE = 7;
/** 1 if the input is known to be UTF-8. */
export const CURSOR_IS_UTF8 = 8;
export const CURSOR_WORDS = 9;

/** A program says how to convert plain rows: this head, then each mapping, followed by its fields. -1 is no byte. */
export const PROGRAM_DELIMITER = 0;
export const PROGRAM_QUOTE = 1;
export const PROGRAM_COMMENT = 2;
export const PROGRAM_HAS_BACKSLASH_ESCAPES = 3;
export const PROGRAM_MIN_CELLS = 4;
export const PROGRAM_MAX_CELLS = 5;
export const PROGRAM_MAX_ROW_BYTES = 6;
/** The `fingerprint` of the header's first name, or -1. */
export const PROGRAM_HEADER_PRINT = 7;
export const PROGRAM_MAPPINGS = 8;
/** The most nGQL that a row gives: this much, and the next word's worth for each of its bytes. */
export const PROGRAM_TEXT_PER_ROW = 9;
export const PROGRAM_TEXT_PER_BYTE = 10;
/** The column that the header's fingerprint is of. */
export const PROGRAM_HEADER_COLUMN = 11;
/** A bit for each column that must be empty. */
export const PROGRAM_UNNAMED = 12;
export const PROGRAM_MAX_LINES = 13;
export const PROGRAM_WORDS = 14;

/** The bits that make a fingerprint's letters small. */
export const PRINT_CASE = 0x202020 << 7;
export const MAX_CELLS = 2048;

export const MAPPING_TRAITS = 0;
export const MAPPING_STATEMENT_KIND = 1;
/** The fields of the key come first: an id, or a source, a destination and perhaps a rank. */
export const MAPPING_KEY_FIELDS = 2;
export const MAPPING_VALUE_FIELDS = 3;
export const MAPPING_WORDS = 4;

export const FIELD_KIND = 0;
export const FIELD_COLUMN = 1;
/** A string's most bytes, a float's most digits, the digits that an integer can always have, or a zone's offset. */
export const FIELD_LIMIT = 2;
/** A float's decimal mark, or an integer's bits. */
export const FIELD_DETAIL = 3;
export const FIELD_IF_EMPTY = 4;
/** The `fingerprint` of a text that means NULL, or -1. */
export const FIELD_NULL_PRINT = 5;
/** The kernel sets a bit here for each shape of number that it takes, as evidence of the file's decimal mark. */
export const FIELD_SHAPES = 6;
export const FIELD_WORDS = 7;

/** As in 950, 3.14, 1.234 and 1.230. */
export const SHAPE_WHOLE = 1;
export const SHAPE_FRACTION = 2;
export const SHAPE_EITHER = 4;
export const SHAPE_ROUND = 8;

export const KIND_INTEGER = 0;
export const KIND_STRING = 1;
export const KIND_FLOAT = 2;
export const KIND_BOOL = 3;
export const KIND_DATE = 4;
export const KIND_DATETIME = 5;
export const KIND_TIMESTAMP = 6;
export const KIND_STRING_ID = 7;
export const KIND_HASHED_ID = 8;

export const EMPTY_DECLINED = 0;
export const EMPTY_IS_NULL = 1;
export const EMPTY_IS_TEXT = 2;
/** In place of an offset, for a zone whose offset varies. */
export const NO_OFFSET = 1000000;
