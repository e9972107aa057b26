import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { placeIn } from '../../lib/cli/jobs/stack-place.ts';
import { showStatus } from '../../lib/cli/jobs/status.ts';
import { requestJob, requestRetry } from '../../lib/hosts/aws/operate.ts';
import { HISTORY_JOBS } from '../../lib/steps/repair/history.ts';
import { startSandbox } from '../../sandbox/nebula/index.ts';
import { peopleConfig } from '../support/aws.ts';
import { LoadingWorld } from './loading-world.ts';
import { withEffects } from './world.ts';

const MINUTE_MS = 60_000;
const HOUR_MS = 60 * MINUTE_MS;
const csv = (...rows) => `id,name\n${rows.join('\n')}\n`;
const source = (tag) => ({ sources: [{ path: '*.csv', tags: [{ name: 'person', id: { column: 'id' }, ...tag }] }] });
const MISTAKEN = source({ props: [{ name: 'name', column: 'nmae' }] });
const DELETES = source({ mode: 'DELETE' });

let sandbox;
let spaces = 0;
beforeAll(async () => {
  sandbox = await startSandbox();
});
afterEach(() => sandbox.faults.setDown(false));
afterAll(() => sandbox.close());

/** The imports `in`, `too` and `gone`, of which the last deletes. They load one new space. */
function newWorld(first = {}) {
  const space = `space_${++spaces}`;
  sandbox.run(`CREATE SPACE ${space}(partition_num=3, vid_type=INT64); USE ${space}; CREATE TAG person(name string);`);
  const configs = (more) => ({
    in: peopleConfig(space, more),
    too: peopleConfig(space),
    gone: peopleConfig(space, DELETES),
  });
  const world = new LoadingWorld(sandbox, configs(first));
  const lastJob = async () => {
    await world.pass(3 * MINUTE_MS);
    return world.endings.at(-1)?.job;
  };
  return Object.assign(world, {
    names: () => Object.fromEntries(sandbox.dump()[space].vertices.map(({ id, props }) => [id, props.name])),
    redeploy: (more = {}, address = undefined) => world.deploy(configs(more), address),
    place: (job) => placeIn({ ...world.host, imports: Object.keys(configs()) }, 'S', job),
    load: (files) => world.upload(files) && lastJob(),
    retry: (job) => requestRetry(world.host, job).then(lastJob),
    start: (parameters = {}) => requestJob(world.host, { import: 'in', parameters }).then(lastJob),
  });
}

async function statusOf(place, flags) {
  const log = vi.spyOn(console, 'log').mockImplementation(() => undefined);
  try {
    await showStatus(await place, flags);
    return log.mock.calls.map(([text]) => (flags.json ? JSON.parse(text) : text));
  } finally {
    log.mockRestore();
  }
}

