import { describe, expect, it } from 'vitest';
import { expectBalanced } from '../../steps/support.ts';
import { runJob, scratchFolder } from '../../support/jobs.ts';
import { sandboxWith } from '../../support/sandbox.ts';
import { containing, load, readable, space } from './support.ts';

const lines = (...rows) => `${rows.join('\n')}\n`;

async function create(files, { settings, ...config } = {}) {
  const job = await load('', files, { ...config, settings: { createSchema: true, ...settings } });
  expectBalanced(job.report);
  return job;
}

const failDataOf = ({ report, read }) => report.files.flatMap(({ failData }) => failData.map(read)).join('');

const edgesIn = (stored) =>
  Object.keys(stored)
    .filter((key) => key.includes('>'))
    .sort();

describe("neo4j-admin's CSV", () => {
  it('keeps groups apart, and reads labels, types, arrays and points', async () => {
    const { stored, reasons } = await create({
      'crew.csv': lines(
        'no:ID(Crew){id-type:long},zip,:IGNORE,born:INT,marks:float[],:LABEL,at:datetime{timezone:Europe/Oslo}',
        '1,0150,x,1990,1.5;2,Sailor;Cook,2024-01-01T12:00',
        '2,,y,,,,',
        '3,1,z,old,,Sailor,',
      ),
      'ports.csv': lines(':ID(Port)\tsea:point\tmap:point', '1\t{latitude:59.9, longitude: 10.7}\t{x:1, y:2}'),
      'rels.csv': lines(':START_ID(Crew),:END_ID(Port),:TYPE', '1,1,FROM', '2,2,FROM'),
    });
    const first = { no: '1', zip: '0150', born: '1990', marks: '[1.5,2]', at: '2024-01-01T11:00:00.000000' };
    expect(stored).toEqual({
      'Sailor Crew:1': first,
      'Cook Crew:1': first,
      'vertex Crew:2': { no: '2' },
      'ports Port:1': { sea: 'POINT(10.7 59.9)', map: '{x:1, y:2}' },
      'FROM Crew:1>Port:1@0': {},
    });
    expect(reasons).toEqual(containing('4: ', '3: '));
  });

  it('keeps "" as the empty string in text, where a cell with nothing is no value', async () => {
    const rows = Array.from({ length: 200 }, (_, at) => `n${at},${at % 2 ? '""' : ''},"",Ship`);
    const files = { 'n.csv': lines(':ID,note,crew:int,:LABEL', ...rows, 'm,x,1,Ship', 't,"",,Tug') };
    const notesIn = ({ stored }) => ['Ship n0', 'Ship n1', 'Ship n198', 'Ship n199'].map((key) => stored[key].note);
    const created = await create(files);
    expect(notesIn(created)).toEqual([null, '', null, '']);
    expect([created.stored['Ship n1'].crew, created.stored['Tug t']]).toEqual([null, { note: '' }]);

    const schema = `${space('CREATE TAG Ship(note string, crew int); CREATE TAG Tug(note string)')};
      INSERT VERTEX Ship(note) VALUES "n0":("old"), "n1":("old"), "n198":("old"), "n199":("old")`;
    const sourcesWith = (auto) => ({ sources: [{ path: 'n.csv', auto }] });
    expect(notesIn(await load(schema, files, sourcesWith({ mode: 'UPSERT' })))).toEqual(['old', '', 'old', '']);
    expect(notesIn(await load(schema, files, sourcesWith({ mode: 'INSERT' })))).toEqual([null, '', null, '']);
    const ignoring = sourcesWith({ mode: 'INSERT', nullValue: '' });
    expect(notesIn(await load(schema, files, ignoring))).toEqual([null, null, null, null]);
  });

  it('loads beside a file that is only a header, though the space has nothing of its kind', async () => {
    const [nodes, edges] = [':ID,name,:LABEL', ':START_ID,:END_ID,:TYPE,since:int'];
    const files = { 'n.csv': lines(nodes, 'a,Ann,Cook'), 'none.csv': lines(':ID,age,:LABEL'), 'e.csv': lines(edges) };
    const schema = space('CREATE TAG Cook(name string)');
    for (const job of [await create(files), await load(schema, files)])
      expect([job.message, job.stored]).toEqual([undefined, { 'Cook a': { name: 'Ann' } }]);
    const { message } = await load(schema, { ...files, 'e.csv': lines(edges, 'a,a,KNOWS,1') });
    expect(message).toContain('has none; create them first');
  });

  it('takes labels from an option and from several columns', async () => {
    const { stored } = await create(
      {
        'a.csv': lines('k:ID{label:Ship},:LABEL', 'a,', 'b,Tug|Old'),
        'b.csv': lines(':ID,:LABEL,:LABEL', 'c,,Tug', 'd,,'),
      },
      { sources: [{ path: '*.csv', auto: { arrayDelimiter: '|' } }] },
    );
    expect(Object.keys(stored).sort()).toEqual(['Old b', 'Ship a', 'Ship b', 'Tug b', 'Tug c', 'vertex d']);
  });

  it('keeps composite ids apart, unless relationships spell them end to end', async () => {
    const nodes = lines('a:ID,b:ID', '1,11', '11,1', '2,2');
    const apart = await create({ 'n.csv': nodes, 'e.csv': lines(':START_ID,:START_ID,:END_ID,:END_ID', '1,11,11,1') });
    expect(Object.keys(apart.stored).sort()).toEqual(['e 1:11>11:1@0', 'n 11:1', 'n 1:11', 'n 2:2']);
    const files = { 'n.csv': nodes, 'e.csv': lines(':START_ID,:END_ID', '22,22') };
    expect((await create(files)).message).toContain('concatIds');
    const joined = await create(files, { sources: [{ path: '*.csv', auto: { concatIds: true } }] });
    expect(edgesIn(joined.stored)).toEqual(['e 22>22@0']);
  });

  it('pairs header files with their data by name, and puts the header on fail data', async () => {
    const job = await create({
      'ship_header.csv': ':ID;tons:int',
      'ship-part1.csv': lines('\ufeffa;1', 'id;2', 'c;heavy'),
      'ship-part2.csv': lines('key;tons', 'd;4'),
      'ship_tows_ship_header.csv': lines(':START_ID,:END_ID'),
      'ship_tows_ship.csv': lines('a,d'),
      'port/header.csv': lines(':ID,name'),
      'port/north.csv': lines('p,Oslo'),
      'headers/dock.csv': lines(':ID'),
      'data/dock.csv': lines('k'),
    });
    expect(job.stored).toEqual({
      ...{ 'ship a': { tons: '1' }, 'ship id': { tons: '2' }, 'ship d': { tons: '4' } },
      ...{ 'port p': { name: 'Oslo' }, 'dock k': {}, 'ship_tows_ship a>d@0': {} },
    });
    expect(job.reasons).toEqual(containing('3: '));
    expect(failDataOf(job)).toBe(lines('\ufeff:ID;tons:int', 'c;heavy'));
  });

  it.each([
    [{ 'n.csv': lines(':ID,a:money', '1,2') }, '"a:money" has no known type'],
    [{ 'n.csv': lines(':ID,:ACTION', '1,DELETE') }, 'incremental import'],
    [{ 'n.csv': lines(':START_ID,:TYPE', '1,A') }, 'no :END_ID'],
    [{ 'n.csv': lines(':ID,:TYPE', '1,A') }, 'mixes nodes and relationships'],
    [{ 'n_header.csv': ':ID,a', 'header_n.csv': ':ID,b', 'n.csv': '1,2' }, 'could each be its header'],
    [{ 'n_header.csv': ':ID,a', 'n_likes_n.csv': '1,2' }, 'no header says where the ids are'],
  ])('refuses %j', async (files, why) => {
    expect((await create(files)).message).toContain(why);
  });
});

