import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { namesIn } from '../../../lib/mapping/auto/file-names.ts';
import { runCli } from '../../support/cli.ts';
import { readResults, scratchFolder } from '../../support/jobs.ts';
import { expectNbaGraph, nbaFolder } from '../../support/nba.ts';
import { sandboxWith } from '../../support/sandbox.ts';
import { containing, hash, load, readable, space } from './support.ts';

const PEOPLE = space(`CREATE TAG person(first_name string, age int); CREATE TAG city(id string, name string);
  CREATE EDGE knows(since int);`);

describe('a file named after its tag or edge type', () => {
  it('is found by its own name or its folder, whatever the case and the spaces', async () => {
    const { stored, reasons } = await load(PEOPLE, {
      'Person.csv': 'ID,First Name,age\na,Ann,30\n',
      'person/day=1/part-0001.csv': 'age;id\n41;b\n',
      'person/europe.tsv': 'id\tfirst_name\nc\tCy\n',
      'city (2).csv': 'name,id\nOslo,o\n',
      'knows.csv': 'src,dst,rank,since\na,b,2,1999\n',
    });
    expect(reasons).toEqual([]);
    expect(stored).toEqual({
      'person a': { first_name: 'Ann', age: '30' },
      'person b': { first_name: null, age: '41' },
      'person c': { first_name: 'Cy', age: null },
      'city o': { id: 'o', name: 'Oslo' },
      'knows a>b@2': { since: '1999' },
    });
  });

  it.each([
    ['people.csv', 'id,age\na,1\n', 'has no tag people; it has city, person'],
    ['person.csv', 'id,agee\na,1\n', 'tag person has no property agee'],
    ['person.csv', 'key,age\na,1\n', 'no header says where the ids are'],
    ['person.csv', 'id,age,Age\na,1,2\n', 'person.age is mapped twice'],
    ['knows.csv', 'src,dst,dst\na,b,c\n', 'names "dst" more than once'],
  ])('is refused as %s with %j', async (name, text, why) => {
    const { message, stored } = await load(PEOPLE, { [name]: text });
    expect(message).toContain(why);
    expect(stored).toEqual({});
  });

  it('shares its names with the other pieces of its table', () => {
    expect(namesIn('in/person/part-00017-abc.snappy.parquet')).toEqual(['person', 'in']);
    expect(namesIn('person_2024-03-31.csv.gz')).toEqual(['person']);
  });

  it('is left out by only', async () => {
    const files = { 'person.csv': 'id\na\n', 'knows.csv': 'src,dst\na,a\nbroken\n' };
    const { stored, reasons } = await load(PEOPLE, files, { settings: { only: 'vertices' } });
    expect([Object.keys(stored), reasons]).toEqual([['person a'], []]);
  });
});

describe('a typed header', () => {
  it('maps several tags, joined entries and id options', async () => {
    const { stored } = await load(PEOPLE, {
      'a.csv': ':ignore,person.age:int,:vid(+string+P_)/city.id,city.name\nx,30,a,Oslo\n',
      'b.csv': 'knows.since:int,:DST_VID(hash+string),:SRC_VID,:RANK\n1999,b,a,7\n',
      'person.csv': ':VID,age:int\nz,5\n',
    });
    expect(stored).toEqual({
      'person P_a': { first_name: null, age: '30' },
      'city P_a': { id: 'a', name: 'Oslo' },
      [`knows a>${hash('b')}@7`]: { since: '1999' },
      'person z': { first_name: null, age: '5' },
    });
  });

  it('says that a column with no tag is not loaded', async () => {
    const { report } = await load(PEOPLE, { 'a.csv': ':VID,person.age,note\na,1,x\n' });
    expect(report.warnings).toEqual(containing('no tag is named for "note"'));
  });

  it.each([
    [':VID,person.age:integr', 'unknown type "integr"'],
    [':VID,:SRC_VID,:DST_VID', 'mixes vertices and edges'],
    [':SRC_VID,knows.since', 'has no :DST_VID'],
    [':VID,:VID', ':VID more than once'],
    [':VID(md5),person.age', '":VID(md5)" is not understood'],
    [':VID,:LABLE', '":LABLE" is not a header word'],
  ])('%s is refused', async (header, why) => {
    expect((await load(PEOPLE, { 'a.csv': `${header}\n` })).message).toContain(why);
  });
});

