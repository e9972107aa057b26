import { pipeline } from 'node:stream';
import { createGunzip, createInflateRaw } from 'node:zlib';
import { FormatError } from '../format.ts';
import type { Compression } from '../signatures.ts';
import { loadZstd } from './zstd.ts';

/** Data compresses 5 to 50 times, and gzip reaches 1,030 on one byte repeated. */
const MAX_RATIO = 500;
/** A small file may have any ratio. */
const FREE_BYTES = 32 * 1024 * 1024;
const FEED_BYTES = 64 * 1024;
/** The bzip2 decoder cannot pause, so it is fed this little at a time, which bounds what it gives at once. */
const BZIP2_FEED_BYTES = 4096;
const GZIP_PIECE_BYTES = 256 * 1024;

/** `deflate` has no header and no checksum of its own, as in a zip file. */
export type Codec = Compression | 'deflate';

/** Passes a piece of output on, unless it shows the file to be a bomb. */
type Admit = (piece: Buffer) => Buffer;

/** Throws if `taken` bytes of a file have given too many to be data. */
export function refuseBomb(taken: number, given: number): void {
  if (given <= FREE_BYTES || given <= taken * MAX_RATIO) return;
  throw new FormatError(
    `it inflates to more than ${MAX_RATIO} times its size, as a decompression bomb does; if it is data, decompress it first`,
  );
}

/** Reads concatenated members too. It throws if the bytes are damaged, cut short, or a bomb. */
export async function* inflate(stream: AsyncIterable<Buffer>, compression: Codec): AsyncGenerator<Buffer> {
  let [taken, given] = [0, 0];
  let readError: unknown;
  async function* counted(): AsyncGenerator<Buffer> {
    const step = compression === 'bzip2' ? BZIP2_FEED_BYTES : FEED_BYTES;
    try {
      for await (const piece of stream) {
        for (let at = 0; at < piece.length; at += step) {
          taken += Math.min(step, piece.length - at);
          yield piece.subarray(at, at + step);
        }
      }
    } catch (error) {
      readError = error;
      throw error;
    }
  }
  const admit: Admit = (piece) => {
    given += piece.length;
    refuseBomb(taken, given);
    return piece;
  };
  try {
    yield* { gzip: gunzip, deflate: undeflate, zstd: unzstd, bzip2: bunzip }[compression](counted(), admit);
  } catch (error) {
    // A failure to fetch bytes may pass, and says nothing of the file.
    throw error === readError || error instanceof FormatError ? error : damaged(compression, error);
  }
}

/** zlib stops at zeros after a member, such as tapes and block writers leave, so a new decoder takes what follows. */
async function* gunzip(pieces: AsyncIterator<Buffer>, admit: Admit): AsyncGenerator<Buffer> {
  for (let first = await pastZeros(Buffer.alloc(0), pieces); first !== undefined; ) {
    const decoder = createGunzip({ chunkSize: GZIP_PIECE_BYTES });
    let [last, fed] = [first, 0];
    const feed = async (): Promise<void> => {
      for (;;) {
        fed += last.length;
        await new Promise((resolve) => decoder.write(last, resolve));
        if (decoder.destroyed || decoder.bytesWritten < fed) return;
        const next = await pieces.next();
        if (next.done) return void decoder.end();
        last = next.value;
      }
    };
    feed().catch((error) => decoder.destroy(error));
    for await (const piece of decoder) yield admit(piece);
    first = await pastZeros(last.subarray(last.length - (fed - decoder.bytesWritten)), pieces);
  }
}

/** What is left of the first piece that holds more than zeros. */
async function pastZeros(first: Buffer, later: AsyncIterator<Buffer>): Promise<Buffer | undefined> {
  for (let piece: Buffer | undefined = first; piece !== undefined; piece = (await later.next()).value) {
    const start = piece.findIndex((byte) => byte !== 0);
    if (start >= 0) return piece.subarray(start);
  }
  return undefined;
}

async function* undeflate(pieces: AsyncIterable<Buffer>, admit: Admit): AsyncGenerator<Buffer> {
  // Whatever fails in the pipeline is thrown by its last stream.
  const decoder = pipeline(pieces, createInflateRaw({ chunkSize: FEED_BYTES }), () => undefined);
  for await (const piece of decoder) yield admit(piece);
}

async function* unzstd(pieces: AsyncIterable<Buffer>, admit: Admit): AsyncGenerator<Buffer> {
  const decoder = (await loadZstd())();
  try {
    for await (const piece of pieces) for (const inflated of decoder.write(piece)) yield admit(inflated);
    decoder.end();
  } finally {
    decoder.close();
  }
}

async function* bunzip(pieces: AsyncIterable<Buffer>, admit: Admit): AsyncGenerator<Buffer> {
  const { default: unbzip2 } = await import('unbzip2-stream');
  const ready: Buffer[] = [];
  const decoder = unbzip2()
    .on('data', (piece) => ready.push(admit(piece)))
    .on('error', (error) => {
      throw error;
    });
  for await (const piece of pieces) {
    decoder.write(piece);
    yield* ready.splice(0);
  }
  decoder.end();
  yield* ready;
}

function damaged(compression: Codec, cause: unknown): FormatError {
  const detail = cause instanceof TypeError ? '' : ` (${(cause as Error).message})`;
  return new FormatError(`its ${compression} data is damaged or cut short${detail}; make or copy the file again`);
}
