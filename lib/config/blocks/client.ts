import { resolve } from 'node:path';
import { z } from 'zod';
import { parseAddresses } from '../addresses.ts';
import type { Findings } from '../findings.ts';
import { durationMs, flag, NO_EFFECT, oneOf, parsed, text, wholeNumber } from '../key-types.ts';
import type { ClientSettings, TlsSettings } from '../model.ts';
import type { Translation } from '../translation.ts';

/** What nebula-importer uses when these keys are absent or 0. */
const CONNECTIONS = 10;
const RETRY_INITIAL_MS = 1000;

export const clientKeys = z.object({
  version: oneOf(['v3']).default('v3').describe('The major version of NebulaGraph.'),
  address: parsed(parseAddresses, 'host:port, or several joined by commas')
    .prefault('127.0.0.1:9669')
    .describe('The graphd servers: host:port, joined by commas.'),
  user: text.default('root').describe('The user to log in as.'),
  password: text.optional().describe("The user's password. Best read from the environment."),
  concurrencyPerAddress: wholeNumber(0, 1024).default(CONNECTIONS).describe('Connections to each address.'),
  retryInitialInterval: durationMs.prefault('1s').describe("The wait before a statement's first retry."),
  retry: z.number('a number').optional().describe(NO_EFFECT),
  reconnectInitialInterval: durationMs.optional().describe(NO_EFFECT),
  ssl: z
    .object({
      enable: flag.default(false).describe('Connect with TLS.'),
      caPath: text.optional().describe('The authority that signed the server certificate.'),
      certPath: text.optional().describe('The client certificate.'),
      keyPath: text.optional().describe("The client certificate's key."),
      insecureSkipVerify: flag.default(false).describe('Accept any server certificate.'),
    })
    .prefault({})
    .describe('TLS.'),
});

type ClientKeys = z.output<typeof clientKeys>;

export function toClient(keys: ClientKeys, { folder, findings }: Translation): ClientSettings {
  return {
    addresses: keys.address,
    user: keys.user || 'root',
    connectionsPerAddress: keys.concurrencyPerAddress || CONNECTIONS,
    retryInitialMs: keys.retryInitialInterval || RETRY_INITIAL_MS,
    tls: toTls(keys.ssl, folder, findings),
  };
}

function toTls(ssl: ClientKeys['ssl'], folder: string, findings: Findings): TlsSettings | undefined {
  const [caPath, certPath, keyPath] = [ssl.caPath, ssl.certPath, ssl.keyPath].map((path) =>
    path ? resolve(folder, path) : undefined,
  );
  if (!ssl.enable) {
    if ((caPath || certPath) && !findings.isWritten(ssl, 'enable')) {
      findings.mistake(findings.lineOf(ssl), 'ssl names certificates but is off; add enable: true, or enable: false');
    }
    return undefined;
  }
  if (!certPath !== !keyPath) findings.mistake(findings.lineOf(ssl), 'certPath and keyPath go together; give both');
  return { caPath, certPath, keyPath, insecureSkipVerify: ssl.insecureSkipVerify };
}
