import type { ByteWriter } from '../../base/byte-writer.ts';
import { LF } from '../../base/bytes.ts';
import { instantiate } from '../../base/web-assembly.ts';
import { PICKER_BASE64 } from './binary.ts';
import * as L from './picker-layout.ts';

/** A key of an object, with its quotes. A row that has any other key is declined. */
export interface PickedKey {
  readonly spelling: Buffer;
  readonly column?: number;
  /** Set where columns lie inside its value. */
  readonly inner?: readonly PickedKey[];
}

/** What the rows of one file have shown so far. */
export interface PickerProgram {
  readonly keys: readonly PickedKey[];
  /** For each column, whether a string that spells a number would be news, so that its row is declined. */
  readonly watchesStrings: readonly boolean[];
  /** The same, for a number with a decimal point. */
  readonly watchesFractions: readonly boolean[];
  readonly maxRowBytes: number;
  /** Whether an object is always its own text. */
  readonly takesObjects: boolean;
}

const WORD_BYTES = 4;
const PAGE_BYTES = 65_536;

/** Runs assembly/index.ts, which picks the cells of plain rows. One instance serves all the files of a thread. */
export class FastPicker {
  static #shared: FastPicker | undefined;

  readonly #pickLines: (start: number, most: number) => number;
  readonly #bytes: Buffer;
  readonly #words: Int32Array;
  #program: PickerProgram | undefined;
  /** The text whose bytes from `#from` to `#to` are in memory. */
  #text: Buffer | undefined;
  #from = 0;
  #to = 0;

  static for(program: PickerProgram): FastPicker {
    FastPicker.#shared ??= new FastPicker();
    if (FastPicker.#shared.#program !== program) FastPicker.#shared.#load(program);
    return FastPicker.#shared;
  }

  private constructor() {
    const { memory, pickLines } = instantiate<{ pickLines(start: number, most: number): number }>(PICKER_BASE64);
    memory.grow(Math.ceil(L.MEMORY_BYTES / PAGE_BYTES));
    this.#pickLines = pickLines;
    this.#bytes = Buffer.from(memory.buffer);
    this.#words = new Int32Array(memory.buffer);
  }

  /** How many rows the last call took. */
  get rows(): number {
    return this.#words[L.CALL / WORD_BYTES + L.CALL_ROWS];
  }

  /** Appends the records of at most `most` lines of valid UTF-8, and returns where the first that it left starts. */
  pickLines(text: Buffer, start: number, most: number, out: ByteWriter): number {
    if (text !== this.#text || start < this.#from || (this.#to < text.length && this.#to - start < L.INPUT_BYTES / 2)) {
      [this.#text, this.#from] = [text, start];
      this.#to = start + text.copy(this.#bytes, L.INPUT, start, start + L.INPUT_BYTES);
      this.#bytes[L.INPUT + this.#to - start] = 0;
    }
    const stop = this.#pickLines(L.INPUT + start - this.#from, Math.min(most, L.INPUT_BYTES));
    this.#takeRecords(out);
    return stop - L.INPUT + this.#from;
  }

  /** Appends the record of one row of valid UTF-8, unless it returns false. */
  pickRow(json: Buffer, out: ByteWriter): boolean {
    if (json.length >= L.INPUT_BYTES) return false;
    this.#text = undefined;
    this.#bytes.set(json, L.INPUT);
    const end = L.INPUT + json.length;
    this.#bytes[end] = LF;
    this.#bytes[end + 1] = 0;
    if (this.#pickLines(L.INPUT, 1) < end || this.rows === 0) return false;
    this.#takeRecords(out);
    return true;
  }

  #takeRecords(out: ByteWriter): void {
    out.copy(this.#bytes, L.OUTPUT, L.OUTPUT + this.#words[L.CALL / WORD_BYTES + L.CALL_WRITTEN]);
  }

  #load(program: PickerProgram): void {
    const set = (record: number, position: number, value: number): void => {
      this.#words[record / WORD_BYTES + position] = value;
    };
    const columnAt = (column: number): number => L.COLUMNS + column * L.COLUMN_WORDS * WORD_BYTES;
    let [freeKey, freeSpelling] = [L.KEYS, L.SPELLINGS];
    const addKey = (spelling: Buffer): number => {
      const key = freeKey;
      freeKey += L.KEY_WORDS * WORD_BYTES;
      this.#bytes.fill(0, key, freeKey);
      set(key, L.KEY_SPELLING, freeSpelling);
      set(key, L.KEY_LENGTH, spelling.length);
      freeSpelling += spelling.copy(this.#bytes, freeSpelling);
      return key;
    };
    const addRing = (keys: readonly PickedKey[]): number => {
      const ring = [addKey(Buffer.alloc(0))];
      for (const { spelling, column, inner } of keys) {
        // Room is left for the head of its own ring.
        const isFull = freeKey + 2 * L.KEY_WORDS * WORD_BYTES > L.SPELLINGS;
        if (isFull || freeSpelling + spelling.length > L.SPELLINGS + L.SPELLING_BYTES) break;
        const key = addKey(spelling);
        ring.push(key);
        if (column !== undefined) set(key, L.KEY_COLUMN, columnAt(column));
        if (inner !== undefined) set(key, L.KEY_INNER, addRing(inner));
      }
      for (const [at, key] of ring.entries()) {
        for (const link of [L.KEY_SIBLING, L.KEY_FOLLOWER]) set(key, link, ring[(at + 1) % ring.length]);
      }
      return ring[0];
    };
    addRing(program.keys);
    for (const [at, watches] of program.watchesStrings.entries())
      set(columnAt(at), L.COLUMN_WATCHES_STRINGS, Number(watches));
    for (const [at, watches] of program.watchesFractions.entries())
      set(columnAt(at), L.COLUMN_WATCHES_FRACTIONS, Number(watches));
    set(L.CALL, L.CALL_COLUMNS, program.watchesStrings.length);
    set(L.CALL, L.CALL_MAX_ROW_BYTES, program.maxRowBytes);
    set(L.CALL, L.CALL_TAKES_OBJECTS, Number(program.takesObjects));
    this.#program = program;
  }
}
