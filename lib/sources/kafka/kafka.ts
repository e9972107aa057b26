import type { Origin } from '../../config/model.ts';
import type { Connector, ListOptions, OffsetRange, RemoteObject, SecretReader, StreamMessage } from '../connector.ts';
import { RETRIES, retrying, TransientError } from '../shared/transfer.ts';
import { type RecordBatch, readBatch, wholeBatches } from './batches.ts';
import type { KafkaRemote } from './keys.ts';
import { nextRanges, type TopicPartition } from './ranges.ts';
import { EARLIEST, type Fetched, LATEST, Topic } from './topic.ts';

const ABORT_MARKER = 0;

export function kafkaConnector({ path }: Origin, remote: KafkaRemote, secret: SecretReader): Connector {
  return {
    async list({ window, loadedOffsets = {} }: ListOptions = {}): Promise<RemoteObject[]> {
      const startTime = remote.startTime ?? window?.from;
      const topic = await Topic.of(path, remote, secret);
      try {
        const partitions = await retrying(RETRIES, () => describe(topic, startTime, loadedOffsets));
        return nextRanges(path, partitions, remote).map((offsets) => {
          const key = `${offsets.partition}/${offsets.start}-${offsets.end}`;
          return { name: `${path}/${key}`, key, offsets };
        });
      } finally {
        topic.close();
      }
    },
    open({ name }): never {
      throw new Error(`${name} is a run of messages, not of bytes`);
    },
    async *messages({ name, offsets }): AsyncGenerator<StreamMessage> {
      const topic = await Topic.of(name, remote, secret);
      try {
        for await (const messages of readRange(topic, name, offsets as OffsetRange)) {
          yield* remote.skipsTombstones ? messages.filter(({ value }) => value !== null) : messages;
        }
      } finally {
        topic.close();
      }
    },
  };
}

async function describe(
  topic: Topic,
  startTime: number | undefined,
  loaded: Readonly<Record<number, string>>,
): Promise<TopicPartition[]> {
  const latest = await topic.offsetsAt(LATEST);
  const earliest = await topic.offsetsAt(EARLIEST);
  const atStartTime = startTime === undefined ? undefined : await topic.offsetsAt(startTime);
  return [...latest].map(([partition, end]) => ({
    partition,
    earliest: earliest.get(partition) as bigint,
    latest: end,
    loaded: loaded[partition] === undefined ? undefined : BigInt(loaded[partition]),
    atStartTime: atStartTime?.get(partition),
  }));
}

/** The committed messages of a range, a batch at a time. It moves on only past offsets that a batch accounts for. */
async function* readRange(topic: Topic, name: string, range: OffsetRange): AsyncGenerator<StreamMessage[]> {
  const end = BigInt(range.end);
  let next = BigInt(range.start);
  while (next < end) {
    const { batches, aborted } = await retrying(RETRIES, async () => {
      const { log, aborted } = await topic.fetch(range.partition, next);
      const batches = wholeBatches(name, log, end);
      if (batches.length === 0) throw new TransientError(`${name}: the broker sends nothing from offset ${next}`);
      return { batches, aborted };
    });
    const isCommitted = transactionFilter(aborted);
    for (const bytes of batches) {
      const batch = await readBatch(name, bytes);
      if (isCommitted(batch)) yield batch.messages.filter(({ offset }) => offset >= next && offset < end);
      next = batch.lastOffset + 1n;
    }
  }
}

/** To be called with each batch of one reply, in order. A marker that ends a transaction is no message. */
function transactionFilter(aborted: Fetched['aborted']): (batch: RecordBatch) => boolean {
  const ahead = aborted.toSorted((a, b) => Number(b.firstOffset - a.firstOffset));
  const aborting = new Set<bigint>();
  return (batch) => {
    for (let first = ahead.at(-1); first && first.firstOffset <= batch.lastOffset; first = ahead.at(-1)) {
      aborting.add(first.producerId);
      ahead.pop();
    }
    if (!batch.isControl) return !(batch.inTransaction && aborting.has(batch.producerId));
    if (batch.messages[0]?.key?.readInt16BE(2) === ABORT_MARKER) aborting.delete(batch.producerId);
    return false;
  };
}
