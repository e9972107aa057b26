import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { afterAll, beforeAll, describe, test } from 'vitest';
import { parseDocument } from 'yaml';
import { filesIn, startAws } from '../../support/aws.ts';
import { expectCase, loadCases } from '../../support/cases.ts';
import { effort } from '../../support/effort.ts';
import { everydayFiles } from '../../support/files.ts';
import { parseJsonLines } from '../../support/json-lines.ts';
import { expectNbaGraph, nbaFolder } from '../../support/nba.ts';
import { expectRightThroughBucket, writeImports } from './everyday-files.ts';

// A job on the stand-ins takes seconds, and other tests run every case and every folder on one machine.
const FEW = ['refuse-unknown-property', 'repeated-keys', 'wrong-encoding'];
const cases = loadCases().filter(({ name }) => effort(FEW.includes(name), true));
const FEW_FOLDERS = ['lake-table', 'typo-retypes-column'];
const folders = everydayFiles().filter(({ name, init }) => !init && effort(FEW_FOLDERS.includes(name), true));
const nba = (name) => fileURLToPath(new URL(`../../fixtures/nba/${name}`, import.meta.url));

/** A bad upload fails alone, so a case that must be refused whole goes as one data set. */
function configOf({ name, config, expected }, configFolder) {
  if (!expected.refused) return config;
  const document = parseDocument(readFileSync(config, 'utf8'));
  document.setIn(['trigger', 'waitForSuccess'], true);
  const path = join(configFolder, `${name}.yaml`);
  writeFileSync(path, String(document));
  return path;
}

describe('through the bucket', () => {
  let aws;
  let everyday;
  beforeAll(async () => {
    const configFolder = mkdtempSync(join(tmpdir(), 'graphdrop-configs-'));
    everyday = writeImports(folders, configFolder);
    aws = await startAws({
      ...everyday.imports,
      ...Object.fromEntries(cases.map((own) => [own.name, configOf(own, configFolder)])),
      nba: nba('import.yaml'),
    }).finally(() => rmSync(configFolder, { recursive: true }));
  });
  afterAll(() => aws?.stop());

  test.each(cases)('$name loads', async (own) => {
    const { stack, sandbox } = aws;
    sandbox.run(`DROP SPACE IF EXISTS ${/CREATE SPACE (\w+)/.exec(own.schema)[1]}`);
    sandbox.run(own.schema);
    stack.upload(filesIn(own.folder, own.name));
    if (own.expected.refused) stack.upload({ [`${own.name}/_SUCCESS`]: '' });
    const { report, read } = await stack.nextJob(own.name);
    const rejected = parseJsonLines(read('rejected.jsonl'));
    expectCase(own, { dump: sandbox.dump(), report, rejected });
  });

  test.each(folders)('the folder $name gives a right result', (own) =>
    expectRightThroughBucket(aws, own, everyday.refusals[own.name]),
  );

  test.skipIf(!nbaFolder)('the nba data reads back as its files have it', async () => {
    aws.sandbox.run(readFileSync(nba('schema.ngql'), 'utf8'));
    aws.stack.upload(filesIn(nbaFolder, 'nba'));
    await aws.stack.nextJob('nba');
    expectNbaGraph(aws.sandbox.dump().nba);
  });
});
