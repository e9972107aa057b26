import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import {
  appendFileSync,
  chmodSync,
  readFileSync,
  rmSync,
  symlinkSync,
  truncateSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, it, onTestFinished, vi } from 'vitest';
import { CASES, CSV, LOADED } from '../formats/small-graph.ts';
import { configOf, schemaOf } from '../formats/support.ts';
import { bytesOf, connect, contents, failureOf } from '../sources/support.ts';
import { startAws, writeConfigs } from '../support/aws.ts';
import { runCli } from '../support/cli.ts';
import { scratchFolder } from '../support/jobs.ts';
import { sandboxWith } from '../support/sandbox.ts';
import { IS_ROOT, PASSWORD, prepareServers } from './file-servers/servers.ts';
import { run } from './tools.ts';

const WRITTEN = new Date('2024-03-31T08:00:00Z');
/** More than the buffers between a server and its reader hold. */
const LARGE = randomBytes(24 << 20);
const WITH_TLS = 'ssl_enable=YES\nallow_anon_ssl=YES\nforce_anon_logins_ssl=YES\nforce_anon_data_ssl=YES';

let servers;
beforeAll(async () => {
  servers = await prepareServers();
});
afterAll(() => servers?.remove());
beforeEach(() => void vi.stubEnv('HOME', scratchFolder()).stubEnv('SSH_AUTH_SOCK', ''));
afterEach(() => void vi.unstubAllEnvs());

const ftpLogin = (user, ssl) => ({ user, password: PASSWORD, ssl: ssl && { caPath: servers.at('tls.pem'), ...ssl } });
const SERVERS = {
  OpenSSH: {
    block: 'sftp',
    start: (root) => servers.sshd(root),
    login: () => ({ user: 'ann', keyFile: servers.at('user'), hostKey: servers.publicKey('host-ed25519') }),
  },
  vsftpd: { block: 'ftp', start: (root) => servers.vsftpd(root), login: () => ftpLogin('ftp') },
  'vsftpd with TLS': {
    block: 'ftp',
    start: (root) => servers.vsftpd(root, WITH_TLS),
    login: () => ftpLogin('ftp', {}),
  },
  'vsftpd with implicit TLS': {
    block: 'ftp',
    start: (root) => servers.vsftpd(root, `${WITH_TLS}\nimplicit_ssl=YES`),
    login: () => ftpLogin('ftp', { implicit: true }),
  },
  ...(IS_ROOT && {
    'Pure-FTPd': { block: 'ftp', start: (root) => servers.pureFtpd(root), login: () => ftpLogin('ann') },
  }),
};

/** A server whose login starts in a folder with these files. */
async function serving(name, files, start = SERVERS[name].start) {
  const root = scratchFolder(files);
  chmodSync(root, 0o755);
  for (const file of Object.keys(files)) utimesSync(join(root, file), WRITTEN, WRITTEN);
  const server = await start(root);
  onTestFinished(server.stop);
  const { block, login } = SERVERS[name];
  const source = (path, more) => ({ [block]: { host: '127.0.0.1', port: server.port, ...login(), path, ...more } });
  const read = async (...args) =>
    Object.entries(await contents(source(...args))).map(([url, text]) => [url.split('/~/')[1], text]);
  return { root, server, source, read };
}

/** Reads the source's one file, and does something once its first bytes have come. */
async function readMeanwhile(source, meanwhile) {
  const connector = await connect(source);
  const pieces = [];
  for await (const piece of connector.open((await connector.list())[0])) if (pieces.push(piece) === 1) meanwhile();
  return Buffer.concat(pieces);
}

