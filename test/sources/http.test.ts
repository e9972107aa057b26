import { gzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { between, bytesOf, connect, contents, failureOf, sendFile, serve } from './support.ts';

const BODY = 'id\n1\n2\n3\n4\n';

const textOf = async (keys) => Object.values(await contents(keys)).join();

/** Sends these bytes as the whole reply, and closes the connection in good order. */
const serveRaw = (headers, body) =>
  serve(({ socket }) =>
    socket.end(Buffer.concat([Buffer.from(`HTTP/1.1 200 OK\r\n${headers}\r\n\r\n`), Buffer.from(body)])),
  );

describe('a file with ranges and an ETag', () => {
  it('is pinned, and can be read in parts', async () => {
    const headers = { 'last-modified': 'Sun, 31 Mar 2024 08:00:00 GMT' };
    const { url } = await serve((request, response) => sendFile(request, response, BODY, { headers }));
    const connector = await connect({ path: `${url}/a.csv` });
    const [object] = await connector.list();
    expect(object).toMatchObject({ name: `${url}/a.csv`, size: 11, modifiedAt: Date.UTC(2024, 2, 31, 8) });
    const read = async (start, end) => String(await connector.read(object, { start, end }));
    expect([await read(3, 5), await read(9, 99), await read(4, 4), await read(50, 60)]).toEqual(['1\n', '4\n', '', '']);
  });

  it('goes on where it broke off, for as long as each try gets further', async () => {
    const { url, requests } = await serve((request, response) => sendFile(request, response, BODY, { cutAt: 4 }));
    expect(await textOf({ path: url, http: { retry: 1 } })).toBe(BODY);
    expect(requests.map(({ headers }) => headers.range)).toEqual([
      'bytes=0-0',
      'bytes=0-10',
      'bytes=4-10',
      'bytes=8-10',
    ]);
  });

  it.each([true, false])('is not joined to a newer file, where If-Match is heeded: %s', async (heeds) => {
    const { url, requests } = await serve((request, response) => {
      if (!heeds) delete request.headers['if-match'];
      sendFile(request, response, requests.length <= 2 ? BODY : BODY.toUpperCase(), { cutAt: 4 });
    });
    expect((await failureOf(textOf({ path: url }))).name).toBe('SourceChangedError');
  });

  it('is not joined to a reply that ignores the range', async () => {
    const { url, requests } = await serve((request, response) => {
      if (requests.length > 2) delete request.headers.range;
      sendFile(request, response, BODY, { cutAt: 4 });
    });
    await expect(textOf({ path: url })).rejects.toThrow('asked from byte 4, the service sent from 0');
  });

  it('may be empty', async () => {
    const { url } = await serve((request, response) => sendFile(request, response, ''));
    expect(await contents({ path: `${url}/a` })).toEqual({ [`${url}/a`]: '' });
  });
});

describe('a reply that cannot be pinned', () => {
  it('is read whole', async () => {
    const { url } = await serve((_, response) => response.write('id\n', () => response.end('1\n')));
    expect(await textOf({ path: url })).toBe('id\n1\n');
  });

  it.each([
    ['short of its length', 'Content-Length: 99', BODY],
    ['with no last chunk', 'Transfer-Encoding: chunked', '3\r\nid\n\r\n'],
    ['with no last chunk, on a closing connection', 'Connection: close\r\nTransfer-Encoding: chunked', '3\r\nid\n\r\n'],
    ['in cut gzip', 'Connection: close\r\nContent-Encoding: gzip', gzipSync(BODY).subarray(0, -4)],
  ])('fails when it ends %s', async (_, headers, body) => {
    const { url } = await serveRaw(headers, body);
    await expect(textOf({ path: url })).rejects.toThrow('the download broke off');
  });

  it('needs a marked end, or leave to do without', async () => {
    const { url } = await serveRaw('Connection: close', BODY);
    await expect(textOf({ path: url })).rejects.toThrow('set http.allowUnknownLength');
    expect(await textOf({ path: url, http: { allowUnknownLength: true } })).toBe(BODY);
    const gzipped = await serveRaw('Connection: close\r\nContent-Encoding: gzip', gzipSync(BODY));
    expect(await textOf({ path: gzipped.url })).toBe(BODY);
  });

  it.each([
    ['no answer from', () => undefined],
    ['the download broke off', (_, response) => response.write('id\n')],
  ])('gives up on a silent server: %s', async (expected, handle) => {
    const { url } = await serve(handle);
    await expect(textOf({ path: url, http: { timeout: '500ms', retry: 0 } })).rejects.toThrow(expected);
  });
});

describe('statuses', () => {
  it('tries again after a passing fault, as often as it is told', async () => {
    const statuses = [503, 429];
    const { url } = await serve((_, response) => response.writeHead(statuses.shift() ?? 200).end(BODY));
    expect(await textOf({ path: url })).toBe(BODY);
    statuses.push(500, 502);
    await expect(textOf({ path: url, http: { retry: 1 } })).rejects.toThrow('the server answered 502 Bad Gateway');
  });

  it.each([202, 204, 304, 401, 404])('takes %i for no file, at once', async (status) => {
    const { url, requests } = await serve((_, response) => response.writeHead(status).end());
    const { name, message } = await failureOf(textOf({ path: url }));
    expect([name, message, requests.length]).toEqual(['ConfigError', expect.stringContaining(`answered ${status}`), 1]);
  });

  it('takes a web page for no file, unless that is asked for', async () => {
    const { url } = await serve((_, response) => response.writeHead(200, { 'content-type': 'text/html' }).end(BODY));
    await expect(textOf({ path: url })).rejects.toThrow('this is a web page');
    expect(await textOf({ path: url, http: { headers: ['Accept: text/html'] } })).toBe(BODY);
  });

  it.each([
    ['/', 'redirects more than 10 times'],
    ['file:///data.csv', 'an address that is not https'],
  ])('refuses a redirect to %s', async (location, expected) => {
    const { url } = await serve((_, response) => response.writeHead(302, { location }).end());
    await expect(textOf({ path: url })).rejects.toThrow(expected);
  });
});

describe('credentials', () => {
  it('follow a redirect within the origin, and never out of it and back', async () => {
    const other = await serve((_, response) => response.writeHead(307, { location: `${home.url}/back` }).end());
    const home = await serve((request, response, { pathname }) => {
      const location = { '/a': '/b', '/b': `${other.url}/c` }[pathname];
      return location ? response.writeHead(302, { location }).end() : sendFile(request, response, BODY);
    });
    const http = { token: 't0ken', headers: ['X-Api-Key: k3y', 'Accept: text/csv'] };
    expect(await textOf({ path: `${home.url}/a?sig=s1g`, http })).toBe(BODY);
    const sent = ({ url, headers }) => [url, headers.authorization, headers['x-api-key'], headers.accept];
    expect([...home.requests.slice(0, 3), other.requests[0]].map(sent)).toEqual([
      ['/a?sig=s1g', 'Bearer t0ken', 'k3y', 'text/csv'],
      ['/b', 'Bearer t0ken', 'k3y', 'text/csv'],
      ['/back', undefined, undefined, 'text/csv'],
      ['/c', undefined, undefined, 'text/csv'],
    ]);
  });

  it("in a URL are sent, and are in no object and no error, whatever the server's words", async () => {
    const { url, requests } = await serve((request, response) =>
      requests.length > 1 ? response.writeHead(403, request.url).end(request.url) : response.end(BODY),
    );
    const connector = await connect({ path: `${url.replace('//', '//ann:hunter2%2F@')}/a.csv?sig=hunter2%2B` });
    const [object] = await connector.list();
    const error = await failureOf(bytesOf(connector, object));
    expect(requests[0].url).toBe('/a.csv?sig=hunter2%2B');
    expect(requests[0].headers.authorization).toBe(`Basic ${btoa('ann:hunter2/')}`);
    expect(error.message).toContain(`${url}/a.csv: the server answered 403 Forbidden`);
    expect(JSON.stringify(object) + error.stack).not.toContain('hunter2');
  });
});

describe('macros', () => {
  const window = between('2024-03-30T12:00Z', '2024-04-02');

  it('asks for each period of the window, and passes over those that have no file', async () => {
    const { url } = await serve(({ url }, response) => response.writeHead(url.includes('31') ? 404 : 200).end(url));
    expect(await contents({ path: `${url}/%7BDATE%7D.csv` }, { window })).toEqual({
      [`${url}/2024-03-30.csv`]: '/2024-03-30.csv',
      [`${url}/2024-04-01.csv`]: '/2024-04-01.csv',
    });
    await expect(contents({ path: `${url}/{date}.csv` })).rejects.toThrow('need a time window');
  });

  it('fills a query, and names the objects apart without showing it', async () => {
    const { url } = await serve(({ url }, response) => response.end(url));
    expect(await contents({ path: `${url}/out.csv?key=k&in={Zone}`, macros: { zone: ['a&b', 'c'] } })).toEqual({
      [`${url}/out(zone=a%26b).csv`]: '/out.csv?key=k&in=a%26b',
      [`${url}/out(zone=c).csv`]: '/out.csv?key=k&in=c',
    });
  });
});
