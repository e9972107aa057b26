import { expect, test } from 'vitest';
import { writeRequests } from '../support/jobs.ts';
import { expectBalanced, load, refusePeopleNamed, town } from './support.ts';

const LABELS = 60;
const labels = Array.from({ length: LABELS }, (_, at) => `kind${at}`);
const SCHEMA = labels.map((label) => `CREATE TAG ${label}(name string, age int);`).join('');
const good = Array.from({ length: 5 * LABELS }, (_, at) => [`v${at}`, labels[at % LABELS], `Name ${at}`, at]);
const odd = ['two,KIND7;kind8,Two,1', 'old,kind9,Old,x', 'lost,kind99,Lost,1', 'no,kind31,Refused,1', 'short,kind1'];
const data = { 'v.csv': ['~id,~label,name,age', ...good, ...odd, ''].join('\n') };

test.each([
  ['whole', {}, 25],
  ['cut by size', { maxStatementBytes: 1024 }, 30],
])('the rows of many labels share requests that are %s, and a bad one fails alone', async (_, settings, most) => {
  const sandbox = await town(SCHEMA);
  refusePeopleNamed(sandbox, /Refused/);
  const { graph, report, rejected } = await load(sandbox, data, { sources: [{ path: 'v.csv' }], settings });

  const expected = [...good, ['two', 'kind7', 'Two', 1], ['two', 'kind8', 'Two', 1]].map(String);
  const stored = graph.vertices.map(({ id, tag, props }) => String([id, tag, props.name, props.age]));
  expect(stored.sort()).toEqual(expected.sort());
  expect(rejected.map(({ line }) => line - good.length)).toEqual([3, 4, 5, 6]);

  expectBalanced(report);
  const rowsOf = (name) => report.mappings.find((mapping) => mapping.name === name).rows;
  // The row that is too short is rejected for every label.
  expect(rowsOf('kind8')).toMatchObject({ read: 305, written: 6, rejected: 1, filtered: 298 });
  expect(rowsOf('kind9')).toMatchObject({ read: 305, written: 5, rejected: 2, filtered: 298 });

  const requests = writeRequests(sandbox);
  expect(requests.length).toBeLessThan(most);
  expect(Math.max(...requests.map(({ length }) => length))).toBeLessThanOrEqual(settings.maxStatementBytes ?? Infinity);
});
