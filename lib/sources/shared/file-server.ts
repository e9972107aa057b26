import { setTimeout as sleep } from 'node:timers/promises';
import pMap from 'p-map';
import { ConfigError, SourceChangedError } from '../../base/errors.ts';
import type { ByteRange } from '../../base/object-store.ts';
import { printable } from '../../base/quote.ts';
import type { Origin } from '../../config/model.ts';
import type { PathPattern } from '../../config/path-macros.ts';
import type { Connector, RemoteObject, TimeWindow } from '../connector.ts';
import { lakeRefusal } from '../lake-tables.ts';
import { toWildcard } from '../macros.ts';
import { inNameOrder } from '../name-order.ts';
import { ANY_DEPTH, matchesWildcard } from '../wildcard.ts';
import { checkMatchCount, HIDDEN, keyMatcher, namesOneKey, prefixesOf, spelledOut } from './key-patterns.ts';
import { collect, RETRIES, resuming, retrying } from './transfer.ts';

const CONCURRENT_CALLS = 4;
/** Servers keep a file's time to the second, or to two. */
const TIME_GRAIN_MS = 2000;

export interface FileStatus {
  readonly size: number;
  /** In milliseconds. Some FTP servers do not tell it. */
  readonly modifiedAt?: number;
}

export interface FolderEntry {
  readonly name: string;
  readonly type: 'file' | 'folder' | 'link';
  /** Where the listing tells it exactly. */
  readonly status?: FileStatus;
}

/** The calls of a server that has folders. Each is one try. */
export interface FileServer {
  /** `folder` ends in a slash, or is empty for the login's own. Undefined if there is no such folder. */
  entries(folder: string): Promise<FolderEntry[] | undefined>;
  /** It follows links. Undefined if nothing is there. `wasFile` spares it from looking for a folder. */
  status(path: string, wasFile?: boolean): Promise<FileStatus | 'folder' | undefined>;
  /** It stops at the file's end. Only with `hasRanges` must it stop at the range's. */
  get(path: string, range: ByteRange): AsyncIterable<Buffer>;
  /** Whether many small reads are cheap. */
  readonly hasRanges?: true;
}

/**
 * Such a server cannot be asked for one version of a file. So a file's size and time stand for its version, and are
 * compared with the listed ones before each transfer and after the last.
 */
export function fileServerConnector(origin: Origin, path: string, server: FileServer): Connector {
  const root = origin.path.slice(0, origin.path.length - path.length);
  const pattern = { path, macros: origin.macros };
  const read = (object: RemoteObject, { start, end }: ByteRange): Promise<Buffer> => {
    const range = { start, end: Math.min(end, object.size as number) };
    return collect(download(server, object, range), range);
  };
  return {
    async list({ window } = {}): Promise<RemoteObject[]> {
      const files = await (namesOneKey(pattern)
        ? oneFile(server, origin.path, path)
        : search(server, origin.path, pattern, window));
      await outwaitLastWrite([...files.values()]);
      return inNameOrder([...files], ([key]) => key).map(([key, { size, modifiedAt }]) => ({
        name: root + key,
        key,
        size,
        modifiedAt,
        version: modifiedAt === undefined ? undefined : `${size}-${modifiedAt}`,
      }));
    },
    open: (object) => download(server, object, { start: 0, end: object.size as number }),
    read: server.hasRanges && read,
  };
}

async function oneFile(server: FileServer, name: string, path: string): Promise<Map<string, FileStatus>> {
  const status = await retrying(RETRIES, () => server.status(path));
  if (status === 'folder') throw new ConfigError([`${name}: this is a folder; for all that is in it, end it with /`]);
  if (!status) throw new ConfigError([`${name}: there is no such file, or this user may not see it`]);
  return new Map([[path, status]]);
}

