import { isUtf8 } from 'node:buffer';
import { ByteWriter } from '../../base/byte-writer.ts';
import { BACKSLASH, BOM, CR, LF, QUOTE, SPACE, startOfNextLine, TAB } from '../../base/bytes.ts';
import type { CsvSettings } from '../../config/model.ts';
import { Mark, wholeCellMark } from './escaped.ts';
import { joinUnquoted, mergeDelimiters } from './recut.ts';
import { type Backslashes, hasByteEscape, unescapeInPlace } from './unescape.ts';

export interface Dialect extends Omit<CsvSettings, 'withHeader'> {
  readonly delimiter: string;
  /** One space after a delimiter is part of it. */
  readonly isSpaced?: boolean;
  /** The file's lines end in LF, so a CR in the middle of one is text. */
  readonly keepsCr?: boolean;
  /** With `unquotedCommas`, the cells that each row should have. */
  readonly width?: number;
}

export type RecordFault = 'unclosed-quote' | 'text-after-quote' | 'record-too-long' | 'unreadable-record';

/** What reading a cell gives when the bytes end inside it. */
const UNFINISHED = -1;
const TEXT_AFTER_QUOTE = -2;

/** Each time that a file is wrongly saved as text on Windows, its line ends gain a CR. */
const MAX_CRS_IN_LINE_END = 4;

/**
 * Finds records and their cells, as offsets. The splitter and the parser both use it, so they cannot disagree about
 * a boundary. It undoes quoting in place: keep a copy of bytes that are needed as they were.
 */
export class Scanner {
  bytes: Buffer = Buffer.alloc(0);
  isUtf8 = false;

  /** Where the current record starts, and ends before its line end. */
  start = 0;
  end = 0;
  /** The physical line on which it starts. */
  line = 0;
  cellCount = 0;
  // The engine keeps arrays as small as these on its own heap, where they are far cheaper to make.
  starts: Int32Array = new Int32Array(16);
  ends: Int32Array = new Int32Array(16);
  /**
   * With a fault of quoting, the record ends with the line on which the faulty cell starts, and its last cell is the
   * rest of that line. A record that is too long is one cell, however many lines it has.
   */
  fault: RecordFault | undefined = undefined;

  /** The first cell whose closing quote has spaces after it, or -1. That is a fault, but the quote is no stray one. */
  paddedCell = -1;

  /** False if no cell of the record has a mark, as only escaped CSV gives them. */
  hasMarks = false;

  /** Where scanning goes on. */
  position = 0;
  nextLine = 1;
  /** Where the quote stands whose cell was still open when the bytes ran out, or -1. */
  openQuote = -1;

  readonly #dialect: Dialect;
  readonly #delimiter: Buffer;
  readonly #comment: Buffer | undefined;
  readonly #quote: number;
  readonly #backslashes: Backslashes;
  readonly #marks: Mark[] = [];
  /** 1 for each byte that may end an unquoted cell. */
  readonly #stops = new Uint8Array(256);
  #isFinal = true;
  #innerLines = 0;
  /** Cells that need unescaping: the position, times two, plus one if quoted. */
  readonly #escaped: number[] = [];
  /** Those that it changed. */
  readonly #unescaped: number[] = [];
  /** The current record without its line end, if unescaping has overwritten it. */
  readonly #asRead = new ByteWriter(0);

