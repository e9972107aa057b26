import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Admin, Producer, stringSerializers } from '@platformatic/kafka';
import { afterAll, beforeAll, describe, expect, it, vi } from 'vitest';
import { configOf, schemaOf } from '../formats/support.ts';
import { connect, failureOf } from '../sources/support.ts';
import { feed, TAG } from '../steps/feeds/support.ts';
import { runCli } from '../support/cli.ts';
import { scratchFolder } from '../support/jobs.ts';
import { sandboxWith } from '../support/sandbox.ts';
import { startBroker } from './kafka/broker.ts';

let broker: Awaited<ReturnType<typeof startBroker>>;
let admin: Admin;
let producer: Producer<string, string, string, string>;

beforeAll(async () => {
  broker = await startBroker();
  const client = { clientId: 'test', bootstrapBrokers: [broker.plain], retries: 50, retryDelay: 100 };
  admin = new Admin(client);
  producer = new Producer({ ...client, serializers: stringSerializers });
}, 180_000);

afterAll(async () => {
  await Promise.all([admin?.close(), producer?.close()]);
  await broker?.stop();
});

const reader = (topic, keys) => connect({ kafka: { brokers: broker.plain, topic, ...keys } });

/** A new topic with these values in each partition. A message's time is its offset, in seconds. */
async function topicOf(topic, partitions, configs = []) {
  await admin.createTopics({ topics: [topic], partitions: partitions.length, replicas: 1, configs });
  await vi.waitFor(async () => (await reader(topic)).list(), 10_000);
  // One request for each: a retry for a partition with no leader yet would repeat the others' messages.
  for (const [partition, values] of partitions.entries()) {
    const messages = values.map((value, offset) => ({
      topic,
      partition,
      value,
      timestamp: BigInt(1000 * (offset + 1)),
    }));
    if (messages.length > 0) await producer.send({ messages });
  }
  return topic;
}

async function messagesOf(connector, objects) {
  const messages = [];
  for (const object of objects ?? (await connector.list())) {
    for await (const message of connector.messages(object)) messages.push(message);
  }
  return messages;
}

const valuesOf = async (...args) => (await messagesOf(...args)).map(({ value }) => value && String(value));

describe('Kafka', () => {
  it.each(['none', 'gzip', 'snappy', 'lz4', 'zstd'])("reads what Kafka's producer wrote with %s", async (codec) => {
    const messages = await messagesOf(await reader(codec));
    expect(messages.map(({ offset, timestamp, key, value }) => `${offset} ${timestamp} ${key} ${value}`)).toEqual(
      Array.from({ length: 3000 }, (_, i) => `${i} ${1_700_000_000_000 - i} k${i} ${`é${i}`.repeat(350)}`),
    );
  });

  it('starts and stops in the middle of a compressed batch', async () => {
    const connector = await reader('zstd', { maxMessages: 3 });
    const messages = await messagesOf(connector, await connector.list({ loadedOffsets: { 0: '7' } }));
    expect(messages.map(({ offset }) => offset)).toEqual([7n, 8n, 9n]);
  });

  it('freezes its ranges, goes on from the loaded offsets, and joins no group', async () => {
    const topic = await topicOf('frozen', [['a', 'b'], [], ['c']]);
    const connector = await reader(topic);
    const objects = await connector.list();
    await producer.send({ messages: [{ topic, partition: 0, value: 'late' }] });
    expect(objects.map(({ name }) => name)).toEqual(['kafka://frozen/0/0-2', 'kafka://frozen/2/0-1']);
    expect(await valuesOf(connector, objects)).toEqual(['a', 'b', 'c']);
    expect(await valuesOf(connector, await connector.list({ loadedOffsets: { 0: '2', 2: '1' } }))).toEqual(['late']);
    expect(await connector.list({ loadedOffsets: { 0: '3', 2: '1' } })).toEqual([]);
    expect((await admin.listGroups()).size).toBe(0);
  });

  it('begins at the start time', async () => {
    const topic = await topicOf('timed', [['a', 'b', 'c'], ['d']]);
    expect(await valuesOf(await reader(topic, { startTime: '1970-01-01T00:00:02Z' }))).toEqual(['b', 'c']);
  });

  it.each([1, 2, 100])('gives only committed messages, %i offsets at a time', async (maxMessages) => {
    const connector = await reader('transactions', { maxMessages });
    const values = [];
    for (let objects = await connector.list(); objects.length > 0; ) {
      values.push(...(await valuesOf(connector, objects)));
      objects = await connector.list({ loadedOffsets: { 0: objects[0].offsets.end } });
    }
    expect(values).toEqual(['committed 1', 'committed 2', 'committed 3']);
  });

  it('steps over what compaction removed, and gives or skips tombstones', async () => {
    const connector = await reader('compacted');
    await vi.waitFor(async () => expect(await valuesOf(connector)).toEqual(['first', 'new', null]), 30_000);
    const capped = await reader('compacted', { maxMessages: 10 });
    expect(await valuesOf(capped, await capped.list({ loadedOffsets: { 0: '50' } }))).toEqual([]);
    expect(await valuesOf(await reader('compacted', { tombstones: 'skip' }))).toEqual(['first', 'new']);
  });

  it('says when messages were deleted before they were loaded', async () => {
    const topic = await topicOf('expiring', [['a', 'b', 'c', 'd']]);
    const connector = await reader(topic);
    const objects = await connector.list();
    await admin.deleteRecords({ topics: [{ name: topic, partitions: [{ partition: 0, offset: 3n }] }] });
    expect((await failureOf(messagesOf(connector, objects))).name).toBe('SourceChangedError');
    const loadedOffsets = { 0: '1' };
    await expect(connector.list({ loadedOffsets })).rejects.toThrow('offsets 1 to 2 of partition 0 were deleted');
    const lenient = await reader(topic, { lostOffsets: 'skip' });
    expect(await valuesOf(lenient, await lenient.list({ loadedOffsets }))).toEqual(['d']);
  });

  it("gives the broker's time, in a topic that keeps that", async () => {
    const before = Date.now();
    const topic = await topicOf('stamped', [['a']], [{ name: 'message.timestamp.type', value: 'LogAppendTime' }]);
    expect((await messagesOf(await reader(topic)))[0].timestamp).toBeGreaterThanOrEqual(before);
  });

  it("refuses a batch that was damaged on the broker's disk", async () => {
    const topic = await topicOf('damaged', [['amount=100']]);
    const segment = join(broker.logs, `${topic}-0`, `${'0'.repeat(20)}.log`);
    writeFileSync(segment, readFileSync(segment, 'latin1').replace('=100', '=900'), { encoding: 'latin1', flag: 'r+' });
    await expect(valuesOf(await reader(topic))).rejects.toThrow('the batch at offset 0 fails its CRC check');
  });

  it('refuses a topic that does not exist, and does not create it', async () => {
    await expect((await reader('misspelt')).list()).rejects.toThrow('kafka://misspelt: there is no such topic');
    expect(await admin.listTopics()).not.toContain('misspelt');
  });

  describe('with SASL over TLS', () => {
    const secure = (sasl, ssl = { caPath: broker.caPath }) =>
      reader('none', {
        brokers: broker.secure,
        maxMessages: 2,
        ssl,
        sasl: { user: 'reader', password: 'open-sesame', ...sasl },
      });

    it.each(['PLAIN', 'SCRAM-SHA-512'])('logs in by %s, and only with the right password', async (mechanism) => {
      expect(await messagesOf(await secure({ mechanism }))).toHaveLength(2);
      const error = await failureOf((await secure({ mechanism, password: 'hunter2' })).list());
      expect([error.name, error.message]).toEqual(['ConfigError', expect.stringContaining('refused the login')]);
      expect(error.message).not.toContain('hunter2');
    });

    it('refuses a certificate that it cannot trust', async () => {
      await expect((await secure({}, { enable: true })).list()).rejects.toThrow(/TLS failed.*check caPath/);
    });

    it('suggests TLS to a client that has none', async () => {
      await expect((await secure({}, { enable: false })).list()).rejects.toThrow('need ssl or sasl');
    });
  });
});

