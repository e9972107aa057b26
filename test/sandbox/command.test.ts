import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { open } from './client.ts';

function serve(script, ...flags) {
  const folder = mkdtempSync(join(tmpdir(), 'sandbox-'));
  const [init, dump] = [join(folder, 'init.ngql'), join(folder, 'dump.json')];
  writeFileSync(init, script);
  const entry = fileURLToPath(new URL('serve.ts', import.meta.url));
  const args = ['--import', 'tsx', entry, 'sandbox', '--port', '0', '--init', init, '--dump', dump, ...flags];
  const child = spawn(process.execPath, args, { env: { ...process.env, NEBULA_PASSWORD: 'secret' } });
  const output = { stdout: '', stderr: '' };
  for (const stream of ['stdout', 'stderr']) {
    child[stream].on('data', (piece) => {
      output[stream] += piece;
    });
  }
  onTestFinished(() => {
    child.kill();
    rmSync(folder, { recursive: true });
  });
  return { child, output, dump };
}

test.each(['SIGTERM', 'SIGINT'])('serves until %s, then writes the dump and the counts', async (signal) => {
  const { child, output, dump } = serve('CREATE SPACE s(vid_type = INT64);\nUSE s;\nCREATE TAG t();\n', '--count');
  await once(child.stdout, 'data');
  const client = await open(Number(/^listening on 127\.0\.0\.1:(\d+)\n$/.exec(output.stdout)[1]));
  await client.signIn('root', 'secret');
  await client.rows('USE s; INSERT VERTEX t() VALUES 1:()');
  child.kill(signal);
  expect(await once(child, 'close')).toEqual([0, null]);
  expect(JSON.parse(readFileSync(dump, 'utf8')).s.vertices).toEqual([{ tag: 't', id: '1', props: {} }]);
  expect(JSON.parse(output.stdout.split('\n')[1])).toEqual({
    requests: 1,
    statements: 1,
    rows: 1,
    partitionsTouched: 1,
    indexReads: 0,
    lookUps: 0,
    partitionsPerStatement: 1,
  });
});

test('a mistake in the init file ends the command, naming the file', async () => {
  const { child, output } = serve('CREATE TAG t()');
  expect(await once(child, 'close')).toEqual([1, null]);
  expect(output).toEqual({ stdout: '', stderr: expect.stringContaining('init.ngql: SemanticError: Space was not') });
});
