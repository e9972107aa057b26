import { isIP } from 'node:net';
import {
  AuthenticationError,
  type Broker,
  Connection,
  type ConnectionOptions,
  createAPI,
  fetchV12,
  listOffsetsV5,
  metadataV9,
  ProtocolError,
  parseBroker,
  type Reader,
  type SASLMechanismValue,
} from '@platformatic/kafka';
import { ConfigError, SourceChangedError } from '../../base/errors.ts';
import { MIB } from '../../base/units.ts';
import type { SecretReader } from '../connector.ts';
import { tlsOptions } from '../shared/tls.ts';
import { TIMEOUT_MS, TransientError } from '../shared/transfer.ts';
import type { KafkaRemote } from './keys.ts';

/** In place of a time, these ask for a partition's ends. The latest stops before any open transaction. */
export const EARLIEST = -2;
export const LATEST = -1;

const READ_COMMITTED = 1;
/** In place of a replica's id or an epoch. */
const NONE = -1;
const FETCH_BYTES = 4 * MIB;
const FETCH_WAIT_MS = 5000;
const CONNECT_TIMEOUT_MS = 10_000;

export interface Fetched {
  /** Record batches as the broker's log has them. The last may be cut short. */
  readonly log: Buffer;
  readonly aborted: readonly { readonly producerId: bigint; readonly firstOffset: bigint }[];
}

const fetchLog = createAPI<fetchV12.FetchRequest, Fetched>(
  fetchV12.api.key,
  fetchV12.api.version,
  fetchV12.createRequest,
  (_correlation, _key, _version, reply) => readFetchReply(reply),
);

/** Connections to a topic's brokers. It joins no group, commits nothing and creates no topic. */
export class Topic {
  readonly #name: string;
  readonly #remote: KafkaRemote;
  readonly #options: ConnectionOptions;
  readonly #connections = new Map<string, Connection>();
  /** By partition. One that is between leaders has none. */
  #leaders?: ReadonlyMap<number, Broker | undefined>;

  static async of(name: string, remote: KafkaRemote, secret: SecretReader): Promise<Topic> {
    const { sasl, tls } = remote;
    return new Topic(name, remote, {
      sasl: sasl && {
        mechanism: sasl.mechanism.toUpperCase() as SASLMechanismValue,
        username: await secret(sasl.user),
        password: await secret(sasl.password),
      },
      tls: tls && (await tlsOptions(tls, secret)),
      connectTimeout: CONNECT_TIMEOUT_MS,
      requestTimeout: TIMEOUT_MS,
    });
  }

  private constructor(name: string, remote: KafkaRemote, options: ConnectionOptions) {
    this.#name = name;
    this.#remote = remote;
    this.#options = options;
  }

