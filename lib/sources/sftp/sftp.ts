import { pMapIterable } from 'p-map';
import type { Client, FileEntryWithStats, SFTPWrapper, Stats } from 'ssh2';
import { ConfigError } from '../../base/errors.ts';
import type { ByteRange } from '../../base/object-store.ts';
import { printable } from '../../base/quote.ts';
import type { Origin } from '../../config/model.ts';
import type { Connector, SecretReader } from '../connector.ts';
import { type FileStatus, type FolderEntry, fileServerConnector } from '../shared/file-server.ts';
import { type Login, Logins } from '../shared/logins.ts';
import { TransientError } from '../shared/transfer.ts';
import type { SftpRemote } from './keys.ts';
import { sshDialer } from './ssh.ts';

/** Every server allows reads of this size. As in OpenSSH, many are under way at once, to fill a long line. */
const READ_BYTES = 32 * 1024;
const READS_AT_ONCE = 64;

const END_OF_FILE = 1;
const NO_SUCH_FILE = 2;
const PERMISSION_DENIED = 3;

type SftpError = Error & { readonly code?: number | string };
type Callback<T> = (error: SftpError | null | undefined, result: T) => void;

export async function sftpConnector(origin: Origin, remote: SftpRemote, secret: SecretReader): Promise<Connector> {
  const dial = await sshDialer(origin.path, remote, secret);
  const logins = new Logins(
    async () => new SftpLogin(await dial(), remote.timeoutMs),
    (error, path) => {
      const { code, message } = error as SftpError;
      const shown = printable(path || '.');
      return code === PERMISSION_DENIED
        ? new ConfigError([`${origin.path}: ${remote.user} may not read ${shown}; check its permissions`])
        : new TransientError(`${origin.path}: reading ${shown} failed (${printable(message)})`);
    },
  );
  return fileServerConnector(origin, remote.path, {
    entries: (folder) => logins.call(folder, (login) => login.entries(folder)),
    status: (path) => logins.call(path, (login) => login.status(path)),
    get: (path, range) => logins.transfer(path, (login) => login.get(path, range)),
  });
}

function unless(expected: number): (error: SftpError) => undefined {
  return (error) => {
    if (error.code !== expected) throw error;
  };
}

function statusOf({ size, mtime }: Stats): FileStatus {
  return { size, modifiedAt: mtime ? mtime * 1000 : undefined };
}

function entryOf({ filename: name, attrs }: FileEntryWithStats): FolderEntry {
  if (attrs.isDirectory()) return { name, type: 'folder' };
  // A name that is not UTF-8 cannot be asked for, which a look at its status shows.
  if (!attrs.isFile() || name.includes('\ufffd')) return { name, type: 'link' };
  return { name, type: 'file', status: statusOf(attrs) };
}

class SftpLogin implements Login {
  readonly #client: Client;
  readonly #timeoutMs: number;
  /** Fails each request that has no answer yet. */
  readonly #waiting = new Set<(error: Error) => void>();
  #channel?: SFTPWrapper;
  #silence?: NodeJS.Timeout;
  #fault?: Error;

  constructor(client: Client, timeoutMs: number) {
    this.#client = client;
    this.#timeoutMs = timeoutMs;
    client.on('error', (error) => this.#fail(error)).on('close', () => this.#fail(new Error('the connection closed')));
  }

  get isClosed(): boolean {
    return this.#fault !== undefined;
  }

  close(): void {
    this.#client.end();
    this.#fail(new Error('the connection closed'));
  }

  async entries(folder: string): Promise<FolderEntry[] | undefined> {
    const sftp = await this.#sftp();
    const handle = await this.#ask<Buffer>((done) => sftp.opendir(folder || '.', done)).catch(unless(NO_SUCH_FILE));
    if (!handle) return undefined;
    const entries: FolderEntry[] = [];
    for (;;) {
      const page = await this.#ask<FileEntryWithStats[]>((done) => sftp.readdir(handle, done)).catch(
        unless(END_OF_FILE),
      );
      if (!page) break;
      entries.push(...page.map(entryOf));
    }
    await this.#ask<void>((done) => sftp.close(handle, done));
    return entries;
  }

  async status(path: string): Promise<FileStatus | 'folder' | undefined> {
    const sftp = await this.#sftp();
    const stats = await this.#ask<Stats>((done) => sftp.stat(path, done)).catch(unless(NO_SUCH_FILE));
    return stats && (stats.isDirectory() ? 'folder' : statusOf(stats));
  }

  async *get(path: string, { start, end }: ByteRange): AsyncGenerator<Buffer> {
    const sftp = await this.#sftp();
    const handle = await this.#ask<Buffer>((done) => sftp.open(path, 'r', done));
    function* blocks(): Generator<ByteRange> {
      for (let at = start; at < end; at += READ_BYTES) yield { start: at, end: Math.min(at + READ_BYTES, end) };
    }
    const readBlock = (block: ByteRange): Promise<Buffer> => this.#read(sftp, handle, block);
    for await (const bytes of pMapIterable(blocks(), readBlock, { concurrency: READS_AT_ONCE })) {
      if (bytes.length > 0) yield bytes;
      // A later block of a file that is growing again would leave a gap.
      if (bytes.length < READ_BYTES) break;
    }
    await this.#ask<void>((done) => sftp.close(handle, done));
  }

  /** Short only at the file's end, though a server may answer with less than it was asked for. */
  async #read(sftp: SFTPWrapper, handle: Buffer, { start, end }: ByteRange): Promise<Buffer> {
    const bytes = Buffer.allocUnsafe(end - start);
    let filled = 0;
    for (let count = -1; count !== 0 && filled < bytes.length; filled += count) {
      count = await this.#ask<number>((done) =>
        sftp.read(handle, bytes, filled, bytes.length - filled, start + filled, done),
      );
    }
    return bytes.subarray(0, filled);
  }

  async #sftp(): Promise<SFTPWrapper> {
    this.#channel ??= (await this.#ask<SFTPWrapper>((done) => this.#client.sftp(done))).on('error', (error: Error) =>
      this.#fail(error),
    );
    return this.#channel;
  }

  /** Silence counts only while an answer is due, so a slow reader is no fault. */
  #ask<T>(send: (done: Callback<T>) => void): Promise<T> {
    return new Promise((resolve, reject) => {
      if (this.#fault) return reject(this.#fault);
      this.#waiting.add(reject);
      if (this.#waiting.size === 1) this.#watch();
      send((error, result) => {
        this.#waiting.delete(reject);
        this.#watch();
        if (error) reject(error);
        else resolve(result);
      });
    });
  }

  #watch(): void {
    clearTimeout(this.#silence);
    if (this.#waiting.size === 0) return;
    this.#silence = setTimeout(() => this.#fail(new Error(`silent for ${this.#timeoutMs / 1000} s`)), this.#timeoutMs);
  }

  #fail(error: Error): void {
    this.#fault ??= error;
    for (const reject of this.#waiting) reject(this.#fault);
    this.#waiting.clear();
    this.#watch();
    this.#client.destroy();
  }
}