describe('a retry', () => {
  test("loads the job's own versions with the current config, and leaves what later jobs wrote or deleted", async () => {
    const world = newWorld(MISTAKEN);
    await world.load({ 'too/z.csv': csv('1,oldest', '3,oldest') });
    const failed = await world.load({ 'in/a.csv': csv('1,Ann', '2,Bob', '3,Cy', '4,Di') });
    world.redeploy();
    await world.load({ 'in/a.csv': csv('2,newer') });
    await world.load({ 'gone/a.csv': csv('3,') });
    const job = await world.retry(failed);
    expect(world.names()).toEqual({ 1: 'Ann', 2: 'newer', 4: 'Di' });
    const rows = { read: 4, written: 2, superseded: 2, rejected: 0 };
    expect((await world.receipts('in/a.csv'))[1]).toMatchObject({ state: 'loaded', job, rows });
  });

  test.each([
    [0, 1, 2],
    [2, 1, 0],
    [1, 0, 2, 1],
  ])('of failed jobs in the order %i, %i, %i gives the graph of upload order', async (...order) => {
    const world = newWorld(MISTAKEN);
    const jobs = [];
    for (const rows of [csv('1,a', '2,a', '3,a'), csv('2,b', '3,b'), csv('3,c')])
      jobs.push(await world.load({ [`in/${9 - jobs.length}.csv`]: rows }));
    world.redeploy();
    for (const at of order) await world.retry(jobs[at]);
    expect(world.names()).toEqual({ 1: 'a', 2: 'b', 3: 'c' });
    expect(new Set(Object.values(await world.states()))).toEqual(new Set(['loaded']));
  });

  test('is newer than an earlier job that was resumed after it failed', async () => {
    const world = newWorld();
    world.host.password = async () => 'wrong';
    const first = await world.load({ 'in/a.csv': csv('1,a', '2,a') });
    const second = await world.load({ 'in/b.csv': csv('2,b') });
    world.redeploy();
    await (await world.place(first)).resume();
    await world.pass(MINUTE_MS);
    expect(world.names()).toEqual({ 1: 'a', 2: 'a' });
    await world.retry(second);
    expect(world.names()).toEqual({ 1: 'a', 2: 'b' });
  });

  test("does not undo a repair of the job's rows", async () => {
    const world = newWorld();
    const job = await world.load({ 'in/a.csv': csv('1,first', '1x,fixed') });
    await world.load({ [`in/_repair/force/${job}/source-1/a.csv`]: csv('1,fixed') });
    await world.retry(job);
    expect(world.names()).toEqual({ 1: 'fixed' });
  });

  test('leaves rejected rows whose repair is still older than the later jobs', async () => {
    const world = newWorld(MISTAKEN);
    const failed = await world.load({ 'in/a.csv': csv('1x,Ann', '2x,Bob') });
    await world.load({ 'too/a.csv': csv('1,newer') });
    world.redeploy();
    const job = await world.retry(failed);
    await world.load({ [`in/_repair/${job}/source-1/a.csv`]: csv('1,Ann', '2,Bob') });
    expect(world.names()).toEqual({ 1: 'newer', 2: 'Bob' });
  });

  test('of a job that the history has forgotten neither overwrites a key nor brings one back', async () => {
    const world = newWorld(MISTAKEN);
    const failed = await world.load({ 'in/a.csv': csv('1,Ann', '2,Bob') });
    await world.load({ 'too/a.csv': csv('1,newer') });
    await world.load({ 'gone/a.csv': csv('2,') });
    for (let at = 0; at < HISTORY_JOBS; at++) await world.load({ 'too/b.csv': csv('9,other') });
    world.redeploy();
    await world.retry(failed);
    expect(world.names()).toEqual({ 1: 'newer', 9: 'other' });
    expect(await world.receipts('in/a.csv')).toMatchObject([{ state: 'loaded-with-rejects', rows: { rejected: 2 } }]);
  });

  test('of a data set takes its folder as it was, and is refused once it would clear newer data', async () => {
    const whole = { trigger: { waitForSuccess: true }, settings: { clearSpace: true } };
    const world = newWorld({ ...whole, ...MISTAKEN });
    const failed = await world.load({ 'in/day/a.csv': csv('1,Ann'), 'in/day/_SUCCESS': '' });
    await world.load({ 'in/day/b.csv': csv('2,late') });
    world.redeploy(whole);
    await world.retry(failed);
    const states = { 'in/day/_SUCCESS': 'loaded', 'in/day/a.csv': 'loaded', 'in/day/b.csv': 'waiting' };
    expect([world.names(), await world.states()]).toEqual([{ 1: 'Ann' }, states]);

    await world.load({ 'too/a.csv': csv('3,newer') });
    await world.retry(failed);
    expect(world.endings.at(-1)).toMatchObject({ status: 'failed', reason: expect.stringContaining('empties it') });
    expect([world.names(), await world.states()]).toMatchObject([{ 1: 'Ann', 3: 'newer' }, states]);
  });

  test('that is refused does not say that a half-loaded file wrote nothing', async () => {
    const world = newWorld();
    sandbox.faults.onRequest = (text) => void (text.startsWith('INSERT') && sandbox.faults.setDown(true));
    onTestFinished(() => {
      sandbox.faults.onRequest = undefined;
    });
    await world.load({ 'in/a.csv': csv('1,Ann') });
    const [{ job }] = await world.receipts('in/a.csv');
    await (await world.place(job)).cancel();
    await world.pass(MINUTE_MS);
    world.redeploy(MISTAKEN);
    sandbox.faults.setDown(false);
    const retried = await world.retry(job);
    const reason = expect.stringContaining('nmae');
    expect(await world.receipts('in/a.csv')).toMatchObject([{ state: 'failed', job: retried, reason }]);
  });
});

