import pg from 'pg';
import { type Catalog, groupRows, type Row, type TableName } from './session.ts';

/** Holds for a row `i` of pg_inherits if the child is a partition, or else adds no column to its parent's. */
const ADDS_NOTHING = `NOT EXISTS (SELECT FROM pg_attribute a
  WHERE a.attrelid = i.inhrelid AND a.attnum > 0 AND NOT a.attisdropped AND a.attname NOT IN
    (SELECT attname FROM pg_attribute WHERE attrelid = i.inhparent))`;

const TABLES = `SELECT n.nspname, c.relname, pg_table_is_visible(c.oid), c.relkind IN ('v', 'm'),
    EXISTS (SELECT FROM pg_inherits i WHERE i.inhrelid = c.oid AND ${ADDS_NOTHING}),
    n.nspname ~ '^(pg_|information_schema$)' OR EXISTS (SELECT FROM pg_depend
      WHERE deptype = 'e' AND (classid, objid) IN (('pg_class'::regclass, c.oid), ('pg_namespace'::regclass, n.oid))),
    row_security_active(c.oid)
  FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
  WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') ORDER BY 1, 2`;

/** It uses pg_catalog, as information_schema shows no constraints to a user who may only read. */
export function postgresCatalog(select: (sql: string) => Promise<Row[]>): Catalog {
  return {
    async tables() {
      return (await select(TABLES)).map(([schema, name, ...flags]) => {
        const [isVisible, isView, isPart, isInternal, hidesRows] = flags.map((flag) => flag === 't');
        return { schema: String(schema), name: String(name), isVisible, isView, isPart, isInternal, hidesRows };
      });
    },

    async columns(table) {
      const rows = await select(`SELECT attname, attnotnull OR typnotnull,
          typname = 'citext' OR NOT collisdeterministic OR (typname = 'numeric' AND atttypmod < 0)
        FROM pg_attribute JOIN pg_class c ON c.oid = attrelid JOIN pg_type t ON t.oid = atttypid
          LEFT JOIN pg_collation l ON l.oid = attcollation
        WHERE attrelid = ${oidOf(table)} AND attnum > 0 AND NOT attisdropped
          AND has_schema_privilege(relnamespace, 'USAGE') AND has_column_privilege(attrelid, attnum, 'SELECT')
        ORDER BY attnum`);
      return rows.map(([name, isNotNull, isLoose]) => ({
        name: String(name),
        isNullable: isNotNull !== 't',
        matchesOtherSpellings: isLoose === 't',
      }));
    },

    async keys(table) {
      const rows = await select(`SELECT indexrelid, attname, indisprimary
        FROM pg_index CROSS JOIN unnest(indkey) WITH ORDINALITY AS k(attnum, position)
          JOIN pg_attribute a ON a.attrelid = indrelid AND a.attnum = k.attnum
        WHERE indrelid = ${oidOf(table)} AND indisunique AND indisvalid AND indpred IS NULL AND indexprs IS NULL
          AND position <= indnkeyatts
        ORDER BY indisprimary DESC, indexrelid, position`);
      return groupRows(rows).map((key) => ({ columns: key.map(([name]) => name), isPrimary: key[0][1] === 't' }));
    },

    // Before version 11 only a partition could have a foreign key, and many schemas still declare them there.
    async foreignKeys(table) {
      const rows = await select(`WITH RECURSIVE parts(oid) AS (
          SELECT ${oidOf(table)} UNION SELECT inhrelid FROM pg_inherits i JOIN parts ON inhparent = parts.oid
          WHERE ${ADDS_NOTHING})
        SELECT f.oid, own.attname, other.attname, n.nspname, c.relname
        FROM pg_constraint f JOIN parts ON conrelid = parts.oid
          CROSS JOIN unnest(conkey, confkey) WITH ORDINALITY AS k(own_number, other_number, position)
          JOIN pg_attribute own ON own.attrelid = conrelid AND own.attnum = own_number
          JOIN pg_attribute other ON other.attrelid = confrelid AND other.attnum = other_number
          JOIN pg_class c ON c.oid = coalesce(pg_partition_root(confrelid), confrelid)
          JOIN pg_namespace n ON n.oid = c.relnamespace
        WHERE contype = 'f' ORDER BY f.oid, position`);
      const keys = groupRows(rows).map((key) => ({
        columns: key.map(([own]) => own),
        target: { schema: key[0][2], name: key[0][3] },
        targetColumns: key.map(([, other]) => other),
      }));
      return [...new Map(keys.map((key) => [JSON.stringify(key), key])).values()];
    },
  };
}

/** A cast to regclass would fail in a schema that the user may not use. */
function oidOf({ schema, name }: TableName): string {
  return `(SELECT c.oid FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
    WHERE nspname = ${pg.escapeLiteral(schema)} AND relname = ${pg.escapeLiteral(name)})`;
}
