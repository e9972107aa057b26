import { expect, test } from 'vitest';
import { rowsByStatement } from '../../sandbox/nebula/row-count.ts';
import { graphWith, open } from './client.ts';

const SCHEMA = 'CREATE TAG t(a string); CREATE EDGE e()';

async function write(client) {
  await client.rows('INSERT VERTEX t(a) VALUES 1:("a;b"), 5:(""), 2:("")');
  await client.rows('USE `s`; INSERT EDGE e() VALUES 1->2:()');
  await client.rows('UPSERT VERTEX ON t 1 SET a = "x";\nDELETE VERTEX 2, 3;');
  await client.rows('UPDATE CONFIGS storage:wal_ttl = 1');
}

test.each([
  [{}, 7, 7],
  [{ discard: true, count: true }, 7, 7],
  [{ discard: true, rowDelayMicroseconds: 1 }, 7, 0],
  [{ discard: true }, 0, 0],
])('with %j, writes count %i rows and %i partitions', async (options, rows, partitionsTouched) => {
  const { sandbox, client } = await graphWith(SCHEMA, options);
  await write(client);
  expect(sandbox.counts()).toEqual({ requests: 3, statements: 4, rows, partitionsTouched, indexReads: 0, lookUps: 0 });
});

test.each([{}, { discard: true, count: true }])('with %j, index reads and look-ups are counted', async (options) => {
  const { sandbox, client } = await graphWith(`${SCHEMA}; CREATE TAG u(); CREATE TAG INDEX i ON u()`, options);
  await client.rows('INSERT VERTEX t(a) VALUES 1:(""), 2:("")');
  await client.rows('INSERT VERTEX IGNORE_EXISTED_INDEX t(a) VALUES 3:("")');
  await client.rows('INSERT EDGE e() VALUES 1->2:()');
  await client.rows('FETCH PROP ON * 1, 2, 9 YIELD id(vertex) AS v');
  expect(sandbox.counts()).toMatchObject({ indexReads: 2, lookUps: 3 });
});

test('an insert that skips the index read leaves a stale entry', async () => {
  const { sandbox, client } = await graphWith(`${SCHEMA}; CREATE TAG INDEX i ON t(a(4))`);
  await client.rows('INSERT VERTEX t(a) VALUES 1:("x"), 2:("x"); INSERT VERTEX t(a) VALUES 1:("y")');
  expect(sandbox.staleEntries()).toEqual([]);
  await client.rows('INSERT VERTEX IGNORE_EXISTED_INDEX t(a) VALUES 2:("y")');
  expect(sandbox.staleEntries()).toHaveLength(1);
});

test('discard serves the schema, keeps nothing and parses no write', async () => {
  const { sandbox, client } = await graphWith(SCHEMA, { discard: true });
  await write(client);
  expect((await client.execute(`INSERT ${'nonsense '.repeat(100_000)}`)).code).toBe(0);
  expect((await client.execute('INSERT '.padEnd(4 * 1024 * 1024 + 1))).message).toContain('Query is too large');
  const fetched = await client.execute('FETCH PROP ON t 1 YIELD id(vertex) AS id, tags(vertex) AS `tags`');
  expect(fetched).toMatchObject({ code: 0, columns: ['id', 'tags'], rows: [] });
  expect(await client.rows('SHOW TAGS')).toEqual([['t']]);
  expect([sandbox.dump(), sandbox.requests]).toEqual([{ s: { vertices: [], edges: [] } }, []]);
});

test('rows are counted by punctuation, wherever the request is cut', () => {
  const request = Buffer.from(
    'INSERT VERTEX `a:b`(x) VALUES "\\":(":(duration({days:1})), hash("b;") : (\'),:\');\n' +
      'update edge ON e 1->2 SET a = 1, b = 2; DELETE EDGE e "a,"->"b", "c"->"d"@1;',
  );
  for (let cut = 0; cut < request.length; cut++) {
    expect(rowsByStatement([request.subarray(0, cut), request.subarray(cut)])).toEqual([2, 1, 2]);
  }
});

test.each([{ statementDelayMs: 60_000 }, { rowDelayMicroseconds: 30_000_000 }])(
  'with %j, a write waits while other connections are served',
  async (delay) => {
    const { sandbox, client } = await graphWith(SCHEMA, { discard: true, ...delay });
    const slow = client.execute('INSERT EDGE e() VALUES 1->2:(), 1->3:()').catch(() => 'closed unanswered');
    await expect.poll(() => sandbox.counts().statements).toBe(1);
    const other = await open(sandbox.port);
    await other.signIn();
    expect(await other.rows('YIELD "free"')).toEqual([['free']]);
    await sandbox.close();
    expect(await slow).toBe('closed unanswered');
  },
);

test('a delayed reply arrives, and the connection serves on', async () => {
  const { sandbox, client } = await graphWith(SCHEMA, { discard: true, statementDelayMs: 2 });
  await write(client);
  expect(sandbox.counts().statements).toBe(4);
});
