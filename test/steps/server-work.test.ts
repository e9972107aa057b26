import { describe, expect, test } from 'vitest';
import { InFlight } from '../../lib/steps/load/in-flight.ts';
import { graphAt } from '../nebula/support.ts';
import { failNext, sandboxWith } from '../support/sandbox.ts';
import { crowd, KNOWS, knows, load, OLD_PERSON, PEOPLE, people, town } from './support.ts';

const INDEXES = 'CREATE TAG INDEX ages ON person(age); CREATE EDGE INDEX years ON knows(since)';
const data = { 'people.csv': people('a,Ann,1', 'old,Old,2'), 'knows.csv': knows('a,old,3', 'a,nobody,4') };
// An upsert of every property is a plain insert, so these map only one.
const withMode = (mode, path = 'people.csv') => ({
  path,
  tags: [{ ...PEOPLE.tags[0], mode, props: [{ name: 'age', column: 'age' }] }],
});

/** What the indexes hold, stale entries too. */
async function entries(sandbox) {
  const graph = graphAt(sandbox.address, { space: 'town' });
  const values = async (query) =>
    (await graph.execute(query)).rows.map(([value]) => Number(value)).sort((a, b) => a - b);
  return [
    await values('LOOKUP ON person YIELD person.age AS a'),
    await values('LOOKUP ON knows YIELD knows.since AS s'),
  ];
}

describe('index reads', () => {
  test.each([
    ['an empty space', '', {}, 0, [1, 2]],
    ['a space that is cleared first', OLD_PERSON, { settings: { clearSpace: true } }, 0, [1, 2]],
    ['a space with a vertex', OLD_PERSON, {}, 4, [1, 2]],
    ['a space with only an edge', 'INSERT EDGE knows(since) VALUES "a"->"old":(9)', {}, 2, [1, 2]],
    ['upserts, of which one creates its key', OLD_PERSON, { sources: [withMode('UPSERT'), KNOWS] }, 2, [1, 2]],
    ['rows that may only create', OLD_PERSON, { sources: [withMode('CREATE_ONLY'), KNOWS] }, 2, [1, 90]],
  ])('with %s, storage reads only the keys that may be there', async (_, rows, options, indexReads, ages) => {
    const sandbox = await town(`${INDEXES}; ${rows}`);
    await load(sandbox, data, options);
    expect([sandbox.counts().indexReads, await entries(sandbox)]).toEqual([indexReads, [ages, [3, 4]]]);
  });

  test('a row that supersedes the delete of its key removes the old entry', async () => {
    const sandbox = await town(`${INDEXES}; ${OLD_PERSON}`);
    const sources = [
      { path: 'gone.csv', tags: [{ name: 'person', id: { column: 'id' }, mode: 'DELETE' }] },
      withMode('UPSERT'),
    ];
    await load(sandbox, { 'gone.csv': 'id\nold\n', 'people.csv': people('old,New,5') }, { sources });
    expect((await entries(sandbox))[0]).toEqual([5]);
  });

  test('a later round of a new key removes the entry of the first', async () => {
    const sandbox = await town(INDEXES);
    const sources = [withMode('CREATE_ONLY'), withMode('REPLACE_ONLY', 'later.csv')];
    await load(sandbox, { 'people.csv': people('a,Ann,1'), 'later.csv': people('a,Ann,2') }, { sources });
    expect((await entries(sandbox))[0]).toEqual([2]);
  });

  test('a row that leaves a value to a default is read, as a retry may get another', async () => {
    const sandbox = await town(`${INDEXES}; ALTER TAG person ADD (at timestamp DEFAULT now())`);
    await load(sandbox, { 'people.csv': people('a,Ann,1') });
    expect(sandbox.counts().indexReads).toBe(1);
  });
});

describe('look-ups', () => {
  const sources = [withMode('UPSERT'), KNOWS];

  test('an empty space is asked for no key, and its orphans are counted', async () => {
    const sandbox = await town();
    const { report } = await load(sandbox, data, { sources });
    expect([sandbox.counts().lookUps, report.errors.orphanEdges]).toEqual([0, 1]);
  });

  test('another is asked for one tag at a time', async () => {
    const sandbox = await town('CREATE TAG a(); CREATE TAG b(x int); INSERT VERTEX b(x) VALUES "there":(1)');
    const { report } = await load(sandbox, { ...data, 'knows.csv': knows('a,there,1', 'a,nobody,2') }, { sources });
    const asked = sandbox.requests.flatMap((text) => /FETCH PROP ON (\S+)/.exec(text)?.[1] ?? []);
    expect([new Set(asked), report.errors.orphanEdges]).toEqual([new Set(['`person`', '`a`']), 1]);
  });

  test('an edge with no ends keeps what an upsert does not map', async () => {
    const sandbox = await town('ALTER EDGE knows ADD (how string); INSERT EDGE knows(how) VALUES "a"->"b":("well")');
    const { graph } = await load(sandbox, { 'knows.csv': knows('a,b,3') });
    expect(graph.edges[0].props).toMatchObject({ how: 'well' });
  });

  test('a server that cannot tell whether it is empty is taken to have rows', async () => {
    const sandbox = await town(OLD_PERSON);
    sandbox.faults.onRequest = (text) => (text.includes('MATCH') ? 'too-large' : undefined);
    const { report } = await load(sandbox, { 'knows.csv': knows('old,old,3') });
    expect([report.status, report.errors.orphanEdges]).toEqual(['succeeded', 0]);
  });
});

