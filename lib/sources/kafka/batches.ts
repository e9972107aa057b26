import { crc32c, Reader, readRecord } from '@platformatic/kafka';
import { ConfigError } from '../../base/errors.ts';
import type { StreamMessage } from '../connector.ts';
import { TransientError } from '../shared/transfer.ts';
import { decompress } from './codecs.ts';

/** Where the fields of a batch's header lie. The client's own reader checks no CRC, and keeps no bytes to check. */
const AT = {
  length: 8,
  afterLength: 12,
  format: 16,
  crc: 17,
  attributes: 21,
  lastOffsetDelta: 23,
  firstTime: 27,
  latestTime: 35,
  producer: 43,
  count: 57,
  records: 61,
};
const ATTRIBUTES = { codec: 0x07, brokerTime: 0x08, transaction: 0x10, control: 0x20 };
const BATCH_FORMAT = 2;

export interface RecordBatch {
  /** It stays when compaction removes the last messages, or all. */
  readonly lastOffset: bigint;
  readonly producerId: bigint;
  readonly inTransaction: boolean;
  readonly isControl: boolean;
  readonly messages: readonly StreamMessage[];
}

/** The whole batches of a run of a log, each checked against its CRC, up to the first that reaches the offset `end`. */
export function wholeBatches(name: string, log: Buffer, end: bigint): Buffer[] {
  const batches: Buffer[] = [];
  for (let rest = log; rest.length >= AT.afterLength; ) {
    const length = AT.afterLength + rest.readUInt32BE(AT.length);
    if (length > rest.length) break;
    const batch = rest.subarray(0, length);
    if (batch[AT.format] < BATCH_FORMAT) throw unreadable(name, batch, 'it has a format from before Kafka 0.11');
    if (length < AT.records || batch.readUInt32BE(AT.crc) !== crc32c(batch.subarray(AT.attributes))) {
      const advice = "if that lasts, the broker's copy is damaged";
      throw new TransientError(`${name}: the batch at offset ${batch.readBigInt64BE()} fails its CRC check; ${advice}`);
    }
    batches.push(batch);
    if (lastOffsetOf(batch) + 1n >= end) break;
    rest = rest.subarray(length);
  }
  return batches;
}

export async function readBatch(name: string, batch: Buffer): Promise<RecordBatch> {
  const attributes = batch.readUInt16BE(AT.attributes);
  const [firstOffset, firstTime, latestTime] = [0, AT.firstTime, AT.latestTime].map((at) => batch.readBigInt64BE(at));
  try {
    const records = Reader.from(await decompress(attributes & ATTRIBUTES.codec, batch.subarray(AT.records)));
    const messages = Array.from({ length: batch.readUInt32BE(AT.count) }, (): StreamMessage => {
      const { offsetDelta, timestampDelta, key, value } = readRecord(records);
      const time = attributes & ATTRIBUTES.brokerTime ? latestTime : firstTime + timestampDelta;
      return { offset: firstOffset + BigInt(offsetDelta), timestamp: Number(time), key, value };
    });
    return {
      lastOffset: lastOffsetOf(batch),
      producerId: batch.readBigInt64BE(AT.producer),
      inTransaction: (attributes & ATTRIBUTES.transaction) !== 0,
      isControl: (attributes & ATTRIBUTES.control) !== 0,
      messages,
    };
  } catch (error) {
    throw unreadable(name, batch, (error as Error).message);
  }
}

function lastOffsetOf(batch: Buffer): bigint {
  return batch.readBigInt64BE() + BigInt(batch.readInt32BE(AT.lastOffsetDelta));
}

function unreadable(name: string, batch: Buffer, reason: string): Error {
  return new ConfigError([`${name}: the batch at offset ${batch.readBigInt64BE()} cannot be read: ${reason}`]);
}
