import { setTimeout as sleep } from 'node:timers/promises';
import type { ClientSettings } from '../config/model.ts';
import { type Failure, type FailureCause, GraphError } from './graph-error.ts';
import { Password } from './session/password.ts';
import { Retries, type RetryLimits } from './session/retries.ts';
import { AddressBook, Session, type SessionSettings } from './session/session.ts';
import { SessionPool } from './session/session-pool.ts';
import type { SessionShelf } from './session/session-shelf.ts';
import { parseAddress } from './wire/connection.ts';
import { decodeDataSet, type ResultSet } from './wire/graph-value.ts';
import { type ExecutionReply, wireText } from './wire/stubs.ts';
import { type ClientKey, loadTls } from './wire/tls.ts';

export type { ResultSet } from './wire/graph-value.ts';

/** Longer than graphd's own 60 s wait for storaged, so that its verdict arrives. */
const DEFAULT_TIMEOUT_MS = 70_000;
const CHECK_TIMEOUT_MS = 4000;
const STOP_POLL_MS = 50;

const MAY_STILL_APPLY: readonly FailureCause[] = ['no-answer', 'storage-timeout'];
const ON_CONNECTION: readonly FailureCause[] = ['unreachable', 'no-answer'];
/** Signs that requests are too large, and signs that there are too many. */
const TOO_LARGE: readonly FailureCause[] = ['overloaded', ...MAY_STILL_APPLY];
const TOO_MANY: readonly FailureCause[] = ['no-leader', ...TOO_LARGE];

export interface GraphOptions {
  readonly client: ClientSettings;
  readonly password: string;
  /** Asked when the password is refused, and again for as long as `retryMs`, until it gives another. */
  readonly rotatedPassword?: () => Promise<string>;
  readonly clientKey?: ClientKey;
  readonly addressBook?: AddressBook;
  /** Where it finds sessions that are logged in, and leaves its own when it closes. */
  readonly shelf?: SessionShelf;
  /** Where the first connection goes. The others follow round the addresses. @default any */
  readonly firstAddress?: number;
  readonly space?: string;
  /** The most that are opened, over all addresses. */
  readonly connections: number;
  /** How long one statement is retried on passing faults. With 0, each address is tried once. */
  readonly retryMs: number;
  /** How long "schema not there (yet)" errors are retried, those of USE included. @default 0 */
  readonly schemaWaitMs?: number;
  /** How long one answer may take. @default the client's, or 70 seconds */
  readonly timeoutMs?: number;
  /** When true, a statement that would be retried fails as `unavailable`. */
  readonly shouldStop?: () => boolean;
  /** Asked just before each statement goes out. When false, it fails as `unavailable`. */
  readonly maySend?: () => boolean;
}

type Mode = 'repeatable' | 'once';

/** A NebulaGraph cluster. It connects when first needed, and every failure is a GraphError. */
export class Graph {
  /** When (as `Date.now()`) a statement last ended in such a way that the server may still apply it. */
  lastUnknownOutcomeAt: number | undefined;
  readonly #options: GraphOptions;
  readonly #limits: RetryLimits;
  #settings: SessionSettings | undefined;
  #pool: SessionPool | undefined;
  /** Where `executeOnce` runs: it follows the USE statements that it is given. */
  #scriptSpace: string | undefined;
  #utcOffsetSeconds: number | undefined;
  #successes = 0;
  readonly #password: Password;
  #connections: number;
  #closing: Promise<void> | undefined;

