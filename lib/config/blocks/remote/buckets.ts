import { z } from 'zod';
import { flag, text } from '../../key-types.ts';
import type { BucketPath } from '../../model.ts';
import { googleKeys, toGoogleLogin } from './google.ts';
import { endpoint, type Location, type SourcePlace } from './place.ts';

const objectKeys = z.object({
  bucket: text.optional().describe('The bucket, unless the path names it.'),
  key: text.optional().describe('A key, a wildcard, or a prefix that ends in a slash.'),
});

export const s3Keys = z.object({
  ...objectKeys.shape,
  endpoint: endpoint.optional().describe("The store's address, if it is not Amazon S3."),
  region: text.optional().describe("The bucket's region."),
  accessKeyID: text.optional().describe("An access key. By default the host's AWS credentials."),
  accessKeySecret: text.optional().describe("That key's secret."),
  token: text.optional().describe('The session token of a temporary key.'),
  withoutAuthentication: googleKeys.shape.withoutAuthentication,
  pathStyle: flag.optional().describe('Name the bucket in the path, not the host. By default with an s3 endpoint.'),
});

export const gcsKeys = z.object({ ...objectKeys.shape, ...googleKeys.shape });

interface BucketKeys {
  readonly path?: string;
  readonly s3?: z.output<typeof s3Keys>;
  readonly oss?: z.output<typeof s3Keys>;
  readonly gcs?: z.output<typeof gcsKeys>;
}

export function toS3(source: BucketKeys, kind: 's3' | 'oss', place: SourcePlace): Location {
  const keys = source[kind] ?? s3Keys.parse({});
  const at = toBucketPath(source, kind, place);
  const { accessKeyID, accessKeySecret, withoutAuthentication } = keys;
  if (!accessKeyID !== !accessKeySecret || (keys.token && !accessKeyID)) {
    place.refuse(keys, 'accessKeyID', 'accessKeyID and accessKeySecret go together; give both');
  }
  if (accessKeyID && withoutAuthentication) {
    place.refuse(keys, 'withoutAuthentication', 'give either an access key or withoutAuthentication');
  }
  if (kind === 'oss' && !at.endpoint) {
    place.refuse(source, kind, 'an oss source needs its endpoint, such as https://oss-cn-hangzhou.aliyuncs.com');
  }
  const ossRegion = /\/\/(?:s3\.)?oss-([a-z\d-]+?)(?:-internal)?\.aliyuncs\./.exec(at.endpoint ?? '')?.[1];
  return {
    path: `${kind}://${at.bucket}/${at.key}`,
    remote: {
      kind: 's3',
      ...at,
      region: keys.region || ossRegion,
      // OSS takes the bucket only in the host name.
      pathStyle: keys.pathStyle ?? (kind === 's3' && at.endpoint !== undefined),
      // The host's AWS credentials mean nothing to OSS.
      anonymous: withoutAuthentication || (kind === 'oss' && !accessKeyID),
      accessKeyId: place.hide('accessKeyID', accessKeyID),
      accessKeySecret: place.hide('accessKeySecret', accessKeySecret),
      token: place.hide('token', keys.token),
    },
  };
}

export function toGcs(source: BucketKeys, place: SourcePlace): Location {
  const at = toBucketPath(source, 'gcs', place);
  return {
    path: `gs://${at.bucket}/${at.key}`,
    remote: { kind: 'gcs', ...at, ...toGoogleLogin(source.gcs ?? gcsKeys.parse({}), place) },
  };
}

/** What follows the bucket in a URL is the key as it is, so `?` is a wildcard and `%` is a percent sign. */
function toBucketPath(source: BucketKeys, kind: 's3' | 'oss' | 'gcs', place: SourcePlace): BucketPath {
  const keys = source[kind];
  const url = /^\s*\w+:\/\/([^/]*)(.*)$/s.exec(source.path ?? '');
  const [bucket = '', key = ''] = url ? url.slice(1) : [keys?.bucket, keys?.key];
  const refuse = (message: string): void => place.refuse(source, url ? 'path' : kind, message);
  if (url && (keys?.bucket || keys?.key)) refuse(`the path names the bucket and key; remove them from ${kind}`);
  else if (!/^[\w.-]+$/.test(bucket)) refuse(`name the bucket, and nothing else there; credentials go under ${kind}`);
  else if (!url && !key) refuse(`${kind} has no key; give a key, a wildcard, or a prefix that ends in /`);
  else if (/[?&](X-(Amz|Goog)-)?(Signature|Credential)=/i.test(key)) refuse('a signed URL must start with https://');
  return { bucket, key: key.replace(/^\/+/, ''), endpoint: keys?.endpoint || undefined };
}
