import { expect, test } from 'vitest';
import { graphAt } from '../nebula/support.ts';
import { writeRequests } from '../support/jobs.ts';
import { failNext } from '../support/sandbox.ts';
import { crowd, idsIn, KNOWS, knows, load, OLD_PERSON, PEOPLE, people, town } from './support.ts';

const inMode = (mode, more) => ({ ...PEOPLE, tags: [{ ...PEOPLE.tags[0], mode, ...more }] });
const rowsIn = (request) => request.match(/"p\d+"/g).length;

test.each([
  ['INSERT', {}],
  ['UPDATE', { props: [{ name: 'name' }] }],
  ['DELETE', {}],
  ['DELETE_VERTEX', {}],
])('%s requests are bounded in rows and in bytes', async (mode, more) => {
  const rows = crowd(300).map((row) => row.replace('Person', 'é'.repeat(20)));
  const requestsOf = async (options) => {
    const sandbox = await town();
    await load(sandbox, { 'people.csv': people(...crowd(300)) });
    sandbox.requests.length = 0;
    await load(sandbox, { 'people.csv': people(...rows) }, { sources: [inMode(mode, more)], ...options });
    const requests = writeRequests(sandbox);
    expect(requests.map(rowsIn).reduce((sum, count) => sum + count)).toBe(300);
    return requests;
  };
  expect(Math.max(...(await requestsOf({ manager: { batch: 7 } })).map(rowsIn))).toBe(7);
  const bySize = await requestsOf({ manager: { batch: 1000 }, settings: { maxStatementBytes: 1024 } });
  const largest = Math.max(...bySize.map((request) => Buffer.byteLength(request)));
  expect(largest).toBeLessThanOrEqual(1024);
  expect(largest).toBeGreaterThan(900);
});

test("a source's batch size overrides the manager's", async () => {
  const sandbox = await town();
  await load(
    sandbox,
    { 'people.csv': people(...crowd(90)) },
    { manager: { batch: 2 }, sources: [{ ...PEOPLE, batch: 3 }] },
  );
  expect(Math.max(...writeRequests(sandbox).map(rowsIn))).toBe(3);
});

test('a row that is larger than a request may be goes alone', async () => {
  const sandbox = await town();
  const data = { 'people.csv': people(...crowd(5), `p5,${'x'.repeat(2000)},1`) };
  const { graph } = await load(sandbox, data, { settings: { maxStatementBytes: 1024 } });
  expect(graph.vertices).toHaveLength(6);
  expect(
    writeRequests(sandbox)
      .filter((request) => request.length > 1024)
      .map(rowsIn),
  ).toEqual([1]);
});

test('every vertex is sent before any edge, whatever the order of the sources', async () => {
  const sandbox = await town();
  const data = { 'people.csv': people(...crowd(10)), 'knows.csv': knows('p0,p1,1', 'p8,p9,2') };
  const { report } = await load(sandbox, data, { sources: [KNOWS, PEOPLE], settings: { chunkSize: 20 } });
  expect(
    writeRequests(sandbox)
      .map((request) => request.split(' ')[1])
      .join(' '),
  ).toMatch(/^(VERTEX )+(EDGE ?)+$/);
  expect(report.errors.orphanEdges).toBe(0);
});

test.each(['CREATE_ONLY', 'UPSERT', 'REPLACE'])('new keys under %s go as one plain INSERT', async (mode) => {
  const sandbox = await town();
  await load(sandbox, { 'people.csv': people(...crowd(20)) }, { sources: [inMode(mode)] });
  expect(writeRequests(sandbox)).toEqual([expect.stringMatching(/^INSERT VERTEX `person`/)]);
});

