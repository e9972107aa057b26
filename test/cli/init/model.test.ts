import { cpSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { hash, readable, space } from '../../config/dialects/support.ts';
import { workbookOf, zipOf } from '../../formats/containers.ts';
import { draftIn, initAndRun } from '../../support/init.ts';
import { runJob, scratchFolder } from '../../support/jobs.ts';
import { sandboxWith } from '../../support/sandbox.ts';

async function load(files, { schema, ...flags } = {}) {
  const result = await initAndRun(await sandboxWith(schema), scratchFolder(files), ['.'], { space: 's', ...flags });
  expect([result.message, result.reasons], result.draft).toEqual([undefined, []]);
  return { ...result, keys: Object.keys(result.stored).sort() };
}

/** The tags and edges that the top of the draft lists. */
async function modelOf(files) {
  const { draft } = await draftIn(scratchFolder(files), ['.']);
  return [...draft.matchAll(/^# {3}(.*)/gm)].map(([, line]) => line);
}

const lines = (header, count, row) => [header, ...Array.from({ length: count }, (_, at) => row(at + 1))].join('\n');
const numbered = (header, count = 9) => lines(header, count, (at) => `${at},x`);

test('the example library is a graph with no edit', async () => {
  const folder = scratchFolder();
  cpSync(new URL('../../../examples/library', import.meta.url), join(folder, 'library'), { recursive: true });
  const { stored, graph, report } = await initAndRun(await sandboxWith(), folder, ['library']);
  expect([graph.vertices.length, report.rows.rejected, report.errors.orphanEdges]).toEqual([12, 0, 0]);
  expect(stored['books books:5']).toEqual({ book_id: '5', title: 'Songs of the Harbour', year: '1902' });
  expect(graph.edges.map(({ type, src, dst, props }) => [src, type, dst, props.day].join(' ').trim()).sort()).toEqual([
    'books:1 has_author authors:1',
    'books:2 has_author authors:1',
    'books:3 has_author authors:2',
    'books:4 has_author authors:3',
    'members:1 borrowed books:1 2024-01-08',
    'members:1 borrowed books:1 2024-06-11',
    'members:1 borrowed books:3 2024-02-15',
    'members:2 borrowed books:1 2024-03-02',
    'members:2 borrowed books:2 2024-03-20',
    'members:2 referred_by members:1',
    'members:3 referred_by members:1',
    'members:4 borrowed books:5 2024-06-14',
    'members:4 referred_by members:3',
  ]);
});

describe('what names and values show', () => {
  test.each([
    ...['customerID', 'customer_id', 'Customer.id', 'CUSTOMER ID', 'customerid', 'id_customer', 'customer'].map(
      (name) => [name, 'has_customer'],
    ),
    ['billing_customer_no', 'has_billing_customer'],
    ['cust_id', 'has_cust'],
    ['placed_by', 'placed_by'],
  ])('%s refers to customers', async (name, edge) => {
    const files = { 'customers.csv': numbered('id,name'), 'zones.csv': numbered('id,name') };
    const model = await modelOf({ ...files, 'orders.csv': `id,${name}\n1,2\n2,2\n3,7\n` });
    expect(model.slice(3)).toEqual([`(orders)-[${edge}]->(customers)`]);
  });

  test.each(['quantity', 'sort_order', 'order_count', 'num_orders', 'zone_id', 'rating', 'order_year'])(
    '%s refers to nothing, though its numbers are keys',
    async (name) => {
      const files = { 'orders.csv': numbered('id,name'), 'notes.csv': `id,${name}\n1,2\n2,2\n3,7\n` };
      expect(await modelOf(files)).toEqual(['notes', 'orders']);
    },
  );

  test.each([
    [
      'a name that the values deny',
      { 'shops.csv': numbered('id,name'), 'notes.csv': 'id,shop_id\n1,77\n2,78\n' },
      ['notes', 'shops'],
    ],
    [
      'text that is all keys of one table',
      { 'countries.csv': 'code,name\nNO,a\nSE,b\n', 'ships.csv': 'id,flag\n1,NO\n2,SE\n' },
      ['countries', 'ships', '(ships)-[has_flag]->(countries)'],
    ],
    [
      'numbers too sparse to meet by chance',
      { 'a.csv': 'id\n17\n90211\n4400123\n', 'b.csv': 'id,x\n1,17\n2,90211\n3,4400123\n' },
      ['a', 'b', '(b)-[has_x]->(a)'],
    ],
    [
      'columns with a mark of their table',
      { 'customer.csv': 'c_custkey,c_a,c_b\n1,x,x\n2,x,x\n', 'orders.csv': 'o_orderkey,o_custkey,o_c\n1,2,x\n2,2,x\n' },
      ['customer', 'orders', '(orders)-[has_o_cust]->(customer)'],
    ],
    [
      'a second table about the same things',
      { 'users.csv': numbered('user_id,name'), 'profiles.csv': numbered('user_id,bio', 3) },
      ['profiles', 'users', '(profiles)-[has_user]->(users)'],
    ],
    [
      'a join table that numbers its rows',
      { 'a.csv': numbered('id,x'), 'b.csv': numbered('id,x'), 'a_b.csv': 'id,a_id,b_id\n1,1,1\n2,1,2\n' },
      ['a', 'b', '(a)-[a_b]->(b)'],
    ],
    [
      'a link with a key and columns of its own',
      { 'a.csv': numbered('id,x'), 'b.csv': numbered('id,x'), 'sale.csv': 'id,a_id,b_id,n\n1,1,1,5\n2,1,2,5\n' },
      ['a', 'b', 'sale', '(sale)-[has_a]->(a)', '(sale)-[has_b]->(b)'],
    ],
    [
      'links whose tables are absent',
      { 'visits.csv': 'person_id,shop_id\n1,1\n1,2\n', 'follows.csv': 'from_person_id,to_person_id\n1,2\n1,3\n' },
      ['person', 'shop', '(person)-[follows]->(person)', '(person)-[visits]->(shop)'],
    ],
    [
      'links among people, in which each happens to come once',
      {
        'users.csv': numbered('id,name'),
        'blocks.csv': 'blocker_id,blocked_id\n1,2\n2,3\n',
        'friends.csv': 'user_id,friend_id\n1,2\n2,3\n',
        'knows.csv': 'user1,user2\n1,2\n2,3\n',
      },
      ['users', '(users)-[blocks]->(users)', '(users)-[friends]->(users)', '(users)-[knows]->(users)'],
    ],
    [
      'keys with short names',
      { 'departments.csv': 'dept_no\nd1\n', 'employees.csv': 'emp_no\n1\n', 'dept_emp.csv': 'emp_no,dept_no\n1,d1\n' },
      ['departments', 'employees', '(employees)-[dept_emp]->(departments)'],
    ],
    [
      'two ends and a third reference',
      { 'ports.csv': 'code\nA\nB\n', 'ships.csv': 'id\n1\n', 'trips.csv': 'from,to,ship_id\nA,B,1\n' },
      [
        'ports',
        'ships',
        'trips',
        '(trips)-[has_from]->(ports)',
        '(trips)-[has_to]->(ports)',
        '(trips)-[has_ship]->(ships)',
      ],
    ],
    ['a span of numbers', { 'bed.csv': 'chrom,start,end\nc,1,5\nc,1,9\n' }, ['bed']],
    ['one column of full names', { 'guests.csv': 'full name\nAnn Lee\nBo Ek\n' }, ['guests']],
  ])('%s', async (_, files, model) => expect(await modelOf(files)).toEqual(model));
});

describe('the draft runs', () => {
  test('a missing reference is no edge, however it is spelt, and NA may be a key', async () => {
    const { keys } = await load({
      'countries.csv': 'code\nNA\nNO\n',
      'teams.csv': 'code\nred\nblue\n',
      'staff.csv': [
        'id,manager_id,country_code,team_code,parent_id',
        ...['1,,NULL,NA,0', '2,1.0,NA,red,1', '3,NA,\\N,NA,0', '4,null,,blue,0', '5,#N/A,null, ,0'],
      ].join('\n'),
    });
    expect(keys.filter((key) => key.includes('>'))).toEqual([
      'has_country staff:2>countries:NA@0',
      'has_manager staff:2>staff:1@0',
      'has_parent staff:2>staff:1@0',
      'has_team staff:2>teams:red@0',
      'has_team staff:4>teams:blue@0',
    ]);
    expect(keys.filter((key) => key.startsWith('staff'))).toHaveLength(5);
  });

  test("NULL in one file's numbers shows what it is in another's text", async () => {
    const { stored } = await load({ 'a.csv': 'id,n\n1,NULL\n2,5\n', 'b.csv': 'id,fax\n1,NULL\n2,x\n' });
    expect(stored['b b:1'].fax).toBeNull();
  });

  test('a composite key, and a reference to it', async () => {
    const { keys } = await load({
      'orders.csv': 'order_id\n1\n2\n',
      'lines.csv': 'order_id,line_no,text\n1,1,a\n1,2,b\n2,1,c\n',
      'returns.jsonl': '{"id":"r","order_id":1,"line_no":2}\n{"id":"s","order_id":null}\n',
    });
    expect(keys.filter((key) => key.includes('>'))).toEqual([
      'has_lines returns:r>lines:1:2@0',
      'has_order lines:1:1>orders:1@0',
      'has_order lines:1:2>orders:1@0',
      'has_order lines:2:1>orders:2@0',
    ]);
  });

  test('pairs that repeat get a rank, and no row of a table with no key is lost', async () => {
    const { keys } = await load({
      'a.csv': 'id\n1\n',
      'b.csv': 'id\n1\n',
      'ranked.csv': 'a_id,b_id,line_no\n1,1,1\n1,1,2\n',
      'twice.csv': 'a_id,b_id,n\n1,1,5\n1,1,5\n',
      'log.csv': 'a_id,text\n1,hi\n1,hi\n',
    });
    expect(keys).toEqual(expect.arrayContaining(['ranked a:1>b:1@1', 'ranked a:1>b:1@2']));
    expect(keys.map((key) => key.split(' ')[0]).join()).toBe('a,b,has_a,has_a,log,log,ranked,ranked,twice,twice');
  });

  test('a key that later rows repeat stops the job before it writes', async () => {
    const files = { 'shops.csv': 'id\n1\n', 'staff.csv': 'badge,name,shop_id\nb1,Ann,1\nb2,Bo,1\n' };
    const folder = scratchFolder(files);
    await draftIn(folder, ['.']);
    writeFileSync(join(folder, 'staff.csv'), `${files['staff.csv']}b2,Bo,1\nb1,Cy,1\n`);
    const { message, stored } = readable(await runJob(await sandboxWith(), { folder }));
    expect(message).toMatch(/^1 row would be lost.*"Ann" at staff.csv:2, and "Cy" at staff.csv:5.*remove unique/s);
    expect(stored).toEqual({});
  });

  test.each([
    ['comments and tabs', '# A graph\n# From\tTo\n0\t1\n0\t2\n', ['0', '1', '2']],
    ['spaces that line it up', '% sym\n  0  1 \n  0 22\n', ['0', '1', '22']],
    ['names', 'ann bo\nann cy\n', ['ann', 'bo', 'cy']],
  ])('an edge list with %s', async (_, text, [a, b, c]) => {
    const { keys } = await load({ 'e.txt': text });
    expect(keys).toEqual([`e ${a}>${b}@0`, `e ${a}>${c}@0`, `node ${a}`, `node ${b}`, `node ${c}`]);
  });

  test("Hive's text fills a tag by position, and its folders the rest", async () => {
    const { stored } = await load(
      {
        'person/year=2023/000000_0': '1\x01"Ann", Jr\x0130\n',
        'person/year=2024/000000_0': '2\x01Bo\x01\\N\n',
        'city/000000_0': 'Oslo\x01700\n',
      },
      { schema: space('CREATE TAG person(name string, age int, year int); CREATE TAG city(name string, size int)') },
    );
    expect(stored).toEqual({
      'person person:1': { name: '"Ann", Jr', age: '30', year: '2023' },
      'person person:2': { name: 'Bo', age: null, year: '2024' },
      'city city:Oslo': { name: 'Oslo', size: '700' },
    });
  });

  test.each([
    ['orders-2026-03-02.csv', 'orders-*.csv'],
    ['orders/2026-03-02.csv', 'orders/*.csv'],
    ['2026/orders.csv', '2026/orders.csv'],
  ])("the only file %s is read as %s, so that the next day's loads too", async (name, path) => {
    const { draft } = await draftIn(scratchFolder({ [name]: numbered('order_id,note') }), ['.']);
    expect(parse(draft).sources).toMatchObject([{ path, tags: [{ name: 'orders' }] }]);
  });

  test('parts are one table, even if one gained a column, and a copy is left out', async () => {
    const parts = { 't_1.csv': 'id,a\n1,x\n', 't_2.csv': 'id,a\n2,y\n', 't_3.csv': '' };
    const { stored, draft } = await load({ ...parts, 'new/t_4.csv': 'id,b,a\n3,5,z\n', 'old.zip': zipOf(parts) });
    expect(stored).toEqual({ 't 1': { a: 'x', b: null }, 't 2': { a: 'y', b: null }, 't 3': { a: 'z', b: '5' } });
    expect(parse(draft).sources.map(({ path }) => path)).toEqual(['new/t_4.csv', 't_*.csv']);
  });

  test('sheets and members are tables, and an unreadable file stops nothing', async () => {
    const { keys, warnings } = await load({
      'book.xlsx': workbookOf({ Shops: [['Our shops'], ['id', 'name'], [1, 'a']] }),
      'more.zip': zipOf({ 'staff.csv': 'id,shop_id\n7,1\n', 'cut.json': '[{"id":' }),
      'noise.bin': Buffer.from([0, 1, 2, 0, 0, 255]),
    });
    expect(keys).toEqual(['Shops Shops:1', 'has_shop staff:7>Shops:1@0', 'staff staff:7']);
    expect(warnings).toEqual([/cut.json/, /noise.bin/].map((each) => expect.stringMatching(each)));
  });

  test("other graph tools' files map themselves, under a header that is a file of its own too", async () => {
    const { keys, draft } = await load({
      'actors.csv': 'a1,Mira\n',
      'actors_header.csv': 'id:ID,name\n',
      'g.graphml':
        '<graphml><graph edgedefault="directed"><node id="n"/><edge source="n" target="n"/></graph></graphml>',
    });
    expect(keys.map((key) => key.split(' ')[1]).sort()).toEqual(['a1', 'n', 'n>n@0']);
    expect(parse(draft).sources.flatMap(Object.keys)).toEqual(['path', 'path', 'path']);
  });

  test('commas that were never quoted stay in their text', async () => {
    const { stored } = await load({ 't.csv': 'id,street,n\n1,Rua do Sol, 67,5\n2, High St,6\n3,Low St,7\n' });
    expect([stored['t 1'], stored['t 2']]).toEqual([
      { street: 'Rua do Sol, 67', n: '5' },
      { street: ' High St', n: '6' },
    ]);
  });

  test('an encoding is never guessed, and is drafted for the files that need it', async () => {
    const files = { 'a.csv': Buffer.from('id,name\n1,Zoë\n', 'latin1'), 'b.csv': 'id,name\n1,Zoë\n' };
    const { draft, warnings } = await draftIn(scratchFolder(files), ['.']);
    expect([parse(draft).sources[0].encoding, warnings]).toEqual([undefined, [expect.stringContaining('--encoding')]]);
    const { stored } = await load(files, { encoding: 'latin1' });
    expect(Object.values(stored).map(({ name }) => name)).toEqual(['Zoë', 'Zoë']);
  });

  test('a space with integer ids gets hashes of the prefixed ones', async () => {
    const files = { 'a.csv': 'id\n1\n', 'b.csv': 'id,a_id\n1,1\n' };
    const { keys } = await load(files, { schema: space('', 'INT64') });
    expect(keys).toContain(`has_a ${hash('b:1')}>${hash('a:1')}@0`);
  });
});

describe('what only looks like a header, a key or a reference', () => {
  const STATES = ['TX', 'NY', 'MI', 'OH', 'AL', 'GA', 'PA'];
  test.each([
    ['beside a value that recurs', 'code,state,country\nb,TX,USA\na,ID,USA\nc,NY,USA\n', 3],
    ['far down', `code,state\n${[...STATES, 'ID', 'UT'].map((state) => `of-${state},${state}`).join('\n')}\n`, 9],
  ])('a row with the value ID %s is no header', async (_, content, count) => {
    const { draft, keys } = await load({ 'schools.csv': content });
    expect([keys.length, draft.includes('headerLine')]).toEqual([count, false]);
    const config = { manager: { spaceName: 's' }, settings: { createSchema: true }, sources: [{ path: '*.csv' }] };
    const { report } = await runJob(await sandboxWith(), { files: { 'import.yaml': config, 'schools.csv': content } });
    expect(report.message).toContain('no header says where the ids are');
  });

  test('a first row of codes is no header', async () => {
    const { keys } = await load({ 'planes.dat': 'Gull,N262\nTern,S210\nSkua,B737\n' });
    expect(keys).toHaveLength(3);
  });

  test('an id that repeats each year is a key with the year, and a place in a league is no rank', async () => {
    const { stored, keys } = await load({
      'teams.csv': 'yearID,teamID,wins\n1990,AA,3\n1990,BB,4\n1991,AA,5\n1991,BB,6\n',
      'players.csv': 'playerID,name\nann,Ann\nbo,Bo\n',
      'parks.csv': 'park_key,name\np,Park\nq,Field\n',
      'coached.csv': 'playerID,yearID,teamID,rank,games\nann,1990,AA,2,7\nann,1990,AA,2,9\nbo,1991,BB,1,8\n',
      'hosted.csv': 'year_key,team_key,park_key\n1990,AA,p\n1990,AA,q\n1991,AA,p\n1991,BB,p\n',
    });
    expect(stored['teams teams:AA:1991'].wins).toBe('5');
    expect(keys).toContain('hosted teams:BB:1991>parks:p@0');
    const coached = keys.filter((key) => key.startsWith('coached')).map((key) => stored[key]);
    expect(coached.map(({ rank, games }) => `${rank} ${games}`).sort()).toEqual(['1 8', '2 7', '2 9']);
  });

  test('small measures are no references to keys that are dense among them and sparse beyond', async () => {
    const model = await modelOf({
      'airlines.csv': lines('id,name', 220, (at) => `${at <= 200 ? at : at * 7},x`),
      'airports.csv': lines('id,altitude', 60, (at) => `${at},${at < 60 ? at * 3 - (at % 2) : 220 * 7}`),
    });
    expect(model).toEqual(['airlines', 'airports']);
  });
});
