import net from 'node:net';
import { GraphError } from '../graph-error.ts';
import { FRAME_START_BYTES, startsFrame } from './binary-protocol.ts';
import { type AuthReply, type ExecutionReply, GraphCodec, type Replies, type Reply } from './stubs.ts';
import { connectSecurely, type TlsContext } from './tls.ts';

export { loadTls } from './tls.ts';

const READ_BUFFER_BYTES = 64 * 1024;
const KEEP_ALIVE_MS = 30_000;

const UNKNOWN_AUTHORITY = 'its certificate is from an unknown authority; name that in ssl.caPath';

const SOCKET_FAULTS: Readonly<Record<string, string>> = {
  ECONNREFUSED: 'the connection was refused',
  ECONNRESET: 'the connection was reset',
  EPIPE: 'the connection was closed',
  ENOTFOUND: 'the host name is not known',
  EAI_AGAIN: 'the host name could not be looked up',
  EHOSTUNREACH: 'there is no route to the host',
  ENETUNREACH: 'there is no route to the host',
  ETIMEDOUT: 'the connection timed out',
  ERR_SSL_WRONG_VERSION_NUMBER: 'it does not speak TLS',
  ERR_SSL_TLSV1_ALERT_PROTOCOL_VERSION: 'it accepts none of ssl.protocols',
  ERR_SSL_SSLV3_ALERT_HANDSHAKE_FAILURE: 'it refused the TLS handshake; check ssl.ciphers and ssl.certPath',
  ERR_SSL_TLSV13_ALERT_CERTIFICATE_REQUIRED: 'it asks for a client certificate; give ssl.certPath and ssl.keyPath',
  DEPTH_ZERO_SELF_SIGNED_CERT: 'it has a self-signed certificate; name that in ssl.caPath',
  SELF_SIGNED_CERT_IN_CHAIN: UNKNOWN_AUTHORITY,
  UNABLE_TO_VERIFY_LEAF_SIGNATURE: UNKNOWN_AUTHORITY,
  UNABLE_TO_GET_ISSUER_CERT_LOCALLY: UNKNOWN_AUTHORITY,
  ERR_TLS_CERT_ALTNAME_INVALID: 'its certificate is for another name; give that name in ssl.serverName',
};

interface Call {
  readonly name: keyof Replies;
  readonly resolve: (reply: never) => void;
  readonly reject: (error: Error) => void;
}

export function parseAddress(address: string): { host: string; port: number } {
  const match = /^(?:\[([^\]]+)\]|([^\s:/[\]]+)):(\d{1,5})$/.exec(address);
  const port = Number(match?.[3]);
  if (!match || port < 1 || port > 65535) {
    throw new GraphError(
      'fatal',
      `${JSON.stringify(address)} is not an address; write host:port, as in 127.0.0.1:9669`,
    );
  }
  return { host: match[1] ?? match[2], port };
}

/** One socket to one graphd, with one call at a time. Any fault closes it, so no late reply meets the next call. */
export class Connection {
  readonly #socket: net.Socket;
  readonly #codec = new GraphCodec();
  #call: Call | undefined;
  #fault: Error | undefined;
  #timer: NodeJS.Timeout | undefined;
  #timeoutMs = 0;
  #hasTimedOut = false;
  #pieces: Buffer[] = [];
  #received = 0;
  #awaited = FRAME_START_BYTES;

  constructor(address: string, secure: TlsContext | undefined) {
    const { host, port } = parseAddress(address);
    const buffer = Buffer.allocUnsafeSlow(READ_BUFFER_BYTES);
    const callback = (count: number): boolean => {
      this.#receive(buffer.subarray(0, count));
      return true;
    };
    const options = { host, port, onread: { buffer, callback } };
    this.#socket = secure ? connectSecurely(options, secure) : net.connect(options);
    this.#socket.setNoDelay(true).setKeepAlive(true, KEEP_ALIVE_MS);
    this.#socket.on('error', (error: NodeJS.ErrnoException) => {
      this.close(SOCKET_FAULTS[error.code ?? ''] ?? (error.message.trim() || error.code));
    });
    this.#socket.on('end', () => this.close());
    this.#socket.on('close', () => this.close());
  }

  get isOpen(): boolean {
    return this.#fault === undefined;
  }

  get hasTimedOut(): boolean {
    return this.#hasTimedOut;
  }

  get isIdle(): boolean {
    return this.isOpen && this.#call === undefined;
  }

  /** A round trip that needs no session. No later call depends on the server's verdict on our version. */
  greet(timeoutMs: number): Promise<Reply> {
    return this.#send('verifyClientVersion', this.#codec.verifyClientVersion(), timeoutMs);
  }

  authenticate(user: string, password: string, timeoutMs: number): Promise<AuthReply> {
    return this.#send('authenticate', this.#codec.authenticate(user, password), timeoutMs);
  }

  execute(session: bigint, statement: Buffer, timeoutMs: number): Promise<ExecutionReply> {
    return this.#send('execute', this.#codec.execute(session, statement), timeoutMs);
  }

  async signOut(session: bigint, timeoutMs: number): Promise<void> {
    if (this.isOpen) this.#socket.write(Buffer.concat(this.#codec.signout(session)));
    // Signing out has no reply, so a call behind it shows that it arrived.
    await this.greet(timeoutMs);
  }

  close(reason: string = 'the connection was closed'): void {
    this.#fault ??= new Error(reason);
    clearTimeout(this.#timer);
    this.#socket.destroy();
    this.#call?.reject(this.#fault);
    this.#call = undefined;
  }

  #send<Name extends keyof Replies>(name: Name, frame: Buffer[], timeoutMs: number): Promise<Replies[Name]> {
    return new Promise((resolve, reject) => {
      if (this.#fault) return reject(this.#fault);
      this.#call = { name, resolve, reject };
      this.#startTimer(timeoutMs);
      if (frame.length === 1) return void this.#socket.write(frame[0]);
      this.#socket.cork();
      for (const piece of frame) this.#socket.write(piece);
      this.#socket.uncork();
    });
  }

  #startTimer(timeoutMs: number): void {
    if (this.#timer && timeoutMs === this.#timeoutMs) {
      this.#timer.refresh();
      return;
    }
    clearTimeout(this.#timer);
    this.#timeoutMs = timeoutMs;
    this.#timer = setTimeout(() => {
      const call = this.#call;
      // If this thread was busy, the reply may be waiting unread.
      setImmediate(() => {
        if (!call || call !== this.#call) return;
        this.#hasTimedOut = true;
        this.close(`no answer came within ${timeoutMs / 1000} s`);
      });
    }, timeoutMs).unref();
  }

  /** `bytes` is overwritten by the next read. */
  #receive(bytes: Buffer): void {
    this.#received += bytes.length;
    if (this.#received < this.#awaited) {
      this.#pieces.push(Buffer.from(bytes));
      return;
    }
    const joined = this.#pieces.length === 0 ? bytes : Buffer.concat([...this.#pieces, bytes]);
    const call = this.#call;
    if (!call || !startsFrame(joined) || joined.length > joined.readInt32BE(0) + 4) {
      this.close('it does not answer as graphd does; check the port and the TLS settings');
      return;
    }
    this.#awaited = joined.readInt32BE(0) + 4;
    if (joined.length < this.#awaited) {
      this.#pieces = [Buffer.from(joined)];
      return;
    }
    this.#pieces.length = 0;
    this.#received = 0;
    this.#awaited = FRAME_START_BYTES;
    try {
      call.resolve(this.#codec.decode(call.name, joined) as never);
      this.#call = undefined;
    } catch (error) {
      this.close((error as Error).message);
    }
  }
}
