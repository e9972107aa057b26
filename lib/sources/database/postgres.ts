import pg from 'pg';
import { CONNECT_TIMEOUT_MS, type Driver, type Link, RefusedStatement } from './link.ts';
import { postgresCatalog } from './postgres-catalog.ts';
import { allRows, type Column, type Row, type Session } from './session.ts';

/**
 * No setting outlasts the transaction, as a pooled connection would keep it. The last two are of newer servers, and
 * one of them ends a slow query whose client has left.
 */
const BEGIN = `BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY;
  SET LOCAL DateStyle = ISO; SET LOCAL IntervalStyle = iso_8601; SET LOCAL extra_float_digits = 3;
  SET LOCAL standard_conforming_strings = on; SET LOCAL synchronize_seqscans = off;
  SET LOCAL statement_timeout = 0; SET LOCAL idle_in_transaction_session_timeout = 0;
  SELECT set_config(name, '0', true) FROM pg_settings WHERE name = 'transaction_timeout';
  SELECT set_config(name, '1s', true) FROM pg_settings
    WHERE name = 'client_connection_check_interval' AND version() ~ 'linux'`;

/**
 * To an older snapshot, a table that was truncated or rewritten looks empty. The snapshot's own catalog then still
 * has the table's former file, or lacks the table. Users' objects start at 16384.
 */
const REWRITTEN = `SELECT l.relation::regclass FROM pg_locks l LEFT JOIN pg_class c ON c.oid = l.relation
  WHERE l.pid = pg_backend_pid() AND l.relation >= 16384
    AND c.relfilenode IS DISTINCT FROM coalesce(pg_relation_filenode(l.relation), 0)`;

/** SQLSTATE classes: the connection, a rolled-back transaction, resources, an operator, and the system. */
const TRANSIENT = /^(08|40|53|57|58|55P03)/;
const NO_PASSWORD = new Error('the server asks for a password');

type Reading = Omit<Column, 'name'>;

const { builtins } = pg.types;
const TEXT: Reading = { kind: 'text', type: 'string' };
const DECIMAL: Reading = { kind: 'number', type: 'string' };
const AS_JSON: Reading = { kind: 'json', type: 'string', spell: (value) => `to_json(${value})` };

const READINGS = new Map<number, Reading>([
  [builtins.BOOL, { kind: 'bool', type: 'bool' }],
  [builtins.INT2, { kind: 'number', type: 'int16' }],
  [builtins.INT4, { kind: 'number', type: 'int32' }],
  [builtins.INT8, { kind: 'number', type: 'int64' }],
  [builtins.OID, { kind: 'number', type: 'int64' }],
  // NebulaGraph's float holds no infinity.
  [builtins.FLOAT4, { kind: 'number', type: 'double' }],
  [builtins.FLOAT8, { kind: 'number', type: 'double' }],
  [builtins.NUMERIC, DECIMAL],
  [builtins.MONEY, { ...DECIMAL, spell: (value) => `${value}::numeric` }],
  // The padding is no part of the value: a key matches without it.
  [builtins.BPCHAR, { ...TEXT, spell: (value) => `${value}::text` }],
  [builtins.BYTEA, { kind: 'bytes', type: 'string', spell: (value) => `encode(${value}, 'hex')` }],
  [builtins.DATE, { kind: 'moment', type: 'date' }],
  [builtins.TIME, { kind: 'moment', type: 'time' }],
  [builtins.TIMETZ, { kind: 'moment', type: 'time' }],
  [builtins.TIMESTAMP, { kind: 'moment', type: 'datetime' }],
  [
    builtins.TIMESTAMPTZ,
    {
      kind: 'moment',
      type: 'datetime',
      isUtc: true,
      // The session keeps its own zone, so that a query means what it does in psql.
      spell: (value) => `(${value} AT TIME ZONE 'UTC')`,
      parse: (literal) => `(${literal}::timestamp AT TIME ZONE 'UTC')`,
    },
  ],
  [builtins.INTERVAL, { kind: 'text', type: 'duration' }],
  [builtins.JSON, { kind: 'json', type: 'string' }],
  [builtins.JSONB, { kind: 'json', type: 'string' }],
]);

