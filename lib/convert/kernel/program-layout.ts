// The records that tell the kernel how to convert rows, in the manner of layout.ts. A list is a count, then its items.

/** Where a conversion stands. Addresses move on as rows are converted. */
export const CURSOR_INPUT = 0;
export const CURSOR_INPUT_END = 1;
export const CURSOR_TEXT = 2;
/** A write may start up to here. */
export const CURSOR_TEXT_END = 3;
export const CURSOR_WRITES = 4;
export const CURSOR_WRITES_END = 5;
export const CURSOR_ROW = 6;
export const CURSOR_LINE = 7;
/** 1 if the input is known to be UTF-8. */
export const CURSOR_IS_UTF8 = 8;
/** Counts the rows that no mapping applies to. */
export const CURSOR_FILTERED = 9;
/** In seconds since 1970, or 0 to take a row whatever its TTL. */
export const CURSOR_NOW = 10;
/** While a question is asked: where the row ends, and its cells. */
export const CURSOR_ROW_END = 11;
export const CURSOR_CELLS = 12;
export const CURSOR_CELL_COUNT = 13;
/** A word for each mapping, which counts its writes. */
export const CURSOR_COUNTS = 14;
/** 1 at the start of a range, where the answers so far cease to hold. */
export const CURSOR_IS_NEW = 15;
/** A double, in two words: the line that `CURSOR_LINE` counts from. */
export const CURSOR_FIRST_LINE = 16;
export const CURSOR_WORDS = 18;

export const CELL_START = 0;
export const CELL_END = 1;
export const CELL_FLAGS = 2;
export const CELL_WORDS = 4;
export const MAX_CELLS = 2048;

/** It has bytes that nGQL must escape. */
export const CELL_ESCAPES = 1;
export const CELL_QUOTED = 2;
/** It has doubled quotes, or backslash escapes. With either, its bytes are not its text. */
export const CELL_DOUBLED = 4;
export const CELL_BACKSLASHED = 8;
export const CELL_ENCODED = CELL_DOUBLED | CELL_BACKSLASHED;

/** The head of a program. The first words are enough to skip records. -1 is no byte. */
export const PROGRAM_DELIMITER = 0;
export const PROGRAM_QUOTE = 1;
export const PROGRAM_COMMENT = 2;
export const PROGRAM_BACKSLASHES = 3;
export const PROGRAM_SPACES = 4;
export const PROGRAM_MAX_ROW_BYTES = 5;
export const PROGRAM_MIN_CELLS = 6;
export const PROGRAM_MAX_CELLS = 7;
export const PROGRAM_MAX_LINES = 8;
/** The `fingerprint` of the header's name for a column, or -1. */
export const PROGRAM_HEADER_PRINT = 9;
export const PROGRAM_HEADER_COLUMN = 10;
/** A list of the columns that must be empty. */
export const PROGRAM_UNNAMED = 11;
export const PROGRAM_MAPPINGS = 12;
/** The question whose answer lists the mappings that may apply to a row, or 0 if all may. */
export const PROGRAM_CHOICE = 13;
/** A list of the fields whose cells are evidence, even in a row that does not use them. */
export const PROGRAM_WATCHED = 14;
export const PROGRAM_WORDS = 15;

export const BACKSLASHES_TEXT = 0;
export const BACKSLASHES_ESCAPE = 1;
export const BACKSLASHES_DECLINED = 2;
/** All are declined but that of a cell `\N`. */
export const BACKSLASHES_OF_NULL = 3;

export const SPACES_KEPT = 0;
export const SPACES_AFTER_DELIMITER = 1;
export const SPACES_TRIMMED = 2;
/** They are trimmed, and a run of delimiters is one. */
export const SPACES_MERGED = 3;

/** The bits that make a fingerprint's letters small. */
export const PRINT_CASE = 0x202020 << 7;

