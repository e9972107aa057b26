import { z } from 'zod';
import { durationMs, NO_EFFECT, oneOf, own, parsed, text, wholeNumber } from '../key-types.ts';
import { parseAddresses } from '../model/client.ts';
import type { ClientSettings } from '../model.ts';
import type { Translation } from '../translation.ts';
import { sslKeys, toTls } from './ssl.ts';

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
  concurrencyPerAddress: wholeNumber(0, 1024)
    .optional()
    .describe(
      'Connections to each address. By default a load starts with 10, and opens up to 60 while the graph keeps up.',
    ),
  retryInitialInterval: durationMs.prefault('1s').describe("The wait before a statement's first retry."),
  statementTimeout: own(durationMs.optional().describe('How long to wait for an answer. By default 70s.')),
  serverTimeout: own(
    durationMs.optional().describe('How long the server may go on with an unanswered statement. By default 60s.'),
  ),
  heartbeat: own(durationMs.optional().describe("The cluster's heartbeat_interval_secs. By default 10s.")),
  retry: z.number('a number').optional().describe(NO_EFFECT),
  reconnectInitialInterval: durationMs.optional().describe(NO_EFFECT),
  ssl: sslKeys.prefault({}).describe('TLS.'),
});

type ClientKeys = z.output<typeof clientKeys>;

export function toClient(keys: ClientKeys, translation: Translation): ClientSettings {
  return {
    addresses: keys.address,
    user: keys.user || 'root',
    connectionsPerAddress: keys.concurrencyPerAddress || CONNECTIONS,
    connectionsGrow: keys.concurrencyPerAddress ? undefined : true,
    retryInitialMs: keys.retryInitialInterval || RETRY_INITIAL_MS,
    statementTimeoutMs: keys.statementTimeout || undefined,
    serverTimeoutMs: keys.serverTimeout,
    heartbeatMs: keys.heartbeat,
    tls: toTls(keys.ssl, translation),
  };
}
