import { S3Client } from '@aws-sdk/client-s3';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { parseConfig } from '../../lib/config/load.ts';
import { readInbox } from '../../lib/hosts/aws/arrival/inbox.ts';
import { noteUpload } from '../../lib/hosts/aws/arrival/note-upload.ts';
import { LAMBDA_LIMITS } from '../../lib/hosts/aws/deployment.ts';
import { DropBucket } from '../../lib/hosts/aws/drop-bucket.ts';
import { S3Store } from '../../lib/hosts/aws/s3-store.ts';
import { lookAtArrivals, lookAtJob, tick } from '../../lib/hosts/aws/spaces.ts';
import { runTask } from '../../lib/tasks/run-task.ts';
import { Services } from '../../scripts/stand-ins/services.ts';
import { newDynamoLedger, peopleConfig } from '../support/aws.ts';

// These tests are about which uploads each job gets. No file has the header that its config asks for, so every job
// ends at its first task and needs no graph.

const QUIET_MS = 10_000;
const IMPORTS = Object.entries({
  people: peopleConfig('shared'),
  more: peopleConfig('shared'),
  other: peopleConfig('other'),
  nightly: peopleConfig('nightly', { trigger: { waitForSuccess: true } }),
}).map(([name, config]) => ({
  name,
  prefix: name,
  config: parseConfig(JSON.stringify(config), 'import.json', {}).import,
  warnings: [],
}));

let services: Services;
let worlds = 0;
beforeAll(async () => {
  services = await Services.start();
  services.s3.pageSize = 3;
});
afterAll(() => services.close());

async function newWorld() {
  const s3 = new S3Client(services.clientConfig);
  const drop = services.s3.createBucket(`drop-${++worlds}`, true);
  const out = services.s3.createBucket(`out-${worlds}`, false);
  const messages = [];
  const logs = [];
  const log = (message, details) => logs.push({ message, ...details });
  const host = {
    sources: new S3Store(s3, drop.name),
    output: (job) => new S3Store(s3, out.name, `jobs/${job}/`),
    outputBucket: new S3Store(s3, out.name),
    outputUrl: (job) => `${job}/`,
    drop: new DropBucket(s3, drop.name),
    ledger: (await newDynamoLedger(services)).ledger,
    queue: { send: async (_role, sent) => void messages.push(...sent) },
    limits: LAMBDA_LIMITS,
    imports: IMPORTS,
    now: () => services.clock.now(),
    log: { info: log, warn: log, error: log },
  };
  const json = (key) => JSON.parse(out.get(key));
  const jobIds = () => [...new Set(out.keys('jobs/').map((key) => key.split('/')[1]))];
  const request = (id) => json(`manifests/${id}.json`).request;
  return {
    host,
    drop,
    logs,
    async upload(key, body = 'x') {
      const object = drop.put(key, body);
      await noteUpload(host, object);
      return object;
    },
    /** Lets the quiet time pass, and runs jobs until none is left. */
    async settle() {
      services.clock.skip(QUIET_MS);
      await tick(host);
      for (let message = messages.shift(); message; message = messages.shift()) {
        if (message.type === 'task') await runTask(host, message, () => false);
        else if (message.type === 'look') await lookAtJob(host, message.job);
        else await lookAtArrivals(host);
      }
    },
    requests: () => jobIds().map(request),
    /** Each job's objects, as `key=content`. */
    jobs: () => jobIds().map((id) => request(id).objects.map(({ key, version }) => `${key}=${drop.get(key, version)}`)),
    notLoaded: () => out.keys('not-loaded/').map(json),
  };
}

/** A host whose writes go through `intercept`. */
function withEffects(host, intercept) {
  const wrap = (target, methods) =>
    new Proxy(target, {
      get:
        (_, name) =>
        (...args) =>
          methods.includes(name) ? intercept(() => target[name](...args), args) : target[name](...args),
    });
  return {
    ...host,
    ledger: wrap(host.ledger, ['put', 'remove']),
    queue: wrap(host.queue, ['send']),
    outputBucket: wrap(host.outputBucket, ['write']),
    output: (job) => wrap(host.output(job), ['write']),
  };
}