describe('a start of an import that uploads drive', () => {
  test('loads only the files that have not loaded, and not over newer data', async () => {
    const world = newWorld();
    await world.load({ 'in/z.csv': csv('1,oldest', '2,oldest') });
    world.redeploy(MISTAKEN);
    await world.load({ 'in/m.csv': csv('2,middle', '3,middle') });
    world.redeploy();
    await world.load({ 'in/a.csv': csv('1,newest', '3,newest') });
    const job = await world.start();
    expect(world.names()).toEqual({ 1: 'newest', 2: 'middle', 3: 'newest' });
    expect(world.report(job).files.map(({ file }) => file)).toEqual(['m.csv']);
  });

  test('does not have a roll put a file that failed over newer data', async () => {
    const world = newWorld({ loader: 'roll', ...MISTAKEN });
    await world.load({ 'in/z.csv': csv('1,old', '2,old') });
    world.redeploy({ loader: 'roll' });
    await world.load({ 'in/a.csv': csv('1,new') });
    await world.start();
    expect(world.names()).toEqual({ 1: 'new', 2: 'old' });
  });

  test.each([{}, { loader: 'roll' }])('does not put a refused file over its later neighbour, with %j', async (more) => {
    const world = newWorld(more);
    const refused = await world.load({ 'in/1.csv': 'id,nom\n1,old\n2,old\n', 'in/2.csv': csv('1,new') });
    expect([world.names(), refused]).toEqual([{ 1: 'new' }, expect.any(String)]);
    const [plain] = peopleConfig('any').sources;
    const [french] = source({ props: [{ name: 'name', column: 'nom' }] }).sources;
    world.redeploy({
      ...more,
      sources: [
        { ...french, path: '1.csv' },
        { ...plain, path: '2.csv' },
      ],
    });
    await world.start();
    expect(world.names()).toEqual({ 1: 'new', 2: 'old' });
  });

  test('loads everything again only when asked to, and then in upload order', async () => {
    const world = newWorld();
    await world.load({ 'in/z.csv': csv('1,old') });
    await world.load({ 'in/a.csv': csv('1,new') });
    await world.start();
    expect(world.endings.at(-1)).toMatchObject({ status: 'failed', reason: expect.stringContaining('--reload') });
    const job = await world.start({ reload: 'true' });
    expect([world.report(job).rows.read, world.names()]).toEqual([2, { 1: 'new' }]);
    await world.retry(job);
    expect(world.names()).toEqual({ 1: 'new' });
  });
});

describe('a start of an import of data sets', () => {
  const [people] = peopleConfig('any').sources;
  const anyDepth = (trigger) => ({ trigger, sources: [{ ...people, path: '**/*.csv' }] });

  test.each([
    [{}, {}],
    [{}, { folder: 'thu' }],
    [{ loader: 'swap' }, { folder: 'thu' }],
  ])('does not bring back what an earlier _SUCCESS closed, with %j and %j', async (more, parameters) => {
    const world = newWorld({ ...anyDepth({ waitForSuccess: true }), ...more });
    await world.load({ 'in/thu/a.csv': csv('1,old'), 'in/thu/_SUCCESS': '' });
    await world.load({ 'in/fri/a.csv': csv('1,new'), 'in/fri/_SUCCESS': '' });
    await world.start(parameters);
    expect(world.names()).toEqual({ 1: 'new' });
    expect(world.endings.at(-1)).toMatchObject({ status: 'failed', reason: expect.stringContaining('--reload') });
    await world.start({ ...parameters, reload: 'true' });
    expect([world.endings.at(-1).status, world.names()]).toEqual([
      'succeeded',
      { 1: parameters.folder ? 'old' : 'new' },
    ]);
  });

  test('loads the newest data set again, and one that has no _SUCCESS', async () => {
    const world = newWorld({ trigger: { waitForSuccess: true }, ...MISTAKEN });
    await world.load({ 'too/a.csv': csv('1,oldest') });
    await world.load({ 'in/thu/a.csv': csv('1,old'), 'in/thu/_SUCCESS': '' });
    world.redeploy({ trigger: { waitForSuccess: true } });
    await world.start({ folder: 'thu' });
    await world.load({ 'in/fri/a.csv': csv('2,new') });
    await world.start({ folder: 'fri' });
    expect(world.names()).toEqual({ 1: 'old', 2: 'new' });
  });

  test('does not put a folder that was never closed over a later one', async () => {
    const world = newWorld({ trigger: { waitForSuccess: true } });
    await world.load({ 'in/thu/a.csv': csv('1,old') });
    await world.load({ 'in/fri/a.csv': csv('1,new'), 'in/fri/_SUCCESS': '' });
    await world.start({ folder: 'thu' });
    expect([world.endings.at(-1).status, world.names()]).toEqual(['failed', { 1: 'new' }]);
  });

  test.each([{ onDemand: true }, { schedule: { rate: '1h' } }])(
    'applies later uploads later with %j, and so does its retry',
    async (trigger) => {
      const world = newWorld(anyDepth(trigger));
      await world.load({ 'in/thu/a.csv': csv('1,old') });
      await world.load({ 'in/fri/part-10.csv': csv('1,new'), 'in/fri/part-9.csv': csv('1,nine') });
      const job = await world.start();
      expect(world.names()).toEqual({ 1: 'new' });
      await world.retry(job);
      expect([world.endings.at(-1).status, world.names()]).toEqual(['succeeded', { 1: 'new' }]);
    },
  );

  test('keeps the order of its sources, whenever their files came', async () => {
    const sources = ['base.csv', 'fixes.csv'].map((path) => ({ ...people, path }));
    const world = newWorld({ trigger: { onDemand: true }, sources });
    await world.load({ 'in/fixes.csv': csv('1,fixed') });
    await world.load({ 'in/base.csv': csv('1,base') });
    await world.start();
    expect(world.names()).toEqual({ 1: 'fixed' });
  });
});

