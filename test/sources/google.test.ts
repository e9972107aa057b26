import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest';
import { authorizer } from '../../lib/sources/shared/google-login.ts';
import { scratchFolder } from '../support/jobs.ts';
import { API_KEY, shownAs, startGoogle, TOKEN } from './google-server.ts';
import { bytesOf, connect, contents, failureOf, serve } from './support.ts';

// The library is kept from this machine's own logins, and what it would send to Google ends at a proxy on loopback.
beforeEach(async () => {
  const { url } = await serve((_, response) => response.writeHead(403).end());
  const variables = { GOOGLE_APPLICATION_CREDENTIALS: '', CLOUDSDK_CONFIG: scratchFolder(), HTTPS_PROXY: url };
  const detection = { METADATA_SERVER_DETECTION: 'none', GCE_METADATA_IP: '', NO_PROXY: '127.0.0.1' };
  for (const [name, value] of Object.entries({ ...variables, ...detection })) vi.stubEnv(name, value);
});
afterEach(() => void vi.unstubAllEnvs());

describe('Google Cloud Storage', () => {
  const at = (google, key, login = { token: TOKEN }) => ({
    path: `gs://lake/${key}`,
    gcs: { endpoint: google.url, ...login },
  });

  it('follows pages, empty ones too, and reads keys that need encoding', async () => {
    const google = await startGoogle();
    for (const key of ['in/a b+c%.csv', 'in/b.csv', 'in/c.txt', 'in/d/e.csv', 'in/é#.csv']) google.put(key, key);
    expect(await contents(at(google, 'in/*.csv'))).toEqual({
      'gs://lake/in/a b+c%.csv': 'in/a b+c%.csv',
      'gs://lake/in/b.csv': 'in/b.csv',
      'gs://lake/in/é#.csv': 'in/é#.csv',
    });
  });

  it("reads nebula-importer's block, signing in once as a service account", async () => {
    const google = await startGoogle();
    google.put('a.csv', 'one');
    const credentialsFile = join(scratchFolder({ 'key.json': JSON.stringify(google.account) }), 'key.json');
    const gcs = { endpoint: `${google.url}/storage/v1/`, bucket: 'lake', key: '/a.csv', credentialsFile };
    expect(await contents({ gcs })).toEqual({ 'gs://lake/a.csv': 'one' });
    expect(google.scopes).toEqual(['https://www.googleapis.com/auth/devstorage.read_only']);
  });

  it("uses the host's credentials, unless told to send none", async () => {
    const google = await startGoogle();
    google.put('a.csv', 'one');
    vi.stubEnv('GOOGLE_APPLICATION_CREDENTIALS', join(scratchFolder({ user: JSON.stringify(google.user) }), 'user'));
    expect(await contents(at(google, 'a.csv', {}))).toEqual({ 'gs://lake/a.csv': 'one' });
    await expect(contents(at(google, 'a.csv', { withoutAuthentication: true }))).rejects.toThrow(
      'Google answered 403 Forbidden (The caller does not have permission); give credentials',
    );
  });

  it.each([
    [
      'Google refused the credentials (400 invalid_grant)',
      (account) => JSON.stringify({ ...account, client_email: 'hunter2' }),
    ],
    ['is no PEM key', (account) => JSON.stringify({ ...account, private_key: 'hunter2' })],
    ['are not JSON', () => '{"private_key": hunter2'],
    ['does not contain a client_email', () => '{"private_key": "hunter2"}'],
  ])('says of bad credentials: %s', async (expected, spoil) => {
    const google = await startGoogle();
    const { name, message } = await failureOf(contents(at(google, 'a', { credentialsJSON: spoil(google.account) })));
    expect([name, message]).toEqual(['ConfigError', expect.stringContaining(expected)]);
    expect(message).not.toContain('hunter2');
  });

  it('names what is missing', async () => {
    const google = await startGoogle();
    await expect(contents(at(google, 'none/'))).rejects.toThrow('gs://lake/none/: no object matches');
    await expect(contents(at(google, 'none'))).rejects.toThrow('no object matches; for all that is under a prefix');
    await expect(contents({ ...at(google, ''), path: 'gs://pond/' })).rejects.toThrow('there is no such bucket');
  });

  it('outlasts throttling and a broken download, but not a new generation', async () => {
    const google = await startGoogle();
    google.put('a.csv', '0123456789');
    const connector = await connect(at(google, 'a.csv'));
    google.faults.push({ status: 429 });
    const [object] = await connector.list();
    expect(object).toMatchObject({ size: 10, modifiedAt: Date.parse('2024-03-31T08:00:00Z') });
    google.faults.push({ cutAt: 4 }, { status: 503 });
    expect(String(await bytesOf(connector, object))).toBe('0123456789');
    expect(String(await connector.read(object, { start: 7, end: 99 }))).toBe('789');
    google.put('a.csv', '9876543210');
    await expect(bytesOf(connector, object)).rejects.toThrow('source changed: gs://lake/a.csv');
  });

  it('gives an object with a gzip encoding as it is stored', async () => {
    const google = await startGoogle();
    google.put('a.csv', gzipSync('one'), { contentEncoding: 'gzip' });
    const connector = await connect(at(google, 'a.csv'));
    expect(await bytesOf(connector, (await connector.list())[0])).toEqual(gzipSync('one'));
  });
});

