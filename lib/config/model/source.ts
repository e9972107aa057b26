import type { Input } from './input.ts';
import type { Action, IdMapping, Mapping, PropertyMapping, ValueFormat } from './mapping.ts';

export interface Source extends Origin, Input {
  readonly batchRows: number;
  /** For properties that the header maps by itself. */
  readonly format: ValueFormat;
  /** Tags first, then edges, each in config order. */
  readonly mappings: readonly Mapping[];
  /** Set where each file maps itself, by its header and its name. */
  readonly auto?: AutoMapping;
  /** Leaves out the files whose names show that they hold no rows, and says so. */
  readonly skipNoData?: boolean;
  /** A job has left out its edge mappings, for the sake of which its vertices repeat. */
  readonly repeatsVertices?: boolean;
  /** How many columns a file must have. */
  readonly columnCount?: number;
  /** Where a job on one machine puts a copy of each file's fail data. `{folder}` and `{name}` are the file's. */
  readonly failDataPath?: string;
}

/** In the order in which a header is tried. */
export const FORMS = ['apoc', 'graph', 'neo4j', 'typed', 'gremlin', 'named'] as const;
export type Form = (typeof FORMS)[number];

export interface AutoMapping {
  /** Absent: whichever the header fits. */
  readonly form?: Form;
  readonly action: Action;
  readonly isDefaultAction?: boolean;
  /** What each id starts from. The header gives its column. */
  readonly id?: IdMapping;
  /** Whether a typed header must, or must not, start with `:LABEL`. */
  readonly withLabel?: boolean;
  /** The cell that means NULL. Absent: `null` in Gremlin CSV, and else the rules of each type. */
  readonly nullValue?: string;
  readonly keepEdgeIdAs?: string;
  /** Between the labels, and the items of an array, in neo4j-admin's CSV. Absent: a semicolon. */
  readonly arrayDelimiter?: string;
  /** There, an id of several columns is their cells end to end. */
  readonly concatIds?: boolean;
  readonly expireSeconds?: number;
  readonly time?: PropertyMapping;
}

/** Where a source's bytes come from. */
export interface Origin {
  /** A file or wildcard as the config gives it, or a URL without its credentials and query. Safe to show. */
  readonly path: string;
  /** The values of the path's custom macros, by lower-case name. */
  readonly macros?: Readonly<Record<string, readonly string[]>>;
  /** Absent for the host's own files. */
  readonly remote?: Remote;
  /** Its rows are messages with offsets, and each job goes on where the last one stopped. */
  readonly isStream?: boolean;
  /** Set for a database's table or query. The sources that have the same are read in one transaction. */
  readonly snapshot?: string;
  /** The column of such a source by which a roll finds its new rows. */
  readonly increasingColumn?: string;
}

/** Each connector extends this with what it needs, and no one else reads that. */
export interface Remote {
  readonly kind: string;
}

/** The name under which the host keeps a credential. */
export type SecretName = string;

/** The column that holds a message's own time, where a mapping reads it. */
export const MESSAGE_TIME = '@time';
