import type { SourceObject } from '../../base/object-store.ts';
import type { Source } from '../../config/model.ts';
import type { HostLimits } from '../../engine/state.ts';
import { MAX_ROW_BYTES } from '../../formats/format.ts';
import type { Table } from '../../formats/table.ts';
import { isSheetPath, sheetCsvSettings } from '../../formats/workbook/sheet-csv.ts';
import type { RemoteObject } from '../../sources/connector.ts';

/** One input of a job, before any of it is read. */
export type ListedObject =
  | (SourceObject & { readonly isRemote?: false })
  | (RemoteObject & { readonly isRemote: true; readonly source: number });

/** The frozen choice of what a job loads, in the order in which it applies. */
export interface Listing {
  readonly objects: readonly ListedObject[];
  /** So many of the last objects are not loaded. A roll reads them again, as they may head its new files. */
  readonly spareHeaders?: number;
  /** What was left out, and why. */
  readonly notes: readonly string[];
  /** For a swap: it changes with the snapshot, and with how that is mapped. */
  readonly digest?: string;
}

/** A work file that holds a run of a staged file's bytes. */
export interface Segment {
  readonly key: string;
  readonly bytes: number;
  /** Where its records were made from rows of another format: how many, and the work file with the rows themselves. */
  readonly originals?: { readonly key: string; readonly rows: number };
}

/** What stands in for an object that is not plain UTF-8 CSV in the host's own store. */
export interface Staged {
  /** End to end, they are the file that later steps read. */
  readonly segments: readonly Segment[];
  /** What its text was decoded from, and so what its fail data is written in. */
  readonly encoding?: string;
  /** Set where the segments hold escaped CSV, one line for each row of another format. */
  readonly records?: StagedRecords;
  /** Why it could not be staged, in a job that goes on without it. */
  readonly refusal?: string;
  /** Set for an archive or a workbook, which has no segments of its own. */
  readonly contents?: Contents;
  /** Set for each of the files that those stand for. */
  readonly within?: Within;
  /** A plain sentence for each way in which its cells were not read plainly. */
  readonly notes?: readonly string[];
}

export interface Contents {
  readonly files: readonly InnerFile[];
  /** The names of those that were left out as no data. */
  readonly skipped: readonly string[];
}

export interface InnerFile {
  /** What reports call it, such as `data.zip/people.csv` or `book.xlsx/People`. */
  readonly name: string;
  readonly staged: Staged & { readonly within: Within };
}

/** Where a table lies in an object. A sheet of a workbook in an archive has both a member and a sheet. */
export interface Within {
  /** The object's name. */
  readonly container: string;
  readonly member?: string;
  readonly sheet?: string;
}

/** A source with the settings under which one of its files is read. Those of a sheet are not the config's to choose. */
export function sourceAsStaged(
  source: Source,
  file: { name: string; staged?: Staged },
  isRepair: boolean = false,
): Source {
  const isSheet = file.staged?.within?.sheet !== undefined;
  return isSheet || (isRepair && isSheetPath(file.name))
    ? { ...source, csv: sheetCsvSettings(source.csv, isSheet) }
    : source;
}

export interface Fractions {
  /** The columns in which some cell is a number with a decimal point. */
  readonly fractionColumns?: readonly string[];
  /** In its place, a job that the last release staged says only whether there is one. */
  readonly hasFractions?: boolean;
}

export function fractionColumnsOf(
  { fractionColumns, hasFractions }: Fractions,
  header: readonly string[],
): readonly string[] {
  return fractionColumns ?? (hasFractions ? header : []);
}

export interface StagedRecords extends Fractions {
  readonly header: readonly string[];
  /** The property type of each column, where the format has one. */
  readonly types?: readonly (string | null)[];
  /** The mapped columns that no row has. */
  readonly unseen: readonly string[];
  /** Only its content showed it to be JSON. */
  readonly isUnnamedJson?: boolean;
  /** `types` has each column where a string spells a number. */
  readonly hasTypedNumbers?: boolean;
  /** Its fail data starts with a BOM. */
  readonly hasBom: boolean;
}

/** Staging has already held each row to `csv.maxRecordBytes`, and escapes may have made it longer. */
const RECORD_DIALECT: Table['dialect'] = {
  delimiter: ',',
  escaped: true,
  quotes: false,
  lazyQuotes: false,
  backslashEscapes: false,
  trim: false,
  maxRecordBytes: MAX_ROW_BYTES,
};

export function tableOfRecords(records: StagedRecords): Table {
  const { header, types, hasTypedNumbers } = records;
  const fractionColumns = fractionColumnsOf(records, header);
  const hasDecimalPoints = fractionColumns.length > 0;
  const textColumns = hasDecimalPoints ? header.filter((name) => !fractionColumns.includes(name)) : undefined;
  const columns = header.length > 0 ? { header, types, textColumns, width: header.length } : { isEmpty: true };
  return { dialect: RECORD_DIALECT, ...columns, hasDecimalPoints, hasTypedNumbers, isProjection: true };
}

/** A run of a large file's parts, which a task of its own stages. */
export interface FilePiece {
  /** The object's position in the listing. */
  readonly object: number;
  readonly format: string;
  readonly firstPart: number;
  readonly lastPart: number;
  /** Set where `limit` falls inside it. */
  readonly maxRows?: number;
  /** The file's bytes, if its own place has no ranged reads. */
  readonly copy?: readonly Segment[];
}

/** What a stage task leaves. An object that is read where it is has null. */
export interface StageOutput {
  readonly staged: readonly (Staged | null)[];
  readonly pieces: readonly FilePiece[];
}

/** What a task that staged a piece leaves. */
export interface PieceOutput extends Fractions {
  readonly object: number;
  readonly segments: readonly Segment[];
  readonly refusal?: string;
}

export const STAGING_STEPS = { list: 'list', objects: 'stage', pieces: 'stage-pieces' } as const;

/** What one task can stage of an object, as inflation cannot be handed over. */
export function stagingLimits({ staging }: HostLimits): Required<HostLimits>['staging'] {
  return staging ?? { compressedBytes: Infinity, inflatedBytes: Infinity };
}
