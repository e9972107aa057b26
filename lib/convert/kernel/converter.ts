import { NATIVE_COPY_BYTES } from '../../base/byte-writer.ts';
import { bytesOf } from '../../base/word-list.ts';
import { NULL_CELL } from '../../formats/csv/escaped.ts';
import { Scanner } from '../../formats/csv/scanner.ts';
import { isMerge, type Op } from '../../mapping/op.ts';
import { doubtsBackslashes } from '../../mapping/reading/backslashes.ts';
import type { Observer } from '../../mapping/reading/observer.ts';
import type { SpaceSchema } from '../../nebula/schema.ts';
import type { CompiledMapping, PropertySet } from '../compile.ts';
import { traitsOf } from '../keys/write-record.ts';
import { type CheckedWrite, MAX_ROW_NGQL_BYTES, type RowChecker } from '../row-checker.ts';
import { Answers } from './answers.ts';
import type { Kernel } from './kernel.ts';
import * as L from './layout.ts';
import { type Program, programOf } from './program.ts';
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

type PlacedProgram = Program & { readonly address: number };

/** A program at work on one range. */
interface Run {
  /** The address of its head. */
  readonly head: number;
  readonly answers: Answers;
  /** Backslashes are evidence, and the observer has yet to see a cell `\N`. */
  awaitsNull: boolean;
}

