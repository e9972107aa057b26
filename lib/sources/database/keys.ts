import { createHash } from 'node:crypto';
import { z } from 'zod';
import { parseDurationMs } from '../../base/units.ts';
import { name, parsed, text } from '../../config/key-types.ts';
import type { SecretName } from '../../config/model.ts';
import { readCertificates, readNamedFile } from '../../config/named-files.ts';
import type { Translation } from '../../config/translation.ts';
import type { Location, SourceKind, SourcePlace } from '../kind.ts';
import { ownSecret } from '../shared/keys.ts';
import { type DatabaseUrl, type Engine, engineOf, parseDatabaseUrl } from './url.ts';

/** How a database is reached. Certificates are PEM text, so that they travel with the import. */
export interface Login extends Omit<DatabaseUrl, 'password' | 'sslFiles' | 'schemas' | 'shown'> {
  readonly password?: SecretName;
  readonly ca?: string;
  readonly cert?: string;
  readonly key?: SecretName;
}

/** A number, for a column of numbers, or milliseconds. */
export type Overlap = { readonly count: number } | { readonly ms: number };

export interface DatabaseRemote {
  readonly kind: Engine;
  readonly login: Login;
  readonly schemas?: readonly string[];
  /** It has one of these two. */
  readonly table?: string;
  readonly query?: string;
  readonly overlap?: Overlap;
}

function parseOverlap(written: string): Overlap | undefined {
  if (/^\d{1,15}$/.test(written)) return { count: Number(written) };
  const ms = parseDurationMs(written);
  return ms === undefined ? undefined : { ms };
}

const databaseKeys = z.strictObject({
  table: name.optional().describe('The table or view, as name or schema.name.'),
  query: name.optional().describe('A SELECT statement, in place of a table.'),
  password: text.optional().describe("The user's password. Best read from the environment."),
  increasingColumn: name.optional().describe('In a roll, the number or time by which new rows are found.'),
  overlap: parsed(parseOverlap, 'a whole number, or a duration such as 10m')
    .optional()
    .describe('How far behind the greatest value a row may be committed. By default 1000, or 1h.'),
});

type DatabaseKeys = z.output<typeof databaseKeys>;

function databaseKind(engine: Engine, product: string): SourceKind<DatabaseKeys, DatabaseRemote> {
  return {
    name: engine,
    keys: ownSecret(databaseKeys.optional().describe(`What to read from the ${product} database that the path names.`)),
    claims: (path) => engineOf(path) === engine,
    locate: (keys = {}, place) => locate(engine, keys, place),
  };
}

export const postgres = databaseKind('postgres', 'PostgreSQL');
export const mysql = databaseKind('mysql', 'MySQL or MariaDB');

function locate(engine: Engine, keys: DatabaseKeys, place: SourcePlace): Location<DatabaseRemote> {
  const url = parseDatabaseUrl(place.path ?? `${engine}://`);
  if (typeof url === 'string') return place.refuseSource('path', url);
  const { table, increasingColumn, overlap } = keys;
  const query = keys.query?.replace(/;[;\s]*(--[^\n']*\s*)?$/, '').trim();
  if (!table === !query) {
    const advice = `give one of the two under ${engine} in a config, which "graphdrop init" drafts from the URL`;
    return place.refuseSource(table ? engine : 'path', `a database source reads a table or a query; ${advice}`);
  }
  if (overlap && !increasingColumn) place.refuse(keys, 'overlap', 'overlap needs increasingColumn; add it');
  if (keys.password && url.password) place.refuse(keys, 'password', 'the URL has a password too; keep one');
  const login = toLogin({ ...url, password: url.password ?? keys.password }, place.translation);
  const snapshot = `${url.user}@${addressOf(login)}`;
  if (!agreesWithOthers(snapshot, { ...login, password: url.password ?? keys.password }, place.translation)) {
    const advice = 'they are read through one connection, so give them the same password and TLS settings';
    place.refuseSource('path', `an earlier source has this database and user; ${advice}`);
  }
  const what = table?.replaceAll('.', '/') ?? `query-${digestOf(query)}`;
  return {
    path: `${addressOf(login)}/${what}`,
    template: '',
    remote: { kind: engine, login, schemas: url.schemas, table, query, overlap },
    snapshot,
    increasingColumn,
  };
}

/** Its secrets are named after the login, and not the source, so that a stack needs each only once. */
export function toLogin(url: DatabaseUrl, translation: Translation): Login {
  const { password, sslFiles, schemas: _schemas, shown: _shown, ...rest } = url;
  const hide = (what: string, value: string | undefined): SecretName | undefined => {
    if (!value) return undefined;
    const secret = `${what}-${url.user}@${url.host}:${url.port}/${url.database}`;
    translation.secrets[secret] = value;
    return secret;
  };
  const paths = { caPath: sslFiles.ca, certPath: sslFiles.cert };
  return {
    ...rest,
    password: hide('password', password),
    ca: readCertificates(paths, 'caPath', translation),
    cert: readCertificates(paths, 'certPath', translation),
    key: hide('key', sslFiles.key && readNamedFile(paths, 'sslkey', sslFiles.key, translation)?.toString()),
  };
}

export function addressOf({ engine, host, port, database }: Login): string {
  return `${engine}://${host.includes(':') ? `[${host}]` : host}:${port}/${database}`;
}

const loginsByConfig = new WeakMap<Translation['secrets'], Map<string, string>>();

function agreesWithOthers(snapshot: string, login: object, { secrets }: Translation): boolean {
  const logins = loginsByConfig.get(secrets) ?? new Map<string, string>();
  loginsByConfig.set(secrets, logins);
  if (!logins.has(snapshot)) logins.set(snapshot, digestOf(login));
  return logins.get(snapshot) === digestOf(login);
}

function digestOf(value: unknown): string {
  return createHash('sha256').update(JSON.stringify(value)).digest('hex').slice(0, 12);
}
