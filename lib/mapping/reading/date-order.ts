import type { Scanner } from '../../formats/csv/scanner.ts';
import { isDigit } from '../values/digits.ts';
import { nameColumns } from './column-uses.ts';
import { type ColumnEvidence, showSighting } from './evidence.ts';
import type { ColumnReading, ColumnUse, FileFacts, Finding, ReadingRule } from './rule.ts';
import { contradicted, type Proofs, waysShown } from './two-ways.ts';

type Order = NonNullable<ColumnReading['dateOrder']>;

const SWAPPABLE = 'swappable';
const YEAR_LAST = /^\s*(?:[a-z]+\.?,? )?(\d\d?)([/.-])(\d\d?)\2\d{4}(?!\d)/i;
const SHORTEST = '1/1/2000'.length;
const LONGEST = 60;
const WORDS = { 'day-first': 'the day before the month', 'month-first': 'the month before the day' } as const;

/** Whether `03/04/2024` is in March or in April. */
export const dateOrder: ReadingRule = {
  watches,
  signOfCell,
  needsSettling: (file) => waysShown(file.uses.filter(watches).map((use) => proofsOf(file, use))).length > 0,
  settle,
};

function watches({ kind }: ColumnUse): boolean {
  return kind === 'date' || kind === 'untyped';
}

function signOfCell(row: Scanner, column: number): string | undefined {
  const { bytes } = row;
  const start = row.starts[column];
  const length = row.ends[column] - start;
  const startsWithYear = isDigit(bytes[start]) && isDigit(bytes[start + 1]) && isDigit(bytes[start + 2]);
  if (length < SHORTEST || length > LONGEST || startsWithYear) return undefined;
  const match = YEAR_LAST.exec(row.text(column));
  if (!match) return undefined;
  const [first, second] = [Number(match[1]), Number(match[3])];
  const [low, high] = [Math.min(first, second), Math.max(first, second)];
  if (low === high || low < 1 || low > 12 || high > 31) return undefined;
  return high <= 12 ? SWAPPABLE : first === high ? 'day-first' : 'month-first';
}

function proofsOf({ evidence }: FileFacts, { column }: ColumnUse): Proofs<Order> {
  const signs: ColumnEvidence = evidence[column] ?? {};
  return { 'day-first': signs['day-first'], 'month-first': signs['month-first'] };
}

function settle(file: FileFacts): Finding {
  const { table, evidence } = file;
  const dates = file.uses.filter(watches);
  const inFile = waysShown(dates.map((use) => proofsOf(file, use)));
  const columns: Record<number, ColumnReading> = {};
  const notes = new Set<string>();
  for (const use of dates.filter(({ format }) => format.pattern === undefined)) {
    const own = waysShown([proofsOf(file, use)]);
    if (own.length === 0 && !evidence[use.column]?.[SWAPPABLE]) continue;
    const shown = own.length > 0 ? own : inFile;
    const name = nameColumns(table, [use.column]);
    if (shown.length === 1) {
      const [[order, proof]] = shown;
      columns[use.column] = { dateOrder: order };
      notes.add(`Dates in ${name} are read with ${WORDS[order]}, as in ${showSighting(proof)}.`);
    } else if (shown.length === 2) {
      const both = shown.map(([, proof]) => showSighting(proof)).join(' and ');
      notes.add(`Dates in ${name} are read only where day and month cannot be swapped, as ${both} differ in order.`);
    }
  }
  return { columns, notes: [...notes], refusal: file.isRepair ? undefined : whyNotThePattern(file, dates) };
}

function whyNotThePattern(file: FileFacts, dates: readonly ColumnUse[]): string | undefined {
  const configured = dates.flatMap((use) => {
    const { column, format } = use;
    const first = /^(?:(d{1,2})[/.-]M{1,2}|M{1,2}[/.-]d{1,2})[/.-][yu]/.exec(format.pattern ?? '');
    if (!first) return [];
    const [order, other] = first[1] ? (['day-first', 'month-first'] as const) : (['month-first', 'day-first'] as const);
    const { [order]: agreeing, [other]: against } = proofsOf(file, use);
    return [{ column, agreeing, against, hasAmbiguous: !!file.evidence[column]?.[SWAPPABLE], other, ...format }];
  });
  const { column = 0, against, other, pattern = '' } = contradicted(configured) ?? {};
  if (!against || !other) return undefined;
  const swapped = pattern.replace(/^(d+|M+)(.)(d+|M+)/, '$3$2$1');
  return `the pattern of ${nameColumns(file.table, [column])} is ${pattern}, but its dates have ${WORDS[other]}, as in ${showSighting(against)}; set pattern to ${swapped}, or fix those cells`;
}
