import pMap from 'p-map';
import { ConfigError } from '../../base/errors.ts';
import type { ByteRange } from '../../base/object-store.ts';
import type { Origin } from '../../config/model.ts';
import type { PathPattern } from '../../config/path-macros.ts';
import type { Connector, RemoteObject, TimeWindow } from '../connector.ts';
import { lakeRefusal } from '../lake-tables.ts';
import { inNameOrder } from '../name-order.ts';
import { checkMatchCount, keyMatcher, namesOneKey, prefixesOf } from './key-patterns.ts';
import type { BucketPath } from './keys.ts';
import { collect, RETRIES, resuming } from './transfer.ts';

const CONCURRENT_LISTINGS = 8;

export interface StoredObject {
  readonly key: string;
  readonly size: number;
  readonly version: string;
  readonly modifiedAt?: number;
}

/** The calls of an object store. */
export interface Bucket {
  list(prefix: string): AsyncIterable<StoredObject>;
  /** Undefined if there is no such object. It needs no permission to list. */
  find(key: string): Promise<StoredObject | undefined>;
  /** One try at a range that is not empty. */
  get(object: RemoteObject, range: ByteRange): AsyncIterable<Buffer>;
}

export function bucketConnector(origin: Origin, { key }: BucketPath, bucket: Bucket): Connector {
  const root = origin.path.slice(0, origin.path.length - key.length);
  const pattern = { path: key, macros: origin.macros };
  const download = (object: RemoteObject, range: ByteRange): AsyncIterable<Buffer> =>
    resuming(object.name, range, RETRIES, (rest) => bucket.get(object, rest));
  return {
    async list({ window } = {}): Promise<RemoteObject[]> {
      const isOneKey = namesOneKey(pattern);
      const found = isOneKey ? [await bucket.find(key)] : await search(bucket, origin.path, pattern, window);
      const objects = found.filter((object) => object !== undefined);
      if (objects.length === 0 && (isOneKey || !window)) {
        const advice = isOneKey ? '; for all that is under a prefix, end it with /' : '';
        throw new ConfigError([`${origin.path}: no object matches${advice}`]);
      }
      const keys = isOneKey ? [] : objects.map((object) => object.key);
      const refusal = await lakeRefusal(keys, (folder, proof) => holdsProof(bucket, folder, proof));
      if (refusal) throw new ConfigError([`${origin.path}: ${refusal}`]);
      return objects.map((object) => ({ name: root + object.key, ...object }));
    },
    open: (object) => download(object, { start: 0, end: object.size as number }),
    read(object, { start, end }): Promise<Buffer> {
      const range = { start, end: Math.min(end, object.size as number) };
      return collect(download(object, range), range);
    },
  };
}

async function holdsProof(bucket: Bucket, folder: string, proof: RegExp): Promise<boolean> {
  try {
    for await (const { key } of bucket.list(folder)) if (proof.test(key)) return true;
  } catch (error) {
    // Credentials may be good for the source's own prefix alone.
    if (!(error instanceof ConfigError)) throw error;
  }
  return false;
}

/** In name order. */
async function search(
  bucket: Bucket,
  name: string,
  pattern: PathPattern,
  window?: TimeWindow,
): Promise<StoredObject[]> {
  const matches = keyMatcher(pattern, window);
  const found = new Map<string, StoredObject>();
  const listOne = async (prefix: string): Promise<void> => {
    for await (const object of bucket.list(prefix)) {
      if (matches(object.key)) found.set(object.key, object);
      checkMatchCount(name, found.size);
    }
  };
  await pMap(prefixesOf(pattern, window), listOne, { concurrency: CONCURRENT_LISTINGS });
  return inNameOrder([...found.values()], ({ key }) => key);
}