describe('indexes of --create-schema', () => {
  const element = (name, props, index, on) => ({
    name,
    props: Object.entries(props).map(([name, type]) => ({ name, type })),
    indexes: [{ name: index, props: [{ name: on }] }],
  });
  const schema = {
    idType: 'fixed_string(16)',
    tags: [element('person', { name: 'string', age: 'int' }, 'ages', 'age')],
    edges: [element('knows', { since: 'int' }, 'years', 'since')],
  };
  const run = (sandbox) => {
    const config = {
      client: { heartbeat: '1ms' },
      manager: { spaceName: 'town' },
      settings: { createSchema: true },
      schema,
      sources: [PEOPLE, KNOWS],
    };
    return load(sandbox, { ...data, 'import.yaml': config });
  };
  const ALL = [
    [1, 2],
    [3, 4],
  ];

  test('are built after the rows, and only once', async () => {
    const sandbox = await sandboxWith();
    await run(sandbox);
    expect([sandbox.counts().indexReads, await entries(sandbox)]).toEqual([0, ALL]);
    const steps = sandbox.requests.flatMap((text) => /INSERT|CREATE \w+ INDEX|REBUILD/.exec(text)?.[0] ?? []);
    expect(steps).toEqual(['INSERT', 'INSERT', 'CREATE TAG INDEX', 'CREATE EDGE INDEX', 'REBUILD', 'REBUILD']);
    sandbox.requests.length = 0;
    await run(sandbox);
    expect(sandbox.requests.filter((text) => /CREATE \w+ INDEX|REBUILD/.test(text))).toEqual([]);
  });

  test.each([/INSERT EDGE/, /CREATE EDGE INDEX/, /REBUILD TAG/])(
    'are finished by the next job after a failure at %s',
    async (at) => {
      const sandbox = await sandboxWith();
      sandbox.faults.onRequest = (text) => (at.test(text) ? 'disk-full' : undefined);
      expect((await run(sandbox)).report.status).toBe('failed');
      failNext(sandbox, at);
      const { report } = await run(sandbox);
      expect([report.createdSchema.join(), await entries(sandbox)]).toEqual([
        expect.stringMatching(/REBUILD TAG INDEX `ages`/),
        ALL,
      ]);
    },
  );

  test('are not made twice under two names', async () => {
    const { report } = await run(
      await town(`${INDEXES.replace('ages', 'by_age')}; INSERT EDGE knows(since) VALUES "x"->"y":(1)`),
    );
    expect([report.status, report.createdSchema]).toEqual(['succeeded', undefined]);
  });
});

describe('statements in flight', () => {
  /** The limit after many answers from a server that works on this many requests at once. */
  function settled(workers, serviceMs = 20, inFlight = new InFlight()) {
    for (let answer = 0; answer < 3000; answer++) {
      const open = inFlight.limit(10);
      inFlight.answered(serviceMs * Math.max(1, open / workers), 1000, open, 10);
    }
    return inFlight.limit(10);
  }

  test('rise until answers slow down, and no further than six times', () => {
    expect([4, 32, 500].map((workers) => settled(workers))).toEqual([12, 47, 60]);
  });

  test('fall when the server slows down or pushes back', () => {
    const [slowed, pushed] = [new InFlight(), new InFlight()];
    for (const each of [slowed, pushed]) settled(500, 20, each);
    pushed.pushedBack(60);
    expect([settled(8, 20, slowed) < 15, pushed.limit(10)]).toEqual([true, 30]);
  });

  test.each([
    [undefined, (most) => most > 10],
    [10, (most) => most <= 10],
  ])(
    'with concurrencyPerAddress %s, a slow graph gets more only if that is unset',
    async (concurrencyPerAddress, holds) => {
      const sandbox = await town('', { statementDelayMs: 40 });
      let most = 0;
      sandbox.faults.onRequest = () => {
        most = Math.max(most, sandbox.openSessions());
      };
      await load(
        sandbox,
        { 'people.csv': people(...crowd(100)) },
        { manager: { batch: 1 }, client: { concurrencyPerAddress } },
      );
      expect(most).toSatisfy(holds);
    },
  );
});
