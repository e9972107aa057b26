import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { crowd, PEOPLE, people, town } from '../pipeline/support.ts';
import { runCli, startCli } from '../support/cli.ts';
import { readResults, scratchFolder, writeRequests } from '../support/jobs.ts';

const ROWS = 400;
const rowsSent = (sandbox) => writeRequests(sandbox).join().split('":(').length - 1;

/** A job that is slow enough to be caught half way. One of its rows is bad. */
async function slowJob() {
  const sandbox = await town();
  const hooks = {
    before: [{ statements: ['UPDATE CONFIGS storage:wal_ttl=1'] }],
    after: [{ statements: ['UPDATE CONFIGS storage:wal_ttl=2'] }],
  };
  const cwd = scratchFolder({
    'c.yaml': { client: { serverTimeout: '10ms' }, manager: { spaceName: 'town', hooks }, sources: [PEOPLE] },
    'people.csv': people(...crowd(ROWS), 'x,X,old'),
  });
  const cli = (...args) => runCli(args, { cwd });
  const args = ['-c', 'c.yaml', '--address', sandbox.address, '--out', 'out', '--chunk-size', '500'];
  const job = startCli([...args, '--max-rows-per-second', '40'], { cwd });
  await vi.waitUntil(() => rowsSent(sandbox) >= 60, { timeout: 30_000, interval: 10 });
  const status = async () => JSON.parse((await cli('status', '--out', 'out', '--json')).stdout)[0];
  const hookCounts = () =>
    [1, 2].map((ttl) => sandbox.requests.filter((text) => text.endsWith(`wal_ttl=${ttl}`)).length);
  return { sandbox, cli, args, job, status, hookCounts, report: () => readResults(join(cwd, 'out')).report, cwd };
}

const FINAL = { read: ROWS + 1, written: ROWS, superseded: 0, filtered: 0, rejected: 1, unconfirmed: 0 };

test.each([
  ['SIGKILL', 'interrupted', [1, 1]],
  ['SIGINT', 'cancelled', [1, 2]],
])('after %s, resume finishes the job with exact counts and without starting over', async (signal, stopped, hooks) => {
  const { sandbox, cli, job, status, report, hookCounts, cwd } = await slowJob();
  job.child.kill(signal);
  await job.finished;
  expect(await status()).toMatchObject({ status: stopped, resumable: true });
  expect((await cli('tune', '--out', 'out', '--max-rows-per-second', 'off')).stdout).toContain('no cap');
  expect((await cli('resume', '--out', 'out')).code).toBe(3);
  expect([report().rows, sandbox.dump().town.vertices.length, hookCounts()]).toEqual([FINAL, ROWS, hooks]);
  expect(rowsSent(sandbox)).toBeLessThan(ROWS + 60);
  expect(existsSync(join(cwd, 'out/work'))).toBe(false);
  expect((await cli('resume', '--out', 'out')).stderr).toContain('nothing to resume');
});

test('a running job shows its status, refuses a resume, and takes a new pace', async () => {
  const { sandbox, cli, job, status, report } = await slowJob();
  expect(await status()).toMatchObject({ status: 'running', phase: 'load', pace: { maxRowsPerSecond: 40 } });
  expect((await cli('resume', '--out', 'out')).stderr).toContain('is still running');
  await cli('tune', '--out', 'out', '--max-rows-per-second', 'off', '--batch', '1', '--concurrency', '2');
  expect((await job.finished).code).toBe(3);
  expect([report().rows, writeRequests(sandbox).at(-1).split('":(').length]).toEqual([FINAL, 2]);
  expect([sandbox.openSessions(), (await cli('status', '--out', 'out')).stdout]).toEqual([
    0,
    expect.stringContaining('100%'),
  ]);
});

test.each([false, true])('cancel ends a job with its after hooks and a report; killed first: %s', async (isKilled) => {
  const { cli, job, report, hookCounts, sandbox } = await slowJob();
  if (isKilled) job.child.kill('SIGKILL');
  if (isKilled) await job.finished;
  expect((await cli('cancel', '--out', 'out')).code).toBe(0);
  await job.finished;
  const { status, rows } = report();
  expect([status, hookCounts(), rows.written + rows.unconfirmed]).toEqual(['cancelled', [1, 1], ROWS]);
  expect(sandbox.dump().town.vertices.length).toBeGreaterThanOrEqual(rows.written);
  expect(rows.unconfirmed).toBeGreaterThan(0);
});

test('resume is refused once a later job has written to the space', async () => {
  const { cli, args, job } = await slowJob();
  job.child.kill('SIGINT');
  await job.finished;
  expect((await cli(...args, '--out', 'later')).code).toBe(3);
  expect(await cli('resume', '--out', 'out')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('plan is stale'),
  });
});
