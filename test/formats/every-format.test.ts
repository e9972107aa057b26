import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { serve } from '../sources/support.ts';
import { CASES, LOADED } from './small-graph.ts';
import { jsonLines, listing, loadFile, PERSON, parquetOf } from './support.ts';

describe('one small graph', () => {
  it.each(CASES)('loads from %s, and its bad row is repaired', async (name, content, source, line, failName, fail) => {
    // The smallest chunks also make a task of each row group.
    const job = await loadFile(name, content, { source, settings: { chunkSize: name.length % 2 ? 1 : undefined } });
    expect(job.report.message).toBeUndefined();
    expect(job.report.rows).toMatchObject({ read: 3, written: 2, rejected: 1 });
    expect(job.people).toEqual(LOADED);
    expect(job.rejected).toMatchObject([{ file: name, line, columnName: 'age' }]);
    const [key] = job.report.files[0].failData;
    expect(key.split('/').at(-1)).toBe(failName);
    expect(job.read(key)).toEqual(Buffer.from(fail));

    const spell = (text) => Buffer.from(text, name.startsWith('utf16') ? 'utf16le' : 'utf8').toString('latin1');
    writeFileSync(join(job.out, key), job.read(key).toString('latin1').replace(spell('old'), spell('77')), 'latin1');
    const repaired = await job.repair();
    expect(repaired.report).toMatchObject({ status: 'succeeded', rows: { read: 1, written: 1 } });
    expect(repaired.people).toEqual({ ...LOADED, 2: { name: 'Bo', age: '77' } });
  });

  it.each(CASES.filter((_, at) => at % 3 === 0))('stops at the limit in %s', async (name, content, source) => {
    const options = { source: { ...source, tags: listing('name', 'age'), limit: 2 }, settings: { chunkSize: 1 } };
    const { report, people } = await loadFile(name, content, options);
    expect(report.rows).toMatchObject({ read: 2, written: 1, rejected: 1 });
    expect(people).toEqual({ 1: LOADED[1] });
  });

  it.each([CASES[0], CASES[10], CASES[15]])('loads from a URL of %s', async (name, content, _, line, failName) => {
    const { url } = await serve((_, response) => response.end(content));
    const [{ port }, path] = [new URL(url), `${url}/${name}`];
    const job = await loadFile('unused', '', { source: { path }, settings: { chunkSize: 1 } });
    expect(job.people).toEqual(LOADED);
    expect(job.rejected).toMatchObject([{ file: path, line }]);
    expect(job.report.files[0].failData[0]).toContain(`/source-1/127.0.0.1_${port}/${failName}`);
    expect((await job.repair()).report.rows).toMatchObject({ read: 1, rejected: 1 });
  });

  it.each(CASES.filter(([name]) => /gz$|zst|bz2|array|path|parquet|xml|bin/.test(name)))(
    'writes nothing of %s when it is cut short',
    async (name, content, source) => {
      const { report, people } = await loadFile(name, Buffer.from(content).subarray(0, -1), { source });
      expect(report.status).toBe('failed');
      expect(report.message).toMatch(new RegExp(`^${name}: .*cut short`));
      expect(people).toEqual({});
    },
  );
});

describe('a decimal comma, beside numbers that have fractions', () => {
  // Only the last row has a fraction, so that it comes after the fast picker has started, and in another row group.
  const rows = Array.from({ length: 100 }, (_, id) => ({ id, price: '1.234,5', share: id < 99 ? 2000 : 1.234 }));
  const column = (type, key) => [type, rows.map((row) => row[key])];
  const columns = { id: column('INT32', 'id'), price: column('STRING', 'price'), share: column('DOUBLE', 'share') };
  const props = 'price double, share double';
  const [json, parquet] = [jsonLines(rows), parquetOf(columns, { rowGroupSize: 60 })];

  it.each([
    ['person.jsonl', json, listing('price', 'share')],
    ['person.jsonl', json, [PERSON]],
    ['person.jsonl', json, undefined],
    ['person.parquet', parquet, listing('price', 'share')],
    ['person.parquet', parquet, [PERSON], 256],
  ])('holds in the text of %s alone (%#)', async (name, content, tags, chunkSize) => {
    const source = { tags, csv: { decimal: ',' } };
    const { people, report } = await loadFile(name, content, { props, source, settings: { chunkSize } });
    expect([report.message, report.rows.written, people[99]]).toEqual([
      undefined,
      100,
      { price: 1234.5, share: 1.234 },
    ]);
  });

  it('leaves a filter to read those numbers with their point', async () => {
    const tags = [{ ...listing('price')[0], filter: { expr: 'float(Record["share"]) < 2' } }];
    const { people } = await loadFile('a.jsonl', json, { props, source: { tags, csv: { decimal: ',' } } });
    expect(people).toEqual({ 99: { price: 1234.5, share: null } });
  });
});
