import type { Scanner } from '../../formats/scanner.ts';
import type { FaultGroups } from '../../job/faults.ts';
import type { JobFile } from '../../job/plan.ts';
import { REPORT_FORMAT_VERSION, type RejectedRow } from '../../job/report.ts';
import { ErrorKind, emptyRangeTally, Outcome, type RangeTally } from '../../job/tally.ts';
import { Fate, fateOf, isRejection, ORPHAN_FLAGS, VerdictFlag } from '../../job/verdict.ts';
import { shortened } from '../../job/wording.ts';
import type { RowFault } from '../../mapping/fields.ts';
import { ByteWriter } from '../../nebula/byte-writer.ts';
import { type Range, scanRange } from '../chunk-rows.ts';
import type { Verdicts } from '../verdicts.ts';
import { refusalFault } from './reasons.ts';
import { cellsAround, curingSwaps } from './specimen.ts';

/** What the ranges of one chunk share. */
export interface Settlement {
  readonly verdicts: Verdicts;
  readonly assumeWritten: boolean;
  readonly faults: FaultGroups;
  /** Lines of rejected.jsonl. */
  readonly rejected: ByteWriter;
}

const SHOWN_ROW = 500;
const LF = 0x0a;

/** Gives each row of one range its one outcome, and writes each rejected row once. */
export class RangeSettler {
  readonly tally: RangeTally;
  readonly failData = new ByteWriter();
  readonly #range: Range;
  readonly #file: JobFile;
  readonly #settlement: Settlement;
  readonly #scanner: Scanner;
  #isFirstRow: boolean;

  constructor(range: Range, file: JobFile, settlement: Settlement) {
    this.tally = emptyRangeTally(range.file, range.checker.writes.length);
    this.#range = range;
    this.#file = file;
    this.#settlement = settlement;
    // The copy is scanned, so that the fail data gets the bytes as they were.
    this.#scanner = scanRange(range, Buffer.from(range.bytes));
    this.#isFirstRow = range.line === file.dataLine;
  }

  /** Returns the number of the row after its last. */
  settle(firstRow: number): number {
    let row = firstRow;
    for (; this.#scanner.next(); row++) {
      if (this.#settlement.verdicts.isBad(row)) this.#settleBadRow();
      else this.#settleGoodRow(row);
      this.#isFirstRow = false;
    }
    return row;
  }

  #settleBadRow(): void {
    const { checker } = this.#range;
    const fault = checker.check(this.#scanner);
    if (fault === undefined) throw new Error(`line ${this.#scanner.line} failed its check and now passes`);
    checker.writes.forEach(({ applies }, slot) => {
      this.tally.slots[slot][applies ? Outcome.rejected : Outcome.filtered]++;
      if (applies) this.tally.slots[slot][ErrorKind.badEntry]++;
    });
    const reason = fault.subject === '' ? fault.message : `${fault.subject}: ${fault.message}`;
    this.#reject(fault, reason, () => curingSwaps(this.#scanner, checker, fault.column));
  }

  #settleGoodRow(row: number): void {
    const { verdicts, assumeWritten } = this.#settlement;
    const { writes } = this.#range.checker;
    let rowOutcome: Outcome = Outcome.filtered;
    let isOrphan = false;
    let isPartlyWritten = false;
    for (let slot = 0; slot < writes.length; slot++) {
      const { mapping } = writes[slot];
      const counts = this.tally.slots[slot];
      const verdict = verdicts.of(row, slot);
      let outcome: Outcome;
      if (!mapping.applies(this.#scanner)) outcome = Outcome.filtered;
      else if (isRejection(verdict)) outcome = Outcome.rejected;
      else if (fateOf(verdict) === Fate.superseded) outcome = Outcome.superseded;
      else if (assumeWritten || verdicts.isConfirmed(row, slot, mapping.definition.kind)) outcome = Outcome.written;
      else outcome = Outcome.unconfirmed;

      counts[outcome]++;
      if (outcome < rowOutcome) rowOutcome = outcome;
      isPartlyWritten ||= outcome === Outcome.written;
      if (outcome === Outcome.rejected && fateOf(verdict) !== Fate.orphan) counts[ErrorKind.badEntry]++;
      if (verdict & ORPHAN_FLAGS) {
        counts[ErrorKind.orphan]++;
        isOrphan = true;
      }
      if (verdict & VerdictFlag.duplicate) {
        counts[ErrorKind.duplicate]++;
        this.tally.rows[ErrorKind.duplicate]++;
      }
    }
    if (isOrphan) this.tally.rows[ErrorKind.orphan]++;
    if (rowOutcome === Outcome.rejected) this.#rejectRefusedRow(row, isPartlyWritten);
    else this.tally.rows[rowOutcome]++;
  }

  #rejectRefusedRow(row: number, isPartlyWritten: boolean): void {
    const { verdicts } = this.#settlement;
    const { checker } = this.#range;
    checker.check(this.#scanner);
    const faults = checker.writes.flatMap((write, slot) => {
      const verdict = verdicts.of(row, slot);
      return isRejection(verdict) ? [refusalFault(write, verdict, verdicts.serverMessage(row, slot))] : [];
    });
    const reasons = [
      ...faults.map(({ message }) => message),
      ...(isPartlyWritten ? ['the rest of the row was written'] : []),
    ];
    this.#reject(faults.find(({ code }) => code === 'orphan-edge') ?? faults[0], reasons.join('; '), () => []);
  }

  #reject({ code, subject, column }: RowFault, reason: string, swaps: () => number[]): void {
    const { bytes, checker, file: fileIndex } = this.#range;
    const { start, end, position, line } = this.#scanner;
    const kind = code === 'orphan-edge' ? 'orphan-edge' : 'bad-entry';
    this.tally.rows[Outcome.rejected]++;
    if (kind === 'bad-entry') this.tally.rows[ErrorKind.badEntry]++;

    this.failData.copy(bytes, start, position);
    if (position === end) this.failData.byte(LF);
    const where = { file: this.#file.name, line, column: column + 1 };
    const rejected: RejectedRow = {
      formatVersion: REPORT_FORMAT_VERSION,
      ...where,
      columnName: checker.layout.header?.[column],
      kind,
      code,
      reason,
      row: shortened(bytes.toString('utf8', start, Math.min(end, start + 4 * SHOWN_ROW)), SHOWN_ROW),
    };
    this.#settlement.rejected.copy(Buffer.from(`${JSON.stringify(rejected)}\n`));
    this.#settlement.faults.add(
      code,
      subject,
      1,
      () => [
        {
          ...where,
          reason,
          ...cellsAround(this.#scanner, column),
          fileIndex,
          isFirstRow: this.#isFirstRow,
          swaps: swaps(),
        },
      ],
      fileIndex,
    );
  }
}
