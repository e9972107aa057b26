import { noteUpload } from '../lib/hosts/aws/arrival/note-upload.ts';
import { createAwsHost } from '../lib/hosts/aws/host.ts';
import { mapConcurrently } from '../lib/hosts/aws/map-concurrently.ts';
import { type SqsHandler, sqsHandler } from '../lib/hosts/aws/sqs-handler.ts';

const host = createAwsHost('splitter', process.env);

/** Notes uploads in the inbox, and runs the tasks that cut a job's files into chunks. */
export const handler: SqsHandler = sqsHandler(host, {
  uploads: ({ uploads }) => mapConcurrently(uploads, (upload) => noteUpload(host, upload)),
});
