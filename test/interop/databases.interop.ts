import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, onTestFinished, test } from 'vitest';
import { containing, readable, space } from '../config/dialects/support.ts';
import { feed } from '../steps/feeds/support.ts';
import { startAws, writeConfigs } from '../support/aws.ts';
import { runJob, scratchFolder } from '../support/jobs.ts';
import { sandboxWith } from '../support/sandbox.ts';
import { draftAndRun } from './databases/drafts.ts';
import { PASSWORD, relayTo } from './databases/servers.ts';
import { asTag, ENGINES, everythingIn, loadSources, manyRows, useServers } from './databases/support.ts';

const servers = useServers();
const PAIR = 'CREATE TABLE a(id int PRIMARY KEY, note text); CREATE TABLE b(id int PRIMARY KEY, note text)';
const TEXT = 'a "b", \\N\t\n😀é ';

/** Loads a column for each case, and gives the type that was created and the values that were stored. */
async function expectColumns(db, cases) {
  const depth = Math.max(...cases.map(([, values]) => values.length)) + 1;
  const rows = Array.from({ length: depth }, (_, id) => `(${id}, ${cases.map(([, values]) => values[id] ?? 'NULL')})`);
  await db.sql(`CREATE TABLE t(id int PRIMARY KEY, ${cases.map(([type], at) => `c${at} ${type}`)});
    INSERT INTO t VALUES ${rows}`);
  for (const keys of [{ table: 't' }, { query: 'SELECT * FROM t; -- all' }]) {
    const sandbox = await sandboxWith();
    const config = { manager: { spaceName: 's' }, settings: { createSchema: true }, sources: [asTag(db.source(keys))] };
    const { stored, message, reasons } = readable(await runJob(sandbox, { files: { 'import.yaml': config } }));
    expect([message, reasons]).toEqual([undefined, []]);
    const created = sandbox.requests.find((text) => text.includes('CREATE TAG'));
    const found = cases.map(([type], at) => [
      type,
      new RegExp(`\`c${at}\` (\\w+)`).exec(created)[1].toLowerCase(),
      Array.from({ length: depth }, (_, id) => stored[`t ${id}`][`c${at}`]),
    ]);
    const padded = (values) => Array.from({ length: depth }, (_, id) => values[id] ?? null);
    expect(found).toEqual(cases.map(([type, , property, values]) => [type, property, padded(values)]));
  }
}

