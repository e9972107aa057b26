/** A disk moves whole blocks, and `Scratch.read` is given memory that starts and ends on one. */
export const BLOCK_BYTES = 4096;

/**
 * Holds what can be made again. It may decline, lose or spoil anything, and no call fails, so a reader checks what it
 * gets.
 */
export interface Scratch {
  /** Undefined if it is too slow to be of use, or could not leave `neededBytes` free for files that must be written. */
  create(key: string, neededBytes: number): ScratchWriter | undefined;
  /** Returns how many bytes it filled, from the start. */
  read(key: string, into: Buffer): Promise<number>;
  remove(key: string): void;
}

export interface ScratchWriter {
  /** Copies the bytes before it returns. */
  append(bytes: Buffer): void;
  close(): Promise<void>;
}
