import type { Scanner } from '../../formats/csv/scanner.ts';
import type { Reply } from './reply.ts';

/** Where a record is in its program, in words. */
export interface Pointer {
  readonly at: number;
}

export type Word = number | boolean | Pointer;

/** Something that the kernel asks of a row. */
export interface Question {
  /** The cells that it reads. Absent: any, and the row's line. */
  readonly columns?: readonly number[];
  /** The cells that are evidence. */
  readonly shown?: readonly number[];
  /** It is asked for each row, even where the cells are the same. */
  readonly isFleeting?: boolean;
  /** False declines the row. */
  answer(row: Scanner, reply: Reply): boolean;
}

export const NONE = -1;

/** The words of a program, which can be put at any address, and the questions that it asks. */
export class ProgramImage {
  readonly questions: Question[] = [];
  /** The records that note the shapes of their cells. */
  readonly shapeNoters: Pointer[] = [];
  readonly #words: number[] = [];
  /** The positions of the words that hold addresses. */
  readonly #pointers: number[] = [];

  get bytes(): number {
    return this.#words.length * 4;
  }

  /** Adds a record with these words at these positions, and 0 at any before them. */
  record(words: Readonly<Record<number, Word | undefined>>, length: number = 0): Pointer {
    const record = { at: this.#words.length };
    const end = Math.max(length, ...Object.keys(words).map((position) => Number(position) + 1));
    for (let position = 0; position < end; position++) this.#push(words[position] ?? 0);
    return record;
  }

  /** Right after a record, it is that record's last field. */
  list(items: readonly Word[]): Pointer {
    const list = { at: this.#words.length };
    this.#push(items.length);
    for (const item of items) this.#push(item);
    return list;
  }

  text(text: string): Pointer {
    const bytes = Buffer.from(text);
    const pointer = this.record([bytes.length]);
    const padded = Buffer.concat([bytes], Math.ceil(bytes.length / 4) * 4);
    for (let at = 0; at < padded.length; at += 4) this.#push(padded.readInt32LE(at));
    return pointer;
  }

  double(value: number): Pointer {
    return this.record([...new Int32Array(Float64Array.of(value).buffer)]);
  }

  question(question: Question): Pointer {
    const { columns, isFleeting } = question;
    const pointer = this.record([2 * (this.questions.push(question) - 1)]);
    if (columns && !isFleeting) this.list([...new Set(columns)]);
    else this.#push(NONE);
    return pointer;
  }

  /** `words` is all of the kernel's memory. */
  place(words: Int32Array, address: number): void {
    const base = address >> 2;
    words.set(this.#words, base);
    for (const position of this.#pointers) words[base + position] += address;
  }

  #push(word: Word): void {
    if (typeof word === 'object') this.#pointers.push(this.#words.length);
    this.#words.push(typeof word === 'object' ? word.at * 4 : Number(word));
  }
}

/** As the kernel computes it. No cell has the print of an absent or empty text. */
export function fingerprint(text: string | undefined): number {
  const bytes = Buffer.from(text ?? '');
  return bytes.length === 0 ? NONE : (bytes.readUIntLE(0, Math.min(bytes.length, 3)) << 7) | (bytes.length & 127);
}
