import type { SourceObject } from '../base/object-store.ts';
import type { Import } from '../config/model.ts';
import type { AbsentKeys } from '../convert/statement-kinds.ts';
import type { DataBounds } from '../formats/table.ts';
import type { Binding } from '../mapping/bind/binding.ts';
import type { KnownElement } from '../mapping/infer/profile.ts';
import type { MappedTable } from '../mapping/mapped-table.ts';
import type { FileEvidence } from '../mapping/reading/evidence.ts';
import type { FileReading } from '../mapping/reading/rule.ts';
import type { CreateStatements } from '../nebula/ngql/ddl.ts';
import type { SpaceSchema } from '../nebula/schema.ts';
import type { Staged } from './stage/staging.ts';

/** What a job was asked to do, frozen when it was made. */
export interface JobRequest {
  readonly id: string;
  readonly import: Import;
  /** In the order in which they apply. */
  readonly objects: readonly SourceObject[];
  /** They are separate uploads, and not one data set, so a bad one fails alone. */
  readonly isOfUploads?: true;
  readonly repair: boolean;
  /** The space may have newer data than its files, which it must not overwrite. */
  readonly isOvertaken?: true;
  /** Tells what this import remembers between jobs from what others do. */
  readonly importId?: string;
  /** Set when a schedule or a command started the job. */
  readonly firing?: { readonly firedAt: number; readonly parameters: Readonly<Record<string, string>> };
  readonly warnings: readonly string[];
}

/** Bytes of CSV. `size` counts those that are read: the staged ones if there are any, and none past `limit`. */
export interface InputFile extends SourceObject {
  readonly staged?: Staged;
  /** Its rows get its time, which its fail data must therefore keep. */
  readonly keepsTime?: boolean;
}

export interface JobTable extends MappedTable {
  readonly source: number;
  /** Set if it is a plain table as some file's evidence has revised it. */
  readonly reading?: FileReading;
}

export interface JobFile extends InputFile, DataBounds {
  /** The position of its table among the job's, and so among the plan's bindings. */
  readonly binding: number;
  /** Where evidence has revised its table, the position of the plain one. */
  readonly plainBinding?: number;
  /** What its rows have shown so far. Absent while they show nothing unusual. */
  readonly evidence?: FileEvidence;
  /** What follows from that, in plain sentences. */
  readonly evidenceNotes?: readonly string[];
  /** Whether a check is to observe each of its rows, or has. */
  readonly survey?: 'due' | 'done';
  /** What the last pass made of its rows is void. */
  readonly isStale?: boolean;
  /** For a repair, the work file that says where each of its rows was rejected, if that is known. */
  readonly origins?: string;
  /** Why the job goes on without it. */
  readonly refusal?: string;
}

/** What the files show by themselves, before the graph is asked anything. */
export interface JobInputs {
  readonly import: Import;
  readonly files: readonly JobFile[];
  readonly tables: readonly JobTable[];
  readonly chunkBytes: number;
  readonly isOfUploads?: true;
  readonly warnings: readonly string[];
}

/** What rows are read by when they must first show which schema to create. */
export interface InferenceInputs extends JobInputs {
  /** The tags and edge types that need not be inferred. */
  readonly known: readonly KnownElement[];
}

/** The statement that adds these properties to a tag or an edge type. */
export interface Alteration {
  readonly element: string;
  readonly props: readonly string[];
  readonly statement: string;
}

/** The job's inputs, fitted to a frozen schema. Every task after that works from this alone. */
export interface Plan extends JobInputs {
  readonly schema: SpaceSchema;
  readonly bindings: readonly Binding[];
  /** What the rows will land on. It is `unknown` when hooks that have not run yet will change the data. */
  readonly graph: 'live' | 'empty' | 'unknown';
  /** How many of the schema's elements, from the first, the graph has now. A hook or the job will create the others. */
  readonly existingElements: number;
  /** The statements that create the rest, if the job is to. */
  readonly creates?: Partial<CreateStatements> & { readonly alterations?: readonly Alteration[] };
  /** The statements that create indexes and fill them, after the load. */
  readonly indexes?: { readonly creates: readonly string[]; readonly rebuilds: readonly string[] };
  /** A live space that had no vertex when the job planned. */
  readonly hasNoVertices?: boolean;
  /** Set if the space has an index. */
  readonly absentKeys?: AbsentKeys;
  /** Why columns that are mostly numbers or dates are created as text. */
  readonly typeNotes?: readonly string[];
  /** Keys are hashed into this many buckets, a power of two. */
  readonly buckets: number;
}