export async function openSession(link: Link): Promise<Session> {
  const { host, port, socket, database, user, sslMode } = link.login;
  const client = new pg.Client({
    host: socket ?? host,
    port,
    database,
    user,
    // A function keeps the driver from looking for a password of its own accord.
    password: () => link.password ?? Promise.reject(NO_PASSWORD),
    ssl: link.tls ? { ...link.tls, ...(sslMode === 'verify-ca' && { checkServerIdentity: () => undefined }) } : false,
    enableChannelBinding: true,
    application_name: 'graphdrop',
    connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
    stream: () => link.socket,
    types: { getTypeParser: () => (text: string) => text },
  });
  client.on('error', (error) => link.broke(error));
  const driver: Driver = {
    pause: () => client.connection.stream.pause(),
    resume: () => client.connection.stream.resume(),
    quit: () => client.end(),
    judge,
  };
  await link.open(driver, () => client.connect().then(() => client.query(BEGIN)));

  const rows = (text: string, onFields?: (fields: pg.FieldDef[]) => void): AsyncIterable<Row[]> =>
    link.rows((sink) => {
      // The extended protocol takes one statement only, so no query can end the transaction.
      const query = new pg.Query({ text, rowMode: 'array', queryMode: 'extended' } as pg.QueryConfig);
      query.on('row', sink.row).on('error', sink.fail);
      query.on('end', ({ fields }) => {
        onFields?.(fields);
        sink.end();
      });
      client.query(query);
    });
  let nested: Set<number> | undefined;

  return {
    catalog: postgresCatalog((select) => allRows(rows(select))),
    quoteName: pg.escapeIdentifier,
    comparable: (value) => `${value}::text`,
    subquery: (query) => query,
    rows: (select) => rows(select),
    async describe(select) {
      nested ??= new Set((await allRows(rows(NESTED_TYPES))).map(([oid]) => Number(oid)));
      let fields: pg.FieldDef[] = [];
      // A refusal would otherwise end the transaction.
      await allRows(rows('SAVEPOINT describing'));
      await allRows(rows(`${select} LIMIT 0`, (given) => (fields = given))).catch(async (error: unknown) => {
        if (error instanceof RefusedStatement) await allRows(rows('ROLLBACK TO describing'));
        throw error;
      });
      await allRows(rows('RELEASE describing'));
      return fields.map((field) => ({
        name: field.name,
        ...(nested?.has(field.dataTypeID) ? AS_JSON : readingOf(field)),
      }));
    },
    async checkSnapshot() {
      const [table] = await allRows(rows(REWRITTEN));
      if (table) throw new Error(`${table[0]} was truncated or rewritten just as the read began`);
    },
  };
}

/** Arrays, and rows within rows. */
const NESTED_TYPES = "SELECT oid FROM pg_type WHERE typcategory IN ('A', 'C') OR typname IN ('record', '_record')";

/** The server describes a domain by its base type. */
function readingOf({ dataTypeID, dataTypeModifier }: pg.FieldDef): Reading {
  const [precision, scale] = [(dataTypeModifier - 4) >> 16, (dataTypeModifier - 4) & 0x7ff];
  const isInteger = dataTypeID === builtins.NUMERIC && dataTypeModifier >= 0 && scale === 0 && precision <= 18;
  return isInteger ? { kind: 'number', type: 'int64' } : (READINGS.get(dataTypeID) ?? TEXT);
}

function judge(error: Error): ReturnType<Driver['judge']> {
  if (error === NO_PASSWORD) return 'login';
  if (!(error instanceof pg.DatabaseError)) return undefined;
  const { code = '' } = error;
  return code.startsWith('28') ? 'login' : TRANSIENT.test(code) ? 'transient' : 'final';
}
