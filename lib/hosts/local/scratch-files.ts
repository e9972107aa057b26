import { closeSync, constants, fstatSync, openSync, read, rmSync, statfsSync, write, writeSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { promisify } from 'node:util';
import { BLOCK_BYTES, type Scratch, type ScratchWriter } from '../../base/scratch.ts';
import { MIB } from '../../base/units.ts';
import { makeFolder } from './disk.ts';

// A thread's first files go to the system's cache, and so stay in memory. Later ones go straight to the disk where the
// system allows: they are read once, so caching them costs more CPU time than it saves, and pushes the sources out.

/** Node's types leave it to the DOM's. Its memory starts on a block, which no Buffer's does. */
declare const WebAssembly: { Memory: new (size: { initial: number }) => { buffer: ArrayBuffer } };

export interface ScratchLimits {
  readonly cachedBytes: number;
  /** What stays free on the disk, besides what the job needs. */
  readonly freeBytes: number;
  /** The disk's pace is not judged on less. */
  readonly trialBytes: number;
}

const LIMITS: ScratchLimits = { cachedBytes: 16 * MIB, freeBytes: 1024 * MIB, trialBytes: 128 * MIB };
const PIECE_BYTES = MIB;
/** Enough for a chunk of the default size, as a converting thread hears of no finished write. */
const PIECES = 20;
const PAGE_BYTES = 65_536;

const [readAt, writeAt] = [promisify(read), promisify(write)];
let sparePieces: Buffer[] | undefined;

/** Scratch files among a job's work files, which go when those do. */
export class ScratchFiles implements Scratch {
  readonly #root: string;
  readonly #limits: ScratchLimits;
  readonly #now: () => number;
  #bytes = 0;
  /** How long files were open for writing, and how much of that went in waiting for the disk. */
  #openMs = 0;
  #waitedMs = 0;

  constructor(root: string, limits: Partial<ScratchLimits> = {}, now: () => number = () => performance.now()) {
    this.#now = now;
    this.#root = root;
    this.#limits = { ...LIMITS, ...limits };
  }

  create(key: string, neededBytes: number): ScratchWriter | undefined {
    const { cachedBytes, freeBytes, trialBytes } = this.#limits;
    // The rest of that time went in making the bytes, so making them again would be quicker.
    if (this.#bytes >= trialBytes && this.#waitedMs > this.#openMs / 2) return undefined;
    const openedAt = this.#now();
    const path = resolve(this.#root, key);
    return attempt(() => {
      const { bavail, bsize } = statfsSync(this.#root);
      if (bavail * bsize < neededBytes + freeBytes) return undefined;
      makeFolder(dirname(path));
      const flags = constants.O_WRONLY | constants.O_CREAT | constants.O_TRUNC;
      const direct = this.#bytes < cachedBytes ? undefined : openDirect(path, flags);
      const file = direct ?? openSync(path, flags);
      const writer = direct === undefined ? cachedWriter(file) : new DirectWriter(file);
      return {
        append: (bytes) => {
          const startedAt = this.#now();
          writer.append(bytes);
          this.#bytes += bytes.length;
          this.#waitedMs += this.#now() - startedAt;
        },
        close: async () => {
          const finishing = writer.finish();
          // What the caller has to do at once is no waiting.
          await Promise.resolve();
          const startedAt = this.#now();
          await finishing;
          this.#waitedMs += this.#now() - startedAt;
          this.#openMs += this.#now() - openedAt;
          attempt(() => closeSync(file));
        },
      };
    });
  }

  async read(key: string, into: Buffer): Promise<number> {
    const path = resolve(this.#root, key);
    const files: number[] = [];
    let filled = 0;
    try {
      files.push(openSync(path, 'r'));
      const { size } = fstatSync(files[0]);
      // A direct write pads its last block.
      const direct = size % BLOCK_BYTES === 0 ? openDirect(path, constants.O_RDONLY) : undefined;
      if (direct !== undefined) files.push(direct);
      filled = (await readAt(direct ?? files[0], into, 0, into.length, 0)).bytesRead;
    } catch {
      // The reader makes the bytes again.
    }
    for (const file of files) attempt(() => closeSync(file));
    return filled;
  }

  remove(key: string): void {
    attempt(() => rmSync(resolve(this.#root, key), { force: true }));
  }
}

/** A write that fails leaves a file that its reader finds wanting, so nobody need hear of it. */
function attempt<T>(call: () => T): T | undefined {
  try {
    return call();
  } catch {
    return undefined;
  }
}

function openDirect(path: string, flags: number): number | undefined {
  return constants.O_DIRECT === undefined ? undefined : attempt(() => openSync(path, flags | constants.O_DIRECT));
}

interface FileWriter {
  append(bytes: Buffer): void;
  finish(): Promise<unknown>;
}

function cachedWriter(file: number): FileWriter {
  return { append: (bytes) => attempt(() => writeSync(file, bytes)), finish: async () => undefined };
}

/** Writes each piece in the background as it fills. With no piece to spare, it waits for the disk. */
class DirectWriter implements FileWriter {
  readonly #file: number;
  readonly #spare: Buffer[];
  readonly #writes: Promise<unknown>[] = [];
  #piece: Buffer;
  #filled = 0;
  #position = 0;

  constructor(file: number) {
    sparePieces ??= newPieces(PIECES);
    this.#file = file;
    this.#spare = sparePieces;
    this.#piece = sparePieces.pop() ?? newPieces(1)[0];
  }

  append(bytes: Buffer): void {
    for (let at = 0; at < bytes.length; ) {
      const count = bytes.copy(this.#piece, this.#filled, at);
      at += count;
      this.#filled += count;
      if (this.#filled < PIECE_BYTES) return;
      const next = this.#spare.pop();
      if (next) this.#startWrite();
      else attempt(() => writeSync(this.#file, this.#piece, 0, PIECE_BYTES, this.#position));
      this.#piece = next ?? this.#piece;
      this.#position += PIECE_BYTES;
      this.#filled = 0;
    }
  }

  finish(): Promise<unknown> {
    this.#startWrite();
    return Promise.all(this.#writes);
  }

  #startWrite(): void {
    const piece = this.#piece;
    const length = Math.ceil(this.#filled / BLOCK_BYTES) * BLOCK_BYTES;
    const giveBack = (): number => this.#spare.push(piece);
    this.#writes.push(writeAt(this.#file, piece, 0, length, this.#position).then(giveBack, giveBack));
  }
}

function newPieces(count: number): Buffer[] {
  const { buffer } = new WebAssembly.Memory({ initial: (count * PIECE_BYTES) / PAGE_BYTES });
  return Array.from({ length: count }, (_, at) => Buffer.from(buffer, at * PIECE_BYTES, PIECE_BYTES));
}
