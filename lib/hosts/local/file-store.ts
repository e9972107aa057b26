import { randomUUID } from 'node:crypto';
import {
  type BigIntStats,
  closeSync,
  fstatSync,
  linkSync,
  openSync,
  readSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { SourceChangedError } from '../../base/errors.ts';
import type { ByteRange, ObjectStore } from '../../base/object-store.ts';
import { makeFolder, writingTo } from './disk.ts';
import type { Fence } from './fence.ts';

/** Small pieces are written together, up to this size. */
const WRITE_BYTES = 1024 * 1024;
/** Linux caches a larger write in huge pages, which a virtual machine may first have to get back from its host. */
const SLICE_BYTES = 128 * 1024;

export function versionOf({ size, mtimeNs, ino }: BigIntStats): string {
  return `${size}-${mtimeNs}-${ino}`;
}

/** Files under a folder. The calls block, which is cheapest on a worker thread that has nothing else to do. */
export class FileStore implements ObjectStore {
  readonly #root: string;
  readonly #fence: Fence | undefined;

  constructor(root: string, fence?: Fence) {
    this.#root = root;
    this.#fence = fence;
  }

  async read(key: string, range?: ByteRange, version?: string, into?: Buffer): Promise<Buffer> {
    let file: number;
    try {
      file = openSync(resolve(this.#root, key), 'r');
    } catch (error) {
      throw version !== undefined && (error as NodeJS.ErrnoException).code === 'ENOENT'
        ? new SourceChangedError(key)
        : error;
    }
    try {
      const stats = fstatSync(file, { bigint: true });
      if (version !== undefined && version !== versionOf(stats)) throw new SourceChangedError(key);
      const start = range?.start ?? 0;
      const size = Math.max(0, Math.min(range?.end ?? Infinity, Number(stats.size)) - start);
      const bytes = into?.subarray(0, size) ?? Buffer.allocUnsafeSlow(size);
      for (let length = 0; length < bytes.length; ) {
        const read = readSync(file, bytes, length, bytes.length - length, start + length);
        if (read === 0) throw new SourceChangedError(key);
        length += read;
      }
      return bytes;
    } finally {
      closeSync(file);
    }
  }

  async write(key: string, body: Iterable<Buffer> | AsyncIterable<Buffer>): Promise<void> {
    const path = resolve(this.#root, key);
    const draft = join(dirname(path), `.${randomUUID()}.tmp`);
    this.#fence?.pass();
    const file = writingTo(path, () => {
      makeFolder(dirname(path));
      return openSync(draft, 'wx');
    });
    const append = (bytes: Buffer): void => {
      for (let at = 0; at < bytes.length; at += SLICE_BYTES)
        writingTo(path, () => writeFileSync(file, bytes.subarray(at, at + SLICE_BYTES)));
    };
    try {
      let pieces: Buffer[] = [];
      let bytes = 0;
      for await (const piece of body) {
        if (piece.length >= WRITE_BYTES && pieces.length > 0) append(Buffer.concat(pieces.splice(0)));
        pieces.push(piece);
        bytes += piece.length;
        if (bytes < WRITE_BYTES) continue;
        append(pieces.length === 1 ? piece : Buffer.concat(pieces));
        [pieces, bytes] = [[], 0];
      }
      append(Buffer.concat(pieces));
      this.#fence?.pass();
    } catch (error) {
      rmSync(draft, { force: true });
      throw error;
    } finally {
      closeSync(file);
    }
    writingTo(path, () => renameSync(draft, path));
  }

  /** No file is changed in place, so two names can share one. */
  async link(key: string, from: ObjectStore, fromKey: string): Promise<boolean> {
    if (!(from instanceof FileStore)) return false;
    const path = resolve(this.#root, key);
    this.#fence?.pass();
    try {
      makeFolder(dirname(path));
      rmSync(path, { force: true });
      linkSync(resolve(from.#root, fromKey), path);
      return true;
    } catch {
      // The folders are on two disks, or on one that has no links. Any other fault shows in the copy.
      return false;
    }
  }
}
