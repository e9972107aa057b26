import type { Column, Mapping, PropertyMapping, Source, ValueFormat } from '../config/model.ts';
import { formatOf } from '../formats/registry.ts';
import type { Table } from '../formats/table.ts';
import { type Derived, derive, FORM_ADVICE, formOf, hasOwnIds } from './auto/describe.ts';
import { mappedColumns, missingColumns, positionsOf, propertyColumns } from './columns.ts';
import { type FolderColumns, folderColumnsOf, takesEveryColumn, withFolderValues } from './folder-columns.ts';
import type { LineRanks } from './ranks.ts';
import { withRowDigest } from './wanted-columns.ts';

/** A table with the mappings that read it: its source's, or those that its header and its name give. */
export interface MappedTable extends Table, Derived {
  readonly mappings: readonly Mapping[];
  /** How its cells spell values, for the properties that the header maps by itself. Each is yet to be `spelledIn` it. */
  readonly format: ValueFormat;
  /** Set where folders give columns, and some mapping takes every column. */
  readonly folders?: FolderColumns;
  /** Set once a multigraph's file is known to have parallel edges. */
  readonly ranks?: LineRanks;
}

/** Why some names are not the header that a source needs. */
export type HeaderProblem =
  | { readonly problem: 'no-ids' }
  | { readonly problem: 'missing'; readonly columns: readonly Column[] }
  | { readonly problem: 'repeated'; readonly column: Column }
  | { readonly problem: 'malformed'; readonly reason: string };

const COMMON_FORMS = ['named', 'gremlin', 'typed', 'neo4j'] as const;

/** Works out a table's mappings, with no schema. */
export function mapTable(table: Table, source: Source, fileName: string): MappedTable | HeaderProblem {
  const { header } = table;
  const folders = header ? folderColumnsOf(source, fileName, header) : {};
  const listed = table.isProjection ? source.mappings.map(withRowDigest) : source.mappings;
  const own = { ...source, mappings: listed.map((mapping) => withFolderValues(mapping, folders)) };
  const problem = header && (whyNotHeader(header, own) ?? repeatedColumn(header, own));
  if (problem) return problem;
  const derived = derive(own, fileName, header);
  if (typeof derived === 'string') return { problem: 'malformed', reason: derived };
  // Fail data of XML is JSON Lines, under the file's name with one more extension.
  const isXml = formatOf(source, { name: fileName.replace(/\.jsonl$/, '') }, false) === 'xml' || undefined;
  const mappings = (derived.mappings ?? own.mappings).map((mapping) => ({
    ...mapping,
    props: mapping.props?.map((property) => spelledIn(table, mapping, property)),
  }));
  const mapped = { ...table, isXml, format: own.format, ...derived, mappings };
  // Files whose folders are of no use go on sharing one table.
  const takesFolders =
    Object.keys(folders).length > 0 && mapped.mappings.some((each) => takesEveryColumn(each, source));
  return takesFolders ? { ...mapped, folders } : mapped;
}

/** Whether some of these columns have numbers that the table's format spells with a point, whatever the config says. */
export function hasOwnFractions(
  { hasDecimalPoints, header = [], textColumns = [] }: Table,
  columns: readonly Column[],
): boolean {
  const isText = (column: Column): boolean =>
    textColumns.includes(header[typeof column === 'number' ? column : positionsOf(column, header)[0]]);
  return hasDecimalPoints === true && !columns.every(isText);
}

/** With a decimal comma, a format's own number 1.234 would be read as 1234. A function may pass one on under any name. */
export function spelledIn(table: Table, { function: code }: Mapping, property: PropertyMapping): PropertyMapping {
  const hasPoints = code ? table.hasDecimalPoints : hasOwnFractions(table, propertyColumns(property));
  const { format } = property;
  return hasPoints && format.decimal === ',' ? { ...property, format: { ...format, decimal: undefined } } : property;
}

function whyNotHeader(names: readonly string[], source: Source): HeaderProblem | undefined {
  if (source.auto && formOf(names, source)) return undefined;
  if (source.auto && !hasOwnIds(source)) return { problem: 'no-ids' };
  const columns = missingColumns(mappedColumns(source.mappings), names);
  return columns.length > 0 ? { problem: 'missing', columns } : undefined;
}

function repeatedColumn(names: readonly string[], { mappings }: Source): HeaderProblem | undefined {
  const column = mappedColumns(mappings).find(
    (each) => typeof each === 'string' && positionsOf(each, names).length > 1,
  );
  return column === undefined ? undefined : { problem: 'repeated', column };
}

/** `place` is given for names that are a line of the file. Only then is advice on lines and delimiters to the point. */
export function explainHeaderProblem(
  found: HeaderProblem,
  names: readonly string[],
  { auto }: Source,
  place?: HeaderPlace,
): string {
  switch (found.problem) {
    case 'no-ids': {
      const wanted = auto?.form ? FORM_ADVICE[auto.form] : COMMON_FORMS.map((form) => FORM_ADVICE[form]).join('; or ');
      return `no header says where the ids are: ${showHeader(names, place)}. Name the columns ${wanted}, or map them in a config, which graphdrop init drafts`;
    }
    case 'missing': {
      const missing = found.columns.map((each) => (typeof each === 'number' ? `index ${each}` : JSON.stringify(each)));
      const advice = place ? '; check the mapping, csv.delimiter and csv.withHeader' : '';
      return `the header has no column ${missing.join(', ')}: ${showHeader(names, place)}${advice}`;
    }
    case 'repeated':
      return `the header names "${found.column}" more than once; rename one, or map it by index`;
    case 'malformed':
      return place ? `line ${place.line}: ${found.reason}` : found.reason;
  }
}

interface HeaderPlace {
  readonly line: number;
  readonly delimiter: string;
}

export function showHeader(names: readonly string[], place?: HeaderPlace): string {
  const shown = names.slice(0, 30).map((name) => JSON.stringify(name.slice(0, 60)));
  const opening = place ? `split at ${JSON.stringify(place.delimiter)}, line ${place.line} has` : 'the columns are';
  return `${opening} ${shown.join(', ')}`;
}
