import { counted, formatCount } from '../../../base/counts.ts';
import { isPersonRole, isPreposition, isShortFor, plain, stemOf, tailsOf, wordsOf } from '../names.ts';
import type { ForeignKey, Key } from '../tables.ts';
import { areIntegers, type Codes, codeOf, distinctIn, foundIn, includes } from './codes.ts';
import { codesOf, mayHoldIds, nameIn, namesakeIn, stemsOf } from './keys.ts';
import type { SampledColumn, SampledTable } from './parts.ts';

/** A table that others may refer to. */
export interface Target {
  readonly table: SampledTable;
  readonly key: Key;
  readonly codes: Codes;
}

/** How many of some columns' different values are keys of a table. */
export interface Overlap {
  readonly target: Target;
  readonly found: Codes;
  readonly total: number;
  readonly nullValue?: string;
}

/** Small integers are keys of every table that counts from 1, so names must choose, and values can only confirm. */
const Hint = { none: 0, role: 1, abbreviation: 2, table: 3, id: 4 } as const;

const NEARLY_ALL = 0.9;
const BY_CHANCE = 1e-6;
/** Of a long table's keys only the first are known, and so many of them among some text are no accident. */
const TELLING_COUNT = 10;
const PROBES = 32;
const SENTINELS = ['0', '-1', '-', '?'];
const MEASURE = /^(num|number|no|n|count|total|sum|qty|quantity|units?|min|max|avg|sort|display|is|per)$/;
const SELF = /^(parent|prev|previous|next|predecessor|successor|root|original|reply|super|superseded|replaced)$/;
const STAFF_ROLE = /^(manager|mgr|boss|supervisor|reports|mentor|lead|head|rep|representative|agent|salesperson)$/;
const STAFF = ['employee', 'staff', 'emp', 'worker'].map(stemOf);
const PEOPLE = [...['user', 'person', 'member', 'account'].map(stemOf), ...STAFF, stemOf('customer')];

export function foreignKeysOf(table: SampledTable, key: Key | undefined, targets: readonly Target[]): ForeignKey[] {
  const simple = targets.filter((target) => target.key.columns.length === 1);
  return table.columns.filter(mayHoldIds).flatMap((column) => referenceOf(table, key, column, simple) ?? []);
}

/** A table refers to a composite key by columns of the same names. */
export function compositeKeysOf(table: SampledTable, targets: readonly Target[]): ForeignKey[] {
  return targets.flatMap((target) => {
    const columns = target.key.columns.flatMap((name) => namesakeIn(table, name) ?? []);
    if (target.table === table || columns.length < 2 || columns.length < target.key.columns.length) return [];
    const codes = codesOf(table, columns);
    const overlap = { target, found: foundIn(codes, target.codes), total: distinctIn(codes).length };
    const isMutual = overlap.total === table.rows.length && !isLesser(table, codes, target);
    return isConfirmed(overlap) && !isMutual ? [toForeignKey(columns, overlap, true)] : [];
  });
}

export function overlapOf(column: SampledColumn, target: Target): Overlap {
  const found = foundIn(column.codes, target.codes);
  const values = distinctIn(column.codes);
  const spellings = [...column.markers, ...(target.table.isWhole && found.length > 0 ? SENTINELS : [])];
  const nullValue = spellings.find((text) => {
    const code = codeOf(Buffer.from(text));
    // A number is a stand-in only if it is all that is not found.
    const isAlone = !Number.isInteger(code) || found.length === values.length - 1;
    return isAlone && values.includes(code) && !found.includes(code);
  });
  return { target, found, total: values.length - (nullValue === undefined ? 0 : 1), nullValue };
}

