import { afterEach, describe, expect, test, vi } from 'vitest';
import { graphWith, open, sandboxFor } from './client.ts';

const SCHEMA = 'CREATE TAG t(a int); CREATE EDGE e(a int)';
const INSERT = 'INSERT VERTEX t(a) VALUES 1:(1), 2:(2), 3:(3), 4:(4), 5:(5)';

function ids(sandbox) {
  return sandbox.dump().s.vertices.map(({ id }) => Number(id));
}

test.each([
  ['leader-changed', 'Storage Error: Not the leader of', []],
  ['raft-buffer-full', 'Storage Error: Part 1 raft buffer is full', []],
  ['memory-high', 'Used memory hits the high watermark', []],
  ['disk-full', 'Storage Error: Write wal failed', []],
  ['rpc-timeout', 'Storage Error: RPC failure, probably timeout', [1, 2, 3, 4, 5]],
  ['half-applied', 'Storage Error: Not the leader of', [1, 2, 5]],
])('%s fails with "%s" and leaves %j', async (fault, message, written) => {
  const { sandbox, client } = await graphWith(SCHEMA);
  sandbox.faults.onRequest = () => fault;
  expect(await client.execute(INSERT)).toMatchObject({ code: -1005, message: expect.stringMatching(`^${message}`) });
  expect(ids(sandbox)).toEqual(written);
  sandbox.faults.onRequest = undefined;
  expect((await client.execute(INSERT)).code).toBe(0);
});

test('half-applied stops a sequence in the middle, between the two records of an edge', async () => {
  const { sandbox, client } = await graphWith(SCHEMA);
  sandbox.faults.onRequest = () => 'half-applied';
  await client.execute([2, 3, 4].map((dst) => `UPSERT EDGE ON e 1->${dst} SET a = 1`).join(';'));
  expect(sandbox.dump().s.edges.map(({ dst }) => dst)).toEqual(['2', '3']);
  expect(sandbox.halfEdges()).toEqual([
    { space: 's', type: 'e', src: '1', dst: '3', rank: '0', forward: { a: '1' }, reverse: null },
  ]);
});

test.each([
  ['drop-before', 0],
  ['drop-after', 5],
])('%s closes the socket with %i rows written', async (fault, rows) => {
  const { sandbox, client } = await graphWith(SCHEMA);
  sandbox.faults.onRequest = () => fault;
  await expect(client.execute(INSERT)).rejects.toThrow('the socket closed');
  expect(ids(sandbox)).toHaveLength(rows);
});

test('hang neither applies nor answers', async () => {
  const { sandbox, client } = await graphWith(SCHEMA);
  sandbox.faults.onRequest = (text) => (text === INSERT ? 'hang' : undefined);
  const hung = expect(client.execute(INSERT)).rejects.toThrow('the socket closed');
  await client.rows('YIELD 1');
  expect([sandbox.requests, ids(sandbox)]).toEqual([['USE s', INSERT, 'YIELD 1'], []]);
  await sandbox.close();
  await hung;
});

test('partial-read gives some of the rows with -1011', async () => {
  const { sandbox, client } = await graphWith(`${SCHEMA}; ${INSERT}`);
  sandbox.faults.onRequest = () => 'partial-read';
  const { code, rows } = await client.execute('FETCH PROP ON t 1, 2, 3, 4 YIELD t.a');
  expect([code, rows.length]).toEqual([-1011, 2]);
});

test('a refused row takes its partition with it, and fails an update', async () => {
  const { sandbox, client } = await graphWith(SCHEMA);
  sandbox.faults.refuseRow = ({ space, name, props }) => space === 's' && name === 't' && props.a === '5';
  expect((await client.execute(INSERT)).message).toMatch('Storage Error: The data type does not meet');
  expect(ids(sandbox)).toEqual([2, 3, 4]);
  expect((await client.execute('UPDATE VERTEX ON t 2 SET a = 5')).message).toMatch('The data type does not meet');
  expect(await client.rows('FETCH PROP ON t 2 YIELD t.a')).toEqual([[2]]);
});