describe('values', () => {
  test('of PostgreSQL keep every digit, and NULL apart from the empty string', async () => {
    const db = await servers.PostgreSQL.database("CREATE DOMAIN year AS int; CREATE TYPE mood AS ENUM ('ok')");
    await expectColumns(db, [
      ['text', ["''", `'${TEXT}'`, "'\\N'", "'NULL'", "'007'"], 'string', ['', TEXT, '\\N', 'NULL', '007']],
      ['varchar(9)', ["'1'", "'2'"], 'string', ['1', '2']],
      ['char(5)', ["'ab'"], 'string', ['ab']],
      ['smallint', [-32768], 'int16', ['-32768']],
      ['year', [2006], 'int32', ['2006']],
      [
        'bigint',
        ['9223372036854775807', '-9223372036854775808'],
        'int64',
        ['9223372036854775807', '-9223372036854775808'],
      ],
      ['numeric(18)', ['999999999999999999'], 'int64', ['999999999999999999']],
      [
        'numeric(30,3)',
        ['123456789012345678901234.5', 1.25, "'NaN'"],
        'string',
        ['123456789012345678901234.500', '1.250', 'NaN'],
      ],
      ['money', [1234.5], 'string', ['1234.50']],
      ['real', [0.1, 16777216], 'double', [0.1, 16777216]],
      ['float8', [0.1 + 0.2, 1e300, "'-Infinity'", 1.234], 'double', [0.1 + 0.2, 1e300, '-Infinity', 1.234]],
      ['boolean', [true, false], 'bool', [true, false]],
      ['bytea', ["'\\x00ff10'", "''", "'\\x12'"], 'string', ['00ff10', '', '12']],
      ['date', ["'0001-02-03'"], 'date', ['0001-02-03']],
      ['time', ["'23:59:59.999999'"], 'time', ['23:59:59.999999']],
      ['timetz', ["'12:00+02'"], 'time', ['10:00:00.000000']],
      ['timestamp', ["'2024-03-31 02:30:00.000001'"], 'datetime', ['2024-03-31T02:30:00.000001']],
      [
        'timestamptz',
        ["'2024-10-27 02:30:00.123456+01'", "'1900-01-01Z'"],
        'datetime',
        ['2024-10-27T01:30:00.123456', '1900-01-01T00:00:00.000000'],
      ],
      [
        'interval',
        ["'1 year 1 day -1.5 seconds'"],
        'duration',
        [{ months: '12', seconds: '86398', microseconds: '500000' }],
      ],
      ['jsonb', [`'{"n": 9007199254740993}'`, "'null'", `'"a"'`], 'string', ['{"n": 9007199254740993}', 'null', '"a"']],
      ['text[]', ["ARRAY['a,b', NULL]"], 'string', ['["a,b",null]']],
      ['mood', ["'ok'"], 'string', ['ok']],
      ['int', [], 'int32', []],
    ]);
  });

  test.each(['MySQL', 'MariaDB'])('of %s do too', async (engine) => {
    await expectColumns(await servers[engine].database(), [
      ['text', ["''", `'${TEXT.replace('\\', '\\\\')}'`, "'NULL'"], 'string', ['', TEXT, 'NULL']],
      ['varchar(9) CHARSET latin1 COLLATE latin1_bin', ["'é€'"], 'string', ['é€']],
      ['tinyint', [-128], 'int8', ['-128']],
      ['int unsigned', [4294967295], 'int64', ['4294967295']],
      ['int(5) zerofill', [42], 'int64', ['42']],
      ['bigint', ['-9223372036854775808'], 'int64', ['-9223372036854775808']],
      ['bigint unsigned', ['9223372036854775807'], 'int64', ['9223372036854775807']],
      ['bigint unsigned', [1, '18446744073709551615'], 'string', ['1', '18446744073709551615']],
      ['decimal(30,3)', ['123456789012345678901234.5'], 'string', ['123456789012345678901234.500']],
      ['float', [0.1, 16777216, 1.2345678], 'double', [0.1, 16777216, 1.2345678]],
      ['double', [0.1 + 0.2, 1e300], 'double', [0.1 + 0.2, 1e300]],
      ['boolean', [true, false], 'bool', [true, false]],
      ['tinyint(1)', [1, 7], 'int16', ['1', '7']],
      ['bit(1)', [1, 0], 'bool', [true, false]],
      ['bit(12)', [2049], 'int64', ['2049']],
      ['blob', ["x'00ff10'", "''"], 'string', ['00ff10', '']],
      ['binary(2)', ["x'1200'"], 'string', ['1200']],
      ['year', [2006], 'int16', ['2006']],
      ['date', ["'1000-02-03'"], 'date', ['1000-02-03']],
      ['time(6)', ["'23:59:59.999999'"], 'time', ['23:59:59.999999']],
      ['time', ["'01:00'", "'-838:00'"], 'string', ['01:00:00', '-838:00:00']],
      ['datetime(6)', ["'2024-03-31 02:30:00.000001'"], 'datetime', ['2024-03-31T02:30:00.000001']],
      ['timestamp(6) NULL', ["'2024-01-01 05:30:00.123456'"], 'datetime', ['2024-01-01T00:00:00.123456']],
      ['json', [`'{"n": 9007199254740993}'`], 'string', ['{"n": 9007199254740993}']],
      ["set('a','b')", ["'a,b'"], 'string', ['a,b']],
      ['point', ["ST_GeomFromText('POINT(1 2)')"], 'string', ['POINT(1 2)']],
    ]);
  });
});

