import { once } from 'node:events';
import { createServer } from 'node:net';
import { afterEach, beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { proxyFor } from '../../lib/sources/shared/proxy.ts';
import { contents, failureOf, sendFile, serve } from './support.ts';

beforeEach(() => {
  for (const name of ['http_proxy', 'https_proxy', 'all_proxy', 'no_proxy']) {
    vi.stubEnv(name, '').stubEnv(name.toUpperCase(), '');
  }
});
afterEach(() => void vi.unstubAllEnvs());

/** A proxy that gives each request for a tunnel this answer, if any. */
async function tunnelProxy(answer) {
  const asked = [];
  const server = createServer((socket) => {
    onTestFinished(() => void socket.destroy());
    socket.once('data', (request) => asked.push(String(request)) && answer && socket.end(`HTTP/1.1 ${answer}\r\n\r\n`));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  vi.stubEnv('HTTPS_PROXY', `http://ann:hunter2@127.0.0.1:${server.address().port}`);
  return asked;
}

test.each([
  ['https://files.test/a', 'http://secure:1'],
  ['http://files.test/a', 'http://plain:2'],
  ['https://10.1.2.4/a', 'http://secure:1'],
  ['https://10.1.2.3/a', undefined],
  ['https://eu.corp.test/a', undefined],
  ['https://notcorp.test/a', 'http://secure:1'],
  ['http://127.0.0.1:9000/a', undefined],
  ['http://localhost/a', undefined],
])('%s goes by %s', (url, proxy) => {
  vi.stubEnv('HTTPS_PROXY', 'http://secure:1')
    .stubEnv('http_proxy', 'plain:2')
    .stubEnv('NO_PROXY', 'corp.test, 10.1.2.3');
  expect(proxyFor(new URL(url))).toBe(proxy);
});

test('a download and a bucket are read through the proxy, with its login', async () => {
  const proxy = await serve((request, response) => sendFile(request, response, 'one'));
  vi.stubEnv('HTTP_PROXY', proxy.url.replace('//', '//ann:hunter2@'));
  const s3 = { endpoint: 'http://store.test', withoutAuthentication: true };
  expect(await contents({ path: 'http://files.test/a.csv' })).toEqual({ 'http://files.test/a.csv': 'one' });
  expect(await contents({ path: 's3://lake/a.csv', s3 })).toEqual({ 's3://lake/a.csv': 'one' });
  const seen = proxy.requests.map(({ url, headers }) => `${url.split('?')[0]} ${headers['proxy-authorization']}`);
  const login = `Basic ${btoa('ann:hunter2')}`;
  expect([...new Set(seen)]).toEqual([`http://files.test/a.csv ${login}`, `http://store.test/lake/a.csv ${login}`]);
});

test("https asks for a tunnel, and the proxy's refusal is not taken for the server's", async () => {
  const asked = await tunnelProxy('403 Forbidden');
  const { name, message } = await failureOf(contents({ path: 'https://files.test/a.csv', http: { token: 'secret' } }));
  expect([name, message]).toEqual(['ConfigError', expect.stringContaining('the proxy answered 403 Forbidden')]);
  expect(message).not.toContain('hunter2');
  expect(asked).toEqual([expect.stringMatching(/^CONNECT files.test:443 (?!.*secret)/s)]);
});

test('a silent proxy is given up on', async () => {
  await tunnelProxy();
  const http = { timeout: '50ms', retry: 0 };
  await expect(contents({ path: 'https://files.test/a.csv', http })).rejects.toThrow('through the proxy (silent for');
});
