import { expect, test } from 'vitest';
import { crowd, expectNoRowSent, idsIn, KNOWS, knows, load, OLD_PERSON, PEOPLE, people, town } from './support.ts';

const DATA = { 'people.csv': people('a,Ann,1', 'b,Bo,x', 'a,Ann,2'), 'knows.csv': knows('a,old,1', 'a,z,1') };

test("a dry run gives the real run's report and lists, and changes nothing", async () => {
  const sandbox = await town(OLD_PERSON);
  const before = sandbox.dump();
  const hooks = {
    before: [{ statements: ['UPDATE CONFIGS storage:wal_ttl=1'] }],
    after: [{ statements: ['USE town; SUBMIT JOB STATS'] }],
  };
  const dry = await load(sandbox, DATA, { hooks, settings: { dryRun: true, verifyPercent: 100 } });
  expect(sandbox.dump()).toEqual(before);
  expect(sandbox.requests.filter((text) => !/^(USE|SHOW|DESC|FETCH|MATCH)/.test(text))).toEqual([]);

  const real = await load(sandbox, DATA, { hooks });
  const told = ({
    report: { status, rows, errors, files, mappings, faults, topDuplicates, topMissingVertices },
    rejected,
  }) => ({ status, rows, errors, files, mappings, faults, topDuplicates, topMissingVertices, rejected });
  expect(told(dry)).toEqual(told(real));
  expect([dry.report.dryRun, real.report.dryRun]).toEqual([true, false]);
  expect(real.report.topDuplicates).toMatchObject([{ id: 'a', count: 2 }]);
  expect(real.report.topMissingVertices).toMatchObject([{ id: 'z', count: 1 }]);
});

test('vertices only, then edges only, and neither needs the files of the other', async () => {
  const sandbox = await town(OLD_PERSON);
  const only = (kind, file) =>
    load(sandbox, { [file]: DATA[file] }, { sources: [PEOPLE, KNOWS], settings: { only: kind } });
  expect((await only('vertices', 'people.csv')).graph).toMatchObject({ vertices: { length: 2 }, edges: [] });
  const { graph, report } = await only('edges', 'knows.csv');
  expect(graph.edges).toHaveLength(2);
  expect(report).toMatchObject({ rows: { read: 2 }, errors: { orphanEdges: 1 } });
});

test('a source that also maps an edge has no duplicates, even when only its vertices are loaded', async () => {
  const data = { 'people.csv': 'id,name,age,from,to,since\na,Ann,1,a,b,1\na,Ann,1,a,c,1\n' };
  const settings = { only: 'vertices', maxDuplicateVertexIds: 0 };
  const { report } = await load(await town(), data, { sources: [{ ...KNOWS, ...PEOPLE }], settings });
  expect(report.status, report.message).toBe('succeeded');
});

test.each([
  ['a vertex', OLD_PERSON],
  ['only an edge', 'INSERT EDGE knows(since) VALUES "x"->"y":(1)'],
  ['only a tag that the job does not map', 'CREATE TAG pet(); INSERT VERTEX pet() VALUES "rex":()'],
  ['rows that an index hides', `${OLD_PERSON}; CREATE TAG INDEX late ON person(age)`],
])('requireEmptySpace refuses a space with %s', async (_, content) => {
  const sandbox = await town(content);
  const { report } = await load(sandbox, DATA, { settings: { requireEmptySpace: true } });
  expect(report).toMatchObject({ status: 'failed', message: expect.stringContaining('town is not empty') });
  expectNoRowSent(sandbox);
});

test('requireEmptySpace lets an empty space through', async () => {
  expect(idsIn((await load(await town(), DATA, { settings: { requireEmptySpace: true } })).graph)).toEqual(['a']);
});

test('clearSpace plans against an empty graph, and clears only once the budgets have passed', async () => {
  const sandbox = await town(OLD_PERSON);
  const clearing = (settings) => load(sandbox, DATA, { settings: { clearSpace: true, ...settings } });
  const over = await clearing({ maxOrphanEdges: 1 });
  expect(over.report).toMatchObject({ status: 'over-budget', errors: { orphanEdges: 2 } });
  expect(idsIn(over.graph)).toEqual(['old']);
  expect(idsIn((await clearing({ dryRun: true })).graph)).toEqual(['old']);
  expect(idsIn((await clearing({ maxOrphanEdges: 2 })).graph)).toEqual(['a']);
});

test('verify reads back the share that it is asked for', async () => {
  const { report } = await load(
    await town(),
    { 'people.csv': people(...crowd(200)) },
    { settings: { verifyPercent: 10 } },
  );
  expect(report).toMatchObject({ status: 'succeeded', verification: { checked: 20, mismatched: 0 } });
});

test('verify reports what the graph has changed or lost, by file and line', async () => {
  const sandbox = await town();
  sandbox.faults.onRequest = (text) => {
    if (!text.startsWith('FETCH')) return;
    sandbox.faults.onRequest = undefined;
    sandbox.run('UPDATE VERTEX ON person "p1" SET age = 99; DELETE VERTEX "p2"; DELETE EDGE knows "p0"->"p1"');
  };
  const data = { 'people.csv': people(...crowd(4)), 'knows.csv': knows('p0,p1,1') };
  const { report } = await load(sandbox, data, { settings: { verifyPercent: 100, orphanEdges: 'ignore' } });
  expect(report).toMatchObject({ status: 'failed', verification: { checked: 5, mismatched: 3 } });
  expect(report.verification.examples).toMatchObject([
    { file: 'people.csv', line: 3, reason: expect.stringContaining('age is 99, not 1') },
    { file: 'people.csv', line: 4, reason: expect.stringContaining('not there') },
    { file: 'knows.csv', line: 2 },
  ]);
});
