import { once } from 'node:events';
import { createRequire } from 'node:module';
import { connect } from 'node:net';
import { onTestFinished } from 'vitest';
import { sandboxWith } from '../support/sandbox.ts';

// The generated stubs of the community client, so that the sandbox's own codec is not judged by itself.
const require = createRequire(import.meta.url);
const thrift = require('@nebula-contrib/nebula-nodejs/thrift/index.js');
const { Client } = require('@nebula-contrib/nebula-nodejs/nebula/interface/GraphService.js');

export const EMPTY = { empty: true };

/** fbthrift's compact version 2: the stubs speak version 1, whose doubles are the other way round. */
class CompactVersion2 extends thrift.TCompactProtocol {
  readDouble() {
    return this.trans.read(8).readDoubleBE();
  }
}

function relabel(payload, version) {
  const copy = Buffer.from(payload);
  copy[1] = (copy[1] & 0xe0) | version;
  return copy;
}

const HEADER = (protocol) => Buffer.from([0x0f, 0xff, 0, 0, 0, 0, 0, 7, 0, 1, protocol, 0, 0, 0]);

function underHeader(protocol, payload) {
  if (!payload.subarray(0, 14).equals(HEADER(protocol))) throw new Error('the reply has no matching header');
  return payload.subarray(14);
}

export const WIRES = {
  'framed binary': { Protocol: thrift.TBinaryProtocol, wrap: (payload) => payload, unwrap: (payload) => payload },
  'framed compact': { Protocol: thrift.TCompactProtocol, wrap: (payload) => payload, unwrap: (payload) => payload },
  'header binary': {
    Protocol: thrift.TBinaryProtocol,
    wrap: (payload) => Buffer.concat([HEADER(0), payload]),
    unwrap: (payload) => underHeader(0, payload),
  },
  'header compact version 2': {
    Protocol: CompactVersion2,
    wrap: (payload) => Buffer.concat([HEADER(2), relabel(payload, 2)]),
    unwrap: (payload) => {
      const message = underHeader(2, payload);
      if ((message[1] & 31) !== 2) throw new Error('the reply is not version 2');
      return relabel(message, 1);
    },
  },
};

function framed(payload) {
  const length = Buffer.alloc(4);
  length.writeUInt32BE(payload.length);
  return Buffer.concat([length, payload]);
}

function integer(int64) {
  const value = int64.buffer.readBigInt64BE(int64.offset);
  return Number.isSafeInteger(Number(value)) ? Number(value) : value;
}

function mapValues(map) {
  return Object.fromEntries(Object.entries(map).map(([key, value]) => [key, plain(value)]));
}

function plain(value) {
  const [field, content] = Object.entries(value).find(([, set]) => set !== null) ?? [];
  if (field === undefined) return EMPTY;
  if (field === 'nVal') return content === 0 ? null : { badNull: content };
  if (field === 'iVal') return integer(content);
  if (field === 'fVal') return content;
  if (field === 'sVal') return String(content);
  if (field === 'lVal') return content.values.map(plain);
  if (field === 'mVal') return mapValues(content.kvs);
  if (field === 'duVal') return { ...content, seconds: integer(content.seconds) };
  if (field === 'vVal') {
    return { id: plain(content.vid), tags: Object.fromEntries(content.tags.map((t) => [t.name, mapValues(t.props)])) };
  }
  if (field === 'eVal') {
    const { src, dst, name, ranking, props } = content;
    return { src: plain(src), dst: plain(dst), name: String(name), rank: integer(ranking), props: mapValues(props) };
  }
  return JSON.parse(JSON.stringify(content), (_, item) => item ?? undefined);
}

/** One connection. A call rejects if the socket closes before its reply. */
export async function open(port, wire = WIRES['framed binary']) {
  const socket = connect(port, '127.0.0.1');
  onTestFinished(() => void socket.destroy());
  await once(socket, 'connect');
  const closed = new Promise((resolve) => socket.on('error', resolve).on('close', resolve));
  const output = new thrift.TBufferedTransport(undefined, (payload) => socket.write(framed(wire.wrap(payload))));
  const stub = new Client(output, wire.Protocol);
  let received = Buffer.alloc(0);
  socket.on('data', (piece) => {
    received = Buffer.concat([received, piece]);
    if (received.length < 4 || received.length < 4 + received.readUInt32BE()) return;
    const input = new wire.Protocol(new thrift.TFramedTransport(wire.unwrap(received.subarray(4))));
    received = Buffer.alloc(0);
    const { fname, mtype, rseqid } = input.readMessageBegin();
    stub[`recv_${fname}`](input, mtype, rseqid);
  });
  const call = (name, ...args) =>
    Promise.race([stub[name](...args), closed.then(() => Promise.reject(new Error('the socket closed')))]);
  const client = {
    socket,
    closed,
    call,
    sessionId: 0,
    async signIn(user = 'root', password = 'nebula') {
      const response = await call('authenticate', user, password);
      client.sessionId = response.session_id ?? 0;
      return response;
    },
    signOut: () => stub.send_signout(client.sessionId),
    async execute(text, parameters?) {
      const args = [client.sessionId, Buffer.from(text)];
      const response = await (parameters
        ? call('executeWithParameter', ...args, parameters)
        : call('execute', ...args));
      return {
        code: response.error_code,
        message: String(response.error_msg ?? ''),
        space: String(response.space_name ?? ''),
        columns: response.data?.column_names.map(String),
        rows: response.data?.rows.map((row) => row.values.map(plain)),
      };
    },
    async rows(text) {
      const { code, message, rows } = await client.execute(text);
      if (code !== 0) throw new Error(`${text}: ${code} ${message}`);
      return rows;
    },
  };
  return client;
}

export function sandboxFor(options) {
  return sandboxWith('', options);
}

/** A sandbox with a space `s`, and a client that is signed in and has chosen it. */
export async function graphWith(setup, { space = 'partition_num = 4, vid_type = INT64', ...options } = {}) {
  const sandbox = await sandboxFor(options);
  sandbox.run(`CREATE SPACE s(${space}); USE s; ${setup}`);
  const client = await open(sandbox.port);
  await client.signIn();
  await client.rows('USE s');
  return { sandbox, client };
}
