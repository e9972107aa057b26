import { NATIVE_COPY_BYTES } from '../../base/byte-writer.ts';
import { bytesOf } from '../../base/word-list.ts';
import { Scanner } from '../../formats/csv/scanner.ts';
import { isMerge, Op } from '../../mapping/op.ts';
import { signsOfShapes } from '../../mapping/reading/number-signs.ts';
import type { Observer } from '../../mapping/reading/observer.ts';
import type { SpaceSchema } from '../../nebula/schema.ts';
import type { CompiledMapping, PropertySet } from '../compile.ts';
import { traitsOf } from '../keys/write-record.ts';
import { type CheckedWrite, MAX_ROW_NGQL_BYTES, type RowChecker } from '../row-checker.ts';
import type { Kernel } from './kernel.ts';
import * as L from './layout.ts';
import { bindingProgram, takeShapes } from './program.ts';
import * as P from './program-layout.ts';

/** A chunk's rows, before they are read. */
export interface ChunkInput {
  readonly schema: SpaceSchema;
  /** Each file's part of it. */
  readonly ranges: readonly { readonly size: number; readonly line: number; readonly checker: RowChecker }[];
  /** Fills a buffer for each range, and keeps none of them. */
  read(into: Buffer[]): Promise<unknown>;
}

type Range = ChunkInput['ranges'][number] & { readonly address: number };

/** What a converter hands its work to. */
export interface WriteSink {
  /** The nGQL of every write is kept, and this is how much there is. Absent: it lasts only until `take` returns. */
  readonly textBytes?: number;
  /** The first row from this one on that must go to the judge, however plain it is. */
  nextException?(row: number): number;
  statementKindOf?(mapping: CompiledMapping, op: Op, properties: PropertySet | undefined, batchRows: number): number;
  /** Takes a run of the kernel's write records, whose nGQL has this many bytes. */
  take?(writes: number, writesEnd: number, textBytes: number): void;
}

/** Judges a row that the kernel has declined, and says whether `rowWrites` of the range's checker are to be taken. */
export type RowJudge = (scanner: Scanner, row: number) => boolean;

/** What a check wants to know of the rows that its judge is spared. */
export interface Watch {
  /** It is shown at least the first cell of each sign. */
  readonly observer: Observer;
  /** The judge gets each row whose TTL has run out by now. */
  readonly now: number;
  /** The judge gets every row. */
  readonly isSurvey: boolean;
}

/** The rows of a range that the kernel took, which are all good. */
export interface SparedRows {
  readonly rows: number;
  /** Those that no mapping applies to. */
  readonly filtered: number;
  /** For each mapping, those that it applies to. Each is one write. */
  readonly writes: readonly number[];
  /** How many of their cells the kernel left to TypeScript. */
  readonly slowCells: number;
}

/** Small enough to stay in a core's cache. */
const WINDOW_TEXT_BYTES = 128 * 1024;
const WINDOW_WRITES = 2048;
const WRITE_BYTES = L.WRITE_WORDS * 4;
/** With a merge's column mask. */
const MAX_WRITE_BYTES = MAX_ROW_NGQL_BYTES + 64 * 1024;

/** Turns a chunk's rows into writes in the kernel's memory: plain rows by the kernel, and the others one by one. */
export class Converter {
  /** The rows so far. */
  row = 0;
  readonly ranges: readonly Range[];
  readonly #kernel: Kernel;
  readonly #sink: WriteSink;
  readonly #programs = new Map<RowChecker, number | undefined>();
  readonly #cursor: number;
  readonly #writesStart: number;
  readonly #textStart: number;
  readonly #textEnd: number;
  #writes: number;
  #text: number;
  #takenText: number;

  /** Reads a chunk into the kernel. The converter allocates here, and never again. */
  static async read(kernel: Kernel, { schema, ranges, read }: ChunkInput, sink: WriteSink): Promise<Converter> {
    const sizes = ranges.map(({ size }) => size);
    const addresses = await kernel.load(sizes, read);
    const placed = ranges.map((range, at) => ({ ...range, address: addresses[at] }));
    return new Converter(kernel, schema, placed, sink);
  }

