import type { SourceObject } from '../base/object-store.ts';
import type { Import, Source } from '../config/model.ts';
import { matchesPath, toWildcard } from './macros.ts';
import { inNameOrder } from './name-order.ts';
import { isNoData, skipsFile } from './no-data.ts';
import { hasWildcard, matchesWildcard } from './wildcard.ts';

/** The folder of fail data that holds a source's rows. Two sources may read one file, each with its own mappings. */
export function failFolder(source: number): string {
  return `source-${source + 1}`;
}

/** A path with nothing that could lead out of the folder it is put under. */
export function containedPath(path: string): string {
  return path
    .split('/')
    .filter((segment) => !['', '.', '..'].includes(segment))
    .join('/');
}

/** Of the listed objects' names, the one that a job's file is or lies in: `data.zip` for `data.zip/people.csv`. */
export function objectNameOf(file: string, isListed: (name: string) => boolean): string | undefined {
  for (let end = file.length; end > 0; end = file.lastIndexOf('/', end - 1)) {
    // A workbook with no extension is given one in the names of its sheets.
    const found = [file.slice(0, end), file.slice(0, end).replace(/\.xlsx$/, '')].find(isListed);
    if (found !== undefined) return found;
  }
  return undefined;
}

/** The sources that read a path under an import's prefix or, for a repair, under a folder of fail data. */
export function matchSources(config: Import, path: string, repair: boolean): number[] {
  const all = [...config.sources.keys()];
  const byPattern = (): number[] => all.filter((at) => readsPath(config.sources[at], path));
  if (!repair) return byPattern();
  const folder = path.split('/').find((segment) => /^source-\d+$/.test(segment));
  return folder === undefined ? byPattern() : all.filter((at) => failFolder(at) === folder);
}

function readsPath(source: Source, path: string): boolean {
  if (skipsFile(source, path) || (source.auto && hasWildcard(source.path) && isNoData(path))) return false;
  const pattern = { path: containedPath(source.path), macros: source.macros };
  return !source.remote && matchesWildcard(toWildcard(pattern), path) && matchesPath(pattern, path);
}

/** Sources in config order, then names as people count. */
export function inJobOrder(objects: readonly SourceObject[]): SourceObject[] {
  return inNameOrder(objects, ({ name }) => name).sort((a, b) => a.source - b.source);
}

/** False for the host's own files, which the host lists. */
export function isRemote(origin: Source): boolean {
  return origin.remote !== undefined;
}
