import { isUtf8 } from 'node:buffer';
import { crc32 } from 'node:zlib';
import yauzl from 'yauzl';
import { MIB } from '../../base/units.ts';
import { type Codec, inflate } from '../compression/inflate.ts';
import { FormatError, type RandomAccess } from '../format.ts';
import { IS_LINK, type Member, memberPath } from './member.ts';

const MAX_ENTRIES = 200_000;
/** The index and small members are read many at a time, as each read may be a request. */
const BLOCK_BYTES = MIB;
const PIECE_BYTES = 64 * 1024;
const STORED = 0;
const CODECS: Readonly<Record<number, Codec>> = { 8: 'deflate', 12: 'bzip2', 93: 'zstd' };
const UNIX_LINK = 0o12;

/** The members of a zip file, which may be read in any order and more than once. */
export async function openZip(file: RandomAccess): Promise<Member[]> {
  const reader = new BlockReader(file);
  return reader.explained(async () => {
    // The library would refuse a whole archive for one name with `..` in it.
    const zip = await yauzl.fromRandomAccessReaderPromise(reader, file.size, {
      autoClose: false,
      decodeStrings: false,
    });
    if (zip.entryCount > MAX_ENTRIES) throw new FormatError(`it has more than ${MAX_ENTRIES} entries; unpack it`);
    const members: Member[] = [];
    for await (const entry of zip.eachEntry()) {
      const name = nameOf(entry);
      if (name.endsWith('/')) continue;
      members.push({ path: memberPath(name), size: entry.uncompressedSize, read: () => readEntry(zip, entry, reader) });
    }
    return members;
  });
}

/** macOS and Linux write UTF-8 without the flag that says so. */
function nameOf({ generalPurposeBitFlag, fileNameRaw, extraFields }: yauzl.Entry): string {
  const flags = isUtf8(fileNameRaw) ? 0x800 : generalPurposeBitFlag;
  return yauzl.getFileNameLowLevel(flags, fileNameRaw, extraFields, false);
}

/** The library checks no CRC, and knows nothing of bombs. */
async function* readEntry(zip: yauzl.ZipFile, entry: yauzl.Entry, reader: BlockReader): AsyncGenerator<Buffer> {
  const { compressionMethod: method, compressedSize, uncompressedSize } = entry;
  if (entry.isEncrypted()) throw new FormatError('it is encrypted; unpack the archive with its password');
  if (entry.externalFileAttributes >>> 28 === UNIX_LINK) throw new FormatError(IS_LINK);
  if (method !== STORED && !CODECS[method]) {
    throw new FormatError(`it is compressed with zip method ${method}, which is not read; unpack the archive`);
  }
  const { fileDataStart } = await reader.explained(() => zip.readLocalFileHeaderPromise(entry, { minimal: true }));
  const stored = reader.pieces(fileDataStart, fileDataStart + compressedSize);
  let [length, checksum] = [0, 0];
  for await (const piece of method === STORED || compressedSize === 0 ? stored : inflate(stored, CODECS[method])) {
    length += piece.length;
    if (length > uncompressedSize) break;
    checksum = crc32(piece, checksum);
    yield piece;
  }
  if (length !== uncompressedSize || checksum !== entry.crc32) {
    throw new FormatError('it fails its checksum, so it is damaged; make or copy the file again');
  }
}

class BlockReader extends yauzl.RandomAccessReader {
  readonly #file: RandomAccess;
  readonly #fetchErrors = new Set<unknown>();
  #block: { start: number; bytes: Buffer } = { start: 0, bytes: Buffer.alloc(0) };

  constructor(file: RandomAccess) {
    super();
    this.#file = file;
  }

  override read(into: Buffer, at: number, length: number, start: number, done: (error: Error | null) => void): void {
    this.#range(start, start + length).then((bytes) => {
      bytes.copy(into, at);
      done(bytes.length < length ? new Error('it ends too soon') : null);
    }, done);
  }

  async *pieces(start: number, end: number): AsyncGenerator<Buffer> {
    for (let at = start; at < end; at += PIECE_BYTES) yield await this.#range(at, Math.min(end, at + PIECE_BYTES));
  }

  /** Tells a failure to fetch bytes, which may pass, from bytes that the library cannot read. */
  async explained<T>(work: () => Promise<T>): Promise<T> {
    try {
      return await work();
    } catch (error) {
      if (this.#fetchErrors.has(error) || error instanceof FormatError) throw error;
      const detail = (error as Error).message.split('. ')[0];
      throw new FormatError(`its zip data is damaged or cut short (${detail}); make or copy the file again`);
    }
  }

  async #range(start: number, end: number): Promise<Buffer> {
    const { size, read } = this.#file;
    if (start >= size) return Buffer.alloc(0);
    if (start < this.#block.start || Math.min(end, size) > this.#block.start + this.#block.bytes.length) {
      const bytes = await read(start, Math.min(size, Math.max(end, start + BLOCK_BYTES))).catch((error) => {
        this.#fetchErrors.add(error);
        throw error;
      });
      this.#block = { start, bytes };
    }
    return this.#block.bytes.subarray(start - this.#block.start, end - this.#block.start);
  }
}
