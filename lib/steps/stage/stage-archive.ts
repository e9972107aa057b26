import { quote, quoteSome } from '../../base/quote.ts';
import type { Source } from '../../config/model.ts';
import type { Member } from '../../formats/archive/member.ts';
import { FormatError, MisfitError } from '../../formats/format.ts';
import { lakeSigns } from '../../sources/lake-tables.ts';
import { inNameOrder } from '../../sources/name-order.ts';
import { skipsFile } from '../../sources/no-data.ts';
import { ANY_DEPTH, matchesWildcard } from '../../sources/wildcard.ts';
import { about, type Container } from './container.ts';
import type { Contents, InnerFile, Staged } from './staging.ts';

/** One task stages them all, and the job's plan lists them. */
const MAX_MEMBERS = 10_000;
/** The longest name that a disk takes, less room for the ending of fail data. */
const MAX_NAME_BYTES = 240;
/** What macOS adds to every archive. */
const RESOURCE_FORK = /(^|\/)(__MACOSX\/|\._|\.DS_Store$)/;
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
    throw new MisfitError(
      `it has ${wanted}${paths.length > 0 ? `, only ${quoteSome(paths)}` : ''}; check the key member`,
    );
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
    `it has several data files, such as ${quoteSome([...staged.keys(), path])}; name this source's with the key member, or write member: "**" for all of them`,
  );
}

function refuseLakeTables(taken: readonly string[], all: readonly string[]): void {
  for (const { folder, proof, refusal } of lakeSigns(taken)) {
    const isProof = (path: string): boolean => path.startsWith(folder) && proof.test(path);
    if (all.some(isProof)) throw new MisfitError(refusal);
  }
}