  /** By partition, the first offset at or after a time, or -1 if there is none. */
  offsetsAt(time: number): Promise<Map<number, bigint>> {
    return this.#withLeaders(async (leaders) => {
      const offsets = new Map<number, bigint>();
      for (const leader of new Set(leaders.values())) {
        const partitions = [...leaders.keys()]
          .filter((partition) => leaders.get(partition) === leader)
          .map((partitionIndex) => ({ partitionIndex, currentLeaderEpoch: NONE, timestamp: BigInt(time) }));
        const asked = [{ name: this.#remote.topic, partitions }];
        const { topics } = await listOffsetsV5.api.async(await this.#connect(leader), NONE, READ_COMMITTED, asked);
        for (const { partitionIndex, offset } of topics[0].partitions) offsets.set(partitionIndex, offset);
      }
      return offsets;
    });
  }

  fetch(partition: number, fetchOffset: bigint): Promise<Fetched> {
    return this.#withLeaders(async (leaders) => {
      const epochs = { currentLeaderEpoch: NONE, lastFetchedEpoch: NONE };
      const partitions = [{ partition, fetchOffset, partitionMaxBytes: FETCH_BYTES, ...epochs }];
      const topics = [{ topicId: this.#remote.topic, partitions }];
      const leader = await this.#connect(leaders.get(partition));
      return fetchLog.async(leader, FETCH_WAIT_MS, 1, FETCH_BYTES, READ_COMMITTED, 0, NONE, topics, [], '');
    });
  }

  close(): void {
    for (const connection of this.#connections.values()) {
      connection.close(() => undefined);
      // After a refused login, the client leaves it to the broker to hang up.
      connection.socket?.destroy();
    }
    this.#connections.clear();
    this.#leaders = undefined;
  }

  /** After a fault the next call starts afresh, and so finds a partition's new leader. */
  async #withLeaders<T>(call: (leaders: ReadonlyMap<number, Broker | undefined>) => Promise<T>): Promise<T> {
    try {
      this.#leaders ??= await this.#findLeaders();
      return await call(this.#leaders);
    } catch (error) {
      this.close();
      throw explained(this.#name, error as KafkaError);
    }
  }

  /** From the first of the config's brokers that answers. */
  async #findLeaders(): Promise<Map<number, Broker | undefined>> {
    const faults: unknown[] = [];
    for (const address of this.#remote.brokers) {
      try {
        const connection = await this.#connect(parseBroker(address));
        const { brokers, topics } = await metadataV9.api.async(connection, [this.#remote.topic], false, false);
        const brokerOf = (id: number): Broker | undefined => brokers.find(({ nodeId }) => nodeId === id);
        return new Map(
          topics[0].partitions.map(({ partitionIndex, leaderId }) => [partitionIndex, brokerOf(leaderId)]),
        );
      } catch (error) {
        faults.push(error);
      }
    }
    throw new AggregateError(faults);
  }

  async #connect(broker: Broker | undefined): Promise<Connection> {
    if (!broker) throw new TransientError('a partition has no leader');
    const { host, port } = broker;
    const open = this.#connections.get(`${host}:${port}`);
    if (open) return open;
    const connection = new Connection('graphdrop', { ...this.#options, tlsServerName: !isIP(host) });
    this.#connections.set(`${host}:${port}`, connection);
    // A fault also fails the request that it meets.
    connection.on('error', () => undefined);
    await connection.connect(host, port);
    return connection;
  }
}

/** Version 12 of the reply, for one partition, with its batches left as bytes. */
function readFetchReply(reply: Reader): Fetched {
  const checkErrorCode = (): void => {
    const code = reply.readInt16();
    if (code !== 0) throw new ProtocolError(code);
  };
  const throttleMs = reply.readInt32();
  checkErrorCode();
  reply.skip(4); // The session.
  if (reply.readUnsignedVarInt() <= 1)
    throw new TransientError('the broker holds reads back to keep a quota', throttleMs);
  reply.readString();
  reply.skip(5); // The count of partitions, and this one's number.
  checkErrorCode();
  reply.skip(24); // The high watermark, and the last stable and first offsets.
  const aborted = reply.readArray(() => ({ producerId: reply.readInt64(), firstOffset: reply.readInt64() }));
  reply.skip(4); // The replica to read from.
  return { aborted, log: reply.readBytes() };
}

type KafkaError = Error & { readonly apiId?: string; readonly cause?: KafkaError; readonly errors?: KafkaError[] };

/** An error and all that led to it, outermost first. */
function causesOf(error: KafkaError): KafkaError[] {
  return [error, ...(error.errors ?? (error.cause ? [error.cause] : [])).flatMap(causesOf)];
}

function explained(name: string, error: KafkaError): Error {
  if (error instanceof TransientError) return new TransientError(`${name}: ${error.message}`, error.waitMs);
  const causes = causesOf(error);
  const has = (id: string): boolean => causes.some(({ apiId }) => apiId === id);
  const refusal = (text: string): Error => new ConfigError([`${name}: ${text}`]);
  if (has('OFFSET_OUT_OF_RANGE')) return new SourceChangedError(name);
  if (has('UNKNOWN_TOPIC_OR_PARTITION')) return refusal('there is no such topic');
  if (has('TOPIC_AUTHORIZATION_FAILED')) return refusal('this user may not read the topic; grant it Read');
  const isLost = causes.some(({ message }) => /^Connection (closed|error)|timed out/.test(message));
  if (!isLost && causes.some((cause) => cause instanceof AuthenticationError)) {
    return refusal('the broker refused the login; check the mechanism, user and password under sasl');
  }
  const distrust = causes.find(({ message }) => /certificate/i.test(message));
  if (distrust) return refusal(`TLS failed (${distrust.message}); check caPath, certPath and keyPath`);
  const { message, apiId } = causes.at(-1) as KafkaError;
  const advice = apiId ? '' : '; check the brokers, that they run Kafka 2.7 or later, and if they need ssl or sasl';
  return new TransientError(`${name}: ${message}${advice}`);
}
