import { quote, quoteSome } from '../../base/quote.ts';
import { MisfitError, type ReadOptions, WHOLE_ROW } from '../../formats/format.ts';
import { foldKey } from '../../formats/json/keys.ts';
import type { DatabaseRemote } from './keys.ts';
import type { Column, ListedTable, Session, TableName } from './session.ts';

const NAMES_SHOWN = 30;

/** A column that is read, under its name or, where a mapping picks it by index, that index. */
export interface Field extends Column {
  readonly key: string;
}

/** A table or a query, as far as a source reads it. Its rows go by the name `r`. */
export interface Relation {
  /** What follows FROM. */
  readonly from: string;
  readonly fields: readonly Field[];
  /** A table's primary key, which gives its rows the same order in every job. */
  readonly order: readonly string[];
  readonly increasing?: Column;
  readonly engineWithoutSnapshots?: string;
}

export function tableSql(session: Session, { schema, name }: TableName): string {
  return `${session.quoteName(schema)}.${session.quoteName(name)}`;
}

export function columnSql(session: Session, name: string): string {
  return `r.${session.quoteName(name)}`;
}

export function describeColumns(session: Session, from: string, names: readonly string[]): Promise<Column[]> {
  return session.describe(`SELECT ${names.map((name) => columnSql(session, name))} FROM ${from}`);
}

/** Only the columns that are wanted are ever asked for, so the user needs no right to the others. */
export async function openRelation(
  session: Session,
  tables: () => Promise<readonly ListedTable[]>,
  remote: DatabaseRemote,
  wanted: ReadOptions,
  increasingColumn?: string,
): Promise<Relation> {
  const table = remote.table === undefined ? undefined : findTable(await tables(), remote.table, remote.schemas);
  if (table?.hidesRows) {
    throw new MisfitError(
      'row-level security may hide some of its rows from this user; use one with BYPASSRLS or, to load only the rows that this one sees, a query',
    );
  }
  const from = `${table ? tableSql(session, table) : `(\n${session.subquery(String(remote.query))}\n)`} AS r`;
  const all = await (table ? session.catalog.columns(table) : session.describe(`SELECT * FROM ${from}`));
  const names = all.map(({ name }) => name);
  if (names.length === 0) throw new MisfitError('this user may read none of its columns; grant it SELECT');
  const twice = names.find((name, at) => names.indexOf(name) < at);
  if (twice !== undefined) throw new MisfitError(`the query has two columns named ${quote(twice)}; rename one with AS`);

  const chosen = chooseColumns(names, wanted);
  const followed = increasingColumn === undefined ? [] : [columnNamed(names, increasingColumn)];
  const columns = await describeColumns(session, from, [...chosen.values(), ...followed]);
  const fields = [...chosen.keys()].map((key, at) => ({ ...columns[at], key }));
  const [primary] = table ? (await session.catalog.keys(table)).filter(({ isPrimary }) => isPrimary) : [];
  return {
    from,
    fields,
    order: primary?.columns.every((name) => names.includes(name)) ? primary.columns : [],
    increasing: columns[fields.length],
    engineWithoutSnapshots: table?.engineWithoutSnapshots,
  };
}

/** Of two rows with one id the later wins, so an increasing column comes first in the order. */
export function selectRows(session: Session, relation: Relation, where?: string, limit?: number): string {
  const { from, fields, order, increasing } = relation;
  const sql = (name: string): string => columnSql(session, name);
  const values = fields.map(({ name, spell = String }) => spell(sql(name)));
  const followed = increasing ? [`${sql(increasing.name)} IS NOT NULL`, sql(increasing.name)] : [];
  const keys = [...followed, ...order.map(sql)];
  return [
    `SELECT ${values} FROM ${from}`,
    ...(where === undefined ? [] : [`WHERE ${where}`]),
    ...(keys.length === 0 ? [] : [`ORDER BY ${keys}`]),
    ...(limit === undefined ? [] : [`LIMIT ${limit}`]),
  ].join(' ');
}

/** A name is taken as it stands, else without SQL's quotes, and else in any letter case. */
export function findTable(tables: readonly ListedTable[], written: string, schemas?: readonly string[]): ListedTable {
  const isNear = (table: ListedTable): boolean => schemas?.includes(table.schema) ?? table.isVisible;
  const fullName = ({ schema, name }: TableName): string => `${schema}.${name}`;
  const unquoted = (name: string): string => name.replace(/["`]/g, '').trim();
  for (const fold of [String, unquoted, (name: string): string => unquoted(name).toLowerCase()]) {
    const found = tables.filter(
      (table) => fold(fullName(table)) === fold(written) || (isNear(table) && fold(table.name) === fold(written)),
    );
    if (found.length === 1) return found[0];
    if (found.length > 1)
      throw new MisfitError(`the name fits ${quoteSome(found.map(fullName), NAMES_SHOWN)}; write one of those`);
  }
  const own = tables.filter(({ isInternal, isPart }) => !isInternal && !isPart);
  const namesakes = own.filter(({ name }) => foldKey(name) === foldKey(written));
  const known = (namesakes.length > 0 ? namesakes : own).map((table) => (isNear(table) ? table.name : fullName(table)));
  throw new MisfitError(
    `there is no table ${quote(written)}; this user sees ${quoteSome(known, NAMES_SHOWN) || 'none'}`,
  );
}

/** The columns that the wanted paths lead into, by the key that each has in a row. */
function chooseColumns(names: readonly string[], { paths, wantsAll }: ReadOptions): Map<string, string> {
  const chosen = new Map(wantsAll || paths.includes(WHOLE_ROW) ? names.map((name) => [name, name]) : []);
  for (const path of paths.filter((each) => each !== WHOLE_ROW)) {
    const holder = names.find((name) => foldKey(path).startsWith(`${foldKey(name)}.`));
    const byIndex = /^\d+$/.test(path) && !names.includes(path) ? names[Number(path)] : undefined;
    const name = byIndex ?? columnNamed(names, path, holder);
    chosen.set(byIndex === undefined ? name : path, name);
  }
  // Mappings of constants alone still take each row.
  return chosen.size > 0 ? chosen : new Map([[names[0], names[0]]]);
}

function columnNamed(names: readonly string[], written: string, otherwise?: string): string {
  const alike = names.includes(written) ? [written] : names.filter((name) => foldKey(name) === foldKey(written));
  if (alike.length > 1)
    throw new MisfitError(`the column ${quote(written)} may be ${quoteSome(alike, NAMES_SHOWN)}; write one of those`);
  const found = alike[0] ?? otherwise;
  if (found === undefined)
    throw new MisfitError(`it has no column ${quote(written)}; it has ${quoteSome(names, NAMES_SHOWN)}`);
  return found;
}