/** What a converter hands its work to. */
export interface WriteSink {
  statementKindOf?(mapping: CompiledMapping, op: Op, properties: PropertySet | undefined, batchRows: number): number;
  /** Takes a run of the kernel's write records, whose nGQL has this many bytes and lasts until it returns. */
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
/** After so many bad rows on end, the kernel is not tried until a good one comes. */
const MAX_BAD_RUN = 4;
const ALL_SHAPES = -1;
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
  readonly #programs = new Map<RowChecker, PlacedProgram | undefined>();
  readonly #cursor: number;
  readonly #counts: number;
  readonly #writesStart: number;
  readonly #textStart: number;
  #writes: number;
  #text: number;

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
    this.#counts = kernel.allocate(P.MAX_MAPPINGS * 4);
    this.#writes = this.#writesStart = kernel.allocate(WINDOW_WRITES * WRITE_BYTES);
    this.#text = this.#textStart = kernel.allocate(WINDOW_TEXT_BYTES + MAX_WRITE_BYTES);
  }

  convert(at: number, judge: RowJudge, watch?: Watch): SparedRows {
    const range = this.ranges[at];
    const { address, size, checker } = range;
    const kernel = this.#kernel;
    const program = watch?.isSurvey ? undefined : this.#programs.get(checker);
    const scanner = new Scanner(checker.binding.dialect).reset(kernel.view(address, address + size), range.line);
    kernel.bytes.fill(0, this.#cursor, this.#cursor + P.CURSOR_WORDS * 4);
    kernel.bytes.fill(0, this.#counts, this.#counts + checker.writes.length * 4);
    const run = program && this.#start(program, range, scanner.isUtf8, watch);
    let rows = 0;
    for (let badRun = 0; ; this.row++) {
      if (run && badRun < MAX_BAD_RUN) {
        const taken = this.#convertPlainRows(run.head, range, scanner);
        rows += taken;
        if (taken > 0) badRun = 0;
      }
      if (scanner.bytes.length === 0) scanner.bytes = kernel.view(address, address + size);
      if (!scanner.next()) break;
      if (run?.awaitsNull && scanner.texts().includes(NULL_CELL)) {
        kernel.setWord(run.head, P.PROGRAM_BACKSLASHES, P.BACKSLASHES_OF_NULL);
        run.awaitsNull = false;
      }
      const isGood = judge(scanner, this.row);
      if (isGood) for (const write of checker.rowWrites) if (write.applies) this.#add(write, checker);
      badRun = isGood ? 0 : badRun + 1;
    }
    this.#flush();
    watch?.observer.observePlain(rows);
    return {
      rows,
      filtered: kernel.word(this.#cursor, P.CURSOR_FILTERED),
      writes: checker.writes.map((_, writeIndex) => kernel.word(this.#counts, writeIndex)),
      slowCells: run?.answers.slowCells ?? 0,
    };
  }

  #load(checker: RowChecker, schema: SpaceSchema): PlacedProgram | undefined {
    const program = programOf(checker, schema);
    if (program === undefined) return undefined;
    const address = this.#kernel.allocate(program.image.bytes);
    program.image.place(this.#kernel.words, address);
    return { ...program, address };
  }

  /** Readies the kernel for a range, whose evidence starts afresh. */
  #start(program: PlacedProgram, range: Range, isUtf8: boolean, watch: Watch | undefined): Run {
    const kernel = this.#kernel;
    const cursor = this.#cursor;
    const { image, head, watched } = program;
    const { dialect, batchRows } = range.checker.binding;
    const addressOf = ({ at }: Program['head']): number => program.address + at * 4;
    for (const noter of image.shapeNoters) kernel.setWord(addressOf(noter), P.SEEN_SHAPES, watch ? 0 : ALL_SHAPES);
    kernel.setWord(addressOf(head), P.PROGRAM_WATCHED, watch && watched ? addressOf(watched) : 0);
    const awaitsNull = watch !== undefined && doubtsBackslashes(dialect) && program.backslashes === P.BACKSLASHES_TEXT;
    kernel.setWord(addressOf(head), P.PROGRAM_BACKSLASHES, awaitsNull ? P.BACKSLASHES_DECLINED : program.backslashes);
    kernel.setWord(cursor, P.CURSOR_INPUT_END, range.address + range.size);
    kernel.setWord(cursor, P.CURSOR_TEXT_END, this.#textStart + WINDOW_TEXT_BYTES);
    kernel.setWord(cursor, P.CURSOR_WRITES_END, this.#writesStart + WINDOW_WRITES * WRITE_BYTES);
    kernel.setWord(cursor, P.CURSOR_IS_UTF8, Number(isUtf8));
    kernel.setWord(cursor, P.CURSOR_NOW, watch ? Math.max(1, Math.floor(watch.now / 1000)) : 0);
    kernel.setWord(cursor, P.CURSOR_COUNTS, this.#counts);
    kernel.setWord(cursor, P.CURSOR_IS_NEW, 1);
    kernel.bytes.writeDoubleLE(range.line, cursor + P.CURSOR_FIRST_LINE * 4);
    const answers = new Answers({
      ...{ kernel, cursor, dialect, isUtf8, address: range.address, size: range.size, line: range.line },
      program: program.address,
      questions: image.questions,
      observer: watch?.observer,
      statementKindOf: (mapping, op, properties) =>
        this.#sink.statementKindOf?.(mapping, op, properties, batchRows) ?? 0,
    });
    kernel.answer = (question, out) => answers.answer(question, out);
    return { head: addressOf(head), answers, awaitsNull };
  }

  /** Moves the scanner past the rows that the kernel takes, and returns their number. */
  #convertPlainRows(program: number, { address, line }: Range, scanner: Scanner): number {
    const first = this.row;
    const cursor = this.#cursor >> 2;
    for (let hasGained = true; hasGained; ) {
      const { words, calls } = this.#kernel;
      words[cursor + P.CURSOR_INPUT] = address + scanner.position;
      words[cursor + P.CURSOR_TEXT] = this.#text;
      words[cursor + P.CURSOR_WRITES] = this.#writes;
      words[cursor + P.CURSOR_ROW] = this.row;
      words[cursor + P.CURSOR_LINE] = scanner.nextLine - line;
      calls.convertRows(program, this.#cursor);
      scanner.position = words[cursor + P.CURSOR_INPUT] - address;
      scanner.nextLine = line + words[cursor + P.CURSOR_LINE];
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
    return writes >= WINDOW_WRITES * share || this.#text - this.#textStart >= WINDOW_TEXT_BYTES * share;
  }

  #add(write: CheckedWrite, { binding }: RowChecker): void {
    if (this.#isFilled(1)) this.#flush();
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
    this.#sink.take?.(this.#writesStart, this.#writes, this.#text - this.#textStart);
    this.#writes = this.#writesStart;
    this.#text = this.#textStart;
  }
}