describe('parallel edges of a multigraph', () => {
  const NODES = lines(':ID', 'a', 'b', 'c');
  const calls = (...rows) => lines(':START_ID,:END_ID,:TYPE,mins:int', ...rows);
  const FILES = {
    'n.csv': NODES,
    'r1.csv': calls('a,b,CALL,1', 'a,c,CALL,2', 'a,b,CALL,1', 'a,b,TEXT,', 'a,b,TEXT,'),
    'r2.csv': calls('b,a,CALL,4', 'a,b,CALL,5'),
  };

  it('are numbered across files and chunks, and no other edge has a rank', async () => {
    const { stored, report } = await create(FILES, { settings: { chunkSize: 30, verifyPercent: 100 } });
    expect(edgesIn(stored).map((key) => `${key} ${stored[key].mins}`)).toEqual([
      ...['CALL a>b@0 1', 'CALL a>b@1 1', 'CALL a>b@2 5', 'CALL a>c@0 2', 'CALL b>a@0 4'],
      ...['TEXT a>b@0 undefined', 'TEXT a>b@1 undefined'],
    ]);
    expect([report.status, report.rows.written]).toEqual(['succeeded', 10]);
  });

  it('collapse where the last is asked for', async () => {
    const { stored } = await create(FILES, { settings: { parallelEdges: 'last' } });
    expect([edgesIn(stored).length, stored['CALL a>b@0']]).toEqual([4, { mins: '5' }]);
  });

  it('are not overwritten by a repair', async () => {
    const sandbox = await sandboxWith(space('CREATE TAG n(); CREATE EDGE CALL(mins int)'));
    const config = { manager: { spaceName: 's' } };
    const folder = scratchFolder({ 'import.yaml': config, 'n.csv': NODES, 'r.csv': calls('a,b,CALL,1', 'a,b,CALL,x') });
    await runJob(sandbox, { folder, id: 'first' });
    const repair = scratchFolder({ 'r.csv': calls('a,b,CALL,2') });
    await runJob(sandbox, { folder, id: 'second', repair });
    const { stored } = readable(await runJob(sandbox, { folder, id: 'third', repair }));
    expect(
      edgesIn(stored)
        .map((key) => stored[key].mins)
        .sort(),
    ).toEqual(['1', '2']);
  });
});

