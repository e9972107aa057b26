/** One object of a remote source, pinned as far as its service allows. Plain JSON, free of secrets. */
export interface RemoteObject {
  /** What reports call it. Objects load in the order in which they are listed. */
  readonly name: string;
  /** What the connector finds it by. */
  readonly key: string;
  readonly size?: number;
  /** Changes when the content does. Absent where only reading it can tell. */
  readonly version?: string;
  /** In milliseconds. */
  readonly modifiedAt?: number;
}

/** A place that a source's bytes come from, other than the host's own files. */
export interface Connector {
  list(): Promise<RemoteObject[]>;
  /**
   * The whole object, as it was listed. It throws if that has changed or if the transfer breaks off for good, so
   * bytes that end without an error are complete.
   */
  open(object: RemoteObject): AsyncIterable<Buffer>;
}

export type SecretReader = (name: string) => Promise<string>;