describe('an event is a hint', () => {
  test('one for the newest version brings the older ones, oldest first, and their own events add nothing', async () => {
    const { host, drop, settle, jobs } = await newWorld();
    const versions = ['1', '2', '3', '4', '5'].map((body) => drop.put('people/a.csv', body));
    drop.put('people/a.csv.csv', 'has had no event');
    await noteUpload(host, versions[4]);
    await settle();
    for (const version of versions) await noteUpload(host, version);
    await settle();
    expect(jobs()).toEqual([['1', '2', '3', '4', '5'].map((body) => `people/a.csv=${body}`)]);
  });

  test('the same bytes uploaded again are a new upload', async () => {
    const { upload, settle, jobs } = await newWorld();
    for (const _ of [1, 2]) {
      await upload('people/a.csv');
      await settle();
    }
    expect(jobs()).toEqual([['people/a.csv=x'], ['people/a.csv=x']]);
  });

  test('a multipart upload that ends after a later version has loaded is loaded too', async () => {
    const { host, drop, upload, settle, jobs } = await newWorld();
    const beganAt = services.clock.now() - 60_000;
    await upload('people/a.csv', 'quick');
    await settle();
    await noteUpload(host, drop.put('people/a.csv', 'slow', beganAt));
    await settle();
    expect(jobs()).toEqual([['people/a.csv=quick'], ['people/a.csv=slow']]);
  });

  test('a duplicate that stalls until its upload has been loaded makes no second job', async () => {
    const { host, drop, settle, jobs } = await newWorld();
    const object = drop.put('people/a.csv', 'x');
    let overtaken: Promise<void> | undefined;
    const stalling = withEffects(host, async (effect) => {
      overtaken ??= noteUpload(host, object).then(settle);
      await overtaken;
      return effect();
    });
    await noteUpload(stalling, object);
    expect(await readInbox(host.ledger)).toHaveLength(1);
    await settle();
    expect([jobs(), await readInbox(host.ledger)]).toEqual([[['people/a.csv=x']], []]);
  });
});

describe('a job starts', () => {
  test('once uploads have been quiet, and only once however many look', async () => {
    const { host, upload, jobs } = await newWorld();
    for (const name of ['b', 'a']) {
      await upload(`people/${name}.csv`);
      services.clock.skip(QUIET_MS / 2 + 500);
      await lookAtArrivals(host);
    }
    expect(jobs()).toEqual([]);
    services.clock.skip(QUIET_MS / 2);
    await Promise.all([lookAtArrivals(host), lookAtArrivals(host), tick(host)]);
    expect(jobs()).toEqual([['people/a.csv=x', 'people/b.csv=x']]);
  });

  test('after five minutes, if uploads never pause', async () => {
    const { host, upload, jobs } = await newWorld();
    const began = services.clock.now();
    for (let file = 0; file < 60 && jobs().length === 0; file++) {
      await upload(`people/${file}.csv`);
      services.clock.skip(QUIET_MS - 3000);
      await lookAtArrivals(host);
    }
    expect(Math.floor((services.clock.now() - began) / 30_000)).toBe(10);
  });

  test('only when its space is idle, in order of arrival', async () => {
    const { host, upload, settle, jobs, requests } = await newWorld();
    for (const key of ['more/1.csv', 'people/_repair/source-1/2.csv', 'people/3.csv', 'other/4.csv']) {
      await upload(key);
      services.clock.skip(QUIET_MS);
    }
    await tick(host);
    await tick(host);
    expect(jobs().flat().sort()).toEqual(['more/1.csv=x', 'other/4.csv=x']);
    await settle();
    expect(jobs().slice(2)).toEqual([['people/_repair/source-1/2.csv=x'], ['people/3.csv=x']]);
    expect(requests().map(({ repair }) => repair)).toEqual([false, false, true, false]);
  });
});

