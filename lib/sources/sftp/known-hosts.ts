import { createHash, createHmac } from 'node:crypto';
import { matchesWildcard } from '../wildcard.ts';

/** A server's public key, by what `ssh-keygen -l` shows of it. */
export interface HostKey {
  /** Such as `SHA256:47DEQpj8HBSa+/TImW+5JCeuQeRkm5NMpJWZG3hSuFU`. */
  readonly fingerprint: string;
  /** Such as `ssh-ed25519`. A fingerprint alone does not tell it. */
  readonly type?: string;
  readonly isRevoked?: true;
}

export const SSH_PORT = 22;

const PUBLIC_KEY = /(?:^|\s)((?:ssh|ecdsa)-[\w-]+)\s+(AAAA[A-Za-z\d+/]+=*)(?:\s|$)/;
const FINGERPRINT = /(?:^|\s)SHA256:([A-Za-z\d+/]{43})=?(?:\s|$)/i;

export function fingerprintOf(key: Buffer): string {
  return `SHA256:${createHash('sha256').update(key).digest('base64').replace('=', '')}`;
}

/** A fingerprint or a public key, alone or in the line that an OpenSSH tool prints it in. */
export function parseHostKey(written: string): HostKey | undefined {
  const [, type, key] = PUBLIC_KEY.exec(written) ?? [];
  if (key) return { type, fingerprint: fingerprintOf(Buffer.from(key, 'base64')) };
  const digest = FINGERPRINT.exec(written)?.[1];
  return digest ? { fingerprint: `SHA256:${digest}` } : undefined;
}

/** How a known_hosts file names a server. */
export function knownHostName(host: string, port: number): string {
  return port === SSH_PORT ? host : `[${host}]:${port}`;
}

/** The keys that the text of a known_hosts file has for a server. Those of certificate authorities are left out. */
export function knownKeys(text: string, host: string, port: number): HostKey[] {
  const lines = text.split('\n').flatMap((line) => {
    const [, marker, hosts, rest] = /^(?:@(\S+)\s+)?([^#@\s]\S*)(\s.*)/.exec(line.trim()) ?? [];
    const key = hosts && parseHostKey(rest);
    return key ? [{ marker, hosts, key }] : [];
  });
  const keysOf = (name: string, wanted?: string): HostKey[] =>
    lines.filter(({ marker, hosts }) => marker === wanted && namesHost(hosts, name)).map(({ key }) => key);
  const name = knownHostName(host, port);
  const own = keysOf(name);
  const revoked = [...keysOf(name, 'revoked'), ...keysOf(host, 'revoked')];
  // As in ssh, a port that has no line of its own goes by its host's.
  return [...(own.length > 0 ? own : keysOf(host)), ...revoked.map((key): HostKey => ({ ...key, isRevoked: true }))];
}

function namesHost(hosts: string, name: string): boolean {
  if (hosts.startsWith('|1|')) {
    const [salt, hash] = hosts.slice(3).split('|');
    return createHmac('sha1', Buffer.from(salt, 'base64')).update(name).digest('base64') === hash;
  }
  const matching = hosts
    .toLowerCase()
    .split(',')
    .filter((pattern) => matchesWildcard(pattern.replace(/^!/, '').replaceAll('[', '\\['), name));
  return matching.length > 0 && !matching.some((pattern) => pattern.startsWith('!'));
}
