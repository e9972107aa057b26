import assert from 'node:assert/strict';
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';

// Installs the package as a stranger would, from its tarball and from a git URL, and uses each part of it.

const root = fileURLToPath(new URL('..', import.meta.url));
const scratch = mkdtempSync(join(tmpdir(), 'graphdrop-package-'));
const outside = Object.entries(process.env).filter(
  ([name]) => !/^npm_(config_(ignore_scripts|local_prefix)|package|lifecycle)/.test(name),
);
// With no compiler to be found, an addon that tried to build would fail.
const env = { ...Object.fromEntries(outside), CC: 'false', CXX: 'false', CDK_DISABLE_CLI_TELEMETRY: 'true' };

const APP = `import { App, Stack } from 'aws-cdk-lib';
import { GraphDrop } from 'graphdrop/cdk';

const app = new App({ outdir: 'cdk.out' });
const drop = new GraphDrop(new Stack(app, 'Mine'), 'Drop', {
  imports: { ferries: 'node_modules/graphdrop/examples/import.yaml' },
  graphAddress: 'graphd.internal:9669',
});
console.log(drop.dropBucket.node.id, app.synth().stacks.length);
`;

const PROGRAM = `import { type Report, type RowFunction, runImport } from 'graphdrop';

export const keep: RowFunction = ({ record }) => record;
const report: Report = (await runImport({ config: 'node_modules/graphdrop/examples/import.yaml', address: process.argv[2] })).report;
console.log(report.status, report.rows.written);
`;

function run(cwd: string, command: string, ...args: string[]): string {
  return execFileSync(command, args, { cwd, env, encoding: 'utf8', stdio: ['ignore', 'pipe', 'inherit'] });
}

/** The working tree as a repository of its own, so that uncommitted changes are tested too. */
function snapshot(): string {
  const folder = join(scratch, 'repository');
  const files = run(root, 'git', 'ls-files', '-zco', '--exclude-standard').split('\0');
  for (const file of files) if (file && existsSync(join(root, file))) cpSync(join(root, file), join(folder, file));
  run(folder, 'git', 'init', '-q');
  run(folder, 'git', 'add', '-A');
  run(folder, 'git', '-c', 'user.name=test', '-c', 'user.email=test@example.com', 'commit', '-qm', 'Snapshot');
  return folder;
}

async function check(name: string, source: string): Promise<void> {
  const folder = join(scratch, name);
  mkdirSync(folder);
  writeFileSync(join(folder, 'package.json'), '{ "private": true, "type": "module" }');
  run(folder, 'npm', 'install', '--silent', '--no-audit', '--prefer-offline', source);
  assert.deepEqual(
    readdirSync(join(folder, 'node_modules')).filter((each) => !each.startsWith('.')),
    ['graphdrop'],
  );
  const installed = join(folder, 'node_modules/graphdrop');
  assert.match(readFileSync(join(installed, 'dist/functions/THIRD-PARTY-NOTICES.txt'), 'utf8'), /nebula-nodejs/);

  const command = join(folder, 'node_modules/.bin/graphdrop');
  const sandbox = spawn(command, ['sandbox', '--port', '0', '--init', join(installed, 'examples/schema.ngql')], {
    env,
  });
  try {
    const address = String((await once(sandbox.stdout, 'data'))[0])
      .trim()
      .replace('listening on ', '');
    const args = ['run', '--config', join(installed, 'examples/import.yaml'), '--address', address];
    const { status, stdout } = spawnSync(command, args, { cwd: folder, env, encoding: 'utf8' });
    assert.deepEqual([status, /17 written, 3 rejected/.test(stdout)], [3, true], stdout);

    // What the author of a CDK app has anyway.
    for (const peer of ['aws-cdk-lib', 'constructs', '@types/node']) {
      mkdirSync(dirname(join(folder, 'node_modules', peer)), { recursive: true });
      symlinkSync(join(root, 'node_modules', peer), join(folder, 'node_modules', peer));
    }
    writeFileSync(join(folder, 'app.ts'), APP);
    writeFileSync(join(folder, 'program.ts'), PROGRAM);
    const options = ['--strict', '--module', 'nodenext', '--target', 'es2023', '--types', 'node'];
    run(folder, join(root, 'node_modules/.bin/tsc'), ...options, 'app.ts', 'program.ts');
    assert.equal(run(folder, process.execPath, 'program.js', address), 'succeeded-with-rejects 17\n');
    assert.equal(run(folder, process.execPath, 'app.js'), 'DropBucket 1\n');
  } finally {
    sandbox.kill();
  }
  console.log(`${name}: the command, the API and the construct work`);
}

try {
  const [{ filename, size, unpackedSize }] = JSON.parse(
    run(root, 'npm', 'pack', '--json', '--pack-destination', scratch),
  );
  console.log(`the package has ${size} bytes, and ${unpackedSize} unpacked`);
  await check('tarball', join(scratch, filename));
  await check('git', `git+${pathToFileURL(snapshot())}`);
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