describe('Gremlin CSV', () => {
  const AIR =
    space(`CREATE TAG airport(code string, runways int32, open bool, at geography(point), built datetime, gates string);
    CREATE TAG country(code string, people int); CREATE TAG hub(tier int NOT NULL); CREATE TAG \`vertex\`(code string);
    CREATE EDGE route(miles int, key string); CREATE EDGE \`edge\`();`);
  const NODES = '~id,~label\n1,airport\n2,airport\n';

  it('takes a label from each row, with typed and list columns', async () => {
    const { stored, reasons, report } = await load(AIR, {
      'v.csv': [
        '~ID,~label,code,runways:Int,open:Boolean,at:Geo,built:Date,gates:Long[],people:long:single,tier:Int',
        '1,airport,OSL,2,TRUE,11.1 60.2,1998-10-08T10:30,1;007;9007199254740993,,',
        '2,country,NO,,,,,,5000000,',
        '3,airport;hub,null,,,,2001-02-03,,,1',
        '4,,x,,,,,,,',
        '5,country,SE,3,,,,,,',
        '6,planet,,,,,,,,',
        '7,airport,,,maybe,,,,,',
        '8,airport,,,,,,1;x,,',
        '9,hub,,,,,,,,',
      ].join('\n'),
    });
    expect(Object.keys(stored).sort()).toEqual(['airport 1', 'airport 3', 'country 2', 'hub 3', 'vertex 4']);
    expect(stored['airport 1']).toMatchObject({ open: true, at: 'POINT(11.1 60.2)', gates: '[1,7,9007199254740993]' });
    expect(stored['airport 1'].built).toMatch(/^1998-10-08T10:30:00/);
    expect(stored['airport 3']).toMatchObject({ code: null, gates: null });
    expect(reasons).toEqual(
      containing(
        '6: country.runways: the row has a value',
        '7: "planet" is no tag',
        '8: airport.open',
        '9: airport.gates: in the list, "x"',
        '10: hub.tier',
      ),
    );
    expect(report.rows).toMatchObject({ read: 9, written: 4, rejected: 5, filtered: 0 });
  });

  it.each([
    ['gates:String[]', 'a;b\\;c;a', '["a","b;c","a"]'],
    ['gates:string:set', 'a;b;a', '["a","b"]'],
    ['gates:Double(set)[]', '1.50;1.5;2', '[1.5,2]'],
    ['gates:bool:list', 'True;false', '[true,false]'],
    ['gates:String(single)', 'a;b', 'a;b'],
  ])('reads %s', async (column, cell, value) => {
    const { stored } = await load(AIR, { 'v.csv': `~id,~label,${column}\n1,airport,${cell}\n` });
    expect(stored['airport 1'].gates).toBe(value);
  });

  it('keeps parallel edges apart by a rank that the order of rows does not change, and rejects orphans', async () => {
    const rows = ['e1,1,2,route,5', 'e2,1,2,route,5', ',1,2,route,6', ',1,2,route,7', 'e5,1,9,route,1', 'e6,1,2,,'];
    const sources = [{ path: '*.csv', auto: { keepEdgeIdAs: 'key' } }];
    const run = (lines) =>
      load(AIR, { 'v.csv': NODES, 'e.csv': `~id,~from,~to,~label,miles:Int\n${lines.join('\n')}` }, { sources });
    const { stored, graph, reasons } = await run(rows);
    expect(graph.edges.map(({ props }) => props.miles).sort()).toEqual(['5', '5', '6', '7']);
    expect(stored[`route 1>2@${hash('e1')}`]).toEqual({ miles: '5', key: 'e1' });
    expect(reasons).toEqual(containing('6: this is an orphan', '7: edge.key: the row has a value'));
    expect((await run(rows.toReversed())).stored).toEqual(stored);
  });

  it('merges under UPSERT, where an empty cell keeps and null clears', async () => {
    const files = { 'v.csv': '~id,~label,code,people:Long\n1,country,NO,5\n1,country,,null\n' };
    const { stored } = await load(AIR, files, { sources: [{ path: 'v.csv', auto: { mode: 'UPSERT' } }] });
    expect(stored).toEqual({ 'country 1': { code: 'NO', people: null } });
  });

  it('is checked in a dry run whose hook would create the schema', async () => {
    const manager = { spaceName: 's', hooks: { before: [{ statements: [AIR] }] } };
    const { report } = await load(
      '',
      { 'v.csv': '~id,~label,runways:Int\n1,airport,2\n2,airport,x\n' },
      { manager, settings: { dryRun: true } },
    );
    expect(report.rows).toMatchObject({ read: 2, rejected: 1 });
  });

  it.each([
    ['~id,code:Text', 'has no known type'],
    ['~id,~from', 'lacks ~to'],
    ['~label,code', 'lacks ~id'],
    ['~id,~label,colour', 'no tag of space s has a property colour'],
  ])('%s is refused', async (header, why) => {
    expect((await load(AIR, { 'v.csv': `${header}\n${header.replace(/[^,]+/g, '1')}\n` })).message).toContain(why);
  });
});

