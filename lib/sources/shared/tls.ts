import type { ConnectionOptions } from 'node:tls';
import { z } from 'zod';
import { flag, text } from '../../config/key-types.ts';
import type { SecretName } from '../../config/model.ts';
import { readCertificates } from '../../config/named-files.ts';
import type { SecretReader } from '../connector.ts';
import type { SourcePlace } from '../kind.ts';

/** Certificates are PEM text, so that they travel with the import. */
export interface Tls {
  readonly ca?: string;
  readonly cert?: string;
  readonly key?: SecretName;
  readonly insecureSkipVerify: boolean;
}

export const tlsKeys = z.strictObject({
  enable: flag.default(true).describe('Connect with TLS. On wherever this block is.'),
  caPath: text.optional().describe("The authority that signed the server's certificate."),
  certPath: text.optional().describe('The client certificate.'),
  keyPath: text.optional().describe("The client certificate's key."),
  insecureSkipVerify: flag.default(false).describe('Accept any certificate of the server.'),
});

export function toTls(ssl: z.output<typeof tlsKeys>, place: SourcePlace): Tls {
  if (!ssl.certPath !== !ssl.keyPath) place.refuse(ssl, '', 'certPath and keyPath go together; give both');
  return {
    ca: readCertificates(ssl, 'caPath', place.translation),
    cert: readCertificates(ssl, 'certPath', place.translation),
    key: place.hide('key', ssl.keyPath && place.readFile(ssl, 'keyPath', ssl.keyPath)),
    insecureSkipVerify: ssl.insecureSkipVerify,
  };
}

export async function tlsOptions(tls: Tls, secret: SecretReader): Promise<ConnectionOptions> {
  const { ca, cert, key, insecureSkipVerify } = tls;
  return { ca, cert, key: key && (await secret(key)), rejectUnauthorized: !insecureSkipVerify };
}
