export interface ClientSettings {
  /** `host:port` of each graphd. */
  readonly addresses: readonly string[];
  readonly user: string;
  readonly connectionsPerAddress: number;
  /** The wait before a statement's first retry. Later waits grow. */
  readonly retryInitialMs: number;
  readonly tls?: TlsSettings;
}

/** Paths are absolute. */
export interface TlsSettings {
  readonly caPath?: string;
  readonly certPath?: string;
  readonly keyPath?: string;
  readonly insecureSkipVerify: boolean;
}

export interface Hook {
  /** Each is sent as one request, and may hold several statements. */
  readonly statements: readonly string[];
  readonly waitMs: number;
}
