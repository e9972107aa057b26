import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import iconv from 'iconv-lite';
import { describe, expect, it, onTestFinished } from 'vitest';
import { jsonLines, listing, loadFile, parquetOf, thriftStruct } from './support.ts';

const fixture = (name) => readFileSync(new URL(`fixtures/${name}`, import.meta.url));

const ODD = 'a,"b"\\';
const [BIG, LEAST] = [9007199254740993n, -9223372036854775808n];
const CSV = `id,name,age\n1,Zoë,31\n2,Bo,old\n${BIG},"a,""b""\\",${LEAST}\n`;
const BAD = '{"id": 2, "name": "Bo", "age": "old"}';
const OBJECTS = [
  '{"id":1,"name":"Zo\\u00eb","age":31}',
  BAD,
  `{"age":${LEAST},"id":${BIG},"name":${JSON.stringify(ODD)}}`,
];
const MADE = '{"id":2,"name":"Bo","age":"old"}\n';
const MADE_OF_TEXT = '{"id":"2","name":"Bo","age":"old"}\n';
const ROWS = [
  [1n, 'Zoë', '31'],
  [2n, 'Bo', 'old'],
  [BIG, ODD, `${LEAST}`],
];
const column = (at) => ROWS.map((row) => row[at]);
const PARQUET = parquetOf(
  { id: ['INT64', column(0)], name: ['STRING', column(1)], age: ['STRING', column(2)] },
  { rowGroupSize: 1 },
);
const elements = ROWS.map(([id, name, age]) => `<p><id>${id}</id><name>${name}</name><age>${age}</age></p>`);
const attributes = ROWS.map(([id, name, age]) => `<p id='${id}' name='${name}' age='${age}'/>`);
const CSV_FAIL = 'id,name,age\n2,Bo,old\n';
const utf16 = (text) => Buffer.from(`\uFEFF${text}`, 'utf16le');

/** The file, its content, its settings, the bad row's line, and the name and content of its fail data. */
const CASES = [
  ['p.csv', CSV, {}, 3, 'p.csv', CSV_FAIL],
  ['p.csv.gz', gzipSync(CSV), {}, 3, 'p.csv', CSV_FAIL],
  [
    'gzip-by-its-bytes.csv',
    Buffer.concat([gzipSync(CSV.slice(0, 20)), gzipSync(CSV.slice(20))]),
    {},
    3,
    'gzip-by-its-bytes.csv',
    CSV_FAIL,
  ],
  ['p.csv.zst', fixture('people.csv.zst'), {}, 3, 'p.csv', CSV_FAIL],
  ['p.csv.bz2', fixture('people.csv.bz2'), {}, 3, 'p.csv', CSV_FAIL],
  ['utf16.csv', utf16(CSV), {}, 3, 'utf16.csv', utf16(CSV_FAIL)],
  ['latin.csv.gz', gzipSync(Buffer.from(CSV, 'latin1')), { encoding: 'Latin-1' }, 3, 'latin.csv', CSV_FAIL],
  ['gb.csv', iconv.encode(CSV, 'gb18030'), { encoding: 'GB18030' }, 3, 'gb.csv', CSV_FAIL],
  ['bare.csv', CSV.slice(12), { columns: 'ROW<id:long, name:varchar, age:bigint>' }, 2, 'bare.csv', '2,Bo,old\n'],
  ['p.jsonl', `\n${OBJECTS.join('\r\n')}`, {}, 3, 'p.jsonl', `${BAD}\r\n`],
  ['p.ndjson.gz', gzipSync(jsonLines(OBJECTS)), {}, 2, 'p.ndjson', `${BAD}\n`],
  ['utf16.jsonl', utf16(jsonLines(OBJECTS)), {}, 2, 'utf16.jsonl', utf16(`${BAD}\n`)],
  ['lines.json', jsonLines(OBJECTS), {}, 2, 'lines.json.jsonl', `${BAD}\n`],
  ['array.json', `[\n${OBJECTS.join(',\n').replace(', "age"', ',\n  "age"')}]`, {}, 3, 'array.json.jsonl', `${BAD}\n`],
  [
    'path.txt',
    `{"x":[{"]":1}],"data":{"rows":[${OBJECTS}]}}`,
    { format: 'json', json: { rowsField: 'data.rows' } },
    1,
    'path.txt.jsonl',
    `${BAD}\n`,
  ],
  ['p.parquet', PARQUET, {}, 2, 'p.parquet.jsonl', MADE],
  ['part-0', PARQUET, {}, 2, 'part-0.jsonl', MADE],
  ['p.parquet.gz', gzipSync(PARQUET), { format: 'parquet' }, 2, 'p.parquet.jsonl', MADE],
  ['elements.xml', `<all>\n${elements.join('\n')}</all>`, {}, 3, 'elements.xml.jsonl', MADE_OF_TEXT],
  [
    'attributes.xml',
    Buffer.from(`<?xml version="1.0" encoding="ISO-8859-1"?>\n<a><n/><b>\n${attributes.join('\n')}</b></a>`, 'latin1'),
    { xml: { rows: '/a/b/p', style: 'attributes' } },
    4,
    'attributes.xml.jsonl',
    MADE_OF_TEXT,
  ],
  [
    'p.bin',
    Buffer.concat(
      ROWS.map(([id, name, age]) =>
        thriftStruct([
          [7, age],
          [1, id],
          [4, 'unread'],
          [2, name],
        ]),
      ),
    ),
    { thrift: { columnsMap: { id: 1, name: 2, age: 7 } } },
    2,
    'p.bin.jsonl',
    MADE,
  ],
];

const LOADED = { 1: { name: 'Zoë', age: '31' }, [BIG]: { name: ODD, age: `${LEAST}` } };

describe('one small graph', () => {
  it.each(CASES)('loads from %s, and its bad row is repaired', async (name, content, source, line, failName, fail) => {
    // The smallest chunks also make a task of each row group.
    const job = await loadFile(name, content, { source, settings: { chunkBytes: name.length % 2 ? 1 : undefined } });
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
    const options = { source: { ...source, tags: listing('name', 'age'), limit: 2 }, settings: { chunkBytes: 1 } };
    const { report, people } = await loadFile(name, content, options);
    expect(report.rows).toMatchObject({ read: 2, written: 1, rejected: 1 });
    expect(people).toEqual({ 1: LOADED[1] });
  });

  it.each([CASES[0], CASES[10], CASES[15]])('loads from a URL of %s', async (name, content, _, line, failName) => {
    const server = createServer((_, response) => response.end(content)).listen(0, '127.0.0.1');
    onTestFinished(() => void server.close());
    await new Promise((resolve) => server.once('listening', resolve));
    const { port } = server.address();
    const path = `http://127.0.0.1:${port}/${name}`;
    const job = await loadFile('unused', '', { source: { path }, settings: { chunkBytes: 1 } });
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