describe.each(ENGINES)('%s', (engine) => {
  const isPostgres = engine === 'PostgreSQL';

  test('gives columns by name, by index, inside JSON and as raw bytes', async () => {
    const [bytes, literal] = isPostgres ? ['bytea', "'\\xff00'"] : ['blob', "x'ff00'"];
    const db = await servers[engine].database(`CREATE TABLE Odd(id int, full_name text, doc json, raw ${bytes});
      INSERT INTO Odd VALUES (1, 'é', '{"a":\n{"b": "ü"}}', ${literal})`);
    const props = [
      { name: 'byName', column: 'FullName' },
      { name: 'byIndex', index: 1 },
      { name: 'inner', column: 'doc.a.b' },
      { name: 'raw', column: 'raw', transform: ['toBase64'] },
    ];
    const { stored, message } = await loadSources([asTag(db.source({ table: 'ODD' }), 't', { props })]);
    expect([message, stored]).toEqual([undefined, { 't 1': { byName: 'é', byIndex: 'é', inner: 'ü', raw: '/wA=' } }]);
  });

  test("keeps a query's order, so that its last row wins", async () => {
    const db = await servers[engine].database(`${PAIR}; INSERT INTO a VALUES (1, 'first'), (2, 'second')`);
    const source = asTag(db.source({ query: 'SELECT 7 AS id, note FROM a ORDER BY a.id DESC' }));
    expect((await loadSources([source])).stored).toEqual({ 't 7': { note: 'first' } });
  });

  test('rejects a date that the graph cannot hold alone, and repairs it from the fail data', async () => {
    const bad = isPostgres ? 'infinity' : '0000-00-00';
    const db = await servers[engine].database(`CREATE TABLE t(id int PRIMARY KEY, day date);
      INSERT INTO t VALUES (1, '2024-01-01'), (2, '${bad}')`);
    const job = await feed({ sources: [asTag(db.source({ table: 't' }))] }, 'CREATE TAG t(day date)');
    const { out, reasons, keys } = await job.run();
    expect([keys, reasons]).toEqual([['t 1'], containing(bad)]);
    const repair = join(out, 'fail');
    const file = join(repair, `source-1/127.0.0.1_${servers[engine].port}/${db.name}/t.jsonl`);
    expect(readFileSync(file, 'utf8')).toBe(`{"id":2,"day":"${bad}"}\n`);
    writeFileSync(file, '{"id":2,"day":"2024-02-02"}\n');
    expect((await job.run({ repair })).stored['t 2']).toEqual({ day: '2024-02-02' });
  });

  test('names what is wrong with a table, a column or a query, and never writes', async () => {
    const db = await servers[engine].database(`${PAIR}; INSERT INTO a VALUES (1, '')`);
    const failure = async (keys, more) => (await loadSources([asTag(db.source(keys), 't', more)])).message;
    expect(await failure({ table: 'c' })).toMatch(/there is no table "c"; this user sees .*"a", "b"/);
    expect(await failure({ table: 'a' }, { props: [{ name: 'nope' }] })).toContain(
      'no column "nope"; it has "id", "note"',
    );
    expect(await failure({ query: 'SELECT * FROM a, b' })).toMatch(/two columns named "id"|Duplicate column/);
    const asRoot = async (query) => {
      const source = db.source(
        { query, password: undefined },
        `${db.url.replace('loader', 'root')}?socket=${servers[engine].socket}`,
      );
      return (await loadSources([asTag(source)])).message;
    };
    const [setUp, write] = {
      PostgreSQL: ['CREATE SEQUENCE s', "nextval('s')"],
      MySQL: ['CREATE FUNCTION wipe() RETURNS int BEGIN DELETE FROM a; RETURN 1; END', 'wipe()'],
      MariaDB: ['CREATE SEQUENCE s', 'nextval(s)'],
    }[engine];
    await db.sql(setUp);
    expect(await asRoot(`SELECT ${write} AS id`)).toMatch(/read.only transaction/i);
    expect(await asRoot('SELECT 1 AS id) AS r; COMMIT; DELETE FROM a; SELECT * FROM (SELECT 1 AS id')).toContain(
      'the server says',
    );
    expect(await db.sql('SELECT id FROM a')).toEqual([[1]]);
  });

  test('reads every table from one snapshot, and all again after a lost connection', async () => {
    const db = await servers[engine].database(`${PAIR}; INSERT INTO a VALUES (1, 'old'); INSERT INTO b ${manyRows(3)};
      UPDATE b SET note = 'old' WHERE id = 3000`);
    const change = (note) => db.sql(`UPDATE a SET note = '${note}'; UPDATE b SET note = '${note}' WHERE id = 3000`);
    const address = await relayTo(servers[engine].port, async (piece, connection) => {
      // The second attempt has read the first table, and not yet the second.
      if (connection === 2 && piece.includes('between')) await change('too late');
      if (connection > 1 || !piece.includes('xxxxx')) return;
      await change('between');
      return 'cut';
    });
    const { stored, report } = await loadSources(
      ['a', 'b'].map((table) => asTag(db.source({ table }, db.urlAt(address)), table)),
    );
    expect([report.rows.read, stored['a 1'], stored['b 3000']]).toEqual([
      3001,
      { note: 'between' },
      { note: 'between' },
    ]);
    expect(await db.sql('SELECT note FROM a')).toEqual([['too late']]);
  });

  test('never takes a connection that breaks off for a whole table', async () => {
    const db = await servers[engine].database(`${PAIR}; INSERT INTO a ${manyRows(3)}`);
    const passed = [];
    const address = await relayTo(servers[engine].port, (piece, connection) => {
      if (piece.includes('xxxxx')) passed[connection] = (passed[connection] ?? 0) + piece.length;
      return passed[connection] > 400_000 ? 'cut' : undefined;
    });
    const { report, stored } = await loadSources([asTag(db.source({ table: 'a' }, db.urlAt(address)))]);
    expect([report.status, report.message, stored]).toEqual([
      'failed',
      expect.stringContaining('the read broke off'),
      {},
    ]);
  });

  test('checks the certificate under sslmode=require, and its advice works', async () => {
    const db = await servers[engine].database(`${PAIR}; INSERT INTO a VALUES (1, '')`);
    const { folder, port } = servers[engine];
    const outcome = async (host, parameters) => {
      const { message, report } = await loadSources([
        asTag(db.source({ table: 'a' }, `${db.urlAt(`${host}:${port}`)}?${parameters}`)),
      ]);
      return message ?? report.status;
    };
    const trusted = `sslrootcert=${folder}/cert.pem`;
    expect(await outcome('127.0.0.1', 'sslmode=require')).toMatch(/self.signed.*sslrootcert=FILE.*sslmode=no-verify/);
    expect(await outcome('127.0.0.1', 'sslmode=no-verify')).toBe('succeeded');
    expect(await outcome('127.0.0.1', trusted)).toBe('succeeded');
    expect(await outcome('localhost', trusted)).toContain('sslmode=verify-ca');
    expect(await outcome('localhost', `${trusted}&sslmode=verify-ca`)).toBe('succeeded');
  });

  test('follows an increasing number, and finds the rows that were committed late', async () => {
    const db = await servers[engine].database(`CREATE TABLE t(id bigint PRIMARY KEY, v int)`);
    const job = await feed(
      { loader: 'roll', sources: [asTag(db.source({ table: 't', increasingColumn: 'id' }))] },
      'CREATE TAG t(v int)',
    );
    const base = 2n ** 60n;
    const readAfter = async (offsets, options) => {
      if (offsets.length > 0)
        await db.sql(`INSERT INTO t VALUES ${offsets.map((offset) => `(${base + BigInt(offset)}, 0)`)}`);
      const { report, state } = await job.run(options);
      return report.message ?? (state.wasIdle ? 'idle' : report.rows.read);
    };
    expect(await readAfter([])).toBe(0);
    expect(await readAfter([1, 5000, 5002])).toBe(3);
    expect(await readAfter([])).toBe('idle');
    expect(await readAfter([5003])).toBe(1);
    expect(await readAfter([5001])).toBe(4);
    expect(await readAfter([2])).toBe(6);
    expect(await readAfter([])).toBe('idle');
    expect(await readAfter([], { parameters: { reload: 'true' } })).toBe(6);
    await db.sql('DELETE FROM t');
    expect(await readAfter([-7])).toBe(1);
  });

  test('loads the earlier rows again if a new column has values in them', async () => {
    const db = await servers[engine].database('CREATE TABLE t(id int, u int); INSERT INTO t VALUES (1, 0), (5000, 0)');
    const sources = [asTag(db.source({ table: 't', increasingColumn: 'id' }))];
    const job = await feed({ loader: 'roll', sources }, 'CREATE TAG t(u int, v int, w int)');
    expect((await job.run()).report.rows.written).toBe(2);
    await db.sql('ALTER TABLE t ADD v int');
    expect((await job.run()).report.rows.read).toBe(1);
    await db.sql('ALTER TABLE t ADD w int DEFAULT 7');
    expect((await job.run()).stored['t 1']).toEqual({ u: '0', v: null, w: '7' });
  });

  test('follows a time, through ties, NULLs and a time far ahead', async () => {
    const db = await servers[
      engine
    ].database(`CREATE TABLE t(id int PRIMARY KEY, v int, at ${isPostgres ? 'timestamptz' : 'timestamp(6) NULL'});
      INSERT INTO t VALUES (1, 0, '2020-01-01'), (2, 0, '2020-06-01 12:00:00.000001'), (3, 0, '2037-01-01')`);
    const source = asTag(db.source({ table: 't', increasingColumn: 'at', overlap: '1m' }), 't', {
      props: [{ name: 'v' }],
    });
    const job = await feed({ loader: 'roll', sources: [source] }, 'CREATE TAG t(v int)');
    const after = async (statement) => {
      await db.sql(statement);
      const { report, stored } = await job.run();
      return [
        report.rows.read,
        Object.values(stored)
          .map(({ v }) => v)
          .join(''),
      ];
    };
    expect(await after('SELECT 1')).toEqual([3, '000']);
    expect(await after('SELECT 1')).toEqual([0, '000']);
    expect(await after("UPDATE t SET v = 1, at = '2020-06-01 12:00:00.000001' WHERE id = 1")).toEqual([3, '100']);
    expect(await after("UPDATE t SET v = 2, at = '2021-01-01' WHERE id = 2")).toEqual([3, '120']);
    expect(await after('INSERT INTO t VALUES (4, 4, NULL)')).toEqual([3, '1204']);
  });
});

