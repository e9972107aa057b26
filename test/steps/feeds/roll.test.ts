import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { startCli } from '../../support/cli.ts';
import { writeRequests } from '../../support/jobs.ts';
import { feed, HOUR, NOON, TAG } from './support.ts';

const hourly = (more = {}, source = {}) =>
  feed({
    loader: 'roll',
    retention: { 'max-hr': 3 },
    sources: [{ path: 'in/{date}/{hour}/*.csv', tags: [TAG], ...source }],
    ...more,
  });
const row = (id, v = 1) => `id,v\n${id},${v}\n`;

test('each firing loads what is new in its window, late files too, and nothing twice', async () => {
  const { put, run, sandbox } = await hourly({
    manager: { spaceName: 's', hooks: { after: [{ statements: ['YIELD 1'] }] } },
  });
  expect((await run({ at: NOON })).report.status).toBe('succeeded');
  for (const hour of ['08', '10', '11', '14']) put(`in/2030-01-02/${hour}/a.csv`, row(`h${hour}`));
  expect((await run({ at: NOON })).keys).toEqual(['t h10', 't h11']);
  const sent = writeRequests(sandbox).length;
  expect((await run({ at: NOON })).report).toMatchObject({
    rows: { read: 0 },
    warnings: ['there was nothing new to load'],
  });
  expect(writeRequests(sandbox)).toHaveLength(sent);
  put('in/2030-01-02/11/late.csv', row('late'));
  expect((await run({ at: NOON + 2.5 * HOUR })).files).toEqual(['in/2030-01-02/11/late.csv', 'in/2030-01-02/14/a.csv']);
  expect((await run({ at: NOON, parameters: { from: '2030-01-02', to: '2030-01-02T12:00Z' } })).files).toEqual([
    'in/2030-01-02/08/a.csv',
  ]);
});

test('a failed job and a dry run remember nothing, and a rewritten file is new', async () => {
  const { put, run } = await hourly();
  put('in/2030-01-02/11/a.csv', `${row('a')}b,x\n`);
  await run({ at: NOON, settings: { dryRun: true } });
  expect((await run({ at: NOON, settings: { maxErrors: 0 } })).report.status).toBe('over-budget');
  expect((await run({ at: NOON })).keys).toEqual(['t a']);
  put('in/2030-01-02/11/a.csv', row('b'));
  expect((await run({ at: NOON })).keys).toEqual(['t a', 't b']);
});

test('after a crash between writing and remembering, the next job loads the same again', async () => {
  const { put, run } = await hourly();
  put('in/2030-01-02/11/a.csv', row('a'));
  const onHost = ({ ledger }) => {
    const { put } = ledger;
    ledger.put = (group, ...rest) =>
      rest[0].startsWith('object/') ? Promise.reject(new Error('crash')) : put(group, ...rest);
  };
  expect(await run({ at: NOON, onHost })).toMatchObject({ report: { status: 'failed' }, keys: ['t a'] });
  expect([(await run({ at: NOON })).files.length, (await run({ at: NOON })).files.length]).toEqual([1, 0]);
});

test("with no time in the path, files go by their own, oldest first, and max-mb keeps the window's newest", async () => {
  const { put, run } = await feed({
    loader: 'roll',
    retention: { 'max-hr': 3, 'max-mb': 20 / 2 ** 20 },
    sources: [{ path: '*.csv', tags: [TAG] }],
  });
  for (const [name, age] of Object.entries({ a: 1, b: 2, c: 2.5, d: 4 }))
    put(`${name}.csv`, row('k', age * 2), NOON - age * HOUR);
  const { files, stored, report } = await run({ at: NOON });
  expect([files, stored['t k'].v, report.warnings]).toEqual([
    ['b.csv', 'a.csv'],
    '2',
    [expect.stringContaining('oldest 1 object')],
  ]);
});

