import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { runSimulation } from '@cloud-copilot/iam-simulate';
import { AccountRootPrincipal, Role } from 'aws-cdk-lib/aws-iam';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { ACCOUNT } from '../../../sandbox/aws/http.ts';
import { peopleConfig, peopleSchema, startAws, writeConfigs } from '../../support/aws.ts';
import { runCli } from '../../support/cli.ts';
import { effort } from '../../support/effort.ts';

const upper = { name: 'person', id: { column: 'id' }, props: [{ name: 'name', transform: [{ use: 'shout' }] }] };
const CONFIGS = {
  flood: {},
  hourly: { loader: 'roll', backup: 'kept', trigger: { schedule: { rate: '365 days' } } },
  capped: { trigger: { onDemand: true }, settings: { maxRowsPerSecond: 100, chunkSize: 3000 } },
  snapshot: { loader: 'swap', trigger: { waitForSuccess: true } },
  mirror: { loader: 'swap', manager: { spaceName: 'snapshot' }, trigger: { onDemand: true } },
  coded: { module: 'code.ts', settings: { createSchema: true }, sources: [{ path: '*.jsonl', tags: [upper] }] },
};

let stack;
let sandbox;
let stop;
beforeAll(async () => {
  const configs = Object.entries(CONFIGS).map(([name, more]) => [name, peopleConfig(name, more)]);
  const { folder, imports } = writeConfigs(Object.fromEntries(configs));
  writeFileSync(join(folder, 'code.ts'), 'export const transforms = { shout: (text: string) => text.toUpperCase() };');
  const before = (_, app) =>
    app.drop.grantOperate(new Role(app, 'Operator', { assumedBy: new AccountRootPrincipal() }));
  ({ stack, sandbox, stop } = await startAws(imports, { before }));
  rmSync(folder, { recursive: true });
  for (const name of Object.keys(CONFIGS)) if (name !== 'coded') sandbox.run(peopleSchema(name));
});
afterAll(() => stop?.());

const csv = (ids) => `id,name\n${ids.map((id) => `${id},p${id}\n`).join('')}`;
const range = (count) => Array.from({ length: count }, (_, at) => at);
const idsOf = (space) => sandbox.dump()[space].vertices.map(({ id }) => Number(id));
const roleOf = (part) =>
  stack.template.resources('AWS::IAM::Role').find(({ name }) => name.includes(part.toLowerCase())).name;
const policiesOf = (role) =>
  stack.template
    .resources('AWS::IAM::Policy')
    .flatMap(({ name, properties: { Roles, PolicyDocument: policy } }) =>
      Roles.includes(role) ? { name, policy } : [],
    );
const cli = (...args) =>
  runCli([...args, '--stack', 'GraphDrop'], {
    env: stack.services.environmentFor(roleOf('Operator')),
  });

const FILES = effort(150, 2000);

test(`${FILES} small files make a handful of jobs`, { timeout: 240_000 }, async () => {
  stack.upload(Object.fromEntries(range(FILES).map((id) => [`flood/${id}.csv`, csv([id])])));
  const jobs = [];
  while (idsOf('flood').length < FILES) jobs.push((await stack.nextJob('flood')).report);
  expect(jobs.length).toBeLessThanOrEqual(3);
  expect(jobs.reduce((sum, { rows }) => sum + rows.written, 0)).toBe(FILES);
});

test('a schedule that fires twice loads once, the next firing only what is new, and each ending is an event', async () => {
  stack.upload({ 'hourly/a.csv': csv([1]) });
  const at = Math.floor(stack.services.clock.now() / 1000) * 1000;
  stack.fire('hourly', at);
  stack.fire('hourly', at);
  const { report } = await stack.nextJob('hourly');
  stack.upload({ 'hourly/b.csv': csv([2, 3]) });
  stack.fire('hourly', at + 60_000);
  await stack.nextJob('hourly');
  await stack.drain();
  const events = stack.services.events.filter(({ detail }) => detail.import === 'hourly');
  expect(events.map(({ detailType, detail }) => [detailType, detail.rows.written])).toEqual([
    ['Upload Ended', 1],
    ['Job Ended', 1],
    ['Upload Ended', 2],
    ['Job Ended', 2],
  ]);
  const receipts = JSON.parse((await cli('status', '--file', 'hourly/a.csv', '--json')).stdout);
  expect(receipts).toMatchObject([{ state: 'loaded', job: report.job }]);
  expect((await cli('status', '--file', 's3://drop/hourly/b.csv')).stdout).toMatch(
    / loaded \| 2 +\| 2 +\| 0 +\| hourly-/,
  );
  expect(await cli('status', '--file', 'b.csv')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('no receipt'),
  });
  expect(String(stack.outputBucket.get(`backup/kept/${report.job}/source-1/a.csv`))).toBe(csv([1]));
});

test('a snapshot closed by _SUCCESS deletes what the one before had', async () => {
  for (const [day, ids] of [
    ['monday', [1, 2, 3]],
    ['tuesday', [1, 3]],
  ]) {
    stack.upload({ [`snapshot/${day}/a.csv`]: csv(ids), [`snapshot/${day}/_SUCCESS`]: '' });
    expect((await stack.nextJob('snapshot')).report.deleted).toBe(3 - ids.length);
  }
  expect(idsOf('snapshot')).toEqual([1, 3]);
});

