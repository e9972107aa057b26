import { readFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join } from 'node:path';
import ssh2, { type Client, type ConnectConfig, type ServerHostKeyAlgorithm } from 'ssh2';
import { ConfigError } from '../../base/errors.ts';
import { printable } from '../../base/quote.ts';
import type { SecretReader } from '../connector.ts';
import { causeOf, TransientError } from '../shared/transfer.ts';
import type { SftpRemote } from './keys.ts';
import { fingerprintOf, type HostKey, knownHostName, knownKeys } from './known-hosts.ts';

/** The ways to sign with each type of key, best first. */
const ALGORITHMS: Readonly<Record<string, ServerHostKeyAlgorithm[]>> = {
  'ssh-ed25519': ['ssh-ed25519'],
  'ecdsa-sha2-nistp256': ['ecdsa-sha2-nistp256'],
  'ecdsa-sha2-nistp384': ['ecdsa-sha2-nistp384'],
  'ecdsa-sha2-nistp521': ['ecdsa-sha2-nistp521'],
  'ssh-rsa': ['rsa-sha2-512', 'rsa-sha2-256', 'ssh-rsa'],
};

/** Gives a way to log in to the server. No credential is sent before the server has proved a trusted key. */
export async function sshDialer(
  name: string,
  remote: SftpRemote,
  secret: SecretReader,
): Promise<() => Promise<Client>> {
  const { host, port, user, timeoutMs } = remote;
  const known = remote.hostKeys ?? knownKeys(await machineKnownHosts(), host, port);
  const login = await credentialsOf(name, remote, secret);
  const isKnownType = (type: string): number => Number(known.some((key) => key.type === type && !key.isRevoked));
  let preferred = Object.keys(ALGORITHMS).sort((a, b) => isKnownType(b) - isKnownType(a));

  return async () => {
    const strangers: Buffer[] = [];
    const hostVerifier = (key: Buffer): boolean => {
      const entries = known.filter(({ fingerprint }) => fingerprint === fingerprintOf(key));
      const isTrusted = entries.length > 0 && !entries.some(({ isRevoked }) => isRevoked);
      if (!isTrusted) strangers.push(key);
      return isTrusted;
    };
    for (let types = preferred; ; ) {
      const refused = strangers.length;
      const algorithms = { serverHostKey: types.flatMap((type) => ALGORITHMS[type]) };
      try {
        const client = await connect({
          host,
          port,
          username: user,
          readyTimeout: timeoutMs,
          ...login,
          algorithms,
          hostVerifier,
        });
        preferred = types;
        return client;
      } catch (error) {
        if (strangers.length === refused) {
          const hasNoOtherKey = refused > 0 && /no matching host key/.test((error as Error).message);
          throw hasNoOtherKey ? distrust(name, remote, known, strangers[0]) : explained(name, remote, error as Error);
        }
        // A server shows one of its keys at a time, and a fingerprint may be that of another.
        const rest = types.filter((type) => type !== typeOf(strangers[refused]));
        const mayBeOther = known.some(({ type }) => !type) && rest.length > 0 && rest.length < types.length;
        if (!mayBeOther) throw distrust(name, remote, known, strangers[0]);
        types = rest;
      }
    }
  };
}

async function machineKnownHosts(): Promise<string> {
  const paths = [join(homedir(), '.ssh/known_hosts'), '/etc/ssh/ssh_known_hosts'];
  return (await Promise.all(paths.map((path) => readFile(path, 'utf8').catch(() => '')))).join('\n');
}

async function credentialsOf(name: string, remote: SftpRemote, secret: SecretReader): Promise<ConnectConfig> {
  const [password, pasted, passphrase] = await Promise.all(
    [remote.password, remote.privateKey, remote.passphrase].map((each) => each && secret(each)),
  );
  const privateKey = pasted?.replace(/^[ \t]+|[ \t]+$/gm, '');
  const key = privateKey && ssh2.utils.parseKey(privateKey, passphrase);
  if (key instanceof Error || (key && !key.isPrivateKey())) {
    const advice =
      key instanceof Error && /passphrase/i.test(key.message)
        ? 'check its passphrase'
        : "give the private half, in OpenSSH's format, to which `ssh-keygen -p -f FILE` converts it";
    throw new ConfigError([`${name}: the private key cannot be read; ${advice}`]);
  }
  const agent = password || privateKey ? undefined : process.env.SSH_AUTH_SOCK || undefined;
  return { password, privateKey, passphrase, agent, tryKeyboard: password !== undefined };
}

function connect(config: ConnectConfig): Promise<Client> {
  return new Promise((resolve, reject) => {
    const client = new ssh2.Client();
    client
      .on('ready', () => resolve(client.setNoDelay(true)))
      .on('close', () => reject(new Error('the server closed the connection')))
      .on('error', (error) => {
        // The agent may have other keys to try.
        if (error.level === 'agent') return;
        reject(error);
        client.destroy();
      })
      // Many servers take a password only as the answer to a prompt.
      .on('keyboard-interactive', (_name, _instructions, _language, prompts, answer) =>
        answer(prompts.map(() => config.password ?? '')),
      )
      .connect(config);
  });
}

/** A key starts with the length of its type's name, and that name. */
function typeOf(key: Buffer): string {
  return printable(key.toString('latin1', 4, 4 + key.readUInt32BE()));
}

function distrust(name: string, { host, port, hostKeys }: SftpRemote, known: readonly HostKey[], key: Buffer): Error {
  const fingerprint = fingerprintOf(key);
  const shown = `${name}: the server's ${typeOf(key)} key, ${fingerprint},`;
  if (known.some((each) => each.isRevoked && each.fingerprint === fingerprint)) {
    return new ConfigError([`${shown} is revoked in known_hosts; ask the server's owner for a new one`]);
  }
  const problem = known.some(({ isRevoked }) => !isRevoked)
    ? 'is not the one on record, so another machine may be posing as the server'
    : 'is not known';
  const line = `${knownHostName(host, port)} ${typeOf(key)} ${key.toString('base64')}`;
  const orLine = hostKeys ? '' : `, or add this line to ~/.ssh/known_hosts: ${line}`;
  return new ConfigError([
    `${shown} ${problem}; once its owner confirms that fingerprint, set \`hostKey: ${fingerprint}\` under sftp${orLine}`,
  ]);
}

function explained(name: string, remote: SftpRemote, error: Error & { readonly level?: string }): Error {
  if (error.level === 'client-authentication') {
    const advice = remote.privateKey
      ? 'check the user and the key'
      : remote.password
        ? 'check the user and password'
        : 'give a password, keyFile or keyData under sftp';
    return new ConfigError([`${name}: the server refused the login of ${remote.user}; ${advice}`]);
  }
  if (/no matching/.test(error.message)) {
    return new ConfigError([`${name}: the server has no algorithm that is still thought safe (${error.message})`]);
  }
  const cause = typeof causeOf(error) === 'string' ? causeOf(error) : error.message;
  return new TransientError(`${name}: no SSH connection (${printable(cause)}); check the host and port`);
}
