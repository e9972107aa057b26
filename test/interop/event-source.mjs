// Plays Lambda's event source for the built handlers, until a job has ended. It runs on the Node under test.
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { SQS } from '@aws-sdk/client-sqs';

const { queues } = JSON.parse(process.env.GRAPHDROP_RESOURCES);
const sqs = new SQS({});
const context = { functionName: 'test', awsRequestId: 'test', getRemainingTimeInMillis: () => 900_000 };
const handlers = {};
for (const role of Object.keys(queues)) {
  handlers[role] = (await import(pathToFileURL(join(process.env.LAMBDA_TASK_ROOT, `${role}.mjs`)))).handler;
}

for (;;) {
  for (const [role, QueueUrl] of Object.entries(queues)) {
    const { Messages = [] } = await sqs.receiveMessage({
      QueueUrl,
      MaxNumberOfMessages: 10,
      MessageSystemAttributeNames: ['All'],
    });
    if (Messages.length === 0) continue;
    const Records = Messages.map(({ MessageId, ReceiptHandle, Body, Attributes }) => ({
      ...{ messageId: MessageId, receiptHandle: ReceiptHandle, body: Body, attributes: Attributes },
      eventSourceARN: `arn:aws:sqs:us-east-1:123456789012:${role}`,
    }));
    const { batchItemFailures } = await handlers[role]({ Records }, context);
    if (batchItemFailures.length > 0) throw new Error(`the ${role} failed a message`);
    await sqs.deleteMessageBatch({
      QueueUrl,
      Entries: Messages.map(({ MessageId: Id, ReceiptHandle }) => ({ Id, ReceiptHandle })),
    });
  }
}
