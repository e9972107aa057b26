import { ByteWriter } from '../../base/byte-writer.ts';
import { bytesOf, WordList, wordsOf } from '../../base/word-list.ts';
import { type Dialect, Scanner } from '../../formats/csv/scanner.ts';
import type { Damage } from '../repair/sound-cells.ts';
import { jsonBytes } from './work-files.ts';

/** Why rows are rejected. Those with the same words share one. */
export interface Rejection extends Damage {
  readonly code: string;
  readonly subject: string;
  /** Counted from 0. */
  readonly column: number;
  readonly reason: string;
}

// A row's words: its number in the chunk, its line counted from the first row's, where its text and its line end, and
// its rejection. A space's history holds these sections too, so every later release must read them.
const [ROW, LINE, TEXT_END, END, REJECTION] = [0, 1, 2, 3, 4];
const ROW_WORDS = 5;

/** The rejected rows of one file in one chunk, in order: their bytes as they were read, and why. */
export class RejectedRows {
  static readonly SECTIONS = 3;
  readonly rejections: Rejection[] = [];
  readonly #numbers = new Map<string, number>();
  readonly #words = new WordList();
  readonly #text = new ByteWriter(0);
  #firstLine = 0;

  static fromSections([head, words, text]: readonly Buffer[]): RejectedRows {
    const rows = new RejectedRows();
    if (head.length === 0) return rows;
    const { firstLine, rejections } = JSON.parse(head.toString());
    for (const rejection of rejections) rows.rejections.push(rejection);
    rows.#firstLine = firstLine;
    rows.#words.words = wordsOf(words);
    rows.#words.length = rows.#words.words.length;
    rows.#text.bytes = text;
    rows.#text.length = text.length;
    return rows;
  }

  get count(): number {
    return this.#words.length / ROW_WORDS;
  }

  /** All the rows, end to end. Only a file's last may lack a line end. */
  get bytes(): Buffer {
    return this.#text.view();
  }

  toSections(): Buffer[] {
    if (this.count === 0) return Array(RejectedRows.SECTIONS).fill(Buffer.alloc(0));
    const head = jsonBytes({ firstLine: this.#firstLine, rejections: this.rejections });
    return [head, bytesOf(this.#words.words.subarray(0, this.#words.length)), this.bytes];
  }

  /** Takes the scanner's current record. */
  add(scanner: Scanner, row: number, rejection: Rejection): void {
    const textEnd = this.#text.length + scanner.end - scanner.start;
    scanner.copyRecord(this.#text);
    this.#push(row, scanner.line, textEnd, rejection);
  }

  /** These and some other rows of the same file and chunk. */
  mergedWith(others: RejectedRows): RejectedRows {
    if (this.count === 0 || others.count === 0) return this.count === 0 ? others : this;
    const merged = new RejectedRows();
    for (let [own, other] = [0, 0]; own < this.count || other < others.count; ) {
      if (other === others.count || (own < this.count && this.rowAt(own) < others.rowAt(other)))
        merged.#copy(this, own++);
      else merged.#copy(others, other++);
    }
    return merged;
  }

  rowAt(at: number): number {
    return this.#words.words[at * ROW_WORDS + ROW];
  }

  lineAt(at: number): number {
    return this.#firstLine + this.#words.words[at * ROW_WORDS + LINE];
  }

  /** A position in `rejections`. */
  rejectionAt(at: number): number {
    return this.#words.words[at * ROW_WORDS + REJECTION];
  }

  /** Where a row starts in `bytes`, and so where the one before it ends. */
  startAt(at: number): number {
    return at === 0 ? 0 : this.#words.words[(at - 1) * ROW_WORDS + END];
  }

  /** Where it ends before its line end. */
  textEndAt(at: number): number {
    return this.#words.words[at * ROW_WORDS + TEXT_END];
  }

  /** Gives the cells of one row at a time. Each is scanned alone, as an open quote would take in the next. */
  reader(dialect: Dialect): (at: number) => Scanner {
    const scanner = new Scanner(dialect);
    return (at) => {
      scanner.reset(Buffer.from(this.#text.bytes.subarray(this.startAt(at), this.startAt(at + 1))), this.lineAt(at));
      scanner.next();
      return scanner;
    };
  }

  #copy(from: RejectedRows, at: number): void {
    const textEnd = this.#text.length + from.textEndAt(at) - from.startAt(at);
    this.#text.copy(from.#text.bytes, from.startAt(at), from.startAt(at + 1));
    this.#push(from.rowAt(at), from.lineAt(at), textEnd, from.rejections[from.rejectionAt(at)]);
  }

  #push(row: number, line: number, textEnd: number, rejection: Rejection): void {
    const at = this.#words.length;
    if (at === 0) this.#firstLine = line;
    const words = this.#words.reserve(ROW_WORDS);
    words[at + ROW] = row;
    words[at + LINE] = line - this.#firstLine;
    words[at + TEXT_END] = textEnd;
    words[at + END] = this.#text.length;
    words[at + REJECTION] = this.#numberOf(rejection);
    this.#words.length += ROW_WORDS;
  }

  #numberOf(rejection: Rejection): number {
    const last = this.rejections.length - 1;
    if (last >= 0 && areAlike(this.rejections[last], rejection)) return last;
    const known = this.#numbers.get(rejection.reason);
    if (known !== undefined && areAlike(this.rejections[known], rejection)) return known;
    this.#numbers.set(rejection.reason, this.rejections.length);
    return this.rejections.push(rejection) - 1;
  }
}

function areAlike(a: Rejection, b: Rejection): boolean {
  if (a === b) return true;
  if (a.reason !== b.reason || a.code !== b.code || a.subject !== b.subject || a.column !== b.column) return false;
  if (a.width !== b.width || a.isBroken !== b.isBroken || a.faulty?.length !== b.faulty?.length) return false;
  for (let at = 0; a.faulty && at < a.faulty.length; at++) if (a.faulty[at] !== b.faulty?.[at]) return false;
  return true;
}
