import type { IdSpelling, ValueFormat } from '../../config/model.ts';
import type { Scanner } from '../../formats/csv/scanner.ts';
import type { Table } from '../../formats/table.ts';
import type { FileEvidence } from './evidence.ts';

/** One way in which the mappings read a column. */
export interface ColumnUse {
  readonly column: number;
  /** `untyped` while the schema is not known. A date is any type that has a day. */
  readonly kind: 'integer' | 'float' | 'date' | 'text' | 'id' | 'other' | 'untyped';
  /** Set for an id that no evidence changes: it is stored as an integer, or is taken as it is. */
  readonly idKind?: 'integer' | 'exact';
  /** What the config says of its spelling. */
  readonly format: ValueFormat;
}

/** How a column spells its values, where the config does not say. */
export type ColumnReading = Pick<ValueFormat, 'decimal' | 'doubtsMarks' | 'dateOrder'> & Omit<IdSpelling, 'nullValue'>;

/** Whatever a file's evidence shows that is not its plain reading. Files that are read alike have equal ones. */
export interface FileReading {
  readonly columns?: Readonly<Record<number, ColumnReading | undefined>>;
  readonly table?: Partial<Pick<Table, 'dialect' | 'maxWidth'>>;
}

export interface FileFacts {
  /** As the config and the file's head give it. */
  readonly table: Table;
  readonly uses: readonly ColumnUse[];
  readonly evidence: FileEvidence;
  /** That of all the job's files that have its source, header and delimiter. */
  readonly siblings?: FileEvidence;
  /** All the job's files, whose ids name each other. */
  readonly job?: readonly FileFacts[];
  /** Every row has been observed, so a sign that is absent is not in the file. */
  readonly isSurveyed?: boolean;
  readonly isRepair?: boolean;
}

export interface Finding extends FileReading {
  /** Asks for a check that observes every row, those too that the kernel would take. */
  readonly isSurveyed?: boolean;
  /** A plain sentence for each thing that it changes. */
  readonly notes?: readonly string[];
  /** Why the job must stop. It counts only once all the evidence is in. */
  readonly refusal?: string;
}

/** One matter in which files differ: the signs to look for, and what follows from them. */
export interface ReadingRule {
  /** Whether `signOfCell` is to see the column. */
  watches?(use: ColumnUse): boolean;
  /** Names what a cell shows, if anything. Of the cells that the kernel converts, it sees the first of each shape. */
  signOfCell?(row: Scanner, column: number, use: ColumnUse): string | undefined;
  /** The same for a whole row, which may be broken. */
  signOfRow?(row: Scanner, table: Table, uses: readonly ColumnUse[]): string | undefined;
  /** The sign that every row has that the kernel takes. */
  signOfPlainRows?(table: Table): string | undefined;
  /** False if this evidence, with any more of which that is false too, leaves the plain reading. */
  needsSettling(file: FileFacts): boolean;
  settle(file: FileFacts): Finding;
}
