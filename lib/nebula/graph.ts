import { setTimeout as sleep } from 'node:timers/promises';
import type { ClientSettings } from '../config/model.ts';
import { loadTls, parseAddress } from './connection.ts';
import { type Failure, GraphError } from './graph-error.ts';
import { decodeDataSet, type ResultSet } from './graph-value.ts';
import { Retries, type RetryLimits } from './retries.ts';
import { Session, type SessionSettings } from './session.ts';
import { SessionPool } from './session-pool.ts';
import { type ExecutionReply, wireText } from './stubs.ts';

export type { ResultSet } from './graph-value.ts';

/** Longer than graphd's own 60 s wait for storaged, so that its verdict arrives. */
const DEFAULT_TIMEOUT_MS = 70_000;
const CHECK_TIMEOUT_MS = 4000;
const STOP_POLL_MS = 50;

export interface GraphOptions {
  readonly client: ClientSettings;
  readonly password: string;
  readonly space?: string;
  /** The most that are opened, over all addresses. */
  readonly connections: number;
  /** How long one statement is retried on passing faults. With 0, each address is tried once. */
  readonly retryMs: number;
  /** How long "schema not there (yet)" errors are retried, those of USE included. @default 0 */
  readonly schemaWaitMs?: number;
  /** How long one answer may take. @default 70 seconds */
  readonly timeoutMs?: number;
  /** When true, a statement that would be retried fails as `unavailable`. */
  readonly shouldStop?: () => boolean;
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
  /** Kept, because trying a wrong password again can lock the account. */
  #loginError: GraphError | undefined;
  #closing: Promise<void> | undefined;

  constructor(options: GraphOptions) {
    this.#options = options;
    this.#scriptSpace = options.space;
    this.#limits = {
      addresses: options.client.addresses.length,
      initialMs: options.client.retryInitialMs,
      retryMs: options.retryMs,
      schemaWaitMs: options.schemaWaitMs ?? 0,
    };
  }

  /** Runs a request that is harmless to repeat. The caller may reuse the Buffer once the promise settles. */
  execute(statement: Buffer | string): Promise<ResultSet> {
    return this.#run(typeof statement === 'string' ? Buffer.from(statement) : statement, 'repeatable');
  }

  /** Runs a request of which nothing may run twice. A USE in it holds for later calls of this method. */
  executeOnce(statement: string): Promise<ResultSet> {
    return this.#run(Buffer.from(statement), 'once');
  }

  /** Logs in at every address, and out again. */
  async checkAddresses(): Promise<void> {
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
    if (failures.length > 0) throw new GraphError('unavailable', failures.map(({ message }) => message).join('; '));
  }

  /** The server's zone, in which it reads times that have no offset. */
  async utcOffsetSeconds(): Promise<number> {
    if (this.#utcOffsetSeconds === undefined) await this.#run(undefined, 'repeatable');
    return this.#utcOffsetSeconds ?? 0;
  }

  /** Signs out every session. Never throws. Statements that are still waiting fail as `unavailable`. */
  close(): Promise<void> {
    this.#pool?.rejectWaiters(closedError());
    this.#closing ??= this.#pool?.close() ?? Promise.resolve();
    return this.#closing;
  }

  #sessionSettings(): SessionSettings {
    if (this.#settings) return this.#settings;
    const { client, password, timeoutMs = DEFAULT_TIMEOUT_MS } = this.#options;
    if (client.addresses.length === 0) throw new GraphError('fatal', 'no address of NebulaGraph is given');
    for (const address of client.addresses) parseAddress(address);
    const tls = client.tls && loadTls(client.tls);
    this.#settings = { addresses: client.addresses, user: client.user, password, tls, timeoutMs };
    return this.#settings;
  }

  /** With no request, it only logs in. */
  async #run(request: Buffer | undefined, mode: Mode): Promise<ResultSet> {
    if (this.#closing) throw closedError();
    this.#pool ??= new SessionPool(this.#sessionSettings(), Math.max(1, this.#options.connections));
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
        if (failure.cause === 'no-answer' || failure.cause === 'storage-timeout')
          this.lastUnknownOutcomeAt = Date.now();
        if (failure.cause === 'overloaded') pool.slowDown();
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
    if (this.#loginError) throw this.#loginError;
    const failure = await session.prepare(space);
    if (failure?.cause === 'login') this.#loginError = new GraphError('login', failure.message, failure.code);
    this.#utcOffsetSeconds ??= session.utcOffsetSeconds;
    return failure;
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
