import { gunzipSync } from 'node:zlib';
import lz4 from 'lz4js';
import snappy from 'snappyjs';
import { MIB } from '../../base/units.ts';
import { loadZstd } from '../../formats/compression/zstd.ts';

const MAX_BATCH_BYTES = 256 * MIB;

/** Java's producer wraps Snappy blocks in a stream of its own. Others send one bare block. */
const SNAPPY_STREAM = Buffer.from('\x82SNAPPY\0', 'latin1');
const SNAPPY_HEADER_BYTES = 16;
const LZ4_BLOCK_CHECKSUMS = 0x10;

/** By their number in a batch's attributes. The client's own have no limit, and on Node 20 no zstd. */
const CODECS = [(bytes: Buffer): Buffer => bytes, gunzip, unsnappy, unlz4, unzstd];

export async function decompress(codec: number, bytes: Buffer): Promise<Buffer> {
  if (codec >= CODECS.length) throw new Error(`its compression, number ${codec}, is unknown`);
  return CODECS[codec](bytes);
}

function gunzip(bytes: Buffer): Buffer {
  return gunzipSync(bytes, { maxOutputLength: MAX_BATCH_BYTES });
}

function unsnappy(bytes: Buffer): Buffer {
  if (!bytes.subarray(0, SNAPPY_STREAM.length).equals(SNAPPY_STREAM)) return snappy.uncompress(bytes, MAX_BATCH_BYTES);
  return gathered((add) => {
    for (let at = SNAPPY_HEADER_BYTES; at < bytes.length; ) {
      const end = at + 4 + bytes.readUInt32BE(at);
      add(snappy.uncompress(bytes.subarray(at + 4, end), MAX_BATCH_BYTES));
      at = end;
    }
  });
}

function unlz4(bytes: Buffer): Buffer {
  // lz4js would misread these, without a word.
  if (bytes[4] & LZ4_BLOCK_CHECKSUMS) throw new Error('its LZ4 blocks have checksums; turn them off in the producer');
  checkSize(Number(lz4.decompressBound(bytes)));
  return Buffer.from(lz4.decompress(bytes));
}

async function unzstd(bytes: Buffer): Promise<Buffer> {
  const newDecoder = await loadZstd();
  return gathered((add) => {
    for (const piece of newDecoder().whole(bytes)) add(piece);
  });
}

function gathered(inflate: (add: (piece: Uint8Array) => void) => void): Buffer {
  const pieces: Uint8Array[] = [];
  let size = 0;
  inflate((piece) => {
    size += piece.length;
    checkSize(size);
    pieces.push(piece);
  });
  return Buffer.concat(pieces);
}

function checkSize(bytes: number): void {
  if (bytes > MAX_BATCH_BYTES) throw new Error('it inflates to more than 256 MiB');
}
