import { execFile } from 'node:child_process';
import { cpSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { scratchFolder } from '../support/jobs.ts';
import { sandboxWith } from '../support/sandbox.ts';
import { FOLLOWED, pages, root, squeezed } from './pages.ts';

// The sandbox is on a free port, and `npm start` and `npx cdk` would replace dist/ and cdk.out/ under other tests.
const COMMANDS = `
graphdrop() {
  case $1 in run|query) set -- "$@" --address "$ADDRESS";; esac
  node "$ROOT/dist/cli/graphdrop.js" "$@"
}
npm() {
  [ "$1 $2" = 'start --' ] && shift 2 && here=$PWD && (cd "$ROOT" && INIT_CWD=$here node --import tsx scripts/demo.ts "$@")
}
`;

/** Takes out what differs from run to run. */
const steady = (text) =>
  squeezed(
    text
      .replace(/ --address \S+/g, '')
      .replace(/127\.0\.0\.1:\d+/g, 'ADDRESS')
      .replace(/, [\d.]+ m?s$/gm, ', TIME')
      .replace(/\d{8}T\d{6}[\w-]*/g, 'JOB'),
  );

test.each(pages.filter(({ name }) => FOLLOWED.includes(name)))(
  '$name prints what it shows, when it is followed from the top',
  async ({ blocks }) => {
    const { address } = await sandboxWith('');
    const cwd = scratchFolder();
    cpSync(join(root, 'examples'), join(cwd, 'examples'), { recursive: true });
    const env = { ...process.env, NEBULA_PASSWORD: 'nebula', ROOT: root, ADDRESS: address };
    const steps = blocks.filter(({ file, language }) => file || language === 'console');
    expect(steps.length).toBeGreaterThan(0);
    for (const { file, body } of steps) {
      if (file) {
        mkdirSync(dirname(join(cwd, file)), { recursive: true });
        writeFileSync(join(cwd, file), body);
        continue;
      }
      for (const step of body.split(/^\$ /m).slice(1)) {
        const [command, ...shown] = step.split('\n');
        const ran = promisify(execFile)('sh', ['-c', `${COMMANDS} { ${command}; } 2>&1`], { cwd, env });
        const { code = 0, stdout } = await ran.catch((error) => error);
        // A line of three dots stands for any lines.
        const pieces = shown.join('\n').split(/^\.\.\.$/m);
        expect(steady(stdout), command).toMatch(
          new RegExp(`^${pieces.map((piece) => steady(piece).replace(/[$()*+.?[\\\]^{}]/g, '\\$&')).join('.*')}$`),
        );
        expect(code, command).toBe(/with.rejects/.test(stdout) ? 3 : 0);
      }
    }
  },
  180_000,
);
