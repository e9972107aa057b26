import { posix } from 'node:path';
import { PassThrough } from 'node:stream';
import { type AccessOptions, Client, FTPError } from 'basic-ftp';
import { ConfigError } from '../../base/errors.ts';
import { printable, shortened } from '../../base/quote.ts';
import type { Origin } from '../../config/model.ts';
import type { Connector, SecretReader } from '../connector.ts';
import { type FileStatus, type FolderEntry, fileServerConnector } from '../shared/file-server.ts';
import { type Login, Logins } from '../shared/logins.ts';
import { tlsOptions } from '../shared/tls.ts';
import { causeOf, TransientError } from '../shared/transfer.ts';
import type { FtpRemote } from './keys.ts';

const NOT_AVAILABLE = 550;
/** vsftpd and Pure-FTPd end a listing that lacks files with the code of success, and say so only in words. */
const PARTIAL_LISTING = /^226[ -].*(failed to open|truncated).*/im;

export async function ftpConnector(origin: Origin, remote: FtpRemote, secret: SecretReader): Promise<Connector> {
  const { host, port, user, tls } = remote;
  const password = remote.password && (await secret(remote.password));
  const access: AccessOptions = {
    host,
    port,
    user,
    password,
    secure: tls?.isImplicit ? 'implicit' : tls !== undefined,
    secureOptions: tls && (await tlsOptions(tls, secret)),
  };
  const explain = (error: unknown, doing: string, advice: string): Error => {
    if (error instanceof ConfigError) return new ConfigError([`${origin.path}: ${error.message}`]);
    const cause = error instanceof FTPError ? error.message : causeOf(error);
    const said = printable(shortened(password ? cause.replaceAll(password, '***') : cause, 200));
    if (/CERT|LEAF_SIGNATURE/.test(cause) && !(error instanceof FTPError)) {
      return new ConfigError([`${origin.path}: the certificate of ${host} is not trusted (${said}); check ssl.caPath`]);
    }
    const message = `${origin.path}: ${doing} failed (${said})`;
    return isRefusal(error) ? new ConfigError([`${message}; ${advice}`]) : new TransientError(message);
  };
  const loginAdvice = `check the user and password, and whether the server ${tls ? 'has TLS' : 'needs the key ssl'}`;
  const logins = new Logins(
    () =>
      FtpLogin.open(access, remote.timeoutMs).catch((error: unknown) => {
        throw explain(error, 'the login', loginAdvice);
      }),
    (error, path) => explain(error, `reading ${printable(path || '.')}`, 'check that this user may read it'),
  );
  return fileServerConnector(origin, remote.path, {
    entries: (folder) => logins.call(folder, (login) => login.entries(folder)),
    status: (path, wasFile) => logins.call(path, (login) => login.status(path, wasFile)),
    get: (path, { start }) => logins.transfer(path, (login) => login.get(path, start)),
  });
}

/** Codes below 500 are those of faults that may pass. */
function isRefusal(error: unknown): boolean {
  return error instanceof FTPError && error.code >= 500;
}

function unlessMissing(error: unknown): undefined {
  if (error instanceof FTPError && error.code === NOT_AVAILABLE) return undefined;
  throw error;
}

class FtpLogin implements Login {
  readonly #client: Client;
  readonly #home: string;

  static async open(access: AccessOptions, timeoutMs: number): Promise<FtpLogin> {
    const client = new Client(timeoutMs);
    try {
      await client.access(access);
      return new FtpLogin(client, await client.pwd());
    } catch (error) {
      client.close();
      throw error;
    }
  }

  private constructor(client: Client, home: string) {
    this.#client = client;
    this.#home = home;
  }

  get isClosed(): boolean {
    return this.#client.closed;
  }

  close(): void {
    this.#client.close();
  }

  /** It is listed from within, as some servers take the path of a `LIST` for options or a wildcard. */
  async entries(folder: string): Promise<FolderEntry[] | undefined> {
    if (!(await this.#enter(folder))) return undefined;
    let replies = '';
    this.#client.ftp.log = (line: string): void => {
      if (line.startsWith('< ')) replies += line.slice(2);
    };
    const listed = await this.#client.list();
    this.#client.ftp.log = (): void => undefined;
    const [partial] = PARTIAL_LISTING.exec(replies) ?? [];
    if (partial) {
      const advice = "check the folder's permissions, and the server's limit on a listing";
      throw new ConfigError([
        `the server did not list all of ${printable(`${folder || '.'} (${partial})`)}; ${advice}`,
      ]);
    }
    return listed.map(({ name, isDirectory, isFile }) => ({
      name,
      type: isDirectory ? 'folder' : isFile ? 'file' : 'link',
    }));
  }

  async status(path: string, wasFile = false): Promise<FileStatus | 'folder' | undefined> {
    // Some servers give a folder a size too.
    if (!wasFile && (await this.#enter(path))) return 'folder';
    const size = await this.#client.size(this.#absolute(path)).catch(unlessMissing);
    if (size === undefined) return undefined;
    const time = await this.#client.lastMod(this.#absolute(path)).catch((error: unknown) => {
      if (!isRefusal(error)) throw error;
    });
    return { size, modifiedAt: time?.getTime() || undefined };
  }

  async *get(path: string, start: number): AsyncGenerator<Buffer> {
    const bytes = new PassThrough();
    const transfer = this.#client.downloadTo(bytes, this.#absolute(path), start);
    // The stream ends when the transfer does, well or not, and the fault is thrown below.
    transfer.catch(() => undefined);
    yield* bytes;
    await transfer.catch((error: unknown) => {
      // A server that cannot resume can still send the whole file to the task's next attempt.
      throw start > 0 && isRefusal(error) ? new Error('the download broke off, and cannot be resumed') : error;
    });
  }

  async #enter(folder: string): Promise<boolean> {
    return (await this.#client.cd(this.#absolute(folder)).catch(unlessMissing)) !== undefined;
  }

  #absolute(path: string): string {
    return path.startsWith('/') ? path : posix.join(this.#home, path);
  }
}