test('a vertex that has only another tag does not count as present', async () => {
  const sandbox = await town('CREATE TAG pet(); INSERT VERTEX pet() VALUES "a":()');
  const data = { 'people.csv': people('a,Ann,1') };
  expect((await load(sandbox, data, { sources: [inMode('UPDATE')] })).rejected).toMatchObject([{ code: 'key-absent' }]);
  expect((await load(sandbox, data, { sources: [inMode('CREATE_ONLY')] })).report.rows.written).toBe(1);
});

test('a partial answer about existence is not believed', async () => {
  const sandbox = await town();
  await load(sandbox, { 'people.csv': people(...crowd(10)) });
  const faults = failNext(sandbox, /^FETCH/, 'partial-read');
  const { report } = await load(sandbox, { 'people.csv': people(...crowd(10)) }, { sources: [inMode('CREATE_ONLY')] });
  expect(faults).toEqual([]);
  expect(report.rows).toMatchObject({ written: 0, rejected: 10 });
});

const INDEXED = `CREATE TAG INDEX by_age ON person(age); ${OLD_PERSON}`;

/** How many vertices the index gives for an age. */
async function lookUp(sandbox, age) {
  const graph = graphAt(sandbox.address, { space: 'town', retryMs: 0 });
  const { rows } = await graph.execute(`LOOKUP ON person WHERE person.age == ${age} YIELD id(vertex)`);
  await graph.close();
  return rows.length;
}

test('an index follows the rows that a job overwrites', async () => {
  const sandbox = await town(INDEXED);
  await load(sandbox, { 'people.csv': people('old,Young,20') });
  expect([await lookUp(sandbox, 90), await lookUp(sandbox, 20)]).toEqual([0, 1]);
});

test('IGNORE_EXISTED_INDEX is sent when the config asks for it', async () => {
  const sandbox = await town(INDEXED);
  await load(
    sandbox,
    { 'people.csv': people('old,Young,20') },
    { sources: [inMode('INSERT', { ignoreExistedIndex: true })] },
  );
  expect(writeRequests(sandbox)).toEqual([expect.stringContaining('IGNORE_EXISTED_INDEX')]);
});

test('CREATE_ONLY never overwrites, even where an index cancels IF NOT EXISTS', async () => {
  const sandbox = await town(INDEXED);
  const sources = [inMode('CREATE_ONLY', { ignoreExistedIndex: true })];
  const { graph } = await load(sandbox, { 'people.csv': people('old,Young,20', 'new,New,1') }, { sources });
  expect(idsIn(graph)).toEqual(['new', 'old']);
  expect(graph.vertices.find(({ id }) => id === 'old').props.name).toBe('Old');
});

test.each(['p0', 'p1', 'p2', 'p3'])('a half-applied delete of %s with its edges leaves no half of one', async (id) => {
  const sandbox = await town();
  const edges = Array.from({ length: 20 }, (_, at) => `"${id}"->"q${at}":(), "q${at}"->"${id}":()`);
  sandbox.run(`USE town; INSERT EDGE knows() VALUES "x"->"y":(), ${edges.join()}`);
  const faults = failNext(sandbox, /^DELETE/, 'half-applied');
  const sources = [inMode('DELETE_VERTEX_WITH_EDGES')];
  const { graph, report } = await load(sandbox, { 'people.csv': people(`${id},Ann,1`) }, { sources });
  expect([report.status, faults, sandbox.halfEdges()]).toEqual(['succeeded', [], []]);
  expect(graph.edges.map(({ src, dst }) => src + dst)).toEqual(['xy']);
});

test('a line string is a geography and no string, so an empty one is NULL', async () => {
  const sandbox = await town('CREATE TAG road(course geography(linestring))');
  const data = { 'road.csv': 'id,course\na,"linestring(0 1, 2 3)"\nb,\n' };
  const { graph } = await load(sandbox, data, { sources: [{ path: 'road.csv' }] });
  expect(graph.vertices.map(({ props }) => props.course)).toEqual([
    expect.stringMatching(/^LINESTRING\(0 1, ?2 3\)$/),
    null,
  ]);
});
