import { DynamoDBClient } from '@aws-sdk/client-dynamodb';
import { S3 } from '@aws-sdk/client-s3';
import { SQS } from '@aws-sdk/client-sqs';
import { DynamoLedger } from '../../lib/hosts/aws/dynamo-ledger.ts';
import { S3Store } from '../../lib/hosts/aws/s3-store.ts';
import { SqsQueue } from '../../lib/hosts/aws/sqs-queue.ts';

/** The AWS adapters on a bucket, a table and a queue that exist, for `hostContract`. */
export function awsParts(config, { bucket: Bucket, table, queueUrl }) {
  const [s3, sqs] = [new S3(config), new SQS(config)];
  return {
    store: new S3Store(s3, Bucket),
    ledger: new DynamoLedger(new DynamoDBClient(config), table),
    queue: new SqsQueue(sqs, { loader: queueUrl }),
    versionOf: async (Key) => (await s3.headObject({ Bucket, Key })).VersionId,
    destroy: (Key, VersionId) => s3.deleteObject({ Bucket, Key, VersionId }),
    async receive() {
      const { Messages = [] } = await sqs.receiveMessage({ QueueUrl: queueUrl, MaxNumberOfMessages: 10 });
      return Messages.map(({ Body }) => JSON.parse(Body));
    },
  };
}
