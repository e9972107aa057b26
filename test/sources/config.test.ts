import { X509Certificate } from 'node:crypto';
import { join } from 'node:path';
import { rootCertificates } from 'node:tls';
import { describe, expect, it } from 'vitest';
import { problemsOf } from '../config/support.ts';
import { scratchFolder } from '../support/jobs.ts';
import { configOf } from './support.ts';

const URL = 'https://files.example/a.csv';
const kafka = (more) => ({ kafka: { brokers: 'k.example', topic: 't', ...more } });

describe("a source's credentials", () => {
  it.each([
    [{ path: 'https://ann:hunter2@files.example/a.csv?sig=hunter2#hunter2' }, URL, ['query', 'login']],
    [{ path: URL, http: { token: 'hunter2', headers: ['Cookie: hunter2'] } }, URL, ['header-cookie', 'token']],
    [
      { path: 'S3A://b/k', s3: { accessKeyID: 'hunter2', accessKeySecret: 'hunter2', token: 'hunter2' } },
      's3://b/k',
      ['accessKeyID', 'accessKeySecret', 'token'],
    ],
    [{ gcs: { bucket: 'b', key: 'k', credentialsJSON: 'hunter2' } }, 'gs://b/k', ['credentials']],
    [{ gsheet: { id: 'book', apiKey: 'hunter2' } }, 'gsheet://book', ['apiKey']],
    [kafka({ sasl: { user: 'hunter2', password: 'hunter2' } }), 'kafka://t', ['user', 'password']],
    [{ path: 'FTPS://ann@corp:hunter2@Files.example:21/~/a%20b' }, 'ftps://files.example/~/a b', ['password']],
    [{ ftp: { host: '::1', port: 2121, password: 'hunter2', path: './in/' } }, 'ftp://[::1]:2121/~/in/', ['password']],
    [
      { sftp: { host: 'h', port: 22, user: 'ann', keyData: 'hunter2', passphrase: 'hunter2', path: '/in//*.csv' } },
      'sftp://h/in/*.csv',
      ['keyData', 'passphrase'],
    ],
    [{ hdfs: { address: 'a:8020,b:8020', path: '/in/', token: 'hunter2' } }, 'hdfs://a:8020/in/', ['token']],
  ])('stay out of the import: %j', (keys, path, names) => {
    const loaded = configOf(keys);
    expect(loaded.import.sources[0].path).toBe(path);
    expect(Object.keys(loaded.secrets)).toEqual(names.map((name) => `source-1-${name}`));
    expect(JSON.stringify([loaded.import, loaded.warnings])).not.toContain('hunter2');
  });

  it('stay out of it when a certificate shares its file with its key', () => {
    const cert = new X509Certificate(rootCertificates[0]).toString();
    const both = join(
      scratchFolder({ both: `-----BEGIN PRIVATE KEY-----\nhunter2\n-----END PRIVATE KEY-----\n${cert}` }),
      'both',
    );
    expect(configOf(kafka({ ssl: { certPath: both, keyPath: both } })).import.sources[0].remote.tls).toEqual({
      cert,
      key: 'source-1-key',
      insecureSkipVerify: false,
    });
  });
});