describe('a file that waits for its _SUCCESS', () => {
  async function afterRedeploy(redeploy) {
    const world = newWorld({ trigger: { waitForSuccess: true } });
    await world.load({ 'in/a.csv': csv('1,Ann'), 'in/_SUCCESS': '' });
    await world.load({ 'in/b.csv': csv('2,Bob') });
    redeploy(world);
    await world.pass(10 * MINUTE_MS);
    return world;
  }

  test.each([
    ['not-matched', 'is removed', (world) => world.deploy({ too: peopleConfig('other') })],
    ['refused', 'stops waiting', (world) => world.redeploy()],
  ])('is announced as %s once its import %s', async (state, _, redeploy) => {
    const world = await afterRedeploy(redeploy);
    expect(await world.states()).toEqual({ 'in/_SUCCESS': 'loaded', 'in/a.csv': 'loaded', 'in/b.csv': state });
    expect(world.announced.filter(({ key }) => key === 'in/b.csv')).toMatchObject([{ state }]);
  });

  test('is loaded by the start that its receipt then advises', async () => {
    const world = await afterRedeploy((world) => world.redeploy());
    expect((await world.receipts('in/b.csv'))[0].reason).toContain('graphdrop start in');
    await world.start();
    expect([world.names(), (await world.states())['in/b.csv']]).toEqual([{ 1: 'Ann', 2: 'Bob' }, 'loaded']);
  });

  test('goes on waiting if its import gets a schedule', async () => {
    const world = await afterRedeploy((world) => world.redeploy({ trigger: { schedule: { rate: '1h' } } }));
    expect((await world.states())['in/b.csv']).toBe('waiting');
  });
});

describe('a job that an outage ended', () => {
  async function afterOutage() {
    const world = newWorld();
    world.host.limits.outageMs = 10 * MINUTE_MS;
    sandbox.faults.setDown(true);
    await world.load({ 'in/z.csv': csv('1,old', '2,old') });
    await world.load({ 'in/a.csv': csv('1,new') });
    await world.pass(HOUR_MS / 2);
    sandbox.faults.setDown(false);
    await world.pass(5 * MINUTE_MS);
    return { world, job: world.endings[0].job };
  }

  test('keeps its turn, and status says so and lists what waits', async () => {
    const { world, job } = await afterOutage();
    expect(await world.states()).toEqual({ 'in/z.csv': 'failed', 'in/a.csv': 'waiting' });
    expect(await statusOf(world.place(), { json: true, watch: true })).toMatchObject([
      [
        { job, resumable: true, keepsTurn: true },
        { status: 'waiting', key: 'in/a.csv' },
      ],
    ]);
    expect((await statusOf(world.place(), {}))[0]).toMatch(/keeps its turn[\s\S]*in\/a\.csv +\| waiting/);
  });

  test.each([
    ['resume', { 1: 'new', 2: 'old' }, 'loaded'],
    ['retry', { 1: 'new', 2: 'old' }, 'loaded'],
    ['cancel', { 1: 'new' }, 'failed'],
  ])('passes it on after a %s', async (command, names, state) => {
    const { world, job } = await afterOutage();
    await (command === 'retry' ? world.retry(job) : (await world.place(job))[command]());
    await world.pass(5 * MINUTE_MS);
    expect([world.names(), await world.states()]).toEqual([names, { 'in/z.csv': state, 'in/a.csv': 'loaded' }]);
  });
});

