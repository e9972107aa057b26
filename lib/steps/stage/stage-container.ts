import { quote } from '../../base/quote.ts';
import type { Source } from '../../config/model.ts';
import type { Member } from '../../formats/archive/member.ts';
import { FormatError, MisfitError } from '../../formats/format.ts';
import { sheetPath } from '../../formats/workbook/sheet-csv.ts';
import type { Sheet } from '../../formats/workbook/workbook.ts';
import { lakeSigns } from '../../sources/lake-tables.ts';
import { inNameOrder } from '../../sources/name-order.ts';
import { skipsFile } from '../../sources/no-data.ts';
import { ANY_DEPTH, hasWildcard, matchesWildcard } from '../../sources/wildcard.ts';
import type { Contents, InnerFile, Staged } from './staging.ts';

// An archive is read as a folder, and a workbook as a folder of sheets.

/** How the tables inside one object are staged. */
export interface Container {
  readonly name: string;
  readonly source: Source;
  readonly limit?: number;
  /** Stores CSV as it is. */
  copy(text: AsyncIterable<Buffer>): Promise<Staged>;
  /** Stages a member as any other file. */
  stage(member: Member): Promise<Staged>;
}

/** One task stages them all, and the job's plan lists them. */
const MAX_MEMBERS = 10_000;
const NAMES_SHOWN = 20;
/** The longest name that a disk takes, less room for the ending of fail data. */
const MAX_NAME_BYTES = 240;
/** What macOS adds to every archive. */
const RESOURCE_FORK = /(^|\/)(__MACOSX\/|\._|\.DS_Store$)/;
const ABOUT_THE_DATA = /^(read ?me|licen[cs]e|change ?log)$/i;
const TOOLS_FOLDER = /(^|\/)(\.[^/]*|node_modules|graphdrop-out)\//;

export async function stageArchive(
  members: AsyncIterable<Member> | Iterable<Member>,
  container: Container,
): Promise<Contents> {
  const { name, source } = container;
  const pattern = source.member ?? ANY_DEPTH;
  const takesAnyName = /(^|\/)\*\*?$/.test(pattern);
  const asFolder = { ...source, path: pattern, skipNoData: source.skipNoData ?? (takesAnyName || undefined) };
  const staged = new Map<string, Staged>();
  const [paths, skipped]: string[][] = [[], []];
  for await (const member of members) {
    const { path } = member;
    if (path === '' || RESOURCE_FORK.test(path)) continue;
    if (paths.push(path) > 20 * MAX_MEMBERS)
      throw new FormatError(`it has more than ${20 * MAX_MEMBERS} entries; unpack it`);
    if (!matchesWildcard(pattern, path)) continue;
    if (skipsFile(asFolder, path) || (pattern.includes(ANY_DEPTH) && TOOLS_FOLDER.test(path))) {
      skipped.push(`${name}/${path}`);
      continue;
    }
    refuseAnother(path, staged, source);
    staged.set(path, await about(path, () => container.stage(member)));
  }
  refuseLakeTables([...staged.keys()], paths);
  if (staged.size === 0) {
    const wanted = source.member === undefined ? 'no data file' : `no member ${quote(pattern)}`;
    throw new MisfitError(`it has ${wanted}${paths.length > 0 ? `, only ${listed(paths)}` : ''}; check the key member`);
  }
  const files = inNameOrder([...staged], ([path]) => path).flatMap(([member, own]): InnerFile[] => {
    skipped.push(...(own.contents?.skipped ?? []));
    const tables = own.contents?.files ?? [{ name: `${name}/${member}`, staged: own }];
    return tables.map((table) => {
      const within = { container: name, member, sheet: table.staged.within?.sheet };
      return { name: table.name, staged: { ...table.staged, within } };
    });
  });
  return { files, skipped };
}

function refuseAnother(path: string, staged: ReadonlyMap<string, Staged>, { member, auto }: Source): void {
  if (staged.has(path)) throw new FormatError(`it has two files named ${quote(path)}; make it again with one of them`);
  if (staged.size >= MAX_MEMBERS) throw new FormatError(`it has more than ${MAX_MEMBERS} data files; unpack it`);
  if (path.split('/').some((segment) => Buffer.byteLength(segment) > MAX_NAME_BYTES)) {
    throw new FormatError(`the name ${quote(path)} is longer than ${MAX_NAME_BYTES} bytes; shorten it`);
  }
  // Mappings that are meant for one table would take the rows of another for its own.
  if (staged.size === 0 || member !== undefined || auto) return;
  throw new MisfitError(
    `it has several data files, such as ${listed([...staged.keys(), path])}; name this source's with the key member, or write member: "**" for all of them`,
  );
}

function refuseLakeTables(taken: readonly string[], all: readonly string[]): void {
  for (const { folder, proof, refusal } of lakeSigns(taken)) {
    const isProof = (path: string): boolean => path.startsWith(folder) && proof.test(path);
    if (all.some(isProof)) throw new MisfitError(refusal);
  }
}

export async function stageWorkbook(sheets: readonly Sheet[], container: Container): Promise<Contents> {
  const { name: workbook, source, limit } = container;
  const pattern = source.sheet ?? '*';
  const fold = (name: string): string => name.trim().normalize('NFC').toLowerCase();
  const exact = sheets.filter(({ name }) => name === pattern);
  const matches =
    exact.length > 0
      ? exact
      : sheets.filter(({ name }) => matchesWildcard(fold(pattern), fold(name).replaceAll('/', '_')));
  const names = listed(sheets.map(({ name }) => name));
  if (matches.length === 0)
    throw new MisfitError(`it has no sheet ${quote(pattern)}, only ${names}; check the key sheet`);
  const style = { delimiter: source.csv.delimiter ?? ',', decimal: source.format.decimal ?? '.', limit };
  const files: InnerFile[] = [];
  const skipped: string[] = [];
  for (const { name: sheet, isHidden, read } of matches) {
    const name = sheetPath(workbook, sheet);
    if (hasWildcard(pattern) && (isHidden || ABOUT_THE_DATA.test(sheet))) {
      skipped.push(isHidden ? `${name} (hidden)` : name);
      continue;
    }
    const notes: string[] = [];
    const staged = await about(`sheet ${quote(sheet)}`, () =>
      container.copy(read({ ...style, note: (text) => notes.push(text) })),
    );
    if (staged.segments.length === 0) continue;
    files.push({ name, staged: { ...staged, notes, within: { container: workbook, sheet } } });
    if (files.length > 1 && source.sheet === undefined && !source.auto) {
      throw new MisfitError(
        `it has several sheets: ${names}; name this source's with the key sheet, or write sheet: "*" for all of them`,
      );
    }
  }
  if (files.length > 0) return { files, skipped };
  throw new MisfitError(
    `no sheet that is read has a value; it has ${names}, of which the key sheet can name a hidden one`,
  );
}

/** Says in which table a fault lies. */
async function about<T>(table: string, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof FormatError)) throw error;
    throw new (error instanceof MisfitError ? MisfitError : FormatError)(`${table}: ${error.message}`);
  }
}

function listed(names: readonly string[]): string {
  const more = names.length > NAMES_SHOWN ? ` and ${names.length - NAMES_SHOWN} more` : '';
  return `${names
    .slice(0, NAMES_SHOWN)
    .map((name) => quote(name))
    .join(', ')}${more}`;
}