  constructor(dialect: Dialect) {
    this.#dialect = dialect;
    this.#delimiter = Buffer.from(dialect.delimiter);
    this.#comment = dialect.comment ? Buffer.from(dialect.comment) : undefined;
    this.#quote = dialect.quotes && !dialect.escaped ? QUOTE : -1;
    this.#backslashes = dialect.escaped
      ? 'exact'
      : dialect.backslashEscapes
        ? 'common'
        : dialect.backslashQuotes
          ? 'quotes'
          : 'none';
    for (const byte of [LF, CR, this.#delimiter[0]]) this.#stops[byte] = 1;
    if (dialect.escaped || dialect.backslashEscapes) this.#stops[BACKSLASH] = 1;
  }

  /** `bytes` starts at a record. Unless `isFinal`, it ends at a line end and more of the file follows. */
  reset(bytes: Buffer, line: number, isFinal: boolean = true, readsCells: boolean = true): this {
    this.bytes = isFinal || !this.#dialect.keepsCr ? bytes : bytes.subarray(0, bytes.lastIndexOf(LF) + 1);
    this.isUtf8 = readsCells && isUtf8(this.bytes);
    this.openQuote = -1;
    this.position = 0;
    this.nextLine = line;
    this.#isFinal = isFinal;
    return this;
  }

  /** Moves to the next row, past comments and blank rows. False when no whole record is left at `position`. */
  next(): boolean {
    const bytes = this.bytes;
    while (this.position < bytes.length) {
      this.start = this.position;
      if (this.#comment !== undefined && this.#matches(this.#comment, this.#pastBom())) {
        this.position = startOfNextLine(bytes, this.#endOfLine(this.position));
        this.nextLine++;
      } else if (!this.#readRecord()) return false;
      else if (!this.#isBlank()) return true;
    }
    return false;
  }

  markOf(cell: number): Mark {
    return (this.hasMarks && this.#marks[cell]) || Mark.none;
  }

  /** Whether a cell stands in the file as it reads, with no quotes and no escapes. Escaped CSV has marks instead. */
  isBare(cell: number): boolean {
    return !this.#dialect.escaped && this.bytes[this.starts[cell] - 1] !== QUOTE && !this.#unescaped.includes(cell);
  }

  text(cell: number): string {
    return this.bytes.toString('utf8', this.starts[cell], this.ends[cell]);
  }

  texts(): string[] {
    const texts: string[] = [];
    for (let cell = 0; cell < this.cellCount; cell++) texts.push(this.text(cell));
    return texts;
  }

  /** Appends the current record as it was read, with its line end. */
  copyRecord(out: ByteWriter): void {
    if (this.#asRead.length > 0) out.copy(this.#asRead.bytes, 0, this.#asRead.length);
    out.copy(this.bytes, this.start + this.#asRead.length, this.position);
  }

  /** Where files were joined, a later line may start with a BOM. */
  #pastBom(): number {
    const at = this.position;
    return this.bytes[at] === BOM[0] && !this.#dialect.escaped && this.#matches(BOM, at) ? at + BOM.length : at;
  }

  #readRecord(): boolean {
    const bytes = this.bytes;
    const limit = bytes.length;
    const stops = this.#stops;
    const delimiter = this.#delimiter;
    const plainDelimiter = delimiter.length === 1 ? delimiter[0] : -1;
    const quote = this.#quote;
    const { trim, isSpaced, width } = this.#dialect;
    let at = this.#pastBom();
    let count = 0;
    this.#innerLines = 0;
    this.paddedCell = -1;
    this.hasMarks = false;
    if (this.#escaped.length > 0) this.#escaped.length = this.#unescaped.length = this.#asRead.length = 0;

    for (;;) {
      // A record with no room for its cells is too long, and only its end is still wanted.
      if (count === this.starts.length && !this.#growCells()) count--;
      const linesBefore = this.#innerLines;
      if (trim) at = this.#skipSpaces(at);
      else if (isSpaced && count > 0 && at < limit && bytes[at] === SPACE) at++;
      this.starts[count] = at;
      if (at < limit && bytes[at] === quote) {
        at = this.#readQuoted(at, count);
      } else {
        while (at < limit && stops[bytes[at]] === 0) at++;
        if (at < limit && bytes[at] !== plainDelimiter && bytes[at] !== LF) at = this.#finishUnquoted(at, count);
        this.ends[count] = trim && at >= 0 ? this.#trimmedEnd(this.starts[count], at) : at;
      }
      if (at < 0) return this.#giveUp(at, count, linesBefore);
      count++;
      if (at === limit || bytes[at] === LF || bytes[at] === CR) break;
      at += delimiter.length;
    }

    if (at - this.start > this.#dialect.maxRecordBytes) return this.#rejectAsTooLong(at, this.#innerLines);
    if (this.paddedCell >= 0) return this.#rejectAsPadded(at);
    if (this.#escaped.length > 0) this.#unescapeCells(at);
    else if (width !== undefined && count > width) count = joinUnquoted(this, count, width);
    if (trim && this.#dialect.mergeDelimiters) count = mergeDelimiters(this, count);
    this.#accept(at, count, this.#innerLines, this.markOf(0) === Mark.badRow ? 'unreadable-record' : undefined);
    return true;
  }

  /** Goes on from a byte that might have ended the cell: a CR, a backslash, or the start of a long delimiter. */
  #finishUnquoted(from: number, cell: number): number {
    const bytes = this.bytes;
    let at = from;
    let isEscaped = false;
    while (!this.#endsCell(at)) {
      if (
        bytes[at] === BACKSLASH &&
        this.#stops[BACKSLASH] === 1 &&
        this.#delimiter[0] !== BACKSLASH &&
        at + 1 < bytes.length
      ) {
        isEscaped = true;
        at = this.#stepOver(at + 1);
        if (at === bytes.length && (bytes[at - 1] === LF || bytes[at - 1] === CR)) return UNFINISHED;
      } else at++;
    }
    if (isEscaped) this.#escaped.push(cell * 2);
    return at;
  }

  #readQuoted(opening: number, cell: number): number {
    const bytes = this.bytes;
    const limit = bytes.length;
    const backslash = this.#backslashes === 'none' ? -1 : BACKSLASH;
    let isEscaped = false;
    let nextQuote = opening;
    for (let at = opening + 1; at < limit; ) {
      const byte = bytes[at];
      // A stray quote may have megabytes of rows after it, which a native search passes far sooner.
      if (byte === LF && at > nextQuote) nextQuote = bytes.indexOf(QUOTE, at);
      if (nextQuote < 0) break;
      if (byte === backslash) {
        isEscaped = true;
        at = this.#stepOver(at + 1);
      } else if (byte > QUOTE) at++;
      else if (byte !== QUOTE) at = this.#stepOver(at);
      else if (at + 1 < bytes.length && bytes[at + 1] === QUOTE) {
        isEscaped = true;
        at += 2;
      } else {
        const after = this.#dialect.trim ? this.#skipSpaces(at + 1) : at + 1;
        if (this.#endsCell(after)) {
          this.starts[cell] = opening + 1;
          this.ends[cell] = at;
          if (isEscaped) this.#escaped.push(cell * 2 + 1);
          return after;
        }
        if (!this.#dialect.lazyQuotes) return this.#pastPadding(at + 1, cell);
        at++;
      }
    }
    return UNFINISHED;
  }

  #pastPadding(from: number, cell: number): number {
    const end = this.#skipSpaces(from);
    if (!this.#endsCell(end)) return TEXT_AFTER_QUOTE;
    if (this.paddedCell < 0) this.paddedCell = cell;
    this.ends[cell] = end;
    return end;
  }

  /** Passes one byte of a cell, or one line end. */
  #stepOver(at: number): number {
    if (this.bytes[at] !== LF && this.bytes[at] !== CR) return at + 1;
    this.#innerLines++;
    return startOfNextLine(this.bytes, at);
  }

  #giveUp(why: number, cell: number, linesBefore: number): boolean {
    const cellStart = this.starts[cell];
    if (why === UNFINISHED && !this.#isFinal) {
      if (this.bytes[cellStart] === this.#quote) this.openQuote = cellStart;
      return false;
    }
    // What lies past this line depends on where a chunk was cut, so it must not change the verdict.
    const end = this.#endOfLine(cellStart);
    if (end - this.start > this.#dialect.maxRecordBytes) return this.#rejectAsTooLong(end, linesBefore);
    if (cell === 0) this.starts[0] = this.start;
    this.ends[cell] = end;
    const isClosed = why === TEXT_AFTER_QUOTE && this.#innerLines === linesBefore;
    this.#accept(end, cell + 1, linesBefore, isClosed ? 'text-after-quote' : 'unclosed-quote');
    return true;
  }

  #rejectAsPadded(end: number): boolean {
    this.ends[this.paddedCell] = end;
    this.#accept(end, this.paddedCell + 1, this.#innerLines, 'text-after-quote');
    return true;
  }

  #rejectAsTooLong(end: number, innerLines: number): boolean {
    this.starts[0] = this.start;
    this.ends[0] = end;
    this.#accept(end, 1, innerLines, 'record-too-long');
    return true;
  }

  #accept(end: number, cellCount: number, innerLines: number, fault: RecordFault | undefined): void {
    this.end = end;
    this.cellCount = cellCount;
    this.fault = fault;
    this.line = this.nextLine;
    this.nextLine += innerLines + 1;
    this.position = startOfNextLine(this.bytes, end);
  }

  #unescapeCells(recordEnd: number): void {
    const { bytes, starts, ends } = this;
    this.#asRead.copy(bytes, this.start, recordEnd);
    for (const entry of this.#escaped) {
      const cell = entry >> 1;
      const end = ends[cell];
      if (this.#backslashes === 'exact' && this.#markCell(cell)) ends[cell] = starts[cell];
      else ends[cell] = unescapeInPlace(bytes, starts[cell], ends[cell], (entry & 1) === 1, this.#backslashes);
      if (ends[cell] !== end) this.#unescaped.push(cell);
    }
  }

  /** True if the mark is all that there is to the cell. */
  #markCell(cell: number): boolean {
    const [start, end] = [this.starts[cell], this.ends[cell]];
    const whole = wholeCellMark(this.bytes, start, end);
    if (!this.hasMarks) this.#marks.fill(Mark.none);
    this.hasMarks = true;
    this.#marks[cell] = whole ?? (hasByteEscape(this.bytes, start, end) ? Mark.exact : Mark.none);
    return whole !== undefined;
  }

  #isBlank(): boolean {
    if (this.fault !== undefined || this.hasMarks) return false;
    for (let cell = 0; cell < this.cellCount; cell++) {
      for (let at = this.starts[cell]; at < this.ends[cell]; at++) {
        if (this.bytes[at] !== SPACE && this.bytes[at] !== TAB) return false;
      }
    }
    return true;
  }

  #endsCell(at: number): boolean {
    return this.#endsLine(at) || this.#matches(this.#delimiter, at);
  }

  #endsLine(at: number): boolean {
    const bytes = this.bytes;
    if (at >= bytes.length || bytes[at] === LF) return true;
    if (bytes[at] !== CR) return false;
    if (!this.#dialect.keepsCr || at === this.start) return true;
    let after = at + 1;
    while (bytes[after] === CR && after - at < MAX_CRS_IN_LINE_END) after++;
    return after === bytes.length || bytes[after] === LF;
  }

  #endOfLine(from: number): number {
    let at = from;
    while (!this.#endsLine(at)) at++;
    return at;
  }

  #matches(expected: Buffer, at: number): boolean {
    for (let i = 0; i < expected.length; i++) if (this.bytes[at + i] !== expected[i]) return false;
    return true;
  }

  #skipSpaces(from: number): number {
    let at = from;
    while ((this.bytes[at] === SPACE || this.bytes[at] === TAB) && !this.#endsCell(at)) at++;
    return at;
  }

  #trimmedEnd(start: number, end: number): number {
    let at = end;
    while (at > start && (this.bytes[at - 1] === SPACE || this.bytes[at - 1] === TAB)) at--;
    return at;
  }

  #growCells(): boolean {
    if (this.starts.length > this.#dialect.maxRecordBytes) return false;
    const [starts, ends] = [this.starts, this.ends];
    this.starts = new Int32Array(starts.length * 2);
    this.ends = new Int32Array(ends.length * 2);
    this.starts.set(starts);
    this.ends.set(ends);
    return true;
  }
}

export function cellEquals(row: Scanner, column: number, expected: Buffer): boolean {
  const start = row.starts[column];
  if (row.ends[column] - start !== expected.length) return false;
  for (let i = 0; i < expected.length; i++) if (row.bytes[start + i] !== expected[i]) return false;
  return true;
}
