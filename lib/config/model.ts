/** What every accepted config becomes. It is plain JSON and holds no password, so a job can freeze it. */
export interface Import {
  readonly space: string;
  readonly client: ClientSettings;
  readonly hooks: { readonly before: readonly Hook[]; readonly after: readonly Hook[] };
  readonly sources: readonly Source[];
  readonly settings: Settings;
  readonly trigger: Trigger;
}

export interface ClientSettings {
  /** `host:port` of each graphd. */
  readonly addresses: readonly string[];
  readonly user: string;
  readonly connectionsPerAddress: number;
  /** The wait before a statement's first retry. Later waits grow. */
  readonly retryInitialMs: number;
  readonly tls?: TlsSettings;
}

/** Paths are absolute. */
export interface TlsSettings {
  readonly caPath?: string;
  readonly certPath?: string;
  readonly keyPath?: string;
  readonly insecureSkipVerify: boolean;
}

export interface Hook {
  /** Each is sent as one request, and may hold several statements. */
  readonly statements: readonly string[];
  readonly waitMs: number;
}

/** A job stops when a count exceeds its budget. An absent budget is unlimited. */
export interface Budgets {
  readonly badEntries?: number;
  readonly duplicateVertexIds?: number;
  readonly orphanEdges?: number;
  /** Rejected rows of all kinds. */
  readonly errors?: number;
}

export type OrphanPolicy = 'write' | 'reject' | 'ignore';

export interface Settings {
  readonly budgets: Budgets;
  /** Absent: `reject` if there is an orphan budget, else `write`. */
  readonly orphanEdges?: OrphanPolicy;
  readonly dryRun: boolean;
  readonly only?: ElementKind;
  readonly requireEmptySpace: boolean;
  readonly clearSpace: boolean;
  /** The share of written rows to read back, from 0 to 100. */
  readonly verifyPercent: number;
  /** Absent: the host's default. */
  readonly chunkBytes?: number;
  readonly maxStatementBytes: number;
  readonly maxRowsPerSecond?: number;
}

/** How uploads to the drop bucket start a job. */
export interface Trigger {
  /** Absent: the import's name. No slash at either end. */
  readonly prefix?: string;
  readonly waitForSuccess: boolean;
  readonly quietMs: number;
}

export interface Source {
  /** A file or wildcard, as the config gives it. */
  readonly path: string;
  readonly csv: CsvSettings;
  readonly batchRows: number;
  /** For properties that the header maps by itself. */
  readonly format: ValueFormat;
  /** Tags first, then edges, each in config order. */
  readonly mappings: readonly Mapping[];
}

export interface CsvSettings {
  /** Of any length. Absent: a comma, or the common delimiter under which the header fits. */
  readonly delimiter?: string;
  readonly comment?: string;
  readonly withHeader: boolean;
  readonly lazyQuotes: boolean;
  /** False makes every quote plain text. */
  readonly quotes: boolean;
  /** A backslash makes the next character text, and `\n`, `\r`, `\t` and `\0` are control characters. */
  readonly backslashEscapes: boolean;
  /** Drops the spaces around each cell. */
  readonly trim: boolean;
  readonly maxRecordBytes: number;
}

/** A position counted from 0, or a name in the header. */
export type Column = number | string;

export type ElementKind = 'vertex' | 'edge';

export const ACTIONS = [
  'INSERT',
  'REPLACE',
  'REPLACE_ONLY',
  'CREATE_ONLY',
  'UPDATE',
  'UPDATE_ONLY',
  'UPSERT',
  'DELETE',
  'DELETE_VERTEX',
  'DELETE_VERTEX_WITH_EDGES',
] as const;
export type Action = (typeof ACTIONS)[number];
export type DeleteAction = Extract<Action, `DELETE${string}`>;

export type Mapping<C = Column> = VertexMapping<C> | EdgeMapping<C>;

interface MappingBase<C> {
  /** The tag or edge type. */
  readonly name: string;
  readonly action: Action;
  /** A column of `+`, which applies `action`, and `-`, which applies `minus`. */
  readonly label?: { readonly column: C; readonly minus: DeleteAction };
  readonly filter?: string;
  /** Absent: every property of the schema that the header names. */
  readonly props?: readonly PropertyMapping<C>[];
  readonly ignoreExistedIndex: boolean;
}

export interface VertexMapping<C = Column> extends MappingBase<C> {
  readonly kind: 'vertex';
  readonly id: IdMapping<C>;
}

export interface EdgeMapping<C = Column> extends MappingBase<C> {
  readonly kind: 'edge';
  readonly src: IdMapping<C>;
  readonly dst: IdMapping<C>;
  readonly rank?: C;
}

export interface IdMapping<C = Column> {
  /** As declared. The space's id type decides, where it is known. */
  readonly type?: 'int' | 'string';
  /** Joined in order. */
  readonly parts: readonly ({ readonly column: C } | { readonly text: string })[];
  readonly hash: boolean;
}

export interface PropertyMapping<C = Column> {
  readonly name: string;
  /** As declared, in lower case and spelt as DESCRIBE does (`int64`, `geography(point)`). The schema decides. */
  readonly type?: string;
  readonly column: C;
  readonly nulls?: NullSettings<C>;
  /** An empty cell leaves the property out of the write, so a merge keeps what is stored. */
  readonly omitEmpty?: boolean;
  /** The property's own settings over its source's and the import's. */
  readonly format: ValueFormat;
}

export interface NullSettings<C = Column> {
  /** The cell text that means NULL. */
  readonly marker: string;
  readonly alternatives: readonly C[];
  readonly defaultValue?: string;
}

/** How to read cells whose spelling would otherwise be ambiguous. */
export interface ValueFormat {
  readonly decimal?: '.' | ',';
  /** A date pattern in Java's letters, such as `dd/MM/yyyy`. */
  readonly pattern?: string;
  /** An IANA name or an offset. Absent: the server's zone. */
  readonly timeZone?: string;
  /** What a number in a timestamp or datetime cell counts. */
  readonly unit?: 's' | 'ms' | 'us' | 'ns';
}
