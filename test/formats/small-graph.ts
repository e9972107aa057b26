import { readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import iconv from 'iconv-lite';
import { jsonLines, parquetOf, thriftStruct } from './support.ts';

// One small graph with a bad row, in every format.

const fixture = (name) => readFileSync(new URL(`fixtures/${name}`, import.meta.url));

const ODD = 'a,"b"\\';
const [BIG, LEAST] = [9007199254740993n, -9223372036854775808n];
export const CSV = `id,name,age\n1,Zoë,31\n2,Bo,old\n${BIG},"a,""b""\\",${LEAST}\n`;
const BAD = '{"id": 2, "name": "Bo", "age": "old"}';
const OBJECTS = [
  '{"id":1,"name":"Zo\\u00eb","age":31}',
  BAD,
  `{"age":${LEAST},"id":${BIG},"name":${JSON.stringify(ODD)}}`,
];
const MADE = '{"id":2,"name":"Bo","age":"old"}\n';
const MADE_OF_TEXT = '{"id":"2","name":"Bo","age":"old"}\n';
export const ROWS = [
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
export const CASES = [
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

export const LOADED = { 1: { name: 'Zoë', age: '31' }, [BIG]: { name: ODD, age: `${LEAST}` } };
