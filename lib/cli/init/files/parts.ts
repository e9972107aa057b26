import { quote } from '../../../base/quote.ts';
import { namesIn } from '../../../mapping/auto/file-names.ts';
import { foldName, positionsOf } from '../../../mapping/columns.ts';
import { type ColumnProfile, columnType, widerType } from '../../../mapping/infer/column-type.ts';
import { addValue, addValues, emptyValues } from '../../../mapping/infer/value-profile.ts';
import type { ElementSchema } from '../../../nebula/schema.ts';
import { elementNamed } from '../live-space.ts';
import type { ColumnDescription, ConfigBlock, TableDescription } from '../tables.ts';
import type { ColumnCells } from './cells.ts';
import { type Codes, codeOf, tuplesOf } from './codes.ts';
import { groupBy, sourcesFor } from './paths.ts';
import type { FileSample } from './sample.ts';

export interface SampledColumn extends ColumnDescription {
  readonly type: string;
  readonly codes: Codes;
  /** In text, the cells such as `NA`, which may be missing values and may be codes. */
  readonly markers: readonly string[];
  readonly hasNull: boolean;
  readonly longest: number;
}

/** The samples of a table's files, together. */
export interface SampledTable extends Omit<TableDescription, 'foreignKeys'> {
  readonly aliases: readonly string[];
  readonly notes: readonly string[];
  readonly columns: readonly SampledColumn[];
  readonly rows: Codes;
  readonly isWhole: boolean;
  /** Its columns have names that somebody chose. */
  readonly isNamed: boolean;
  /** The tag or edge type of the space that has its name. */
  readonly element?: ElementSchema;
}

interface Part {
  readonly file: FileSample;
  readonly columns: ReadonlyMap<string, ColumnCells & { readonly index?: number }>;
}

const HIVE_TYPES: Readonly<Record<string, string>> = { int64: 'bigint', datetime: 'timestamp' };

/** Files of one name, whose columns agree, are the parts of one table. */
export function tablesOf(files: readonly FileSample[], elements: readonly ElementSchema[]): SampledTable[] {
  const groups: { name: string; element?: ElementSchema; parts: Part[] }[] = [];
  for (const file of files) {
    const name = unnumberedName(file.path);
    const element = elementNamed(namesIn(file.path), elements)?.element;
    const part = partOf(file, element);
    const group = groups.find((each) => each.name === name && each.element === element && agree(each.parts[0], part));
    if (group) group.parts.push(part);
    else groups.push({ name, element, parts: [part] });
  }
  const taken = new Set<string>();
  const tables = groups.map(({ name: unnumbered, element, parts }) => {
    const names = namesIn(parts[0].file.path);
    const isPart = parts.length > 1 || /\d_\d+$/.test(names[0]);
    const own = isPart ? unnumbered : names[0];
    const folder = names.find((each) => ![names[0], unnumbered].includes(each));
    const name = [own, `${folder ?? own}_${own}`, `${own}_${taken.size}`].find((each) => !taken.has(each)) as string;
    taken.add(name);
    return { ...joined(parts, files), name, aliases: names, element };
  });
  return withNullSpelling(tables);
}

/** A job reads `NULL` in text as no value only where the same file has it among numbers. One tool wrote them all. */
function withNullSpelling(tables: readonly SampledTable[]): SampledTable[] {
  const showsIt = ({ columns }: SampledTable): boolean =>
    columns.some(({ type, hasNull }) => hasNull && type !== 'string');
  const proof = tables.find(showsIt);
  const spelt = (column: SampledColumn): SampledColumn => ({
    ...column,
    note: `${column.note}; NULL is no value, as in ${proof?.name}`,
    settings: { ...column.settings, nullValue: 'NULL' },
  });
  return tables.map((table) =>
    proof && !showsIt(table)
      ? { ...table, columns: table.columns.map((each) => (each.hasNull ? spelt(each) : each)) }
      : table,
  );
}

function unnumberedName(path: string): string {
  const [first, second = ''] = namesIn(path);
  return first.startsWith(second) && /^[\d\s_()-]+$/.test(first.slice(second.length)) && second ? second : first;
}

function partOf(file: FileSample, element: ElementSchema | undefined): Part {
  const { header, folders, rows } = file;
  const names = header?.map((name) => name.trim()) ?? namesByPosition(file, element);
  // A mapping with no header cannot name a folder's column, unless the source declares all the others.
  const isByName = header !== undefined || Object.keys(folders).length > 0;
  const columns = new Map<string, ColumnCells & { index?: number }>();
  for (const [at, cells] of file.columns.entries()) {
    const isBlank = cells.codes.every(Number.isNaN);
    const isRowNumber = at === 0 && cells.codes.every((code, row) => code === cells.codes[0] + row);
    if (names[at] === '' && (isBlank || isRowNumber)) continue;
    const isPicked = isByName && names[at] !== '' && positionsOf(names[at], names).length === 1;
    let name = names[at] || `c${at}`;
    for (let count = 2; columns.has(name); count++) name = `${names[at]}_${count}`;
    columns.set(name, { ...cells, index: isPicked ? undefined : at });
  }
  for (const [name, value] of Object.entries(folders)) columns.set(name, folderCells(value, rows.length));
  if (header || !isByName) return { file, columns };
  const declared = file.columns.map(({ profile }, at) => {
    const { type } = columnType(profile);
    return `\`${names[at]}\`:${HIVE_TYPES[type] ?? type}`;
  });
  return { file: { ...file, keys: { columns: `ROW<${declared.join(', ')}>`, ...file.keys } }, columns };
}