  constructor(options: GraphOptions) {
    this.#options = options;
    this.#scriptSpace = options.space;
    this.#connections = Math.max(1, options.connections);
    this.#password = new Password(options, (waitMs, failure) => this.#pause(waitMs, failure));
    this.#limits = {
      addresses: options.client.addresses.length,
      initialMs: options.client.retryInitialMs,
      retryMs: options.retryMs,
      schemaWaitMs: options.schemaWaitMs ?? 0,
    };
  }

  /**
   * Runs a request that is harmless to repeat. The caller may reuse the Buffer once the promise settles. `onPushBack`
   * is told each time that the server cannot bear it, and by returning true makes it fail as `too-large`. `givesUpAt` is
   * told of each attempt that fails on its connection, and by returning true makes it fail at once as `dropped`.
   */
  execute(
    statement: Buffer | string,
    onPushBack?: () => boolean,
    givesUpAt?: (failure: Failure) => boolean,
  ): Promise<ResultSet> {
    const request = typeof statement === 'string' ? Buffer.from(statement) : statement;
    return this.#run(request, 'repeatable', onPushBack, givesUpAt);
  }

  /** For a caller that retries by itself. Each call waits longer, until one fails as `unavailable`. */
  backOff(): (error: GraphError) => Promise<void> {
    const retries = new Retries(this.#limits, undefined);
    return ({ message }) => {
      const failure: Failure = { cause: 'passing', message };
      return this.#pause(retries.after(failure), failure);
    };
  }

  /** Raises the most connections to this many, if it is less. */
  allowConnections(count: number): void {
    this.#connections = Math.max(this.#connections, count);
    this.#pool?.growTo(count);
  }

  /** Runs a request of which nothing may run twice. A USE in it holds for later calls of this method. */
  executeOnce(statement: string): Promise<ResultSet> {
    return this.#run(Buffer.from(statement), 'once');
  }

  /** Logs in at every address, and out again. Returns what is wrong with those that fail, and throws if all do. */
  async checkAddresses(): Promise<string[]> {
    const settings = this.#sessionSettings();
    const timeoutMs = Math.min(settings.timeoutMs, CHECK_TIMEOUT_MS);
    const outcomes = await Promise.all(
      settings.addresses.map(async (address): Promise<Failure | undefined> => {
        const session = new Session({ ...settings, addresses: [address], timeoutMs }, 0);
        const failure = await session.prepare(undefined);
        this.#utcOffsetSeconds ??= session.utcOffsetSeconds;
        await session.close();
        return failure;
      }),
    );
    // A server counts sessions only after it has accepted the password, and statements wait for a free one.
    const failures = outcomes.filter((failure): failure is Failure => !!failure && failure.cause !== 'session-limit');
    const login = failures.find((failure) => failure.cause === 'login');
    if (login) throw new GraphError('login', login.message, login.code);
    const messages = failures.map(({ message }) => message);
    if (failures.length === outcomes.length) throw new GraphError('unavailable', messages.join('; '));
    return messages;
  }

  /** Resolves once a session is connected and logged in. */
  async logIn(): Promise<void> {
    await this.#run(undefined, 'repeatable');
  }

  /** The server's zone, in which it reads times that have no offset. */
  async utcOffsetSeconds(): Promise<number> {
    if (this.#utcOffsetSeconds === undefined) await this.logIn();
    return this.#utcOffsetSeconds ?? 0;
  }

  /** Signs out or shelves every session. Never throws. Statements that are still waiting fail as `unavailable`. */
  close(): Promise<void> {
    this.#pool?.rejectWaiters(closedError());
    this.#closing ??= this.#pool?.close() ?? Promise.resolve();
    return this.#closing;
  }

  #sessionSettings(): SessionSettings {
    if (this.#settings) return this.#settings;
    const {
      client,
      clientKey,
      addressBook = new AddressBook(),
      timeoutMs = client.statementTimeoutMs ?? DEFAULT_TIMEOUT_MS,
    } = this.#options;
    if (client.addresses.length === 0) throw new GraphError('fatal', 'no address of NebulaGraph is given');
    for (const address of client.addresses) parseAddress(address);
    const tls = client.tls && loadTls(client.tls, clientKey);
    const password = (): string => this.#password.current;
    this.#settings = { addresses: client.addresses, user: client.user, password, tls, addressBook, timeoutMs };
    return this.#settings;
  }

  /** With no request, it only logs in. */
  async #run(
    request: Buffer | undefined,
    mode: Mode,
    onPushBack?: () => boolean,
    givesUpAt?: (failure: Failure) => boolean,
  ): Promise<ResultSet> {
    if (this.#closing) throw closedError();
    this.#pool ??= new SessionPool(
      this.#sessionSettings(),
      this.#connections,
      this.#options.firstAddress,
      this.#options.shelf,
    );
    const pool = this.#pool;
    // The session is kept through the waits, so that a struggling server gets no new statements in their place.
    let session: Session | undefined = pool.take() ?? (await pool.wait());
    let retries: Retries | undefined;
    let successesAtFirstFault = 0;
    try {
      for (;;) {
        const space = request && (mode === 'once' ? this.#scriptSpace : this.#options.space);
        let failure: Failure | undefined = session.isReady(space) ? undefined : await this.#prepare(session, space);
        const wasSent = failure === undefined;
        if (failure === undefined) {
          if (!request) return decodeDataSet(null);
          if (this.#closing) throw closedError();
          if (this.#options.maySend?.() === false)
            throw new GraphError('unavailable', 'it was too late to send the statement');
          let reply: ExecutionReply | undefined;
          try {
            reply = await session.send(request);
          } catch (error) {
            failure = session.lost(error as Error);
          }
          if (reply && (mode === 'once' || space === undefined)) this.#noteSpace(session, reply, mode);
          if (reply?.error_code === 0) {
            this.#successes++;
            return decodeDataSet(reply.data);
          }
          failure ??= session.refused(reply as ExecutionReply);
        }

        if (!retries) successesAtFirstFault = this.#successes;
        retries ??= new Retries(this.#limits, request);
        if (wasSent && MAY_STILL_APPLY.includes(failure.cause)) this.lastUnknownOutcomeAt = Date.now();
        if (TOO_MANY.includes(failure.cause)) pool.slowDown();
        if (ON_CONNECTION.includes(failure.cause) && givesUpAt?.(failure))
          throw new GraphError('dropped', failure.message);
        const isTooLarge = wasSent && TOO_LARGE.includes(failure.cause) && onPushBack?.();
        if (failure.cause === 'session-limit' && retries.isAtLastAddress && pool.narrowToLoggedIn()) {
          pool.release(session);
          session = undefined;
          if (this.#closing) throw closedError();
          session = pool.take() ?? (await pool.wait());
        } else {
          await this.#pause(
            mode === 'once' && wasSent ? retries.afterSendingOnce(failure) : retries.after(failure),
            failure,
          );
          if (isTooLarge) throw new GraphError('too-large', failure.message, failure.code);
        }
      }
    } catch (error) {
      // Nothing got through for a whole retry period, so the queue need not sit through one each.
      const isDown = this.#limits.retryMs > 0 && retries !== undefined && this.#successes === successesAtFirstFault;
      if (isDown && error instanceof GraphError && error.kind === 'unavailable') pool.rejectWaiters(error);
      throw error;
    } finally {
      if (session) pool.release(session);
    }
  }

  async #prepare(session: Session, space: string | undefined): Promise<Failure | undefined> {
    for (;;) {
      const tried = await this.#password.toTry();
      const failure = await session.prepare(space);
      this.#utcOffsetSeconds ??= session.utcOffsetSeconds;
      if (failure?.cause !== 'login') return failure;
      this.#password.noteRefusal(tried, failure);
    }
  }

  #noteSpace(session: Session, reply: ExecutionReply, mode: Mode): void {
    if (reply.space_name === null) return;
    session.space = wireText(reply.space_name) || undefined;
    if (mode === 'once') this.#scriptSpace = session.space;
  }

  async #pause(waitMs: number, failure: Failure): Promise<void> {
    const until = performance.now() + waitMs;
    for (;;) {
      if (this.#closing || this.#options.shouldStop?.())
        throw new GraphError('unavailable', failure.message, failure.code);
      const leftMs = until - performance.now();
      if (leftMs <= 0) return;
      await sleep(Math.min(leftMs, STOP_POLL_MS));
    }
  }
}

function closedError(): GraphError {
  return new GraphError('unavailable', 'the connection to NebulaGraph was closed before the statement was sent');
}