test.each([
  [{ type: 'static', value: 5 }, 5000],
  [{ type: 'macro' }, NOON - HOUR],
  [{ type: 'provided' }, NOON - 120_000],
  [{ type: 'column', column: 'at', pattern: 'UNIXTIME_MS' }, 7000],
])('the time %j reaches every row, and its repair too', async (time, ms) => {
  const { put, run, folder } = await hourly({}, { time: { property: 'seen', ...time } });
  put('in/2030-01-02/11/a.csv', 'id,v,at\na,1,7000\nb,x,7000\n', NOON - 120_000);
  const { report } = await run({ at: NOON });
  put(`fixed/${report.files[0].failData[0]}`, 'id,v,at\nb,1,7000\n');
  const { stored } = await run({ at: NOON, repair: join(folder, 'fixed') });
  expect(stored).toEqual({ 't a': { v: '1', seen: String(ms / 1000) }, 't b': { v: '1', seen: String(ms / 1000) } });
});

test("max-hr is the TTL of a created schema, on the job's start", async () => {
  const config = {
    retention: { 'max-hr': 1.5 },
    settings: { createSchema: true },
    sources: [{ path: '*.csv', time: { property: 'seen', type: 'current' } }],
  };
  const { put, run } = await feed(config, '');
  put('t.csv', row('a'));
  const { report, stored, state } = await run();
  expect(report.createdSchema.at(-1)).toContain('`seen` timestamp) ttl_duration = 5400, ttl_col = "seen"');
  expect(stored['t a'].seen).toBe(String(Math.floor(state.startedAt / 1000)));
});

test('parameters fill paths and templates, as do macros and folders', async () => {
  const tags = [{ name: 't', id: { template: '{$region}-{$shop}-{$label}-{id}' }, props: [] }];
  const { put, run } = await feed({
    parameters: { region: 'eu', label: 'x' },
    sources: [{ path: '{region}/*/{date}.csv', tags }],
  });
  for (const name of ['eu/shop=1/2030-01-01', 'us/shop=2/2030-01-01', 'us/shop=2/2030-01-02'])
    put(`${name}.csv`, `id\n${name.at(-1)}\n`);
  expect((await run()).keys).toEqual(['t eu-1-x-1']);
  expect((await run({ parameters: { Region: 'us', label: 'y', date: '2030-01-02' } })).keys).toEqual([
    't eu-1-x-1',
    't us-2-y-2',
  ]);
  await expect(run({ parameters: { regoin: 'us' } })).rejects.toThrow('has no parameter "regoin"');
  await expect(run({ parameters: { region: '../us' } })).rejects.toThrow('part of one name');
  await expect(run({ parameters: { from: '2030-02-30' } })).rejects.toThrow('from must be a time');
});

test('a backup holds what was loaded, and loads again as a repair', async () => {
  const { put, run, folder, sandbox } = await hourly({ backup: 'kept' });
  put('in/2030-01-02/11/a.csv', row('a'));
  await run({ at: NOON });
  sandbox.run('CLEAR SPACE s');
  expect((await run({ repair: join(folder, 'kept/job'), settings: { dryRun: false } })).keys).toEqual(['t a']);
});

test('--follow loads files as they come, and keeps a folder only for jobs that had some', async () => {
  const { put, folder, sandbox } = await feed({ loader: 'roll', sources: [{ path: '*.csv', tags: [TAG] }] });
  const { child, finished, printed } = startCli(
    ['-c', 'import.yaml', '--address', sandbox.address, '--follow', '50ms', '--out', 'out'],
    { cwd: folder },
  );
  for (const [at, id] of ['a', 'b'].entries()) {
    put(`${id}.csv`, row(id));
    await vi.waitUntil(() => printed.stdout.split('1 written').length > at + 1, { timeout: 30_000 });
  }
  child.kill('SIGINT');
  await finished;
  expect(sandbox.requests.filter((text) => text.startsWith('INSERT'))).toHaveLength(2);
  expect(readdirSync(join(folder, 'out')).length).toBeLessThanOrEqual(3);
});

test("a header file heads later jobs' parts too, and a table with such a name is loaded once", async () => {
  const { put, run } = await feed({ loader: 'roll', sources: [{ path: '*.csv' }] });
  put('t_header.csv', ':ID,v:int,:LABEL\n');
  put('order_header.csv', ':ID,v:int,:LABEL\no,0,t\n');
  put('t-part1.csv', 'a,1,t\n');
  await run();
  put('t-part2.csv', 'b,2,t\n');
  const { files, keys } = await run();
  expect([files, keys]).toEqual([['t-part2.csv'], ['t a', 't b', 't o']]);
  expect((await run()).state.wasIdle).toBe(true);
});
