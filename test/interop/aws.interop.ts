import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { devNull } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { DynamoDB } from '@aws-sdk/client-dynamodb';
import { S3 } from '@aws-sdk/client-s3';
import { SecretsManager } from '@aws-sdk/client-secrets-manager';
import { SQS } from '@aws-sdk/client-sqs';
import { App } from 'aws-cdk-lib';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { GraphDropStack } from '../../infra/stack.ts';
import { awsParts } from '../hosts/aws-parts.ts';
import { hostContract } from '../hosts/contract.ts';
import { filesIn, newDynamoLedger } from '../support/aws.ts';
import { scratchFolder } from '../support/jobs.ts';
import { sandboxWith } from '../support/sandbox.ts';
import { node24, pythonTools, run } from './tools.ts';

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const credentials = { accessKeyId: 'test', secretAccessKey: 'test' };
let bin;
let node;
let moto;
let config;

beforeAll(async () => {
  [bin, node] = await Promise.all([pythonTools(), node24()]);
  const env = { PATH: process.env.PATH, AWS_EC2_METADATA_DISABLED: 'true' };
  moto = spawn(join(bin, 'moto_server'), ['-H', '127.0.0.1', '-p', '0'], { env });
  let printed = '';
  moto.stderr.on('data', (text) => {
    printed = printed.slice(0, 10_000) + text;
  });
  const [endpoint] = await vi.waitUntil(() => /http:\/\/127\.0\.0\.1:\d+/.exec(printed), { timeout: 60_000 });
  config = { endpoint, region: 'us-east-1', credentials };
});
afterAll(() => moto?.kill());

let made = 0;
async function newBucket() {
  const Bucket = `bucket-${++made}`;
  await new S3(config).createBucket({ Bucket });
  await new S3(config).putBucketVersioning({ Bucket, VersioningConfiguration: { Status: 'Enabled' } });
  return Bucket;
}
const newQueue = async (QueueName) => (await new SQS(config).createQueue({ QueueName })).QueueUrl;
const newTable = async () =>
  (await newDynamoLedger({ clientConfig: config, createTable: (table) => new DynamoDB(config).createTable(table) }))
    .table;

hostContract('moto', async () =>
  awsParts(config, { bucket: await newBucket(), table: await newTable(), queueUrl: await newQueue(`queue-${made}`) }),
);

function synthesize(context) {
  const app = new App({ outdir: scratchFolder(), context });
  new GraphDropStack(app, {});
  const { directory } = app.synth();
  // One process plays all three functions, so it gets all three assets in one folder.
  const merged = scratchFolder();
  for (const name of readdirSync(directory).filter((each) => each.startsWith('graphdrop-'))) {
    cpSync(join(directory, name), merged, { recursive: true });
  }
  return merged;
}

test("an upload to moto runs the bundles on Node 24, and NebulaGraph's Python client reads the graph", async () => {
  const sandbox = await sandboxWith(readFileSync(here('../../examples/schema.ngql'), 'utf8'));
  const examples = readFileSync(here('../../examples/import.yaml'), 'utf8').replace(/^trigger:.*(\n .*)*/m, '');
  const folder = scratchFolder({ 'ferries.yaml': `${examples}\ntrigger: { quiet: 1s }` });
  const asset = synthesize({ imports: join(folder, 'ferries.yaml') });
  const s3 = new S3(config);
  const queues = {};
  for (const role of ['splitter', 'loader', 'aggregator']) queues[role] = await newQueue(role);
  const [dropBucket, outputBucket, table] = [await newBucket(), await newBucket(), await newTable()];
  const { ARN } = await new SecretsManager(config).createSecret({ Name: 'graph', SecretString: 'nebula' });
  for (const [Key, Body] of Object.entries(filesIn(here('../../examples'), 'ferries'))) {
    const { VersionId: versionId, ETag } = await s3.putObject({ Bucket: dropBucket, Key, Body });
    // moto's own notifications leave out the version, which S3's have.
    const object = { key: Key, size: Body.length, eTag: ETag.replaceAll('"', ''), versionId, sequencer: '01' };
    const event = { eventSource: 'aws:s3', eventName: 'ObjectCreated:Put', eventTime: new Date().toISOString() };
    const MessageBody = JSON.stringify({ Records: [{ ...event, s3: { bucket: { name: dropBucket }, object } }] });
    await new SQS(config).sendMessage({ QueueUrl: queues.splitter, MessageBody });
  }
  const env = {
    ...{
      AWS_ENDPOINT_URL: config.endpoint,
      AWS_REGION: 'us-east-1',
      AWS_ACCESS_KEY_ID: 'test',
      AWS_SECRET_ACCESS_KEY: 'test',
    },
    ...{ AWS_CONFIG_FILE: devNull, AWS_SHARED_CREDENTIALS_FILE: devNull, AWS_EC2_METADATA_DISABLED: 'true' },
    GRAPHDROP_RESOURCES: JSON.stringify({
      deployment: 'moto',
      dropBucket,
      outputBucket,
      table,
      queues,
      jobRetentionDays: 30,
    }),
    GRAPHDROP_PASSWORD_SECRET: ARN,
    GRAPHDROP_GRAPH_ADDRESS: sandbox.address,
    LAMBDA_TASK_ROOT: asset,
  };
  expect((await run(node, ['--version'])).stdout).toMatch(/^v24\./);
  const lambda = spawn(node, [here('event-source.mjs')], { env });
  onTestFinished(() => void lambda.kill());
  let log = '';
  for (const stream of [lambda.stdout, lambda.stderr]) {
    stream.on('data', (text) => {
      log += text;
    });
  }
  const ended = vi.waitUntil(() => log.split('\n').find((line) => /"job (ended|failed)"/.test(line)), {
    timeout: 120_000,
  });
  const line = await Promise.race([
    ended,
    once(lambda, 'close').then(() => Promise.reject(new Error(log.slice(-3000)))),
  ]);
  expect(JSON.parse(line)).toMatchObject({ status: 'succeeded-with-rejects', rows: { read: 20, written: 17 } });
  const { stdout } = await run(join(bin, 'python'), [here('read-graph.py'), sandbox.address]);
  expect(JSON.parse(stdout)).toEqual(['Dunhavn Øst', 4, 1964, 8]);
});
