import { ByteWriter, NATIVE_COPY_BYTES } from '../../base/byte-writer.ts';
import { type Dialect, Scanner } from '../../formats/csv/scanner.ts';
import type { Observer } from '../../mapping/reading/observer.ts';
import type { Kernel } from './kernel.ts';
import type { Question } from './program-image.ts';
import * as P from './program-layout.ts';
import type { Reply } from './reply.ts';

/** The most that all the answers about one row may have. */
export const MAX_ANSWERED_BYTES = 1_000_000;

const DECLINED = 0;

interface Asker {
  readonly kernel: Kernel;
  readonly cursor: number;
  readonly program: number;
  readonly questions: readonly Question[];
  readonly dialect: Dialect;
  /** Where the range's bytes are. */
  readonly address: number;
  readonly size: number;
  readonly line: number;
  readonly isUtf8: boolean;
  readonly observer: Observer | undefined;
  readonly statementKindOf: Reply['statementKindOf'];
}

const out = new ByteWriter();
const rowCopy = new ByteWriter();
const [starts, ends] = [0, 1].map(() => new Int32Array(P.MAX_CELLS));

/** Answers the kernel's questions about the rows of one range, with the code that the row checker runs. */
export class Answers implements Reply {
  readonly out = out;
  readonly program: number;
  readonly statementKindOf: Reply['statementKindOf'];
  subject = 0;
  slowCells = 0;
  readonly #asker: Asker;
  /** The cells that the kernel has found, as they lie in the range. */
  readonly #inPlace: Scanner;
  /** A copy of the row, for cells that must be decoded. The range keeps its bytes, in case the row is declined. */
  #decoded: Scanner | undefined;
  #line = 0;
  #answeredBytes = 0;

  constructor(asker: Asker) {
    this.#asker = asker;
    this.program = asker.program;
    this.statementKindOf = asker.statementKindOf;
    this.#inPlace = new Scanner(asker.dialect);
    this.#inPlace.isUtf8 = asker.isUtf8;
    this.#inPlace.starts = starts;
    this.#inPlace.ends = ends;
  }

  word(value: number): void {
    out.length = out.reserve(4).writeInt32LE(value, out.length);
  }

  /** As `answer` in assembly/questions.ts describes. */
  answer(number: number, to: number): number {
    const { kernel, questions } = this.#asker;
    const question = questions[number >> 1];
    const row = this.#rowWith(question.columns);
    const isSeenEnough = this.#show(row, question.shown);
    if (number % 2 === 1) return isSeenEnough ? to : -to;
    const { bytes } = kernel;
    this.subject = bytes[to] | (bytes[to + 1] << 8) | (bytes[to + 2] << 16) | (bytes[to + 3] << 24);
    out.length = 0;
    if (!question.answer(row, this)) return DECLINED;
    this.#answeredBytes += out.length;
    if (this.#answeredBytes > MAX_ANSWERED_BYTES) return DECLINED;
    if (out.length > NATIVE_COPY_BYTES) out.bytes.copy(bytes, to, 0, out.length);
    else for (let at = 0; at < out.length; at++) bytes[to + at] = out.bytes[at];
    return to + out.length;
  }

  #show(row: Scanner, columns: readonly number[] | undefined): boolean {
    const { observer } = this.#asker;
    let isSeenEnough = true;
    if (observer && columns)
      for (const column of columns) isSeenEnough = observer.observeCell(row, column) && isSeenEnough;
    return isSeenEnough;
  }

  /** The current row, of which only these cells may be read. */
  #rowWith(columns: readonly number[] | undefined): Scanner {
    const { kernel, cursor, address, size, line } = this.#asker;
    const { words } = kernel;
    const row = this.#inPlace;
    row.line = line + kernel.word(cursor, P.CURSOR_LINE);
    if (row.line !== this.#line) this.#answeredBytes = 0;
    this.#line = row.line;
    if (row.bytes.length === 0) row.bytes = kernel.view(address, address + size);
    row.cellCount = kernel.word(cursor, P.CURSOR_CELL_COUNT);
    const cells = kernel.word(cursor, P.CURSOR_CELLS) >> 2;
    for (let at = 0, count = columns?.length ?? row.cellCount; at < count; at++) {
      const column = columns ? columns[at] : at;
      const cell = cells + column * P.CELL_WORDS;
      if (words[cell + P.CELL_FLAGS] & P.CELL_ENCODED) return this.#decodedRow();
      starts[column] = words[cell + P.CELL_START] - address;
      ends[column] = words[cell + P.CELL_END] - address;
    }
    return row;
  }

  #decodedRow(): Scanner {
    const { kernel, cursor, dialect, isUtf8 } = this.#asker;
    this.#decoded ??= new Scanner(dialect);
    if (this.#decoded.line !== this.#line) {
      rowCopy.length = 0;
      rowCopy.copy(kernel.bytes, kernel.word(cursor, P.CURSOR_INPUT), kernel.word(cursor, P.CURSOR_ROW_END));
      this.#decoded.reset(rowCopy.view(), this.#line).next();
      this.#decoded.isUtf8 = isUtf8;
    }
    return this.#decoded;
  }
}