test('the stack reads each database on a schedule, with one secret for all its tables', async () => {
  const engines = ['PostgreSQL', 'MySQL'].map((engine) => servers[engine]);
  const fill = (at) => `${PAIR}; INSERT INTO a VALUES (${at}1, 'a'); INSERT INTO b VALUES (${at}2, 'b')`;
  const databases = await Promise.all(engines.map((server, at) => server.database(fill(at))));
  const keys = { increasingColumn: 'id', password: `\${DB_PASSWORD}` };
  const sources = ['a', 'b'].flatMap((table) => databases.map((db) => asTag(db.source({ table, ...keys }), table)));
  const config = { manager: { spaceName: 's' }, loader: 'roll', trigger: { schedule: { rate: '365 days' } }, sources };
  const { stack, sandbox, stop } = await startAws(writeConfigs({ shop: config }, scratchFolder()).imports);
  onTestFinished(stop);
  sandbox.run(space('CREATE TAG a(note string); CREATE TAG b(note string)'));
  const fields = engines.map(({ port }, at) => [
    `shop/password-loader@127.0.0.1:${port}/${databases[at].name}`,
    PASSWORD,
  ]);
  stack.services.secrets.set(stack.template.output('SourceSecret'), JSON.stringify(Object.fromEntries(fields)));
  const fire = async (later) => {
    stack.fire('shop', Math.floor(stack.services.clock.now() / 1000) * 1000 + later);
    const { report } = await stack.nextJob('shop');
    return report.message ?? report.rows.written;
  };
  expect(await fire(0)).toBe(4);
  await databases[1].sql("INSERT INTO b VALUES (13, 'c')");
  expect(await fire(1000)).toBe(1);
  expect(
    sandbox
      .dump()
      .s.vertices.map(({ props }) => props.note)
      .sort()
      .join(''),
  ).toBe('aabbc');
  expect(JSON.stringify(stack.logs)).not.toContain('hunter2');
});

