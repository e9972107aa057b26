import { readdirSync, readFileSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { BLOCK_BYTES } from '../../lib/base/scratch.ts';
import { ScratchFiles } from '../../lib/hosts/local/scratch-files.ts';
import { scratchFolder, writeRequests } from '../support/jobs.ts';
import { crowd, expectBalanced, knows, load, people, town } from './support.ts';

const edges = Array.from({ length: 200 }, (_, at) => `p${at % 40},p${(at * 7) % 39},${at}`);
const clean = { 'people.csv': people(...crowd(40)), 'knows.csv': knows(...edges) };
const data = { ...clean, 'people.csv': people(...crowd(40), 'p3,Again,3', 'bad,Bad,old') };
const manager = { batch: 16 };

/** Loads the data with scratch files of the test's own, and lets it at each before a load reads it. */
async function run({ spoil = () => {}, limits, ...options } = {}, files = data) {
  const sandbox = await town();
  const folder = scratchFolder();
  const scratch = new ScratchFiles(folder, limits);
  let phase = '';
  let bytesReadToLoad = 0;
  const onHost = (host) => {
    const { sources } = host;
    host.scratch = {
      create: (...args) => scratch.create(...args),
      remove: (key) => scratch.remove(key),
      read(key, into) {
        spoil(join(folder, key));
        return scratch.read(key, into);
      },
    };
    host.sources = {
      async read(...args) {
        const bytes = await sources.read(...args);
        if (phase === 'load') bytesReadToLoad += bytes.length;
        return bytes;
      },
    };
    options.onHost?.(host);
  };
  const onState = (state) => ({ phase } = state);
  const { report, graph } = await load(sandbox, files, { manager, ...options, onHost, onState });
  const left = readdirSync(folder, { recursive: true }).filter((name) => /\.(vertex|edge)$/.test(name));
  return { report, graph, left, bytesReadToLoad, sent: writeRequests(sandbox).sort() };
}

describe('a load', () => {
  test.each([
    ['in memory', {}],
    ['on disk', { cachedBytes: 0 }],
  ])('sends what the check kept %s, and then removes it', async (_, limits) => {
    const { report, left, bytesReadToLoad } = await run({ limits });
    expect([report.rows.written, left, bytesReadToLoad]).toEqual([240, [], 0]);
  });

  test.each([
    ['is gone', { spoil: (path) => rmSync(path, { force: true }) }],
    ['is cut short', { spoil: (path) => truncateSync(path, 100) }],
    ['has lost a block', { spoil: (path) => writeFileSync(path, readFileSync(path).fill(0, 64, 128)) }],
    ['had no room', { limits: { freeBytes: Infinity } }],
  ])('sends the same statements if what was kept %s', async (_, options) => {
    const [kept, converted] = [await run(), await run(options)];
    expect(converted.sent).toEqual(kept.sent);
    expect(converted.bytesReadToLoad).toBeGreaterThan(0);
  });

  test('goes on where it stopped, when its first attempt alone found what was kept', async () => {
    const seen = new Set();
    const spoil = (path) => (seen.has(path) ? rmSync(path, { force: true }) : seen.add(path));
    expect((await run({ spoil, timeIsUp: () => true }, clean)).sent).toEqual((await run({}, clean)).sent);
  });

  test('starts its chunk again if the earlier attempt had another order', async () => {
    const onHost = (host) => {
      const store = host.output();
      const write = store.write.bind(store);
      const swapped = new Set();
      store.write = (key, body) => {
        const task = key.split('.')[0];
        if (!key.endsWith('.order') || swapped.has(task)) return write(key, body);
        swapped.add(task);
        return write(key, [Buffer.from(body[0]).swap64()]);
      };
    };
    const [plain, restarted] = [await run(), await run({ onHost, timeIsUp: () => true })];
    expect([restarted.sent.length, restarted.report.rows]).toEqual([plain.sent.length + 2, plain.report.rows]);
    expectBalanced(restarted.report);
  });

  test('takes the values of a revised reading, and not those that the first check kept', async () => {
    const sandbox = await town('CREATE TAG item(price double)');
    const sources = [{ path: 'items.csv', tags: [{ name: 'item', id: { column: 'id' } }] }];
    const files = { 'items.csv': ['id;price', 'a;1.500', 'b;2.250', 'c;1.234.567,5', ''].join('\n') };
    const { graph } = await load(sandbox, files, { sources, limits: { chunkBytes: 16 } });
    expect(graph.vertices.map(({ props }) => Number(props.price))).toEqual([1500, 2250, 1234567.5]);
  });
});

test('a dry run keeps nothing', async () => {
  expect((await run({ settings: { dryRun: true } })).left).toEqual([]);
});

describe('scratch files', () => {
  test('give back more bytes than can be on their way to the disk at once', async () => {
    const scratch = new ScratchFiles(scratchFolder(), { cachedBytes: 0 });
    const piece = Buffer.alloc(999_999, 'kept writes');
    const writer = scratch.create('big', 0);
    for (let count = 0; count < 23; count++) writer.append(piece);
    await writer.close();
    const into = Buffer.from(new WebAssembly.Memory({ initial: 400 }).buffer);
    expect(await scratch.read('big', into)).toBeLessThan(23 * piece.length + BLOCK_BYTES);
    expect(into.subarray(0, 23 * piece.length).equals(Buffer.concat(Array(23).fill(piece)))).toBe(true);
  });

  test.each([
    [0, false],
    [200, true],
  ])('after one whose bytes took %i ms to make, another is taken: %s', async (makingMs, isTaken) => {
    // It is opened, and then takes 50 ms over the bytes.
    const times = [0, makingMs];
    const scratch = new ScratchFiles(scratchFolder(), { trialBytes: 1 }, () => times.shift() ?? makingMs + 50);
    const writer = scratch.create('first', 0);
    writer.append(Buffer.from('row'));
    await writer.close();
    const next = scratch.create('second', 0);
    await next?.close();
    expect(next !== undefined).toBe(isTaken);
  });
});
