import type { BoundMapping } from '../../mapping/bind/binding.ts';
import { isDelete, isMerge } from '../../mapping/op.ts';
import { Superseded } from '../../report/tally.ts';
import { type DigestedWrite, PART_WORDS } from './digest-record.ts';

// Each rule takes the writes of one key, the last first.

export interface Repeat {
  readonly chunk: number;
  readonly write: DigestedWrite;
  readonly mapping: BoundMapping;
  readonly source: number;
  readonly fileName: string;
}

export type Pair = readonly [earlier: Repeat, later: Repeat];

/** Why each write would be superseded, were it so. They are of one tag or edge type. */
export function reasonsOf(repeats: readonly Repeat[]): Superseded[] {
  /** By a word of their hashes. */
  const laterValues = new Map<number, DigestedWrite[]>();
  const newestVersions = repeats.some(({ write }) => write.file !== repeats[0].write.file)
    ? new Map<string, number>()
    : undefined;
  return repeats.map(({ write, source, fileName }) => {
    const { isHeld, file, op, parts } = write;
    if (isHeld) return Superseded.laterJob;
    const newest = newestVersions?.get(`${source}/${fileName}`) ?? file;
    newestVersions?.set(`${source}/${fileName}`, newest);
    const word = parts.reduce((mixed, next) => (Math.imul(mixed, 31) + next) | 0, 0);
    const alike = laterValues.get(word);
    const isRepeated = alike?.some((later) => haveEqualValues(write, later));
    if (!isRepeated) laterValues.set(word, alike ? [...alike, write] : [write]);
    if (newest !== file) return Superseded.olderVersion;
    if (isRepeated) return Superseded.equalRepeat;
    return isMerge(op) && parts.length === 0 ? Superseded.nothingToSet : Superseded.laterRow;
  });
}

function haveEqualValues(a: DigestedWrite, b: DigestedWrite): boolean {
  if ((isDelete(a.op) || isDelete(b.op)) && a.op !== b.op) return false;
  return a.parts.length === b.parts.length && a.parts.every((word, at) => word === b.parts[at]);
}

/** Whether the job stops where two of the mapping's rows give one key different values. */
export function guardsValues({ isUnique, parallelEdges }: BoundMapping): boolean {
  return parallelEdges === 'stop' || isUnique === true;
}

/** The rows of one key whose values a later row would replace unasked, each with that row. */
export function lostRows(repeats: readonly Repeat[], reasons: readonly Superseded[]): Pair[] {
  const lost: Pair[] = [];
  const winners = new Map<number, { repeat: Repeat; hash: string }>();
  for (const [at, repeat] of repeats.entries()) {
    const { op, parts, isHeld } = repeat.write;
    // What comes before a delete is meant to go.
    if (isDelete(op) && !isHeld) break;
    if (!guardsValues(repeat.mapping) || isHeld || reasons[at] === Superseded.olderVersion) continue;
    let rival: Repeat | undefined;
    for (let word = 0; word < parts.length; word += PART_WORDS) {
      const hash = `${parts[word + 1]},${parts[word + 2]}`;
      const winner = winners.get(parts[word]);
      if (winner === undefined) winners.set(parts[word], { repeat, hash });
      else if (winner.hash !== hash) rival = winner.repeat;
    }
    if (rival) lost.push([repeat, rival]);
  }
  return lost;
}

/** Two writes of one id, from files that have no tag of it in common. A pair of integer ids is preferred. */
export function sharedId(repeats: readonly Repeat[]): Pair | undefined {
  const byFile = new Map<string, { repeat: Repeat; tags: Set<number> }>();
  for (const repeat of repeats.toReversed()) {
    if (isDelete(repeat.write.op)) continue;
    const own = byFile.get(repeat.fileName) ?? { repeat, tags: new Set<number>() };
    byFile.set(repeat.fileName, own);
    own.tags.add(repeat.mapping.element);
  }
  const unlike = [...new Map([...byFile.values()].map((file) => [[...file.tags].join(), file])).values()];
  const pairs = unlike.flatMap((earlier, at) =>
    unlike
      .slice(at + 1)
      .filter(({ tags }) => ![...tags].some((tag) => earlier.tags.has(tag)))
      .map((later): Pair => [earlier.repeat, later.repeat]),
  );
  return pairs.find(hasIntegerIds) ?? pairs[0];
}

export function hasIntegerIds(pair: Pair): boolean {
  return pair.every(({ write }) => write.hasIntegerId);
}
