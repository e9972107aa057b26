import { sumOf } from '../../base/counts.ts';
import type { ElementKind } from '../../config/model.ts';
import type { RowChecker } from '../../convert/row-checker.ts';
import { Fate, fateOf, isRejection, ORPHAN_FLAGS, VerdictFlag } from '../../convert/verdict.ts';
import type { Scanner } from '../../formats/csv/scanner.ts';
import { asWritten, ErrorKind, Outcome, type RangeTally, Superseded, type Tally } from '../../report/tally.ts';
import type { Verdicts } from '../resolve/verdicts.ts';
import type { WriteTable } from '../resolve/write-table.ts';
import { RejectedRows } from '../shared/rejected-rows.ts';
import { refusalOf } from './reasons.ts';

/** What is known of a chunk's good rows once the job has ended. */
export interface Settlement {
  readonly verdicts: Verdicts;
  /** Why a write is superseded, where it is not simply by a later row. */
  readonly reasons: WriteTable;
  readonly assumeWritten: boolean;
}

/** Corrects what the check counted for one range, by the rows that did not plainly go in. */
export class RangeCounter {
  readonly tally: RangeTally;
  /** The rows that the check passed, and that were rejected later. */
  readonly rejected = new RejectedRows();
  readonly #checker: RowChecker;
  readonly #settlement: Settlement;
  readonly #kinds: readonly ElementKind[];
  /** What each good row counts as, until it is corrected. */
  readonly #presumed: Outcome;
  /** Which mappings write for a good row, if the check's counts leave no doubt. */
  readonly #writers: 'all' | 'one' | 'unknown';
  readonly #everyWrite: readonly number[];
  readonly #oneWrite = [0];
  #isPartlyWritten = false;

  constructor({ file, rows, byMapping }: RangeTally, checker: RowChecker, settlement: Settlement) {
    const { assumeWritten } = settlement;
    const presume = (tally: Tally): Tally => (assumeWritten ? asWritten(tally) : [...tally]);
    this.tally = { file, rows: presume(rows), byMapping: byMapping.map(presume) };
    this.#checker = checker;
    this.#settlement = settlement;
    this.#kinds = checker.writes.map(({ mapping }) => mapping.definition.kind);
    this.#presumed = assumeWritten ? Outcome.written : Outcome.unconfirmed;
    this.#everyWrite = [...byMapping.keys()];

    const [good, writes] = [rows[Outcome.unconfirmed], sumOf(byMapping, (tally) => tally[Outcome.unconfirmed])];
    // A row with a verdict is not filtered out, but any other may be.
    const isUnsure =
      checker.writes.some(({ mapping }) => mapping.expand) || (!assumeWritten && rows[Outcome.filtered] > 0);
    if (isUnsure) this.#writers = 'unknown';
    else if (writes === good * byMapping.length) this.#writers = 'all';
    else this.#writers = writes === good && assumeWritten ? 'one' : 'unknown';
  }

  /** Counts the good rows from `from` to before `to` whose verdicts say all, and adds the others to `unread`. */
  countByVerdicts(from: number, to: number, unread: number[]): void {
    const { verdicts, assumeWritten } = this.#settlement;
    for (let row = from; row < to; row++) {
      if (assumeWritten) row = verdicts.nextException(row);
      if (row >= to) break;
      if (verdicts.isBad(row)) continue;
      if (this.#writers === 'unknown' || verdicts.isRejected(row)) unread.push(row);
      else if (this.#writers === 'all') this.#count(row, this.#everyWrite);
      else this.#count(row, this.#oneWrite.fill(verdicts.slotsOf(row)[0]));
    }
  }

  /** Counts a good row whose cells have to say which writes it makes, or what it is that was rejected. */
  countByCells(scanner: Scanner, row: number): void {
    const checker = this.#checker;
    const { verdicts } = this.#settlement;
    const isRejected = verdicts.isRejected(row);
    if (isRejected) checker.check(scanner);
    else checker.select(scanner);
    const writes: number[] = [];
    for (const { applies, writeIndex } of checker.rowWrites) if (applies) writes.push(writeIndex);
    if (writes.length > 0) this.#count(row, writes);
    if (isRejected) this.rejected.add(scanner, row, refusalOf(checker.rowWrites, verdicts, row, this.#isPartlyWritten));
  }

  /** `writes` has the row's write indexes, with those of one mapping together. */
  #count(row: number, writes: readonly number[]): void {
    const { verdicts, reasons } = this.#settlement;
    const { rows, byMapping } = this.tally;
    let rowOutcome: Outcome = Outcome.filtered;
    let isOrphan = false;
    let isRejectedOrphan = false;
    let reason: number = Superseded.nothingToSet;
    this.#isPartlyWritten = false;
    for (let at = 0; at < writes.length; ) {
      const mapping = writes[at] % byMapping.length;
      const counts = byMapping[mapping];
      let mappingOutcome: Outcome = Outcome.filtered;
      let hasOrphan = false;
      let hasRejectedOrphan = false;
      for (; at < writes.length && writes[at] % byMapping.length === mapping; at++) {
        const verdict = verdicts.of(row, writes[at]);
        const outcome = this.#outcomeOf(verdict, row, writes[at]);
        if (outcome < mappingOutcome) mappingOutcome = outcome;
        if (outcome === Outcome.superseded)
          reason = Math.min(reason, reasons.get(row, writes[at]) || Superseded.laterRow);
        this.#isPartlyWritten ||= outcome === Outcome.written;
        hasOrphan ||= (verdict & ORPHAN_FLAGS) !== 0;
        hasRejectedOrphan ||= fateOf(verdict) === Fate.orphan;
        const duplicates = verdict & VerdictFlag.duplicate ? 1 : 0;
        counts[ErrorKind.duplicate] += duplicates;
        rows[ErrorKind.duplicate] += duplicates;
      }
      this.#correct(counts, mappingOutcome, hasOrphan, hasRejectedOrphan);
      if (mappingOutcome < rowOutcome) rowOutcome = mappingOutcome;
      isOrphan ||= hasOrphan;
      isRejectedOrphan ||= hasRejectedOrphan;
    }
    this.#correct(rows, rowOutcome, isOrphan, isRejectedOrphan);
    rows[reason] += rowOutcome === Outcome.superseded ? 1 : 0;
  }

  #outcomeOf(verdict: number, row: number, writeIndex: number): Outcome {
    const { verdicts, assumeWritten } = this.#settlement;
    if (isRejection(verdict)) return Outcome.rejected;
    if (fateOf(verdict) === Fate.superseded) return Outcome.superseded;
    const isWritten =
      assumeWritten || verdicts.isConfirmed(row, writeIndex, this.#kinds[writeIndex % this.#kinds.length]);
    return isWritten ? Outcome.written : Outcome.unconfirmed;
  }

  #correct(counts: Tally, outcome: Outcome, isOrphan: boolean, isRejectedOrphan: boolean): void {
    counts[this.#presumed]--;
    counts[outcome]++;
    counts[ErrorKind.orphan] += isOrphan ? 1 : 0;
    counts[ErrorKind.badEntry] += outcome === Outcome.rejected && !isRejectedOrphan ? 1 : 0;
  }
}