describe('run with no config', () => {
  it('loads a folder, names what it skips, and takes the fixed fail data back', async () => {
    const sandbox = await sandboxWith(PEOPLE);
    const cwd = scratchFolder({
      'data/person/part-1.csv': 'id,age\na,30\nb,old\n',
      'data/knows.txt': 'src|dst\na|a\n',
      'data/README': 'Some people.',
      'data/.git/person.csv': 'id\nhidden\n',
      'fixed/source-1/data/person/part-1.csv': 'id,age\nb,80\n',
    });
    const run = (...more) => runCli(['run', 'data', '--space', 's', '--address', sandbox.address, ...more], { cwd });
    const { code, stderr } = await run('--out', 'out');
    expect(stderr).toContain('skipped as not data: data/.git, data/README');
    expect(code).toBe(3);
    expect((await run('--repair', 'fixed')).code).toBe(0);
    const { stored } = readable({ graph: sandbox.dump().s, ...readResults(join(cwd, 'out')) });
    expect(Object.keys(stored).sort()).toEqual(['knows a>a@0', 'person a', 'person b']);
  });

  it.each([
    [['a.csv'], 'add --space NAME'],
    [['--port', '5699', '--callback', 'x'], 'no HTTP server mode'],
    [['-config', 'import.yaml', 'a.csv'], 'this config names its own files'],
  ])('refuses %j', async (args, why) => {
    const { code, stderr } = await runCli(args, { cwd: scratchFolder({ 'import.yaml': 'manager: { spaceName: s }' }) });
    expect([code, stderr]).toEqual([2, expect.stringContaining(why)]);
  });

  it.skipIf(!nbaFolder)("loads NebulaGraph's nba folder as it is", async () => {
    const sandbox = await sandboxWith(
      space(`CREATE TAG player(name string, age int); CREATE TAG team(name string);
        CREATE TAG bachelor(name string, speciality string); CREATE EDGE like(likeness int);
        CREATE EDGE serve(start_year int, end_year int); CREATE EDGE teammate(start_year int, end_year int);`),
    );
    expect((await runCli(['run', nbaFolder, '--space', 's', '--address', sandbox.address])).code).toBe(0);
    expectNbaGraph(sandbox.dump().s);
  });
});