describe('the id that start prints', () => {
  async function started() {
    const world = newWorld({ trigger: { onDemand: true } });
    await world.load({ 'in/a.csv': csv('1,Ann') });
    return { world, ask: () => requestJob(world.host, { import: 'in', parameters: {} }) };
  }

  test('can be watched from before the stack has received it until its job ends', async () => {
    const { world, ask } = await started();
    const job = await ask();
    const place = await world.place(job);
    const list = async () => {
      const jobs = await place.list();
      await world.pass(MINUTE_MS);
      return jobs;
    };
    const seen = await statusOf({ ...place, list }, { json: true, watch: true });
    expect(seen).toMatchObject([[{ job, status: 'waiting' }], [{ job, status: 'succeeded' }]]);
    await expect(world.place('in-20200101T000000Z-abcdef12')).rejects.toThrow('has no job');
  });

  test.each(['on its way', 'queued'])('can be cancelled while it is %s', async (when) => {
    const { world, ask } = await started();
    world.downUntil.loader = world.now + 10 * MINUTE_MS;
    await world.load({ 'too/a.csv': csv('2,Bob') });
    const job = await ask();
    if (when === 'queued') {
      await world.pass(1000);
      expect(await (await world.place()).queue()).toMatchObject([{ job, status: 'waiting' }]);
    }
    expect(await (await world.place(job)).cancel()).toMatchObject({ job, status: 'cancelled' });
    await world.pass(15 * MINUTE_MS);
    expect([world.names(), await world.states()]).toMatchObject([{ 2: 'Bob' }, { 'in/a.csv': 'waiting' }]);
    expect([world.endings.length, await (await world.place()).queue()]).toEqual([1, []]);
  });

  test('can be cancelled just as its job is made', async () => {
    const { world, ask } = await started();
    const job = await ask();
    const host = withEffects(world.host, async (effect, [, id]) => {
      if (id === 'manifest') await (await world.place(job)).cancel();
      return effect();
    });
    world.hostsFor = ({ type }) => [type === 'start' ? host : world.host];
    await world.pass(MINUTE_MS);
    expect([world.endings, world.names()]).toMatchObject([[{ job, status: 'cancelled' }], {}]);
    expect(await world.states()).toEqual({ 'in/a.csv': 'failed' });
  });
});

describe('a redeploy in mid-job', () => {
  test('gives the job the new address', async () => {
    const world = newWorld();
    const retired = await startSandbox();
    onTestFinished(() => retired.close());
    retired.faults.setDown(true);
    world.redeploy({}, retired.address);
    await world.load({ 'in/a.csv': csv('1,Ann') });
    expect(await world.states()).toEqual({ 'in/a.csv': 'loading' });
    world.redeploy();
    await world.pass(10 * MINUTE_MS);
    expect(world.names()).toEqual({ 1: 'Ann' });
  });

  test.each([
    ['retry', 'toLowerCase', 'ann'],
    ['resume', 'toUpperCase', 'ANN'],
  ])('that replaces its module stops it, and a %s with %s loads its files', async (command, method, name) => {
    const folder = mkdtempSync(join(tmpdir(), 'graphdrop-'));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    const coded = (method) => {
      const module = join(folder, `${method}.mjs`);
      writeFileSync(module, `export const transforms = { recase: (text) => text.${method}() };`);
      return { module, ...source({ props: [{ name: 'name', transform: [{ use: 'recase' }] }] }) };
    };
    const world = newWorld(coded('toUpperCase'));
    world.hostsFor = ({ task }) => {
      if (task?.includes('load') && world.endings.length === 0) world.redeploy(coded('toLowerCase'));
      return [world.host];
    };
    const job = await world.load({ 'in/a.csv': csv('1,Ann', 'x,Bob') });
    expect(world.report(job)).toMatchObject({ status: 'failed', message: expect.stringContaining(`retry ${job}`) });
    expect([world.names(), await world.states()]).toEqual([{}, { 'in/a.csv': 'failed' }]);

    world.redeploy(coded(method));
    await (command === 'retry' ? world.retry(job) : (await world.place(job)).resume());
    await world.pass(3 * MINUTE_MS);
    expect([world.names(), await world.states()]).toEqual([{ 1: name }, { 'in/a.csv': 'loaded-with-rejects' }]);
  });
});
