import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { printConfig } from '../../lib/config/dialects/print.ts';
import { parseConfig, translateConfig } from '../../lib/config-file/load.ts';
import { parseDatabaseUrl } from '../../lib/sources/database/url.ts';
import { scratchFolder } from '../support/jobs.ts';
import { configOf } from './support.ts';

const TAGS = [{ name: 't', id: { column: 'id' } }];
const textOf = (sources, more) =>
  stringify({ manager: { spaceName: 's' }, sources: sources.map((keys) => ({ tags: TAGS, ...keys })), ...more });

function mistakeIn(sources, more) {
  try {
    parseConfig(textOf(sources, more), '/data/import.yaml', {});
  } catch (error) {
    return error.message;
  }
  throw new Error('it has no mistake');
}

test.each([
  ['postgres://ann@db/shop', { engine: 'postgres', host: 'db', port: 5432, user: 'ann', sslMode: 'verify-full' }],
  [' PostgreSQL://ann@DB:6432/my%20shop/ ', { host: 'db', port: 6432, database: 'my shop' }],
  ['jdbc:mariadb://db/shop?user=ann&useSSL=false', { engine: 'mysql', port: 3306, user: 'ann', sslMode: 'disable' }],
  [
    'mysql+pymysql://ann@db/shop?ssl-mode=VERIFY_CA&ssl-ca=ca.pem',
    { sslMode: 'verify-ca', sslFiles: { ca: 'ca.pem' } },
  ],
  ['postgres://ann@db/shop?sslmode=prefer', { sslMode: 'verify-full' }],
  ['postgres://ann@localhost.example.com/shop', { sslMode: 'verify-full' }],
  ['postgres://ann@[::1]/shop', { host: '::1', sslMode: 'disable' }],
  ['postgres://ann@localhost/shop?sslmode=require&channel_binding=require', { sslMode: 'verify-full' }],
  ['postgres:///shop?host=/run/postgresql', { socket: '/run/postgresql', sslMode: 'disable' }],
])('reads the URL %s', (url, parts) => {
  expect(parseDatabaseUrl(url)).toMatchObject(parts);
});

test.each([
  ['postgres://ann:hunter2@db/shop', 'hunter2'],
  ['postgres://ann:hun@ter2:50%@db/shop', 'hun@ter2:50%'],
  ['postgres://ann:hunter2%2F%23@db/shop', 'hunter2/#'],
  ['jdbc:postgresql://db/shop?user=ann&password=hunter2+@', 'hunter2+@'],
])('keeps the password of %s out of the import, and out of a printed config', (path, password) => {
  const source = { path, postgres: { table: 'sales.order' } };
  const loaded = configOf(source);
  expect(loaded.secrets).toEqual({ 'password-ann@db:5432/shop': password });
  expect(loaded.import.sources[0].path).toBe('postgres://db:5432/shop/sales/order');
  const { document } = translateConfig(`${scratchFolder({ 'a.yaml': textOf([source]) })}/a.yaml`, {}, {});
  expect(JSON.stringify([loaded.import, parseDatabaseUrl(path).shown, printConfig(document, [])])).not.toContain(
    'ter2',
  );
});

test.each([
  'hunter2/x',
  '12/hunter2',
  '12?hunter2',
  '12#hunter2',
  'hunter2#',
  '/hunter2',
  'x@y/hunter2',
  '1?user=hunter2',
])('refuses the password %s unencoded, and shows none of it', (password) => {
  const mistake = mistakeIn([{ path: `mysql://ann:${password}@db/shop`, mysql: { table: 't' } }]);
  expect(mistake).toMatch(/percent-encode|names no database/);
  expect(mistake).not.toContain('hunter2');
});

const at = (postgres, path = 'postgres://ann@db/shop') => ({ path, postgres });

test.each([
  [[{ path: 'postgres://ann@db/shop' }], 'reads a table or a query'],
  [[at({ table: 't', query: 'SELECT 1' })], 'reads a table or a query'],
  [[at({ table: 't' }, 'mysql://ann@db/shop')], 'both mysql and postgres'],
  [[at({ table: 't' }, 'postgres://ann@db/shop?sslmode=maybe')], 'sslmode must be'],
  [[at({ table: 't', increasingColumn: 'id' })], 'needs "loader: roll"'],
  [[{ ...at({ table: 't', increasingColumn: 'id' }), limit: 5 }], 'never load the rows past it'],
  [
    [{ ...at({ table: 't', increasingColumn: 'at' }), tags: [{ name: 't', id: { generate: 'line' } }] }],
    'would overwrite earlier rows',
  ],
  [[at({ table: 't', overlap: 5 })], 'overlap needs increasingColumn'],
  [[at({ table: 'a', password: 'x' }), at({ table: 'b', password: 'y' })], 'the same password and TLS'],
  [[at({ table: 'a' }, 'postgres://ann@db/shop?sslmode=disable'), at({ table: 'b' })], 'the same password and TLS'],
])('names the mistake in %j', (sources, mistake) => {
  expect(mistakeIn(sources)).toContain(mistake);
});