/**
 * Something that the kernel asks TypeScript. Its number is even, and the next number only shows its cells to the
 * observer. An answer is remembered by the cells of the listed columns. With a count of -1 it never is.
 */
export const QUESTION_NUMBER = 0;
export const QUESTION_COLUMNS = 1;

export const MAX_MAPPINGS = 4096;

/** A test, or 0, and the question that settles what the test is unsure of. */
export const MAPPING_FILTER = 0;
export const MAPPING_FILTER_QUESTION = 1;
/** A list of the columns that it has no property for, and the question to ask if one is filled. */
export const MAPPING_STRAYS = 2;
export const MAPPING_STRAYS_QUESTION = 3;
/** The column of `+` and `-`, or -1. */
export const MAPPING_LABEL = 4;
/** 1 if its rows may differ in form. */
export const MAPPING_VARIES = 5;
/** The form of a row that gives every property, and the question that gives any row's. */
export const MAPPING_FORM = 6;
export const MAPPING_FORM_QUESTION = 7;
/** The position of the field that its TTL counts from, or -1. */
export const MAPPING_TTL_FIELD = 8;
export const MAPPING_TTL_SECONDS = 9;
/** How many of its fields make the key: an id, or a source, a destination and perhaps a rank. */
export const MAPPING_KEY_FIELDS = 10;
/** A list, with the key's first. */
export const MAPPING_FIELDS = 11;

/** What the writes with one op and one set of properties share. */
export const FORM_STYLE = 0;
export const FORM_TRAITS = 1;
export const FORM_STATEMENT_KIND = 2;
/** Four words: what follows each of the first three fields, and any later one. Each is up to two bytes, then their count. */
export const FORM_JOINTS = 3;
export const JOINT_COUNT_SHIFT = 16;
/** A merge's column mask follows. */
export const FORM_MASK_BYTES = 7;
export const FORM_WORDS = 8;

export const STYLE_UNKNOWN = 0;
export const STYLE_WHOLE = 1;
export const STYLE_MERGE = 2;
export const STYLE_KEY_ONLY = 3;

/** Cells of one shape are the same evidence, so the observer is shown the first of each. These come first in a field and in a part. */
export const SEEN_SHAPES = 0;
export const SEEN_QUESTION = 1;

export const FIELD_KIND = 2;
export const FIELD_COLUMN = 3;
/**
 * A string's most bytes, a float's most digits, the digits that an integer can always have, or the length of an ISO
 * time that needs no change.
 */
export const FIELD_LIMIT = 4;
/** A float's decimal mark, an integer's bits, or the address of a time's record. */
export const FIELD_DETAIL = 5;
export const FIELD_IF_EMPTY = 6;
/** The `fingerprint` of a text that means NULL, or -1. */
export const FIELD_NULL_PRINT = 7;
/** A list of the steps that make its text, or 0 if that is its cell. */
export const FIELD_STEPS = 8;
/** The last row in which it was converted. */
export const FIELD_ROW = 9;
/** When a row leaves it out, and the question that settles any other than a plainly empty or filled cell. */
export const FIELD_OMITTED = 10;
export const FIELD_GIVEN_QUESTION = 11;

export const KIND_INTEGER = 0;
export const KIND_FLOAT = 1;
export const KIND_STRING = 2;
export const KIND_STRING_ID = 3;
export const KIND_BOOL = 4;
export const KIND_MOMENT = 5;
export const KIND_RANK = 6;
export const KIND_HASHED_ID = 7;
export const KIND_HASHED_STRING_ID = 8;
/** TypeScript converts every cell. */
export const KIND_ASKED = 9;

export const EMPTY_ASKED = 0;
export const EMPTY_IS_NULL = 1;
export const EMPTY_IS_TEXT = 2;

export const OMITTED_NEVER = 0;
export const OMITTED_IF_EMPTY = 1;
/** Only a filled first cell settles it. */
export const OMITTED_IF_ASKED = 2;

