import { ConfigError } from '../../base/errors.ts';
import { macrosIn, type PathPattern, splitPath } from '../../config/path-macros.ts';
import type { TimeWindow } from '../connector.ts';
import { countExpansions, expandPath, matchesPath, toWildcard } from '../macros.ts';
import { ANY_DEPTH, hasWildcard, matchesWildcard } from '../wildcard.ts';

/** The most objects that one source may match. */
const MAX_OBJECTS = 1_000_000;
/** Past this many narrow listings, one wide listing is made. */
const MAX_LISTINGS = 1000;

/** What Hadoop and Spark leave out of a folder: `_SUCCESS`, `_temporary/`, `.part-0.crc`. */
export const HIDDEN = /^(\.|_[^=]*$)|_\$folder\$$/;

export function checkMatchCount(name: string, count: number): void {
  if (count <= MAX_OBJECTS) return;
  throw new ConfigError([`${name}: more than ${MAX_OBJECTS} objects match; load them in several jobs`]);
}

export function namesOneKey(pattern: PathPattern): boolean {
  return !hasWildcard(spelledOut(pattern).path) && macrosIn(pattern).length === 0;
}

/** A prefix stands for all that is under it. */
export function spelledOut({ path, macros }: PathPattern): PathPattern {
  return { path: path === '' || path.endsWith('/') ? path + ANY_DEPTH : path, macros };
}

export function keyMatcher(written: PathPattern, window?: TimeWindow): (key: string) => boolean {
  const pattern = spelledOut(written);
  const wildcard = toWildcard(pattern);
  const depth = wildcard.split('/').indexOf(ANY_DEPTH);
  return (key) => {
    const below = depth < 0 ? [] : key.split('/').slice(depth);
    // Consoles make a folder as an empty object.
    if (key.endsWith('/') || below.some((name) => HIDDEN.test(name))) return false;
    return matchesWildcard(wildcard, key) && matchesPath(pattern, key, window);
  };
}

/** The starts of all keys that can match: a lake with years of data is listed only for the window's days. */
export function prefixesOf(pattern: PathPattern, window?: TimeWindow): string[] {
  const { macros = {} } = pattern;
  let path = '';
  for (const piece of splitPath({ path: pattern.path.split(/[*?[\\]/)[0], macros })) {
    const longer = path + (typeof piece === 'string' ? piece : `{${piece.macro}}`);
    const narrows = typeof piece === 'string' || piece.macro === 'date' || Object.hasOwn(macros, piece.macro);
    if (!narrows || countExpansions({ path: longer, macros }, window) > MAX_LISTINGS) break;
    path = longer;
  }
  return expandPath({ path, macros }, window);
}
