import type { ByteRange } from '../base/object-store.ts';
import type { Source } from '../config/model.ts';

/** One object of a remote source, pinned as far as its service allows. Plain JSON, free of secrets. */
export interface RemoteObject {
  /** What reports call it. Objects load in the order in which they are listed. */
  readonly name: string;
  /** What the connector finds it by. */
  readonly key: string;
  /** Where the source, and not the name's extension, tells it. */
  readonly format?: 'csv';
  readonly size?: number;
  /** Changes when the content does. Absent where only reading it can tell. */
  readonly version?: string;
  /** In milliseconds. */
  readonly modifiedAt?: number;
  /** Of a run of a stream's messages. Once it is loaded, `end` is that partition's entry in `loadedOffsets`. */
  readonly offsets?: OffsetRange;
}

/** Offsets have 64 bits, so they are decimal text. `end` is exclusive. */
export interface OffsetRange {
  readonly partition: number;
  readonly start: string;
  readonly end: string;
  /** Where the partition ended when it was listed: past `end` if the batch was capped. */
  readonly latest: string;
}

/** In milliseconds. `to` is exclusive. */
export interface TimeWindow {
  readonly from: number;
  readonly to: number;
}

export interface ListOptions {
  /**
   * Keeps the objects whose path names a period that overlaps it. A stream that was never loaded is read from its
   * start. With a window, finding nothing is no error.
   */
  readonly window?: TimeWindow;
  /** For a stream: by partition, the first offset that is not loaded yet. */
  readonly loadedOffsets?: Readonly<Record<number, string>>;
}

export interface StreamMessage {
  readonly offset: bigint;
  /** In milliseconds. */
  readonly timestamp: number;
  readonly key: Buffer | null;
  /** Null in a tombstone. */
  readonly value: Buffer | null;
}

/**
 * A place that a source's bytes come from, other than the host's own files. It holds nothing open between calls.
 * What another try cannot mend is a `ConfigError` or a `SourceChangedError`.
 */
export interface Connector {
  /** Throws if a path names nothing. A topic with no new message gives an empty list. */
  list(options?: ListOptions): Promise<RemoteObject[]>;
  /**
   * The whole object, as it was listed. It throws if that has changed or if the transfer breaks off for good, so
   * bytes that end without an error are complete.
   */
  open(object: RemoteObject): AsyncIterable<Buffer>;
  /** Part of an object that was listed with both a size and a version. The range stops at the object's end. */
  read?(object: RemoteObject, range: ByteRange): Promise<Buffer>;
  /** Where objects are runs of messages, this takes the place of `open`, which cannot keep them apart. */
  messages?(object: RemoteObject): AsyncIterable<StreamMessage>;
}

type Settings = Readonly<Record<string, string>>;

/** Makes a user's connector from its `options` and its `secrets` in the config. */
export type ConnectorFactory = (options: Settings, secrets: Settings) => Connector | Promise<Connector>;

export type SecretReader = (name: string) => Promise<string>;

export async function connectorFor(source: Source, secret: SecretReader): Promise<Connector> {
  if (!source.remote) throw new Error(`${source.path} is not remote`);
  // The table brings every block's keys with it, which a task that reads local files does not need.
  const { kindOf } = await import('./connectors.ts');
  const connector = kindOf(source.remote).connect?.(source, source.remote, secret);
  if (!connector) throw new Error(`${source.path} has no objects to list`);
  return connector;
}
