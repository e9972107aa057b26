import { unusedName } from '../../export/backwards/header.ts';
import { columnSql, tableSql } from '../../sources/database/relation.ts';
import type {
  CatalogColumn,
  ForeignKey,
  ListedTable,
  Session,
  TableName,
  UniqueKey,
} from '../../sources/database/session.ts';
import type { Key } from './tables.ts';

export interface CatalogTable extends ListedTable {
  readonly columns: readonly (CatalogColumn & { readonly type: string })[];
  readonly keys: readonly UniqueKey[];
  /** The one that its vertices' ids are made of. */
  readonly key?: Key;
  readonly foreignKeys: readonly ForeignKey[];
}

type Resolved = Pick<CatalogTable, 'columns' | 'key' | 'foreignKeys'> & {
  readonly query?: string;
  /** What the query adds to the table. */
  readonly additions?: readonly string[];
};

/**
 * An edge needs the id at its end, byte for byte. A foreign key does not hold that if it refers to another unique
 * key, or if the database takes "ann" for "Ann". The table is then read by a query that joins the id to each row.
 * So is a table with no key, whose rows have no place either: the query numbers equal ones, so that all differ.
 */
export function withLookUps(session: Session, table: CatalogTable, all: readonly CatalogTable[]): Resolved {
  const columns = [...table.columns];
  const [values, joins]: string[][] = [table.columns.map(({ name }) => columnSql(session, name)), []];
  const foreignKeys = table.foreignKeys.map((reference): ForeignKey => {
    const target = all.find((other) => isSame(other, reference.target));
    if (!target?.key || !needsLookUp(reference, target, target.key)) return reference;
    const alias = `t${joins.length + 1}`;
    const own = reference.columns.map((name) => columnSql(session, name));
    const other = (name: string): string => `${alias}.${session.quoteName(name)}`;
    const matches = reference.targetColumns.map((name, at) => `${other(name)} = ${own[at]}`);
    joins.push(`LEFT JOIN ${tableSql(session, target)} AS ${alias} ON ${matches.join(' AND ')}`);
    const added = target.key.columns.map((keyName, _, { length }) => {
      let name = `${reference.columns[0].replace(/_?(id|key|code)$/i, '')}_${length === 1 ? 'id' : keyName}`;
      while (columns.some((column) => column.name.toLowerCase() === name.toLowerCase()))
        name = name.replace(/(_id)?$/, '_key');
      // A reference to no row then still makes an edge, which is counted as an orphan.
      const written = own[reference.targetColumns.indexOf(keyName)];
      const value = written ? `coalesce(${other(keyName)}, ${written})` : other(keyName);
      values.push(`${value} AS ${session.quoteName(name)}`);
      const { type } = target.columns.find((column) => column.name === keyName) ?? { type: 'string' };
      columns.push({ name, type, isNullable: true, matchesOtherSpellings: false });
      return name;
    });
    return { columns: added, target: reference.target, targetColumns: target.key.columns };
  });
  const additions = joins.length > 0 ? ['the key of each row that it refers to otherwise'] : [];
  if (!table.key) {
    values.push(copyNumber(session, table, columns));
    additions.push('a number that tells equal rows apart');
  }
  if (additions.length === 0) return table;

  const order = (table.key?.columns ?? []).map((name) => columnSql(session, name));
  const select = `SELECT ${values.join(', ')} FROM ${tableSql(session, table)} AS r ${joins.join(' ')}`.trimEnd();
  const query = order.length > 0 ? `${select} ORDER BY ${order.join(', ')}` : select;
  return { query, additions, columns, foreignKeys, key: keyAfter(table, foreignKeys, all) };
}

/** Numbers and times stand as they are, so that the server can apply a roll's condition before it sorts. */
function copyNumber(session: Session, table: CatalogTable, taken: readonly CatalogColumn[]): string {
  const values = table.columns.map(({ name, type }) =>
    type === 'string' ? session.comparable(columnSql(session, name)) : columnSql(session, name),
  );
  const name = unusedName(
    'copy_number',
    taken.map((column) => column.name),
  );
  return `row_number() OVER (PARTITION BY ${values.join(', ')}) AS ${session.quoteName(name)}`;
}

function needsLookUp({ targetColumns }: ForeignKey, target: CatalogTable, key: Key): boolean {
  const areThose = ({ columns }: Pick<Key, 'columns'>): boolean =>
    columns.length === targetColumns.length && columns.every((name) => targetColumns.includes(name));
  // MySQL lets a foreign key refer to columns that repeat, and a join would then repeat the row.
  if (!areThose(key)) return target.keys.some(areThose);
  return target.columns.some(({ name, matchesOtherSpellings }) => matchesOtherSpellings && key.columns.includes(name));
}

/** A join table is known by a key that holds both its foreign keys, so that must name the columns that were added. */
function keyAfter(table: CatalogTable, resolved: readonly ForeignKey[], all: readonly CatalogTable[]): Key | undefined {
  const { key, foreignKeys } = table;
  const ends = foreignKeys.flatMap(({ columns }) => columns);
  const isReferred = all.some((other) => other.foreignKeys.some(({ target }) => isSame(target, table)));
  if (!key || isReferred || foreignKeys.length !== 2 || !ends.every((name) => key.columns.includes(name))) return key;
  const rest = key.columns.filter((name) => !ends.includes(name));
  return { ...key, columns: [...resolved.flatMap(({ columns }) => columns), ...rest] };
}

function isSame(a: TableName, b: TableName): boolean {
  return a.schema === b.schema && a.name === b.name;
}