describe("APOC's CSV", () => {
  it('has nodes and relationships in one table', async () => {
    const { stored, reasons } = await create({
      'all.csv': lines(
        '"_id","_labels","Name","name","tons","_start","_end","_type","name"',
        '"0",":Ship:Tug","","Ada","12",,,,',
        '"1",":Port","Oslo","","",,,,',
        '"2","","","","",,,,',
        ',,,,,"0","1","AT","north"',
        ',,,,,"0","1","AT",""',
        ',":Port","Lost",,,,,,',
      ),
    });
    expect(stored).toEqual({
      ...{ 'Ship 0': { name: 'Ada', tons: '12' }, 'Tug 0': { name: 'Ada', tons: '12' } },
      ...{ 'Port 1': { Name: 'Oslo' }, 'vertex 2': {}, 'AT 0>1@0': { name: 'north' }, 'AT 0>1@1': { name: null } },
    });
    expect(reasons).toEqual(containing('7: '));
  });

  it('may have types, and no relationship', async () => {
    const { stored } = await create({
      'all.csv': lines('_id:id,_labels:label,code,marks:long,_start:id,_end:id,_type:label', '0,:A,1.50,"[1,2]",,,'),
    });
    expect(stored).toEqual({ 'A 0': { code: '1.50', marks: '[1,2]' } });
  });
});

describe("APOC's JSON", () => {
  const NODES = [
    '{"type":"node","id":"0","labels":["Ship","Tug"],"properties":{"id":9007199254740993,"å":["x"],"code":"1"}}',
    '{"type":"node","id":"1","labels":["Port"],"properties":{"Code":"","a:b":true}}',
    '{"type":"node","id":"2"}',
  ];
  const REL =
    '{"id":"0","type":"relationship","label":"AT","properties":{"code":1.5},"start":{"id":"0","labels":["Ship"],"properties":{"x":1}},"end":{"id":"1"}}';
  const ship = { id: '9007199254740993', å: '["x"]', code: '1' };

  it.each([
    ['lines', lines(...NODES, REL)],
    ['an array', `[${[...NODES, REL].join(',\n')}]`],
    ['two arrays', `{"nodes":[${NODES}],"rels":[${REL}]}`],
    ['objects by id', `{"nodes":{${NODES.map((node, at) => `"${at}":${node}`)}},"rels":{"0":${REL}}}`],
  ])('is read as %s', async (_, text) => {
    const { stored } = await create({ 'all.json': text });
    expect(stored).toEqual({
      ...{ 'Ship 0': ship, 'Tug 0': ship, 'Port 1': { Code: '', a_b: true }, 'vertex 2': {} },
      'AT 0>1@0': { code: 1.5 },
    });
  });

  it('gives bad rows back as they were', async () => {
    const bad = ['{"type":"node","id":"3","name":"x"}', '{"type":"path"}', '{"type":"node"', REL.replace('"1"', '"8"')];
    const job = await create({ 'all.jsonl': lines(...NODES, ...bad) });
    expect(job.reasons).toEqual(containing('"name"', 'neither', 'ends too soon', '7: '));
    expect(failDataOf(job)).toBe(lines(...bad));
  });

  it('is not taken for a table with a type and an id', async () => {
    const { stored } = await create(
      { 'part.jsonl': lines('{"type":"node","id":"a"}') },
      { sources: [{ path: 'part.jsonl' }] },
    );
    expect(Object.values(stored)).toEqual([{ type: 'node' }]);
  });
});

