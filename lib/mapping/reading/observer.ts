import type { Scanner } from '../../formats/csv/scanner.ts';
import type { Table } from '../../formats/table.ts';
import { type ColumnEvidence, type FileEvidence, WHOLE_FILE } from './evidence.ts';
import type { ColumnUse, ReadingRule } from './rule.ts';
import { RULES } from './settle.ts';

const EXAMPLE_LENGTH = 60;
const ROW_RULES = RULES.filter((rule) => rule.signOfRow);

/** No rule tells two sightings of a sign in a cell from more. */
const ENOUGH_SIGHTINGS = 2;

interface WatchedColumn {
  readonly column: number;
  readonly watches: { readonly rule: ReadingRule; readonly use: ColumnUse }[];
  /** The line of the last cell that was shown alone, which must not count again. */
  line: number;
}

/** Notes the signs that some rows of one file show. */
export class Observer {
  readonly evidence: FileEvidence = {};
  readonly #table: Table;
  readonly #uses: readonly ColumnUse[];
  readonly #columns = new Map<number, WatchedColumn>();

  constructor(table: Table, uses: readonly ColumnUse[]) {
    this.#table = table;
    this.#uses = uses;
    for (const rule of RULES) {
      for (const [column, use] of new Map(
        uses.filter((each) => rule.watches?.(each)).map((each) => [each.column, each]),
      )) {
        const watched = this.#columns.get(column) ?? { column, watches: [], line: -1 };
        watched.watches.push({ rule, use });
        this.#columns.set(column, watched);
      }
    }
  }

  observe(row: Scanner): void {
    for (const rule of ROW_RULES) {
      const sign = rule.signOfRow?.(row, this.#table, this.#uses);
      if (sign !== undefined) this.note(WHOLE_FILE, sign, row);
    }
    // The cells of a broken row may lie in the wrong columns.
    if (row.fault !== undefined || row.cellCount !== (this.#table.width ?? row.cellCount)) return;
    for (const watched of this.#columns.values())
      if (watched.column < row.cellCount && watched.line !== row.line) this.#noteCell(row, watched);
  }

  /** Observes one cell of a well-formed row. True if another such cell would tell nothing more. */
  observeCell(row: Scanner, column: number): boolean {
    const watched = this.#columns.get(column);
    if (watched === undefined) return true;
    if (watched.line === row.line) return false;
    watched.line = row.line;
    return this.#noteCell(row, watched);
  }

  #noteCell(row: Scanner, { column, watches }: WatchedColumn): boolean {
    let isEnough = true;
    for (const { rule, use } of watches) {
      const sign = rule.signOfCell?.(row, column, use);
      if (sign !== undefined && this.note(column, sign, row) < ENOUGH_SIGHTINGS) isEnough = false;
    }
    return isEnough;
  }

  /** Counts the rows that the kernel took. */
  observePlain(count: number): void {
    for (const rule of count > 0 ? ROW_RULES : []) {
      const sign = rule.signOfPlainRows?.(this.#table);
      if (sign !== undefined) this.note(WHOLE_FILE, sign, undefined, count);
    }
  }

  /** Returns how often the sign has now been seen. */
  note(column: number, sign: string, row?: Scanner, count: number = 1): number {
    this.evidence[column] ??= {};
    const signs: ColumnEvidence = this.evidence[column];
    signs[sign] ??= { count: 0, line: row?.line, cell: row?.text(Math.max(0, column)).slice(0, EXAMPLE_LENGTH) };
    signs[sign].count += count;
    return signs[sign].count;
  }
}
