import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll } from 'vitest';
import { load } from '../../config/dialects/support.ts';
import { startMariadb, startMysql, startPostgres } from './servers.ts';

export const ENGINES = ['PostgreSQL', 'MySQL', 'MariaDB'];

/** The servers by name, for one test file. */
export function useServers() {
  const servers = {};
  const starters = [startPostgres, startMysql, startMariadb];
  beforeAll(async () => {
    const starts = starters.map(async (start, at) => (servers[ENGINES[at]] = await start()));
    // If one fails, the others must still be there to be stopped.
    await Promise.allSettled(starts);
    await Promise.all(starts);
  });
  afterAll(() => Promise.all(Object.values(servers).map((server) => server.stop())));
  return servers;
}

export const asTag = (source, name = 't', more = {}) => ({
  ...source,
  tags: [{ name, id: { column: 'id' }, ...more }],
});

/** Loads sources into a new space, whose schema the job creates. */
export const loadSources = (sources, options) =>
  load(undefined, {}, { sources, settings: { createSchema: true } }, options);

/** So many rows of `id` and a padded `note`, for any engine. */
export const manyRows = (thousands) => `
  WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < 999)
  SELECT a.i * 1000 + b.i + 1, repeat('x', 200) FROM n a, n b WHERE a.i < ${thousands}`;

/** The text of every file in these folders. */
export const everythingIn = (...folders) =>
  folders
    .flatMap((folder) => readdirSync(folder, { recursive: true }).map((name) => join(folder, name)))
    .filter((path) => statSync(path).isFile())
    .map((path) => readFileSync(path, 'latin1'))
    .join('\n');
