import { expect, test } from 'vitest';
import { runJob } from '../support/jobs.ts';
import { sandboxWith } from '../support/sandbox.ts';

test("a row that the module's code passes in the check and fails in a second conversion ends the job, unwritten", async () => {
  const sandbox = await sandboxWith('CREATE SPACE s(vid_type=FIXED_STRING(8)); USE s; CREATE TAG t(v string)');
  const tags = [{ name: 't', id: { column: 'id' }, props: [{ name: 'v', transform: [{ use: 'once' }] }] }];
  const files = {
    'import.yaml': { module: 'code.mjs', manager: { spaceName: 's' }, sources: [{ path: 'a.csv', tags }] },
    'a.csv': 'id,v\na,1\n',
    'code.mjs': `let calls = 0;
      export const transforms = { once: (text) => { if (calls++ > 0) throw new Error('spent'); return text; } };`,
  };
  const { report, graph } = await runJob(sandbox, { files, onHost: (host) => delete host.scratch });
  expect(report).toMatchObject({ status: 'failed', message: expect.stringMatching(/^some rows give other writes/) });
  expect(graph.vertices).toEqual([]);
});