describe("a machine's own Google login", () => {
  const headersFor = async (endpoint) => (await authorizer('gs://lake/a', { endpoint }, 'scope', undefined))();

  it('is none where nothing is set up', async () => {
    expect(await headersFor()).toEqual({});
  });

  it("is gcloud's, which only Google is shown", async () => {
    const google = await startGoogle();
    const user = JSON.stringify({ ...google.user, quota_project_id: 'bills' });
    vi.stubEnv('CLOUDSDK_CONFIG', scratchFolder({ 'application_default_credentials.json': user }));
    expect(await headersFor()).toEqual({ authorization: 'Bearer ya29.user', 'x-goog-user-project': 'bills' });
    expect(await headersFor(google.url)).toEqual({});
  });

  it("is its metadata server's", async () => {
    const google = await startGoogle();
    vi.stubEnv('GCE_METADATA_HOST', new URL(google.url).host).stubEnv('METADATA_SERVER_DETECTION', '');
    expect(await headersFor()).toEqual({ authorization: `Bearer ${TOKEN}` });
  });

  it("is a workload's identity from elsewhere", async () => {
    const google = await startGoogle();
    const federation = JSON.stringify({
      type: 'external_account',
      audience: '//iam.googleapis.com/projects/1/locations/global/workloadIdentityPools/pool/providers/ci',
      subject_token_type: 'urn:ietf:params:oauth:token-type:jwt',
      token_url: google.account.token_uri,
      credential_source: { file: join(scratchFolder({ token: 'workload' }), 'token') },
    });
    vi.stubEnv('GOOGLE_APPLICATION_CREDENTIALS', join(scratchFolder({ federation }), 'federation'));
    expect(await headersFor()).toEqual({ authorization: `Bearer ${TOKEN}` });
  });

  it('is not quoted when it is broken', async () => {
    vi.stubEnv('GOOGLE_APPLICATION_CREDENTIALS', join(scratchFolder({ key: '{"a": hunter2' }), 'key'));
    const { message } = await failureOf(headersFor());
    expect(message).toMatch(/default credentials for Google are not JSON.*withoutAuthentication/);
    expect(message).not.toContain('hunter2');
  });
});

