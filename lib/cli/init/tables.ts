// What init knows of some tables, whether it found that in files or in a database's catalog.

/** A value that the config takes from the environment, such as a password. */
export class Variable {
  readonly name: string;

  constructor(name: string) {
    this.name = name;
  }
}

/** Keys of a config, with their values. Those that are undefined, and blocks with no key, are not written. */
export interface ConfigBlock {
  readonly [key: string]: string | number | boolean | readonly string[] | Variable | ConfigBlock | undefined;
}

/** Why something is so, in a few words for a comment. */
export interface Evidence {
  readonly reason: string;
  /** The comment asks the user to check it. */
  readonly isGuess?: boolean;
}

export interface TableDescription {
  /** No two tables have the same. */
  readonly name: string;
  /** Other names by which a space may know it, the likeliest first. */
  readonly aliases?: readonly string[];
  /** The keys of a source that reads it, such as `path`. A table in several places has a block for each. */
  readonly sources: readonly ConfigBlock[];
  /** For each of those, the columns that it lacks. */
  readonly absentColumns?: readonly (readonly string[])[];
  /** Sentences for the comment above its source. */
  readonly notes?: readonly string[];
  readonly columns: readonly ColumnDescription[];
  readonly key?: Key;
  readonly foreignKeys: readonly ForeignKey[];
  /** Its rows are known to be edges, from its first foreign key to its second, whatever key it has. */
  readonly isEdgeList?: boolean;
  /** The column in which such a list has its edges' ranks. */
  readonly rank?: string;
  /** Whether two rows have the same first two foreign keys. If that is unknown, they may unless those are the key. */
  readonly pairsRepeat?: boolean;
  /** Whether two rows are the same in every column. If that is unknown, they may unless there is a key. */
  readonly rowsRepeat?: boolean;
}

export interface ColumnDescription {
  /** No two of a table have the same. */
  readonly name: string;
  /** Where it is, if its name does not pick it. */
  readonly index?: number;
  /** A property type, such as `int64`. It goes in a comment, and `settings.type` is what sets one. */
  readonly type?: string;
  /** The comment on its property, in place of the type. */
  readonly note?: string;
  /** More keys for its property, such as `type` or `pattern`. */
  readonly settings?: ConfigBlock;
}

export interface Key {
  readonly columns: readonly string[];
  readonly evidence: Evidence;
  /** A database holds it unique. Any other key is checked by each job. */
  readonly isEnforced?: boolean;
}

export interface ForeignKey {
  readonly columns: readonly string[];
  /** The table that it refers to. If none has this name, an edge's end becomes a vertex with a tag of this name. */
  readonly table: string;
  /** The columns of that table that `columns` hold, in the same order. By default its key. */
  readonly references?: readonly string[];
  readonly evidence: Evidence;
  /** It is declared NOT NULL. */
  readonly isRequired?: boolean;
  /** A cell that stands for no reference, besides an empty one and NULL. */
  readonly nullValue?: string;
}

export interface DataSet {
  readonly tables: readonly TableDescription[];
  /** Its ids already tell the rows of all its tables apart, so they get no prefix. */
  readonly hasGlobalIds?: boolean;
}
