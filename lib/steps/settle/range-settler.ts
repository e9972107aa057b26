import { ByteWriter } from '../../base/byte-writer.ts';
import { endOfLine, LF } from '../../base/bytes.ts';
import type { ObjectStore } from '../../base/object-store.ts';
import { shortened } from '../../base/quote.ts';
import type { ChunkConverter } from '../../convert/chunk.ts';
import type { CheckedWrite } from '../../convert/row-checker.ts';
import { Fate, fateOf, isRejection, ORPHAN_FLAGS, VerdictFlag } from '../../convert/verdict.ts';
import { Scanner } from '../../formats/csv/scanner.ts';
import type { JsonRow } from '../../formats/format.ts';
import type { RowFault } from '../../mapping/values/cell-writer.ts';
import type { FaultGroups } from '../../report/faults.ts';
import { REPORT_FORMAT_VERSION, type RejectedRow } from '../../report/report.ts';
import { addGoodRows, ErrorKind, emptyRangeTally, Outcome, type RangeTally, Superseded } from '../../report/tally.ts';
import type { BadRowCopies } from '../check/bad-row-copies.ts';
import type { JobFile } from '../plan.ts';
import type { Verdicts } from '../resolve/verdicts.ts';
import { type Range, scanRange } from '../shared/chunk-rows.ts';
import { type Originals, originalForm, originalsOf } from '../stage/originals.ts';
import { cellsAround, curingSwaps } from './fault-sample.ts';
import { refusalFault } from './reasons.ts';
import type { RejectedVertices } from './rejected-vertices.ts';

/** What the ranges of one chunk share. */
export interface Settlement {
  readonly verdicts: Verdicts;
  /** Why a superseded write is so. */
  reasonOf(row: number, writeIndex: number): Superseded;
  readonly assumeWritten: boolean;
  readonly faults: FaultGroups;
  /** Lines of rejected.jsonl. */
  readonly rejected: ByteWriter;
  /** Absent if the job has no orphan that they could explain. */
  readonly vertices?: RejectedVertices;
  readonly store: ObjectStore;
}

interface Rejection {
  readonly fault: RowFault;
  readonly reason: string;
  swaps(): number[];
  /** Absent: it covers all of the row's writes. */
  readonly covers?: (write: CheckedWrite) => boolean;
}

const SHOWN_ROW = 500;

/** Gives each row of one range its one outcome, and writes each rejected row once. */
export class RangeSettler {
  readonly tally: RangeTally;
  readonly failData = new ByteWriter();
  #range: Range;
  readonly #file: JobFile;
  readonly #settlement: Settlement;
  #scanner: Scanner;
  readonly #originals: Originals | undefined;
  /** The number of the file's first row, if the range has it. */
  #firstRow: number | undefined;
  #isFirstRow = false;

  /** The range's `bytes` are as they were read, for the fail data. The converter scans a copy. */
  constructor(range: Range, file: JobFile, settlement: Settlement) {
    this.tally = emptyRangeTally(range.file, range.checker.writes.length);
    this.#range = range;
    this.#file = file;
    this.#settlement = settlement;
    this.#scanner = new Scanner(range.checker.binding.dialect);
    this.#originals = originalsOf(settlement.store, file);
  }

  /** The converter is at the range's first row. It passes over only rows that were plainly written. */
  async settle(converter: ChunkConverter, range: number): Promise<void> {
    this.#firstRow = this.#range.line === this.#file.dataLine ? converter.row : undefined;
    const originals = this.#originals;
    if (originals) {
      for (const scanner = scanRange(this.#range, Buffer.from(this.#range.bytes)); scanner.next(); converter.row++) {
        const rejection = this.#settleRow(scanner, converter.row);
        if (rejection) this.#reject(rejection, await originals.at(scanner.line));
      }
      return;
    }
    const written = converter.convert(range, (scanner, row) => {
      const rejection = this.#settleRow(scanner, row);
      if (rejection) this.#reject(rejection, undefined);
      return false;
    });
    addGoodRows(this.tally, written, Outcome.written);
  }

  /** Lists bad rows from their copies, for a range whose own bytes can no longer be read. */
  async settleCopies(rows: BadRowCopies['rows']): Promise<void> {
    for (const { line, bytes } of rows) {
      this.#range = { ...this.#range, line, bytes };
      this.#scanner.reset(Buffer.from(bytes), line).next();
      this.#isFirstRow = line === this.#file.dataLine;
      this.#reject(this.#settleBadRow(), await this.#originals?.at(line));
    }
  }

  #settleRow(scanner: Scanner, row: number): Rejection | undefined {
    this.#scanner = scanner;
    this.#isFirstRow = row === this.#firstRow;
    return this.#settlement.verdicts.isBad(row) ? this.#settleBadRow() : this.#settleGoodRow(row);
  }

