import { expect, test } from 'vitest';
import { knownKeys, parseHostKey } from '../../lib/sources/sftp/known-hosts.ts';

const KEY = 'ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIBeySPVM30mTRUsUw+k9EN9kB2zCd5yPTsLo7lPBoFlI';
/** By `ssh-keygen -l` and `ssh-keygen -H`. */
const FINGERPRINT = 'SHA256:NuZDI3ljJ/OU6xctlXS1WN7S6mMXKFofm8yJxpFXN9I';
const HASHED_NAME = '|1|uWzi4ctQmRjaqpg87nGLcg0ItUE=|GgCXqdpBqI9z04EkLsoQeIYDcCU=';

test.each([
  ['files.test', 22, true],
  ['other.test,FILES.test', 22, true],
  [HASHED_NAME, 22, true],
  ['*.test', 22, true],
  ['*.test,!files.*', 22, false],
  ['files.test.example', 22, false],
  ['[files.test]:2222', 2222, true],
  ['[*.test]:2222', 2222, true],
  ['[files.test]:2222', 22, false],
  ['[files.test]:2223', 2222, false],
  ['files.test', 2222, true],
  ['# files.test', 22, false],
  ['@cert-authority files.test', 22, false],
])('the line for %s, at port %i: %s', (hosts, port, isKnown) => {
  const keys = knownKeys(`\ufeffnot a line\r\n\r\n  ${hosts}\t${KEY} a comment\r\n`, 'files.test', port);
  expect(keys).toEqual(isKnown ? [{ type: 'ssh-ed25519', fingerprint: FINGERPRINT }] : []);
});

test.each([FINGERPRINT, `${FINGERPRINT}=`, `256 ${FINGERPRINT} root@files (ED25519)`, KEY, `files.test ${KEY}`])(
  'a key may be pinned as %s',
  (written) => expect(parseHostKey(written).fingerprint).toBe(FINGERPRINT),
);