async function search(
  server: FileServer,
  name: string,
  pattern: PathPattern,
  window?: TimeWindow,
): Promise<Map<string, FileStatus>> {
  const wildcard = toWildcard(spelledOut(pattern));
  const matches = keyMatcher(pattern, window);
  const enters = folderMatcher(wildcard, prefixesOf(pattern, window));
  const files = new Map<string, FileStatus>();
  const unreadable = (path: string): Error =>
    new ConfigError([`${name}: ${printable(path)} is listed, but cannot be read; check its permissions and its name`]);
  const top = wildcard.split(/[*?[\\]/)[0].replace(/[^/]*$/, '');

  async function entriesOf(folder: string): Promise<(FolderEntry & { readonly path: string })[]> {
    const entries = await retrying(RETRIES, () => server.entries(folder));
    if (!entries && folder !== top) throw unreadable(folder);
    return (entries ?? [])
      .map((entry) => ({ ...entry, path: folder + entry.name }))
      .filter(
        ({ path, type }) => (type !== 'folder' && matches(path)) || (type !== 'file' && enters(path, type === 'link')),
      );
  }

  /** Keeps a file, or gives a folder to visit next. */
  async function take({ path, type, status: listed }: FolderEntry & { readonly path: string }): Promise<string[]> {
    const status =
      type === 'folder' ? type : (listed ?? (await retrying(RETRIES, () => server.status(path, type === 'file'))));
    if (status === 'folder') return enters(path, type === 'link') ? [`${path}/`] : [];
    if (!matches(path)) return [];
    if (!status) throw unreadable(path);
    checkMatchCount(name, files.set(path, status).size);
    return [];
  }

  const fewAtOnce = { concurrency: CONCURRENT_CALLS };
  for (let level = [top]; level.length > 0; ) {
    const entries = (await pMap(level, entriesOf, fewAtOnce)).flat();
    level = (await pMap(entries, take, fewAtOnce)).flat();
  }
  if (files.size === 0 && !window) throw new ConfigError([`${name}: no file matches`]);
  const refusal = await lakeRefusal([...files.keys()], (folder, proof) => holdsProof(server, folder, proof));
  if (refusal) throw new ConfigError([`${name}: ${refusal}`]);
  return files;
}

/** Whether a folder may hold a match. `**` follows no link to a folder, which could lead in a circle. */
function folderMatcher(wildcard: string, prefixes: readonly string[]): (folder: string, isLink: boolean) => boolean {
  const segments = wildcard.split('/');
  const anyDepthAt = segments.indexOf(ANY_DEPTH);
  return (folder, isLink) => {
    const names = folder.split('/');
    const fixed = names.slice(0, anyDepthAt < 0 ? segments.length - 1 : anyDepthAt);
    const deeper = names.slice(fixed.length);
    if (deeper.length > 0 && (anyDepthAt < 0 || isLink || deeper.some((name) => HIDDEN.test(name)))) return false;
    return (
      matchesWildcard(segments.slice(0, fixed.length).join('/'), fixed.join('/')) &&
      prefixes.some((prefix) => prefix.startsWith(`${folder}/`) || `${folder}/`.startsWith(prefix))
    );
  };
}

async function holdsProof(server: FileServer, folder: string, proof: RegExp): Promise<boolean> {
  try {
    const entries = await retrying(RETRIES, () => server.entries(folder));
    return entries?.some(({ name }) => proof.test(name)) ?? false;
  } catch (error) {
    // The user may be let into the source's own folder alone.
    if (error instanceof ConfigError) return false;
    throw error;
  }
}

/** A write in the same second as the last would leave a file's time as it is, so none is read in that second. */
async function outwaitLastWrite(files: readonly FileStatus[]): Promise<void> {
  const now = Date.now();
  const ages = files.map(({ modifiedAt = 0 }) => now - modifiedAt).filter((age) => Math.abs(age) < TIME_GRAIN_MS);
  if (ages.length > 0) await sleep(TIME_GRAIN_MS - ages.reduce((a, b) => Math.min(a, b)));
}

async function* download(server: FileServer, object: RemoteObject, range: ByteRange): AsyncGenerator<Buffer> {
  const { name, key, size, modifiedAt } = object;
  async function checkUnchanged(): Promise<void> {
    const now = await server.status(key, true);
    if (typeof now !== 'object' || now.size !== size || now.modifiedAt !== modifiedAt) {
      throw new SourceChangedError(name);
    }
  }
  async function* transfer({ start, end }: ByteRange): AsyncGenerator<Buffer> {
    await checkUnchanged();
    let at = start;
    // HDFS tells too small a size for a file that is still open, which only a byte past that size shows.
    for await (const piece of server.get(key, { start, end: end === size ? end + 1 : end })) {
      at += piece.length;
      if (at > (size as number)) throw new SourceChangedError(name);
      yield piece;
    }
  }
  if (size === 0) await retrying(RETRIES, () => collect(transfer(range), range));
  yield* resuming(name, range, RETRIES, transfer);
  await retrying(RETRIES, checkUnchanged);
}