/** One step in making a field's text: a part that is appended, or a transform. */
export const STEP_KIND = 2;
/** A part's column, or the address of a text, which is a count and then its bytes. */
export const STEP_SOURCE = 3;
/** The `PART_` flags of a cell, or the `CELL_` flags of a text. */
export const STEP_FLAGS = 4;
export const STEP_NULL_PRINT = 5;

export const STEP_CELL = 0;
export const STEP_TEXT = 1;
export const STEP_LINE = 2;
export const STEP_ROW = 3;
export const STEP_ADD_PREFIX = 4;
export const STEP_REMOVE_PREFIX = 5;
export const STEP_TRIM = 6;
export const STEP_LOWER = 7;
export const STEP_UPPER = 8;
export const STEP_HASH = 9;
/** The most that all the texts of a field's steps may have. */
export const MAX_STEP_TEXT_BYTES = 1024;

export const PART_OF_ID = 1;
/** The spaces around it are no part of the id. */
export const PART_UNPADDED = 2;
/** In a composite key, where some bytes are escaped. */
export const PART_OF_KEY = 4;
/** Of a type that is not text, so that more spellings stand for no value. */
export const PART_TYPED = 8;

export const TIME_TYPE = 0;
/** The offset of a time that states none, or `NO_OFFSET`. Then the question, if there is one, gives each day's. */
export const TIME_OFFSET = 1;
export const TIME_ZONE_QUESTION = 2;
export const TIME_TAKES_ISO = 3;
/** A list of patterns, each a list of tokens. */
export const TIME_PATTERNS = 4;
/** 1 if they may read a cell that starts as ISO does. */
export const TIME_PATTERNS_AGREE = 5;
/** 1 if a pattern lets go what the type cannot hold. */
export const TIME_MAY_DROP = 6;
/** How many of a number's units make a second, in a cell or in a count. 0 if a number is no time. */
export const TIME_UNITS = 7;

export const TYPE_DATE = 0;
export const TYPE_DATETIME = 1;
export const TYPE_TIMESTAMP = 2;
export const TYPE_TIME = 3;
/** An integer that counts from 1970. */
export const TYPE_COUNT = 4;
export const NO_OFFSET = 1000000;

/** A token is one of these, then a byte with the least digits or the byte to match, then one with the most digits. */
export const TOKEN_YEAR = 0;
export const TOKEN_MONTH = 1;
export const TOKEN_DAY = 2;
export const TOKEN_HOUR = 3;
export const TOKEN_MINUTE = 4;
export const TOKEN_SECOND = 5;
export const TOKEN_FRACTION = 6;
export const TOKEN_BYTE = 7;
export const TOKEN_MONTH_NAME = 8;
export const TOKEN_HALF_OF_DAY = 9;
export const TOKEN_MAY_END = 10;

/** One node of a filter. */
export const TEST_KIND = 0;
/** A list of tests, or a column. */
export const TEST_SUBJECT = 1;
/** A text, a list of texts, the address of a double, or another column. */
export const TEST_OBJECT = 2;
/** The `ORDER_` bits that make it true. */
export const TEST_ORDERS = 3;
export const TEST_DECIMAL_MARK = 4;

export const TEST_UNSURE = 0;
export const TEST_ALL = 1;
export const TEST_ANY = 2;
export const TEST_NONE = 3;
export const TEST_ONE_OF = 4;
export const TEST_STARTS_WITH = 5;
export const TEST_ENDS_WITH = 6;
export const TEST_CONTAINS = 7;
export const TEST_TEXT_ORDER = 8;
export const TEST_SAME_CELLS = 9;
export const TEST_LENGTH = 10;
export const TEST_INT = 11;
export const TEST_FLOAT = 12;
/** Whether a cell of an optional id is there. Its object is the `fingerprint` of a text that means NULL. */
export const TEST_HAS_ID = 13;

export const ORDER_LESS = 1;
export const ORDER_EQUAL = 2;
export const ORDER_GREATER = 4;
