import { expect, test } from 'vitest';
import { CSV, LOADED } from '../formats/small-graph.ts';
import { configOf, schemaOf } from '../formats/support.ts';
import { startGoogle } from '../sources/google-server.ts';
import { sendFile, serve } from '../sources/support.ts';
import { runCli } from '../support/cli.ts';
import { scratchFolder } from '../support/jobs.ts';
import { sandboxWith } from '../support/sandbox.ts';

test("the built command logs in with Google's library, and downloads through a proxy", async () => {
  const google = await startGoogle();
  google.put('p.csv', CSV);
  const proxy = await serve((request, response) => sendFile(request, response, 'id,name,age\n7,Cy,8\n'));
  const sandbox = await sandboxWith(schemaOf('name string, age int'));
  const source = { path: 'gs://lake/p.csv', gcs: { endpoint: google.url, credentialsFile: 'key.json' } };
  const cwd = scratchFolder({
    'import.yaml': configOf(source, { path: 'http://files.test/p.csv' }),
    'key.json': JSON.stringify(google.account),
  });
  const env = { NEBULA_PASSWORD: 'nebula', HTTPS_PROXY: proxy.url, HTTP_PROXY: proxy.url };
  const { stdout, stderr } = await runCli(['run', '--config', 'import.yaml', '--address', sandbox.address], {
    cwd,
    env,
  });
  expect(Object.fromEntries(sandbox.dump().s.vertices.map(({ id, props }) => [id, props])), stdout + stderr).toEqual({
    ...LOADED,
    7: { name: 'Cy', age: '8' },
  });
});
