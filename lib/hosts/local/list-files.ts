import { accessSync, constants, existsSync, readdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { isAbsolute, join, parse, relative, resolve, sep } from 'node:path';
import { ConfigError } from '../../base/errors.ts';
import type { SourceObject } from '../../base/object-store.ts';
import { type Import, readsStandardInput, type Source } from '../../config/model.ts';
import { OUTPUT } from '../../report/report.ts';
import { lakeSigns } from '../../sources/lake-tables.ts';
import { matchesPath, toWildcard } from '../../sources/macros.ts';
import { inJobOrder, isRemote, matchSources } from '../../sources/match.ts';
import { skippedNotes, skipsFile } from '../../sources/no-data.ts';
import { hasWildcard, matchesWildcard } from '../../sources/wildcard.ts';
import { isLoaded } from '../../steps/options.ts';
import { versionOf } from './file-store.ts';

/** The files that an import's paths and wildcards name, starting from the config's folder. What is skipped is noted. */
export function listSourceFiles(config: Import, folder: string, notes: string[] = []): SourceObject[] {
  const problems: string[] = [];
  const skipped = new Set<string>();
  const objects = config.sources.flatMap((source, position) => {
    if (isRemote(source) || readsStandardInput(source) || !isLoaded(source, config.settings)) return [];
    const path = toWildcard(source);
    const start = isAbsolute(path) ? parse(path).root : folder;
    const segments = path.slice(isAbsolute(path) ? start.length : 0).split(sep === '/' ? '/' : /[\\/]/);
    const asConfigured = (match: string): string => slashed(isAbsolute(path) ? match : relative(folder, match));
    const skip = (match: string): void => void skipped.add(asConfigured(match));
    const matches = expand(start, segments, skip).filter((match) => matchesPath(source, asConfigured(match)));
    const files = matches.filter((match) => {
      const isFile = statSync(match).isFile();
      const isSkipped = isFile ? skipsFile(source, asConfigured(match)) : source.skipNoData && segments.at(-1) !== '**';
      if (isSkipped) skip(match);
      return isFile && !isSkipped;
    });
    // Nothing may have come yet for a window.
    if (files.length === 0 && config.policy?.loader !== 'roll') problems.push(whyNoFile(source, folder, matches));
    return files.map((file) => pin(file, position, folder, problems));
  });
  if (problems.length > 0) throw new ConfigError(problems);
  refuseLakeTables(objects.map(({ key }) => slashed(resolve(folder, key))));
  notes.push(...skippedNotes([...skipped]));
  return inJobOrder(objects);
}

function refuseLakeTables(files: readonly string[]): void {
  for (const { folder, proof, refusal } of lakeSigns(files)) {
    const isThere = isAbsolute(folder) && existsSync(folder) && statSync(folder).isDirectory();
    if (isThere && readdirSync(folder).some((name) => proof.test(name))) throw new ConfigError([refusal]);
  }
}

/** The fail data of a job. `repair` is the job's folder, or any folder of fail data. */
export function listRepairFiles(config: Import, folder: string, repair: string): SourceObject[] {
  const isJobFolder = existsSync(join(repair, OUTPUT.report));
  const root = resolve(repair, isJobFolder ? OUTPUT.failData : '.');
  const failedIn = jobAbove(root);
  const problems: string[] = [];
  const objects = filesUnder(root).flatMap((file) => {
    const path = slashed(relative(root, file));
    const sources = matchSources(
      config,
      /^source-\d+$/.test(parse(root).base) ? `${parse(root).base}/${path}` : path,
      true,
    );
    if (sources.length === 0) problems.push(`${file} belongs to no source; keep fail data in its source-N folder`);
    return sources.map((source) => ({ ...pin(file, source, folder, problems), failedIn }));
  });
  if (objects.length === 0 && problems.length === 0) problems.push(`there is no fail data to repair in ${repair}`);
  if (problems.length > 0) throw new ConfigError(problems);
  return inJobOrder(objects);
}

/** The job whose report is beside this `fail` folder, or beside the one that holds this `source-N`. */
function jobAbove(root: string): string | undefined {
  const { dir, base } = parse(root);
  if (/^source-\d+$/.test(base)) return jobAbove(dir);
  const report = join(dir, OUTPUT.report);
  return base === OUTPUT.failData && existsSync(report) ? JSON.parse(readFileSync(report, 'utf8')).job : undefined;
}

function expand(start: string, segments: readonly string[], skip: (path: string) => void): string[] {
  let paths = [start];
  for (const segment of segments.at(-1) === '**' ? [...segments, '*'] : segments) {
    paths = paths.flatMap((path) => {
      if (!statSync(path).isDirectory()) return [];
      if (segment === '**') return foldersFrom(path, new Set(), skip);
      const names = hasWildcard(segment)
        ? readdirSync(path).filter((name) => matchesWildcard(segment, name))
        : [segment];
      return names.map((name) => join(path, name)).filter((match) => existsSync(match));
    });
  }
  return [...new Set(paths)];
}

/** A folder and those under it, each once whatever links to it, less hidden ones and what earlier jobs left. */
function foldersFrom(folder: string, seen: Set<string>, skip: (path: string) => void): string[] {
  if (seen.has(realpathSync(folder))) return [];
  seen.add(realpathSync(folder));
  const inner = readdirSync(folder).flatMap((name) => {
    const path = join(folder, name);
    if (!statSync(path, { throwIfNoEntry: false })?.isDirectory()) return [];
    const isOwn =
      /^(\.|(_temporary|__MACOSX|node_modules|graphdrop-out)$)/.test(name) || existsSync(join(path, OUTPUT.report));
    if (isOwn) skip(path);
    return isOwn ? [] : foldersFrom(path, seen, skip);
  });
  return [folder, ...inner];
}

/** Leaves out what editors and file managers drop beside a file: hidden files, locks and backups. */
function filesUnder(folder: string): string[] {
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) return [];
  return readdirSync(folder)
    .filter((name) => !/^\.(DS_Store$|~lock\.|_)|^~\$|^\..*\.sw.$|~$|\.(bak|orig)$/.test(name))
    .map((name) => join(folder, name))
    .flatMap((path) => (statSync(path).isFile() ? [path] : filesUnder(path)));
}

function whyNoFile({ path, skipNoData }: Source, folder: string, matches: readonly string[]): string {
  if (matches.length === 0) return `${path}: no file matches${isAbsolute(path) ? '' : `, starting from ${folder}`}`;
  if (skipNoData) return `${path}: there is no data file here`;
  if (statSync(matches[0]).isDirectory())
    return `${path}: this is a folder; name its files, as in ${join(path, '*.csv')}`;
  return `${path}: this is a pipe or a device, and a job reads its files more than once; save it to a file, or give the path - and pipe it in`;
}

function pin(file: string, source: number, folder: string, problems: string[]): SourceObject {
  const name = slashed(relative(folder, file));
  try {
    accessSync(file, constants.R_OK);
  } catch {
    problems.push(`${name}: permission to read it is denied`);
  }
  const stats = statSync(file, { bigint: true });
  return {
    source,
    name,
    key: name,
    size: Number(stats.size),
    version: versionOf(stats),
    modifiedAt: Number(stats.mtimeMs),
  };
}

function slashed(path: string): string {
  return path.replaceAll(sep, '/');
}
