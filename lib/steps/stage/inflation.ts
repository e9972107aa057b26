import { refuseBomb } from '../../formats/compression/inflate.ts';
import { FormatError } from '../../formats/format.ts';
import { tooLargeToStage } from './segment-writer.ts';

/** Holds all that comes out of one archive or workbook to the limits of one compressed file. */
export class Inflation {
  readonly #size: number;
  readonly #most: number;
  #taken = 0;
  #given = 0;

  constructor(size: number | undefined, most: number) {
    this.#size = size ?? 0;
    this.#most = most;
  }

  /** The object's own bytes, which count where its size is not known. */
  async *taking(stream: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
    for await (const piece of stream) {
      this.#taken += piece.length;
      yield piece;
    }
  }

  async *giving(stream: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
    for await (const piece of stream) {
      this.#given += piece.length;
      refuseBomb(Math.max(this.#size, this.#taken), this.#given);
      if (this.#given > this.#most) throw new FormatError(tooLargeToStage(this.#most, 'inflated'));
      yield piece;
    }
  }
}
