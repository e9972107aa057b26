import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { cancelJob } from '../../lib/engine/control-job.ts';
import { inOrderOfEffect } from '../../lib/hosts/aws/arrival/upload-order.ts';
import { resumeInSpace } from '../../lib/hosts/aws/spaces.ts';
import { startSandbox } from '../../sandbox/nebula/index.ts';
import { workbookOf, zipOf } from '../formats/containers.ts';
import { peopleConfig } from '../support/aws.ts';
import { LoadingWorld } from './loading-world.ts';
import { QUIET_MS } from './world.ts';

const MINUTE_MS = 60_000;
const csv = (...rows) => `id,name\n${rows.join('\n')}\n`;
const MISSPELT = 'id,nmae\n9,Ivy\n';
const ON_SUCCESS = { trigger: { waitForSuccess: true } };

const roads = (...rows) => `from,to,name\n${rows.join('\n')}\n`;
const ROAD = {
  name: 'road',
  src: { id: { column: 'from' } },
  dst: { id: { column: 'to' } },
  props: [{ name: 'name' }],
};
const OF_ROADS = { sources: [{ path: '*.csv', edges: [ROAD] }] };

let sandbox;
let spaces = 0;
beforeAll(async () => {
  sandbox = await startSandbox();
});
afterAll(() => sandbox.close());

/** The imports `in` and `too`, which load one new space. */
function newWorld(more = {}) {
  const space = `space_${++spaces}`;
  sandbox.run(`CREATE SPACE ${space}(partition_num=3, vid_type=INT64); USE ${space};
    CREATE TAG person(name string); CREATE TAG town(name string); CREATE EDGE road(name string);`);
  const world = new LoadingWorld(sandbox, { in: peopleConfig(space, more), too: peopleConfig(space, more) });
  return Object.assign(world, {
    names: () => Object.fromEntries(sandbox.dump()[space].vertices.map(({ id, props }) => [id, props.name])),
    roads: () =>
      sandbox
        .dump()
        [space].edges.map(({ props }) => props.name)
        .sort(),
    async load(files) {
      world.upload(files);
      await world.pass(MINUTE_MS);
    },
  });
}

describe('a receipt', () => {
  test('goes from waiting through loading to loaded, and the last is announced', async () => {
    const world = newWorld();
    world.downUntil.loader = world.now + MINUTE_MS;
    const [{ version }] = world.upload({ 'in/a.csv': csv('1,Ann', 'x,Bob') });
    const seen = [];
    for (const ms of [1000, 20_000, MINUTE_MS]) {
      await world.pass(ms);
      seen.push(...(await world.receipts('in/a.csv')));
    }
    expect(seen.map(({ state }) => state)).toEqual(['waiting', 'loading', 'loaded-with-rejects']);
    const [{ job }] = world.endings;
    expect(seen[2]).toMatchObject({
      formatVersion: 1,
      version,
      import: 'in',
      job,
      rows: { read: 2, written: 1, rejected: 1 },
    });
    expect(world.announced).toEqual([seen[2]]);
    expect([world.total('FilesNotLoaded'), world.total('JobsAllRejected')]).toEqual([0, 0]);
  });

  test('answers for all the tables of an archive or a workbook', async () => {
    const world = newWorld({ sources: [{ path: '*', member: '*', tags: [{ name: 'person', id: { column: 'id' } }] }] });
    const files = {
      'in/a.zip': zipOf({ 'a.csv': csv('1,Ann'), 'b.csv': csv('2,Bob', 'x,Xi') }),
      'in/b.xlsx': workbookOf({
        s: [
          ['id', 'name'],
          [3, 'Cy'],
        ],
      }),
      'in/c.zip': zipOf({ 'a.csv': csv('4,Di'), 'b.csv': 'name\nIvy\n' }),
      'in/d.zip': zipOf({ 'a.csv': csv('5,Ed') }, { crc: 1 }),
    };
    await world.load(files);
    expect((await Promise.all(Object.keys(files).map((key) => world.receipts(key)))).flat()).toMatchObject([
      { state: 'loaded-with-rejects', rows: { read: 3, written: 2 } },
      { state: 'loaded', rows: { written: 1 } },
      { state: 'failed', rows: { written: 1 }, reason: expect.stringContaining('c.zip/b.csv: the header has no') },
      { state: 'refused', reason: expect.stringContaining('checksum') },
    ]);
    expect(world.names()).toEqual({ 1: 'Ann', 2: 'Bob', 3: 'Cy', 4: 'Di' });
  });

  test('is given to what no job loads, and only a fault counts towards the alarms', async () => {
    const world = newWorld();
    await world.load({
      'nowhere/a.csv': '',
      'in/a.txt': '',
      'in/_SUCCESS': '',
      'in/x.manifest': '',
      'in/a.csv': csv('x,Bob'),
    });
    expect(await world.states()).toEqual({
      'nowhere/a.csv': 'not-matched',
      'in/a.txt': 'not-matched',
      'in/_SUCCESS': 'skipped',
      'in/x.manifest': 'skipped',
      'in/a.csv': 'loaded-with-rejects',
    });
    expect([world.total('FilesNotLoaded'), world.total('JobsAllRejected')]).toEqual([2, 1]);
  });

  test('follows a job that is cancelled and resumed', async () => {
    const world = newWorld();
    world.downUntil.loader = world.now + 1.5 * MINUTE_MS;
    await world.load({ 'in/a.csv': csv('1,Ann') });
    const [{ job }] = await world.receipts('in/a.csv');
    await cancelJob(world.host, job);
    await world.pass(MINUTE_MS);
    expect(await world.receipts('in/a.csv')).toMatchObject([
      { state: 'failed', reason: expect.stringContaining('cancelled') },
    ]);
    await resumeInSpace(world.host, job);
    expect(await world.receipts('in/a.csv')).toMatchObject([{ state: 'loading' }]);
    await world.pass(2 * MINUTE_MS);
    expect(await world.receipts('in/a.csv')).toMatchObject([{ state: 'loaded', job }]);
  });

  test('is announced once, however many firings read the file', async () => {
    const world = newWorld({ trigger: { schedule: { rate: '1h' } } });
    await world.load({ 'in/a.csv': csv('1,draft'), 'in/a.txt': '' });
    await world.load({ 'in/a.csv': csv('1,Ann') });
    for (const _ of [1, 2]) {
      world.fire('in');
      await world.pass(MINUTE_MS);
    }
    expect(world.endings).toHaveLength(2);
    expect((await world.receipts('in/a.csv')).map(({ state }) => state)).toEqual(['loaded', 'skipped']);
    expect(world.announced.map(({ state }) => state).sort()).toEqual(['loaded', 'not-matched', 'skipped']);
  });
});

