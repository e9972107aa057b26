import { posix } from 'node:path';
import { unescape as percentDecode } from 'node:querystring';
import { z } from 'zod';
import { durationMs, own, text, wholeNumber } from '../../config/key-types.ts';
import type { SecretName } from '../../config/model.ts';
import type { SourcePlace } from '../kind.ts';
import { TIMEOUT_MS } from './transfer.ts';

/** The keys that `ftp` and `sftp` share. */
export const serverKeys = z.object({
  host: text.optional().describe("The server's name or address, unless the source's path is a URL."),
  port: wholeNumber(1, 65535).optional().describe("The server's port. By default 21 for FTP, and 22 for SFTP."),
  user: text.optional().describe('The user to log in as.'),
  password: text.optional().describe("The user's password. Best read from the environment."),
  path: text.optional().describe('A file, a wildcard, or a folder that ends in a slash.'),
  timeout: own(durationMs.optional().describe('How long the server may stay silent. By default 1m.')),
});

export interface ServerPath {
  readonly host: string;
  readonly port: number;
  readonly user?: string;
  readonly password?: SecretName;
  /** From the root if it starts with a slash, and else from the login's folder. */
  readonly path: string;
  readonly timeoutMs: number;
}

type Written = Partial<z.output<typeof serverKeys>>;

const SERVER_URL = /^\s*\w+:\/\/(?:([^/:]*)(?::([^/]*))?@)?([^/@]*)(\/.*)?$/s;
const HOST_AND_PORT = /^(?:([\w.-]+)|\[([\da-f:.]+)\])(?::(\d{1,5}))?$|^([\da-f.]*:[\da-f.]*:[\da-f:.]*)$/i;

/** From the block's keys, or the source's URL. Undefined after a mistake. */
export function toServerPath(keys: Written, block: string, port: number, place: SourcePlace): ServerPath | undefined {
  const refuse = (message: string): undefined => void place.refuseSource(place.path ? 'path' : block, message);
  const inUrl = place.path ? partsOf(place.path) : {};
  const twice = (['host', 'user', 'password', 'path'] as const).find((key) => inUrl[key] && keys[key]);
  if (twice) return refuse(`the URL gives the ${twice}; remove it from ${block}`);
  const [, name, bracketed, writtenPort, bare] = HOST_AND_PORT.exec((inUrl.host ?? keys.host ?? '').trim()) ?? [];
  const host = name ?? bracketed ?? bare;
  if (!host || Number(writtenPort) > 65535) {
    return refuse(
      place.path
        ? 'this path is not a valid URL; check its host and port, and percent-encode any / in a password'
        : `${block} needs a host: the server's name or address, and nothing else`,
    );
  }
  if (writtenPort && keys.port) return refuse(`the port is given twice; remove it from ${block}`);
  const path = inUrl.path ?? keys.path;
  if (!path) return refuse(`${block} has no path; give a file, a wildcard, or a folder that ends in /`);
  const user = inUrl.user || keys.user || undefined;
  if (/\p{Cc}/u.test(path + user)) return refuse('the user or the path holds a line break or a tab; remove it');
  return {
    host: host.toLowerCase(),
    port: keys.port ?? Number(writtenPort ?? port),
    user,
    password: place.hide('password', inUrl.password || keys.password),
    path: posix.normalize(path).replace(/^[.~]\//, ''),
    timeoutMs: keys.timeout || TIMEOUT_MS,
  };
}

function partsOf(url: string): Written {
  const [user, password, host = '', path] = (SERVER_URL.exec(url) ?? [])
    .slice(1)
    .map((part) => part && percentDecode(part));
  return { user, password, host, path: path?.replace(/^\/~\//, './') };
}

/** What reports call it. It ends in the path. */
export function serverUrl(scheme: string, { host, port, path }: ServerPath, usualPort: number): string {
  const authority = `${host.includes(':') ? `[${host}]` : host}${port === usualPort ? '' : `:${port}`}`;
  return `${scheme}://${authority}${path.startsWith('/') ? '' : '/~/'}${path}`;
}
