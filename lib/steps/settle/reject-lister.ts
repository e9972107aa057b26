import { endOfLine, LF } from '../../base/bytes.ts';
import type { ObjectStore } from '../../base/object-store.ts';
import { shortened } from '../../base/quote.ts';
import type { RowChecker } from '../../convert/row-checker.ts';
import { isRejection } from '../../convert/verdict.ts';
import type { Scanner } from '../../formats/csv/scanner.ts';
import type { JsonRow } from '../../formats/format.ts';
import { EXAMPLES_PER_FAULT, type FaultGroups, type FaultSample } from '../../report/faults.ts';
import { REPORT_FORMAT_VERSION, type RejectedRow } from '../../report/report.ts';
import type { JobFile } from '../plan.ts';
import type { Verdicts } from '../resolve/verdicts.ts';
import type { RejectedRows, Rejection } from '../shared/rejected-rows.ts';
import { originalsOf } from '../stage/originals.ts';
import { cellsAround, curingSwaps } from './fault-sample.ts';
import type { RejectedVertices } from './rejected-vertices.ts';

/** What the ranges of one chunk add to. */
export interface Listing {
  readonly faults: FaultGroups;
  /** Runs of lines of rejected.jsonl. */
  readonly lines: Buffer[];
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

const SHOWN_ROW = 500;
const CHARACTERS_AT_ONCE = 64 * 1024;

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

  /** Rows of one rejection differ only in their line and their text, so the rest is made JSON once. */
  addLines(out: Buffer[]): void {
    const rows = this.#rows;
    const { bytes } = rows;
    const file = { formatVersion: REPORT_FORMAT_VERSION, file: this.#range.file.name } satisfies Partial<RejectedRow>;
    const start = `${JSON.stringify(file).slice(0, -1)},"line":`;
    const middles = rows.rejections.map((each) => `,${JSON.stringify(this.#describe(each)).slice(1, -1)},"row":`);
    let lines = '';
    for (let at = 0; at < rows.count; at++) {
      const json = this.#originals?.[at].json;
      const text = json ? shown(json, 0, endOfLine(json, 0)) : shown(bytes, rows.startAt(at), rows.textEndAt(at));
      lines += `${start}${this.#lineAt(at)}${middles[rows.rejectionAt(at)]}${JSON.stringify(text)}}\n`;
      if (lines.length < CHARACTERS_AT_ONCE) continue;
      out.push(Buffer.from(lines));
      lines = '';
    }
    out.push(Buffer.from(lines));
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

  #describe({ code, column, reason }: Rejection): Omit<RejectedRow, 'formatVersion' | 'file' | 'line' | 'row'> {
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

function shown(bytes: Buffer, start: number, end: number): string {
  return shortened(bytes.toString('utf8', start, Math.min(end, start + 4 * SHOWN_ROW)), SHOWN_ROW);
}