describe('a bad file fails alone', () => {
  const anyFile = (more) => ({ sources: [{ ...peopleConfig('').sources[0], path: '*' }], ...more });

  test('in its own job, whether its header, its structure or its columns are wrong', async () => {
    const world = newWorld({ sources: [...anyFile().sources, { path: 'own/*.csv' }] });
    world.upload({ 'in/a.csv': MISSPELT });
    await world.load({
      'in/a.csv': csv('1,Ann'),
      'in/cut.json': '[{"id":8,"name":"Hal"},{"id":',
      'in/own/a.csv': ':VID,person.name\n2,Bob\n',
      'in/own/b.csv': ':VID,persons.name\n7,Gil\n',
    });
    expect(world.endings).toMatchObject([{ status: 'succeeded-with-rejects' }]);
    expect(world.names()).toEqual({ 1: 'Ann', 2: 'Bob' });
    expect(await world.receipts('in/a.csv')).toMatchObject([
      { state: 'loaded', rows: { written: 1 } },
      { state: 'refused', reason: expect.stringContaining('nmae') },
    ]);
    expect(await world.states()).toMatchObject({
      'in/cut.json': 'refused',
      'in/own/a.csv': 'loaded',
      'in/own/b.csv': 'refused',
    });
    expect(world.total('FilesNotLoaded')).toBe(3);
  });

  test('when it passes a budget by itself', async () => {
    const world = newWorld({ settings: { maxBadEntries: 1 } });
    await world.load({ 'in/a.csv': csv('1,Ann', 'x,Bob'), 'in/b.csv': csv('x,Cy', 'y,Di', '3,Ed') });
    expect(await world.states()).toEqual({ 'in/a.csv': 'loaded-with-rejects', 'in/b.csv': 'refused' });
    expect(world.names()).toEqual({ 1: 'Ann' });
  });

  test('when it has parallel edges', async () => {
    const world = newWorld(OF_ROADS);
    await world.load({ 'in/a.csv': roads('1,2,old', '1,2,new'), 'in/b.csv': roads('3,4,coast') });
    expect(await world.states()).toEqual({ 'in/a.csv': 'refused', 'in/b.csv': 'loaded' });
    expect(world.roads()).toEqual(['coast']);
  });

  test('in a roll, also from another version of its name', async () => {
    const world = newWorld({ loader: 'roll' });
    world.upload({ 'in/b.csv': MISSPELT });
    await world.load({ 'in/a.csv': csv('1,old'), 'in/b.csv': csv('1,Ann', '2,old'), 'in/c.csv': csv('2,Bob') });
    expect((await world.receipts('in/b.csv')).map(({ state }) => state)).toEqual(['loaded', 'refused']);
    expect(world.names()).toEqual({ 1: 'Ann', 2: 'Bob' });
  });

  test('but a data set fails whole, and names all its files', async () => {
    const world = newWorld(ON_SUCCESS);
    await world.load({ 'in/mon/a.csv': csv('1,Ann'), 'in/mon/b.csv': MISSPELT, 'in/mon/_SUCCESS': '' });
    const report = world.report(world.endings[0].job);
    expect(report).toMatchObject({ status: 'failed', files: [{ file: 'mon/a.csv' }, { file: 'mon/b.csv' }] });
    expect(Object.values(await world.states())).toEqual(['refused', 'refused', 'refused']);
    expect((await world.receipts('in/mon/a.csv'))[0].reason).toContain('mon/b.csv');
    expect(world.names()).toEqual({});
  });
});

