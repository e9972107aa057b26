import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, chownSync, cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { debianFiles, run } from '../tools.ts';

export const IS_ROOT = process.getuid() === 0;
export const PASSWORD = 'open-sesame';
/** Root would be let into every file. */
const OWNER = IS_ROOT ? { uid: 65534, gid: 65534 } : { uid: process.getuid(), gid: process.getgid() };

/**
 * Listens on loopback and, as inetd does, gives each connection to a process of its own. So a test can count the
 * logins, and cut them off.
 */
async function inetd(start) {
  const sessions = new Set();
  const server = createServer({ pauseOnConnect: true }, (socket) => {
    const child = start(socket.on('error', () => undefined));
    const session = { socket, child };
    sessions.add(session);
    served.logins++;
    child.on('exit', () => sessions.delete(session));
  });
  const served = {
    logins: 0,
    signal(name) {
      for (const { child } of sessions) process.kill(-child.pid, name);
    },
    cutOff() {
      for (const { socket } of sessions) socket.destroy();
      served.signal('SIGKILL');
    },
    stop() {
      server.close();
      served.cutOff();
    },
  };
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return Object.assign(served, { port: server.address().port });
}

function handOver(socket, command, args, options) {
  const child = spawn(command, args, { ...options, detached: true, stdio: [socket, socket, 'ignore'] });
  socket.destroy();
  return child;
}

/** OpenSSH, vsftpd and Pure-FTPd from Debian, with keys and certificates in a new folder. */
export async function prepareServers() {
  const home = mkdtempSync(join(tmpdir(), 'graphdrop-servers-'));
  const at = (name) => join(home, name);
  for (const name of ['openssh-server', 'vsftpd', 'pure-ftpd', 'libnss-wrapper']) {
    const unpacked = await debianFiles(name);
    // The checkout may be closed to the user whom the servers run as.
    for (const file of readdirSync(unpacked, { recursive: true })) {
      const [, kept] = /\/(sshd|vsftpd|pure-ftpd|pure-pw|lib[^/]*\.so(?:\.\d+)?)$/.exec(file) ?? [];
      if (kept && /bin\/|lib\/[^/]+-gnu\//.test(file)) cpSync(join(unpacked, file), at(kept), { dereference: true });
    }
  }
  // The servers look up their users in files of their own, so the machine needs no account for them.
  const accounts = ['ann', 'ftp'].map((name) => `${name}:x:${OWNER.uid}:${OWNER.gid}::${home}:/bin/sh\n`);
  writeFileSync(at('passwd'), accounts.join(''));
  writeFileSync(at('group'), `files:x:${OWNER.gid}:\n`);
  const env = {
    LD_LIBRARY_PATH: home,
    LD_PRELOAD: at('libnss_wrapper.so'),
    NSS_WRAPPER_PASSWD: at('passwd'),
    NSS_WRAPPER_GROUP: at('group'),
  };
  const keygen = (name, type, passphrase = '') => run('ssh-keygen', ['-qt', type, '-N', passphrase, '-f', at(name)]);
  await Promise.all([
    ...['ed25519', 'ecdsa', 'rsa'].map((type) => keygen(`host-${type}`, type)),
    keygen('user', 'ed25519'),
    keygen('locked', 'ecdsa', PASSWORD),
    keygen('stranger', 'ed25519'),
    run(
      'openssl',
      'req -x509 -newkey rsa:2048 -nodes -subj /CN=files -addext subjectAltName=IP:127.0.0.1 -keyout tls.key -out tls.pem'.split(
        ' ',
      ),
      { cwd: home },
    ),
  ]);
  writeFileSync(at('passwords'), `${PASSWORD}\n`);
  chmodSync(home, 0o755);
  if (IS_ROOT) await run('chown', ['-R', String(OWNER.uid), home]);
  let configs = 0;
  const configOf = (text) => {
    const path = at(`${++configs}.conf`);
    writeFileSync(path, text.replace(/^\s+/gm, ''));
    return path;
  };

  return {
    at,
    publicKey: (name) => readFileSync(at(`${name}.pub`), 'utf8').trim(),
    remove: () => rmSync(home, { recursive: true, force: true }),
    /** Its one user is `ann`. */
    sshd(root) {
      const config = configOf(`
        ${['ed25519', 'ecdsa', 'rsa'].map((type) => `HostKey ${at(`host-${type}`)}`).join('\n')}
        AuthorizedKeysFile ${at('user.pub')} ${at('locked.pub')}
        StrictModes no
        PasswordAuthentication no
        KbdInteractiveAuthentication no
        Subsystem sftp internal-sftp -R -d ${root}
      `);
      return inetd((socket) => {
        const options = { ...OWNER, env, detached: true, stdio: ['pipe', 'pipe', 'ignore'] };
        const child = spawn(at('sshd'), ['-i', '-e', '-f', config], options);
        socket.setNoDelay().pipe(child.stdin.on('error', () => undefined));
        child.stdout.pipe(socket.on('close', () => child.stdout.destroy()));
        return child;
      });
    },
    /** Its one user is `ftp`. */
    vsftpd(root, more = '') {
      const config = configOf(`
        listen=NO
        run_as_launching_user=YES
        seccomp_sandbox=NO
        nopriv_user=ftp
        anonymous_enable=YES
        anon_root=${root}
        anon_world_readable_only=NO
        secure_email_list_enable=YES
        email_password_file=${at('passwords')}
        delay_failed_login=0
        rsa_cert_file=${at('tls.pem')}
        rsa_private_key_file=${at('tls.key')}
        ${more}
      `);
      if (IS_ROOT) chownSync(config, OWNER.uid, OWNER.gid);
      return inetd((socket) => handOver(socket, at('vsftpd'), [config], { ...OWNER, env }));
    },
    /** Only root can run it. Its one user is `ann`. */
    async pureFtpd(root, ...flags) {
      const [users, database] = [configOf(''), at(`${configs}.pdb`)];
      const { stdout: hash } = await run('openssl', ['passwd', '-6', PASSWORD]);
      writeFileSync(users, `ann:${hash.trim()}:${OWNER.uid}:${OWNER.gid}::${root}/./::::::::::::\n`);
      await run(at('pure-pw'), ['mkdb', database, '-f', users], { env });
      const args = ['-H', '-E', '-f', 'none', '-l', `puredb:${database}`, ...flags];
      return inetd((socket) => handOver(socket, at('pure-ftpd'), args, { env }));
    },
  };
}
