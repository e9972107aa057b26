import { test } from 'vitest';
import { ConfigError } from '../../lib/base/errors.ts';
import { EXIT, exitCodeOf } from '../../lib/cli/exit.ts';
import { importOfCommand } from '../../lib/cli/run.ts';
import { copyOf, everydayFiles, expectRightOutcome, withCommandLine } from '../support/files.ts';
import { draftIn } from '../support/init.ts';
import { runJob } from '../support/jobs.ts';
import { sandboxWith } from '../support/sandbox.ts';

async function runInProcess(sandbox, folder, args) {
  try {
    const { loaded, config } = withCommandLine(folder, args, importOfCommand);
    const { state, rejected } = await runJob(sandbox, { folder, loaded: { ...loaded, import: config } });
    return { code: exitCodeOf(state.ending), printed: state.ending.message ?? '', rejected };
  } catch (error) {
    if (!(error instanceof ConfigError)) throw error;
    return { code: EXIT.usage, printed: error.message };
  }
}

test.each(everydayFiles())('$name gives a right result', async (own) => {
  const sandbox = await sandboxWith(own.schema);
  const before = sandbox.dump();
  const folder = copyOf(own);
  if (own.init) await draftIn(folder, own.init);
  const run = await runInProcess(sandbox, folder, own.args);
  expectRightOutcome(own, { ...run, before, after: sandbox.dump() });
});
