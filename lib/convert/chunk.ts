import { type Dialect, Scanner } from '../formats/csv/scanner.ts';
import { type ChunkInput, Converter, type RowJudge, type SparedRows, type Watch } from './kernel/converter.ts';
import { type KeepingPlace, type Kept, WriteKeeper } from './kernel/kept-writes.ts';
import { type Kernel, withKernel } from './kernel/kernel.ts';
import { KeyCollector } from './kernel/key-collector.ts';
import { dialectProgram } from './kernel/program.ts';
import * as P from './kernel/program-layout.ts';

// Bytes are read straight into the kernel's memory, and lent from it. No buffer may outlast the call that lends it.

export type { ChunkInput, KeepingPlace, Kept, SparedRows };

const NO_LAST_ROW = -1;

/** Goes through a chunk's ranges in order. */
export interface ChunkConverter {
  /** The rows so far. */
  row: number;
  /** Returns the rows that `judge` was spared. */
  convert(range: number, judge: RowJudge, watch?: Watch): SparedRows;
}

export interface CheckedKeys {
  /** Each bucket's vertices and endpoints, then each bucket's edges, end to end. */
  readonly bytes: Buffer;
  readonly sizes: readonly number[];
}

export interface KeyOptions {
  readonly buckets: number;
  readonly withEndpoints: boolean;
  /** Where to keep the converted writes, if anywhere. */
  readonly keepAt?: KeepingPlace;
}

/** Converts a chunk, and files its keys. `finish` gives them, once every range is converted. */
export function withChunkKeys<T>(
  input: ChunkInput,
  { buckets, withEndpoints, keepAt }: KeyOptions,
  use: (converter: ChunkConverter, finish: () => Promise<{ keys: CheckedKeys; kept?: Kept }>) => Promise<T>,
): Promise<T> {
  return withKernel(async (kernel) => {
    const keeper = keepAt && new WriteKeeper(kernel, input.schema, keepAt);
    const converter = await Converter.read(kernel, input, {
      statementKindOf: keeper && ((...write) => keeper.kinds.numberOf(...write)),
      take(from, to, bytes) {
        keeper?.add(from, to, bytes);
        keys.add(from, to, bytes);
      },
    });
    const keys: KeyCollector = new KeyCollector(kernel, buckets, withEndpoints);
    try {
      return await use(converter, async () => {
        // The disk goes on while the keys are dealt out.
        const kept = keeper?.close();
        return { keys: keys.finish(), kept: await kept };
      });
    } finally {
      await keeper?.close();
    }
  });
}

/** Scans only these rows of a chunk, which are in rising order. The kernel passes over the others unconverted. */
export function visitChosenRows(
  { ranges, read }: ChunkInput,
  rows: ArrayLike<number>,
  visit: (scanner: Scanner, row: number, range: number) => void,
): Promise<void> {
  return withKernel(async (kernel) => {
    const [program, cursor] = [P.PROGRAM_WORDS, P.CURSOR_WORDS].map((words) => kernel.allocate(words * 4));
    const sizes = ranges.map(({ size }) => size);
    const addresses = await kernel.load(sizes, read);
    let row = 0;
    let next = 0;
    for (const [range, { size, line, checker }] of ranges.entries()) {
      const address = addresses[range];
      const words = dialectProgram(checker.binding.dialect);
      const scanner = new Scanner(checker.binding.dialect).reset(kernel.view(address, address + size), line);
      kernel.words.set(words ?? [], program >> 2);
      for (; next < rows.length; row++) {
        if (words !== undefined && row < rows[next]) {
          kernel.setWord(cursor, P.CURSOR_ROW, row);
          skipRows(kernel, program, cursor, address, scanner, rows[next]);
          row = kernel.word(cursor, P.CURSOR_ROW);
        }
        if (!scanner.next()) break;
        if (row === rows[next]) visit(scanner, rows[next++], range);
      }
    }
  });
}

/** Moves a scanner of the bytes at `address` past the records that the kernel is sure of. */
function skipRows(
  kernel: Kernel,
  program: number,
  cursor: number,
  address: number,
  scanner: Scanner,
  until: number,
): void {
  kernel.setWord(cursor, P.CURSOR_INPUT, address + scanner.position);
  kernel.setWord(cursor, P.CURSOR_LINE, 0);
  kernel.calls.skipRows(program, cursor, until);
  scanner.position = kernel.word(cursor, P.CURSOR_INPUT) - address;
  scanner.nextLine += kernel.word(cursor, P.CURSOR_LINE);
}

/** Finds where the last whole record ends. `open` reads into a buffer of `size` bytes, and scans it from its start. */
export function findRecordsEnd(
  dialect: Dialect,
  size: number,
  open: (into: Buffer) => Promise<Scanner>,
): Promise<Pick<Scanner, 'position' | 'nextLine'>> {
  return withKernel(async (kernel) => {
    const words = dialectProgram(dialect);
    const [program, cursor, address] = [P.PROGRAM_WORDS * 4, P.CURSOR_WORDS * 4, size].map((n) => kernel.allocate(n));
    const scanner = await open(kernel.view(address, address + size));
    kernel.bytes[address + scanner.bytes.length] = 0;
    kernel.words.set(words ?? [], program >> 2);
    do {
      if (words !== undefined) skipRows(kernel, program, cursor, address, scanner, NO_LAST_ROW);
    } while (scanner.next());
    return { position: scanner.position, nextLine: scanner.nextLine };
  });
}