test('a swap spares the keys that another holds, and is loaded again once the space is cleared', async () => {
  const load = async (ids) => {
    stack.upload({ 'mirror/a.csv': csv(ids) });
    await cli('start', 'mirror');
    return (await stack.nextJob('mirror')).report;
  };
  await load([3, 4, 5, 6]);
  expect([(await load([5, 6])).deleted, idsOf('snapshot')]).toEqual([1, [1, 3, 5, 6]]);
  sandbox.run('CLEAR SPACE snapshot');
  await cli('start', 'mirror');
  expect([(await stack.nextJob('mirror')).report.rows.written, idsOf('snapshot')]).toEqual([2, [5, 6]]);
});

test('a module is bundled with the stack, and a schema is created', async () => {
  stack.upload({ 'coded/a.jsonl': '{"id":1,"name":"ann"}\n' });
  const { report } = await stack.nextJob('coded');
  expect(report.status, report.message).toBe('succeeded');
  expect(sandbox.dump().coded.vertices).toEqual([{ tag: 'person', id: '1', props: { name: 'ANN' } }]);
});

test('an operator retries a job, which leaves a newer row be, and watches it by the id that is printed', async () => {
  const { job } = JSON.parse(
    (await cli('status', '--file', 'coded/a.jsonl', '--json', '--watch')).stdout.trim().split('\n').at(-1),
  )[0];
  stack.upload({ 'coded/b.jsonl': '{"id":1,"name":"anna"}\n' });
  await stack.nextJob('coded');
  const retry = (await cli('retry', job)).stdout.trim();
  const seen = (await cli('status', retry, '--watch', '--json')).stdout.trim().split('\n');
  expect(JSON.parse(seen.at(-1))).toMatchObject([{ job: retry, status: 'succeeded-with-rejects' }]);
  expect(sandbox.dump().coded.vertices).toMatchObject([{ props: { name: 'ANNA' } }]);
});

test('an operator starts, watches, cancels, tunes and resumes a job, which keeps to its cap', async () => {
  const times = [];
  const rowsSent = () => times.reduce((sum, [, rows]) => sum + rows, 0);
  sandbox.faults.onRequest = (text) =>
    void (text.startsWith('INSERT') && times.push([Date.now(), text.split(':(').length - 1]));
  stack.upload({ 'capped/a.csv': `${csv(range(3000))}x,bad\n` });
  expect(await cli('start', 'caped')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('has no import caped'),
  });
  const job = (await cli('start', 'capped')).stdout.trim();
  await stack.waitFor('some rows', () => rowsSent() > 200);
  expect(JSON.parse((await cli('status', '--json')).stdout).find((each) => each.job === job)).toMatchObject({
    status: 'running',
    phase: 'load',
  });
  expect((await cli('cancel')).code).toBe(0);
  expect((await stack.nextJob('capped')).report.status).toBe('cancelled');
  await stack.drain();
  expect(rowsSent()).toBeLessThanOrEqual((100 * (times.at(-1)[0] - times[0][0])) / 1000 + 100);

  expect((await cli('tune', job, '--max-rows-per-second', 'off')).stdout).toContain('no cap');
  expect(await cli('resume')).toMatchObject({ code: 0, stderr: '' });
  await stack.waitFor('the second ending', () =>
    stack.logs.some((entry) => entry.job === job && entry.status === 'succeeded-with-rejects'),
  );
  expect(idsOf('capped')).toHaveLength(3000);
  const { cwd } = await cli('errors', job, '--download', 'fix');
  expect(readFileSync(join(cwd, 'fix/fail/source-1/a.csv'), 'utf8')).toBe('id,name\nx,bad\n');

  await cli('start', 'capped', '-p', 'nope=1');
  expect((await stack.nextJob('capped')).report.message).toContain('has no parameter "nope"');
});

async function verdictOn({ role, action, resource, context }) {
  const result = await runSimulation(
    {
      request: {
        principal: `arn:aws:iam::${ACCOUNT}:role/${role}`,
        action,
        resource: { accountId: ACCOUNT, resource },
        contextVariables: context ?? {},
      },
      identityPolicies: policiesOf(role),
      serviceControlPolicies: [],
      resourceControlPolicies: [],
    },
    {},
  );
  return result.overallResult ?? JSON.stringify(result.errors);
}

test('IAM, evaluated offline, allows every call that was made, and denies those that should not be', async () => {
  // Numbers and hashes tell apart calls that no policy does.
  const kindOf = (call) => JSON.stringify(call).replace(/[\da-f]{8,}|\d+/g, '');
  const calls = [...new Map(stack.services.calls.map((call) => [kindOf(call), call])).values()];
  expect(new Set(calls.map(({ role }) => role)).size).toBe(4);
  for (const call of calls) expect(await verdictOn(call), JSON.stringify(call)).toBe('Allowed');

  const made = (action, part = '') =>
    calls.find((call) => call.action === action && JSON.stringify(call).includes(part));
  const forbidden = [
    ['Splitter', made('secretsmanager:GetSecretValue')],
    ['Aggregator', made('secretsmanager:GetSecretValue')],
    ['Operator', made('secretsmanager:GetSecretValue')],
    ['Loader', made('events:PutEvents')],
    ['Loader', made('dynamodb:PutItem', 'upload/')],
    ['Loader', made('dynamodb:PutItem', 'memory/')],
    ['Splitter', made('dynamodb:PutItem', '"spaces"')],
    ['Loader', made('s3:PutObject', 'manifests/')],
    ['Operator', made('s3:GetObjectVersion')],
    ...['Splitter', 'Loader', 'Aggregator'].flatMap((part) =>
      ['s3:PutObject', 's3:DeleteObjectVersion'].map((action) => [part, { ...made('s3:GetObjectVersion'), action }]),
    ),
  ];
  for (const [part, call] of forbidden) {
    expect(await verdictOn({ ...call, role: roleOf(part) }), `${part} ${call.action}`).toBe('ImplicitlyDenied');
  }
});
