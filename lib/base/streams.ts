/** A stream whose first bytes have been looked at. `bytes` still has them. */
export interface Peeked {
  readonly start: Buffer;
  readonly bytes: AsyncIterable<Buffer>;
  /** Lets go of the stream, however much of it was read. */
  close(): Promise<unknown>;
}

/** `start` has at least `count` bytes, unless the stream is shorter. */
export async function peek(stream: AsyncIterable<Buffer>, count: number): Promise<Peeked> {
  const pieces = stream[Symbol.asyncIterator]();
  const first: Buffer[] = [];
  for (let length = 0; length < count; ) {
    const next = await pieces.next();
    if (next.done) break;
    first.push(next.value);
    length += next.value.length;
  }
  const start = first.length === 1 ? first[0] : Buffer.concat(first);
  async function* bytes(): AsyncGenerator<Buffer> {
    yield start;
    yield* { [Symbol.asyncIterator]: () => pieces };
  }
  return { start, bytes: bytes(), close: async () => pieces.return?.() };
}

export async function* skipBytes(stream: AsyncIterable<Buffer>, count: number): AsyncGenerator<Buffer> {
  let left = count;
  for await (const piece of stream) {
    yield piece.subarray(left);
    left = Math.max(0, left - piece.length);
  }
}

/**
 * Regroups a stream into blocks that end where `lastCut` says that one may, which is 0 for nowhere. It is given each
 * piece, and how many bytes of the block stand before it.
 */
export async function* cutBlocks(
  stream: AsyncIterable<Buffer>,
  lastCut: (piece: Buffer, held: number) => number,
): AsyncGenerator<Buffer> {
  let held: Buffer[] = [];
  let length = 0;
  for await (const piece of stream) {
    const cut = lastCut(piece, length);
    if (cut > 0) {
      yield length === 0 ? piece.subarray(0, cut) : Buffer.concat([...held, piece.subarray(0, cut)]);
      [held, length] = [[], 0];
    }
    held.push(piece.subarray(cut));
    length += piece.length - cut;
  }
  if (length > 0) yield Buffer.concat(held);
}

/** Ends the stream once it has given at least `count` bytes. */
export async function* takeBytes(stream: AsyncIterable<Buffer>, count: number = Infinity): AsyncGenerator<Buffer> {
  let length = 0;
  for await (const piece of stream) {
    yield piece;
    length += piece.length;
    if (length >= count) return;
  }
}
