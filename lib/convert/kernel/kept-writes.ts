import { BLOCK_BYTES, type Scratch, type ScratchWriter } from '../../base/scratch.ts';
import type { ElementKind } from '../../config/model.ts';
import type { SpaceSchema } from '../../nebula/schema.ts';
import type { StatementKind } from '../statement.ts';
import { StatementKinds } from '../statement-kinds.ts';
import { type ChunkInput, Converter } from './converter.ts';
import type { Kernel } from './kernel.ts';
import * as L from './layout.ts';

// A chunk's good writes of one kind of element, as records in row order. Its check leaves them in a scratch store if it
// can, and a load that does not find them there whole makes the same records again.

/** `key` is that of the check's own work file, so the records are void exactly when that check is. */
export interface KeptPlace {
  readonly scratch: Scratch;
  readonly key: string;
}

export interface KeepingPlace extends KeptPlace {
  /** The room that the job's other files may need. */
  readonly neededBytes: number;
}

interface KeptFile {
  bytes: number;
  checksum: number;
}

/** What a check gave its scratch store. Plain JSON. */
export interface Kept {
  readonly kinds: readonly StatementKind[];
  readonly files: Readonly<Partial<Record<ElementKind, KeptFile>>>;
}

/** What a chunk's check found. */
export interface CheckedWrites {
  readonly writes: Readonly<Record<ElementKind, number>>;
  readonly kept?: Kept;
  readonly keptAt?: KeptPlace;
}

/** Records in the kernel's memory, and the kinds of statement that they name. */
export interface KeptWrites {
  readonly start: number;
  readonly end: number;
  readonly kinds: readonly StatementKind[];
}

export class UnsteadyRowsError extends Error {
  constructor() {
    super("some rows give other writes than when they were checked; the module's code must give the same each time");
  }
}

/** Past this many partitions some share a class, as too few writes of a chunk would share a group. */
const MAX_CLASSES = { vertex: 65_536, edge: 256 } as const;
const WRITE_BYTES = L.WRITE_WORDS * 4;
/** A record's head and padding. */
const RECORD_BYTES = L.KEPT_WORDS * 4 + 3;

export function partitionClasses({ partitions }: SpaceSchema, element: ElementKind): number {
  return Math.min(partitions, MAX_CLASSES[element]);
}

export function writeIndexAt(words: Int32Array, record: number): number {
  return words[(record >> 2) + L.KEPT_PLACE] & ((1 << L.GROUP_SHIFT) - 1);
}

export function discardKept({ scratch, key }: KeptPlace, element: ElementKind): void {
  scratch.remove(fileKey(key, element));
}

function fileKey(key: string, element: ElementKind): string {
  return `${key}.${element}`;
}

/** Hands a check's writes to a scratch store as they are converted. It holds none of the kernel's memory. */
export class WriteKeeper {
  readonly kinds = new StatementKinds();
  readonly #kernel: Kernel;
  readonly #schema: SpaceSchema;
  readonly #place: KeepingPlace;
  readonly #writers = new Map<ElementKind, ScratchWriter | undefined>();
  readonly #files: Partial<Record<ElementKind, KeptFile>> = {};

  constructor(kernel: Kernel, schema: SpaceSchema, place: KeepingPlace) {
    this.#kernel = kernel;
    this.#schema = schema;
    this.#place = place;
  }

