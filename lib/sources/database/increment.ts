import { quote } from '../../base/quote.ts';
import { DAY_MS } from '../../base/units.ts';
import { MisfitError } from '../../formats/format.ts';
import type { Overlap } from './keys.ts';
import { columnSql, type Relation } from './relation.ts';
import { allRows, type Column, type Session } from './session.ts';

// A transaction draws its id or its time before it commits, so a row can appear behind the greatest value that a job
// has seen. Each job therefore also compares the rows just behind that value with what the last job saw there.

const USUAL_OVERLAP = { count: 1000, ms: 3_600_000 };

/** How far a roll has come in a table. It is stored, so a later release must read it. */
export interface Watermark {
  readonly column: string;
  /** The greatest value. */
  readonly last: string;
  /** Where the overlap starts. */
  readonly from: string;
  /** A digest of the rows in the overlap, and of those that have no value. */
  readonly overlap: string;
  /** How many rows lie before it. Absent if the config says how late a row can be. */
  readonly earlier?: string;
  /** The columns that were read. */
  readonly columns: readonly string[];
}

export interface Increment {
  /** The condition that picks the rows to load. Absent: all of them. */
  readonly where?: string;
  /** Absent while no row has a value. */
  readonly watermark?: Watermark;
  readonly note?: string;
}

export interface Following {
  readonly previous?: Watermark;
  readonly overlap?: Overlap;
  readonly now: number;
  /** Of the rows that a condition picks. */
  digestOf(where: string): Promise<string>;
}

export async function incrementOf(session: Session, relation: Relation, following: Following): Promise<Increment> {
  const { previous, overlap, now, digestOf } = following;
  const column = relation.increasing as Column;
  const { spell = String, parse = String } = column;
  const isTime = checkedIsTime(column, overlap);
  const value = columnSql(session, column.name);
  const literal = (text: string): string => (/^-?[\d.]+$/.test(text) ? text : parse(`'${text.replace(/['\\]/g, '')}'`));
  const one = async (what: string, where: string): Promise<string | null> =>
    (await allRows(session.rows(`SELECT ${what} FROM ${relation.from} WHERE ${where}`)))[0][0];
  const greatest = (where: string): Promise<string | null> => one(spell(`max(${value})`), where);
  const lookBack = async (from: string, last: string): Promise<Watermark> => ({
    column: column.name,
    last,
    from,
    overlap: await digestOf(`${value} IS NULL OR ${value} BETWEEN ${literal(from)} AND ${literal(last)}`),
    earlier: overlap ? undefined : String(await one('count(*)', `${value} < ${literal(from)}`)),
    columns: relation.fields.map(({ name }) => name),
  });

  const last = await greatest(`${value} IS NOT NULL`);
  // One row with a time far in the future must not hide all that come before that time.
  const latest = isTime ? await greatest(`${value} <= ${literal(timeText(now + DAY_MS))}`) : last;
  const from = latest === null ? undefined : startOfOverlap(latest, column, { ...USUAL_OVERLAP, ...zeroed(overlap) });
  if (last === null || latest === null || from === undefined) return {};
  const watermark = await lookBack(from, last);
  if (previous?.column !== column.name) return { watermark };

  const again = (why: string): Increment => ({ watermark, note: `${why}, so all its rows are loaded again` });
  if ((await greatest(`${value} >= ${literal(previous.from)}`)) === null) {
    return again(`the column ${quote(column.name)} has gone back from ${previous.last} to ${last}`);
  }
  // A column that is added with a default, or filled afterwards, changes rows and not their increasing value.
  for (const name of watermark.columns.filter((each) => !previous.columns.includes(each))) {
    if ((await greatest(`${value} < ${literal(previous.from)} AND ${columnSql(session, name)} IS NOT NULL`)) !== null)
      return again(`the column ${quote(name)} is new, and has values in rows that were loaded without it`);
  }
  const isAsBefore = from === previous.from && last === previous.last;
  const present = isAsBefore ? watermark : await lookBack(previous.from, previous.last);
  if (Number(present.earlier) > Number(previous.earlier)) {
    return again(`rows have appeared whose ${quote(column.name)} is less than ${previous.from}`);
  }
  if (present.overlap === previous.overlap) return { watermark, where: `${value} > ${literal(previous.last)}` };
  return { watermark, where: `${value} IS NULL OR ${value} >= ${literal(previous.from)}` };
}

function checkedIsTime({ name, kind, type }: Column, overlap: Overlap | undefined): boolean {
  const isTime = type === 'date' || type === 'datetime';
  if (!isTime && (kind !== 'number' || type === 'double')) {
    throw new MisfitError(
      `increasingColumn must be an integer, a decimal, a date or a timestamp, and ${quote(name)} is not`,
    );
  }
  if (overlap && (isTime ? 'count' in overlap && overlap.count > 0 : 'ms' in overlap)) {
    throw new MisfitError(
      `for the column ${quote(name)}, overlap must be ${isTime ? 'a duration, such as 10m' : 'a number'}`,
    );
  }
  return isTime;
}

/** An overlap of 0 needs no unit. */
function zeroed(overlap: Overlap | undefined): Partial<typeof USUAL_OVERLAP> {
  return overlap ? { count: 0, ms: 0, ...overlap } : {};
}

/** Undefined for a value that is no number or time, such as NaN. */
function startOfOverlap(
  latest: string,
  { kind, type }: Column,
  { count, ms }: typeof USUAL_OVERLAP,
): string | undefined {
  if (kind === 'number') {
    const whole = /^-?\d+/.exec(latest)?.[0];
    return whole && String(BigInt(whole) - BigInt(count));
  }
  const time = Date.parse(type === 'date' ? latest : `${latest.replace(' ', 'T')}Z`);
  return Number.isNaN(time) ? undefined : timeText(time - ms).slice(0, type === 'date' ? 10 : undefined);
}

function timeText(ms: number): string {
  return new Date(ms).toISOString().slice(0, 19).replace('T', ' ');
}