describe.each(['PostgreSQL', 'MySQL'])('the login to %s', (engine) => {
  test('may be typed in the URL, and is in nothing that a job leaves', async () => {
    const db = await servers[engine].database('CREATE TABLE t(id int); INSERT INTO t VALUES (1)');
    const withPassword = (password) =>
      loadSources([
        asTag(db.source({ table: 't', password: undefined }, db.url.replace('@', `:${encodeURIComponent(password)}@`))),
      ]);
    const [right, wrong, none] = [await withPassword(PASSWORD), await withPassword('hunter2'), await withPassword('')];
    expect([right.report.status, wrong.message, none.message]).toEqual(
      containing('succeeded', 'check the user and the password', 'give the password'),
    );
    expect(everythingIn(right.out, wrong.out)).not.toContain('hunter2');
  });
});

describe('PostgreSQL alone', () => {
  test('mirrors a table in a swap, and does nothing while it is unchanged', async () => {
    const db = await servers.PostgreSQL.database(
      'CREATE TABLE t(id int PRIMARY KEY, v int); INSERT INTO t VALUES (1, 1), (2, 2), (3, 3)',
    );
    const job = await feed({ loader: 'swap', sources: [asTag(db.source({ table: 't' }))] }, 'CREATE TAG t(v int)');
    expect((await job.run()).keys).toHaveLength(3);
    expect((await job.run()).state.wasIdle).toBe(true);
    await db.sql('DELETE FROM t WHERE id = 2');
    expect((await job.run()).keys).toEqual(['t 1', 't 3']);
  });

  test('waits for a table that is being truncated and filled, and does not take it for empty', async () => {
    const db = await servers.PostgreSQL.database('CREATE TABLE t(id int); INSERT INTO t VALUES (1)');
    const writer = await db.open();
    await writer('BEGIN; TRUNCATE t; INSERT INTO t VALUES (2)');
    const job = loadSources([asTag(db.source({ query: 'SELECT id FROM t' }))]);
    while ((await db.sql('SELECT FROM pg_locks WHERE NOT granted')).length === 0) await sleep(20);
    await writer('COMMIT');
    expect((await job).stored).toEqual({ 't 2': {} });
  });

  test('needs rights to the mapped columns only, and refuses a table whose rows a policy hides', async () => {
    const db =
      await servers.PostgreSQL.database(`CREATE TABLE t(id int, salary int PRIMARY KEY); INSERT INTO t VALUES (1, 1), (2, 2);
      REVOKE SELECT ON t FROM loader; GRANT SELECT (id) ON t TO loader`);
    const loaded = (keys) => loadSources([asTag(db.source(keys))]);
    expect((await loaded({ table: 'public.t' })).stored).toEqual({ 't 1': {}, 't 2': {} });
    await db.sql('ALTER TABLE t ENABLE ROW LEVEL SECURITY; CREATE POLICY own ON t USING (id = 1)');
    expect((await loaded({ table: 't' })).message).toContain('row-level security');
    expect((await loaded({ query: 'SELECT id FROM t' })).stored).toEqual({ 't 1': {} });
  });

  test('fails on an error after the first rows, and gives up a read when time is up', async () => {
    const db = await servers.PostgreSQL.database();
    const failing = await loadSources([
      asTag(db.source({ query: 'SELECT 9 / (50000 - i) AS id FROM generate_series(1, 60000) i' })),
    ]);
    expect([failing.message, failing.stored]).toEqual([expect.stringContaining('division by zero'), {}]);
    const slow = await loadSources([asTag(db.source({ query: 'SELECT 1 AS id FROM pg_sleep(600)' }))], {
      timeIsUp: () => true,
    });
    expect(slow.message).toContain('took longer than one task may');
    const sleepers = () => db.sql("SELECT FROM pg_stat_activity WHERE wait_event = 'PgSleep'");
    await expect.poll(sleepers, { timeout: 30_000 }).toEqual([]);
  });
});

