import { z } from 'zod';
import type { UploadRef } from './arrival/inbox.ts';
import { decodeKey } from './drop-bucket.ts';
import type { AwsMessage } from './sqs-queue.ts';

export type Delivery = AwsMessage | { readonly type: 'uploads'; readonly uploads: readonly UploadRef[] };

/** A message that no retry can make sense of. */
export class PoisonMessageError extends Error {
  override readonly name = 'PoisonMessageError';
}

const name = z.string().min(1);

const ownMessage = z.discriminatedUnion('type', [
  z.object({ type: z.literal('task'), job: name, task: name }),
  z.object({ type: z.literal('look'), job: name }),
  z.object({ type: z.literal(['arrivals', 'tick']) }),
]);

const notification = z
  .object({ Records: z.array(z.object({ s3: z.object({ object: z.object({ key: name, versionId: name }) }) })) })
  .transform(({ Records }) => ({
    type: 'uploads' as const,
    uploads: Records.map(({ s3: { object } }) => ({ key: decodeKey(object.key), version: object.versionId })),
  }));

/** S3 sends this once, when notifications are set up. */
const testEvent = z
  .object({ Event: z.literal('s3:TestEvent') })
  .transform(() => ({ type: 'uploads' as const, uploads: [] }));

const delivery = z.union([ownMessage, notification, testEvent]);

export function parseDelivery(body: string): Delivery {
  try {
    return delivery.parse(JSON.parse(body));
  } catch {
    throw new PoisonMessageError('the message is neither from graphdrop nor an upload to a versioned bucket');
  }
}
