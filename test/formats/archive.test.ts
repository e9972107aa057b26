import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { serve } from '../sources/support.ts';
import { tarOf, workbookOf, zipOf } from './containers.ts';
import { CSV, LOADED } from './small-graph.ts';
import { loadFile, parquetOf } from './support.ts';

const row = (id, name) => `id,name,age\n${id},${name},1\n`;
const ALL = { member: '**' };
const FOLDER = {
  'x/part-10.csv': row(5, 'last'),
  'x/part-9.csv.gz': gzipSync(row(5, 'first')),
  'x/zoë.csv': CSV,
  'x/more.jsonl': '{"id":6,"name":"json","age":1}',
  'x/more.parquet': parquetOf(
    { id: ['INT32', [7, 8]], name: ['STRING', ['p', 'q']], age: ['INT32', [1, 1]] },
    { rowGroupSize: 1 },
  ),
  'x/README.md': 'Hello',
  'x/.git/HEAD': 'ref',
  'x/._zoë.csv': '\0\x05',
  '__MACOSX/x/._part-10.csv': '\0\x05',
};
const TAR = await tarOf({ 'x/': { type: 'directory' }, ...FOLDER });

describe('an archive', () => {
  it.each([
    ['a.zip', zipOf({ 'x/': '', ...FOLDER })],
    ['stored.zip', zipOf(FOLDER, { method: 0 })],
    ['a.tar', TAR],
    ['a.tar.gz', gzipSync(TAR)],
  ])('loads as a folder does, and its bad row is repaired: %s', async (name, content) => {
    const job = await loadFile(name, content, { source: ALL, settings: { chunkSize: 1 } });
    const others = Object.entries({ 5: 'last', 6: 'json', 7: 'p', 8: 'q' }).map(([id, name]) => [
      id,
      { name, age: '1' },
    ]);
    expect(job.people).toEqual({ ...LOADED, ...Object.fromEntries(others) });
    expect(job.report.warnings.join()).toContain(`not data: ${name}/x/README.md, ${name}/x/.git/HEAD; to load one`);
    expect(job.rejected).toMatchObject([{ file: `${name}/x/zoë.csv`, line: 3 }]);
    writeFileSync(
      join(job.out, `fail/source-1/${name}/x/zoë.csv`),
      job.read(job.report.files.at(-1).failData[0]).toString().replace('old', '77'),
    );
    expect((await job.repair()).people[2]).toEqual({ name: 'Bo', age: '77' });
  });

  it.each([zipOf(FOLDER), gzipSync(TAR)])(
    'is read from a URL, for the members and rows that are asked for',
    async (content) => {
      const { url } = await serve((_, response) => response.end(content));
      const { people } = await loadFile('unused', '', { source: { path: `${url}/a`, member: '*/more.*', limit: 1 } });
      expect(Object.keys(people)).toEqual(['6', '7']);
    },
  );

  it.each(['../../../out.csv', '/out.csv', 'C:\\..\\out.csv'])(
    'keeps the fail data of %s in its own folder',
    async (name) => {
      const { report } = await loadFile('a.zip', zipOf({ [name]: CSV }));
      expect(report.files).toMatchObject([{ file: 'a.zip/out.csv', failData: ['fail/source-1/a.zip/out.csv'] }]);
    },
  );

  it("gives the macros of its own name to its members' rows", async () => {
    const tags = [{ name: 'person', id: { column: 'id' }, props: [{ name: 'name', template: '{$shop}' }] }];
    const source = { path: 'of-{shop}.tar.gz', macros: { shop: ['lyon'] }, member: 'x/more.jsonl', tags };
    expect((await loadFile('of-lyon.tar.gz', gzipSync(TAR), { source })).people[6].name).toBe('lyon');
  });

  it('is backed up whole or, from a URL, as its tables', async () => {
    const content = zipOf({
      'a.csv': row(1, 'a'),
      'b.xlsx': workbookOf({
        s: [
          ['id', 'name'],
          [2, 'b\nc'],
        ],
      }),
    });
    const { url } = await serve((_, response) => response.end(content));
    const filesOf = async (source) => {
      const { folder } = await loadFile('a.zip', content, {
        source: { ...ALL, ...source },
        more: { backup: 'old' },
      });
      const files = readdirSync(join(folder, 'old'), { recursive: true, withFileTypes: true }).filter((entry) =>
        entry.isFile(),
      );
      return Object.fromEntries(files.map(({ name, parentPath }) => [name, readFileSync(join(parentPath, name))]));
    };
    expect(await filesOf({})).toEqual({ 'a.zip': content });
    expect(await filesOf({ path: url })).toEqual({
      'a.csv': Buffer.from(row(1, 'a')),
      's.csv': Buffer.from('id,name\n2,"b\nc"\n'),
    });
  });

  const one = { 'p.csv': CSV };
  const tarred = gzipSync(TAR);
  const delta = { 't/p.parquet': FOLDER['x/more.parquet'], 't/_delta_log/0.json': '{}' };
  const zeros = gzipSync(Buffer.alloc(12 << 20, 'a'), { level: 1 });
  it.each([
    ['several tables', zipOf(FOLDER), {}, /several data files.*key member/],
    ['a misspelt member', zipOf(one), { member: 'q.csv' }, /no member "q.csv", only "p.csv"/],
    ['no file', zipOf({}), {}, /no data file/],
    ['an empty member', zipOf({ 'p.csv': '' }), { member: 'p.csv' }, /a\/p.csv: it is empty/],
    ['a wrong CRC', zipOf(one, { crc: 1 }), {}, /a: p.csv: it fails its checksum/],
    ['a wrong size', zipOf(one, { size: 5 }), {}, /p.csv: it fails its checksum/],
    ['a password', zipOf(one, { flags: 1 }), {}, /encrypted/],
    ['Deflate64', zipOf(one, { method: 9 }), {}, /method 9.*unpack/],
    ['a link in a zip', zipOf(one, { mode: 0o120777 }), {}, /p.csv: it is a link/],
    ['a link in a tar', tarOf({ 'p.csv': { type: 'symlink', linkname: '../q.csv' } }), {}, /p.csv: it is a link/],
    ['one name twice', zipOf({ ...one, './p.csv': CSV }), ALL, /two files named "p.csv"/],
    ['another archive', zipOf({ 'b.zip': zipOf(one) }), {}, /archive in an archive/],
    ['a lake table', zipOf(delta), { member: 't/*.parquet' }, /Delta table/],
    ['a cut zip', zipOf(one).subarray(0, -1), {}, /cut short/],
    ['a tar cut in a member', TAR.subarray(0, 1030), ALL, /cut short/],
    ['a tar cut between members', TAR.subarray(0, 1536), ALL, /cut short \(it has no end mark/],
    [
      'a tar.gz with a wrong CRC',
      Buffer.concat([tarred.subarray(0, -8), Buffer.alloc(8)]),
      ALL,
      /gzip data is damaged/,
    ],
    ['small members that add up to a bomb', zipOf({ a: zeros, b: zeros, c: zeros }), ALL, /decompression bomb/],
  ])('is refused for %s', async (_, content, source, message) => {
    const { report, people } = await loadFile('a', await content, { source });
    expect(report.message).toMatch(message);
    expect(people).toEqual({});
  });
});
