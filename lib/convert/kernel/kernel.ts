import { instantiate, type WasmMemory } from '../../base/web-assembly.ts';
import { KERNEL_BASE64 } from './binary.ts';
import { SLACK_BYTES } from './layout.ts';

type Address = number;

/** The functions of assembly/, where each is described. */
export interface KernelCalls {
  convertRows(program: Address, cursor: Address): void;
  skipRows(program: Address, cursor: Address, until: number): void;
  fileKeys(
    writes: Address,
    writesEnd: Address,
    free: Address,
    sections: Address,
    buckets: number,
    recent: Address,
    scratch: Address,
  ): Address;
  joinSection(section: Address, out: Address): Address;
  readEntries(spans: Address, chunks: number, entries: Address): number;
  linkEntries(entries: Address, count: number, table: Address, slots: number): void;
  findDoubts(
    spans: Address,
    chunks: number,
    entries: Address,
    table: Address,
    slots: number,
    doubts: Address,
    capacity: number,
  ): number;
  markOrphans(records: Address, recordsEnd: Address, table: Address, slots: number): void;
  keepWrites(
    writes: Address,
    writesEnd: Address,
    edges: boolean,
    partitions: number,
    classes: number,
    kept: Address,
  ): Address;
  sumWords(start: Address, end: Address): number;
  listKept(kept: Address, keptEnd: Address, order: Address): number;
  sortOrder(
    order: Address,
    count: number,
    position: number,
    shift: number,
    values: number,
    ends: Address,
    sorted: Address,
  ): void;
  countFitting(order: Address, count: number, overhead: number, maxBytes: number): number;
  gatherText(order: Address, count: number, maxBytes: number, out: Address): number;
  heapStart(): Address;
  readonly memory: WasmMemory;
}

const PAGE_BYTES = 65_536;
/** Pages cost nothing until they are touched, and each growth makes the engine collect garbage. */
const GROWTH_BYTES = 64 * 1024 * 1024;
/** The engine collects more often for untouched pages too, so a small task gets fewer. */
const GROWTH_FACTOR = 8;
/** Addresses are signed. */
const MAX_BYTES = 2 ** 31 - GROWTH_BYTES;

const idle: Kernel[] = [];

/**
 * The WebAssembly that does the work of every row, with its memory. That is handed out in order, and used again by
 * the next task: fresh memory costs more than the work done in it. Any allocation may detach every view.
 */
export class Kernel {
  readonly calls: KernelCalls;
  bytes: Buffer = Buffer.alloc(0);
  words: Int32Array = new Int32Array(0);
  /** The first free address. Setting it back frees all that was allocated since. */
  top: Address = 0;
  /** Takes the questions of assembly/questions.ts. It must not allocate. */
  answer: (question: number, out: Address) => Address = () => 0;

  constructor() {
    const answer = (question: number, out: Address): Address => this.answer(question, out);
    this.calls = instantiate<KernelCalls>(KERNEL_BASE64, { questions: { answer } });
  }

  /** It is aligned, has slack after it, and holds whatever was there before. */
  allocate(length: number, alignment: number = 16): Address {
    const address = (this.top + alignment - 1) & -alignment;
    this.extendTo(address + length);
    return address;
  }

  allocateZeros(length: number): Address {
    const address = this.allocate(length);
    this.bytes.fill(0, address, address + length);
    return address;
  }

  /** Has `read` fill an area of each size, which a NUL follows, and returns their addresses. */
  async load(sizes: readonly number[], read: (into: Buffer[]) => Promise<unknown>): Promise<Address[]> {
    const addresses = sizes.map((size) => this.allocate(size));
    for (const [at, address] of addresses.entries()) this.bytes[address + sizes[at]] = 0;
    await read(addresses.map((address, at) => this.view(address, address + sizes[at])));
    return addresses;
  }

  /** Makes the last allocation end here. */
  extendTo(end: Address): void {
    this.top = end + SLACK_BYTES;
    if (this.top <= this.bytes.length) return;
    if (this.top > MAX_BYTES) throw new RangeError('the task needs over 2 GB of memory; lower chunkSize');
    const { memory } = this.calls;
    const spare = Math.min(GROWTH_BYTES, this.top * GROWTH_FACTOR);
    memory.grow(Math.ceil((this.top + spare - memory.buffer.byteLength) / PAGE_BYTES));
    this.bytes = Buffer.from(memory.buffer);
    this.words = new Int32Array(memory.buffer);
  }

  view(start: Address, end: Address): Buffer {
    return this.bytes.subarray(start, end);
  }

  word(record: Address, position: number): number {
    return this.words[(record >> 2) + position];
  }

  setWord(record: Address, position: number, value: number): void {
    this.words[(record >> 2) + position] = value;
  }
}

/** Lends a kernel with all its memory free. Nothing that was started with it may outlast the call. */
export async function withKernel<T>(use: (kernel: Kernel) => Promise<T>): Promise<T> {
  const kernel = idle.pop() ?? new Kernel();
  kernel.top = kernel.calls.heapStart();
  const result = await use(kernel);
  // After a failure a read may still be on its way into the memory, so the kernel is dropped.
  idle.push(kernel);
  return result;
}
