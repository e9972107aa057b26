import { once } from 'node:events';
import { createServer } from 'node:net';
import { createRecordsBatch, Reader, Writer } from '@platformatic/kafka';

const [FETCH, LIST_OFFSETS, METADATA, API_VERSIONS] = [1, 2, 3, 18];
/** What it offers to a client that asks, as that of 0.1.0 does. Today's does not ask, and sends later versions. */
const VERSIONS = { [FETCH]: 10, [LIST_OFFSETS]: 2, [METADATA]: 1, [API_VERSIONS]: 2 };
const EARLIEST = -2n;

/**
 * A broker with one topic, which speaks just enough of Kafka's protocol to be read. `partitions` has the values of
 * each partition's messages. The connector itself is tested against Apache Kafka, in test/interop.
 */
export async function startTopic(topic, partitions) {
  /** The later versions of Metadata and Fetch are "flexible": their lengths are varints, and they have tagged fields. */
  function answer(key, request, reply, isLater, isFlexible) {
    const list = (items, write) => reply.appendArray(items, (_, item, at) => write(item, at), isFlexible, isFlexible);
    const text = (value) => reply.appendString(value, isFlexible);
    const ofTopic = (items, write) => list([topic], () => text(topic) && list(items, write));
    const ids = (items) => reply.appendArray(items, (_, id) => reply.appendInt32(id), isFlexible, false);
    if (key === API_VERSIONS) {
      reply.appendInt16(0);
      list(Object.entries(VERSIONS), ([api, only]) =>
        reply.appendInt16(Number(api)).appendInt16(only).appendInt16(only),
      );
      reply.appendInt32(0);
    } else if (key === METADATA) {
      if (isLater) reply.appendInt32(0);
      list([1], (id) => reply.appendInt32(id).appendString('127.0.0.1', isFlexible).appendInt32(port) && text(null));
      if (isLater) text('cluster');
      reply.appendInt32(1);
      list([topic], () => {
        reply.appendInt16(0).appendString(topic, isFlexible).appendBoolean(false);
        list(partitions, (_, at) => {
          reply.appendInt16(0).appendInt32(at).appendInt32(1);
          if (isLater) reply.appendInt32(0);
          for (const replicas of isLater ? [[1], [1], []] : [[1], [1]]) ids(replicas);
        });
        if (isLater) reply.appendInt32(0);
      });
      if (isLater) reply.appendInt32(0);
    } else if (key === LIST_OFFSETS) {
      request.skip(9).readString(false); // The replica, the isolation level, the count of topics and the topic.
      const asked = request.readArray(
        () => [request.readInt32(), request.skip(isLater ? 4 : 0).readInt64()],
        false,
        false,
      );
      reply.appendInt32(0);
      ofTopic(asked, ([partition, time]) => {
        const offset = time === EARLIEST ? 0 : partitions[partition].length;
        reply.appendInt32(partition).appendInt16(0).appendInt64(-1n).appendInt64(BigInt(offset));
        if (isLater) reply.appendInt32(0);
      });
    } else {
      const countBytes = isFlexible ? 1 : 4;
      request.skip(25 + countBytes).readString(isFlexible); // The replica, limits, isolation level, session and topic.
      const partition = request.skip(countBytes).readInt32();
      const messages = partitions[partition].map((value) => ({ value: Buffer.from(value), timestamp: 1000n }));
      const end = BigInt(messages.length);
      reply.appendInt32(0).appendInt16(0).appendInt32(0);
      ofTopic([partition], () => {
        reply.appendInt32(partition).appendInt16(0).appendInt64(end).appendInt64(end).appendInt64(0n);
        ids([]);
        if (isLater) reply.appendInt32(-1);
        reply.appendBytes(createRecordsBatch(messages).buffer, isFlexible);
      });
    }
  }

  const serve = async (socket) => {
    let unread = Buffer.alloc(0);
    for await (const bytes of socket) {
      unread = Buffer.concat([unread, bytes]);
      while (unread.length >= 4 && unread.length >= 4 + unread.readInt32BE()) {
        const request = Reader.from(unread.subarray(4));
        unread = unread.subarray(4 + unread.readInt32BE());
        const [key, version, id] = [request.readInt16(), request.readInt16(), request.readInt32()];
        const isLater = version > VERSIONS[key];
        const isFlexible = isLater && key !== LIST_OFFSETS;
        request.readString(false);
        request.skip(isFlexible ? 1 : 0);
        const reply = Writer.create().appendInt32(id);
        if (isFlexible) reply.appendTaggedFields();
        answer(key, request, reply, isLater, isFlexible);
        if (isFlexible) reply.appendTaggedFields();
        socket.write(reply.prependLength().buffer);
      }
    }
  };
  const server = createServer((socket) => serve(socket).catch(() => socket.destroy()));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address();
  return { address: `127.0.0.1:${port}`, close: () => void server.close() };
}