describe('a job', () => {
  it('runs from the built command, over TLS', async () => {
    const topic = await topicOf('built', [['{"id":"1","name":"Zoë"}']]);
    const sasl = { mechanism: 'scram-sha-512', user: 'reader', password: 'open-sesame' };
    const kafka = { brokers: broker.secure, topic, sasl, ssl: { caPath: broker.caPath } };
    const sandbox = await sandboxWith(schemaOf('name string'));
    const cwd = scratchFolder({ 'import.yaml': configOf({ kafka }) });
    const flags = ['--config', 'import.yaml', '--address', sandbox.address];
    expect(await runCli(['run', ...flags], { cwd, env: { NEBULA_PASSWORD: 'nebula' } })).toMatchObject({ code: 0 });
    expect(sandbox.dump().s.vertices).toMatchObject([{ id: '1', props: { name: 'Zoë' } }]);
  });

  it('loads each message once, reports a bad one, and moves its offsets only when it has succeeded', async () => {
    const topic = await topicOf('people', [['{"id":"a","v":1}', '{"id":"b","v":"x"}'], ['{"id":"c","v":3}']]);
    const source = {
      kafka: { brokers: broker.plain, topic },
      tags: [TAG],
      time: { property: 'seen', type: 'provided' },
    };
    const { run } = await feed({ sources: [source] });
    const onHost = ({ ledger }) => {
      const { put } = ledger;
      ledger.put = (group, ...rest) =>
        group.startsWith('memory/') && rest[0].startsWith('offsets/')
          ? Promise.reject(new Error('crash'))
          : put(group, ...rest);
    };
    expect(await run({ onHost })).toMatchObject({ report: { status: 'failed' }, keys: ['t a', 't c'] });
    const { report, stored, reasons, read } = await run();
    expect([report.rows.read, stored['t c'], reasons]).toEqual([
      3,
      { v: '3', seen: '1' },
      [expect.stringContaining('1: t.v')],
    ]);
    expect(JSON.parse(read(report.files[0].failData[0]))).toEqual({
      '@time': '1970-01-01T00:00:02.000Z',
      id: 'b',
      v: 'x',
    });
    expect((await run()).report.rows.read).toBe(0);
    await producer.send({ messages: [{ topic, partition: 1, value: '{"id":"a","v":5}' }] });
    expect(await run()).toMatchObject({ report: { rows: { read: 1 } }, stored: { 't a': { v: '5' } } });
  });
});
