import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { parquetMetadata } from 'hyparquet';
import { parquetHeader } from 'hyparquet/src/column.js';
import { describe, expect, test } from 'vitest';
import { inflate } from '../../lib/formats/compression/inflate.ts';
import { FormatError } from '../../lib/formats/format.ts';
import { compressorsFor } from '../../lib/formats/parquet/codecs.ts';
import { parquet } from '../../lib/formats/parquet/parquet.ts';
import { decompress } from '../../lib/sources/kafka/codecs.ts';
import { CSV } from './small-graph.ts';

const fixture = (name) => readFileSync(new URL(`fixtures/${name}`, import.meta.url));

async function inflated(bytes, compression, step = bytes.length) {
  async function* pieces() {
    for (let at = 0; at < bytes.length; at += step) yield bytes.subarray(at, at + step);
  }
  const all = [];
  for await (const piece of inflate(pieces(), compression)) all.push(piece);
  return Buffer.concat(all);
}

/** Flips each bit in turn. `misread` lists those that gave neither a refusal nor the right content. */
async function flipBits(bytes, read, { start = 0, end = bytes.length, step = 1, refusal = FormatError } = {}) {
  const right = String(await read(bytes));
  const outcome = { misread: [], refused: 0 };
  for (let bit = 8 * start; bit < 8 * end; bit += step) {
    const flipped = Buffer.from(bytes);
    flipped[bit >> 3] ^= 1 << (bit & 7);
    try {
      if (String(await read(flipped)) !== right) outcome.misread.push(bit);
    } catch (error) {
      if (!(error instanceof refusal)) throw error;
      outcome.refused++;
    }
  }
  return outcome;
}

describe.each([
  ['gzip', gzipSync(CSV)],
  ['zstd', fixture('people.csv.zst')],
  ['bzip2', fixture('people.csv.bz2')],
])('%s', (compression, member) => {
  const twice = Buffer.concat([member, member]);

  test('no flipped bit gives other bytes', async () => {
    expect(String(await inflated(twice, compression, 7))).toBe(CSV + CSV);
    // The bzip2 decoder allocates megabytes for each file.
    const step = compression === 'bzip2' ? 7 : 1;
    const { misread, refused } = await flipBits(twice, (bytes) => inflated(bytes, compression), { step });
    expect(misread).toEqual([]);
    expect(refused).toBeGreaterThan((6 * twice.length) / step);
  });

  test('a second member that is cut short is refused', async () => {
    for (let end = member.length + 1; end < twice.length; end++) {
      await expect(inflated(twice.subarray(0, end), compression), `${end}`).rejects.toThrow('cut short');
    }
  });

  test('a failure to fetch bytes is not taken for damage', async () => {
    const failure = new Error('the connection was reset');
    async function* failing() {
      yield member.subarray(0, 8);
      throw failure;
    }
    await expect(inflate(failing(), compression).next()).rejects.toBe(failure);
  });
});

test('gzip members after zero padding are read, wherever the pieces end', async () => {
  const large = 'x'.repeat(600_000);
  const padded = Buffer.concat(['a', large, '', 'b'].flatMap((text, at) => [gzipSync(text), Buffer.alloc(1 + 9 * at)]));
  for (const step of [1, 2, 3, 7, 21, 22, 64, padded.length]) {
    expect(String(await inflated(padded, 'gzip', step)) === `a${large}b`, `${step}`).toBe(true);
  }
  await expect(inflated(Buffer.concat([padded, Buffer.from('more rows')]), 'gzip')).rejects.toThrow('damaged');
});

test('zstd --long finds a match 20 MiB back', async () => {
  const stretch = Buffer.concat(Array.from({ length: 64 }, (_, at) => createHash('sha256').update(`${at}`).digest()));
  const expected = Buffer.concat([stretch, Buffer.alloc(20 << 20), stretch]);
  expect((await inflated(fixture('long-27.zst'), 'zstd')).equals(expected)).toBe(true);
});

test('a zstd window of over 128 MiB is refused, with the way on', async () => {
  await expect(inflated(fixture('long-31.zst'), 'zstd')).rejects.toThrow('zstd -d --long=31');
});

test.each([
  ['gzip', 1, gzipSync(CSV)],
  ['zstd', 4, fixture('people.csv.zst')],
])('no flipped bit changes a Kafka batch in %s', async (_, codec, batch) => {
  const read = (bytes) => decompress(codec, bytes);
  expect(String(await read(batch))).toBe(CSV);
  expect((await flipBits(batch, read, { refusal: Error })).misread).toEqual([]);
});

describe('Parquet', () => {
  async function rowsOf(bytes) {
    const file = { size: bytes.length, read: async (start, end) => Buffer.from(bytes.subarray(start, end)) };
    const table = await parquet.open(file, { paths: ['id', 'name'], wantsAll: false });
    const rows = [];
    for (const part of table.parts.keys()) for await (const batch of table.read(part)) rows.push(...batch);
    return rows.map(({ json }) => String(json));
  }

  /** Where the bytes that a CRC covers lie. */
  function pagesOf(bytes) {
    const reader = { view: new DataView(new Uint8Array(bytes).buffer), offset: 4 };
    const pages = [];
    while (reader.offset < bytes.length - 8 - parquetMetadata(reader.view.buffer).metadata_length) {
      const size = parquetHeader(reader).compressed_page_size;
      pages.push({ start: reader.offset, end: reader.offset + size });
      reader.offset += size;
    }
    return pages;
  }

  test('two damaged columns give one refusal, which names a column', async () => {
    const bytes = fixture('crc-none.parquet');
    for (const { start } of pagesOf(bytes)) bytes[start] ^= 1;
    await expect(rowsOf(bytes)).rejects.toThrow('a page of the column "id" fails its CRC');
  });

  // pyarrow wrote these, with page checksums, a dictionary and two data pages to a column.
  test.each(['none', 'snappy', 'gzip', 'brotli', 'zstd', 'lz4'])(
    'no flipped bit changes a page in %s',
    async (codec) => {
      const bytes = fixture(`crc-${codec}.parquet`);
      const ids = Array.from({ length: 12 }, (_, at) => at + 1);
      expect(await rowsOf(bytes)).toEqual(
        ids.map((id) => JSON.stringify({ id, name: id % 5 ? `name number ${id}` : null })),
      );
      const pages = pagesOf(bytes);
      expect(pages.length).toBe(5);
      for (const { start, end } of pages) {
        const outcome = await flipBits(bytes, rowsOf, { start, end, step: 5 });
        expect(outcome).toEqual({ misread: [], refused: Math.ceil((8 * (end - start)) / 5) });
      }
    },
  );

  test("LZ4 pages are read with Hadoop's framing and without", async () => {
    const { LZ4 } = await compressorsFor(['LZ4']);
    // The literals "ab", 8 bytes from 2 back, and the literals "cdefg".
    const block = '2461620200506364656667';
    const framed = `0000000f0000000b${block}`;
    const textOf = (hex, length) => String(Buffer.from(LZ4(Buffer.from(hex, 'hex'), length)));
    expect(textOf(block, 15)).toBe('abababababcdefg');
    expect(textOf(framed + framed, 30)).toBe('abababababcdefg'.repeat(2));
  });
});