  add(writes: number, writesEnd: number, textBytes: number): void {
    const kernel = this.#kernel;
    const { top } = kernel;
    const start = kernel.allocate(0);
    for (const element of ['vertex', 'edge'] as const) {
      if (this.#writers.has(element) && this.#writers.get(element) === undefined) continue;
      const end = appendRecords(kernel, this.#schema, element, [writes, writesEnd, textBytes], start);
      if (end > start) this.#append(element, start, end);
    }
    kernel.top = top;
  }

  async close(): Promise<Kept | undefined> {
    const writers = [...this.#writers.values()];
    this.#writers.clear();
    await Promise.all(writers.map((writer) => writer?.close()));
    return writers.some(Boolean) ? { kinds: this.kinds.list, files: this.#files } : undefined;
  }

  #append(element: ElementKind, start: number, end: number): void {
    const { scratch, key, neededBytes } = this.#place;
    const writer = this.#writers.get(element) ?? scratch.create(fileKey(key, element), neededBytes);
    this.#writers.set(element, writer);
    if (writer === undefined) return;
    const { bytes = 0, checksum = 0 } = this.#files[element] ?? {};
    this.#files[element] = {
      bytes: bytes + end - start,
      checksum: (checksum + this.#kernel.calls.sumWords(start, end)) | 0,
    };
    writer.append(this.#kernel.view(start, end));
  }
}

/** Puts records at the end of the last allocation, and returns their end. */
function appendRecords(
  kernel: Kernel,
  schema: SpaceSchema,
  element: ElementKind,
  [writes, writesEnd, textBytes]: readonly [number, number, number],
  at: number,
): number {
  kernel.extendTo(at + textBytes + ((writesEnd - writes) / WRITE_BYTES) * RECORD_BYTES);
  const classes = partitionClasses(schema, element);
  return kernel.calls.keepWrites(writes, writesEnd, element === 'edge', schema.partitions, classes, at);
}

/** Brings a chunk's good writes of one kind into the kernel, from where they were kept or else from its rows. */
export async function keptWrites(
  kernel: Kernel,
  input: ChunkInput,
  element: ElementKind,
  checked: CheckedWrites,
  isBad: (row: number) => boolean,
): Promise<KeptWrites> {
  return (await readKept(kernel, element, checked)) ?? convertAgain(kernel, input, element, checked, isBad);
}

/** Undefined unless they are there whole. */
export async function readKept(
  kernel: Kernel,
  element: ElementKind,
  { kept, keptAt }: CheckedWrites,
): Promise<KeptWrites | undefined> {
  const file = kept?.files[element];
  if (!kept || !file || !keptAt) return undefined;
  const { top } = kernel;
  const size = Math.ceil(file.bytes / BLOCK_BYTES) * BLOCK_BYTES;
  const start = kernel.allocate(size, BLOCK_BYTES);
  const end = start + file.bytes;
  const filled = await keptAt.scratch.read(fileKey(keptAt.key, element), kernel.view(start, start + size));
  if (filled >= file.bytes && kernel.calls.sumWords(start, end) === file.checksum)
    return { start, end, kinds: kept.kinds };
  kernel.top = top;
  return undefined;
}

async function convertAgain(
  kernel: Kernel,
  input: ChunkInput,
  element: ElementKind,
  { writes }: CheckedWrites,
  isBad: (row: number) => boolean,
): Promise<KeptWrites> {
  const kinds = new StatementKinds();
  const left = { ...writes };
  const converter = await Converter.read(kernel, input, {
    statementKindOf: (...write) => kinds.numberOf(...write),
    take(from, to, textBytes) {
      end = appendRecords(kernel, input.schema, element, [from, to, textBytes], end);
      const { words } = kernel;
      let edges = 0;
      for (let at = (from >> 2) + L.WRITE_DESTINATION_END; at < to >> 2; at += L.WRITE_WORDS) if (words[at]) edges++;
      left.edge -= edges;
      left.vertex -= (to - from) / WRITE_BYTES - edges;
    },
  });
  const start = kernel.allocate(0);
  let end: number = start;
  for (const [at, { checker }] of input.ranges.entries())
    converter.convert(at, (scanner, row) => !isBad(row) && checker.check(scanner) === undefined);
  if (left.vertex !== 0 || left.edge !== 0) throw new UnsteadyRowsError();
  kernel.extendTo(end);
  return { start, end, kinds: kinds.list };
}