describe('a source', () => {
  it.each([
    [{ path: 'https://ann:hunter2/x@files.example/a' }, 'not a valid URL'],
    [{ path: 'https://{zone}.example/a?hunter2' }, 'not a valid URL'],
    [{ path: 's3://id:hunter2@b/k' }, 'credentials go under s3'],
    [{ path: 's3://b/k?X-Amz-Signature=hunter2' }, 'a signed URL must start with https://'],
    [{ path: 'smb://ann:hunter2@files.example/a' }, 'graphdrop does not read smb sources'],
    [{ path: 'ftp://ann:hunter2/x@files.example/a' }, 'not a valid URL'],
    [{ path: 'ftp://files.example/a%0D%0ADELE%20hunter2' }, 'holds a line break'],
    [{ path: 'ftps://files.example/a', ftp: { ssl: { enable: false } } }, 'the URL asks for TLS'],
    [{ path: 'ftp://ann:hunter2@files.example/a', ftp: { password: 'hunter2' } }, 'the URL gives the password'],
    [{ ftp: { host: 'files.example', path: 'a', tls: { enable: true } } }, 'write ssl: { enable: true } in its place'],
    [{ ftp: { host: 'files.example' } }, 'ftp has no path'],
    [{ sftp: { password: 'hunter2' } }, 'sftp needs a host'],
    [{ path: 'sftp://files.example/a' }, 'sftp has no user'],
    [{ path: 'sftp://ann@files.example/a', sftp: { hostKey: 'MD5:aa:bb' } }, 'a fingerprint that starts with SHA256:'],
    [{ path: 'sftp://ann@files.example/a', sftp: { keyFile: 'BEGIN\nhunter2' } }, 'cannot be read'],
    [{ hdfs: { path: '/a' } }, 'hdfs needs an address'],
    [{ hdfs: { address: 'nn:8020', path: 'a' } }, 'hdfs needs a path from its root'],
    [
      { hdfs: { address: 'nn', path: '/a', servicePrincipalName: 'nn/h', password: 'hunter2' } },
      'cannot log in to Kerberos',
    ],
    [{ path: 'a.csv', s3: { bucket: 'b', key: 'k' } }, 'both a local path and s3'],
    [{ http: { token: 'hunter2' } }, 'has no path'],
    [{ path: URL, http: { token: 'hunter2\nX: y' } }, 'token must be one word'],
    [{ path: URL, http: { headers: ['hunter2'] } }, 'must be "Name: value"'],
    [{ path: URL, http: { headers: ['Range: bytes=0-9'] } }, 'graphdrop sets the range header'],
    [{ path: URL, http: { token: 'hunter2', headers: ['Authorization: hunter2'] } }, 'give only one of'],
    [{ path: URL, http: { tokn: 'hunter2' } }, 'did you mean "token"'],
    [{ s3: { bucket: 'b' } }, 's3 has no key'],
    [{ s3: { bucket: 'b', key: 'k', accessKeySecret: 'hunter2' } }, 'go together'],
    [{ s3: { bucket: 'b', key: 'k', endpoint: 'https://a:hunter2@s.example' } }, 'with no credentials'],
    [{ oss: { bucket: 'b', key: 'k' } }, 'needs its endpoint'],
    [{ gcs: { bucket: 'b', key: 'k', credentialsFile: '{"private_key": "hunter2"}' } }, 'cannot be read'],
    [{ gsheet: { sheet: 'a' } }, 'name the spreadsheet once'],
    [kafka({ startTime: '2024-03-31T08:00:00' }), 'a time with its zone'],
    [kafka({ startTime: '2024-02-30' }), 'a time with its zone'],
    [kafka({ topic: 'a,b' }), 'the name of one topic'],
    [{ path: '{date}/{minute}' }, '{minute} tells no time without {hour}'],
    [{ path: `${URL}?key=hunter2&h={hour}` }, '{hour} tells no time without {date}'],
    [{ path: '{date}/{timestamp}' }, '{timestamp} is a whole time'],
    [{ path: '{date}', macros: { Date: ['a'] } }, 'is built in'],
    [{ path: 'a', macros: { zone: ['a'] } }, 'is not in the path'],
    [{ path: '{zone}', macros: { zone: [] } }, 'has no values'],
    [{ path: '{zone}', macros: { zone: ['..'] } }, 'part of one name'],
    [{ path: '{zone}', macros: { zone: ['a'], ZONE: ['b'] } }, 'have one name'],
  ])('%j is refused: %s', (keys, expected) => {
    const problems = problemsOf(() => configOf(keys));
    expect(problems).toEqual([expect.stringContaining(expected)]);
    expect(problems[0]).not.toContain('hunter2');
  });

  it('is warned of braces that name no macro', () => {
    expect(configOf({ path: '{dat}/a.csv' }).warnings).toEqual([expect.stringContaining('{dat} is no macro')]);
  });

  it("takes OSS's region from its endpoint, and offers it no AWS credentials", () => {
    const oss = { endpoint: 'oss-cn-hangzhou.aliyuncs.com', bucket: 'b', key: 'k' };
    expect(configOf({ oss }).import.sources[0].remote).toMatchObject({
      endpoint: 'https://oss-cn-hangzhou.aliyuncs.com',
      region: 'cn-hangzhou',
      pathStyle: false,
      anonymous: true,
    });
  });

  it("takes a link that exports a sheet for a download, and the editor's for a sheet", () => {
    const kindOf = (end) =>
      configOf({ path: `https://docs.google.com/spreadsheets/d/${end}` }).import.sources[0].remote.kind;
    expect(['id1/export?format=csv', 'e/id1/pub?output=csv', 'id1/edit'].map(kindOf)).toEqual([
      'http',
      'http',
      'gsheet',
    ]);
  });
});
