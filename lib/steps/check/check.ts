import { sumOf } from '../../base/counts.ts';
import { WordList } from '../../base/word-list.ts';
import { type ChunkConverter, type KeepingPlace, withChunkKeys } from '../../convert/chunk.ts';
import { hasExpired } from '../../convert/expiry.ts';
import type { RowChecker } from '../../convert/row-checker.ts';
import type { TaskContext } from '../../engine/context.ts';
import type { Results } from '../../engine/task.ts';
import type { Scanner } from '../../formats/csv/scanner.ts';
import type { Observer } from '../../mapping/reading/observer.ts';
import { addGoodRows, ErrorKind, emptyRangeTally, Outcome, type RangeTally, rowsRead } from '../../report/tally.ts';
import { orphanPolicyOf } from '../options.ts';
import type { JobFile, Plan } from '../plan.ts';
import { chunkNeedsSettling, observerOf } from '../revise/file-facts.ts';
import { chunkInput } from '../shared/chunk-rows.ts';
import { RejectedRows } from '../shared/rejected-rows.ts';
import { readPlan } from '../shared/work-files.ts';
import { badRowsKey, rejectionOf, withHeaders, writeRejects } from './bad-rows.ts';
import { progressOf, writeChecked } from './checked-file.ts';

/** The keys, the fail data and the history together seldom take more than this for each byte of the sources. */
const WORK_BYTES_PER_BYTE = 3;

/**
 * Judges every row of a chunk against the frozen schema, with no graph, and files its bad rows and its keys. Judging
 * a row is converting it. A host with a scratch store keeps the nGQL for the load.
 */
export async function check(context: TaskContext<'check'>): Promise<Results['check']> {
  const { host, spec, store, outputKey } = context;
  const plan = await readPlan(context, spec.plan);
  const input = chunkInput(context, plan, spec.chunk);
  const withEndpoints = orphanPolicyOf(plan.import.settings) !== 'ignore';
  const keepAt = keepingPlaceOf(context, plan);
  return withChunkKeys(input, { buckets: plan.buckets, withEndpoints, keepAt }, async (converter, finish) => {
    const { ranges, checksums } = input;
    const checker = new ChunkChecker(converter, host.now());
    const { firstFile } = spec.chunk;
    const files = plan.files.slice(firstFile, firstFile + ranges.length);
    const observers = ranges.map((_, at) => observerOf(plan, firstFile + at));
    const tallies = ranges.map((range, at) =>
      checker.checkRange(at, firstFile + at, range.checker, observers[at], files[at]),
    );
    const evidence = observers.map((observer) => observer.evidence);
    const { expired, badRows, writes } = checker;
    const { keys, kept } = await finish();
    const summary = { ranges: tallies, checksums, writes, kept, evidence, keptBadRows: true } as const;
    await writeChecked(store, outputKey, summary, badRows, keys);
    if (badRows.length > 0)
      await writeRejects(store, badRowsKey(outputKey), await withHeaders(context, files, checker.rejected));
    const [bytes, rows, bad] = [sumOf(ranges, ({ size }) => size), converter.row, badRows.length];
    const edge = sumOf(keys.sizes.slice(2 * plan.buckets), Number);
    const result = {
      output: outputKey,
      bytes,
      rows,
      bad,
      expired,
      writes,
      fastPath: checker.fastPath,
      keyBytes: { vertex: keys.bytes.length - edge, edge },
      needsSettling: chunkNeedsSettling(plan, firstFile, evidence),
    };
    host.onProgress?.(progressOf(result));
    return result;
  });
}

/** A plan that only judges, as a dry run's does, is never loaded. */
function keepingPlaceOf({ host: { scratch }, outputKey }: TaskContext<'check'>, plan: Plan): KeepingPlace | undefined {
  if (scratch === undefined || plan.import.settings.dryRun || plan.graph === 'unknown') return undefined;
  return { scratch, key: outputKey, neededBytes: WORK_BYTES_PER_BYTE * sumOf(plan.files, ({ size }) => size) };
}

class ChunkChecker {
  readonly badRows = new WordList();
  /** For each range. */
  readonly rejected: RejectedRows[] = [];
  readonly writes = { vertex: 0, edge: 0 };
  readonly fastPath = { rows: 0, slowCells: 0 };
  expired = 0;
  readonly #converter: ChunkConverter;
  readonly #now: number;

  constructor(converter: ChunkConverter, now: number) {
    this.#converter = converter;
    this.#now = now;
  }

  checkRange(range: number, file: number, checker: RowChecker, observer: Observer, own: JobFile): RangeTally {
    const { writes } = checker;
    const tally = emptyRangeTally(file, writes.length);
    const rejected = new RejectedRows();
    this.rejected.push(rejected);
    const judge = (scanner: Scanner, row: number): boolean => {
      observer.observe(scanner);
      const fault = checker.check(scanner);
      const isBad = fault !== undefined;
      const applied = isBad ? Outcome.rejected : Outcome.unconfirmed;
      let outcome: Outcome = Outcome.filtered;
      for (const { applies, writeIndex } of checker.tried) {
        if (!applies) continue;
        tally.byMapping[writeIndex][applied]++;
        outcome = applied;
      }
      tally.rows[outcome]++;
      if (isBad) {
        this.badRows.push(row);
        rejected.add(scanner, row, rejectionOf(fault, scanner, checker, own));
      }
      for (const write of isBad ? [] : checker.rowWrites) {
        if (!write.applies) continue;
        this.writes[write.mapping.definition.kind]++;
        if (write.mapping.element.ttl && hasExpired(write.row ?? scanner, write, this.#now)) this.expired++;
      }
      return !isBad;
    };
    const spared = this.#converter.convert(range, judge, { observer, now: this.#now, isSurvey: own.survey === 'due' });
    for (const { mapping, writeIndex } of writes) this.writes[mapping.definition.kind] += spared.writes[writeIndex];
    this.fastPath.rows += spared.rows;
    this.fastPath.slowCells += spared.slowCells;
    for (const counts of tally.byMapping) counts[Outcome.filtered] = rowsRead(tally.rows) - rowsRead(counts);
    addGoodRows(tally, spared, Outcome.unconfirmed);
    for (const counts of [tally.rows, ...tally.byMapping]) counts[ErrorKind.badEntry] = counts[Outcome.rejected];
    return tally;
  }
}
