import { z } from 'zod';
import { oneOf, parsed, text, wholeNumber } from '../../config/key-types.ts';
import type { SecretName } from '../../config/model.ts';
import type { Location, SourceKind, SourcePlace } from '../kind.ts';
import { ownSecret } from '../shared/keys.ts';
import { type Tls, tlsKeys, toTls } from '../shared/tls.ts';

export interface KafkaRemote {
  readonly kind: 'kafka';
  readonly brokers: readonly string[];
  readonly topic: string;
  /** In milliseconds. */
  readonly startTime?: number;
  readonly maxMessages?: number;
  readonly skipsTombstones: boolean;
  readonly skipsLostOffsets: boolean;
  readonly sasl?: {
    readonly mechanism: 'plain' | 'scram-sha-256' | 'scram-sha-512';
    readonly user: SecretName;
    readonly password: SecretName;
  };
  readonly tls?: Tls;
}

function parseBrokers(written: string): string[] | undefined {
  const brokers = written.split(/[\s,]+/).filter(Boolean);
  if (brokers.length === 0 || !brokers.every((broker) => /^[\w.-]+(:\d{1,5})?$/.test(broker))) return undefined;
  return brokers.map((broker) => (broker.includes(':') ? broker : `${broker}:9092`));
}

const isoTime = z.union([
  z.iso.date(),
  z.iso.datetime({ offset: true }),
  z.iso.datetime({ offset: true, precision: -1 }),
]);

function parseTime(written: string): number | undefined {
  const time = written.trim().replace(' ', 'T');
  return isoTime.safeParse(time).success && Date.parse(time) >= 0 ? Date.parse(time) : undefined;
}

const kafkaKeys = z.strictObject({
  brokers: parsed(parseBrokers, 'host:port, or several joined by commas').describe('host:port, joined by commas.'),
  topic: z
    .string()
    .regex(/^[\w.-]{1,249}$/, 'the name of one topic')
    .describe('The topic.'),
  startTime: parsed(parseTime, 'a date, or a time with its zone, such as 2024-03-31T08:00:00Z')
    .optional()
    .describe('Where to begin in a partition of which nothing is loaded. By default its oldest message.'),
  maxMessages: wholeNumber(1).optional().describe('The most messages in one job. By default all that are there.'),
  tombstones: oneOf(['reject', 'skip']).default('reject').describe('What becomes of a message with no value.'),
  lostOffsets: oneOf(['fail', 'skip']).default('fail').describe('What to do if messages expired before loading.'),
  sasl: z
    .strictObject({
      mechanism: oneOf(['plain', 'scram-sha-256', 'scram-sha-512']).default('plain').describe('The SASL mechanism.'),
      user: text.min(1, 'a name').describe('The user to log in as.'),
      password: text.min(1, 'a password').describe("The user's password. Best read from the environment."),
    })
    .optional()
    .describe('The login.'),
  ssl: tlsKeys.optional().describe('TLS.'),
});

type KafkaKeys = z.output<typeof kafkaKeys>;

export const kafka: SourceKind<KafkaKeys, KafkaRemote> = {
  name: 'kafka',
  keys: ownSecret(kafkaKeys.optional().describe('The messages of a Kafka topic.')),
  locate,
  connect: async (...args) => (await import('./kafka.ts')).kafkaConnector(...args),
  isStream: true,
};

function locate(keys: KafkaKeys | undefined, place: SourcePlace): Location<KafkaRemote> {
  if (!keys || place.path) {
    return place.refuseSource('path', 'a Kafka source has no path; give its brokers and topic under kafka');
  }
  const { brokers, topic, startTime, maxMessages, sasl, ssl } = keys;
  return {
    path: `kafka://${topic}`,
    remote: {
      kind: 'kafka',
      brokers,
      topic,
      startTime,
      maxMessages,
      skipsTombstones: keys.tombstones === 'skip',
      skipsLostOffsets: keys.lostOffsets === 'skip',
      sasl: sasl && {
        mechanism: sasl.mechanism,
        user: place.hide('user', sasl.user) as SecretName,
        password: place.hide('password', sasl.password) as SecretName,
      },
      tls: ssl?.enable ? toTls(ssl, place) : undefined,
    },
  };
}
