import { counted, formatCount } from '../../../base/counts.ts';
import { findName } from '../../../mapping/columns.ts';
import { guess } from '../draft.ts';
import {
  type ColumnName,
  isPersonRole,
  isShortFor,
  parseColumnName,
  plain,
  stemOf,
  tailsOf,
  wordsOf,
} from '../names.ts';
import type { Key } from '../tables.ts';
import { areIntegers, type Codes, countMissing, distinctIn, isUnique, tuplesOf } from './codes.ts';
import type { SampledColumn, SampledTable } from './parts.ts';

/** A column that is named as the key is the key even if this share of its rows repeat or lack it. */
const FLAWED_SHARE = 0.1;
/** Every id of a space takes the room of its longest, so prose is no key. */
const LONGEST_GUESS = 128;
/** A composite key is looked for among so many leading columns. */
const LEADING = 4;
const SEQUENCE = /^(line|seq|sequence|position|pos|index|idx|version|revision|step|item|year|period|ordinal)$/;
const CODE = /^(sku|isbn|ean|upc|iban|iata|icao|email|username|login|slug|symbol|ticker|accession|doi)$/;
/** These name a key, where `number` or `code` may be any value. */
const SURE_ID = /^(v?id|key|uuid|guid|fk|pk|sk)$/;

export function mayHoldIds({ type, codes }: SampledColumn): boolean {
  return type === 'string' || type.startsWith('int') || (type === 'double' && areIntegers(codes));
}

/** The name of a column, less a short mark that all the table's columns start with, as in `o_custkey`. */
export function nameIn({ columns }: SampledTable, { name }: SampledColumn): ColumnName {
  const mark = /^[a-z]{1,2}_/i.exec(name)?.[0];
  const isMarked = mark !== undefined && columns.length > 2 && columns.every((each) => each.name.startsWith(mark));
  return parseColumnName(isMarked ? name.slice(mark.length) : name);
}

/** Whether it is named as the id of something, such as `shop_id`. */
export function namesAnId(table: SampledTable, column: SampledColumn): boolean {
  const { words, idWord = '' } = nameIn(table, column);
  return words.length > 0 && SURE_ID.test(idWord) && mayHoldIds(column);
}

/** With and without what only says how it is kept, as in `dim_shop` and `shop (2)`. */
export function stemsOf({ name }: SampledTable): string[] {
  const bare = name.replace(/^(tbl|tb|t|dim|fact|stg|raw)[\W_]+|[\W_]+(table|list|data|nodes|master|\d+\W?)$/gi, '');
  return [stemOf(name), stemOf(bare)];
}

export function codesOf({ columns }: SampledTable, names: readonly string[]): Codes {
  return tuplesOf(names.map((name) => (columns.find((column) => column.name === name) as SampledColumn).codes));
}

/** The column that is named as the table's own id, if its values bear that out. */
export function namedKey(table: SampledTable, tables: readonly SampledTable[]): Key | undefined {
  const others = tables.filter((each) => each !== table);
  const own = stemsOf(table);
  // `item_id` in `order_items`, unless there are `items`.
  const tails = tailsOf(wordsOf(table.name)).filter((tail) => !others.some((other) => stemsOf(other).includes(tail)));
  const levelOf = (words: readonly string[], column: SampledColumn): number => {
    const subject = stemOf(words.join('_'));
    // In `friends`, a `friend_id` after a `user_id` is the other end.
    if (isPersonRole(words.join(''), table.name) && column !== table.columns[0]) return 0;
    if (words.length === 0 || own.includes(subject)) return 3;
    const isShort = words.length === 1 && column === table.columns[0] && isShortFor(words[0], plain(table.name));
    const isOthers = others.some((other) => stemsOf(other).includes(subject));
    return (tails.includes(subject) || (isShort && !isOthers)) && !namesEnds(table) ? 1 : 0;
  };
  const closeness = (column: SampledColumn): number => {
    const { words, idWord } = nameIn(table, column);
    if (idWord === undefined || !mayHoldIds(column) || !isEverywhere(table, column)) return 0;
    const level = levelOf(words, column);
    return level && level + (SURE_ID.test(idWord) ? 2 : 0) + (words.length === 0 && /id$/.test(idWord) ? 1 : 0);
  };
  const named = table.columns.filter(closeness).sort((a, b) => closeness(b) - closeness(a));
  const [best] = named;
  const isSure = best !== undefined && closeness(best) >= 5;
  const isWanted = table.element?.kind === 'vertex' || others.some((other) => refersByName(other, own));
  const isFlawed = isSure && flawsOf(table, best.codes) > table.rows.length * FLAWED_SHARE;
  const paired = isFlawed ? pairedKey(table, best, others) : undefined;
  if (paired) return paired;
  if (isSure && (isWanted || !isFlawed)) return keyOf(table, best, 'it is named as the key', false);
  const unique = named.find(({ codes }) => isUnique(codes));
  return unique && keyOf(table, unique, 'it is named like a key', false);
}

/** An id that repeats, as a team's does in each season, with the column beside which other tables have it. */
function pairedKey(table: SampledTable, id: SampledColumn, others: readonly SampledTable[]): Key | undefined {
  const partner = table.columns.slice(0, LEADING).find((column) => {
    const isShared = others.some((other) => namesakeIn(other, id.name) && namesakeIn(other, column.name));
    const mayPair = column.type.startsWith('date') || (mayHoldIds(column) && isSequence(table, column));
    return isShared && mayPair && !isUnique(column.codes) && isUnique(codesOf(table, [id.name, column.name]));
  });
  return partner && { columns: [id.name, partner.name], evidence: guess(`together they differ in ${rowsRead(table)}`) };
}

