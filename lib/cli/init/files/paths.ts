import { STANDARD_INPUT } from '../../../config/model.ts';
import { matchesWildcard } from '../../../sources/wildcard.ts';
import type { ConfigBlock } from '../tables.ts';
import { filesAt } from './read.ts';
import type { FileSample } from './sample.ts';

/** A file whose name has a date, or a long number, is one of a series, even while it is the only one. */
const DATED = /\d{4}[^/]*$/;

/** The sources that read just these files, which are read alike: a wildcard where one does, or else one for each. */
export function sourcesFor(files: readonly FileSample[], all: readonly FileSample[]): ConfigBlock[] {
  const folders = Object.keys(files[0].folders).length;
  const places = groupBy(files, ({ within, isPiped }) => JSON.stringify([isPiped, within?.container, within?.sheet]));
  return places.flatMap((own) => {
    const [{ within, isPiped, keys }] = own;
    if (!within) {
      const paths = isPiped
        ? [STANDARD_INPUT]
        : patternsFor(
            own.map(({ path }) => path),
            folders,
            filesAt,
          );
      return paths.map((path) => ({ path, ...keys }));
    }
    const path = isPiped ? STANDARD_INPUT : literal(within.container, 0);
    const membersIn = (some: readonly FileSample[]): string[] =>
      some.flatMap((file) => (file.within?.container === within.container && file.within.member) || []);
    const matching = (pattern: string): string[] => membersIn(all).filter((member) => matchesWildcard(pattern, member));
    const members = within.member === undefined ? [undefined] : patternsFor(membersIn(own), folders, matching);
    return members.map((member) => ({ path, member, sheet: within.sheet, ...keys }));
  });
}

export function groupBy<T>(items: readonly T[], keyOf: (item: T) => string): T[][] {
  const groups = new Map<string, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    groups.set(key, groups.get(key) ?? []);
    groups.get(key)?.push(item);
  }
  return [...groups.values()];
}

function patternsFor(paths: readonly string[], folders: number, matching: (pattern: string) => string[]): string[] {
  const pattern = paths.length > 1 || folders > 0 || DATED.test(paths[0]) ? wildcardOver(paths, folders) : undefined;
  const isExact = pattern !== undefined && matching(pattern).sort().join('\n') === paths.toSorted().join('\n');
  return isExact ? [pattern] : paths.map((path) => literal(path, folders));
}

function escaped(text: string): string {
  return text.replace(/[*?[]/g, '[$&]');
}

/** The positions of the last `count` folders that are named `key=value`. */
function partitionsIn(segments: readonly string[], count: number): number[] {
  const all = [...segments.keys()].filter((at) => at < segments.length - 1 && /^[^=]+=/.test(segments[at]));
  return all.slice(all.length - count);
}

/** A folder gives a column only from the first wildcard on, so the first that does gets one that matches only itself. */
function literal(path: string, folders: number): string {
  const segments = path.split('/');
  const [first] = partitionsIn(segments, folders);
  return segments.map((name, at) => (at === first ? escaped(name).replace('=', '[=]') : escaped(name))).join('/');
}

function wildcardOver(paths: readonly string[], folders: number): string | undefined {
  const split = paths.map((path) => path.split('/'));
  if (split.some((segments) => segments.length !== split[0].length)) return undefined;
  const partitions = partitionsIn(split[0], folders);
  const segmentAt = (first: string, at: number): string => {
    if (partitions.includes(at)) return `${escaped(first.slice(0, first.indexOf('=')))}=*`;
    const names = split.map((segments) => segments[at]);
    const isPart = (partitions.length > 0 || DATED.test(first)) && at === split[0].length - 1;
    if (!isPart && names.every((name) => name === first)) return escaped(first);
    // From the first digit on, the name of a later part may differ too.
    const start = longestShared(names, /^[^\d.]*/.exec(first)?.[0] ?? '', 'startsWith');
    const end = longestShared(names, /(\.[a-z]\w*)*$/i.exec(first)?.[0] ?? '', 'endsWith');
    return `${escaped(start)}*${escaped(end)}`;
  };
  return split[0].map(segmentAt).join('/');
}

function longestShared(names: readonly string[], text: string, where: 'startsWith' | 'endsWith'): string {
  if (names.every((name) => name[where](text))) return text;
  return longestShared(names, where === 'startsWith' ? text.slice(0, -1) : text.slice(1), where);
}
