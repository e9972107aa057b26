import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { open } from '../sandbox/client.ts';
import { idsIn, KNOWS, knows, OLD_PERSON, PEOPLE, people, town } from '../steps/support.ts';
import { runCli, startCli } from '../support/cli.ts';
import { readResults, scratchFolder, writeRequests } from '../support/jobs.ts';
import { failNext } from '../support/sandbox.ts';

/** Two bad rows, a repeated id and an orphan. */
const FAULTY = {
  'people.csv': people('a,Ann,30', 'b,Bo,1', 'b,Bob,40', 'x,Xi,old', 'y,Yo,young'),
  'knows.csv': knows('a,b,2001', 'a,z,2002'),
};
const CLEAN = { 'people.csv': people('a,Ann,30'), 'knows.csv': knows('a,a,2001') };

async function place(data, { ngql, options, ...more } = {}) {
  const sandbox = await town(ngql, options);
  const config = { client: { serverTimeout: '10ms' }, manager: { spaceName: 'town' }, sources: [PEOPLE, KNOWS] };
  const cwd = scratchFolder({ 'c.yaml': { ...config, ...more }, ...data });
  const cli = (...args) => runCli(args, { cwd });
  const online = (...args) => cli(...args, '--address', sandbox.address);
  const load = async (...args) => ({
    ...(await online('run', '--out', 'out', ...args)),
    ...readResults(join(cwd, 'out')),
    graph: sandbox.dump().town,
  });
  return { sandbox, cwd, cli, online, load, run: (...flags) => load('-c', 'c.yaml', ...flags) };
}

describe('run', () => {
  test('each budget flag sets its own budget, and a job over them writes nothing', async () => {
    const { run, sandbox } = await place(FAULTY);
    const { code, report } = await run(
      ...['--max-bad-entries', '1', '--max-duplicate-vertex-ids', '5', '--max-orphan-edges', '6', '--max-errors', '7'],
    );
    expect([code, report.status, writeRequests(sandbox)]).toEqual([1, 'over-budget', []]);
    expect(report.budgets).toEqual({ badEntries: 1, duplicateVertexIds: 5, orphanEdges: 6, errors: 7 });
  });

  test.each([
    ['1', 'over-budget'],
    ['0', 'succeeded-with-rejects'],
  ])('--abort-error-count %s ends a job of two bad rows as %s', async (count, status) => {
    const { run } = await place(FAULTY);
    expect((await run('--abort-error-count', count)).report.status).toBe(status);
  });

  test('--orphan-edges reject leaves the orphan out, and errors --limit cuts the list', async () => {
    const { run, cli } = await place(FAULTY);
    const { graph, report } = await run('--orphan-edges', 'reject');
    expect([graph.edges.map(({ dst }) => dst), report.rows.rejected]).toEqual([['b'], 3]);
    const { stdout } = await cli('errors', '--out', 'out', '--type', 'bad-entry', '--limit', '1');
    expect([stdout.includes('Xi'), stdout.includes('Yo')]).toEqual([true, false]);
  });

  test('--only loads one kind, --verbose names the phases, and --state moves the state', async () => {
    const { run, cwd } = await place(CLEAN);
    const { graph, stderr } = await run('--only', 'vertices', '--verbose', '--state', 'kept');
    expect([idsIn(graph), graph.edges]).toEqual([['a'], []]);
    expect(stderr).toMatch(/check.*load.*fast path: 100% of the checked rows, with 0 of their cells/s);
    expect(['kept', '.graphdrop'].map((name) => existsSync(join(cwd, name)))).toEqual([true, false]);
  });

  test('--require-empty-space refuses a space that holds data', async () => {
    const { run } = await place(CLEAN, { ngql: OLD_PERSON });
    const { report, graph } = await run('--require-empty-space');
    expect([report.status, report.message, idsIn(graph)]).toEqual(['failed', expect.stringMatching(/empty/i), ['old']]);
  });

  test('--timeout gives up on a statement that is never answered, and sends it again', async () => {
    const { run, sandbox } = await place(CLEAN, { client: { serverTimeout: '10ms', statementTimeout: '1h' } });
    const toCome = failNext(sandbox, /^INSERT VERTEX/, 'hang');
    const { code, graph } = await run('--timeout', '1000');
    expect([code, toCome, idsIn(graph)]).toEqual([0, [], ['a']]);
  });

  test('--parameter fills a path, and --reload loads again what a roll has loaded', async () => {
    const { run } = await place(
      { 'eu.csv': people('e,Eu,1'), 'us.csv': people('u,Us,2') },
      { loader: 'roll', parameters: { region: 'eu' }, sources: [{ ...PEOPLE, path: '{region}.csv' }] },
    );
    expect(idsIn((await run('--parameter', 'region=us')).graph)).toEqual(['u']);
    expect((await run('--parameter', 'region=us', '--reload')).report.rows.written).toBe(1);
  });

  test('--write-action, --time-zone and --expire apply to a file that maps itself', async () => {
    const ngql = `CREATE TAG visit(at datetime, until timestamp) TTL_DURATION = 1, TTL_COL = "until";
      INSERT VERTEX visit(at, until) VALUES "old":(NULL, NULL)`;
    const { load } = await place(
      { 'visit.csv': 'id,at\nold,2024-01-01 12:00:00\nnew,2024-01-01 12:00:00\n' },
      { ngql },
    );
    const flags = ['--write-action', 'create_only', '--time-zone', '+05:30', '--expire', '86400'];
    const { graph, rejected, stderr } = await load('visit.csv', '--space', 'town', ...flags);
    expect(rejected, stderr).toMatchObject([{ line: 2 }]);
    const { props } = graph.vertices.find(({ id }) => id === 'new');
    expect(props.at).toBe('2024-01-01T06:30:00.000000');
    expect(Math.round((Number(props.until) - Date.now() / 1000) / 3600)).toBe(24);
  });

  test('the byte and statement caps reach the job, tune changes them, and status --watch sees it end', async () => {
    const { sandbox, cwd, cli } = await place(CLEAN);
    // The graph puts off every write until the test lets it go on.
    sandbox.faults.onRequest = (text) => (text.startsWith('INSERT') ? 'leader-changed' : undefined);
    const caps = (bytes, statements) => ['--max-bytes-per-second', bytes, '--max-statements-per-second', statements];
    const job = startCli(['-c', 'c.yaml', '--address', sandbox.address, '--out', 'out', ...caps('9000', '80')], {
      cwd,
    });
    await vi.waitUntil(() => writeRequests(sandbox).length > 0, { timeout: 30_000 });
    const watch = startCli(['status', '--out', 'out', '--watch', '--json'], { cwd });
    await once(watch.child.stdout, 'data');
    await cli('tune', '--out', 'out', ...caps('7000', '60'));
    sandbox.faults.onRequest = undefined;
    expect((await job.finished).code).toBe(0);
    const looks = (await watch.finished).stdout
      .trim()
      .split('\n')
      .flatMap((line) => JSON.parse(line));
    expect([looks[0], looks.at(-1)]).toMatchObject([
      { status: 'running', pace: { maxBytesPerSecond: 9000, maxStatementsPerSecond: 80 } },
      { status: 'succeeded', pace: { maxBytesPerSecond: 7000, maxStatementsPerSecond: 60 } },
    ]);
  });
});

