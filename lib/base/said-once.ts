import { formatCount } from './counts.ts';

const MOST_NAMED = 20;
const SUBJECT = /^(.+?): (.+)$/s;
/** Advice is a whole last sentence. One with a quotation mark may be a piece of the user's own text. */
const ADVICE = /\. ([A-Z][^".]{40,})\.?$/;

/** Where lines of the form `FILE: sentence` repeat each other, the first stays and a line after it names the rest. */
export function saidOnce(lines: readonly string[]): string[] {
  const groups = new Map<string, { readonly line: string; readonly others: string[] }>();
  for (const line of new Set(lines)) {
    const [, subject, sentence] = SUBJECT.exec(line) ?? [];
    const key = subject === undefined ? line : `: ${sentence.replaceAll(subject, '')}`;
    const group = groups.get(key);
    if (group) group.others.push(subject);
    else groups.set(key, { line, others: [] });
  }
  const advised = new Set<string>();
  return [...groups.values()].flatMap(({ line, others }) => {
    const advice = ADVICE.exec(line);
    const own = advice && advised.has(advice[1]) ? line.slice(0, advice.index) : line;
    if (advice) advised.add(advice[1]);
    return others.length === 0 ? own : [own, `The same holds for ${listed(others)}.`];
  });
}

export function listed(names: readonly string[]): string {
  const rest = names.length - MOST_NAMED;
  const parts = rest > 0 ? [...names.slice(0, MOST_NAMED), `${formatCount(rest)} more`] : names;
  return parts.length === 1 ? parts[0] : `${parts.slice(0, -1).join(', ')} and ${parts.at(-1)}`;
}
