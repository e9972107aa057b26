import { type Catalog, groupRows, type Row, type TableName } from './session.ts';

const TABLES = `SELECT table_schema, table_name, table_schema = DATABASE(), table_type LIKE '%VIEW',
    table_schema IN ('mysql', 'sys', 'information_schema', 'performance_schema') OR table_type = 'SEQUENCE',
    IF(e.transactions = 'NO', t.engine, NULL)
  FROM information_schema.tables t LEFT JOIN information_schema.engines e ON e.engine = t.engine ORDER BY 1, 2`;

/** What MySQL calls a database is a schema here. */
export function mysqlCatalog(select: (sql: string) => Promise<Row[]>): Catalog {
  const about = (table: TableName, what: string, view: string, rest: string): Promise<Row[]> =>
    select(`SELECT ${what} FROM information_schema.${view}
      WHERE table_schema = ${literal(table.schema)} AND table_name = ${literal(table.name)} ${rest}`);
  return {
    async tables() {
      return (await select(TABLES)).map(([schema, name, isVisible, isView, isInternal, engine]) => ({
        schema: String(schema),
        name: String(name),
        isVisible: isVisible === '1',
        isView: isView === '1',
        isPart: false,
        isInternal: isInternal === '1',
        engineWithoutSnapshots: engine ?? undefined,
      }));
    },

    async columns(table) {
      const rows = await about(
        table,
        "column_name, is_nullable, collation_name NOT LIKE '%bin'",
        'columns',
        'ORDER BY ordinal_position',
      );
      return rows.map(([name, isNullable, isLoose]) => ({
        name: String(name),
        isNullable: isNullable === 'YES',
        matchesOtherSpellings: isLoose === '1',
      }));
    },

    async keys(table) {
      const rest = "AND non_unique = 0 ORDER BY index_name <> 'PRIMARY', index_name, seq_in_index";
      const keys = groupRows(await about(table, 'index_name, column_name, index_name', 'statistics', rest));
      // An index on an expression names no column.
      return keys
        .filter((key) => key.every(([name]) => name !== null))
        .map((key) => ({ columns: key.map(([name]) => name), isPrimary: key[0][1] === 'PRIMARY' }));
    },

    async foreignKeys(table) {
      const what =
        'constraint_name, column_name, referenced_column_name, referenced_table_schema, referenced_table_name';
      const rest = 'AND referenced_table_name IS NOT NULL ORDER BY constraint_name, ordinal_position';
      return groupRows(await about(table, what, 'key_column_usage', rest)).map((key) => ({
        columns: key.map(([own]) => own),
        target: { schema: key[0][2], name: key[0][3] },
        targetColumns: key.map(([, other]) => other),
      }));
    },
  };
}

/** Hex digits mean the same in every sql_mode, which backslashes do not. */
function literal(text: string): string {
  return `_utf8mb4 x'${Buffer.from(text).toString('hex')}'`;
}
