import { once } from 'node:events';
import net from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { sandboxWith } from '../support/sandbox.ts';
import { graphAt, sent, space } from './support.ts';

const SCHEMA = space('INT64', 'CREATE TAG t()');

async function listen(server) {
  const sockets = [];
  server.on('connection', (socket) => sockets.push(socket.on('error', () => {})));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    for (const socket of sockets) socket.destroy();
    server.close();
  });
  return `127.0.0.1:${server.address().port}`;
}

function forwardTo(sandbox, relay = (upstream, socket) => upstream.pipe(socket)) {
  return (socket) => {
    const upstream = net.connect(sandbox.port, '127.0.0.1').on('error', () => {});
    socket.on('error', () => {}).pipe(upstream);
    relay(upstream, socket);
  };
}

async function downSandbox() {
  const sandbox = await sandboxWith(SCHEMA);
  sandbox.faults.setDown(true);
  return sandbox;
}

test('connections are spread over the addresses', async () => {
  const sandboxes = [await sandboxWith(SCHEMA), await sandboxWith(SCHEMA)];
  const addresses = sandboxes.map(({ address }) => address);
  const graph = graphAt(addresses, { connections: 4 });
  await Promise.all(Array.from({ length: 8 }, () => graph.execute('YIELD 1')));
  expect(sandboxes.map((sandbox) => sandbox.openSessions())).toEqual([2, 2]);
});

test('each address is tried even with no time for retries', async () => {
  const [down, up] = [await downSandbox(), await sandboxWith(SCHEMA)];
  const graph = graphAt([down.address, up.address], { connections: 2, retryMs: 0 });
  await Promise.all([graph.execute('YIELD 1'), graph.executeOnce('YIELD 1')]);
  expect(sent(up, /^YIELD/)).toBe(2);
});

test('checkAddresses names the address that is down, and leaves no session', async () => {
  const [down, up] = [await downSandbox(), await sandboxWith(SCHEMA)];
  const faults = await graphAt([up.address, down.address]).checkAddresses();
  expect(faults).toEqual([expect.stringContaining(`cannot reach NebulaGraph at ${down.address}`)]);
  expect(up.openSessions()).toBe(0);
  await expect(graphAt(down.address).checkAddresses()).rejects.toMatchObject({ kind: 'unavailable' });
});

test('a refused login names the user and never the password', async () => {
  const graph = graphAt((await sandboxWith(SCHEMA)).address, { password: 'hunter2' });
  for (const attempt of [() => graph.checkAddresses(), () => graph.execute('YIELD 1')]) {
    const error = await attempt().catch((thrown) => thrown);
    expect(error).toMatchObject({ kind: 'login', message: expect.stringContaining('user "root"') });
    expect(error.message).not.toContain('hunter2');
  }
});

test.each([
  [
    'a web server',
    (socket) => socket.once('data', () => socket.write('HTTP/1.1 400 Bad Request\r\n\r\n')),
    'check the port',
  ],
  ['a silent server', () => {}, 'no answer came within 0.3 s'],
])('%s is told from graphd', async (_, serve, cause) => {
  const graph = graphAt(await listen(net.createServer(serve)), { timeoutMs: 300 });
  await expect(graph.checkAddresses()).rejects.toMatchObject({
    kind: 'unavailable',
    message: expect.stringContaining(cause),
  });
});

test('an address without a port is refused with an example', async () => {
  await expect(graphAt('127.0.0.1').execute('YIELD 1')).rejects.toThrow('write host:port');
});

test('a reply that arrives a byte at a time is read', async () => {
  const trickle = async (upstream, socket) => {
    socket.setNoDelay(true);
    for await (const chunk of upstream) {
      for (const byte of chunk)
        await new Promise((resolve) => socket.write(Buffer.of(byte), () => setImmediate(resolve)));
    }
  };
  const serve = forwardTo(await sandboxWith(SCHEMA), (upstream, socket) => trickle(upstream, socket).catch(() => {}));
  expect((await graphAt(await listen(net.createServer(serve))).execute('YIELD 7 AS n')).rows).toEqual([[7n]]);
});