/** Its column of that name or else, as `team_key` is for `teamID`, of another name for the same id. */
export function namesakeIn(table: SampledTable, name: string): string | undefined {
  const header = table.columns.map((column) => column.name);
  const { words, idWord = '' } = parseColumnName(name);
  const isSameId = (column: SampledColumn): boolean =>
    SURE_ID.test(idWord) && namesAnId(table, column) && nameIn(table, column).words.join() === words.join();
  return header[findName(name, header)] ?? table.columns.find(isSameId)?.name;
}

/** A column that only its values show to be a key. It is none that names another table, or one of the `namedKeys`. */
export function keyByValues(
  table: SampledTable,
  tables: readonly SampledTable[],
  namedKeys: readonly string[],
): Key | undefined {
  if (namesEnds(table) || table.rows.length === 0) return undefined;
  const stems = tables.filter((other) => other !== table).flatMap(stemsOf);
  const refers = (column: SampledColumn): boolean =>
    tailsOf(nameIn(table, column).words).some((tail) => stems.includes(tail)) ||
    (nameIn(table, column).words.length > 0 && namedKeys.some((name) => plain(name) === plain(column.name)));
  const unique = table.columns.filter(
    (column) => mayHoldIds(column) && column.longest <= LONGEST_GUESS && !refers(column) && isUnique(column.codes),
  );
  const [first] = table.columns;
  const ids = table.columns.filter((column) => refers(column) || namesAnId(table, column));
  // Among the ends of a link, any column but the first is unique by chance.
  const isEnd = table.columns.length === 2 || isPersonRole(nameIn(table, first).words.join(''), table.name);
  const candidates = ids.length >= 2 ? unique.filter((column) => column === first && !isEnd) : unique;
  const isKeyLike = (column: SampledColumn): boolean => {
    const { words, idWord } = nameIn(table, column);
    return idWord !== undefined || CODE.test(words.join(''));
  };
  const key = candidates.find(isKeyLike) ?? candidates.find((column) => column === first);
  return key && keyOf(table, key, '', true);
}

/** For a table that has no key of its own: its one reference, or two of its leading columns. */
export function dependentKey(table: SampledTable, references: readonly string[]): Key | undefined {
  if (table.rows.length === 0) return undefined;
  const only = table.columns.find(({ name }) => references.length === 1 && name === references[0]);
  if (only === table.columns[0] && isUnique(only.codes)) return keyOf(table, only, '', true);
  const leading = table.columns.slice(0, LEADING).filter((column) => {
    const isPart = mayHoldIds(column) || column.type.startsWith('date');
    return isPart && column.longest <= LONGEST_GUESS && column.index === undefined;
  });
  const isId = (column: SampledColumn): boolean =>
    references.includes(column.name) || column.type.startsWith('date') || isSequence(table, column);
  const pairs = leading.flatMap((first, at) => leading.slice(at + 1).map((second) => [first, second]));
  const names = pairs
    .filter((pair) => pair.every(isId) || (pair[0] === table.columns[0] && isId(pair[1])))
    .map((pair) => pair.map(({ name }) => name))
    .find((pair) => isUnique(codesOf(table, pair)));
  return names && { columns: names, evidence: guess(`together they differ in ${rowsRead(table)}`) };
}

/** Whether it is named like something that numbers rows, such as `line_no`. */
export function isSequence(table: SampledTable, column: SampledColumn): boolean {
  const { words, idWord } = nameIn(table, column);
  return idWord !== undefined || SEQUENCE.test(words.at(-1) ?? '');
}

/** The rows that lack a value, or have one that a different row has too. */
function flawsOf({ rows }: SampledTable, codes: Codes): number {
  return distinctIn(rows).length - distinctIn(codes).length;
}

function keyOf(table: SampledTable, { name, codes }: SampledColumn, why: string, isGuess: boolean): Key {
  const flaws = flawsOf(table, codes);
  const lacking = countMissing(codes);
  const flaw = lacking > 0 ? `it is missing in ${counted(lacking, 'row')}` : `it repeats in ${counted(flaws, 'row')}`;
  const values = flaws > 0 ? `, though ${flaw}` : `${why && ', and '}it differs in ${rowsRead(table)}`;
  return { columns: [name], evidence: { reason: why + values, isGuess: isGuess || flaws > 0 } };
}

function rowsRead({ rows, isWhole }: SampledTable): string {
  return isWhole ? 'every row' : `the ${formatCount(rows.length)} rows that were read`;
}

function isEverywhere({ absentColumns = [] }: SampledTable, { name }: SampledColumn): boolean {
  return !absentColumns.some((absent) => absent.includes(name));
}

function refersByName(table: SampledTable, stems: readonly string[]): boolean {
  return table.columns.some(
    (column) => namesAnId(table, column) && stems.includes(stemOf(nameIn(table, column).words.join('_'))),
  );
}

/** Whether two of its columns are ids of one thing, or of the two that it is named after, as `film_actor` is. */
function namesEnds(table: SampledTable): boolean {
  const subjects = table.columns
    .filter((column) => nameIn(table, column).idWord !== undefined && nameIn(table, column).words.length > 0)
    .map((column) => stemOf(nameIn(table, column).words.join('_')));
  const words = wordsOf(table.name);
  const spans = words.flatMap((_, at) => tailsOf(words.slice(0, at + 1)));
  const named = subjects.filter((subject) => spans.includes(subject) && subject !== stemOf(table.name));
  const isPair = subjects.length === 2 && table.columns.filter((column) => namesAnId(table, column)).length === 2;
  return named.length >= 2 || (isPair && subjects[0] === subjects[1]);
}