describe('_SUCCESS', () => {
  test('takes its folder as it then was, with files whose events are still on their way', async () => {
    const { drop, upload, settle, jobs, requests } = await newWorld();
    await upload('nightly/mon/a.csv', 'draft');
    await upload('nightly/tue/a.csv', 'open');
    await settle();
    expect(jobs()).toEqual([]);
    await upload('nightly/mon/a.csv', 'final');
    drop.put('nightly/mon/b.csv', 'unheard');
    await upload('nightly/mon/_SUCCESS', '');
    services.clock.skip(1000);
    await upload('nightly/mon/a.csv', 'late');
    await settle();
    expect(jobs()).toEqual([['nightly/mon/a.csv=final', 'nightly/mon/b.csv=unheard']]);
    expect(requests()[0].warnings).toEqual([expect.stringContaining('mon/a.csv was written after _SUCCESS')]);
  });

  test('in a folder with no data starts no job, and is reported', async () => {
    const { upload, settle, jobs, notLoaded } = await newWorld();
    await upload('nightly/mon/_SUCCESS', '');
    await settle();
    expect([jobs(), notLoaded()]).toMatchObject([[], [{ key: 'nightly/mon/_SUCCESS' }]]);
  });
});

describe('a file is reported', () => {
  test('when it matches no import or no source, unless it is only a folder', async () => {
    const { upload, settle, jobs, notLoaded, logs } = await newWorld();
    for (const key of ['people.csv', 'people/a.txt', 'people/_repair/source-2/a.csv', 'people/new/']) await upload(key);
    await settle();
    expect(jobs()).toEqual([]);
    expect(Object.fromEntries(notLoaded().map(({ key, reason }) => [key, reason]))).toEqual({
      'people.csv': expect.stringContaining('upload it under people/, more/'),
      'people/a.txt': expect.stringContaining('takes *.csv under people/'),
      'people/_repair/source-2/a.csv': expect.stringContaining('N from 1 to 1'),
    });
    expect(logs.filter(({ message }) => message === 'file not loaded')).toHaveLength(3);
  });

  test('when its import is removed while it waits, or its version is deleted before its event', async () => {
    const { host, drop, upload, notLoaded } = await newWorld();
    await upload('other/a.csv');
    await tick({ ...host, imports: IMPORTS.slice(0, 2) });
    const deleted = drop.put('people/b.csv', 'x');
    drop.delete(deleted.key, deleted.version);
    await noteUpload(host, deleted);
    expect(notLoaded().map(({ key }) => key)).toEqual(['other/a.csv', 'people/b.csv']);
    expect(await readInbox(host.ledger)).toEqual([]);
  });
});

test('a crash between any two effects neither loses nor doubles an upload', async () => {
  let crashes = 0;
  for (let survived = false; !survived; crashes++) {
    const { host, drop, settle, jobs, notLoaded } = await newWorld();
    const events = [drop.put('people/a.csv', '1'), drop.put('people/a.csv', '2'), drop.put('people/notes.txt', '')];
    let effects = 0;
    const doomed = withEffects(host, (effect) => (effects++ < crashes ? effect() : Promise.reject(new Error('crash'))));
    try {
      for (const event of events) await noteUpload(doomed, event);
      services.clock.skip(QUIET_MS);
      await lookAtArrivals(doomed);
      survived = true;
    } catch (error) {
      expect(error.message).toBe('crash');
    }
    for (const event of events) await noteUpload(host, event);
    await settle();
    services.clock.skip(LAMBDA_LIMITS.resendMs);
    await settle();

    const point = `after ${crashes} effects`;
    expect(jobs().flat(), point).toEqual(['people/a.csv=1', 'people/a.csv=2']);
    expect(notLoaded(), point).toMatchObject([{ key: 'people/notes.txt' }]);
    expect(await readInbox(host.ledger), point).toEqual([]);
    expect((await host.ledger.get('spaces', 'shared')).value, point).toEqual({});
  }
  expect(crashes).toBeGreaterThan(15);
});
