import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parquetWriteBuffer } from 'hyparquet-writer';
import { expect, test } from 'vitest';
import { runJob } from '../support/jobs.ts';
import { sandboxWith } from '../support/sandbox.ts';
import { sharedPath } from '../support/shared.ts';

/** Each row's properties, in the file's order, under a schema that the file itself gives. */
async function rowsOf(content, columns) {
  const props = columns.map((name) => ({ name }));
  const sources = [{ path: 'a.parquet', tags: [{ name: 't', id: { generate: 'line' }, props }] }];
  const config = { manager: { spaceName: 's' }, settings: { createSchema: true }, sources };
  const { report, graph } = await runJob(await sandboxWith(), {
    files: { 'import.yaml': config, 'a.parquet': content },
  });
  expect([report.status, report.message]).toEqual(['succeeded', undefined]);
  return graph.vertices.map((vertex) => columns.map((name) => vertex.props[name]));
}

test('decimals, 64-bit integers and microseconds stay exact', async () => {
  const required = { type: 'INT64', repetition_type: 'REQUIRED' };
  const schema = [
    { name: 'root', num_children: 3 },
    { name: 'price', ...required, converted_type: 'DECIMAL', precision: 18, scale: 4 },
    { name: 'at', ...required, converted_type: 'TIMESTAMP_MICROS' },
    { name: 'big', ...required },
  ];
  const values = { price: -900719925474099301n, at: 1711843200123457n, big: 2n ** 63n - 1n };
  const columnData = Object.entries(values).map(([name, value]) => ({ name, data: [value] }));
  expect(await rowsOf(Buffer.from(parquetWriteBuffer({ schema, columnData })), Object.keys(values))).toEqual([
    ['-90071992547409.9301', '2024-03-31T00:00:00.123457', '9223372036854775807'],
  ]);
});

const folder = sharedPath('data/parquet');
const names = folder ? readdirSync(folder).filter((name) => name.endsWith('.parquet')) : ['(absent)'];

test.skipIf(!folder).each(names)("Apache Parquet's %s gives the values beside it", async (name) => {
  const expected = JSON.parse(readFileSync(join(folder, name.replace(/parquet$/, 'json')), 'utf8'));
  const columns = Object.keys(expected[0]);
  const spell = (value) =>
    typeof value === 'object' && value ? JSON.stringify(value) : `${value}`.replace(/(:\d\d)Z$/, '$1.000000');
  const sorted = (rows) => rows.map((row) => row.map(spell).join(' | ')).sort();
  expect(sorted(await rowsOf(readFileSync(join(folder, name)), columns))).toEqual(
    sorted(expected.map((row) => Object.values(row))),
  );
});
