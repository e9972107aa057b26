import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { historyKey } from '../../../lib/steps/repair/history.ts';
import { days } from './support.ts';

const ROWS = ['a,Ann,x', 'a,Ann,31', 'b,Bo,40', 'b,Bo,y'];
const FIXED = ['a,Ann,30', 'b,Bo,41'];
const REPAIRED = { people: { a: 'Ann 31', b: 'Bo 41' }, rows: { written: 1, superseded: 1, rejected: 0 } };

const kept = (folder, part) => join(folder, '.graphdrop', historyKey('town', 1, part));
const withoutLinks = { onHost: (host) => Object.assign(host.memory, { link: undefined }) };

test("the history takes a job's keys by a link to its work file", async () => {
  const { load, repair, folder } = await days();
  const first = await load(ROWS);
  expect(statSync(`${kept(folder, 0)}.keys`).size).toBeGreaterThan(0);
  expect(await repair(first, FIXED)).toMatchObject(REPAIRED);
});

test('a history that has rejected rows as JSON, as the last release kept them, still places each fixed row', async () => {
  const { load, repair, folder } = await days();
  const first = await load(ROWS, withoutLinks);
  const past = (cells, row) => ({
    cells,
    faulty: [2],
    origin: { from: [1, 0, row], to: [1, 0, row], firstLine: `people.csv:${row + 2}` },
  });
  const rows = [past(['a', 'Ann', 'x'], 0), past(['b', 'Bo', 'y'], 3)];
  const file = { header: ['id', 'name', 'age'], keyColumns: [0], rows };
  writeFileSync(kept(folder, 'rejected'), JSON.stringify({ 'fail/source-1/people.csv': file }));
  const ledger = join(folder, '.graphdrop/ledger.jsonl');
  writeFileSync(ledger, readFileSync(ledger, 'utf8').replace(',"keptRejects":"rows"', ''));
  expect(await repair(first, FIXED)).toMatchObject(REPAIRED);
});