describe.each(Object.keys(SERVERS))('%s', (name) => {
  it('reads a file, a wildcard and a folder, with few logins', async () => {
    const names = ['in/-a [1] é.csv', 'in/empty.csv', 'in/part-9.csv', 'in/part-10.csv', 'in/sub dir/b.txt'];
    const files = Object.fromEntries(names.map((path) => [path, path.includes('empty') ? '' : `${path}\r\n`]));
    const { root, server, read } = await serving(name, { ...files, 'in/_temporary/c.csv': 'x', 'in/.d.csv': 'x' });
    symlinkSync('.', join(root, 'in/again'));
    symlinkSync('in/part-9.csv', join(root, 'latest.csv'));
    expect(await read('in/')).toEqual(Object.entries(files));
    expect(server.logins).toBeLessThan(names.length);
    expect(await read('*/again/part-?.csv')).toEqual([['in/again/part-9.csv', 'in/part-9.csv\r\n']]);
    expect(await read('*.csv')).toEqual([['latest.csv', 'in/part-9.csv\r\n']]);
    expect(await read('in/sub dir/b.txt')).toEqual([['in/sub dir/b.txt', 'in/sub dir/b.txt\r\n']]);
  });

  it('says what is missing or closed, and passes over nothing', async () => {
    const { root, read } = await serving(name, { 'a/open.csv': '1', 'a/closed/b.csv': '2', 'secret.csv': '3' });
    await expect(read('none.csv')).rejects.toThrow('none.csv: there is no such file');
    await expect(read('none/*.csv')).rejects.toThrow('no file matches');
    await expect(read('a')).rejects.toThrow('this is a folder; for all that is in it, end it with /');
    chmodSync(join(root, 'secret.csv'), 0);
    expect(await failureOf(read('secret.csv'))).toMatchObject({
      name: 'ConfigError',
      message: expect.stringMatching(/read.*secret.csv/),
    });
    for (const mode of [0, 0o111]) {
      chmodSync(join(root, 'a/closed'), mode);
      const { name: kind, message } = await failureOf(read('a/'));
      expect([kind, message]).toEqual(['ConfigError', expect.stringContaining('a/closed/')]);
    }
    chmodSync(join(root, 'a/closed'), 0o755);
  });

  it('goes on from where a transfer broke off', async () => {
    const { server, source } = await serving(name, { 'large.bin': LARGE });
    expect((await readMeanwhile(source('large.bin'), server.cutOff)).equals(LARGE)).toBe(true);
    expect(server.logins).toBe(2);
  });

  it('takes no file that changes for a whole one', async () => {
    const changes = [
      (path) => appendFileSync(path, 'more'),
      (path) => truncateSync(path, 100_000),
      (path) => writeFileSync(path, 'same size', { flag: 'r+' }),
      (path) => rmSync(path),
    ];
    const files = Object.fromEntries(changes.map((_, at) => [`${at}.bin`, LARGE.subarray(0, 300_000)]));
    const { root, source } = await serving(name, files);
    for (const [at, change] of changes.entries()) {
      const error = await failureOf(readMeanwhile(source(`${at}.bin`), () => change(join(root, `${at}.bin`))));
      expect([at, error.name]).toEqual([at, 'SourceChangedError']);
    }
  });
});

describe('FTP', () => {
  it('names a wrong password without showing it, and a server that needs TLS', async () => {
    const { read } = await serving('vsftpd with TLS', { 'a.csv': '1' });
    const { name, message } = await failureOf(read('a.csv', { password: 'hunter2' }));
    expect([name, message]).toEqual(['ConfigError', expect.stringMatching(/530 .*check the user and password/)]);
    expect(message).not.toContain('hunter2');
    await expect(read('a.csv', { ssl: undefined })).rejects.toThrow('needs the key ssl');
    await expect(read('a.csv', { ssl: { enable: true } })).rejects.toThrow(/is not trusted.*check ssl.caPath/);
  });

  it('never falls back from TLS', async () => {
    const { read } = await serving('vsftpd', { 'a.csv': '1' });
    await expect(read('a.csv', { ssl: { enable: true } })).rejects.toThrow('whether the server has TLS');
  });

  it('outlasts a server that falls silent', async () => {
    const { server, source } = await serving('vsftpd', { 'large.bin': LARGE });
    const bytes = await readMeanwhile(source('large.bin', { timeout: '2s' }), () => server.signal('SIGSTOP'));
    expect(bytes.equals(LARGE)).toBe(true);
  });

  it('gives no version to a file whose time the server keeps to itself', async () => {
    const { source } = await serving('vsftpd', { 'a.csv': '1' }, (root) => servers.vsftpd(root, 'cmds_denied=MDTM'));
    const connector = await connect(source('a.csv'));
    const [object] = await connector.list();
    expect([object.version, String(await bytesOf(connector, object))]).toEqual([undefined, '1']);
  });

  it.skipIf(!IS_ROOT)('refuses a listing that the server cut short', async () => {
    const files = Object.fromEntries(Array.from({ length: 9 }, (_, at) => [`${at}.csv`, '1']));
    const { read } = await serving('Pure-FTPd', files, (root) => servers.pureFtpd(root, '-L', '5:5'));
    await expect(read('*.csv')).rejects.toThrow(/did not list all of .*truncated/);
  });
});