/** A file that is named after a tag or edge type has its ids and then its properties, or only those. */
function namesByPosition({ columns, folders }: FileSample, element: ElementSchema | undefined): string[] {
  const inFolders = Object.keys(folders).map(foldName);
  const props = (element?.props ?? []).map(({ name }) => name).filter((name) => !inFolders.includes(foldName(name)));
  const orders =
    element?.kind === 'edge'
      ? [
          ['src', 'dst', ...props],
          ['src', 'dst', 'rank', ...props],
        ]
      : [['id', ...props], props];
  const fitting = orders.find((names) => names.length === columns.length && new Set(names).size === names.length);
  return (element && fitting) ?? columns.map((_, at) => `c${at}`);
}

function folderCells(value: string | null, rows: number): ColumnCells {
  const values = emptyValues();
  const bytes = Buffer.from(value ?? '');
  addValue(values, bytes, {});
  const codes = new Float64Array(rows).fill(value ? codeOf(bytes) : Number.NaN);
  return { profile: { values }, spelling: {}, settings: {}, codes, markers: [], hasNull: false, longest: bytes.length };
}

/** A later part may have gained columns, or have them in another order. */
function agree(a: Part, b: Part): boolean {
  const [fewer, more] = [a.columns, b.columns].sort((x, y) => x.size - y.size);
  const isWithin = [...fewer].every(([name, { index }]) => more.has(name) && more.get(name)?.index === index);
  return isWithin && fewer.size * 2 >= more.size;
}

function joined(parts: readonly Part[], all: readonly FileSample[]): Omit<SampledTable, 'name' | 'aliases'> {
  const names = [...new Set(parts.flatMap(({ columns }) => [...columns.keys()]))];
  const absentIn = ({ columns }: Part): string[] => names.filter((name) => !columns.has(name));
  const alike = groupBy(parts, (part) =>
    JSON.stringify([part.file.keys, Object.keys(part.file.folders), absentIn(part)]),
  );
  const sources = alike.flatMap((own) =>
    sourcesFor(
      own.map(({ file }) => file),
      all,
    ).map((keys) => ({ keys, absent: absentIn(own[0]) })),
  );
  const columns = names.map((name) => joinedColumn(name, parts));
  const { file: first } = parts[0];
  const inFolders = columns
    .filter(({ name }) => name in first.folders)
    .map(({ codes }) => codes.map((code) => code || 0));
  const doubts = parts.find(({ file }) => file.doubts.length > 0)?.file.doubts ?? [];
  return {
    sources: sources.map(({ keys }) => keys),
    absentColumns: sources.map(({ absent }) => absent),
    notes: [...first.notes, ...doubts.map((doubt) => `GUESS: ${doubt}`)],
    columns,
    rows: tuplesOf([concatenated(parts.map(({ file }) => file.rows)), ...inFolders]),
    isWhole: parts.every(({ file }) => file.isWhole),
    isNamed: first.header !== undefined || names[0] !== 'c0',
  };
}

function joinedColumn(name: string, parts: readonly Part[]): SampledColumn {
  const present = parts.flatMap(({ columns }) => columns.get(name) ?? []);
  const values = emptyValues();
  const profile: ColumnProfile = { values };
  for (const {
    profile: { declared, values: own },
  } of present) {
    if (own) addValues(values, own);
    if (declared) profile.declared = widerType(profile.declared ?? declared, declared);
  }
  const { type, whyText, merged } = columnType(profile);
  const markers = [...new Set(present.flatMap((cells) => cells.markers))];
  const missing = type === 'string' ? [] : markers.map((marker) => codeOf(Buffer.from(marker)));
  const codes = concatenated(
    parts.map(({ file, columns }) => columns.get(name)?.codes ?? file.rows.map(() => Number.NaN)),
  );
  return {
    name,
    index: present[0].index,
    type,
    note: merged
      ? `GUESS: text, since ${merged.map(quote).join(' and ')} would become one number`
      : `${type} so far${whyText ? `, since ${whyText}` : ''}`,
    settings: merged ? { type: 'string' } : sharedSettings(present),
    codes: codes.map((code) => (missing.includes(code) ? Number.NaN : code)),
    markers: type === 'string' ? markers : [],
    longest: present.reduce((most, { longest }) => Math.max(most, longest), 0),
    hasNull: present.some(({ hasNull }) => hasNull),
  };
}

/** Where the parts differ, each is left to show its own way. */
function sharedSettings([first, ...others]: readonly ColumnCells[]): ConfigBlock {
  return others.every(({ settings }) => JSON.stringify(settings) === JSON.stringify(first.settings))
    ? first.settings
    : {};
}

function concatenated(pieces: readonly Codes[]): Codes {
  const all = new Float64Array(pieces.reduce((length, piece) => length + piece.length, 0));
  let at = 0;
  for (const piece of pieces) {
    all.set(piece, at);
    at += piece.length;
  }
  return all;
}