  #settleBadRow(): Rejection {
    const { checker } = this.#range;
    const fault = checker.check(this.#scanner);
    if (fault === undefined) throw new Error(`line ${this.#scanner.line} failed its check and now passes`);
    checker.writes.forEach(({ applies }, writeIndex) => {
      this.tally.byMapping[writeIndex][applies ? Outcome.rejected : Outcome.filtered]++;
      if (applies) this.tally.byMapping[writeIndex][ErrorKind.badEntry]++;
    });
    const encoding = fault.code === 'invalid-utf8' ? originalForm(this.#file).encoding : undefined;
    const message = encoding
      ? `the cell is not valid ${encoding}; fix it, or check the encoding setting`
      : fault.message;
    const reason = fault.subject === '' ? message : `${fault.subject}: ${message}`;
    // Named values cannot be in each other's place.
    return { fault, reason, swaps: () => (this.#originals ? [] : curingSwaps(this.#scanner, checker, fault.column)) };
  }

  #settleGoodRow(row: number): Rejection | undefined {
    const { verdicts, reasonOf, assumeWritten } = this.#settlement;
    const { checker } = this.#range;
    checker.select(this.#scanner);
    const writes = checker.rowWrites;
    let rowOutcome: Outcome = Outcome.filtered;
    let isOrphan = false;
    let isPartlyWritten = false;
    let reason: number = Superseded.nothingToSet;
    for (let at = 0; at < writes.length; ) {
      const { mapping } = writes[at];
      const counts = this.tally.byMapping[mapping.writeIndex];
      let mappingOutcome: Outcome = Outcome.filtered;
      let [hasOrphan, hasRejectedOrphan] = [false, false];
      for (; at < writes.length && writes[at].mapping === mapping; at++) {
        const { writeIndex, applies } = writes[at];
        const verdict = verdicts.of(row, writeIndex);
        let outcome: Outcome;
        if (!applies) outcome = Outcome.filtered;
        else if (isRejection(verdict)) outcome = Outcome.rejected;
        else if (fateOf(verdict) === Fate.superseded) outcome = Outcome.superseded;
        else if (assumeWritten || verdicts.isConfirmed(row, writeIndex, mapping.definition.kind))
          outcome = Outcome.written;
        else outcome = Outcome.unconfirmed;
        if (outcome < mappingOutcome) mappingOutcome = outcome;
        if (outcome === Outcome.superseded) reason = Math.min(reason, reasonOf(row, writeIndex));
        isPartlyWritten ||= outcome === Outcome.written;
        hasOrphan ||= (verdict & ORPHAN_FLAGS) !== 0;
        hasRejectedOrphan ||= fateOf(verdict) === Fate.orphan;
        if (verdict & VerdictFlag.duplicate) {
          counts[ErrorKind.duplicate]++;
          this.tally.rows[ErrorKind.duplicate]++;
        }
      }
      counts[mappingOutcome]++;
      if (mappingOutcome < rowOutcome) rowOutcome = mappingOutcome;
      if (mappingOutcome === Outcome.rejected && !hasRejectedOrphan) counts[ErrorKind.badEntry]++;
      if (hasOrphan) counts[ErrorKind.orphan]++;
      isOrphan ||= hasOrphan;
    }
    if (isOrphan) this.tally.rows[ErrorKind.orphan]++;
    if (rowOutcome === Outcome.rejected) return this.#refusalOf(row, isPartlyWritten);
    this.tally.rows[rowOutcome]++;
    if (rowOutcome === Outcome.superseded) this.tally.rows[reason]++;
    return undefined;
  }

  #refusalOf(row: number, isPartlyWritten: boolean): Rejection {
    const { verdicts } = this.#settlement;
    const { checker } = this.#range;
    checker.check(this.#scanner);
    const faults = checker.rowWrites.flatMap((write) => {
      const verdict = verdicts.of(row, write.writeIndex);
      return isRejection(verdict) ? [refusalFault(write, verdict, verdicts.serverMessage(row, write.writeIndex))] : [];
    });
    const reasons = [
      ...faults.map(({ message }) => message),
      ...(isPartlyWritten ? ['the rest of the row was written'] : []),
    ];
    const fault = faults.find(({ code }) => code === 'orphan-edge') ?? faults[0];
    return {
      fault,
      reason: reasons.join('; '),
      swaps: () => [],
      covers: ({ writeIndex }) => isRejection(verdicts.of(row, writeIndex)),
    };
  }

  /** `original` is the row of another format that the record was made from. */
  #reject({ fault, reason, swaps, covers = () => true }: Rejection, original: JsonRow | undefined): void {
    const { code, subject, column } = fault;
    const { checker, file: fileIndex } = this.#range;
    const bytes = original?.json ?? this.#range.bytes.subarray(this.#scanner.start, this.#scanner.position);
    const { line } = original ?? this.#scanner;
    const end = original ? endOfLine(bytes, 0) : this.#scanner.end - this.#scanner.start;
    const kind = code === 'orphan-edge' ? 'orphan-edge' : 'bad-entry';
    this.tally.rows[Outcome.rejected]++;
    if (kind === 'bad-entry') this.tally.rows[ErrorKind.badEntry]++;

    this.failData.copy(bytes);
    if (bytes.length === end) this.failData.byte(LF);
    const where = { file: this.#file.name, line, column: column + 1 };
    const rejected: RejectedRow = {
      formatVersion: REPORT_FORMAT_VERSION,
      ...where,
      columnName: code === 'unreadable-record' ? undefined : checker.binding.header?.[column],
      kind,
      code,
      reason,
      row: shortened(bytes.toString('utf8', 0, Math.min(end, 4 * SHOWN_ROW)), SHOWN_ROW),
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
    this.#settlement.vertices?.add(checker, this.#scanner, fileIndex, line, covers);
  }
}
