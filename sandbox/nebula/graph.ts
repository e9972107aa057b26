import { Catalog } from './engine/catalog.ts';
import type { Cluster } from './engine/cluster.ts';
import type { Account, Context, Session } from './engine/context.ts';
import { execute } from './engine/execute.ts';
import { GraphError } from './errors.ts';
import { parseRequest, parseScript } from './ngql/parse.ts';
import { accountsOf } from './sessions.ts';
import { discard } from './sink.ts';
import type { Faults, SandboxOptions, WriteCounts } from './types.ts';
import { bytesOf, type Properties, type ResultSet, textOf } from './values/value.ts';

export interface Request {
  session: Session;
  /** The text, in the pieces in which it arrived. */
  pieces: Buffer[];
  parameters: Properties;
  refuseRow: Faults['refuseRow'];
  /** Lose leaders half way through its writes. */
  halfway: boolean;
}

/** The data, and the two ways to run nGQL on it. */
export class Graph {
  readonly catalog = new Catalog();
  readonly counts: WriteCounts = {
    requests: 0,
    statements: 0,
    rows: 0,
    partitionsTouched: 0,
    indexReads: 0,
    lookUps: 0,
  };
  readonly #cluster: Cluster;
  readonly #options: SandboxOptions;
  readonly #accounts: Account[];
  readonly #scriptSession: Session = {};

  constructor(options: SandboxOptions, cluster: Cluster) {
    this.#cluster = cluster;
    this.#options = options;
    this.#accounts = accountsOf(options);
  }

  /** Each statement sees what those before it did, with no delay, no faults and no counting. */
  runScript(ngql: string): void {
    const context = this.#contextFor(this.#scriptSession, new Map(), 0);
    try {
      for (const statement of parseScript(bytesOf(ngql))) execute(context, [statement]);
    } catch (error) {
      throw error instanceof GraphError ? new GraphError(error.code, textOf(error.message)) : error;
    }
  }

  runRequest({ session, pieces, parameters, refuseRow, halfway }: Request): ResultSet | undefined {
    const { counts } = this;
    const statementsBefore = counts.statements;
    function onWrite(rows: number, partitions: number, indexReads = 0): void {
      if (counts.statements++ === statementsBefore) counts.requests++;
      counts.rows += rows;
      counts.partitionsTouched += partitions;
      counts.indexReads += indexReads;
    }
    const options = this.#options;
    const context = this.#contextFor(session, parameters, options.schemaDelayMs ?? 0);
    context.refuseRow = refuseRow;
    context.onWrite = onWrite;
    context.onLookUp = (keys: number): void => {
      counts.lookUps += keys;
    };
    context.onLimitedScan = options.onLimitedScan;
    const discarded = options.discard && discard(context, pieces, options);
    if (discarded) return discarded.result;
    return execute(context, parseRequest(Buffer.concat(pieces).toString('latin1')), halfway);
  }

  #contextFor(session: Session, parameters: Properties, schemaDelayMs: number): Context {
    const serverOffset = this.#options.timeZoneOffsetSeconds ?? 0;
    const server = { catalog: this.catalog, cluster: this.#cluster, accounts: this.#accounts, serverOffset };
    return { ...server, localConfig: this.#options.localConfig ?? false, session, parameters, schemaDelayMs };
  }
}
