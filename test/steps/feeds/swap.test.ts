import { join } from 'node:path';
import { expect, test } from 'vitest';
import { writeRequests } from '../../support/jobs.ts';
import { feed, TAG } from './support.ts';

const EDGE = {
  name: 'e',
  each: { column: 'to' },
  src: { id: { column: 'id' } },
  dst: { id: { column: 'to' } },
  props: [],
};
const table = (...rows) => ['id,v,to', ...rows, ''].join('\n');
const ids = (keys) => keys.map((key) => key.replace(/^t |@0/g, '')).join();

/** After a first snapshot of a to f, where a has an edge to b. */
async function swapped(more = {}) {
  const world = await feed({ loader: 'swap', sources: [{ path: 'all.csv', tags: [TAG], edges: [EDGE] }], ...more });
  const load = (rows, options) => {
    world.put('all.csv', table(...rows));
    return world.run(options);
  };
  await load(['a,1,b', ...[...'bcdef'].map((id) => `${id},1,`)]);
  return { ...world, load };
}

test('an unchanged snapshot does nothing, and one that shrinks deletes what it lacks and no more', async () => {
  const { run, load, sandbox } = await swapped();
  const sent = writeRequests(sandbox).length;
  expect([(await run()).report.rows.read, writeRequests(sandbox).length]).toEqual([0, sent]);
  sandbox.run('USE s; INSERT VERTEX other() VALUES "f":(); INSERT VERTEX t(v) VALUES "foreign":(1)');
  const rows = ['a,2,', 'b,1,', 'c,1,', 'd,1,', 'g,1,'];
  expect((await load(rows, { settings: { dryRun: true } })).report.deleted).toBe(3);
  const { keys, report } = await load(rows);
  expect([keys.sort(), report.deleted]).toEqual([['other f', 't a', 't b', 't c', 't d', 't foreign', 't g'], 3]);
  expect((await load(rows)).report.deleted).toBe(0);
});

test("a rejected row's key is spared, and becomes the import's only if it was", async () => {
  const { load, sandbox } = await swapped();
  sandbox.run('USE s; INSERT VERTEX t(v) VALUES "x":(1)');
  const rest = ['b,1,', 'c,1,', 'd,1,', 'e,1,'];
  expect(ids((await load(['a,bad,b', 'x,bad,', ...rest])).keys)).toBe('a,b,c,d,e,x,e a>b');
  expect(ids((await load(rest)).keys)).toBe('b,c,d,e,x');
});

test.each([',1,', 'f,1', '"f,1,'])(
  'with the unreadable row %s nothing is deleted until a later snapshot',
  async (row) => {
    const { load } = await swapped();
    const rows = ['a,1,b', 'b,1,', 'c,1,', 'd,1,'];
    const { keys, report } = await load([...rows, row]);
    expect([keys.length, report.deleted, report.warnings]).toEqual([
      7,
      0,
      [expect.stringContaining('the key of the row at all.csv:6')],
    ]);
    expect((await load(rows)).report.deleted).toBe(2);
  },
);

test.each([[['a,2,']], [[]]])(
  'a truncated export %j is refused before any write, unless the limit is raised',
  async (rows) => {
    const { load, sandbox } = await swapped();
    const sent = writeRequests(sandbox).length;
    expect((await load(rows)).report).toMatchObject({
      status: 'over-budget',
      message: expect.stringMatching(/lacks \d of the 7 keys/),
    });
    expect(writeRequests(sandbox)).toHaveLength(sent);
    expect((await (await swapped({ maxDeletePercent: 100 })).load(rows)).keys).toHaveLength(rows.length);
  },
);

test('the keys of a failed job and of a repair are deleted too', async () => {
  const { load, sandbox, put, run, folder } = await swapped();
  const rows = ['a,1,b', ...[...'bcdef'].map((id) => `${id},1,`)];
  sandbox.faults.refuseRow = ({ props }) => String(props.v) === '9';
  const failed = await load([...rows, 'new,1,', 'doomed,9,'], { settings: { maxErrors: 0 } });
  expect([failed.report.status, failed.keys]).toEqual(['over-budget', expect.arrayContaining(['t new'])]);
  put('fixed/source-1/all.csv', table('repaired,1,'));
  expect((await run({ repair: join(folder, 'fixed') })).keys).toHaveLength(9);
  expect(ids((await load(rows)).keys)).toBe('a,b,c,d,e,f,e a>b');
});

test('a swap refuses what would read only a part of its snapshot', async () => {
  const { run } = await feed({ loader: 'swap', sources: [{ path: '{date}.csv', tags: [TAG] }] });
  await expect(run()).rejects.toThrow('a swap reads one whole snapshot');
});

test('addProperties loads an unchanged snapshot again, for the columns that were left out', async () => {
  const sources = [{ path: 'all.csv', tags: [{ name: 't', id: { column: 'id' } }] }];
  const { put, run } = await feed({ loader: 'swap', client: { heartbeat: '1ms' }, sources }, 'CREATE TAG t(v int)');
  put('all.csv', 'id,v,zip\na,1,007\n');
  await run();
  expect((await run({ settings: { addProperties: true } })).stored).toEqual({ 't a': { v: '1', zip: '007' } });
});
