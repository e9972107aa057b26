import { pipeline, Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { FormatError } from './format.ts';
import type { Compression } from './signatures.ts';

/** Data compresses 5 to 50 times, and gzip reaches 1,030 on one byte repeated. */
const MAX_RATIO = 500;
/** A small file may have any ratio. */
const FREE_BYTES = 32 * 1024 * 1024;
/** A decoder that cannot pause is fed this little at a time, which bounds what it gives at once. */
const FEED_BYTES = 4096;
const GZIP_PIECE_BYTES = 256 * 1024;

/** Takes the next bytes, or undefined at the end. */
type Decoder = (piece: Buffer | undefined) => void;

/** Reads concatenated members too. It throws if the bytes are damaged, cut short, or a bomb. */
export async function* inflate(stream: AsyncIterable<Buffer>, compression: Compression): AsyncGenerator<Buffer> {
  let [taken, given] = [0, 0];
  async function* counted(): AsyncGenerator<Buffer> {
    const step = compression === 'gzip' ? 16 * FEED_BYTES : FEED_BYTES;
    for await (const piece of stream) {
      for (let at = 0; at < piece.length; at += step) {
        taken += Math.min(step, piece.length - at);
        yield piece.subarray(at, at + step);
      }
    }
  }
  const admit = (piece: Buffer): Buffer => {
    given += piece.length;
    if (given <= FREE_BYTES || given <= taken * MAX_RATIO) return piece;
    throw new FormatError(
      `it inflates to more than ${MAX_RATIO} times its size, as a decompression bomb does; if it is data, decompress it first`,
    );
  };
  yield* compression === 'gzip' ? gunzip(counted(), admit) : decode(counted(), compression, admit);
}

async function* gunzip(stream: AsyncIterable<Buffer>, admit: (piece: Buffer) => Buffer): AsyncGenerator<Buffer> {
  const source = Readable.from(stream, { highWaterMark: 1 });
  try {
    // An error of either stream reaches the loop.
    for await (const piece of pipeline(source, createGunzip({ chunkSize: GZIP_PIECE_BYTES }), () => undefined)) {
      yield admit(piece);
    }
  } catch (error) {
    throw String((error as NodeJS.ErrnoException).code).startsWith('Z_') ? damaged('gzip', error) : error;
  }
}

async function* decode(
  stream: AsyncIterable<Buffer>,
  compression: 'zstd' | 'bzip2',
  admit: (piece: Buffer) => Buffer,
): AsyncGenerator<Buffer> {
  const ready: Buffer[] = [];
  const decoder = await (compression === 'zstd' ? zstd : bzip2)((piece) => ready.push(admit(piece)));
  const feed = (piece: Buffer | undefined): Buffer[] => {
    try {
      decoder(piece);
    } catch (error) {
      throw error instanceof FormatError ? error : damaged(compression, error);
    }
    return ready.splice(0);
  };
  for await (const piece of stream) yield* feed(piece);
  yield* feed(undefined);
}

async function zstd(emit: (piece: Buffer) => void): Promise<Decoder> {
  const { Decompress } = await import('fzstd');
  const decoder = new Decompress((block) => emit(Buffer.from(block)));
  return (piece) => decoder.push(piece ?? new Uint8Array(), piece === undefined);
}

async function bzip2(emit: (piece: Buffer) => void): Promise<Decoder> {
  const { default: unbzip2 } = await import('unbzip2-stream');
  const decoder = unbzip2()
    .on('data', emit)
    .on('error', (error) => {
      throw error;
    });
  return (piece) => void (piece ? decoder.write(piece) : decoder.end());
}

function damaged(compression: Compression, cause: unknown): FormatError {
  const detail = cause instanceof TypeError ? '' : ` (${(cause as Error).message})`;
  return new FormatError(`its ${compression} data is damaged or cut short${detail}; make or copy the file again`);
}