describe('GraphML', () => {
  const graphml = (keys, ...items) =>
    lines(
      `<?xml version="1.0"?><!-- <note> --><graphml xmlns="http://graphml.graphdrawing.org/xmlns" xmlns:y="y">${keys}`,
      '<graph edgedefault="undirected"><data key="title">T</data>',
      ...items,
      '</graph></graphml>',
    );
  const key = (id, domain, name, type, inside = '') =>
    `<key id="${id}" for="${domain}" attr.name="${name}" attr.type="${type}">${inside}</key>`;
  const data = (values) =>
    Object.entries(values)
      .map(([id, text]) => `<data key="${id}">${text}</data>`)
      .join('');

  it('has typed keys with defaults, and stores an undirected edge once', async () => {
    const keys = [
      key('d0', 'all', 'colour', 'string', '<default>red</default>'),
      ...[key('d1', 'node', 'w', 'string'), key('d2', 'edge', 'w', 'long'), key('d3', 'edge', 'w', 'double')],
      ...[key('d4', 'node', 'label', 'string'), key('d5', 'node', 'up', 'boolean')],
    ];
    const { stored } = await create({
      'net.graphml': graphml(
        keys.join(''),
        `<node id="a">${data({ d0: '', d1: '1.0', d4: 'A &amp; B', d5: 'True' })}</node>`,
        `<edge source="a" target="b">${data({ d2: 1 })}</edge><node id="b"/>`,
        `<edge source="a" target="b" directed="true">${data({ d3: 2.5, d0: 'blue' })}</edge>`,
      ),
    });
    expect(stored).toEqual({
      'vertex a': { colour: '', w: '1.0', label: 'A & B', up: true },
      'vertex b': { colour: 'red', w: null, label: null, up: null },
      'edge a>b@0': { colour: 'red', w: 1, directed: null },
      'edge a>b@1': { colour: 'blue', w: 2.5, directed: true },
    });
  });

  it("takes APOC's and TinkerPop's labels", async () => {
    const { stored } = await create(
      {
        'g.xml': graphml(
          '',
          `<node id="n0" labels=":A:B">${data({ labels: ':A:B', TYPE: ':A:B', n: 1 })}</node>`,
          `<node id="n1">${data({ labelV: 'C:D' })}</node><node id="7">${data({ labelV: 'E::F' })}</node>`,
          `<edge id="e0" source="n0" target="n1" label="R">${data({ label: 'R' })}</edge>`,
          `<edge id="8" source="7" target="n1">${data({ labelE: 'knows' })}</edge>`,
        ),
      },
      { sources: [{ path: 'g.xml', auto: { keepEdgeIdAs: 'key' } }] },
    );
    expect(stored).toEqual({
      ...{ 'A n0': { n: '1' }, 'B n0': { n: '1' }, 'C n1': {}, 'D n1': {}, 'E 7': {}, 'F 7': {} },
      ...{ 'R n0>n1@0': { key: 'e0' }, 'knows 7>n1@0': { key: '8' } },
    });
  });

  it("flattens nested graphs, and keeps yEd's captions", async () => {
    const drawn = data({ g: '<y:ShapeNode> <y:Fill color="#FFF"/><y:NodeLabel>Box</y:NodeLabel></y:ShapeNode>' });
    const { stored } = await create({
      'g.graphml': graphml(
        '<key id="g" for="node" yfiles.type="nodegraphics"/>',
        `<node id="a">${drawn}<graph><node id="a::b"/></graph></node>`,
      ),
    });
    expect(stored).toEqual({ 'vertex a': { label: 'Box', parent: null }, 'vertex a::b': { label: null, parent: 'a' } });
  });

  it('rejects bad elements alone, and loads them once they are fixed', async () => {
    const sandbox = await sandboxWith(space('CREATE TAG `vertex`(n int)'));
    const items = [
      `<node id="a">${data({ n: 'x' })}</node>`,
      '<node/>',
      '<hyperedge/>',
      `<node id="c">${data({ n: '<b/>' })}</node>`,
    ];
    const folder = scratchFolder({
      'import.yaml': { manager: { spaceName: 's' }, settings: { createSchema: true } },
      'g.graphml': graphml(key('n', 'node', 'n', 'int'), ...items, '<node id="b"/>'),
    });
    const job = readable(await runJob(sandbox, { folder }));
    expect(job.reasons).toEqual(containing('3: ', '4: ', '5: a hyperedge', '6: its data "n" holds elements'));
    const [row] = failDataOf(job).split('\n');
    const repair = scratchFolder({ 'g.graphml.jsonl': row.replace('"x"', '"5"') });
    const { stored } = readable(await runJob(sandbox, { folder, repair, settings: { forceRepair: true } }));
    expect(stored).toEqual({ 'vertex a': { n: '5' }, 'vertex b': { n: null } });
  });
});
