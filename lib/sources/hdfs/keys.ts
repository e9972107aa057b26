import { posix } from 'node:path';
import { z } from 'zod';
import { flag, own, secret, text } from '../../config/key-types.ts';
import type { SecretName } from '../../config/model.ts';
import type { Location, SourceKind, SourcePlace } from '../kind.ts';
import { bearerToken } from '../shared/keys.ts';
import { KERBEROS_ADVICE } from './kerberos.ts';

export interface HdfsRemote {
  readonly kind: 'hdfs';
  /** Where WebHDFS may answer, in the order in which they are tried. */
  readonly endpoints: readonly string[];
  readonly user?: string;
  readonly token?: SecretName;
  readonly path: string;
}

/** The ports that Hadoop's versions and distributions give a NameNode's RPC. */
const RPC_PORTS = ['', '8020', '8022', '9000', '9820', '54310'];
/** Those of its web server in Hadoop 3 and 2. */
const WEB_PORTS = ['9870', '50070'];
const SECURE_WEB_PORTS = ['9871', '50470'];

const ADDRESS = /^(?:(hdfs|s?webhdfs|https?):\/\/)?([\w.-]+|\[[\da-f:]+\])(?::(\d{1,5}))?((?:\/[\w.-]+)*)\/?$/i;

const KERBEROS_KEY = 'For Kerberos in nebula-importer, and has no effect here.';

const hdfsKeys = z.object({
  address: text
    .optional()
    .describe('The NameNodes, joined by commas: each as host:port, or as the URL of its WebHDFS.'),
  user: text.optional().describe('The user to read as.'),
  path: text.optional().describe('A file, a wildcard, or a folder that ends in a slash.'),
  token: own(bearerToken.optional().describe('A delegation token, for a cluster with Kerberos.')),
  servicePrincipalName: text.optional().describe('Asks for Kerberos, and so is refused unless there is a token.'),
  krb5ConfigFile: text.optional().describe(KERBEROS_KEY),
  ccacheFile: text.optional().describe(KERBEROS_KEY),
  keyTabFile: text.optional().describe(KERBEROS_KEY),
  password: text.optional().describe(KERBEROS_KEY),
  dataTransferProtection: text.optional().describe(KERBEROS_KEY),
  disablePAFXFAST: flag.optional().describe(KERBEROS_KEY),
});

type HdfsKeys = z.output<typeof hdfsKeys>;

export const hdfs: SourceKind<HdfsKeys, HdfsRemote> = {
  name: 'hdfs',
  keys: secret(hdfsKeys.optional().describe('Files in HDFS, read through WebHDFS.')),
  schemes: ['webhdfs', 'swebhdfs'],
  locate: (keys = {}, place) => locate(keys, place),
  connect: async (...args) => (await import('./webhdfs.ts')).hdfsConnector(...args),
};

function locate(keys: HdfsKeys, place: SourcePlace): Location<HdfsRemote> {
  const refuse = (message: string): Location<never> => place.refuseSource(place.path ? 'path' : 'hdfs', message);
  if (place.path && keys.path) return refuse('the URL gives the path; remove it from hdfs');
  const written = place.path ?? keys.path ?? '';
  // The URL's host may be the name of a service, which only `address` can turn into machines.
  const [, inUrl, path = ''] = /^\s*(\w+:\/\/[^/]*)(.*)$/s.exec(written) ?? [written, undefined, written];
  const addresses = (keys.address || inUrl || '').split(',').map((address) => ADDRESS.exec(address.trim()));
  if (!addresses.every((address) => address !== null) || addresses.some(([, , , port]) => Number(port) > 65535)) {
    return refuse(
      'hdfs needs an address: host:port or an http(s) URL, with no credentials, or several joined by commas',
    );
  }
  if (!path.startsWith('/'))
    return refuse('hdfs needs a path from its root: a file, a wildcard, or a folder that ends in /');
  if (keys.servicePrincipalName && !keys.token) place.refuse(keys, 'servicePrincipalName', KERBEROS_ADVICE);
  // Encrypted transfers were asked for, so the data must not come in clear.
  const isPrivate = keys.dataTransferProtection?.toLowerCase() === 'privacy' && !!keys.servicePrincipalName;
  const [, , host, port] = addresses[0];
  const remote: HdfsRemote = {
    kind: 'hdfs',
    endpoints: [...new Set(addresses.flatMap((address) => endpointsOf(address, isPrivate)))],
    user: keys.user || undefined,
    token: place.hide('token', keys.token),
    path: posix.normalize(path),
  };
  return { path: `hdfs://${host}${port ? `:${port}` : ''}${remote.path}`, remote };
}

/** nebula-importer's address is that of the RPC, beside which a NameNode has its web server. */
function endpointsOf([, written = 'hdfs', host, port = '', gateway]: RegExpExecArray, isPrivate: boolean): string[] {
  const scheme = written.toLowerCase();
  const base = gateway.replace(/\/webhdfs\/v1$/, '');
  if (scheme.startsWith('http')) return [`${scheme}://${host}${port && `:${port}`}${base}`];
  const isSecure = scheme === 'swebhdfs' || isPrivate || SECURE_WEB_PORTS.includes(port);
  const isRpc = scheme === 'hdfs' ? RPC_PORTS.includes(port) : port === '';
  const ports = !isRpc ? [port] : isSecure ? SECURE_WEB_PORTS : WEB_PORTS;
  return ports.map((each) => `${isSecure ? 'https' : 'http'}://${host}:${each}${base}`);
}
