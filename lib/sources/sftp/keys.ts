import { z } from 'zod';
import { own, parsed, secret, text } from '../../config/key-types.ts';
import type { SecretName } from '../../config/model.ts';
import type { Location, SourceKind, SourcePlace } from '../kind.ts';
import { readCredentialFile } from '../shared/keys.ts';
import { type ServerPath, serverKeys, serverUrl, toServerPath } from '../shared/server-keys.ts';
import { type HostKey, knownKeys, parseHostKey, SSH_PORT } from './known-hosts.ts';

export interface SftpRemote extends ServerPath {
  readonly kind: 'sftp';
  readonly privateKey?: SecretName;
  readonly passphrase?: SecretName;
  /** Those that the config trusts. Where it is absent, the known_hosts files of the machine that connects decide. */
  readonly hostKeys?: readonly HostKey[];
}

function parseHostKeys(written: string): HostKey[] | undefined {
  const lines = written.split(/[\n,]/).filter((line) => /^\s*[^#\s]/.test(line));
  const keys = lines.flatMap((line) => parseHostKey(line) ?? []);
  return keys.length > 0 && keys.length === lines.length ? keys : undefined;
}

const sftpKeys = z.object({
  ...serverKeys.shape,
  keyFile: text.optional().describe("The file of the user's private key."),
  keyData: text.optional().describe("That file's content."),
  passphrase: text.optional().describe('What unlocks the private key.'),
  hostKey: own(
    parsed(
      parseHostKeys,
      "a fingerprint that starts with SHA256:, or the server's public key, or several joined by commas",
    )
      .optional()
      .describe("The server's key or its SHA256 fingerprint. By default ~/.ssh/known_hosts must have it."),
  ),
  knownHostsFile: own(text.optional().describe("A known_hosts file that has the server's key.")),
});

type SftpKeys = z.output<typeof sftpKeys>;

export const sftp: SourceKind<SftpKeys, SftpRemote> = {
  name: 'sftp',
  keys: secret(sftpKeys.optional().describe('Files on an SFTP server.')),
  locate: (keys = {}, place) => locate(keys, place),
  connect: async (...args) => (await import('./sftp.ts')).sftpConnector(...args),
};

function locate(keys: SftpKeys, place: SourcePlace): Location<SftpRemote> {
  const at = toServerPath(keys, 'sftp', SSH_PORT, place);
  if (!at) return { path: '' };
  if (!at.user) place.refuseSource(place.path ? 'path' : 'sftp', 'sftp has no user; name the user to log in as');
  const { keyData, keyFile, hostKey, knownHostsFile } = keys;
  // As in nebula-importer, keyData goes before keyFile.
  const privateKey = keyData || (keyFile && readCredentialFile(keys, 'keyFile', keyFile, place));
  const knownHosts = knownHostsFile && (readCredentialFile(keys, 'knownHostsFile', knownHostsFile, place) ?? '');
  return {
    path: serverUrl('sftp', at, SSH_PORT),
    remote: {
      kind: 'sftp',
      ...at,
      privateKey: place.hide('keyData', privateKey),
      passphrase: place.hide('passphrase', privateKey && keys.passphrase),
      hostKeys: knownHostsFile ? [...(hostKey ?? []), ...knownKeys(knownHosts ?? '', at.host, at.port)] : hostKey,
    },
  };
}
