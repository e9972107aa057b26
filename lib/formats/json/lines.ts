import { CR, LF } from '../../base/bytes.ts';
import { cutBlocks } from '../../base/streams.ts';
import { type JsonRow, MAX_ROW_BYTES, rowTooLarge, type StreamFormat } from '../format.ts';
import { onOneLine, skipSpaces } from './syntax.ts';

/** One value a line. A row keeps its own bytes, line end included. */
export const jsonLines: StreamFormat = {
  isText: true,
  keepsOwnText: true,

  async *read(stream: AsyncIterable<Buffer>): AsyncGenerator<LineBlock> {
    let line = 1;
    const lastLineEnd = (piece: Buffer, held: number): number => {
      if (held > MAX_ROW_BYTES)
        throw rowTooLarge(`line ${line}`, 'if the file is one JSON document, set format to json');
      // A last CR waits, as an LF may belong to it.
      return piece.lastIndexOf(LF) + 1 || piece.subarray(0, -1).lastIndexOf(CR) + 1;
    };
    for await (const text of cutBlocks(pastFirstLines(stream), lastLineEnd)) {
      const block = new LineBlock(text, line);
      yield block;
      line = block.nextLine;
    }
  },

  readMessage: (message: Buffer) => ({ json: onOneLine(message) }),
};

/** Parts each later piece after its first line, so that only that line is copied to join the piece before. */
async function* pastFirstLines(stream: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let isFirst = true;
  for await (const piece of stream) {
    const end = isFirst ? 0 : piece.indexOf(LF) + 1;
    isFirst = false;
    if (end > 0) yield piece.subarray(0, end);
    if (end < piece.length) yield piece.subarray(end);
  }
}

/** Whole lines, which are cut into rows only if someone asks. */
export class LineBlock implements Iterable<JsonRow> {
  readonly text: Buffer;
  readonly #firstLine: number;
  #last: LineCursor | undefined;

  constructor(text: Buffer, firstLine: number) {
    this.text = text;
    this.#firstLine = firstLine;
  }

  /** The line after its last. Those that were already read are not counted again. */
  get nextLine(): number {
    const cursor = this.#last?.isAtEnd ? this.#last : this.cursor();
    while (!cursor.isAtEnd) cursor.read();
    return cursor.line;
  }

  cursor(): LineCursor {
    this.#last = new LineCursor(this.text, this.#firstLine);
    return this.#last;
  }

  *[Symbol.iterator](): Generator<JsonRow> {
    for (const cursor = this.cursor(); !cursor.isAtEnd; ) {
      const row = cursor.read();
      if (row) yield row;
    }
  }
}

/** A place between two lines. Whoever takes lines from the text itself moves `at` and `line` past them. */
export class LineCursor {
  at = 0;
  line: number;
  readonly #text: Buffer;
  /** Just past the next LF, and the next CR. */
  #feed = 0;
  #carriage = 0;

  constructor(text: Buffer, line: number) {
    this.#text = text;
    this.line = line;
  }

  get isAtEnd(): boolean {
    return this.at >= this.#text.length;
  }

  /** Takes one line. A blank one is no row. */
  read(): JsonRow | undefined {
    const [text, at] = [this.#text, this.at];
    if (this.#feed <= at) this.#feed = text.indexOf(LF, at) + 1 || text.length;
    if (this.#carriage <= at) this.#carriage = text.indexOf(CR, at) + 1 || text.length;
    this.at = this.#carriage < this.#feed && text[this.#carriage] !== LF ? this.#carriage : this.#feed;
    const [json, line] = [text.subarray(at, this.at), this.line++];
    return skipSpaces(json, 0) < json.length ? { json, line } : undefined;
  }
}
