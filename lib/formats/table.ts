import type { CsvSettings } from '../config/model.ts';
import type { Dialect } from './csv/scanner.ts';

/** What a file of any format is to the mappings. Many files may have one table, as it says nothing of their sizes. */
export interface Table {
  /** How its rows are cut into cells. */
  readonly dialect: Dialect;
  /** The names of its columns, if they have any. */
  readonly header?: readonly string[];
  /** The property type of each column of the header, where the format or the config gives one. */
  readonly types?: readonly (string | null)[];
  /** With a header, the cells that each row must have. */
  readonly width?: number;
  /** With no header, the most cells that a row may have. */
  readonly maxWidth?: number;
  /** `maxWidth` is that of the file's own rows, as the config states none. */
  readonly hasUsualWidth?: boolean;
  /** The columns that the header leaves unnamed and nothing reads. A value in one would be lost. */
  readonly unnamed?: readonly number[];
  /** Its values may be indented. */
  readonly isXml?: boolean;
  /** It was to have a header, and has nothing at all. */
  readonly isEmpty?: boolean;
  /** Some cell is a number that its format spells with a decimal point, whatever the config says. */
  readonly hasDecimalPoints?: boolean;
  /** The columns that hold no such number, so that the config's decimal mark still holds in them. */
  readonly textColumns?: readonly string[];
  /** Its format tells numbers from strings, and `types` has each column where a string spells a number. */
  readonly hasTypedNumbers?: boolean;
  /** Its cells are only some of each row's values, so the column `WHOLE_ROW` stands for all of them. */
  readonly isProjection?: boolean;
}

/** Where one file's header and rows are. */
export interface DataBounds {
  /** The header ends where the rows start. */
  readonly headerStart: number;
  readonly dataStart: number;
  readonly dataLine: number;
  readonly titleLines: readonly number[];
  /** The header's line, where another file holds it. */
  readonly borrowedHeader?: string;
  /** A plain sentence for each way in which the file is not read plainly. Absent if there is none. */
  readonly notes?: readonly string[];
}

/** The bounds of a file that has nothing before its rows. */
export function rowsFrom(offset: number): DataBounds {
  return { headerStart: offset, dataStart: offset, dataLine: 1, titleLines: [] };
}

export function dialectOf({ withHeader: _, ...csv }: CsvSettings, delimiter: string): Dialect {
  return { ...csv, delimiter };
}