test('a refused edge leaves half of a good one, until that is sent again', async () => {
  const { sandbox, client } = await graphWith(SCHEMA);
  sandbox.faults.refuseRow = ({ src, dst, rank }) => `${src} ${dst} ${rank}` === '5 9 0';
  await client.execute('INSERT EDGE e(a) VALUES 1->2:(1), 5->9:(2)');
  expect(sandbox.halfEdges()).toMatchObject([{ src: '1', dst: '2', forward: null, reverse: { a: '1' } }]);
  await client.rows('INSERT EDGE e(a) VALUES 1->2:(1)');
  expect(sandbox.halfEdges()).toEqual([]);
});

test('an expired session must sign in and choose its space again', async () => {
  const { sandbox, client } = await graphWith(SCHEMA);
  sandbox.faults.expireSessions();
  expect((await client.execute(INSERT)).code).toBe(-1002);
  await client.signIn();
  expect((await client.execute(INSERT)).message).toBe('SemanticError: Space was not chosen.');
});

test('while down, old and new connections are dropped', async () => {
  const { sandbox, client } = await graphWith(SCHEMA);
  sandbox.faults.setDown(true);
  await client.closed;
  await expect((await open(sandbox.port)).signIn()).rejects.toThrow('the socket closed');
  sandbox.faults.setDown(false);
  expect((await (await open(sandbox.port)).signIn()).error_code).toBe(0);
});

describe('with a schema delay', () => {
  afterEach(() => void vi.useRealTimers());

  async function afterSettling(setup) {
    vi.useFakeTimers({ toFake: ['Date'] });
    const sandbox = await sandboxFor({ schemaDelayMs: 1000 });
    sandbox.run(`CREATE SPACE s(vid_type = INT64); USE s; ${setup}`);
    vi.advanceTimersByTime(1000);
    const client = await open(sandbox.port);
    await client.signIn();
    await client.rows('USE s');
    return client;
  }

  test.each([
    ['CREATE SPACE n(vid_type = INT64)', 'USE n', 'SpaceNotFound', '^$'],
    ['CREATE TAG n()', 'INSERT VERTEX n() VALUES 1:()', 'No schema found', 'Storage Error: Tag not found'],
    ['CREATE EDGE n()', 'INSERT EDGE n() VALUES 1->2:()', 'EdgeNotFound', 'Storage Error: Edge not found'],
    ['CREATE TAG n()', 'FETCH PROP ON n 1 YIELD id(vertex)', 'TagNotFound', 'Storage Error: Tag not found'],
    ['ALTER TAG t ADD (b int)', 'INSERT VERTEX t(b) VALUES 1:(1)', 'Unknown column', 'Tag prop not found'],
  ])('after %s, %s is refused by graphd and then by storage', async (change, statement, byGraph, byStorage) => {
    const client = await afterSettling(SCHEMA);
    await client.rows(change);
    for (const message of [byGraph, byStorage, '^$']) {
      expect((await client.execute(statement)).message).toMatch(new RegExp(message));
      vi.advanceTimersByTime(500);
    }
  });

  test('DESCRIBE succeeds at once, and a new index silently misses rows until it is rebuilt', async () => {
    const client = await afterSettling(SCHEMA);
    await client.rows(`CREATE TAG INDEX i ON t(a); ${INSERT}`);
    expect(await client.rows('DESCRIBE TAG INDEX i')).toEqual([['a', 'int64']]);
    vi.advanceTimersByTime(1000);
    expect(await client.rows('LOOKUP ON t YIELD t.a')).toEqual([]);
    await client.rows('REBUILD TAG INDEX i');
    expect(await client.rows('LOOKUP ON t YIELD t.a')).toHaveLength(5);
  });
});
