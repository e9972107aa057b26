import { generateKeyPairSync } from 'node:crypto';
import { once } from 'node:events';
import ssh2 from 'ssh2';
import { expect, onTestFinished, test } from 'vitest';
import { fingerprintOf } from '../../lib/sources/sftp/known-hosts.ts';
import { contents, failureOf } from './support.ts';

// What OpenSSH cannot be made to do in test/interop/: take a password, answer in part, and hang.

const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
const HOST_KEY = privateKey.export({ type: 'sec1', format: 'pem' });
const FILE = Buffer.from('0123456789');
const { EOF, OK } = ssh2.utils.sftp.STATUS_CODE;

async function startServer({ method = 'password', hangs = 0 } = {}) {
  const passwords = [];
  const server = new ssh2.Server({ hostKeys: [HOST_KEY] }, (client) => {
    client.setNoDelay(true);
    client.on('error', () => undefined);
    client.on('authentication', (login) => {
      const judge = (password) =>
        passwords.push(password) && password === 'open-sesame' ? login.accept() : login.reject();
      if (login.method !== method) login.reject([method]);
      else if (method === 'password') judge(login.password);
      else login.prompt('Password: ', ([answer]) => judge(answer));
    });
    client.on('session', (accept) =>
      accept().on('sftp', (start) => {
        const sftp = start();
        sftp.on('STAT', (id) => sftp.attrs(id, { mode: 0o100644, size: FILE.length, atime: 1, mtime: 1 }));
        sftp.on('OPEN', (id) => sftp.handle(id, Buffer.from('a')));
        sftp.on('CLOSE', (id) => sftp.status(id, OK));
        sftp.on('READ', (id, _, at) => {
          if (hangs-- > 0) return;
          if (at < FILE.length) sftp.data(id, FILE.subarray(at, at + 3));
          else sftp.status(id, EOF);
        });
      }),
    );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const hostKey = fingerprintOf(ssh2.utils.parseKey(HOST_KEY).getPublicSSH());
  const read = async (password, more) => {
    const path = `sftp://ann:${password}@127.0.0.1:${server.address().port}/a.csv`;
    return Object.values(await contents({ path, sftp: { hostKey, ...more } }));
  };
  return { read, passwords };
}

test.each(['password', 'keyboard-interactive'])('it logs in by %s, and joins short answers', async (method) => {
  const { read } = await startServer({ method });
  expect(await read('open%2Dsesame')).toEqual([String(FILE)]);
  const { name, message } = await failureOf(read('hunter2'));
  expect([name, message]).toEqual(['ConfigError', expect.stringContaining('refused the login of ann')]);
  expect(message).not.toContain('hunter2');
});

test('a server with another key gets no password', async () => {
  const { read, passwords } = await startServer();
  await expect(read('open-sesame', { hostKey: `SHA256:${'A'.repeat(43)}` })).rejects.toThrow(
    'is not the one on record',
  );
  expect(passwords).toEqual([]);
});

test('it outlasts a server that falls silent', async () => {
  const { read } = await startServer({ hangs: 1 });
  expect(await read('open-sesame', { timeout: '1s' })).toEqual([String(FILE)]);
});
