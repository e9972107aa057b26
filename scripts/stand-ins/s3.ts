import { createHash, randomUUID } from 'node:crypto';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { Bucket, type StoredVersion } from './bucket.ts';
import type { Clock } from './clock.ts';
import { type Authorize, type Service, ServiceError } from './http.ts';

const MIN_PART_BYTES = 5 * 1024 * 1024;

interface Reply {
  readonly status?: number;
  readonly headers?: Readonly<Record<string, string>>;
  readonly body?: Buffer | string;
}

/** The S3 calls that graphdrop makes, addressed by path. It refuses any other. */
export class S3StandIn implements Service {
  /** The most entries in a page of a listing. */
  pageSize = 1000;
  readonly openUploads = new Map<string, { beganAt: number; parts: Map<number, Buffer> }>();
  readonly #buckets = new Map<string, Bucket>();
  readonly #clock: Clock;

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  createBucket(name: string, versioned: boolean): Bucket {
    this.#buckets.set(name, new Bucket(name, versioned, this.#clock));
    return this.bucket(name);
  }

  bucket(name: string): Bucket {
    const bucket = this.#buckets.get(name);
    if (!bucket) throw new ServiceError(404, 'NoSuchBucket', `no bucket is named ${name}`);
    return bucket;
  }

  async serve(request: IncomingMessage, response: ServerResponse, authorize: Authorize): Promise<void> {
    const { status = 200, headers, body = '' } = this.#answer(request, await buffer(request), authorize);
    response.writeHead(status, { ...headers, 'content-length': Buffer.byteLength(body) }).end(body);
  }

  #answer(request: IncomingMessage, body: Buffer, authorize: Authorize): Reply {
    // Not by `URL`, which would resolve the `..` that a key may hold.
    const [path, search] = (request.url as string).split('?');
    const [, name, ...segments] = path.split('/').map(decodeURIComponent);
    const query = new URLSearchParams(search);
    const bucket = this.bucket(name);
    const key = segments.join('/');
    const arn = `arn:aws:s3:::${name}`;
    const { method, headers } = request;
    if (method === 'GET' && query.has('versions')) {
      authorize('s3:ListBucketVersions', arn);
      return { body: listVersions(bucket, query, this.pageSize) };
    }
    if (method === 'GET' && key) {
      authorize(query.has('versionId') ? 's3:GetObjectVersion' : 's3:GetObject', `${arn}/${key}`);
      return ranged(bucket.get(key, query.get('versionId') ?? undefined), headers.range);
    }
    const isChunked = headers['content-encoding']?.includes('aws-chunked');
    if (key && !isChunked && (query.has('uploads') || query.has('uploadId'))) {
      authorize(method === 'DELETE' ? 's3:AbortMultipartUpload' : 's3:PutObject', `${arn}/${key}`);
      return this.#multipart(bucket, key, method as string, query, body);
    }
    if (method === 'PUT' && key && !isChunked) {
      authorize('s3:PutObject', `${arn}/${key}`);
      return { headers: { etag: etagOf(body), 'x-amz-version-id': bucket.put(key, body).version } };
    }
    throw new ServiceError(501, 'NotImplemented', `no stand-in for ${method} ${request.url}`);
  }

  #multipart(bucket: Bucket, key: string, method: string, query: URLSearchParams, body: Buffer): Reply {
    if (query.has('uploads')) {
      const UploadId = randomUUID();
      this.openUploads.set(UploadId, { beganAt: this.#clock.now(), parts: new Map() });
      return { body: element('InitiateMultipartUploadResult', fields({ UploadId })) };
    }
    const id = query.get('uploadId') as string;
    const upload = this.openUploads.get(id);
    if (!upload) throw new ServiceError(404, 'NoSuchUpload');
    if (method === 'PUT') {
      upload.parts.set(Number(query.get('partNumber')), body);
      return { headers: { etag: etagOf(body) } };
    }
    if (method === 'DELETE') {
      this.openUploads.delete(id);
      return { status: 204 };
    }
    const parts = [...body.toString().matchAll(/<PartNumber>(\d+)</g)].map(([, number]) => {
      const part = upload.parts.get(Number(number));
      if (!part) throw new ServiceError(400, 'InvalidPart');
      return part;
    });
    if (parts.slice(0, -1).some((part) => part.length < MIN_PART_BYTES)) throw new ServiceError(400, 'EntityTooSmall');
    this.openUploads.delete(id);
    bucket.put(key, Buffer.concat(parts), upload.beganAt);
    return { body: element('CompleteMultipartUploadResult', fields({ Key: key })) };
  }
}

/** The body of the message that S3 sends to a queue for a new object. */
export function notificationOf(bucket: Bucket, { key, version, body }: StoredVersion): string {
  const object = { key: formEncoded(key), size: body?.length, versionId: bucket.versioned ? version : undefined };
  return JSON.stringify({
    Records: [{ eventSource: 'aws:s3', eventName: 'ObjectCreated:Put', s3: { bucket: { name: bucket.name }, object } }],
  });
}

export function errorDocument({ code, message }: ServiceError): string {
  return element('Error', fields({ Code: code, Message: message }));
}

function ranged(body: Buffer, range: string | undefined): Reply {
  const [start, last] =
    range
      ?.match(/^bytes=(\d+)-(\d+)$/)
      ?.slice(1)
      .map(Number) ?? [];
  // Like S3, this ignores a range that makes no sense.
  if (start === undefined || last < start) return { body };
  if (start >= body.length) throw new ServiceError(416, 'InvalidRange');
  const part = body.subarray(start, last + 1);
  const headers = { 'content-range': `bytes ${start}-${start + part.length - 1}/${body.length}` };
  return { status: 206, headers, body: part };
}

function listVersions(bucket: Bucket, query: URLSearchParams, pageSize: number): string {
  const spell = query.get('encoding-type') === 'url' ? formEncoded : String;
  const all = bucket.versions(query.get('prefix') ?? '');
  const [markerKey, markerVersion] = [query.get('key-marker'), query.get('version-id-marker')];
  const start = all.findIndex(({ key, version }) => key === markerKey && version === markerVersion) + 1;
  if (markerKey !== null && start === 0) throw new ServiceError(400, 'InvalidArgument', 'the marker names no version');
  const page = all.slice(start, start + pageSize);
  const last = start + pageSize < all.length ? page.at(-1) : undefined;
  const entries = page.map(({ key, version, body, modifiedAt, isLatest }) =>
    element(
      body ? 'Version' : 'DeleteMarker',
      fields({
        Key: spell(key),
        VersionId: version,
        IsLatest: isLatest,
        LastModified: new Date(modifiedAt).toISOString(),
        Size: body?.length,
      }),
    ),
  );
  const paging = { IsTruncated: !!last, NextKeyMarker: last && spell(last.key), NextVersionIdMarker: last?.version };
  return element('ListVersionsResult', fields(paging) + entries.join(''));
}

function formEncoded(key: string): string {
  return encodeURIComponent(key).replaceAll('%20', '+').replaceAll('%2F', '/');
}

function etagOf(body: Buffer): string {
  return `"${createHash('md5').update(body).digest('hex')}"`;
}

function element(name: string, content: string): string {
  return `<${name}>${content}</${name}>`;
}

function fields(values: Readonly<Record<string, unknown>>): string {
  return Object.entries(values)
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => element(name, String(value).replaceAll('&', '&amp;').replaceAll('<', '&lt;')))
    .join('');
}
