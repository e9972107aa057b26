import { expect, test } from 'vitest';
import { CSV, LOADED } from '../formats/small-graph.ts';
import { configOf, schemaOf } from '../formats/support.ts';
import { startGoogle } from '../sources/google-server.ts';
import { runCli } from '../support/cli.ts';
import { scratchFolder } from '../support/jobs.ts';
import { sandboxWith } from '../support/sandbox.ts';

test("Google's library, as it is bundled, logs the built command in", async () => {
  const google = await startGoogle();
  google.put('p.csv', CSV);
  const sandbox = await sandboxWith(schemaOf('name string, age int'));
  const source = { path: 'gs://lake/p.csv', gcs: { endpoint: google.url, credentialsFile: 'key.json' } };
  const cwd = scratchFolder({ 'import.yaml': configOf(source), 'key.json': JSON.stringify(google.account) });
  // What the library might send to Google itself would end at the server on loopback.
  const env = { NEBULA_PASSWORD: 'nebula', HTTPS_PROXY: google.url };
  const { stdout, stderr } = await runCli(['run', '--config', 'import.yaml', '--address', sandbox.address], {
    cwd,
    env,
  });
  expect(Object.fromEntries(sandbox.dump().s.vertices.map(({ id, props }) => [id, props])), stdout + stderr).toEqual(
    LOADED,
  );
});