describe('SFTP', () => {
  const A = [['a.csv', '1']];
  const fingerprint = async (key) => (await run('ssh-keygen', ['-lf', servers.at(`${key}.pub`)])).stdout.split(' ')[1];

  it("refuses an unknown host with its key's fingerprint, and each advice works", async () => {
    const { read } = await serving('OpenSSH', { 'a.csv': '1' });
    const { name, message } = await failureOf(read('a.csv', { hostKey: undefined }));
    const [, hostKey, line] = /is not known; .*`hostKey: (\S+)` under sftp, .*known_hosts: (.*)$/.exec(message);
    expect([name, hostKey]).toEqual(['ConfigError', await fingerprint('host-ed25519')]);
    expect(await read('a.csv', { hostKey })).toEqual(A);
    vi.stubEnv('HOME', scratchFolder({ '.ssh/known_hosts': `${line}\n` }));
    expect(await read('a.csv', { hostKey: undefined })).toEqual(A);
  });

  it.each(['rsa', 'ecdsa'])("finds the server's %s key, by its fingerprint or a hashed line", async (type) => {
    const { server, read } = await serving('OpenSSH', { 'a.csv': '1' });
    const line = `[127.0.0.1]:${server.port} ${servers.publicKey(`host-${type}`)}\n`;
    const knownHostsFile = join(scratchFolder({ hosts: line }), 'hosts');
    await run('ssh-keygen', ['-Hf', knownHostsFile]);
    expect(readFileSync(knownHostsFile, 'utf8')).toMatch(/^\|1\|/);
    expect(await read('a.csv', { hostKey: undefined, knownHostsFile })).toEqual(A);
    expect(server.logins).toBe(1);
    expect(await read('a.csv', { hostKey: await fingerprint(`host-${type}`) })).toEqual(A);
  });

  it('refuses another key than the one on record, and a revoked one', async () => {
    const { read } = await serving('OpenSSH', { 'a.csv': '1' });
    for (const hostKey of [servers.publicKey('stranger'), await fingerprint('stranger')]) {
      await expect(read('a.csv', { hostKey })).rejects.toThrow(/ssh-ed25519 key, .* is not the one on record/);
    }
    const knownHostsFile = join(scratchFolder({ hosts: `@revoked * ${servers.publicKey('host-ed25519')}` }), 'hosts');
    await expect(read('a.csv', { knownHostsFile })).rejects.toThrow('is revoked');
  });

  it('logs in with a locked key or an agent, and says what is wrong with a key', async () => {
    const { read } = await serving('OpenSSH', { 'a.csv': '1' });
    const keyData = readFileSync(servers.at('locked'), 'utf8').replaceAll('\n', ' \r\n ');
    expect(await read('a.csv', { keyData, passphrase: PASSWORD })).toEqual(A);
    await expect(read('a.csv', { keyData, passphrase: 'hunter2' })).rejects.toThrow('check its passphrase');
    await expect(read('a.csv', { keyFile: servers.at('user.pub') })).rejects.toThrow('give the private half');
    await expect(read('a.csv', { keyFile: servers.at('stranger') })).rejects.toThrow('check the user and the key');
    await expect(read('a.csv', { keyFile: undefined })).rejects.toThrow('give a password, keyFile or keyData');

    vi.stubEnv('SSH_AUTH_SOCK', join(scratchFolder(), 'agent'));
    const agent = spawn('ssh-agent', ['-Da', process.env.SSH_AUTH_SOCK]);
    onTestFinished(() => void agent.kill());
    await once(agent.stdout, 'data');
    await run('ssh-add', [servers.at('user')]);
    expect(await read('a.csv', { keyFile: undefined })).toEqual(A);
  });
});

describe('the built', () => {
  const SCHEMA = schemaOf('name string, age int');
  const FILES = { 'p.csv': CSV, 'p.parquet': CASES.find(([name]) => name === 'p.parquet')[1] };
  const graphOf = (sandbox) => Object.fromEntries(sandbox.dump().s.vertices.map(({ id, props }) => [id, props]));
  const sources = async () => [
    (await serving('OpenSSH', FILES)).source('p.*'),
    (await serving('vsftpd with TLS', FILES)).source('p.*'),
  ];

  it('command loads from both', async () => {
    const sandbox = await sandboxWith(SCHEMA);
    const cwd = scratchFolder({ 'import.yaml': configOf(...(await sources())) });
    const flags = ['--config', 'import.yaml', '--address', sandbox.address, '--json'];
    const { stdout, stderr } = await runCli(['run', ...flags], { cwd, env: { NEBULA_PASSWORD: 'nebula' } });
    expect(JSON.parse(stdout).files.map(({ rows }) => rows.read)).toEqual([3, 3, 3, 3]);
    expect(graphOf(sandbox)).toEqual(LOADED);
    expect(stdout + stderr).not.toContain(PASSWORD);
  });

  it('stack loads from both, with the credentials in its secret', async () => {
    const config = { ...configOf(...(await sources())), trigger: { schedule: { rate: '365 days' } } };
    const { stack, sandbox, stop } = await startAws(writeConfigs({ files: config }, scratchFolder()).imports);
    onTestFinished(stop);
    sandbox.run(SCHEMA);
    const fields = {
      'files/source-1-keyData': readFileSync(servers.at('user'), 'utf8'),
      'files/source-2-password': PASSWORD,
    };
    stack.services.secrets.set(stack.template.output('SourceSecret'), JSON.stringify(fields));
    stack.fire('files', Math.floor(stack.services.clock.now() / 1000) * 1000);
    const { report } = await stack.nextJob('files');
    expect([report.message, report.rows.read]).toEqual([undefined, 12]);
    expect(graphOf(sandbox)).toEqual(LOADED);
  });
});
