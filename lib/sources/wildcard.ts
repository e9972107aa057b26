/** One character, a class, or a run of stars, in the syntax of Go's `filepath.Match`. */
const TOKEN = /\\(.)|\[(\^?)((?:\\.|[^\]\\])+)\]|(\*+)|(\?)|(.)/gsu;
const CLASS_ITEM = /(\\.|.)(?:-(\\.|.))?/gsu;

type Token = 'star' | ((character: string) => boolean);

export function hasWildcard(pattern: string): boolean {
  return /[*?[\\]/.test(pattern);
}

/** `*`, `?` and `[a-z]`, none of which matches a `/`. A name that holds such characters also matches itself. */
export function matchesWildcard(pattern: string, path: string): boolean {
  const patterns = pattern.split('/');
  const names = path.split('/');
  return (
    patterns.length === names.length &&
    patterns.every((segment, at) => segment === names[at] || matchesName(tokenize(segment), [...names[at]]))
  );
}

function tokenize(pattern: string): Token[] {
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
function matchesName(tokens: readonly Token[], name: readonly string[]): boolean {
  let token = 0;
  let at = 0;
  let retry: { token: number; at: number } | undefined;
  while (at < name.length) {
    const current = tokens[token];
    if (current === 'star') retry = { token: ++token, at };
    else if (current?.(name[at])) [token, at] = [token + 1, at + 1];
    else if (retry === undefined) return false;
    else [token, at] = [retry.token, ++retry.at];
  }
  return tokens.slice(token).every((rest) => rest === 'star');
}
