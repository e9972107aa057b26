import { promisify } from 'node:util';
import mysql, { type FieldPacket } from 'mysql2';
import { CONNECT_TIMEOUT_MS, type Driver, type Link } from './link.ts';
import { mysqlCatalog } from './mysql-catalog.ts';
import { allRows, type Column, type Row, type Session } from './session.ts';

const NO_LIMIT = '18446744073709551615';

/** A server's own settings could otherwise cut a result short, or give it in another character set. */
const BEGIN = [
  'SET NAMES utf8mb4',
  `SET time_zone = '+00:00', sql_select_limit = ${NO_LIMIT}, net_write_timeout = 3600, group_concat_max_len = 67108864
    /*!50708 , max_execution_time = 0 */ /*M!100101 , max_statement_time = 0 */`,
  'SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY',
  'START TRANSACTION WITH CONSISTENT SNAPSHOT',
];

const ACCESS_DENIED = [1045, 1698];
/** Too many connections, a shutdown, the network, a lock, a killed statement, and a table altered since the snapshot. */
const TRANSIENT = [1040, 1203, 1053, 1152, 1158, 1159, 1160, 1161, 1205, 1213, 1317, 1927, 4031, 1412];
const UNSIGNED_FLAG = 32;
const BINARY_CHARSET = 63;

type Reading = Omit<Column, 'name'>;

const { Types } = mysql;
const INTEGER_BITS = new Map([
  [Types.TINY, 8],
  [Types.SHORT, 16],
  [Types.YEAR, 15],
  [Types.INT24, 24],
  [Types.LONG, 32],
  [Types.LONGLONG, 64],
]);
const STRINGS = [
  Types.VARCHAR,
  Types.VAR_STRING,
  Types.STRING,
  Types.TINY_BLOB,
  Types.BLOB,
  Types.MEDIUM_BLOB,
  Types.LONG_BLOB,
  Types.VECTOR,
];
const LARGE_INTEGER: Reading = {
  kind: 'number',
  type: 'int64',
  wider: { type: 'string', isNeededBy: (text) => text.length > 18 && BigInt.asIntN(64, BigInt(text)) !== BigInt(text) },
};
/** BOOLEAN is another name for TINYINT(1), which also holds small codes. */
const FLAG: Reading = {
  kind: 'number',
  type: 'bool',
  wider: { type: 'int16', isNeededBy: (text) => text !== '0' && text !== '1' },
};
const READINGS = new Map<number, Reading>([
  // The server's own text of a FLOAT has six digits, which is fewer than it holds.
  [Types.FLOAT, { kind: 'single', type: 'double', spell: (value) => `${value} + 0e0` }],
  [Types.DOUBLE, { kind: 'number', type: 'double' }],
  [Types.NEWDECIMAL, { kind: 'number', type: 'string' }],
  [Types.DATE, { kind: 'moment', type: 'date' }],
  [Types.DATETIME, { kind: 'moment', type: 'datetime' }],
  [Types.TIMESTAMP, { kind: 'moment', type: 'datetime', isUtc: true }],
  // It is also used for a length of time, up to 838 hours either way.
  [
    Types.TIME,
    { kind: 'moment', type: 'time', wider: { type: 'string', isNeededBy: (text) => !/^([01]\d|2[0-3]):/.test(text) } },
  ],
  [Types.JSON, { kind: 'json', type: 'string' }],
  [
    Types.GEOMETRY,
    { kind: 'text', type: 'string', spell: (value) => `ST_AsText(${value} /*!80001 , 'axis-order=long-lat' */)` },
  ],
]);

export async function openSession(link: Link): Promise<Session> {
  const { host, port, socket, database, user, sslMode } = link.login;
  link.socket.connect(socket ? { path: socket } : { host, port, noDelay: true });
  const connection = mysql.createConnection({
    host,
    port,
    database,
    user,
    password: link.password,
    // For an IP address the driver gives TLS no host, and a certificate would then be checked against "localhost".
    stream: Object.assign(link.socket, { _host: host }),
    ssl: link.tls && { ...link.tls, verifyIdentity: sslMode === 'verify-full' },
    // Without TLS, which is so only on this machine or by choice, MySQL 8's login needs the server's key.
    allowPublicKeyRetrieval: true,
    connectTimeout: CONNECT_TIMEOUT_MS,
    flags: ['-LOCAL_FILES', '-IGNORE_SPACE'],
  });
  connection.on('error', (error) => link.broke(error));
  const driver: Driver = {
    pause: () => connection.pause(),
    resume: () => connection.resume(),
    quit: () => new Promise((resolve) => connection.end(resolve)),
    judge,
  };
  await link.open(driver, async () => {
    await promisify(connection.connect).call(connection);
    for (const statement of BEGIN) await connection.promise().query(statement);
  });

  const rows = (sql: string, onFields: (fields: FieldPacket[]) => void = () => undefined): AsyncIterable<Row[]> =>
    link.rows((sink) => {
      const query = connection.query({ sql, rowsAsArray: true, typeCast: false });
      query.on('result', (cells: (Buffer | null)[]) => sink.row(cells.map((cell) => cell?.toString() ?? null)));
      query.on('fields', onFields).on('error', sink.fail).on('end', sink.end);
    });

  return {
    catalog: mysqlCatalog((select) => allRows(rows(select))),
    quoteName: (name) => mysql.escapeId(name, true),
    // A sort looks only at the start of a long value.
    comparable: (value) => `sha2(${value}, 256)`,
    // MariaDB ignores the order of a subquery that has no limit.
    subquery: (query) =>
      /\border\s+by\b/i.test(query) && !/\b(limit|fetch)\b[^()]*$/i.test(query) ? `${query}\nLIMIT ${NO_LIMIT}` : query,
    rows: (select) => rows(select),
    async describe(select) {
      let fields: FieldPacket[] = [];
      await allRows(rows(`${select} LIMIT 0`, (given) => (fields = given)));
      return fields.map((field) => ({ name: field.name, ...readingOf(field) }));
    },
  };
}

function readingOf(field: FieldPacket): Reading {
  const { columnType: type = Types.NULL, columnLength: length = 0, characterSet, flags, decimals } = field;
  const isUnsigned = (Number(flags) & UNSIGNED_FLAG) !== 0;
  if (type === Types.BIT) return { ...(length === 1 ? FLAG : LARGE_INTEGER), spell: (value) => `${value} + 0` };
  if (type === Types.TINY && length === 1) return FLAG;
  if (type === Types.NEWDECIMAL && decimals === 0) return LARGE_INTEGER;
  if (INTEGER_BITS.has(type)) {
    const needed = Number(INTEGER_BITS.get(type)) + Number(isUnsigned);
    const bits = [8, 16, 32, 64].find((each) => each >= needed);
    return bits ? { kind: 'number', type: `int${bits}` } : LARGE_INTEGER;
  }
  if (STRINGS.includes(type) && characterSet === BINARY_CHARSET) {
    return { kind: 'bytes', type: 'string', spell: (value) => `LOWER(HEX(${value}))` };
  }
  // MariaDB's JSON is text with a mark.
  return READINGS.get(field.extendedFormat === 'json' ? Types.JSON : type) ?? { kind: 'text', type: 'string' };
}

function judge({
  errno = 0,
  sqlMessage,
}: Error & { errno?: number; sqlMessage?: string }): ReturnType<Driver['judge']> {
  if (sqlMessage === undefined) return undefined;
  return ACCESS_DENIED.includes(errno) ? 'login' : TRANSIENT.includes(errno) ? 'transient' : 'final';
}
