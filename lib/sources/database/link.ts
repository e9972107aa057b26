import { Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { ConfigError } from '../../base/errors.ts';
import { printable } from '../../base/quote.ts';
import { addressOf, type Login } from './keys.ts';
import type { Row } from './session.ts';

export const CONNECT_TIMEOUT_MS = 30_000;
const KEEP_ALIVE_MS = 30_000;
const GOODBYE_MS = 1000;
/** The server is made to wait once about so many characters are held. */
const BATCH_SIZE = 128 * 1024;

/** How a driver hands over one statement's result. */
export interface RowSink {
  row(row: Row): void;
  end(): void;
  fail(error: Error): void;
}

/** What differs between the drivers of a connection. */
export interface Driver {
  pause(): void;
  resume(): void;
  /** Tells the server that the client is leaving, which keeps that out of its log. */
  quit(): Promise<unknown>;
  /** Undefined unless the error is the server's answer. `final` is one that another try would only repeat. */
  judge(error: Error): 'login' | 'final' | 'transient' | undefined;
}

/** A statement that the server refused, and would refuse again. */
export class RefusedStatement extends Error {
  override readonly name = 'RefusedStatement';
}

/** A connection to a database. It holds a result back while its reader is busy, and says what each failure means. */
export class Link {
  readonly login: Login;
  readonly password?: string;
  /** Options of Node's TLS. Absent for a plain connection. */
  readonly tls?: { ca?: string; cert?: string; key?: string; rejectUnauthorized: boolean };
  /** Not yet connected. */
  readonly socket = new Socket();
  readonly #signal?: AbortSignal;
  readonly #abort = (): void => this.broke(this.#signal?.reason);
  #driver?: Driver;
  #isOpen = false;
  #failure?: Error;
  #sink?: RowSink;

  constructor(login: Login, { password, key }: { password?: string; key?: string }, signal?: AbortSignal) {
    const { sslMode, ca, cert } = login;
    this.login = login;
    this.password = password;
    this.tls = sslMode === 'disable' ? undefined : { ca, cert, key, rejectUnauthorized: sslMode !== 'no-verify' };
    this.#signal = signal;
    signal?.throwIfAborted();
    signal?.addEventListener('abort', this.#abort);
    this.socket.setKeepAlive(true, KEEP_ALIVE_MS);
  }

  async open(driver: Driver, logIn: () => Promise<unknown>): Promise<void> {
    this.#driver = driver;
    for await (const _ of this.rows((sink) => void logIn().then(sink.end, sink.fail)));
    this.#isOpen = true;
  }

  /** For an error that belongs to no statement. */
  broke(error: Error): void {
    this.#failure ??= error;
    this.#sink?.fail(error);
  }

  async *rows(start: (sink: RowSink) => void): AsyncGenerator<Row[]> {
    const driver = this.#driver as Driver;
    let [batch, size, hasEnded] = [[] as Row[], 0, false];
    let failure = this.#failure;
    let wake = (): void => undefined;
    this.#sink = {
      row: (row) => {
        batch.push(row);
        for (const cell of row) size += 8 + (cell?.length ?? 0);
        if (size < BATCH_SIZE) return;
        driver.pause();
        wake();
      },
      end: () => {
        hasEnded = true;
        wake();
      },
      fail: (error) => {
        failure ??= error;
        wake();
      },
    };
    if (!failure) start(this.#sink);
    for (let isLast = false; !isLast; ) {
      if (!failure && !hasEnded && size < BATCH_SIZE) await new Promise<void>((resolve) => (wake = resolve));
      if (failure) throw this.#explain(failure);
      const [rows, wasPaused] = [batch, size >= BATCH_SIZE];
      [batch, size, isLast] = [[], 0, hasEnded];
      if (wasPaused) driver.resume();
      if (rows.length > 0) yield rows;
    }
    this.#sink = undefined;
  }

  /** The transaction ends with the connection. */
  async close(): Promise<void> {
    this.#signal?.removeEventListener('abort', this.#abort);
    const isIdle = this.#isOpen && !this.#sink && !this.#failure;
    if (isIdle) await Promise.race([this.#driver?.quit(), sleep(GOODBYE_MS, undefined, { ref: false })]);
    this.socket.destroy();
  }

  #explain(error: Error): Error {
    if (error === this.#signal?.reason) return error;
    const verdict = this.#driver?.judge(error);
    const said = printable(error.message || String((error as NodeJS.ErrnoException).code));
    const about = (text: string): string => `${addressOf(this.login)}: ${text}`;
    if (this.#isOpen) {
      if (verdict === 'final' || verdict === 'login') return new RefusedStatement(`the server says: ${said}`);
      return new Error(about(`the read broke off (${said})`));
    }
    const advice = this.#adviceFor(said, verdict);
    if (advice !== undefined) return new ConfigError([about(`${said}; ${advice}`)]);
    const onAws = process.env.AWS_LAMBDA_FUNCTION_NAME && ', and that the splitter is in its VPC';
    return new Error(about(`it cannot be reached (${said}); check the host and the port${onAws ?? ''}`));
  }

  /** Undefined for a failure to connect that may pass. */
  #adviceFor(said: string, verdict: ReturnType<Driver['judge']>): string | undefined {
    if (/does not support (SSL|secure)/i.test(said)) {
      return 'if the network may see the password and the rows, add sslmode=disable to the URL';
    }
    if (verdict === undefined && /altnames|cert's (CN|list)/.test(said)) {
      return 'use the name in its certificate, or add sslmode=verify-ca to the URL';
    }
    if (verdict === undefined && /certificate|tlsv\d|ssl routines/i.test(said)) {
      return "add sslrootcert=FILE to the URL, with the authority that signed the server's certificate, or sslmode=no-verify to accept any server";
    }
    if (!this.tls && /no encryption|SSL off|insecure transport/.test(said)) {
      return 'if the server wants TLS, add sslmode=require to the URL';
    }
    if (verdict === 'login') return this.password ? 'check the user and the password' : 'give the password';
    return verdict === 'final' ? 'check the URL' : undefined;
  }
}