test('a MyISAM table is loaded with a warning that it has no snapshot', async () => {
  const db = await servers.MySQL.database('CREATE TABLE t(id int) ENGINE = MyISAM; INSERT INTO t VALUES (1)');
  const { report } = await loadSources([asTag(db.source({ table: 't' }))]);
  expect([report.rows.written, report.warnings]).toEqual([1, containing('MyISAM, has no snapshots')]);
});

test('text ids are taken as they are, however much they look like numbers', async () => {
  const ids = ['1', '1.0', ' 1', 'NULL', '1E+15'];
  const db = await servers.PostgreSQL.database(
    `CREATE TABLE t(id text); INSERT INTO t VALUES ${ids.map((id) => `('${id}')`)}`,
  );
  const { stored } = await loadSources([asTag(db.source({ table: 't' }))]);
  expect(Object.keys(stored).sort()).toEqual(ids.map((id) => `t ${id}`).sort());
});

test('a property may have another type than its column, and no text beside it changes a number', async () => {
  const db = await servers.MySQL.database(`CREATE SCHEMA far;
    CREATE TABLE far.t(id int, price decimal(9,3), count decimal(9,3), typed text, day date, spot point SRID 4326 NOT NULL);
    INSERT INTO far.t VALUES (1, 1.25, 25, '3,14', '0000-00-00', ST_GeomFromText('POINT(60 10)', 4326))`);
  const props = [
    { name: 'price', type: 'double', decimal: ',' },
    { name: 'typed', type: 'double', decimal: ',' },
    { name: 'count', type: 'int' },
    { name: 'day', nullValue: '0000-00-00' },
    { name: 'spot', type: 'geography' },
  ];
  const { stored, message, reasons } = await loadSources([
    asTag(db.source({ table: 't' }, `${db.url}?schema=far`), 't', { props }),
  ]);
  expect([message, reasons]).toEqual([undefined, []]);
  expect(stored['t 1']).toEqual({ price: 1.25, typed: 3.14, count: '25', day: null, spot: 'POINT(10 60)' });
});

