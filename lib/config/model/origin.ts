import type { CodeRef } from './value.ts';
/** Where a source's bytes come from. */
export interface Origin {
  /** A file or wildcard as the config gives it, or a URL without its credentials and query. Safe to show. */
  readonly path: string;
  /** The values of the path's custom macros, by lower-case name. */
  readonly macros?: Readonly<Record<string, readonly string[]>>;
  /** Absent for the host's own files. */
  readonly remote?: Remote;
}

export type Remote = HttpRemote | S3Remote | GcsRemote | SheetRemote | KafkaRemote | CustomRemote;

export interface CustomRemote {
  readonly kind: 'custom';
  readonly code: CodeRef;
  readonly options: Readonly<Record<string, string>>;
  readonly secrets: Readonly<Record<string, SecretName>>;
}

/** The name under which the host keeps a credential. */
export type SecretName = string;

export interface HttpRemote {
  readonly kind: 'http';
  /** Without its `?`. Any part of a query may be a signature, so all of it is secret. */
  readonly query?: SecretName;
  /** `user:password`. */
  readonly login?: SecretName;
  readonly token?: SecretName;
  readonly headers: Readonly<Record<string, string>>;
  readonly secretHeaders: Readonly<Record<string, SecretName>>;
  readonly retries: number;
  readonly timeoutMs: number;
  readonly allowUnknownLength: boolean;
}

export interface BucketPath {
  readonly bucket: string;
  /** A key, a wildcard, or a prefix: empty, or ending in `/`. */
  readonly key: string;
  readonly endpoint?: string;
}

export interface S3Remote extends BucketPath {
  readonly kind: 's3';
  readonly region?: string;
  readonly pathStyle: boolean;
  readonly anonymous: boolean;
  readonly accessKeyId?: SecretName;
  readonly accessKeySecret?: SecretName;
  readonly token?: SecretName;
}

export interface GoogleLogin {
  readonly anonymous: boolean;
  /** The JSON of a service account's key, or of a user's login. */
  readonly credentials?: SecretName;
  readonly token?: SecretName;
}

export interface GcsRemote extends BucketPath, GoogleLogin {
  readonly kind: 'gcs';
}

export interface SheetRemote extends GoogleLogin {
  readonly kind: 'gsheet';
  readonly spreadsheet: string;
  /** The sheet's title or, from a link, its id. With neither, the first sheet. */
  readonly sheet?: string;
  readonly sheetId?: number;
  readonly range?: string;
  readonly serialNumbers: boolean;
  readonly apiKey?: SecretName;
  readonly endpoint?: string;
}

export interface KafkaRemote {
  readonly kind: 'kafka';
  readonly brokers: readonly string[];
  readonly topic: string;
  /** In milliseconds. */
  readonly startTime?: number;
  readonly maxMessages?: number;
  readonly skipsTombstones: boolean;
  readonly skipsLostOffsets: boolean;
  readonly sasl?: {
    readonly mechanism: 'plain' | 'scram-sha-256' | 'scram-sha-512';
    readonly user: SecretName;
    readonly password: SecretName;
  };
  /** Certificates are PEM text, so that they travel with the import. */
  readonly tls?: {
    readonly ca?: string;
    readonly cert?: string;
    readonly key?: SecretName;
    readonly insecureSkipVerify: boolean;
  };
}

/** The column that holds a Kafka message's own time, where a mapping reads it. */
export const MESSAGE_TIME = '@time';
