import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { graphAt } from '../nebula/support.ts';
import { KNOWS, load, OLD_PERSON, PEOPLE, town } from './support.ts';

const client = { heartbeat: '1ms' };
const settings = { addProperties: true };
const SELF_MAPPING = [{ path: '*.csv' }];
const GAINED = { 'person.csv': 'id,Name,age,zip,height\na,Ann,30,0150,1.7\n', 'knows.csv': 'src,dst,since\na,old,1\n' };
const ALTER = 'ALTER TAG `person` ADD (`zip` string, `height` double)';

const changes = (sandbox) => sandbox.requests.filter((text) => /^(ALTER|CREATE|DROP)/.test(text));
const propsOf = (graph, id) => graph.vertices.find((vertex) => vertex.id === id).props;

test('a new column stops the job, with a message that names the flag', async () => {
  const sandbox = await town();
  const { report } = await load(sandbox, GAINED, { sources: SELF_MAPPING, settings: { createSchema: true } });
  expect(report.message).toMatch(/no property zip.*--add-properties/);
  expect(changes(sandbox)).toEqual([]);
});

test('the flag adds what is missing, and nothing else, once', async () => {
  const sandbox = await town(OLD_PERSON);
  const dry = await load(sandbox, GAINED, { sources: SELF_MAPPING, settings: { ...settings, dryRun: true } });
  expect([dry.report.createdSchema, changes(sandbox)]).toEqual([['USE `town`', ALTER], []]);

  const { graph } = await load(sandbox, GAINED, { sources: SELF_MAPPING, client, settings });
  expect(propsOf(graph, 'a')).toEqual({ name: 'Ann', age: '30', zip: '0150', height: 1.7 });
  expect(propsOf(graph, 'old')).toEqual({ name: 'Old', age: '90', zip: null, height: null });

  // With nothing to add, it neither profiles the rows nor waits.
  const { report } = await load(sandbox, GAINED, { sources: SELF_MAPPING, client: { heartbeat: '1h' }, settings });
  expect(report.timings.phases.map(({ name }) => name)).not.toContain('profile');
  expect([report.status, changes(sandbox)]).toEqual(['succeeded', [ALTER]]);
});

test('a config gives the columns and their types', async () => {
  const sandbox = await town();
  const [knows] = KNOWS.edges;
  const sources = [
    PEOPLE,
    { ...KNOWS, edges: [{ ...knows, props: [{ name: 'weight', type: 'float', column: 'w' }] }] },
  ];
  const data = { 'people.csv': 'id,name,a.b\na,Ann,2020-01-31\n', 'knows.csv': 'from,to,w,other\na,a,1,x\n' };
  const { graph } = await load(sandbox, data, { sources, client, settings });
  expect(changes(sandbox)).toEqual(['ALTER TAG `person` ADD (`a_b` date)', 'ALTER EDGE `knows` ADD (`weight` float)']);
  expect([propsOf(graph, 'a').a_b, graph.edges[0].props.weight]).toEqual(['2020-01-31', 1]);
});

test('where a cell names the tag, each gains what its own rows fill', async () => {
  const sandbox = await town('CREATE TAG pet(name string)');
  const data = { 'v.csv': '~id,~label,name,age,legs:Int\na,person,Ann,3,\nb,pet,Bo,,4\nc,ship,,7,\n' };
  await load(sandbox, data, { sources: SELF_MAPPING, client, settings: { ...settings, createSchema: true } });
  expect(changes(sandbox)).toEqual([
    'CREATE TAG IF NOT EXISTS `ship`(`age` int64)',
    'ALTER TAG `pet` ADD (`legs` int32)',
  ]);
});

test.each([
  ['a missing tag', { 'ship.csv': 'id,x\na,1\n', ...GAINED }, {}, 'has no tag ship'],
  ['a budget', { 'person.csv': 'id,age,x\na,old,1\n' }, { maxErrors: 0 }, 'maxErrors'],
])('nothing is altered in a job that %s stops', async (_, data, more, why) => {
  const sandbox = await town();
  const { report } = await load(sandbox, data, { sources: SELF_MAPPING, settings: { ...settings, ...more } });
  expect([report.message, changes(sandbox)]).toEqual([expect.stringContaining(why), []]);
});

test.each([
  ['zip string, height double', 'succeeded'],
  ['zip int, height double', 'failed'],
])('where (%s) is added meanwhile, as by an earlier attempt, the job has %s', async (columns, status) => {
  const sandbox = await town();
  const onHost = (host) => {
    const send = host.queue.send.bind(host.queue);
    host.queue.send = async (...args) => {
      if (JSON.stringify(args).includes('"create') && changes(sandbox).length === 0) {
        const graph = graphAt(sandbox.address, { space: 'town' });
        await graph.execute(`ALTER TAG person ADD (${columns})`);
        await graph.close();
      }
      return send(...args);
    };
  };
  const { report } = await load(sandbox, GAINED, { sources: SELF_MAPPING, client, settings, onHost });
  expect([report.status, changes(sandbox).length]).toEqual([status, 2]);
});

test('no row is sent before every daemon has heard of the properties', async () => {
  const sandbox = await town('', { schemaDelayMs: 400 });
  await sleep(400);
  const { report } = await load(sandbox, GAINED, { sources: SELF_MAPPING, client: { heartbeat: '250ms' }, settings });
  expect(report.status).toBe('succeeded');
  expect(sandbox.requests.filter((text) => text.startsWith('INSERT VERTEX'))).toHaveLength(1);
});

const WITH_FRIEND = {
  ...PEOPLE,
  edges: [{ name: 'likes', src: { id: { column: 'id' } }, dst: { id: { column: 'to' } } }],
};

test.each([
  ['alone', PEOPLE, 'id,name,age,zip\na,Ann,30,0150\n'],
  ['beside an edge', WITH_FRIEND, 'id,name,age,to,zip\na,Ann,30,a,0150\n'],
])('a tag with no props, %s, loads without a new column and says so, or gains it', async (_, source, content) => {
  const sandbox = await town('CREATE EDGE likes()');
  const [data, sources] = [{ 'people.csv': content }, [source]];
  const { report, graph } = await load(sandbox, data, { sources });
  expect([report.status, propsOf(graph, 'a')]).toEqual(['succeeded', { name: 'Ann', age: '30' }]);
  expect(report.warnings).toEqual([expect.stringMatching(/tag person matches the column "zip", .*--add-properties/)]);

  const added = await load(sandbox, data, { sources, client, settings });
  expect(changes(sandbox)).toEqual(['ALTER TAG `person` ADD (`zip` string)']);
  expect([propsOf(added.graph, 'a').zip, added.report.warnings]).toEqual(['0150', []]);
});

test('a new column that two mappings could take is given to neither', async () => {
  const sandbox = await town();
  const sources = [{ ...WITH_FRIEND, edges: [{ ...WITH_FRIEND.edges[0], name: 'knows' }] }];
  const data = { 'people.csv': 'id,name,age,to,since,zip\na,Ann,30,a,1,0150\n' };
  const { report } = await load(sandbox, data, { sources, client, settings });
  expect([report.status, changes(sandbox)]).toEqual(['succeeded', []]);
  expect(report.warnings).toEqual([expect.stringContaining('list each under the props of its mapping')]);
});
