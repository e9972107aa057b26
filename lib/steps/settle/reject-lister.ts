import { isUtf8 } from 'node:buffer';
import { endOfLine, LF } from '../../base/bytes.ts';
import type { ObjectStore } from '../../base/object-store.ts';
import type { RowChecker } from '../../convert/row-checker.ts';
import { isRejection } from '../../convert/verdict.ts';
import type { Scanner } from '../../formats/csv/scanner.ts';
import type { JsonRow } from '../../formats/format.ts';
import { EXAMPLES_PER_FAULT, type FaultGroups, type FaultSample } from '../../report/faults.ts';
import type { JobFile } from '../plan.ts';
import type { Verdicts } from '../resolve/verdicts.ts';
import type { RejectedRows, Rejection } from '../shared/rejected-rows.ts';
import { originalsOf } from '../stage/originals.ts';
import { cellsAround, curingSwaps } from './fault-sample.ts';
import { type Description, RejectedLines } from './rejected-lines.ts';
import type { RejectedVertices } from './rejected-vertices.ts';

/** What the ranges of one chunk add to. */
export interface Listing {
  readonly faults: FaultGroups;
  readonly lines: RejectedLines;
  /** Absent if the job has no orphan that they could explain. */
  readonly vertices?: RejectedVertices;
}

export interface ListedRange {
  readonly file: JobFile;
  readonly fileIndex: number;
  readonly checker: RowChecker;
  readonly verdicts: Verdicts;
  /** The number of the file's first row, if the range has it. */
  readonly firstRow: number | undefined;
}

/** Lists the rejected rows of one range, from their copies. Returns them as its fail data has them. */
export async function listRejects(
  store: ObjectStore,
  range: ListedRange,
  rows: RejectedRows,
  listing: Listing,
): Promise<Buffer> {
  const source = originalsOf(store, range.file);
  const originals: JsonRow[] = [];
  for (let at = 0; source && at < rows.count; at++) originals.push(await source.at(rows.lineAt(at)));
  const lister = new RejectLister(range, rows, source && originals);
  lister.addLines(listing.lines);
  lister.addFaults(listing.faults);
  if (listing.vertices) lister.addVertices(listing.vertices);
  return lister.failData();
}

class RejectLister {
  readonly #range: ListedRange;
  readonly #rows: RejectedRows;
  /** The rows of another format that the records were made from. */
  readonly #originals: readonly JsonRow[] | undefined;
  readonly #cellsAt: (at: number) => Scanner;

  constructor(range: ListedRange, rows: RejectedRows, originals: readonly JsonRow[] | undefined) {
    this.#range = range;
    this.#rows = rows;
    this.#originals = originals;
    this.#cellsAt = rows.reader(range.checker.binding.dialect);
  }

  failData(): Buffer {
    const { bytes, count } = this.#rows;
    const ended = (text: Buffer, end: number): Buffer[] => (end === text.length ? [text, Buffer.of(LF)] : [text]);
    const pieces =
      this.#originals?.flatMap(({ json }) => ended(json, endOfLine(json, 0))) ??
      ended(bytes, this.#rows.textEndAt(count - 1));
    return pieces.length === 1 ? pieces[0] : Buffer.concat(pieces);
  }

  addLines(lines: RejectedLines): void {
    const rows = this.#rows;
    const { bytes } = rows;
    const isText = isUtf8(bytes);
    const head = RejectedLines.headOf(this.#range.file.name);
    const middles = rows.rejections.map((rejection) => RejectedLines.middleOf(this.#describe(rejection)));
    for (let at = 0; at < rows.count; at++) {
      const middle = middles[rows.rejectionAt(at)];
      const json = this.#originals?.[at].json;
      if (json) lines.add(head, this.#lineAt(at), middle, json, 0, endOfLine(json, 0), isUtf8(json));
      else lines.add(head, rows.lineAt(at), middle, bytes, rows.startAt(at), rows.textEndAt(at), isText);
    }
  }

  addFaults(faults: FaultGroups): void {
    const rows = this.#rows;
    const { fileIndex } = this.#range;
    const counts = new Int32Array(rows.rejections.length);
    for (let at = 0; at < rows.count; at++)
      if (counts[rows.rejectionAt(at)]++ < EXAMPLES_PER_FAULT) this.#add(faults, at);
    for (const [at, { code, subject }] of rows.rejections.entries())
      if (counts[at] > EXAMPLES_PER_FAULT)
        faults.add(code, subject, counts[at] - EXAMPLES_PER_FAULT, () => [], fileIndex);
  }

  addVertices(vertices: RejectedVertices): void {
    const { checker, fileIndex, verdicts } = this.#range;
    if (checker.writes.every(({ mapping }) => mapping.isEdge)) return;
    for (let at = 0; at < this.#rows.count; at++) {
      const row = this.#rows.rowAt(at);
      const isRejected = (writeIndex: number): boolean =>
        verdicts.isBad(row) || isRejection(verdicts.of(row, writeIndex));
      vertices.add(checker, this.#cellsAt(at), fileIndex, this.#lineAt(at), isRejected);
    }
  }

  #lineAt(at: number): number {
    return this.#originals ? this.#originals[at].line : this.#rows.lineAt(at);
  }

  #describe({ code, column, reason }: Rejection): Description {
    const columnName = code === 'unreadable-record' ? undefined : this.#range.checker.binding.header?.[column];
    return { column: column + 1, columnName, kind: code === 'orphan-edge' ? code : 'bad-entry', code, reason };
  }

  #add(faults: FaultGroups, at: number): void {
    const rejection = this.#rows.rejections[this.#rows.rejectionAt(at)];
    faults.add(rejection.code, rejection.subject, 1, () => [this.#sample(at, rejection)], this.#range.fileIndex);
  }

  #sample(at: number, { column, reason }: Rejection): FaultSample {
    const { file, fileIndex, firstRow, checker, verdicts } = this.#range;
    const [row, cells] = [this.#rows.rowAt(at), this.#cellsAt(at)];
    return {
      file: file.name,
      line: this.#lineAt(at),
      column: column + 1,
      reason,
      ...cellsAround(cells, column),
      fileIndex,
      isFirstRow: row === firstRow,
      // Named values cannot be in each other's place.
      swaps: verdicts.isBad(row) && !this.#originals ? curingSwaps(cells, checker, column) : [],
    };
  }
}
