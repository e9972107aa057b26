import { createRecordsBatch } from '@platformatic/kafka';
import { expect, test } from 'vitest';
import { readBatch, wholeBatches } from '../../lib/sources/kafka/batches.ts';

function batchAt(offset, values) {
  const { buffer } = createRecordsBatch(
    values.map((value) => ({ topic: 't', value: Buffer.from(value), timestamp: 5n })),
  );
  buffer.writeBigInt64BE(offset);
  return buffer;
}

const [FIRST, SECOND] = [batchAt(7n, ['a', 'b']), batchAt(9n, ['c'])];
const LOG = Buffer.concat([FIRST, SECOND]);

test('a log gives its whole batches, as far as the range goes', async () => {
  expect(wholeBatches('t', LOG, 10n)).toEqual([FIRST, SECOND]);
  expect(wholeBatches('t', LOG, 9n)).toEqual([FIRST]);
  expect(wholeBatches('t', LOG.subarray(0, -1), 10n)).toEqual([FIRST]);
  const { messages } = await readBatch('t', FIRST);
  expect(messages.map(({ offset, timestamp, value }) => `${offset} ${timestamp} ${value}`)).toEqual(['7 5 a', '8 5 b']);
});

test('a flipped bit in the CRC, or anywhere after it, is noticed', () => {
  for (let at = FIRST.length + 17; at < LOG.length; at++) {
    const damaged = Buffer.from(LOG);
    damaged[at] ^= 1 << (at % 8);
    expect(() => wholeBatches('t', damaged, 10n)).toThrow('t: the batch at offset 9 fails its CRC check');
  }
});
