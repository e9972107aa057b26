import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { addToInbox, readInbox } from '../../lib/hosts/aws/arrival/inbox.ts';
import { noteUpload } from '../../lib/hosts/aws/arrival/note-upload.ts';
import { LAMBDA_LIMITS } from '../../lib/hosts/aws/deployment.ts';
import { heldLocks } from '../../lib/hosts/aws/space-locks.ts';
import { lookAtArrivals, tick } from '../../lib/hosts/aws/spaces.ts';
import { Services } from '../../sandbox/aws/services.ts';
import { IMPORTS, QUIET_MS, withEffects, worldOn } from './world.ts';

let services: Services;
beforeAll(async () => {
  services = await Services.start();
  services.s3.pageSize = 3;
});
afterAll(() => services.close());

const newWorld = () => worldOn(services);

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

test("in a bucket that is older than the stack, an upload does not bring the key's past along", async () => {
  const { host, drop, upload, settle, jobs } = await newWorld();
  host.dropIsShared = true;
  drop.put('people/a.csv', 'last year');
  services.clock.skip(2000);
  await tick(host);
  services.clock.skip(2000);
  drop.put('people/a.csv', 'unheard');
  await upload('people/a.csv', 'today');
  await settle();
  expect(jobs()).toEqual([['people/a.csv=unheard', 'people/a.csv=today']]);
});

test('a job of more than 10 TB fails before it reads anything', async () => {
  const { host, settle, events } = await newWorld();
  const huge = { key: 'people/a.csv', version: 'v', size: 10.5e12, modifiedAt: 0, turn: 0, notedAt: 0 };
  await addToInbox(host.ledger, huge);
  await settle();
  expect(events).toMatchObject([
    { status: 'failed', reason: expect.stringContaining('hold 10.50 TB, and a job takes at most 10 TB') },
  ]);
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
    await lookAtArrivals(host);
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
    expect(
      notLoaded()
        .map(({ key }) => key)
        .sort(),
      point,
    ).toEqual(['people/a.csv', 'people/a.csv', 'people/notes.txt']);
    expect(await readInbox(host.ledger), point).toEqual([]);
    expect(await heldLocks(host.ledger), point).toEqual([]);
  }
  expect(crashes).toBeGreaterThan(15);
});