  private constructor(kernel: Kernel, schema: SpaceSchema, ranges: readonly Range[], sink: WriteSink) {
    this.ranges = ranges;
    this.#kernel = kernel;
    this.#sink = sink;
    for (const { checker } of ranges)
      if (!this.#programs.has(checker)) this.#programs.set(checker, this.#load(checker, schema));
    this.#cursor = kernel.allocate(P.CURSOR_WORDS * 4);
    this.#writes = this.#writesStart = kernel.allocate(WINDOW_WRITES * WRITE_BYTES);
    const textBytes = (sink.textBytes ?? 0) + WINDOW_TEXT_BYTES;
    this.#text = this.#takenText = this.#textStart = kernel.allocate(textBytes + MAX_WRITE_BYTES);
    this.#textEnd = this.#textStart + textBytes;
  }

  convert(at: number, judge: RowJudge, watch?: Watch): SparedRows {
    const range = this.ranges[at];
    const { address, size, checker } = range;
    const kernel = this.#kernel;
    const program = watch?.isSurvey ? undefined : this.#programs.get(checker);
    const scanner = new Scanner(checker.binding.dialect).reset(kernel.view(address, address + size), range.line);
    let plainRows = 0;
    for (;;) {
      if (program !== undefined)
        plainRows += this.#convertPlainRows(program, range, scanner, this.#sink.nextException?.(this.row));
      if (scanner.bytes.length === 0) scanner.bytes = kernel.view(address, address + size);
      if (!scanner.next()) break;
      if (judge(scanner, this.row)) for (const write of checker.rowWrites) if (write.applies) this.#add(write, checker);
      this.row++;
    }
    this.#flush();
    for (const shapes of program === undefined ? [] : takeShapes(kernel.words.subarray(program >> 2)))
      for (const sign of signsOfShapes(shapes)) watch?.observer.note(shapes.column, sign);
    watch?.observer.observePlain(plainRows);
    return { rows: plainRows, filtered: 0, writes: checker.writes.map(() => plainRows), slowCells: 0 };
  }

  #load({ binding, writes }: RowChecker, schema: SpaceSchema): number | undefined {
    const words = bindingProgram(
      binding,
      writes.map(({ mapping }) => mapping),
      schema,
      (mapping) => [
        traitsOf(mapping, mapping.writeIndex, Op.insert, mapping.allProperties),
        this.#sink.statementKindOf?.(mapping, Op.insert, mapping.allProperties, binding.batchRows) ?? 0,
      ],
    );
    const address = words && this.#kernel.allocate(words.length * 4);
    if (words && address) this.#kernel.words.set(words, address >> 2);
    return address;
  }

  /** Moves the scanner past the rows that the kernel takes, and returns their number. */
  #convertPlainRows(program: number, { address, size, checker }: Range, scanner: Scanner, until = Infinity): number {
    const first = this.row;
    const cursor = this.#cursor >> 2;
    for (let hasGained = true; hasGained; ) {
      const { words, calls } = this.#kernel;
      words[cursor + P.CURSOR_INPUT] = address + scanner.position;
      words[cursor + P.CURSOR_INPUT_END] = address + size;
      words[cursor + P.CURSOR_TEXT] = this.#text;
      words[cursor + P.CURSOR_TEXT_END] = this.#textEnd;
      words[cursor + P.CURSOR_WRITES] = this.#writes;
      words[cursor + P.CURSOR_WRITES_END] = Math.min(
        this.#writesStart + WINDOW_WRITES * WRITE_BYTES,
        this.#writes + (until - this.row) * checker.writes.length * WRITE_BYTES,
      );
      words[cursor + P.CURSOR_ROW] = this.row;
      words[cursor + P.CURSOR_LINE] = 0;
      words[cursor + P.CURSOR_IS_UTF8] = Number(scanner.isUtf8);
      calls.convertRows(program, this.#cursor);
      scanner.position = words[cursor + P.CURSOR_INPUT] - address;
      scanner.nextLine += words[cursor + P.CURSOR_LINE];
      this.#text = words[cursor + P.CURSOR_TEXT];
      this.#writes = words[cursor + P.CURSOR_WRITES];
      this.row = words[cursor + P.CURSOR_ROW];
      // It may have stopped for want of room.
      hasGained = this.#isFilled(1 / 2);
      if (hasGained) this.#flush();
    }
    return this.row - first;
  }

  #isFilled(share: number): boolean {
    const writes = (this.#writes - this.#writesStart) / WRITE_BYTES;
    return writes >= WINDOW_WRITES * share || this.#text - this.#takenText >= WINDOW_TEXT_BYTES * share;
  }

  #add(write: CheckedWrite, { binding }: RowChecker): void {
    if (this.#isFilled(1)) this.#flush();
    if (this.#text > this.#textEnd) throw new Error('a chunk converts to more than it did when it was checked');
    const { mapping, op, properties } = write;
    const { bytes, words } = this.#kernel;
    const shift = this.#text - write.start;
    const source = write.text.bytes;
    if (write.end - write.start > NATIVE_COPY_BYTES) source.copy(bytes, this.#text, write.start, write.end);
    else for (let at = write.start; at < write.end; at++) bytes[at + shift] = source[at];
    const end = write.end + shift;
    this.#text = isMerge(op) && properties ? end + bytesOf(properties.mask).copy(bytes, end) : end;
    const record = this.#writes >> 2;
    words[record + L.WRITE_START] = write.start + shift;
    words[record + L.WRITE_SOURCE_END] = write.sourceEnd + shift;
    words[record + L.WRITE_DESTINATION_END] = mapping.isEdge ? write.destinationEnd + shift : 0;
    words[record + L.WRITE_KEY_END] = write.keyEnd + shift;
    words[record + L.WRITE_END] = end;
    words[record + L.WRITE_MASK_END] = this.#text;
    words[record + L.WRITE_ROW] = this.row;
    words[record + L.WRITE_TRAITS] = traitsOf(mapping, write.writeIndex, op, properties);
    words[record + L.WRITE_STATEMENT_KIND] =
      this.#sink.statementKindOf?.(mapping, op, properties, binding.batchRows) ?? 0;
    this.#writes += WRITE_BYTES;
  }

  #flush(): void {
    this.#sink.take?.(this.#writesStart, this.#writes, this.#text - this.#takenText);
    this.#writes = this.#writesStart;
    if (this.#sink.textBytes === undefined) this.#text = this.#textStart;
    this.#takenText = this.#text;
  }
}
