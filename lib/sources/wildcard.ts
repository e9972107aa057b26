/** One character, a class, or a run of stars, in the syntax of Go's `filepath.Match`. */
const TOKEN = /\\(.)|\[(\^?)((?:\\.|[^\]\\])+)\]|(\*+)|(\?)|(.)/gsu;
const CLASS_ITEM = /(\\.|.)(?:-(\\.|.))?/gsu;

export const ANY_DEPTH = '**';

/** Matches any run of items, or one: characters in a name, or names in a path. */
export type Token = 'star' | ((item: string) => boolean);

export function hasWildcard(pattern: string): boolean {
  return /[*?[\\]/.test(pattern);
}

/**
 * `*`, `?` and `[a-z]`, none of which matches a `/`. A name that holds such characters also matches itself. A whole
 * segment `**` is any number of folders or, at the end, any file at any depth.
 */
export function matchesWildcard(pattern: string, path: string): boolean {
  const segments = pattern.split('/');
  if (segments.at(-1) === ANY_DEPTH) segments.push('*');
  const tokens = segments.map((segment): Token => {
    if (segment === ANY_DEPTH) return 'star';
    return (name) => segment === name || matchesAll(tokenize(segment), [...name]);
  });
  return matchesAll(tokens, path.split('/'));
}

export function tokenize(pattern: string): Token[] {
  return [...pattern.matchAll(TOKEN)].map(([, escaped, negated, items, star, any, plain]): Token => {
    if (star) return 'star';
    if (any) return () => true;
    if (items === undefined) return (character) => character === (escaped ?? plain);
    const code = (item: string): number => [...item].at(-1)?.codePointAt(0) ?? 0;
    const ranges = [...items.matchAll(CLASS_ITEM)].map(([, low, high]) => [code(low), code(high ?? low)]);
    return (character) =>
      ranges.some(([low, high]) => code(character) >= low && code(character) <= high) !== (negated === '^');
  });
}

/** Only the last star is ever retried, so no pattern can take long. */
function matchesAll(tokens: readonly Token[], items: readonly string[]): boolean {
  let token = 0;
  let at = 0;
  let retry: { token: number; at: number } | undefined;
  while (at < items.length) {
    const current = tokens[token];
    if (current === 'star') retry = { token: ++token, at };
    else if (current?.(items[at])) [token, at] = [token + 1, at + 1];
    else if (retry === undefined) return false;
    else [token, at] = [retry.token, ++retry.at];
  }
  return tokens.slice(token).every((rest) => rest === 'star');
}
