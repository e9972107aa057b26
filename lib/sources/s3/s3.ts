import type { Readable } from 'node:stream';
import {
  GetObjectCommand,
  HeadObjectCommand,
  ListObjectsV2Command,
  S3Client,
  type S3ClientConfig,
  type S3ServiceException,
} from '@aws-sdk/client-s3';
import { ConfigError, SourceChangedError } from '../../base/errors.ts';
import type { ByteRange } from '../../base/object-store.ts';
import { printable } from '../../base/quote.ts';
import type { Origin } from '../../config/model.ts';
import type { Connector, RemoteObject, SecretReader } from '../connector.ts';
import { type Bucket, bucketConnector, type StoredObject } from '../shared/bucket.ts';
import { proxyAgentFor } from '../shared/proxy.ts';
import { causeOf, checkRange, rangeHeader, TIMEOUT_MS, TransientError, watched } from '../shared/transfer.ts';
import { decodeKey, likelyRegion } from './conventions.ts';
import type { S3Remote } from './keys.ts';

export async function s3Connector(origin: Origin, remote: S3Remote, secret: SecretReader): Promise<Connector> {
  const region = remote.region ?? likelyRegion();
  const agent = proxyAgentFor(
    new URL(
      remote.endpoint ??
        process.env.AWS_ENDPOINT_URL_S3 ??
        process.env.AWS_ENDPOINT_URL ??
        `https://s3.${region}.amazonaws.com`,
    ),
  );
  const client = new S3Client({
    endpoint: remote.endpoint,
    forcePathStyle: remote.pathStyle,
    region,
    followRegionRedirects: true,
    // Every read is a range, for which there is no checksum, and other stores refuse the header.
    responseChecksumValidation: 'WHEN_REQUIRED',
    requestHandler: {
      connectionTimeout: TIMEOUT_MS,
      requestTimeout: TIMEOUT_MS,
      throwOnRequestTimeout: true,
      httpAgent: agent,
      httpsAgent: agent,
    },
    ...(await loginOf(remote, secret)),
  });
  return bucketConnector(origin, remote, new S3Bucket(client, remote.bucket, origin.path));
}

/** With nothing said, the SDK finds the host's credentials. */
async function loginOf(remote: S3Remote, secret: SecretReader): Promise<S3ClientConfig> {
  if (remote.anonymous) {
    return { credentials: { accessKeyId: '', secretAccessKey: '' }, signer: { sign: async (request) => request } };
  }
  if (!remote.accessKeyId || !remote.accessKeySecret) return {};
  return {
    credentials: {
      accessKeyId: await secret(remote.accessKeyId),
      secretAccessKey: await secret(remote.accessKeySecret),
      sessionToken: remote.token && (await secret(remote.token)),
    },
  };
}

/** A version is an ETag, which listings have and which needs no versioned bucket. */
class S3Bucket implements Bucket {
  readonly #client: S3Client;
  readonly #bucket: string;
  readonly #name: string;

  constructor(client: S3Client, bucket: string, name: string) {
    this.#client = client;
    this.#bucket = bucket;
    this.#name = name;
  }

  async *list(prefix: string): AsyncGenerator<StoredObject> {
    let token: string | undefined;
    do {
      const request = { Bucket: this.#bucket, Prefix: prefix, ContinuationToken: token, EncodingType: 'url' } as const;
      const page = await this.#client.send(new ListObjectsV2Command(request)).catch((error: unknown) => {
        throw explained(this.#name, error, 's3:ListBucket');
      });
      for (const { Key = '', Size, ETag, LastModified } of page.Contents ?? []) {
        const key = page.EncodingType === 'url' ? decodeKey(Key) : Key;
        yield this.#pin(key, Size, ETag, LastModified);
      }
      token = page.IsTruncated ? page.NextContinuationToken : undefined;
      if (page.IsTruncated && !token) throw new Error(`${this.#name}: the store cut its listing short`);
    } while (token);
  }

  async find(key: string): Promise<StoredObject | undefined> {
    const head = await this.#client
      .send(new HeadObjectCommand({ Bucket: this.#bucket, Key: key }))
      .catch((error: unknown) => {
        if (statusOf(error) !== 404) throw explained(this.#name, error, 's3:GetObject');
      });
    return head ? this.#pin(key, head.ContentLength, head.ETag, head.LastModified) : undefined;
  }

  async *get({ name, key, version = '' }: RemoteObject, range: ByteRange): AsyncGenerator<Buffer> {
    const request = { Bucket: this.#bucket, Key: key, IfMatch: version, Range: rangeHeader(range) };
    const reply = await this.#client.send(new GetObjectCommand(request)).catch((error: unknown) => {
      const hasChanged = [404, 412, 416].includes(statusOf(error));
      throw hasChanged ? new SourceChangedError(name) : explained(name, error, 's3:GetObject');
    });
    const body = reply.Body as Readable;
    try {
      // Not every store heeds If-Match, or quotes its ETags alike everywhere.
      if (reply.ETag?.replaceAll('"', '') !== version.replaceAll('"', '')) throw new SourceChangedError(name);
      checkRange(name, range, reply.ContentRange);
      yield* watched(name, body, TIMEOUT_MS);
    } finally {
      body.destroy();
    }
  }

  #pin(key: string, size: number | undefined, version: string | undefined, modified: Date | undefined): StoredObject {
    if (size === undefined || (size > 0 && !version)) {
      throw new ConfigError([`${this.#name}: the store gives no size or no ETag; check that the endpoint speaks S3`]);
    }
    return { key, size, version: version ?? '', modifiedAt: modified?.getTime() };
  }
}

function statusOf(error: unknown): number {
  return (error as S3ServiceException).$metadata?.httpStatusCode ?? 0;
}

/** Only the error's code is shown, as its message may repeat the key or the token. */
function explained(name: string, error: unknown, permission: string): Error {
  const code = printable((error as Error).name);
  const status = statusOf(error);
  const refusal = (text: string): Error => new ConfigError([`${name}: ${text}`]);
  if (code === 'CredentialsProviderError') {
    return refusal('there are no AWS credentials; give accessKeyID and accessKeySecret, or set withoutAuthentication');
  }
  if (status === 0) return new TransientError(`${name}: no answer from the store (${causeOf(error)})`);
  const answer = `the store answered ${status}${/^Unknown|^\d/.test(code) ? '' : ` ${code}`}`;
  if (status >= 500 || status === 429 || code === 'RequestTimeout') return new TransientError(`${name}: ${answer}`);
  if (code === 'InvalidObjectState') return refusal('this object is archived; restore it first');
  if (status === 403) return refusal(`${answer}; check the path and the credentials, which need ${permission}`);
  return refusal(`${answer}; check the bucket, its region, the endpoint and the credentials`);
}