test('a client certificate logs in, and its key is a secret', async () => {
  const { admin, folder } = servers.MySQL;
  const db = await servers.MySQL.database('CREATE TABLE t(id int); INSERT INTO t VALUES (1)');
  await admin.query(`CREATE USER certified REQUIRE X509; GRANT SELECT ON ${db.name}.* TO certified`);
  const url = `${db.url.replace('loader', 'certified')}?ssl-ca=${folder}/cert.pem`;
  const loaded = (more) => loadSources([asTag(db.source({ table: 't', password: undefined }, url + more))]);
  expect((await loaded('')).message).toContain('Access denied');
  const { stored, out } = await loaded(`&ssl-cert=${folder}/cert.pem&ssl-key=${folder}/key.pem`);
  expect(stored).toEqual({ 't 1': {} });
  expect(everythingIn(out)).not.toContain('PRIVATE KEY');
});

describe('init', () => {
  const HARBOUR = `
    CREATE TABLE port(id int PRIMARY KEY, code varchar(9) UNIQUE);
    CREATE TABLE ship(id int PRIMARY KEY, tender_of int, home varchar(9),
      FOREIGN KEY (tender_of) REFERENCES ship(id), FOREIGN KEY (home) REFERENCES port(code));
    CREATE TABLE berth(port_id int, number int, PRIMARY KEY (port_id, number), FOREIGN KEY (port_id) REFERENCES port(id));
    CREATE TABLE crane(tag int NOT NULL UNIQUE, berth_number int, berth_port int,
      FOREIGN KEY (berth_port, berth_number) REFERENCES berth(port_id, number));
    CREATE TABLE serves(ship_id int, port_code varchar(9), fee decimal(5,2), PRIMARY KEY (ship_id, port_code),
      FOREIGN KEY (port_code) REFERENCES port(code), FOREIGN KEY (ship_id) REFERENCES ship(id));
    CREATE VIEW fleet AS SELECT id FROM ship;
    INSERT INTO port VALUES (1, 'OSL'), (2, NULL);
    INSERT INTO ship VALUES (1, NULL, 'OSL'), (2, 1, NULL);
    INSERT INTO berth VALUES (1, 7);
    INSERT INTO crane VALUES (5, 7, 1), (6, NULL, 1);
    INSERT INTO serves VALUES (2, 'OSL', 1.5)`;
  const ends = ({ edges }) => edges.map(({ src, dst }) => `${src} > ${dst}`).sort();

  test.each(ENGINES)('drafts a vertex for each entity and an edge for each reference of %s', async (engine) => {
    const { draft, graph, stored } = await draftAndRun((await servers[engine].database(HARBOUR)).url);
    const berth = graph.vertices.find(({ tag }) => tag === 'berth').id;
    const vertices = ['port:1', 'port:2', 'ship:1', 'ship:2', berth, 'crane:5', 'crane:6'];
    expect(graph.vertices.map(({ id }) => id).sort()).toEqual(vertices.sort());
    const edges = ['ship:2 > ship:1', 'ship:1 > port:1', `${berth} > port:1`, `crane:5 > ${berth}`, 'ship:2 > port:1'];
    expect(ends(graph)).toEqual(edges.sort());
    const served = Object.entries(stored).filter(([key]) => key.startsWith('serves'));
    expect(served.map(([, props]) => props)).toEqual([{ port_code: 'OSL', fee: '1.50' }]);
    expect(draft).toMatch(/the views, .*: fleet/);
  });

  test.each(ENGINES)('gives each row of a table with no key an id that outlasts its place, in %s', async (engine) => {
    const db = await servers[engine].database(`CREATE TABLE log(n int, note json);
      INSERT INTO log VALUES (1, '"a"'), (2, '"a"'), (2, '"A"'), (2, '"a"')`);
    const before = (await draftAndRun(db.url)).graph.vertices;
    expect(before.map(({ props }) => Object.keys(props).join())).toEqual(Array(4).fill('n,note'));
    await db.sql('DELETE FROM log WHERE n = 1');
    expect((await draftAndRun(db.url)).graph.vertices).toEqual(before.filter(({ props }) => props.n !== '1'));
  });

  test('finds the end of a reference that MySQL takes in another letter case', async () => {
    const db = await servers.MySQL.database(`CREATE TABLE land(code char(2) PRIMARY KEY);
      CREATE TABLE town(id int PRIMARY KEY, land char(2), FOREIGN KEY (land) REFERENCES land(code));
      INSERT INTO land VALUES ('NO'); INSERT INTO town VALUES (1, 'no')`);
    expect(ends((await draftAndRun(db.url)).graph)).toEqual(['town:1 > land:NO']);
  });

  test('takes partitions for one table, tells schemas apart, and leaves out what may not be read', async () => {
    const db = await servers.PostgreSQL.database(`CREATE SCHEMA old;
      CREATE TABLE "Ship ""x"""("Id" int PRIMARY KEY) PARTITION BY HASH ("Id");
      CREATE TABLE ship_0 PARTITION OF "Ship ""x""" FOR VALUES WITH (MODULUS 1, REMAINDER 0);
      CREATE TABLE trip(id int PRIMARY KEY, ship int) PARTITION BY RANGE (id);
      CREATE TABLE trip_1 PARTITION OF trip (FOREIGN KEY (ship) REFERENCES "Ship ""x""") FOR VALUES FROM (0) TO (10);
      CREATE TABLE trip_2 PARTITION OF trip DEFAULT;
      CREATE TABLE old.trip(id int PRIMARY KEY);
      CREATE TABLE wages(id int); REVOKE SELECT ON wages FROM loader;
      INSERT INTO "Ship ""x""" VALUES (1); INSERT INTO trip VALUES (1, 1), (11, 1); INSERT INTO old.trip VALUES (1)`);
    const { draft, graph } = await draftAndRun(db.url);
    const ship = graph.vertices.find(({ tag }) => tag.startsWith('Ship')).id;
    expect(graph.vertices.map(({ id }) => id).sort()).toEqual([ship, 'old_trip:1', 'public_trip:1', 'public_trip:11']);
    expect(ends(graph)).toEqual([`public_trip:1 > ${ship}`, `public_trip:11 > ${ship}`]);
    expect(draft).toContain('public.wages: this user may read none of its columns');
  });
});
