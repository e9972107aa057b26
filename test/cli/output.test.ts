import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { saidOnce } from '../../lib/base/said-once.ts';
import { newProgram } from '../../lib/cli/program.ts';
import { respellFlags } from '../../lib/cli/spellings.ts';
import { people, town } from '../steps/support.ts';
import { runCli } from '../support/cli.ts';
import { runJob, scratchFolder } from '../support/jobs.ts';

function helpOf(...args) {
  const program = newProgram();
  let text = '';
  for (const command of program.commands) {
    command.configureOutput({
      writeOut(piece) {
        text += piece;
      },
    });
  }
  expect(() => program.parse(args, { from: 'user' })).toThrow('outputHelp');
  return text;
}

test("the help of run fits a screen, and neither it nor the full one has asloader's spellings", () => {
  const [short, all] = [helpOf('run', '--help'), helpOf('run', '--help-all')];
  expect(short.split('\n').length).toBeLessThan(45);
  expect([short.includes('--time-zone'), all.includes('--time-zone')]).toEqual([false, true]);
  expect(short + all).not.toMatch(/\s-(n|e|T|wa|ec|tz)\b|--abort-error-count|--prefix-ids/);
});

test("asloader's flag for a host is not taken for help", () => {
  expect(() => respellFlags(['run', '-h', 'localhost', 'data'])).toThrow('write --address');
  expect(respellFlags(['run', '-h'])).toEqual(['run', '-h']);
});

test('with --json, standard output is the report alone, and no line of progress follows the end', async () => {
  const { address } = await town();
  const cwd = scratchFolder({ 'person.csv': people('a,Ann,1', 'b,Bob,old') });
  const args = ['run', 'person.csv', '-n', 'town', '--address', address, '--out', 'out', '--json'];
  const { code, stdout, stderr } = await runCli(args, { cwd });
  const report = JSON.parse(readFileSync(join(cwd, 'out/report.json'), 'utf8'));
  expect([code, JSON.parse(stdout), report.rows.rejected]).toEqual([3, { ...report, out: 'out' }, 1]);
  expect(stderr).not.toContain('ended');
});

test('with --json, a job that cannot start says so in JSON too', async () => {
  const { code, stdout } = await runCli(['run', '--json']);
  expect([code, JSON.parse(stdout)]).toEqual([2, { status: 'failed', message: expect.stringContaining('--config') }]);
});

test('a fault of twenty files is said once, and names them all', async () => {
  const names = Array.from({ length: 20 }, (_, at) => `f${at}.csv`);
  const config = { manager: { spaceName: 'town' }, sources: [{ path: '*.csv' }] };
  const files = { 'import.yaml': config, ...Object.fromEntries(names.map((name) => [name, 'name,age\nAnn,1\n'])) };
  const { message } = (await runJob(await town(), { files })).report;
  expect(message.match(/no header says/g)).toHaveLength(1);
  expect(names.filter((name) => !message.includes(name))).toEqual([]);
});

test('lines that differ keep what is their own, and share their advice', () => {
  const advice = 'Name the columns id, or src and dst, or map them in a config';
  const lines = [`a: it has "x". ${advice}`, `b: it has "y". ${advice}`, 'c: remove c', 'd: remove d', 'no subject'];
  expect(saidOnce(lines)).toEqual([lines[0], 'b: it has "y"', 'c: remove c', 'The same holds for d.', 'no subject']);
});
