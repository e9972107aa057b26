import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { Services } from '../../sandbox/aws/services.ts';
import { space } from '../config/dialects/support.ts';
import { runCli } from '../support/cli.ts';
import { runJob, scratchFolder } from '../support/jobs.ts';
import { sandboxWith } from '../support/sandbox.ts';
import { exported } from './support.ts';

const SCHEMA = space('CREATE TAG t(name string, n int); CREATE EDGE e()');
const small = () =>
  sandboxWith(`${SCHEMA}; INSERT VERTEX t(name, n) VALUES "a":("=1+1", -2); INSERT EDGE e() VALUES "x"->"a":()`);

async function run(sandbox, args, options) {
  const result = await runCli(['export', '--address', sandbox.address, '--to', 'out', ...args], options);
  return { ...result, read: (name) => readFileSync(join(result.cwd, 'out', name), 'utf8') };
}

test.each([
  [['--format', 'spreadsheet'], 't.csv', '\uFEFF"id","name","n"\r\n"a","\'=1+1",-2\r\n'],
  [['--template', '{id}: {name}', '--prolog', '[', '--epilog', ']'], 't.txt', '[\na: =1+1\n]\n'],
  [['--format', 'jsonl', '--via', 'graphd'], 't.jsonl', '{"id":"a","name":"=1+1","n":-2}\n'],
])('%j writes %s', async (flags, name, text) => {
  const { code, read } = await run(await small(), ['--space', 's', '--tags', 't', ...flags]);
  expect([code, read(name)]).toEqual([0, text]);
});

test('it overwrites nothing unasked, and names what is not there', async () => {
  const sandbox = await small();
  const { cwd } = await run(sandbox, ['--space', 's']);
  const again = (...flags) => run(sandbox, flags, { cwd });
  expect(await again('--space', 's')).toMatchObject({ code: 2, stderr: expect.stringContaining('add --overwrite') });
  expect((await again('--space', 's', '--overwrite')).code).toBe(0);
  expect((await again('--space', 'z')).stderr).toContain('there is no space z; there are s');
  expect((await again('--space', 's', '--tags', 'T')).stderr).toContain('has no tag T');
});

test('past the limit of graphd it says that it is incomplete, and exits non-zero', async () => {
  const { code, stderr } = await run(await small(), ['--space', 's', '--via', 'graphd', '--graphd-limit', '0']);
  expect([code, stderr]).toEqual([1, expect.stringContaining('the export is incomplete: t has more than 0 rows')]);
});

test('a config runs backwards, through each inverse or its declared way back', async () => {
  const props = [
    { name: 'day', pattern: '%d/%m/%Y' },
    { name: 'level', transform: [{ map: { low: '1', high: '2' } }] },
    { name: 'blob', transform: ['base64'] },
    { name: 'words', transform: [{ split: '|' }] },
    { name: 'at', pattern: 'UNIXTIME_MS' },
    { name: 'kg', transform: [{ extract: '\\d+' }], exportTransform: [{ addPrefix: 'kg ' }] },
  ];
  const sources = [
    { path: 'in.csv', csv: { delimiter: ';' }, tags: [{ name: 't', id: { columns: ['land', 'code'] }, props }] },
  ];
  const text = 'land;code;day;level;blob;words;at;kg\nn:o;7;31/03/2024;high;aGk=;a|b;1711880000123;kg 12\n';
  const sandbox = await sandboxWith(
    space('CREATE TAG t(day date, level int, blob string, words string, at datetime, kg int)'),
  );
  const { folder: cwd } = await runJob(sandbox, {
    files: { 'import.yaml': { manager: { spaceName: 's' }, sources }, 'in.csv': text },
  });
  expect((await run(sandbox, ['-c', 'import.yaml'], { cwd })).read('in.csv')).toBe(text);
  sandbox.run('USE s; UPDATE VERTEX ON t "n\\\\:o:7" SET level = 3');
  expect(await run(sandbox, ['-c', 'import.yaml', '--overwrite'], { cwd })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('t.level'),
  });
});

test('a row comes back with each reference that it has, and with none', async () => {
  const id = (column, prefix, optional) => ({ id: { column, prefix, optional } });
  const reference = (name, column, prefix) => ({ name, src: id('id', 'p:'), dst: id(column, prefix, true), props: [] });
  const tags = [{ name: 't', ...id('id', 'p:'), props: [{ name: 'name' }] }];
  const edges = [reference('e', 'boss', 'p:'), reference('e', 'town', 'town:')];
  const rows = ['1,Ann,,', '2,Bob,1,', '3,Cy,,7', '4,Di,1,7', '4,Di,2,7', 'id,name,boss,town'];
  const sandbox = await sandboxWith(SCHEMA);
  const config = { manager: { spaceName: 's' }, sources: [{ path: 'in.csv', tags, edges }] };
  const files = { 'import.yaml': config, 'in.csv': rows.toReversed().join('\n') };
  const { code, stderr, read } = await run(sandbox, ['-c', 'import.yaml'], {
    cwd: (await runJob(sandbox, { files })).folder,
  });
  expect([code, stderr, read('in.csv').trim().split('\n').sort()]).toEqual([0, '', rows]);
});

test("a workbook's sheets are written as CSV in a folder", async () => {
  const sheet = (name) => ({
    path: 'book.xlsx',
    sheet: name,
    tags: [{ name: 't', id: { column: 'id' }, props: [{ name }] }],
  });
  const cwd = scratchFolder({ 'c.yaml': { manager: { spaceName: 's' }, sources: [sheet('name'), sheet('n')] } });
  const { read } = await run(await small(), ['-c', 'c.yaml'], { cwd });
  expect([read('book/name.csv'), read('book/n.csv')]).toEqual(['id,name\na,=1+1\n', 'id,n\na,-2\n']);
});

test('a stopped export goes on where it was, and keeps to its cap', async () => {
  const rows = Array.from({ length: 300 }, (_, at) => `"v${at}":("x", ${at})`);
  const sandbox = await sandboxWith(`${SCHEMA}; INSERT VERTEX t(name, n) VALUES ${rows}`);
  const [to, stop, notes] = [scratchFolder(), new AbortController(), []];
  const paged = { to, pageRows: 20, checkpointMs: 0 };
  const onProgress = (_, count) => count >= 100 && stop.abort();
  await expect(exported(sandbox, 's', { ...paged, signal: stop.signal, onProgress })).rejects.toThrow('told to stop');
  const startedAt = Date.now();
  await exported(sandbox, 's', { ...paged, caps: { rows: 1000 }, onNote: (note) => notes.push(note) });
  expect([notes, Date.now() - startedAt >= 150]).toEqual([[expect.stringMatching(/which has 1\d\d rows/)], true]);
  const text = (folder) => readFileSync(join(folder, 't.csv'), 'utf8');
  expect(text(to)).toBe(text((await exported(sandbox, 's')).to));
});

test('the folder may be on S3', async () => {
  const services = await Services.start();
  onTestFinished(() => services.close());
  services.s3.createBucket('lake', false);
  const { code } = await run(await small(), ['--space', 's', '--to', 's3://lake/dump'], {
    env: services.environmentFor(),
  });
  expect([code, String(services.s3.bucket('lake').get('dump/e.csv'))]).toEqual([0, 'src,dst,rank\nx,a,0\n']);
});