describe('order', () => {
  test.each([
    ['one import', ['in/c.csv', 'in/b.csv', 'in/a.csv'], 1],
    ['two imports', ['in/c.csv', 'too/b.csv', 'in/a.csv'], 3],
  ])('of uploads to %s that waited out an outage is that of their upload', async (_, keys, jobs) => {
    const world = newWorld();
    world.downUntil.aggregator = world.now + 3.5 * MINUTE_MS;
    for (const key of keys) await world.load({ [key]: csv(`1,${key}`) });
    await world.pass(MINUTE_MS);
    expect([world.names(), world.endings.length]).toEqual([{ 1: 'in/a.csv' }, jobs]);
  });

  test('of uploads that come together is as people count, also when an outage ends among them', async () => {
    const world = newWorld();
    world.downUntil.aggregator = world.now + 6 * MINUTE_MS + 2000;
    world.upload({ 'in/z.csv': csv('1,z') });
    await world.pass(6 * MINUTE_MS);
    world.upload({ 'in/part-10.csv': csv('1,ten') });
    await world.pass(4000);
    await world.load({ 'in/part-9.csv': csv('1,nine') });
    expect(world.names()).toEqual({ 1: 'ten' });
  });

  test('makes no parallel edges of rows that an idle space would have taken one after the other', async () => {
    const world = newWorld(OF_ROADS);
    world.downUntil.aggregator = world.now + 2.5 * MINUTE_MS;
    for (const name of ['c', 'b', 'a']) await world.load({ [`in/${name}.csv`]: roads(`1,2,${name}`) });
    expect(Object.values(await world.states())).toEqual(['loaded', 'loaded', 'loaded']);
    expect(world.roads()).toEqual(['a']);
  });

  test('holds between the ends of a stream that never pauses', () => {
    const objects = ['d', 'c', 'b', 'a'].map((name, at) => ({ source: 0, name, modifiedAt: at * 6000 }));
    expect(inOrderOfEffect(objects, QUIET_MS).map(({ name }) => name)).toEqual(['c', 'd', 'a', 'b']);
  });
});

describe("Spark's output", () => {
  const tables = (pattern) =>
    ['person', 'town'].map((name) => ({
      path: `${name}/${pattern}`,
      tags: [{ ...peopleConfig('').sources[0].tags[0], name }],
    }));
  const written = (folder, row) => ({
    [`${folder}/_temporary/0/attempt_1/part-00000.csv`]: csv('99,half'),
    [`${folder}/part-00000.csv`]: csv(row),
    [`${folder}/.part-00000.csv.crc`]: Buffer.from([0, 1]),
    [`${folder}/_SUCCESS`]: '',
  });

  test.each([
    ['*.csv', 'in', ON_SUCCESS],
    ['**', 'in/2030-01-01', ON_SUCCESS],
    ['**/part-00000.csv', 'in', {}],
    ['**', 'in', {}],
  ])('loads table by table as %s under %s with %j', async (pattern, root, more) => {
    const world = newWorld({ ...more, sources: tables(pattern) });
    await world.load(written(`${root}/person`, '1,Ann'));
    expect(world.names()).toEqual({ 1: 'Ann' });
    await world.load(written(`${root}/town`, '2,Oslo'));
    expect(world.names()).toEqual({ 1: 'Ann', 2: 'Oslo' });
    expect(new Set(Object.values(await world.states()))).toEqual(new Set(['loaded', 'skipped']));
  });

  test.each([{ settings: { clearSpace: true } }, { loader: 'swap' }])('waits for every table with %j', async (more) => {
    const world = newWorld({ ...ON_SUCCESS, ...more, sources: tables('*.csv') });
    await world.load({ ...written('in/mon/person', '1,Ann'), 'in/mon/town/part-00000.csv': csv('2,unfinished') });
    expect(world.endings).toEqual([]);
    expect((await world.receipts('in/mon/person/_SUCCESS'))[0].reason).toContain('in/mon/town/*.csv');
    await world.load(written('in/mon/town', '2,Oslo'));
    expect([world.names(), world.endings.length]).toEqual([{ 1: 'Ann', 2: 'Oslo' }, 1]);
    expect(await world.states()).toMatchObject({
      'in/mon/person/_SUCCESS': 'loaded',
      'in/mon/person/part-00000.csv': 'loaded',
    });
  });
});
