import { WordList } from '../../base/word-list.ts';
import { Op } from '../../mapping/op.ts';

/** A write of a repeated key, with hashes in place of its values. */
export interface DigestedWrite {
  readonly row: number;
  readonly writeIndex: number;
  readonly file: number;
  /** Known only for a multigraph's edge. */
  readonly line: number;
  readonly op: Op;
  /** It is a repair's, and something newer keeps it from being sent. */
  readonly isHeld: boolean;
  /** It is a vertex's, its key has several tags, and the cell of its id is an integer. */
  readonly hasIntegerId: boolean;
  /** Three words for each part of its properties that it sets: the part's number, and the halves of its hash. */
  readonly parts: readonly number[];
}

export const PART_WORDS = 3;
/** A record's head, which its parts follow. The key is a number among the repeated keys of its partition. */
const [KEY, PARTS_LENGTH, ROW, WRITE_INDEX, FILE, FLAGS, LINE] = [0, 1, 2, 3, 4, 5, 6];
const HEAD_WORDS = 7;

/** These lie above its op. */
export const DigestFlag = {
  held: 8,
  integerId: 16,
  /** Its mapping stops the job if another row gives the key other values. */
  guarded: 32,
  /** Other writes of its key are of other tags or edge types. */
  mixed: 64,
  /** It is a multigraph's edge, which is to get a rank. */
  numbered: 128,
} as const;
const OP_MASK = 7;

export function pushHead(
  list: WordList,
  key: number,
  row: number,
  writeIndex: number,
  file: number,
  opAndFlags: number,
  parts: number,
  line: number,
): void {
  const words = list.reserve(HEAD_WORDS);
  const at = list.length;
  words[at + KEY] = key;
  words[at + PARTS_LENGTH] = parts * PART_WORDS;
  words[at + ROW] = row;
  words[at + WRITE_INDEX] = writeIndex;
  words[at + FILE] = file;
  words[at + FLAGS] = opAndFlags;
  words[at + LINE] = line;
  list.length += HEAD_WORDS;
}

/** The records of one partition, each known by its position, and chained by key from the last to the first. */
export class DigestRecords {
  /** The last record of each key. Zero is none. */
  readonly lasts: Int32Array;
  /** A record's key gives way to the record before it, and its chunk stands before it. */
  readonly #words = new WordList();

  constructor(keys: number) {
    this.lasts = new Int32Array(keys);
  }

  /** Chunks come in order. */
  add(chunk: number, records: Int32Array): void {
    const words = this.#words.reserve(records.length + Math.floor(records.length / HEAD_WORDS));
    let to = this.#words.length;
    for (let at = 0; at < records.length; ) {
      const key = records[at + KEY];
      const end = at + HEAD_WORDS + records[at + PARTS_LENGTH];
      words[to++] = chunk;
      words[to] = this.lasts[key];
      this.lasts[key] = to++;
      for (at++; at < end; at++) words[to++] = records[at];
    }
    this.#words.length = to;
  }

  before(record: number): number {
    return this.#words.words[record + KEY];
  }

  chunk(record: number): number {
    return this.#words.words[record - 1];
  }

  row(record: number): number {
    return this.#words.words[record + ROW];
  }

  writeIndex(record: number): number {
    return this.#words.words[record + WRITE_INDEX];
  }

  /** It inserts, nothing holds it back, it needs no rank, and its key has no other tag or edge type. */
  isPlain(record: number): boolean {
    return (
      (this.#words.words[record + FLAGS] & (OP_MASK | DigestFlag.held | DigestFlag.mixed | DigestFlag.numbered)) ===
      Op.insert
    );
  }

  isGuarded(record: number): boolean {
    return (this.#words.words[record + FLAGS] & DigestFlag.guarded) !== 0;
  }

  haveSameParts(a: number, b: number): boolean {
    const { words } = this.#words;
    if (words[a + PARTS_LENGTH] !== words[b + PARTS_LENGTH]) return false;
    for (let at = HEAD_WORDS; at < HEAD_WORDS + words[a + PARTS_LENGTH]; at++)
      if (words[a + at] !== words[b + at]) return false;
    return true;
  }

  write(record: number): DigestedWrite {
    const { words } = this.#words;
    const flags = words[record + FLAGS];
    const parts: number[] = [];
    for (let word = 0; word < words[record + PARTS_LENGTH]; word++) parts.push(words[record + HEAD_WORDS + word]);
    return {
      row: words[record + ROW],
      writeIndex: words[record + WRITE_INDEX],
      file: words[record + FILE],
      line: words[record + LINE],
      op: (flags & OP_MASK) as Op,
      isHeld: (flags & DigestFlag.held) !== 0,
      hasIntegerId: (flags & DigestFlag.integerId) !== 0,
      parts,
    };
  }
}
