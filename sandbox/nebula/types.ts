export interface SandboxOptions {
  /** @default 0, which picks a free port */
  port?: number;
  /** @default "root" */
  user?: string;
  /** @default "nebula" */
  password?: string;
  /** Further users. `user` is GOD. */
  users?: SandboxUser[];
  /** As under the shipped `local_config=true`, UPDATE CONFIGS finds no setting. @default false */
  localConfig?: boolean;
  /** Told how many rows storage hands to graphd for each MATCH with a plain LIMIT. */
  onLimitedScan?: (rows: number) => void;
  /** The server's zone, in which times without an offset are read. @default 0 */
  timeZoneOffsetSeconds?: number;
  /** Acknowledge writes and answer FETCH with no rows, both unparsed. For benchmarks. */
  discard?: boolean;
  /** With `discard`, parse writes and FETCH after all, to count what they cost. */
  count?: boolean;
  /** How long a reply waits for each write statement of its request. @default 0 */
  statementDelayMs?: number;
  /** How long it waits for each row written. @default 0 */
  rowDelayMicroseconds?: number;
  /** How many storaged ports share the partitions. @default 1 */
  storageHosts?: number;
  /** How many of them SHOW HOSTS calls offline. They still answer. @default 0 */
  offlineStorageHosts?: number;
  /** What SHOW HOSTS reports. The behaviour stays that of 3.8. @default "3.8.0" */
  version?: string;
  /** The same for storaged alone. @default `version` */
  storageVersion?: string;
  /**
   * How long a schema change, even one made by `run`, takes to become usable over the wire. graphd learns of it
   * halfway, and storage at the end. What is dropped over the wire lingers as long, and rows written to it vanish.
   * @default 0
   */
  schemaDelayMs?: number;
  /** @default 300 */
  maxSessions?: number;
}

export type Role = 'ADMIN' | 'DBA' | 'USER' | 'GUEST';

export interface SandboxUser {
  name: string;
  password: string;
  /** By the name of the space. Other spaces are hidden from the user. */
  roles: Record<string, Role>;
}

export interface Sandbox {
  readonly port: number;
  /** `127.0.0.1:PORT` */
  readonly address: string;
  /** Runs statements in process, one after another, remembering USE between calls. Throws on an error. */
  run(ngql: string): void;
  /** Every space's visible rows, in key order. */
  dump(): Record<string, SpaceDump>;
  /** Edges whose forward and reverse records disagree. A healthy graph has none. */
  halfEdges(): HalfEdge[];
  /** Index entries for values that their row no longer has. A healthy graph has none. */
  staleEntries(): string[];
  /** The text of each request received over the wire. Not kept with `discard`. */
  readonly requests: string[];
  openSessions(): number;
  counts(): WriteCounts;
  faults: Faults;
  /** Stops listening and destroys open sockets. */
  close(): Promise<void>;
}

/** Totals over the writes and look-ups that arrived over the wire and were run. */
export interface WriteCounts {
  requests: number;
  statements: number;
  rows: number;
  /** The sum, over statements, of the distinct partitions that each writes to. */
  partitionsTouched: number;
  /** The inserted rows whose old value storage reads first, as the space has an index. */
  indexReads: number;
  /** The keys that FETCH was asked for. */
  lookUps: number;
}

export type Props = Record<string, unknown>;

export interface SpaceDump {
  vertices: { tag: string; id: string; props: Props }[];
  edges: { type: string; src: string; dst: string; rank: string; props: Props }[];
}

/** An edge's two records; a missing one is null. */
export interface HalfEdge {
  space: string;
  type: string;
  src: string;
  dst: string;
  rank: string;
  forward: Props | null;
  reverse: Props | null;
}

export interface OfferedRow {
  space: string;
  name: string;
  id?: string;
  src?: string;
  dst?: string;
  rank?: string;
  props: Props;
}

export interface Faults {
  /** Asked for each request; undefined lets it run. */
  onRequest?: (text: string) => Fault | undefined;
  /** Makes storage refuse a row as it would a bad value: its partition's share of the statement fails. */
  refuseRow?: (row: OfferedRow) => boolean;
  expireSessions(): void;
  /** While down, connections are dropped and new ones are dropped at once. */
  setDown(down: boolean): void;
  /** The same for metad and every storaged, as a client outside the cluster's network finds them. */
  setStorageDown(down: boolean): void;
  /** Hands every partition to the next storaged. */
  moveLeaders(): void;
  /** Asked for each partition of each scan; undefined lets it run. */
  onScan?: (scan: { name: string; partition: number; isFirstPage: boolean }) => ScanFault | undefined;
}

export type ScanFault =
  /** The partition fails, and no leader is named. */
  | 'no-leader'
  | 'lease-failed'
  /** Half of the page's rows come with the partition's failure. */
  | 'memory-exceeded'
  /** This storaged has not heard of the tag or edge type. */
  | 'unknown-schema'
  /** The socket closes. */
  | 'drop';

export type Fault =
  | 'leader-changed'
  | 'raft-buffer-full'
  /** Applied, then reported as failed. */
  | 'rpc-timeout'
  /** The same, in the words of NebulaGraph 3.0 to 3.3. */
  | 'rpc-timeout-by-code'
  /** Some partitions are written, then a leader error is reported. */
  | 'half-applied'
  | 'memory-high'
  | 'disk-full'
  /** As from a graphd whose `max_allowed_query_size` is lower than the request. */
  | 'too-large'
  /** Half of the result's rows, with code -1011. */
  | 'partial-read'
  /** The socket closes before the request is applied. */
  | 'drop-before'
  /** The socket closes after the request is applied. */
  | 'drop-after'
  /** Neither applied nor answered. */
  | 'hang';
