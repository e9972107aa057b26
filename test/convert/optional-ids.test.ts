import { expect, test } from 'vitest';
import { load, space } from '../config/dialects/support.ts';

const source = (id) => ({
  path: 't.csv',
  tags: [{ name: 't', id: { column: 'id' }, props: [] }],
  edges: [
    { name: 'e', src: { id: { column: 'id' } }, dst: { id: { column: 'to', optional: true, ...id } }, props: [] },
  ],
});

test.each([
  ['text', 'FIXED_STRING(8)', {}, ['', ' ', 'NULL', 'null', '\\N'], ['NA', 'Null', '"NULL"', 'x']],
  ['integers', 'INT64', {}, ['', 'NULL', 'NA', 'None', '"NULL"'], ['0', '7']],
  ['integers with a stand-in', 'INT64', { nullValue: '0' }, ['0', ''], ['7', '10']],
  ['exact text', 'FIXED_STRING(8)', { exact: true }, [''], ['NULL', 'x']],
])('among %s, a row that lacks an optional id has no edge', async (_, idType, id, absent, present) => {
  const rows = [...absent, ...present].map((cell, at) => `${at},${cell}`);
  const files = { 't.csv': ['id,to', ...rows].join('\n') };
  const { graph, reasons } = await load(space('CREATE TAG t(); CREATE EDGE e()', idType), files, {
    sources: [source(id)],
  });
  expect([graph.vertices.length, reasons]).toEqual([rows.length, []]);
  expect(graph.edges.map(({ dst }) => dst).sort()).toEqual(present.map((cell) => cell.replaceAll('"', '')).sort());
});
