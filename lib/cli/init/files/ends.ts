import { guess } from '../draft.ts';
import { stemOf, tailsOf, wordsOf } from '../names.ts';
import type { ForeignKey } from '../tables.ts';
import { areIntegers, foundIn, isUnique } from './codes.ts';
import { mayHoldIds, nameIn, namesAnId, stemsOf } from './keys.ts';
import type { SampledColumn, SampledTable } from './parts.ts';
import { byFit, overlapOf, shareOf, type Target, toForeignKey } from './references.ts';

// The edge lists of graph tools, whose ends name no table.

/** The tag of ends that nothing names. */
export const PLAIN_TAG = 'node';

export interface Ends {
  readonly columns: readonly SampledColumn[];
  /** Why they are taken for ends, if that is a guess. */
  readonly doubt?: string;
}

/** These make a table an edge list, even if it has an id. */
const SURE_ENDS = ['src dst', 'src dest', 'source target', 'fromnode tonode'];
const LIKELY_ENDS = ['source destination', 'source dest', 'from to', 'origin destination', 'origin dest', 'start end'];

export function endsOf(table: SampledTable, hasKey: boolean): Ends | undefined {
  const { element, columns, isNamed } = table;
  if (element?.kind === 'vertex') return undefined;
  const sure = namedEnds(table, SURE_ENDS);
  if (sure) return { columns: sure };
  if (hasKey && !element) return undefined;
  const likely = namedEnds(table, LIKELY_ENDS);
  if (likely && (element || !isRange(table, likely))) return { columns: likely, doubt: 'an end, by its name' };
  const ids = columns.filter((column) => namesAnId(table, column));
  const pair = columns.slice(0, 2);
  if (ids.length >= 2 || pair.length < 2 || !pair.every(mayHoldIds)) return undefined;
  const isList = element !== undefined || (isNamed ? areOfOneKind(table, pair) : isBareList(table, pair));
  return isList ? { columns: pair, doubt: 'an end, by its place' } : undefined;
}

/** The table whose keys an end holds or, if there is none, the tag that its ids get. */
export function endKey(
  table: SampledTable,
  { columns, doubt }: Ends,
  side: number,
  targets: readonly Target[],
): ForeignKey {
  const column = columns[side];
  const words = wordsOf(table.name);
  const atSide = side === 0 ? words.map((_, at) => stemOf(words.slice(0, at + 1).join('_'))) : tailsOf(words);
  const isNamed = ({ table: target }: Target): boolean => stemsOf(target).some((stem) => atSide.includes(stem));
  const overlaps = targets.filter(({ key }) => key.columns.length === 1).map((target) => overlapOf(column, target));
  const possible = overlaps
    .filter(
      ({ found, target }) =>
        found.length > 0 || (!target.table.isWhole && areIntegers(target.codes) === areIntegers(column.codes)),
    )
    .sort(byFit);
  const named = words.length > 1 ? possible.find(({ target }) => isNamed(target)) : undefined;
  const best = named ?? possible[0];
  if (!best) return { columns: [column.name], table: PLAIN_TAG, evidence: doubt ? guess(doubt) : { reason: '' } };
  const hasRival = !named && possible.length > 1 && shareOf(possible[1]) === shareOf(best);
  const key = toForeignKey([column.name], best, doubt !== undefined || hasRival);
  const rival = hasRival ? `, and as many of ${possible[1].target.table.name}` : '';
  return {
    ...key,
    evidence: { ...key.evidence, reason: `${doubt ? `${doubt}; ` : ''}${key.evidence.reason}${rival}` },
  };
}

function namedEnds(table: SampledTable, pairs: readonly string[]): SampledColumn[] | undefined {
  const called = (word: string): SampledColumn | undefined =>
    table.columns.find((column) => mayHoldIds(column) && nameIn(table, column).words.join('') === word);
  return pairs.map((pair) => pair.split(' ').flatMap((word) => called(word) ?? [])).find((ends) => ends.length === 2);
}

/** Numbers from `start` up to `end`, beside other columns, are a span of something. */
function isRange(table: SampledTable, [start, end]: readonly SampledColumn[]): boolean {
  const isBare = /^start$/i.test(start.name) && table.columns.length > 2 && start.type !== 'string';
  return isBare && start.codes.every((code, row) => !(code > end.codes[row]));
}

/** Named columns are ends if they are called alike, as `user1` and `user2` are, or hold some of the same text. */
function areOfOneKind(table: SampledTable, [first, second]: readonly SampledColumn[]): boolean {
  const isText = first.type === 'string' && second.type === 'string';
  const areAlike = nameIn(table, first).words.join() === nameIn(table, second).words.join();
  const isCopy = first.codes.some((code, row) => code === second.codes[row]);
  const isShared = foundIn(second.codes, first.codes).length > 0;
  const isFirstKey = isUnique(first.codes) && table.columns.length > 2;
  return areAlike ? isShared || table.columns.length === 2 : isText && isShared && !isCopy && !isFirstKey;
}

function isBareList({ columns }: SampledTable, [first, second]: readonly SampledColumn[]): boolean {
  if (first.type !== second.type) return false;
  const isFirstKey = isUnique(first.codes);
  if (columns.length === 2 && (first.type !== 'string' || !isFirstKey)) return true;
  const areWeights = columns.slice(2).every(({ type }) => type !== 'string');
  const isShared = foundIn(second.codes, first.codes).length > 0;
  return isShared ? areWeights || !isFirstKey : areWeights && !isFirstKey;
}