test.each([
  ['run', '-c', 'c.yaml'],
  ['query', 'YIELD 1'],
  ['init', '--space', 'town'],
  ['export', '--space', 'town', '--to', 'backup'],
])('%s logs in as --user', async (...args) => {
  const { online } = await place(CLEAN, { options: { user: 'loader' } });
  const { code, stderr } = await online(...args, '--user', 'loader');
  expect(code, stderr).toBe(0);
});

describe('export', () => {
  const ngql = `${OLD_PERSON}; CREATE EDGE likes(); INSERT EDGE knows(since) VALUES "a"->"b":(1), "a"->"c":(1)`;
  const TO = ['export', '--space', 'town', '--to', 'backup'];

  test('--edges picks edge types, and --no-newline joins the rows', async () => {
    const { online, cwd } = await place({}, { ngql });
    await online(...TO, '--edges', 'knows', '--template', '{src};', '--no-newline');
    expect(readFileSync(join(cwd, 'backup/knows.txt'), 'utf8')).toBe('a;a;');
    expect(existsSync(join(cwd, 'backup/likes.txt'))).toBe(false);
  });

  test('--map-address sends the scan to another storaged', async () => {
    const [own, other] = [await place({}, { ngql }), await town(ngql.replace('"Old"', '"Twin"'))];
    const storagedOf = async ({ port }) => {
      const client = await open(port);
      await client.signIn('root', 'nebula');
      const [[host, storagePort]] = await client.rows('SHOW HOSTS');
      return `${host}:${storagePort}`;
    };
    const pair = `${await storagedOf(own.sandbox)}=${await storagedOf(other)}`;
    const { stderr } = await own.online(...TO, '--via', 'storaged', '--map-address', pair);
    expect(readFileSync(join(own.cwd, 'backup/person.csv'), 'utf8'), stderr).toContain('Twin');
  });
});

describe('sandbox', () => {
  async function served(...flags) {
    const cwd = scratchFolder({ 'init.ngql': 'CREATE SPACE s(vid_type = INT64); USE s; CREATE TAG t();' });
    const server = startCli(['sandbox', '--port', '0', '--init', 'init.ngql', '--dump', 'dump.json', ...flags], {
      cwd,
    });
    await once(server.child.stdout, 'data');
    const client = await open(Number(/:(\d+)/.exec(server.printed.stdout)[1]));
    await client.signIn('root', 'nebula');
    await client.rows('USE s');
    return { ...server, client, cwd };
  }

  test('--discard acknowledges a write and keeps nothing', async () => {
    const { client, child, finished, cwd } = await served('--discard');
    await client.rows('INSERT VERTEX t() VALUES 1:()');
    child.kill('SIGTERM');
    await finished;
    expect(JSON.parse(readFileSync(join(cwd, 'dump.json'), 'utf8')).s.vertices).toEqual([]);
  });

  // Only a least time is asked for, which a busy machine cannot spoil.
  test('--statement-delay and --row-delay both hold a reply back', async () => {
    const { client } = await served('--statement-delay', '100', '--row-delay', '50000');
    const sentAt = performance.now();
    await client.rows('INSERT VERTEX t() VALUES 1:(), 2:()');
    expect(performance.now() - sentAt).toBeGreaterThan(190);
  });
});