export function toForeignKey(columns: readonly string[], overlap: Overlap, isGuess: boolean): ForeignKey {
  const { target, found, total, nullValue } = overlap;
  const { name, isWhole } = target.table;
  const share = found.length === total ? 'all' : `${formatCount(found.length)} of`;
  const among = isWhole ? `keys of ${name}` : `among the first keys of ${name}`;
  const values =
    total === 0 ? 'by its name, as it has no value yet' : `${share} its ${counted(total, 'value')} are ${among}`;
  const reason = total === 1 && found.length === 1 ? `its one value is a key of ${name}` : values;
  return {
    columns,
    table: name,
    nullValue,
    evidence: { reason, isGuess: isGuess || SENTINELS.includes(nullValue ?? '') },
  };
}

export function shareOf({ found, total }: Overlap): number {
  return total === 0 ? 0 : found.length / total;
}

/** Of two tables that hold the values, the smaller is the less likely to do so by chance. */
export function byFit(a: Overlap, b: Overlap): number {
  return shareOf(b) - shareOf(a) || a.target.codes.length - b.target.codes.length;
}

function referenceOf(
  table: SampledTable,
  key: Key | undefined,
  column: SampledColumn,
  targets: readonly Target[],
): ForeignKey | undefined {
  const isOwnKey = key?.columns[0] === column.name;
  const candidates = targets.flatMap((target) => {
    const hint = hintOf(table, column, target);
    if (isOwnKey && (target.table === table || hint < Hint.id || !isLesser(table, column.codes, target))) return [];
    if (target.table === table && isCopy(column.codes, target.codes)) return [];
    if (hint === Hint.none && !mayBeNoAccident(column.codes, target)) return [];
    const overlap = overlapOf(column, target);
    const isBorneOut =
      hint >= Hint.id ? isPossible(column, overlap) : hint > Hint.none ? isConfirmed(overlap) : isNoAccident(overlap);
    return isBorneOut ? [{ hint, overlap }] : [];
  });
  const [best, next] = candidates.sort((a, b) => b.hint - a.hint || byFit(a.overlap, b.overlap));
  const isSure = best?.hint >= Hint.id && next?.hint !== best.hint;
  const isMostlyLost = best?.overlap.target.table.isWhole && best.overlap.found.length < best.overlap.total / 2;
  return best && toForeignKey([column.name], best.overlap, !isSure || isMostlyLost);
}

/** How plainly a column's name points to a table. Within one hint, a fraction ranks the closer match. */
function hintOf(table: SampledTable, column: SampledColumn, { table: target, key }: Target): number {
  const { words, idWord } = nameIn(table, column);
  const keyName = nameIn(target, target.columns.find(({ name }) => name === key.columns[0]) as SampledColumn);
  const stems = stemsOf(target);
  const keyWords = [...keyName.words, keyName.idWord ?? ''].join('');
  // `country_name`, where the key of countries is `name`.
  const endsInKey = idWord === undefined && words.length > 1 && words.at(-1) === keyWords;
  const subject = endsInKey ? words.slice(0, -1) : words;
  const tails = tailsOf(subject);
  const named = tails.findIndex((tail) => stems.includes(tail));
  const closeness = 1 / (2 + named);
  if (named >= 0 && (idWord !== undefined || endsInKey)) return Hint.id + closeness;
  const isKeyName = keyName.words.length > 0 && keyName.idWord === idWord;
  if (isKeyName && idWord !== undefined && tails.includes(stemOf(keyName.words.join('_')))) return Hint.id;
  if (isKeyName && plain(column.name) === keyWords && !/^(name|title|label)$/.test(keyWords)) return Hint.table;
  if (words.some((word) => MEASURE.test(word)) && !isPreposition(words.at(-1))) return Hint.none;
  if (named >= 0) return Hint.table + closeness;
  const isReference = idWord !== undefined || (words.length > 1 && isPreposition(words.at(-1)));
  const last = words.findLast((word) => !isPreposition(word)) ?? '';
  const role = roleOf(words, table, target);
  if (role > 0) return Hint.role + role;
  if (isReference && target !== table && isShortFor(last, wordsOf(target.name).at(-1) ?? '')) return Hint.abbreviation;
  return target === table && /^(to|of)$/.test(words.at(-1) ?? '') && words.length > 1 ? Hint.role : Hint.none;
}

