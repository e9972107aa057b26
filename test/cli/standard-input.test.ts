import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { workbookOf } from '../formats/containers.ts';
import { startCli } from '../support/cli.ts';
import { readResults, scratchFolder } from '../support/jobs.ts';
import { sandboxWith } from '../support/sandbox.ts';

async function place(files) {
  const sandbox = await sandboxWith(
    'CREATE SPACE s(partition_num=3, vid_type=INT64); USE s; CREATE TAG person(age int);',
  );
  const cwd = scratchFolder(files);
  return async (input, out, ...args) => {
    const { child, finished } = startCli(['run', '--address', sandbox.address, '--out', out, ...args], { cwd });
    child.stdin.end(input);
    const ended = await finished;
    const ages = Object.fromEntries(sandbox.dump().s.vertices.map(({ id, props }) => [id, props.age]));
    return { ...ended, ...readResults(join(cwd, out)), ages };
  };
}

test('the path - loads what is piped in, keeps no copy, and is repaired without it', async () => {
  const sources = [{ path: '-', tags: [{ name: 'person', id: { column: 'id' } }] }];
  const run = await place({ 'c.yaml': { manager: { spaceName: 's' }, sources } });
  const job = await run('id,age\n1,31\n2,old\n', 'out', '-c', 'c.yaml');
  expect(job).toMatchObject({ code: 3, ages: { 1: '31' }, rejected: [{ file: 'stdin', line: 3 }] });
  expect(existsSync(join(job.out, 'work'))).toBe(false);
  writeFileSync(join(job.out, job.report.files[0].failData[0]), 'id,age\n2,77\n');
  expect(await run('', 'again', '-c', 'c.yaml', '--repair', 'out')).toMatchObject({ code: 0, ages: { 2: '77' } });
});

test('it takes its tag from --stdin-name, and must not be empty', async () => {
  const run = await place();
  const args = ['-', '--space', 's', '--stdin-name', 'person.xlsx'];
  expect(await run('', 'out', ...args)).toMatchObject({ code: 2, stderr: expect.stringContaining('input is empty') });
  const book = workbookOf({
    Sheet1: [
      ['id', 'age'],
      [1, 31],
    ],
  });
  expect(await run(book, 'out', ...args)).toMatchObject({ code: 0, ages: { 1: '31' } });
});

test("a roll's ids that are made of the line need a name for each input", async () => {
  const sources = [{ path: '-', tags: [{ name: 'person', id: { generate: 'line' } }] }];
  const run = await place({ 'c.yaml': { manager: { spaceName: 's' }, loader: 'roll', sources } });
  const day = (age, ...args) => run(`age\n${age}\n`, 'out', '-c', 'c.yaml', ...args);
  expect(await day(1)).toMatchObject({ code: 2, stderr: expect.stringContaining('its own --stdin-name') });
  await day(1, '--stdin-name', 'monday.csv');
  expect(Object.values((await day(2, '--stdin-name', 'tuesday.csv')).ages).sort()).toEqual(['1', '2']);
});
