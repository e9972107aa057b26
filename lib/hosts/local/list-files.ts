import { accessSync, constants, existsSync, readdirSync, statSync } from 'node:fs';
import { isAbsolute, join, parse, relative, resolve, sep } from 'node:path';
import { ConfigError } from '../../config/config-error.ts';
import type { Import } from '../../config/model.ts';
import { OUTPUT } from '../../job/report.ts';
import { inJobOrder, matchSources } from '../../sources/match.ts';
import type { SourceObject } from '../../sources/object-store.ts';
import { hasWildcard, matchesWildcard } from '../../sources/wildcard.ts';
import { versionOf } from './file-store.ts';

/** The files that an import's paths and wildcards name, starting from the config's folder. */
export function listSourceFiles(config: Import, folder: string): SourceObject[] {
  const problems: string[] = [];
  const objects = config.sources.flatMap(({ path, mappings }, source) => {
    if (!mappings.some(({ kind }) => kind === (config.settings.only ?? kind))) return [];
    const start = isAbsolute(path) ? parse(path).root : folder;
    const segments = path.slice(isAbsolute(path) ? start.length : 0).split(sep === '/' ? '/' : /[\\/]/);
    const matches = expand(start, segments);
    const files = matches.filter((match) => statSync(match).isFile());
    if (files.length === 0) problems.push(whyNoFile(path, folder, matches));
    return files.map((file) => pin(file, source, folder, problems));
  });
  if (problems.length > 0) throw new ConfigError(problems);
  return inJobOrder(objects);
}

/** The fail data of a job. `repair` is the job's folder, or any folder of fail data. */
export function listRepairFiles(config: Import, folder: string, repair: string): SourceObject[] {
  const isJobFolder = existsSync(join(repair, OUTPUT.report));
  const root = resolve(repair, isJobFolder ? OUTPUT.failData : '.');
  const problems: string[] = [];
  const objects = filesUnder(root).flatMap((file) => {
    const path = slashed(relative(root, file));
    const sources = matchSources(
      config,
      /^source-\d+$/.test(parse(root).base) ? `${parse(root).base}/${path}` : path,
      true,
    );
    if (sources.length === 0) problems.push(`${file} belongs to no source; keep fail data in its source-N folder`);
    return sources.map((source) => pin(file, source, folder, problems));
  });
  if (objects.length === 0 && problems.length === 0) problems.push(`there is no fail data to repair in ${repair}`);
  if (problems.length > 0) throw new ConfigError(problems);
  return inJobOrder(objects);
}

function expand(start: string, segments: readonly string[]): string[] {
  let paths = [start];
  for (const segment of segments) {
    paths = paths.flatMap((path) => {
      if (!statSync(path).isDirectory()) return [];
      const names = hasWildcard(segment)
        ? readdirSync(path).filter((name) => matchesWildcard(segment, name))
        : [segment];
      return names.map((name) => join(path, name)).filter((match) => existsSync(match));
    });
  }
  return paths;
}

/** Leaves out what editors and file managers drop beside a file: hidden files, locks and backups. */
function filesUnder(folder: string): string[] {
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) return [];
  return readdirSync(folder)
    .filter((name) => !/^\.(DS_Store$|~lock\.|_)|^~\$|^\..*\.sw.$|~$|\.(bak|orig)$/.test(name))
    .map((name) => join(folder, name))
    .flatMap((path) => (statSync(path).isFile() ? [path] : filesUnder(path)));
}

function whyNoFile(path: string, folder: string, matches: readonly string[]): string {
  if (matches.length === 0) return `${path}: no file matches${isAbsolute(path) ? '' : `, starting from ${folder}`}`;
  if (statSync(matches[0]).isDirectory())
    return `${path}: this is a folder; name its files, as in ${join(path, '*.csv')}`;
  return `${path}: this is a pipe or a device, and a job reads its files more than once; save it to a file`;
}

function pin(file: string, source: number, folder: string, problems: string[]): SourceObject {
  const name = slashed(relative(folder, file));
  try {
    accessSync(file, constants.R_OK);
  } catch {
    problems.push(`${name}: permission to read it is denied`);
  }
  const stats = statSync(file, { bigint: true });
  return { source, name, key: name, size: Number(stats.size), version: versionOf(stats) };
}

function slashed(path: string): string {
  return path.replaceAll(sep, '/');
}
