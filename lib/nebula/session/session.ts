import { classifyLoginRefusal, classifyRefusal, type Failure } from '../graph-error.ts';
import { quoteName } from '../ngql/literals.ts';
import { Connection } from '../wire/connection.ts';
import { type ExecutionReply, wireText } from '../wire/stubs.ts';
import type { TlsContext } from '../wire/tls.ts';

const CONNECT_TIMEOUT_MS = 5000;
const SIGN_OUT_TIMEOUT_MS = 2000;

export interface SessionSettings {
  readonly addresses: readonly string[];
  readonly user: string;
  password(): string;
  readonly tls: TlsContext | undefined;
  readonly addressBook: AddressBook;
  readonly timeoutMs: number;
}

/** A login and the socket that carries it. The login outlives the socket, and is good at any graphd. */
export class Session {
  /** The space that the server is known to have selected. */
  space: string | undefined;
  /** Known after a login. */
  utcOffsetSeconds: number | undefined;
  #settings: SessionSettings;
  #addressIndex: number;
  #connection: Connection | undefined;
  #id: bigint | undefined;
  #closed = false;

  constructor(settings: SessionSettings, addressIndex: number) {
    this.#settings = settings;
    this.#addressIndex = addressIndex;
  }

  get isLoggedIn(): boolean {
    return this.#id !== undefined;
  }

  get address(): string {
    return this.#settings.addresses[this.#addressIndex % this.#settings.addresses.length];
  }

  /** Makes it another graph's, of the same client. */
  passTo(settings: SessionSettings): this {
    this.#settings = settings;
    return this;
  }

  /** It has a login, and a socket on which no answer is awaited. */
  get isIdle(): boolean {
    return this.#id !== undefined && this.#connection?.isIdle === true;
  }

  isReady(space: string | undefined): boolean {
    return this.#id !== undefined && this.#connection?.isOpen === true && (space === undefined || space === this.space);
  }

  /** Connects, logs in and selects the space, as far as each is needed. */
  async prepare(space: string | undefined): Promise<Failure | undefined> {
    const { addresses, addressBook } = this.#settings;
    if (!this.#connection?.isOpen) this.#addressIndex = addressBook.pick(addresses, this.#addressIndex);
    const address = this.address;
    try {
      if (this.#closed) throw new Error('the client was closed');
      const connection = this.#connection?.isOpen ? this.#connection : await this.#connect(CONNECT_TIMEOUT_MS);
      const refusal = this.#id === undefined ? await this.#logIn(connection) : undefined;
      if (!refusal) addressBook.noteAnswer(address);
      if (refusal || space === undefined || space === this.space) return refusal;
      const reply = await this.send(Buffer.from(`USE ${quoteName(space)}`));
      if (reply.error_code !== 0) return this.refused(reply);
      this.space = space;
      return undefined;
    } catch (error) {
      this.#moveOn();
      return { cause: 'unreachable', message: `cannot reach NebulaGraph at ${address}: ${(error as Error).message}` };
    }
  }

  /** The session must be ready. Pass a rejection to `lost`, and a reply with an error to `refused`. */
  send(statement: Buffer): Promise<ExecutionReply> {
    return (this.#connection as Connection).execute(this.#id as bigint, statement, this.#settings.timeoutMs);
  }

  lost(error: Error): Failure {
    const message = `NebulaGraph at ${this.address} did not answer: ${error.message}`;
    this.#moveOn();
    return { cause: 'no-answer', message, wasDropped: !this.#connection?.hasTimedOut };
  }

  refused(reply: ExecutionReply): Failure {
    const failure = classifyRefusal(reply.error_code, wireText(reply.error_msg));
    if (failure.cause === 'session-expired') this.#id = undefined;
    // A space that was dropped and made again has a new id, which only another USE picks up.
    if (failure.cause === 'session-expired' || failure.cause === 'schema') this.space = undefined;
    return failure;
  }

  /** Never throws. A login that is not signed out holds one of the server's few slots for hours. */
  async close(): Promise<void> {
    this.#closed = true;
    // The open socket may turn out to be dead, so it is one try more than there are addresses.
    let tries = this.#settings.addresses.length + (this.#connection?.isIdle ? 1 : 0);
    for (; this.#id !== undefined && tries > 0; tries--) {
      try {
        const connection = this.#connection?.isIdle ? this.#connection : await this.#connect(SIGN_OUT_TIMEOUT_MS);
        await connection.signOut(this.#id, SIGN_OUT_TIMEOUT_MS);
        this.#id = undefined;
      } catch {
        this.#addressIndex++;
      }
    }
    this.#connection?.close();
  }

  async #connect(timeoutMs: number): Promise<Connection> {
    this.#connection?.close();
    const connection = new Connection(this.address, this.#settings.tls);
    this.#connection = connection;
    // Another graphd may hold an older record of the session's space.
    this.space = undefined;
    await connection.greet(Math.min(timeoutMs, this.#settings.timeoutMs));
    return connection;
  }

  async #logIn(connection: Connection): Promise<Failure | undefined> {
    const { user, timeoutMs } = this.#settings;
    const password = this.#settings.password();
    const reply = await connection.authenticate(user, password, timeoutMs);
    if (reply.error_code === 0 && reply.session_id !== null) {
      this.#id = reply.session_id;
      this.utcOffsetSeconds = reply.time_zone_offset_seconds ?? 0;
      return undefined;
    }
    const reason = wireText(reply.error_msg);
    const cause = classifyLoginRefusal(reply.error_code, reason);
    const refusal = `NebulaGraph at ${this.address} refused the login of user ${JSON.stringify(user)}`;
    const safeReason = password !== '' && reason.includes(password) ? `error ${reply.error_code}` : reason;
    const advice = cause === 'login' ? '; check the user and the password' : '';
    this.#moveOn();
    return { cause, message: `${refusal} (${safeReason})${advice}`, code: reply.error_code };
  }

  #moveOn(): void {
    // Once closing has begun, the socket belongs to the sign-out.
    if (this.#closed) return;
    this.#settings.addressBook.noteFailure(this.address);
    this.#connection?.close();
    this.#addressIndex++;
  }
}

/** An address that has failed is passed over for this long, while there is another. */
const AVOID_MS = 30_000;

/** Remembers which addresses have failed lately. */
export class AddressBook {
  readonly #failedAt = new Map<string, number>();

  noteFailure(address: string): void {
    this.#failedAt.set(address, performance.now());
  }

  noteAnswer(address: string): void {
    this.#failedAt.delete(address);
  }

  /** The first position from this one on, going round, whose address has not failed lately. Else this one. */
  pick(addresses: readonly string[], from: number): number {
    for (let at = from; at < from + addresses.length; at++) {
      const failedAt = this.#failedAt.get(addresses[at % addresses.length]);
      if (failedAt === undefined || performance.now() - failedAt > AVOID_MS) return at;
    }
    return from;
  }
}
