import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';

const TOOLS = fileURLToPath(new URL('../../node_modules/.cache/interop', import.meta.url));
const PYTHON_PACKAGES = ['moto[s3,sqs,dynamodb,events]==5.1.*', 'flask', 'flask-cors', 'nebula3-python==3.8.3'];

export const run = (command, args, options) => promisify(execFile)(command, args, { maxBuffer: 1 << 26, ...options });

async function installed(name, install) {
  const folder = join(TOOLS, name);
  if (existsSync(join(folder, 'ready'))) return folder;
  mkdirSync(folder, { recursive: true });
  await install(folder);
  writeFileSync(join(folder, 'ready'), '');
  return folder;
}

async function virtualEnvironment(name, packages) {
  const folder = await installed(name, async (cwd) => {
    await run('python3', ['-m', 'venv', cwd]);
    await run(join(cwd, 'bin/pip'), ['install', '-q', '--no-compile', ...packages]);
  });
  return join(folder, 'bin');
}

/** The folder with python and moto_server. */
export const pythonTools = () => virtualEnvironment('python', PYTHON_PACKAGES);

/** The command. It is installed apart, as the test that needs it runs beside the one that needs moto. */
export const cfnLint = async () => join(await virtualEnvironment('cfn-lint', ['cfn-lint==1.*']), 'cfn-lint');

/** A Python that has networkx. */
export const networkxPython = async () => join(await virtualEnvironment('networkx', ['networkx==3.*']), 'python');

/** The Node that Lambda runs. It is installed apart, as its package would put itself first for every npm script. */
export async function node24() {
  const name = `node-${process.platform === 'darwin' && process.arch === 'arm64' ? 'bin-' : ''}${process.platform}-${process.arch}`;
  const folder = await installed('node', (cwd) =>
    run('npm', ['install', '--silent', '--no-save', '--prefix', cwd, `${name}@24`], { cwd }),
  );
  return join(folder, 'node_modules', name, 'bin/node');
}

/** The folder with the programs of a package of conda-forge. */
export async function condaTools(name, version) {
  const folder = await installed(name, (cwd) =>
    run('micromamba', ['create', '-qy', '-p', join(cwd, 'env'), '-c', 'conda-forge', `${name}=${version}`]),
  );
  return join(folder, 'env/bin');
}

/** The folder into which a package of Debian is unpacked, with what it needs. It is not installed, so no service starts. */
export const debianFiles = (name) =>
  installed(name, async (cwd) => {
    const download = async () => {
      const { stdout } = await run('apt-get', ['install', '--simulate', '--no-install-recommends', name]);
      await run('apt-get', ['download', ...new Set([name, ...(stdout.match(/(?<=^Inst )\S+/gm) ?? [])])], { cwd });
    };
    // Two test files may need the lists at once, and apt refuses the second instead of waiting.
    const update = () => run('flock', [join(TOOLS, 'apt.lock'), 'apt-get', 'update']);
    await download().catch(() => update().then(download));
    await run('sh', ['-c', 'for file in *.deb; do dpkg -x "$file" .; done'], { cwd });
  });
