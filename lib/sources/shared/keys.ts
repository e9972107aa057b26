import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { z } from 'zod';
import { flag, keyTraits, parsed, text } from '../../config/key-types.ts';
import type { SecretName } from '../../config/model.ts';
import type { SourcePlace } from '../kind.ts';

/** A block that graphdrop added, and that holds credentials. */
export function ownSecret<T extends z.ZodType>(schema: T): T {
  keyTraits.add(schema as z.ZodType, { own: true, secret: true });
  return schema;
}

/** With no scheme, it is https. */
export const endpoint: z.ZodType<string, string> = parsed((written) => {
  if (written === '') return '';
  const url = URL.parse(written.includes('://') ? written : `https://${written}`);
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password || url.search) return undefined;
  return url.origin + url.pathname.replace(/\/+$/, '');
}, 'a host, or an http(s) URL with no credentials or query');

export const bearerToken: z.ZodType<string, string> = parsed(
  (written) => /^(?:Bearer +)?([!-~]+)$/i.exec(written.trim())?.[1],
  'one word of ASCII',
);

export const objectKeys = z.object({
  bucket: text.optional().describe('The bucket, unless the path names it.'),
  key: text.optional().describe('A key, a wildcard, or a prefix that ends in a slash.'),
});

export interface BucketPath {
  readonly bucket: string;
  /** A key, a wildcard, or a prefix: empty, or ending in `/`. */
  readonly key: string;
  readonly endpoint?: string;
}

/** What follows the bucket in a URL is the key as it is, so `?` is a wildcard and `%` is a percent sign. */
export function toBucketPath(keys: Partial<BucketPath>, block: string, place: SourcePlace): BucketPath {
  const url = /^\s*\w+:\/\/([^/]*)(.*)$/s.exec(place.path ?? '');
  const [bucket = '', key = ''] = url ? url.slice(1) : [keys.bucket, keys.key];
  const refuse = (message: string): unknown => place.refuseSource(url ? 'path' : block, message);
  if (url && (keys.bucket || keys.key)) refuse(`the path names the bucket and key; remove them from ${block}`);
  else if (!/^[\w.-]+$/.test(bucket)) refuse(`name the bucket, and nothing else there; credentials go under ${block}`);
  else if (!url && !key) refuse(`${block} has no key; give a key, a wildcard, or a prefix that ends in /`);
  else if (/[?&](X-(Amz|Goog)-)?(Signature|Credential)=/i.test(key)) refuse('a signed URL must start with https://');
  return { bucket, key: key.replace(/^\/+/, ''), endpoint: keys.endpoint || undefined };
}

/** nebula-importer looks for these in the current folder, unlike for every other path. */
export function readCredentialFile(
  block: object,
  key: string,
  written: string,
  place: SourcePlace,
): string | undefined {
  const path = written.replace(/^~(?=[/\\])/, homedir);
  return place.readFile(block, key, existsSync(path) ? resolve(path) : path);
}

export const googleKeys = z.object({
  credentialsFile: text.optional().describe("A service account's key file."),
  credentialsJSON: text.optional().describe("That file's content."),
  token: bearerToken.optional().describe('An OAuth access token.'),
  withoutAuthentication: flag.default(false).describe('Send no credentials, for public data.'),
  endpoint: endpoint.optional().describe("Another address than Google's."),
});

export interface GoogleLogin {
  readonly anonymous: boolean;
  /** The JSON of a service account's key, or of a user's login. */
  readonly credentials?: SecretName;
  readonly token?: SecretName;
}

export function toGoogleLogin(keys: z.output<typeof googleKeys>, place: SourcePlace): GoogleLogin {
  const { credentialsFile, credentialsJSON, token, withoutAuthentication } = keys;
  if ([credentialsFile, credentialsJSON, token, withoutAuthentication].filter(Boolean).length > 1) {
    place.refuse(keys, '', 'give only one of credentialsFile, credentialsJSON, token and withoutAuthentication');
  }
  const json = credentialsFile ? readCredentialFile(keys, 'credentialsFile', credentialsFile, place) : credentialsJSON;
  return {
    anonymous: withoutAuthentication,
    credentials: place.hide('credentials', json),
    token: place.hide('token', token),
  };
}
