import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { readable } from '../../config/dialects/support.ts';
import { runCli } from '../../support/cli.ts';
import { readResults } from '../../support/jobs.ts';
import { sandboxWith } from '../../support/sandbox.ts';
import { PASSWORD } from './servers.ts';
import { everythingIn } from './support.ts';

/** Runs `init` on a URL that is given its password, and then the draft as it is. */
export async function draftAndRun(url) {
  const init = await runCli(['init', url.replace('@', `:${encodeURIComponent(PASSWORD)}@`)]);
  expect(init.code, init.stderr).toBe(0);
  const { cwd, stdout: draft } = init;
  writeFileSync(join(cwd, 'import.yaml'), draft);
  const sandbox = await sandboxWith();
  const flags = `run --config import.yaml --space s --create-schema --out out --address ${sandbox.address}`;
  const run = await runCli(flags.split(' '), { cwd, env: { PGPASSWORD: PASSWORD, MYSQL_PWD: PASSWORD } });
  expect(run.code, draft + run.stdout + run.stderr).toBe(0);
  expect(everythingIn(cwd) + init.stderr + run.stdout + run.stderr).not.toContain('hunter2');
  return { draft, ...readable({ ...readResults(join(cwd, 'out')), graph: sandbox.dump().s }) };
}
