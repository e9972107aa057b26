import { expect, test } from 'vitest';
import { between, bytesOf, configOf, connect, contents, failureOf, serve } from './support.ts';
import { fail, startHdfs } from './webhdfs-server.ts';

const at = ({ address }, path, more) => ({ hdfs: { address, user: 'hdfs', path, ...more } });
const pathsOf = async (...args) =>
  Object.keys(await contents(...args)).map((url) => url.replace(/^hdfs:\/\/[^/]+/, ''));

test.each([
  [{ address: 'nn:8020' }, ['http://nn:9870', 'http://nn:50070']],
  [{ address: 'a:9000, hdfs://b' }, ['http://a:9870', 'http://a:50070', 'http://b:9870', 'http://b:50070']],
  [{ address: 'nn:14000' }, ['http://nn:14000']],
  [{ address: 'nn:9871' }, ['https://nn:9871']],
  [{ address: 'http://nn:9000/webhdfs/v1/' }, ['http://nn:9000']],
  [{ path: 'swebhdfs://nn/a.csv' }, ['https://nn:9871', 'https://nn:50470']],
  [{ path: 'hdfs://service/a.csv', address: 'nn:9870' }, ['http://nn:9870']],
  [
    { address: 'nn:8020', servicePrincipalName: 'nn/_HOST', dataTransferProtection: 'privacy', token: 't' },
    ['https://nn:9871', 'https://nn:50470'],
  ],
])('%j is looked for at %j', (keys, endpoints) => {
  expect(configOf({ hdfs: { path: '/a.csv', ...keys } }).import.sources[0].remote.endpoints).toEqual(endpoints);
});

test('it reads a file, a wildcard and a folder, and lists only folders that can match', async () => {
  const names = ['/in/a b+c%3A#é.csv', '/in/x/part-9.csv', '/in/x/part-10.csv', '/in/x/y/z.csv'];
  const hidden = { '/in/_SUCCESS': '', '/in/_temporary/0/a.csv': '', '/other/a.csv': '' };
  const hdfs = await startHdfs({ ...Object.fromEntries(names.map((name) => [name, name])), ...hidden });
  expect(await pathsOf(at(hdfs, '/i?/[a-z]/*.csv'))).toEqual(names.slice(1, 3));
  expect(hdfs.listed()).toEqual(['', '/in', '/in/x']);
  expect(Object.values(await contents(at(hdfs, '/in/')))).toEqual(names);
  expect(await pathsOf({ path: `hdfs://${hdfs.address}${names[0]}`, hdfs: { user: 'hdfs' } })).toEqual([names[0]]);
});

test("it enters only a window's folders", async () => {
  const hdfs = await startHdfs({ '/dt=2024-03-30/a.csv': '', '/dt=2024-03-31/a.csv': '' });
  const window = between('2024-03-31', '2024-04-01');
  expect(await pathsOf(at(hdfs, '/dt={date}/*.csv'), { window })).toEqual(['/dt=2024-03-31/a.csv']);
  expect(hdfs.listed()).toEqual(['', '/dt=2024-03-31']);
});

test("it refuses a lake table's files", async () => {
  const hdfs = await startHdfs({ '/t/a.parquet': '', '/t/_delta_log/0.json': '' });
  await expect(contents(at(hdfs, '/t/'))).rejects.toThrow('/t/ is a Delta table');
});

test('it outlasts a download that ends early, but not a new file', async () => {
  const hdfs = await startHdfs({ '/a.csv': '0123456789' });
  const connector = await connect(at(hdfs, '/a.csv'));
  const [object] = await connector.list();
  hdfs.cuts.push(4);
  expect(String(await bytesOf(connector, object))).toBe('0123456789');
  expect(String(await connector.read(object, { start: 2, end: 5 }))).toBe('234');
  expect(String(await connector.read(object, { start: 7, end: 99 }))).toBe('789');
  hdfs.put('/a.csv', '9876543210', { modificationTime: 1 });
  await expect(bytesOf(connector, object)).rejects.toThrow('source changed: hdfs://');
});

test.each([0, 4])('a file that is still open, and is said to have %i bytes, is not taken for whole', async (length) => {
  const hdfs = await startHdfs({});
  hdfs.put('/a.csv', '0123456789', { length });
  await expect(contents(at(hdfs, '/a.csv'))).rejects.toThrow('source changed');
});

test('a file is not read in the second of its last write', async () => {
  const hdfs = await startHdfs({});
  const modificationTime = Date.now() - 1700;
  hdfs.put('/a.csv', '1', { modificationTime });
  await (await connect(at(hdfs, '/a.csv'))).list();
  expect(Date.now() - modificationTime).toBeGreaterThan(1990);
});

test('it finds the active NameNode, and stays with it', async () => {
  const hdfs = await startHdfs({ '/a.csv': 'one' });
  const standby = await serve((_, response) => fail(response, 403, 'StandbyException', 'READ is not supported'));
  const broken = await serve((request) => request.socket.destroy());
  const address = [broken.url, standby.url, hdfs.address].join(',');
  expect(Object.values(await contents(at({ address }, '/a.csv')))).toEqual(['one']);
  expect([broken.requests.length, standby.requests.length]).toEqual([1, 1]);
});

test('it says what to do at the RPC port, and without permission', async () => {
  const rpc = await serve((_, response) => response.writeHead(404).end('an HTTP request to a Hadoop IPC port'));
  await expect(contents(at({ address: rpc.url }, '/a.csv'))).rejects.toThrow("give the NameNode's web address");
  const hdfs = await startHdfs({ '/a.csv': 'one' });
  await expect(contents(at(hdfs, '/b.csv'))).rejects.toThrow('there is no such file');
  await expect(contents(at(hdfs, '/a.csv', { user: undefined }))).rejects.toThrow(/user=dr.who.*give a user/);
});

test('a cluster with Kerberos is read with a delegation token, which no message shows', async () => {
  const hdfs = await startHdfs({ '/a.csv': 'one' }, { hasKerberos: true });
  await expect(contents(at(hdfs, '/a.csv'))).rejects.toThrow(/cannot log in to Kerberos.*GETDELEGATIONTOKEN/);
  const { message } = await failureOf(contents(at(hdfs, '/a.csv', { token: 'hunter2' })));
  expect(message).toMatch(/token \(\*\*\*\).*check the token/);
  const kerberos = { servicePrincipalName: 'nn/_HOST', keyTabFile: 'unused', token: 'issued' };
  expect(Object.values(await contents(at(hdfs, '/a.csv', kerberos)))).toEqual(['one']);
});
