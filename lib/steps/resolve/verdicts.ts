import type { ObjectStore } from '../../base/object-store.ts';
import { wordsOf } from '../../base/word-list.ts';
import type { ElementKind } from '../../config/model.ts';
import { writeKey } from '../../convert/keys/write-record.ts';
import { Fate, isRejection, roundOf, VERDICT_BITS } from '../../convert/verdict.ts';
import type { TaskEnvironment } from '../../engine/context.ts';
import { type Results, taskId } from '../../engine/task.ts';
import { readBadRows } from '../check/checked-file.ts';
import type { CheckedChunk } from '../check/contract.ts';
import type { Evidence } from '../load/contract.ts';
import { verdictsOf } from '../merge/exchanges.ts';
import { readSectionOfAll } from '../merge/pieces.ts';
import { readJson } from '../shared/work-files.ts';
import { WriteTable } from './write-table.ts';

/** A write that the server would not take. */
export interface Refusal {
  readonly row: number;
  readonly writeIndex: number;
  readonly message: string;
}

/** In place of the verdict of a bad row's first write. No real one has every bit set. */
const BAD_ROW = (1 << VERDICT_BITS) - 1;
/** Past every chunk's last row, and still a small integer to the engine. */
const NO_ROW = 2 ** 30 - 1;

/** All that is known of one chunk's rows beyond their bytes. */
export class Verdicts {
  readonly #table = new WriteTable();
  readonly #messages = new Map<number, string>();
  /** For each round: all its writes, or those that were reached. */
  readonly #confirmed: Record<ElementKind, ('all' | Set<number>)[]> = { vertex: [], edge: [] };

  static async read(
    { ledger, store }: TaskEnvironment,
    chunk: CheckedChunk & { readonly evidence: Evidence },
  ): Promise<Verdicts> {
    const { index, evidence } = chunk;
    const verdicts = new Verdicts();
    verdicts.#addBadRows(await readBadRows(store, chunk.checked));

    for (const step of evidence.resolves) {
      for (const { bytes } of await readSectionOfAll(
        { ledger, store },
        verdictsOf(step, evidence.merged?.[step]),
        index,
      ))
        verdicts.#table.addAll(wordsOf(bytes));
    }

    for (const { name, element, round } of evidence.loads) {
      const result = (await ledger.task<'load'>(taskId(name, index)))?.value.result;
      if (result !== undefined) {
        verdicts.#confirmed[element][round] = result.isComplete ? 'all' : await writesBefore(store, result);
      }
      for (const { row, writeIndex, message } of await readRefusals(store, result)) {
        verdicts.#table.add(row, (writeIndex << VERDICT_BITS) | Fate.refusedByServer);
        verdicts.#messages.set(writeKey(row, writeIndex), message);
      }
    }
    return verdicts;
  }

  /** No row from this one on is bad or has a verdict. */
  get rowLimit(): number {
    return this.#table.rowLimit;
  }

  /** No write is sent in a later round, unless the server refuses one. */
  get lastRound(): number {
    return roundOf(this.#table.largestBelow(BAD_ROW));
  }

  /** The first row from this one on that is bad or has a verdict, or else `NO_ROW`. */
  nextException(row: number): number {
    const next = this.#table.nextRow(row);
    return next < this.#table.rowLimit ? next : NO_ROW;
  }

  isBad(row: number): boolean {
    return this.#table.get(row, 0) === BAD_ROW;
  }

  of(row: number, writeIndex: number): number {
    const verdict = this.#table.get(row, writeIndex);
    return verdict === BAD_ROW ? 0 : verdict;
  }

  /** Whether the verdict of any write of a good row passes a test. */
  some(row: number, test: (verdict: number) => boolean): boolean {
    return !this.isBad(row) && this.#table.some(row, test);
  }

  /** Those of a good row's writes that have a verdict. */
  slotsOf(row: number): number[] {
    return this.#table.writeIndexesOf(row);
  }

  isRejected(row: number): boolean {
    return this.isBad(row) || this.#table.some(row, isRejection);
  }

  /** Whether the graph has acknowledged a write that was to be sent. */
  isConfirmed(row: number, writeIndex: number, element: ElementKind): boolean {
    const confirmed = this.#confirmed[element][roundOf(this.of(row, writeIndex))];
    return confirmed === 'all' || confirmed?.has(writeKey(row, writeIndex)) === true;
  }

  serverMessage(row: number, writeIndex: number): string | undefined {
    return this.#messages.get(writeKey(row, writeIndex));
  }

  #addBadRows(rows: Int32Array): void {
    for (let at = rows.length - 1; at >= 0; at--) this.#table.add(rows[at], BAD_ROW);
  }
}

async function writesBefore(store: ObjectStore, { order, position }: Results['load']): Promise<Set<number>> {
  const bytes = order === undefined ? Buffer.alloc(0) : await store.read(order, { start: 0, end: position * 8 });
  return new Set(Array.from({ length: bytes.length / 8 }, (_, at) => bytes.readDoubleLE(at * 8)));
}

export async function readRefusals(store: ObjectStore, result: Results['load'] | undefined): Promise<Refusal[]> {
  return (await Promise.all((result?.refusals ?? []).map((key) => readJson<Refusal[]>(store, key)))).flat();
}
