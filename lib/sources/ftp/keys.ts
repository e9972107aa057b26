import { z } from 'zod';
import { flag, own, secret } from '../../config/key-types.ts';
import type { Location, SourceKind, SourcePlace } from '../kind.ts';
import { type ServerPath, serverKeys, serverUrl, toServerPath } from '../shared/server-keys.ts';
import { type Tls, tlsKeys, toTls } from '../shared/tls.ts';

export interface FtpRemote extends ServerPath {
  readonly kind: 'ftp';
  readonly tls?: Tls & { readonly isImplicit: boolean };
}

const PORT = 21;
const IMPLICIT_TLS_PORT = 990;

const sslKeys = tlsKeys.extend({
  implicit: flag.optional().describe('Start with TLS, in place of asking for it. By default on port 990.'),
});

const ftpKeys = z.object({ ...serverKeys.shape, ssl: own(sslKeys.optional().describe('TLS, which makes it FTPS.')) });

type FtpKeys = z.output<typeof ftpKeys>;

export const ftp: SourceKind<FtpKeys, FtpRemote> = {
  name: 'ftp',
  keys: secret(ftpKeys.optional().describe('Files on an FTP or FTPS server.')),
  schemes: ['ftps', 'ftpes'],
  locate: (keys = {}, place) => locate(keys, place),
  connect: async (...args) => (await import('./ftp.ts')).ftpConnector(...args),
};

function locate(keys: FtpKeys, place: SourcePlace): Location<FtpRemote> {
  const isNamedSecure = /^\s*ftpe?s:/i.test(place.path ?? '');
  const ssl = keys.ssl ?? sslKeys.parse({ enable: isNamedSecure });
  if (isNamedSecure && !ssl.enable) place.refuse(ssl, 'enable', 'the URL asks for TLS; remove enable, or write ftp://');
  const at = toServerPath(keys, 'ftp', ssl.enable && ssl.implicit ? IMPLICIT_TLS_PORT : PORT, place);
  if (!at) return { path: '' };
  const isImplicit = ssl.implicit ?? at.port === IMPLICIT_TLS_PORT;
  const tls = ssl.enable ? { ...toTls(ssl, place), isImplicit } : undefined;
  return { path: serverUrl(tls ? 'ftps' : 'ftp', at, PORT), remote: { kind: 'ftp', ...at, tls } };
}
