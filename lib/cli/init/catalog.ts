import { ConfigError } from '../../base/errors.ts';
import { Diagnostics } from '../../config/diagnostics.ts';
import { addressOf, toLogin } from '../../sources/database/keys.ts';
import { RefusedStatement } from '../../sources/database/link.ts';
import { describeColumns, tableSql } from '../../sources/database/relation.ts';
import type { ListedTable, Session, TableName } from '../../sources/database/session.ts';
import { type DatabaseUrl, parseDatabaseUrl } from '../../sources/database/url.ts';
import { withSession } from '../../sources/database/with-session.ts';
import { type CatalogTable, withLookUps } from './catalog-references.ts';
import { type FoundData, guess } from './draft.ts';
import { type Key, type TableDescription, Variable } from './tables.ts';

/** Where each server's own clients look for a password. */
const PASSWORD_VARIABLES = { postgres: 'PGPASSWORD', mysql: 'MYSQL_PWD' };

/** The tables of the database at a URL, as its catalog has them. No row is read. */
export async function describeDatabase(paths: readonly string[], warn: (text: string) => void): Promise<FoundData> {
  const url = paths.length > 1 ? "give a database's URL by itself" : parseDatabaseUrl(paths[0]);
  if (typeof url === 'string') throw new ConfigError([url]);
  const variable = PASSWORD_VARIABLES[url.engine];
  const password = url.password ?? process.env[variable];
  const diagnostics = new Diagnostics('the URL', false);
  const translation = { folder: process.cwd(), parameters: {}, diagnostics, secrets: {} as Record<string, string> };
  const login = toLogin({ ...url, password }, translation);
  diagnostics.throwIfMistaken();
  try {
    const secret = async (name: string): Promise<string> => translation.secrets[name];
    const data = await withSession(login, secret, (session) =>
      describeTables(session, url, password ? new Variable(variable) : undefined),
    );
    if (data.tables.length === 0) {
      const where = url.schemas ? ` in the schema ${url.schemas.join(' or ')}` : '';
      throw new ConfigError([`${addressOf(login)} has no table${where} that ${url.user} may read`]);
    }
    if (password !== process.env[variable]) warn(`the password is left out of the config; set ${variable} to run it`);
    return data;
  } catch (error) {
    throw error instanceof RefusedStatement ? new ConfigError([`${addressOf(login)}: ${error.message}`]) : error;
  }
}

async function describeTables(session: Session, url: DatabaseUrl, password?: Variable): Promise<FoundData> {
  const isWanted = ({ schema, isVisible, isInternal, isPart }: ListedTable): boolean =>
    !isPart && (url.schemas?.includes(schema) ?? (!isInternal && (isVisible || url.engine === 'postgres')));
  const listed = (await session.catalog.tables()).filter(isWanted);
  const omissions: string[] = [];
  const readAll = async (some: readonly ListedTable[]): Promise<CatalogTable[]> => {
    const read: CatalogTable[] = [];
    for (const table of some) {
      const found = await readTable(session, table).catch((error: unknown) => {
        if (error instanceof RefusedStatement) return error.message;
        throw error;
      });
      if (typeof found === 'string') omissions.push(`${table.schema}.${table.name}: ${found}`);
      else read.push(found);
    }
    return read;
  };
  const views = listed.filter(({ isView }) => isView);
  const stored = await readAll(listed.filter(({ isView }) => !isView));
  // A view shows rows that its tables have already, unless it is all that the user is given.
  const tables = stored.length > 0 ? stored : await readAll(views);
  if (stored.length > 0 && views.length > 0) {
    omissions.push(`the views, which a source may name as its table: ${views.map(({ name }) => name).join(', ')}`);
  }

  const nameOf = ({ schema, name }: TableName): string =>
    tables.some((other) => other.name.toLowerCase() === name.toLowerCase() && other.schema !== schema)
      ? `${schema}_${name}`
      : name;
  const described = tables.map((table): TableDescription => {
    const { query, additions, columns, key, foreignKeys } = withLookUps(session, table, tables);
    const isNear = table.isVisible && url.schemas === undefined;
    const reads = query ? { query } : { table: isNear ? table.name : `${table.schema}.${table.name}` };
    return {
      name: nameOf(table),
      sources: [{ path: url.shown, [url.engine]: { ...reads, password } }],
      notes: additions ? [`The query reads ${table.name}, and adds ${additions.join(', and ')}.`] : [],
      columns: columns.map(({ name, type }) => ({ name, type })),
      key,
      rowsRepeat: false,
      foreignKeys: foreignKeys.map(({ columns: own, target, targetColumns }) => ({
        columns: own,
        table: nameOf(target),
        references: targetColumns,
        evidence: { reason: `a foreign key to ${target.name}` },
        isRequired: own.every((name) => columns.some((column) => column.name === name && !column.isNullable)),
      })),
    };
  });
  return { tables: described, omissions };
}

/** Text is why it cannot be read. */
async function readTable(session: Session, table: ListedTable): Promise<CatalogTable | string> {
  const { catalog } = session;
  if (table.hidesRows) return 'row-level security may hide some of its rows from this user';
  const known = await catalog.columns(table);
  const names = known.map(({ name }) => name);
  if (names.length === 0) return 'this user may read none of its columns';
  const types = await describeColumns(session, `${tableSql(session, table)} AS r`, names);
  const columns = known.map((column, at) => ({ ...column, type: types[at].type }));
  const isReadable = (key: { readonly columns: readonly string[] }): boolean =>
    key.columns.every((name) => names.includes(name));
  const keys = (await catalog.keys(table)).filter(isReadable);
  // A join table's edge goes from the first of its foreign keys to the second.
  const foreignKeys = (await catalog.foreignKeys(table))
    .filter(isReadable)
    .sort((a, b) => names.indexOf(a.columns[0]) - names.indexOf(b.columns[0]));
  return { ...table, columns, keys, key: keyOf({ ...table, columns, keys }), foreignKeys };
}

function keyOf({ keys, columns, isView }: Omit<CatalogTable, 'key' | 'foreignKeys'>): Key | undefined {
  const key = keys.find((each) => !columns.some(({ name, isNullable }) => isNullable && each.columns.includes(name)));
  if (key) {
    const reason = key.isPrimary ? 'the primary key' : 'it is unique, and never NULL';
    return { columns: key.columns, evidence: { reason }, isEnforced: true };
  }
  const id = isView ? columns.find(({ name }) => /^id$/i.test(name)) : undefined;
  return id && { columns: [id.name], evidence: guess('a view declares no key, and this is named like one') };
}
