import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, chownSync, existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { machine, tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import mysql from 'mysql2/promise';
import pg from 'pg';
import { onTestFinished } from 'vitest';
import { condaTools, debianFiles, run } from '../tools.ts';

// Real servers on loopback, each with its own folder. `loader` may only read, and `root` may do anything.

/** It has every character that a URL must encode. */
export const PASSWORD = 'hunter2 @/#?%é';
/** PostgreSQL refuses to run as root. */
const NOBODY = process.getuid() === 0 ? { uid: 65534, gid: 65534 } : undefined;

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

/** A folder with a certificate for 127.0.0.1 alone. */
async function serverFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'graphdrop-database-'));
  const request = `req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=test -addext subjectAltName=IP:127.0.0.1
    -out cert.pem -keyout key.pem`;
  await run('openssl', request.split(/\s+/), { cwd: folder });
  chmodSync(join(folder, 'key.pem'), 0o600);
  return folder;
}

/** `logIn` gives a connection with `query` and `end`, to a database or else to the server. */
async function serve({ child, folder, port, engine, logIn, prepare, signal }) {
  let log = '';
  child.stderr.on('data', (text) => (log = (log + text).slice(-4000)));
  const closed = once(child, 'close');
  let admin;
  for (const deadline = Date.now() + 120_000; !admin; await sleep(100)) {
    if (child.exitCode !== null || Date.now() > deadline) throw new Error(`the server did not start: ${log}`);
    admin = await logIn().catch(() => undefined);
  }
  let databases = 0;
  return {
    engine,
    folder,
    port,
    admin,
    /** A new database that these statements fill. */
    async database(statements = 'SELECT 1') {
      const name = `d${++databases}`;
      await admin.query(`CREATE DATABASE ${name}`);
      const open = async () => {
        const connection = await logIn(name);
        onTestFinished(() => connection.end());
        return connection.query;
      };
      const sql = await open();
      await sql(prepare);
      await sql(statements);
      const urlAt = (address) => `${engine}://loader@${address}/${name}`;
      const url = urlAt(`127.0.0.1:${port}`);
      return {
        name,
        url,
        urlAt,
        sql,
        open,
        source: (keys, path = url) => ({ path, [engine]: { password: PASSWORD, ...keys } }),
      };
    },
    async stop() {
      await admin.end();
      child.kill(signal);
      await closed;
      rmSync(folder, { recursive: true });
    },
  };
}