/** Above 0 if the words name a part that a row of `target` may play. The likelier table gets more, up to 1. */
function roleOf(words: readonly string[], table: SampledTable, target: SampledTable): number {
  const last = words.at(-1) ?? '';
  const head = isPreposition(last) && last !== 'by' ? (words.at(-2) ?? '') : last;
  const rankIn = (stems: readonly string[]): number => {
    const at = stems.findIndex((stem) => tailsOf(wordsOf(target.name)).includes(stem));
    return at < 0 ? 0 : 1 / (2 + at);
  };
  if (SELF.test(head)) return target === table ? 0.9 : 0;
  if (STAFF_ROLE.test(head)) return rankIn([...STAFF, ...PEOPLE]) || (target === table ? 0.01 : 0);
  return isPersonRole(head, table.name) ? rankIn(PEOPLE) : 0;
}

/** The name leaves no doubt, so the values need only not rule it out. Those that are not found are the data's orphans. */
function isPossible({ codes }: SampledColumn, { target, found, total }: Overlap): boolean {
  if (total === 0 || found.length > 0 || target.codes.length === 0) return true;
  return !target.table.isWhole && areIntegers(codes) === areIntegers(target.codes);
}

function isConfirmed(overlap: Overlap): boolean {
  return overlap.target.table.isWhole ? shareOf(overlap) >= NEARLY_ALL : overlap.found.length > 0;
}

/** A quick look that rules out most pairs of a column and a table. Keys with no gaps hold any small number. */
function mayBeNoAccident(codes: Codes, target: Target): boolean {
  const [values, keys] = [distinctIn(codes), distinctIn(target.codes)];
  if (Number.isInteger(keys[0]) && keys[keys.length - 1] - keys[0] === keys.length - 1) return false;
  const step = Math.ceil(values.length / PROBES);
  let found = 0;
  for (let at = 0; at < values.length; at += step) if (includes(target.codes, values[at])) found++;
  return target.table.isWhole || Number.isInteger(keys[0]) ? found * step * 2 >= values.length : found > 0;
}

function isNoAccident(overlap: Overlap): boolean {
  const { found, target } = overlap;
  if (found.length < 2) return false;
  const isNearlyAll = shareOf(overlap) >= NEARLY_ALL;
  if (!found.some(Number.isInteger)) return isNearlyAll || (!target.table.isWhole && found.length >= TELLING_COUNT);
  if (!isNearlyAll) return false;
  const integers = found.filter(Number.isInteger);
  const [low, high] = [integers[0], integers[integers.length - 1]];
  // Round numbers meet round numbers.
  const step = integers.reduce((divisor, value) => greatestDivisor(divisor, value - low), 0) || 1;
  // Keys may be dense just where the values are. Any numbers there would fit as well, such as the values' neighbours.
  const neighbours = integers.filter((value) => includes(target.codes, value + step)).length / integers.length;
  if (2 * (1 - shareOf(overlap)) >= 1 - neighbours || neighbours ** integers.length > BY_CHANCE) return false;
  const within = distinctIn(target.codes).filter((code) => code >= low && code <= high).length;
  return (within / ((high - low) / step + 1)) ** (integers.length - 1) < BY_CHANCE;
}

function greatestDivisor(a: number, b: number): number {
  return b === 0 ? a : greatestDivisor(b, a % b);
}

/** A column that repeats each row's own key refers to nothing. */
function isCopy(codes: Codes, keys: Codes): boolean {
  return codes.filter((code, row) => code === keys[row]).length * 2 > codes.length;
}

/** Of two tables with the same key, the one that refers to the other has fewer rows, or else the longer name. */
function isLesser(table: SampledTable, codes: Codes, target: Target): boolean {
  const order =
    distinctIn(codes).length - distinctIn(target.codes).length || target.table.name.length - table.name.length;
  return order === 0 ? table.name > target.table.name : order < 0;
}
