import { createAwsHost } from '../lib/hosts/aws/host.ts';
import { type SqsHandler, sqsHandler } from '../lib/hosts/aws/sqs-handler.ts';

/** Runs the tasks that check chunks, and every task that needs the graph. */
export const handler: SqsHandler = sqsHandler(createAwsHost('loader', process.env));
