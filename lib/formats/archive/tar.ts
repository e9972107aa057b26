import { Readable } from 'node:stream';
import { extract } from 'tar-stream';
import { FormatError } from '../format.ts';
import { IS_LINK, type Member, memberPath } from './member.ts';

const BLOCK_BYTES = 512;

/** The members of a tar file, one after another. It reads on to the very end, where a compression has its checksum. */
export async function* readTar(stream: AsyncIterable<Buffer>): AsyncGenerator<Member> {
  let [length, endOfData] = [0, 0];
  let readError: unknown;
  const tar = extract();
  const source = Readable.from(stream, { objectMode: false })
    .on('data', (piece: Buffer) => {
      length += piece.length;
    })
    .on('error', (error) => {
      readError = error;
      tar.destroy(error);
    });
  source.pipe(tar);
  const explained = (error: Error): never => {
    throw readError ?? damaged(error.message);
  };
  const entries = tar[Symbol.asyncIterator]();
  try {
    for (let next = await entries.next().catch(explained); !next.done; next = await entries.next().catch(explained)) {
      const { header, offset } = next.value as typeof next.value & { offset: number };
      const { name, type, size = 0 } = header;
      const pieces = next.value[Symbol.asyncIterator]() as AsyncIterator<Buffer>;
      // Whoever stops reading a member must not close the archive.
      const bytes = { [Symbol.asyncIterator]: () => ({ next: () => pieces.next().catch(explained) }) };
      const read = (): AsyncIterable<Buffer> => {
        if ((type !== 'file' && type !== 'contiguous-file') || isSparse(header)) throw new FormatError(IS_LINK);
        return bytes;
      };
      if (type !== 'directory') yield { path: memberPath(name), size, read };
      if (type !== 'directory') for await (const _ of bytes);
      endOfData = offset + BLOCK_BYTES + Math.ceil(size / BLOCK_BYTES) * BLOCK_BYTES;
    }
  } finally {
    source.destroy();
    tar.destroy();
  }
  // The library takes a file that is cut between two members for a whole one.
  if (length < endOfData + BLOCK_BYTES) throw damaged('it has no end mark');
}

/** Its bytes are then a map of its holes, and what lies between them. */
function isSparse(header: object): boolean {
  return Object.keys((header as { pax?: object }).pax ?? {}).some((key) => key.startsWith('GNU.sparse.'));
}

function damaged(detail: string): FormatError {
  return new FormatError(`its tar data is damaged or cut short (${detail}); make or copy the file again`);
}