export async function startPostgres() {
  const debian = '/usr/lib/postgresql';
  const versions = existsSync(debian) ? readdirSync(debian).map((version) => join(debian, version, 'bin')) : [];
  const bin = versions.findLast((each) => existsSync(join(each, 'initdb'))) ?? (await condaTools('postgresql', '*'));
  const [folder, port] = [await serverFolder(), await freePort()];
  if (NOBODY) for (const name of ['.', 'key.pem']) chownSync(join(folder, name), NOBODY.uid, NOBODY.gid);
  const options = { cwd: folder, ...NOBODY };
  await run(join(bin, 'initdb'), ['-D', 'data', '-U', 'root', '-E', 'UTF8', '--locale=C', '--no-sync'], options);
  writeFileSync(
    join(folder, 'data/pg_hba.conf'),
    'local all all trust\nhost all root all trust\nhost all all all scram-sha-256',
  );
  // No setting of the server's may change a value.
  const settings = `port=${port} listen_addresses=127.0.0.1 unix_socket_directories=${folder} fsync=off jit=off
    ssl=on ssl_cert_file=../cert.pem ssl_key_file=../key.pem
    timezone=Europe/Amsterdam datestyle=German extra_float_digits=-3 bytea_output=escape`;
  const flags = settings.split(/\s+/).map((setting) => `--${setting}`);
  const child = spawn(join(bin, 'postgres'), ['-D', 'data', ...flags], {
    ...options,
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  const logIn = async (database = 'postgres') => {
    const client = new pg.Client({ host: '127.0.0.1', port, user: 'root', database, ssl: false });
    await client.connect();
    return { query: async (text) => (await client.query({ text, rowMode: 'array' })).rows, end: () => client.end() };
  };
  const prepare = `ALTER DEFAULT PRIVILEGES GRANT SELECT ON TABLES TO loader;
    ALTER DEFAULT PRIVILEGES GRANT USAGE ON SCHEMAS TO loader`;
  const server = await serve({ child, folder, port, engine: 'postgres', logIn, prepare, signal: 'SIGQUIT' });
  await server.admin.query(`CREATE USER loader PASSWORD '${PASSWORD}'`);
  return { ...server, bin, socket: folder };
}

async function startMysqld(program, ownFlags, { initializes, env }) {
  const [folder, port] = [await serverFolder(), await freePort()];
  const [data, socket] = [join(folder, 'data'), join(folder, 'socket')];
  mkdirSync(data);
  const common = ['--no-defaults', `--datadir=${data}`, '--innodb-flush-log-at-trx-commit=0', ...ownFlags];
  if (NOBODY) common.push('--user=root');
  if (initializes) await run(program, [...common, '--initialize-insecure']);
  const settings = `port=${port} bind-address=127.0.0.1 socket=${socket} ssl-cert=${folder}/cert.pem ssl-key=${folder}/key.pem
    ssl-ca=${folder}/cert.pem skip-log-bin performance-schema=off default-time-zone=+05:30 transaction-isolation=READ-COMMITTED character-set-server=utf8mb4`;
  const flags = settings.split(/\s+/).map((setting) => `--${setting}`);
  const child = spawn(program, [...common, ...flags], {
    env: { ...process.env, ...env },
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  const logIn = async (database) => {
    const client = await mysql.createConnection({
      socketPath: socket,
      user: 'root',
      database,
      multipleStatements: true,
    });
    return { query: async (sql) => (await client.query({ sql, rowsAsArray: true }))[0], end: () => client.end() };
  };
  const prepare = "SET sql_mode = ''";
  return { ...(await serve({ child, folder, port, engine: 'mysql', logIn, prepare, signal: 'SIGKILL' })), socket };
}

export async function startMysql() {
  const program = join(await condaTools('mysql-server', '9'), 'mysqld');
  const server = await startMysqld(program, ['--mysqlx=off', '--innodb-doublewrite=off'], { initializes: true });
  await server.admin.query(`CREATE USER loader IDENTIFIED BY '${PASSWORD}'; GRANT SELECT ON *.* TO loader`);
  return server;
}

/** It takes any password, as its package alone cannot make the tables of users. */
export async function startMariadb() {
  const root = await debianFiles('mariadb-server-core');
  const flags = [`--basedir=${root}/usr`, '--skip-grant-tables', '--innodb-log-file-size=8M'];
  const env = { LD_LIBRARY_PATH: `${root}/usr/lib/${machine()}-linux-gnu` };
  return startMysqld(join(root, 'usr/sbin/mariadbd'), flags, { env });
}

/** The address of a relay to a server. `onReply` sees each piece of a reply first, and may hold it up or return 'cut'. */
export async function relayTo(port, onReply) {
  let connections = 0;
  const relay = createServer(async (client) => {
    const [server, connection] = [connect(port, '127.0.0.1'), ++connections];
    for (const end of [client, server]) end.on('error', () => end.destroy());
    client.pipe(server);
    client.on('close', () => server.destroy());
    try {
      for await (const piece of server) {
        if ((await onReply(piece, connection)) === 'cut') break;
        if (!client.write(piece)) await once(client, 'drain');
      }
    } catch {
      // The client has left.
    }
    client.end();
  }).listen(0, '127.0.0.1');
  onTestFinished(() => void relay.close());
  await once(relay, 'listening');
  return `127.0.0.1:${relay.address().port}`;
}
