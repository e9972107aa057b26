import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Logger } from '@aws-lambda-powertools/logger';
import { DynamoDBClient } from '@aws-sdk/client-dynamodb';
import { S3Client } from '@aws-sdk/client-s3';
import { SecretsManagerClient } from '@aws-sdk/client-secrets-manager';
import { ChangeMessageVisibilityCommand, SQSClient } from '@aws-sdk/client-sqs';
import { parseAddresses } from '../../config/addresses.ts';
import type { Environment } from '../../config/environment.ts';
import type { ClientSettings } from '../../config/model.ts';
import type { Role } from '../../job/task.ts';
import type { ObjectStore } from '../../sources/object-store.ts';
import type { Host } from '../../tasks/host.ts';
import { type DeployedImport, ENV, IMPORTS_FILE, LAMBDA_LIMITS, OUTPUT_FOLDERS } from './deployment.ts';
import { DropBucket } from './drop-bucket.ts';
import { DynamoLedger } from './dynamo-ledger.ts';
import { passwordReader } from './password.ts';
import { S3Store } from './s3-store.ts';
import { SqsQueue } from './sqs-queue.ts';

/** The pipeline's host, and what turning uploads into jobs needs besides. */
export interface AwsHost extends Host {
  readonly queue: SqsQueue;
  readonly drop: DropBucket;
  readonly outputBucket: ObjectStore;
  readonly imports: readonly DeployedImport[];
  readonly log: Logger;
  /** The `s3://` address of a job's folder, with a slash at its end. */
  outputUrl(job: string): string;
  /** Has a message that this function received come back after a wait. */
  redeliver(queueArn: string, receiptHandle: string, seconds: number): Promise<void>;
}

/** By default the SDK waits for ever on a silent socket, and gives up on throttling after three tries. */
const CLIENT_OPTIONS = { maxAttempts: 8, requestHandler: { connectionTimeout: 10_000, socketTimeout: 60_000 } };

/** The host of one function, from the environment that the stack gives it. */
export function createAwsHost(role: Role, env: Environment): AwsHost {
  const setting = (name: string): string => {
    const value = env[name];
    if (!value) throw new Error(`the ${role} function lacks the environment variable ${name}`);
    return value;
  };
  const s3 = new S3Client(CLIENT_OPTIONS);
  const sqs = new SQSClient(CLIENT_OPTIONS);
  const outputBucket = setting(ENV.outputBucket);
  const now = (): number => Date.now();
  const jobFolder = (job: string): string => `${OUTPUT_FOLDERS.jobs}${job}/`;
  return {
    sources: new S3Store(s3, setting(ENV.dropBucket)),
    output: (job) => new S3Store(s3, outputBucket, jobFolder(job)),
    queue: new SqsQueue(sqs, {
      splitter: setting(ENV.splitterQueue),
      loader: setting(ENV.loaderQueue),
      aggregator: setting(ENV.aggregatorQueue),
    }),
    ledger: new DynamoLedger(new DynamoDBClient(CLIENT_OPTIONS), setting(ENV.table)),
    limits: LAMBDA_LIMITS,
    password:
      role === 'loader'
        ? passwordReader(new SecretsManagerClient(CLIENT_OPTIONS), setting(ENV.passwordSecret), now)
        : () => Promise.reject(new Error(`the ${role} function may not read the graph's password`)),
    secret: (name) => Promise.reject(new Error(`the stack has no secret ${name}`)),
    now,
    drop: new DropBucket(s3, setting(ENV.dropBucket)),
    outputBucket: new S3Store(s3, outputBucket),
    imports: readImports(setting('LAMBDA_TASK_ROOT'), env[ENV.graphAddress]),
    log: new Logger({ serviceName: 'graphdrop', persistentKeys: { role } }),
    outputUrl: (job) => `s3://${outputBucket}/${jobFolder(job)}`,
    redeliver: async (queueArn, receiptHandle, seconds) => {
      // The URLs of a stack's queues differ only in the name at their end.
      const url = new URL(queueArn.slice(queueArn.lastIndexOf(':') + 1), setting(ENV.aggregatorQueue));
      await sqs.send(
        new ChangeMessageVisibilityCommand({
          QueueUrl: url.href,
          ReceiptHandle: receiptHandle,
          VisibilityTimeout: seconds,
        }),
      );
    },
  };
}

function readImports(folder: string, graphAddress: string | undefined): DeployedImport[] {
  const override = graphAddress === undefined ? undefined : parseAddresses(graphAddress);
  if (graphAddress !== undefined && !override) throw new Error(`${ENV.graphAddress} is not HOST:PORT: ${graphAddress}`);
  const locate = ({ addresses, ...client }: ClientSettings): ClientSettings => ({
    ...client,
    addresses: override ?? addresses,
  });
  const shipped: DeployedImport[] = JSON.parse(readFileSync(join(folder, IMPORTS_FILE), 'utf8'));
  return shipped.map((entry) => ({ ...entry, config: { ...entry.config, client: locate(entry.config.client) } }));
}
