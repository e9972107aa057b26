import { ConfigError } from '../../base/errors.ts';
import { printable, shortened } from '../../base/quote.ts';
import type { Origin } from '../../config/model.ts';
import type { Connector, SecretReader } from '../connector.ts';
import { type FileStatus, type FolderEntry, fileServerConnector } from '../shared/file-server.ts';
import { type HttpReply, readJson, send, statusOf } from '../shared/request.ts';
import { TIMEOUT_MS, TransientError, watched } from '../shared/transfer.ts';
import { KERBEROS_ADVICE } from './kerberos.ts';
import type { HdfsRemote } from './keys.ts';

const ADDRESS_ADVICE =
  "HDFS is read through WebHDFS, so give the NameNode's web address under hdfs, as in `address: http://namenode:9870`";

interface HdfsStatus {
  readonly pathSuffix: string;
  readonly type: 'FILE' | 'DIRECTORY' | 'SYMLINK';
  readonly length: number;
  readonly modificationTime: number;
}

interface Reply {
  readonly FileStatus?: HdfsStatus;
  readonly FileStatuses?: { readonly FileStatus: readonly HdfsStatus[] };
  readonly RemoteException?: { readonly exception?: string; readonly message?: string };
}

type Query = Readonly<Record<string, string>>;

export async function hdfsConnector(origin: Origin, remote: HdfsRemote, secret: SecretReader): Promise<Connector> {
  const token = remote.token && (await secret(remote.token)).trim();
  const service = new WebHdfs(origin.path, remote, token);
  return fileServerConnector(origin, remote.path, {
    hasRanges: true,
    async entries(folder): Promise<FolderEntry[] | undefined> {
      const statuses = (await service.json(folder, 'LISTSTATUS', 'FileStatuses'))?.FileStatus;
      // A file lists itself, under no name.
      return statuses?.filter(({ pathSuffix }) => pathSuffix !== '').map(entryOf);
    },
    async status(path): Promise<FileStatus | 'folder' | undefined> {
      const status = await service.json(path, 'GETFILESTATUS', 'FileStatus');
      return status && (status.type === 'DIRECTORY' ? 'folder' : fileStatusOf(status));
    },
    async *get(path, { start, end }): AsyncGenerator<Buffer> {
      const reply = await service.call(path, { op: 'OPEN', offset: String(start), length: String(end - start) });
      if (!reply) throw new TransientError(`${origin.path}: ${printable(path)} is gone`);
      try {
        yield* watched(origin.path, reply, TIMEOUT_MS);
      } finally {
        reply.destroy();
      }
    },
  });
}

function fileStatusOf({ length, modificationTime }: HdfsStatus): FileStatus {
  return { size: length, modifiedAt: modificationTime };
}

function entryOf(status: HdfsStatus): FolderEntry {
  const { pathSuffix: name, type } = status;
  if (type === 'FILE') return { name, type: 'file', status: fileStatusOf(status) };
  return { name, type: type === 'DIRECTORY' ? 'folder' : 'link' };
}

/** The REST API of whichever of a cluster's NameNodes is active. */
class WebHdfs {
  readonly #name: string;
  readonly #login: Query;
  /** The one that last answered is first. */
  #endpoints: readonly string[];

  constructor(name: string, { endpoints, user }: HdfsRemote, token: string | undefined) {
    this.#name = name;
    this.#login = token ? { delegation: token } : user ? { 'user.name': user } : {};
    this.#endpoints = endpoints;
  }

  /** Undefined if there is no such path. */
  async json<K extends keyof Reply>(path: string, op: string, field: K): Promise<Reply[K]> {
    const reply = await this.call(path, { op });
    if (!reply) return undefined;
    const found = (await readJson<Reply | null>(this.#name, reply))?.[field];
    if (!found) throw new ConfigError([`${this.#name}: the reply is not that of WebHDFS; ${ADDRESS_ADVICE}`]);
    return found;
  }

  /** One try at each endpoint. Undefined if there is no such path. */
  async call(path: string, query: Query): Promise<HttpReply | undefined> {
    const faults: string[] = [];
    for (const endpoint of this.#endpoints) {
      try {
        const reply = await this.#callAt(endpoint, path, query);
        this.#endpoints = [...new Set([endpoint, ...this.#endpoints])];
        return reply;
      } catch (error) {
        if (!(error instanceof TransientError)) throw error;
        faults.push(error.message.replace(`${this.#name}: `, ''));
      }
    }
    const all = faults.join(', and ');
    const unlessOpening = all.includes('Standby') ? 'list every NameNode in address' : ADDRESS_ADVICE;
    const advice = query.op === 'OPEN' ? 'this machine must reach the DataNodes too, by their names' : unlessOpening;
    throw new TransientError(`${this.#name}: ${all}; ${advice}`);
  }

  async #callAt(endpoint: string, path: string, query: Query): Promise<HttpReply | undefined> {
    const name = this.#name;
    const encoded = path.split('/').map(encodeURIComponent).join('/');
    const url = `${endpoint}/webhdfs/v1${encoded}?${new URLSearchParams({ ...query, ...this.#login })}`;
    const reply = await send({ name, url, timeoutMs: TIMEOUT_MS });
    if (reply.statusCode === 200) return reply;

    const body = await readJson<Reply | null>(name, reply).catch(() => undefined);
    const { exception, message = '' } = body?.RemoteException ?? {};
    if (exception === 'FileNotFoundException') return undefined;
    const { delegation } = this.#login;
    const [reason] = (delegation ? message.replaceAll(delegation, '***') : message).split('\n');
    const answer = `${endpoint} answered ${exception ? printable(shortened(`${exception}: ${reason}`, 300)) : statusOf(reply)}`;
    // A standby wraps its answer in a SecurityException when it is shown a token.
    if (/Standby|Retriable|SafeMode/.test(`${exception} ${reason}`)) throw new TransientError(`${name}: ${answer}`);
    const refusal = (advice: string): Error => new ConfigError([`${name}: ${answer}; ${advice}`]);
    if (exception === 'AccessControlException') throw refusal('give a user under hdfs who may read it');
    if (delegation && [401, 403].includes(reply.statusCode) && exception !== 'IOException') {
      throw refusal('check the token, which lasts a day unless it is renewed');
    }
    if (reply.statusCode === 401) {
      throw refusal(
        /negotiate/i.test(reply.headers['www-authenticate'] ?? '') ? KERBEROS_ADVICE : 'give a user under hdfs',
      );
    }
    if (exception === 'IOException') throw new TransientError(`${name}: ${answer}`);
    // This is also how the RPC port answers.
    throw refusal(exception ? 'check the path and the user' : ADDRESS_ADVICE);
  }
}
