/** Files on a disk or objects in a bucket. Keys use `/`. */
export interface ObjectStore {
  /**
   * Reads an object or a range of it, into memory that nothing else shares. A range may be empty, and stops at the
   * object's end. With a version that is no longer there it throws `SourceChangedError`. Given `into`, which
   * is as long as the range, it may fill that and return a view of it.
   */
  read(key: string, range?: ByteRange, version?: string, into?: Buffer): Promise<Buffer>;
  /** The object appears whole or not at all. */
  write(key: string, body: Iterable<Buffer> | AsyncIterable<Buffer>): Promise<void>;
  /** Makes an object of another store one of this too, if that takes no copy, and says whether it did. */
  link?(key: string, from: ObjectStore, fromKey: string): Promise<boolean>;
}

/** `end` is exclusive. */
export interface ByteRange {
  readonly start: number;
  readonly end: number;
}

/** One input of a job, pinned to the content it had when the job was made. */
export interface SourceObject {
  /** The position in the import's `sources`. */
  readonly source: number;
  /** What reports call it: its path from the config, or from the import's prefix. */
  readonly name: string;
  readonly key: string;
  readonly size: number;
  readonly version: string;
  /** In milliseconds. */
  readonly modifiedAt?: number;
  /** For a repair: the job whose fail data it is, if the host knows. */
  readonly failedIn?: string;
  /** For a repair: its rows are loaded even over newer values. */
  readonly isForced?: boolean;
}