describe('Google Sheets', () => {
  it("is read with a gcloud user's login, once that names a quota project", async () => {
    const google = await startGoogle({ sheets: { First: [[1]] } });
    const as = (user) =>
      contents({ gsheet: { id: 'book', endpoint: google.url, credentialsJSON: JSON.stringify(user) } });
    await expect(as(google.user)).rejects.toThrow('gcloud auth application-default set-quota-project');
    expect(await as({ ...google.user, quota_project_id: 'bills' })).toEqual({ 'gsheet://book/First': '1\n' });
  });

  async function csvOf(rows, keys, more) {
    const google = await startGoogle({ sheets: { First: rows } });
    const found = await contents({ gsheet: { id: 'book', endpoint: google.url, token: TOKEN, ...keys }, ...more });
    return found['gsheet://book/First'];
  }

  it('pads short rows, keeps empty ones, and drops columns that only have a format', async () => {
    const rows = [['id', 'name', 'note', null], [1], [], [null, null], [2, null, 'a,"b"\nc']];
    expect(await csvOf(rows)).toBe('id,name,note\n1,,\n\n\n2,,"a,""b""\nc"\n');
  });

  it.each([[[]], [[[], [null]]]])('reads an empty sheet as an empty file', async (rows) => {
    expect(await csvOf(rows)).toBe('');
  });

  it.each([
    [shownAs('DATE', 45382), '2024-03-31'],
    [shownAs('DATE', 25569), '1970-01-01'],
    [shownAs('DATE', -1), '1899-12-29'],
    [shownAs('DATE', 45382.5), '"2024-03-31T12:00:00"'],
    [shownAs('DATE_TIME', 45382 + 30_605 / 86_400), '"2024-03-31T08:30:05"'],
    [shownAs('DATE_TIME', 45382), '"2024-03-31T00:00:00"'],
    [shownAs('TIME', 1.25 / 86_400), '"00:00:01.250"'],
    [shownAs('TIME', 1.5), 'PT129600S'],
    [shownAs('DATE', 1e15), '1000000000000000'],
    [shownAs('PERCENT', 0.125), '0.125'],
    [2 ** 53 + 2, '"9.007199254740994e+15"'],
    [0, '0'],
    [false, 'false'],
    ['007', '007'],
    [{ effectiveValue: { errorValue: { type: 'N_A' } }, formattedValue: '#N/A' }, '"#N/A"'],
  ])('writes %j as %s', async (cell, text) => {
    expect(await csvOf([[cell]])).toBe(`${text}\n`);
  });

  it('can leave serial numbers, and follows the delimiter and decimal mark of the source', async () => {
    const csv = { delimiter: ';', decimal: ',' };
    expect(await csvOf([[shownAs('DATE', 45382.5), '1.5']], { serialNumbers: true }, { csv })).toBe('"45382,5";1.5\n');
  });

  it("numbers a range's lines as the sheet does", async () => {
    expect(await csvOf([['title'], ['subtitle'], ['id'], [1]], { range: 'A3:F' })).toBe('\n\nid\n1\n');
  });

  it('finds a sheet by its title or its link, and lists the titles if it cannot', async () => {
    const google = await startGoogle({ isPublic: true, sheets: { First: [[1]], "Ann's": [[2]] } });
    const gsheet = { endpoint: google.url, apiKey: API_KEY };
    const second = { "gsheet://book/Ann's": '2\n' };
    expect(await contents({ gsheet: { ...gsheet, id: 'book', sheet: "ann's " } })).toEqual(second);
    const path = 'https://docs.google.com/spreadsheets/d/book/edit?usp=sharing#gid=77';
    expect(await contents({ path, gsheet })).toEqual(second);
    await expect(contents({ path, gsheet: { ...gsheet, sheet: 'x' } })).rejects.toThrow(`are "First", "Ann's"`);
    await expect(contents({ gsheet: { ...gsheet, id: 'other' } })).rejects.toThrow('no such spreadsheet');
    await expect(contents({ path, gsheet: { ...gsheet, apiKey: 'wrong' } })).rejects.toThrow('API key not valid');
  });
});
