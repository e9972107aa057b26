import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { readable, space } from '../../config/dialects/support.ts';
import { runCli } from '../../support/cli.ts';
import { initAndRun } from '../../support/init.ts';
import { runJob, scratchFolder } from '../../support/jobs.ts';
import { expectNbaGraph, nbaFolder } from '../../support/nba.ts';
import { sandboxWith } from '../../support/sandbox.ts';

test('from a space, it lists every property under its own name', async () => {
  const sandbox = await sandboxWith(space('CREATE TAG t(`a: #b` int NOT NULL, `null` string); CREATE EDGE e()'));
  const cwd = scratchFolder({ 't.csv': 'id,a: #b,null\nx,1,y\n', 'e.csv': 'src,dst,rank\nx,x,2\n' });
  const { stored, guesses } = await initAndRun(sandbox, cwd, [], { space: 's' });
  expect([stored, guesses]).toEqual([{ 't x': { 'a: #b': '1', null: 'y' }, 'e x>x@2': {} }, []]);
});

test('from files of any format, it finds likely ids, and the config creates the schema', async () => {
  const cwd = scratchFolder({
    'data/people.csv': 'Staff list\nteam;Staff No;pay\nred;007;1,5\nred;008;2\n',
    'data/shop[1].jsonl.gz': gzipSync('{"id":"s","open":true}\n'),
    'data/visits.csv': 'person_id,shop_id,day\n007,s,2024-03-31\n007,t,2024-04-01\n',
    'data/README.md': 'no data',
  });
  const { stored, guesses } = await initAndRun(await sandboxWith(), cwd, ['data']);
  expect(stored).toMatchObject({
    'people people:007': { team: 'red', pay: 1.5 },
    'shop[1] shop[1]:s': { open: true },
    'visits people:007>shop[1]:s@0': { day: '2024-03-31' },
  });
  expect(guesses.map((line) => line.split(':')[0])).toEqual(['spaceName', 'id']);
});

test('from both, it matches columns to properties, and marks each guess', async () => {
  const sandbox = await sandboxWith(
    space('CREATE TAG city(name string, population int, mayor string); CREATE EDGE road(km int)'),
  );
  const cwd = scratchFolder({ 'cities.csv': 'ID,Name,pop,flag\no,Oslo,7,x\n', 'road.csv': 'a,b,km\no,o,3\n' });
  const { stored, guesses } = await initAndRun(sandbox, cwd, ['cities.csv', 'road.csv'], { space: 's' });
  expect(stored).toEqual({ 'city o': { name: 'Oslo', population: '7', mayor: null }, 'road o>o@0': { km: '3' } });
  expect(guesses).toEqual(
    [/name: city/, /population, column: pop/, /no column fits mayor/, /not loaded: flag/, /src/, /dst/].map((each) =>
      expect.stringMatching(each),
    ),
  );
});

test.skipIf(!nbaFolder).each([true, false])('the nba data needs no edit; its schema exists: %s', async (exists) => {
  const sandbox = await sandboxWith(
    exists && readFileSync(new URL('../../fixtures/nba/schema.ngql', import.meta.url), 'utf8'),
  );
  const cwd = scratchFolder();
  cpSync(nbaFolder, join(cwd, 'nba'), { recursive: true });
  const { graph, guesses } = await initAndRun(sandbox, cwd, ['nba'], { space: 'nba' });
  expect(guesses).toEqual([]);
  expectNbaGraph(graph);
});

test('a file with no header keeps its first row, and is mapped by position', async () => {
  const sandbox = await sandboxWith(space('CREATE EDGE e(w double)'));
  const cwd = scratchFolder({ 'e.csv': 'a,b,0.5\nb,a,0.7\n', 'p.csv': 'p1,Ann,30\np2,Bo,41\n' });
  const { stored, guesses } = await initAndRun(sandbox, cwd, ['e.csv', 'p.csv'], { space: 's' });
  expect(stored).toMatchObject({ 'e a>b@0': { w: 0.5 }, 'p p1': { c1: 'Ann', c2: '30' } });
  expect(guesses.filter((line) => line.includes('there is no header'))).toHaveLength(2);
});

test('what is not the plain reading is written as settings, which then read a file with no evidence', async () => {
  const head = 'Staff list\nid;pay;since;version\n';
  const cwd = scratchFolder({ 't.csv': `${head}a;2.500,75;31.03.2024;1.1\nb;3,5;01.02.2024;1.10\nc;n/a;NA;2\n` });
  const { stored } = await initAndRun(await sandboxWith(), cwd, ['t.csv']);
  expect(stored['t b']).toEqual({ pay: 3.5, since: '2024-02-01', version: '1.10' });
  expect(parse(readFileSync(join(cwd, 'import.yaml'), 'utf8')).sources[0].csv).toEqual({
    delimiter: ';',
    headerLine: 2,
  });
  writeFileSync(join(cwd, 't.csv'), `${head}d;1.250;03.04.2024;3\n`);
  const later = readable(await runJob(await sandboxWith(), { folder: cwd }));
  expect(later.stored).toEqual({ 't d': { pay: '1250', since: '2024-04-03', version: '3' } });
});

test('a translated config shows no secret, wherever it was written', async () => {
  const config = {
    manager: { spaceName: 's', hooks: { before: [{ statements: ["CREATE USER u WITH PASSWORD 'hunter2'"] }] } },
    sources: [
      { path: 'https://u:hunter2@data.test/a.csv' },
      { path: 'https://data.test/b.csv?k=hunter2', http: { headers: ['X-Key: hunter2', 'Accept: text/csv'] } },
      { gsheet: { id: 'abc', apiKey: 'hunter2' } },
    ],
  };
  const { stdout } = await runCli(['init', '--from', 'c.yaml'], { cwd: scratchFolder({ 'c.yaml': config }) });
  expect(stdout).not.toContain('hunter2');
  expect(stdout).toMatch(/b\.csv\?\$\{SOURCES_2_PATH\}.*X-Key: \$\{SOURCES_2_HTTP_HEADERS_1\}.*Accept: text\/csv/s);
});
