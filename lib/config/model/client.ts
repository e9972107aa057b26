export interface ClientSettings {
  /** `host:port` of each graphd. */
  readonly addresses: readonly string[];
  readonly user: string;
  readonly connectionsPerAddress: number;
  /** The config gave no number, so a load may open more while the graph keeps up. */
  readonly connectionsGrow?: true;
  /** The wait before a statement's first retry. Later waits grow. */
  readonly retryInitialMs: number;
  /** How long one answer may take. @default 70 seconds */
  readonly statementTimeoutMs?: number;
  /** How long the server may go on with a statement that it has not answered. @default 60 seconds */
  readonly serverTimeoutMs?: number;
  /** @default 10 seconds */
  readonly heartbeatMs?: number;
  readonly tls?: TlsSettings;
}

export const TLS_PROTOCOLS = ['TLSv1.2', 'TLSv1.3'] as const;
export type TlsProtocol = (typeof TLS_PROTOCOLS)[number];

export interface TlsSettings {
  /** The authorities to trust, as PEM. By default Node's. */
  readonly ca?: string;
  /** The client certificate, as PEM. */
  readonly cert?: string;
  /** The names of the secrets that hold its key, as PEM, and what that is encrypted with. */
  readonly keySecret?: string;
  readonly passphraseSecret?: string;
  /** The name that the server's certificate must bear. By default the address's host. */
  readonly serverName?: string;
  /** By default both. */
  readonly protocols?: readonly TlsProtocol[];
  /** OpenSSL's names. */
  readonly ciphers?: readonly string[];
  /** In upper-case hex, with no leading zero. */
  readonly revokedSerials?: readonly string[];
  readonly insecureSkipVerify: boolean;
}

export interface Hook {
  /** Each is sent as one request, and may hold several statements. */
  readonly statements: readonly string[];
  /** By position, the secret that is sent in place of a statement. Only that one's outline is in `statements`. */
  readonly secretStatements?: Readonly<Record<number, string>>;
  readonly waitMs: number;
}

const DEFAULT_PORT = 9669;

/** Reads `host:port,host:port`, with IPv6 hosts in brackets and 9669 as the default port. Undefined if malformed. */
export function parseAddresses(text: string): string[] | undefined {
  const addresses = new Set<string>();
  for (const item of text.split(',')) {
    if (item.trim() === '') continue;
    const match = /^([\w.-]+|\[[\da-f:.]+\])(?::(\d{1,5}))?$/i.exec(item.trim());
    const port = Number(match?.[2] ?? DEFAULT_PORT);
    if (!match || port < 1 || port > 65535) return undefined;
    addresses.add(`${match[1]}:${port}`);
  }
  return addresses.size > 0 ? [...addresses] : undefined;
}
