import { orphanPolicyOf } from '../job/options.ts';
import type { Plan } from '../job/plan.ts';
import { sumOf } from '../job/steps.ts';
import { ErrorKind, emptyRangeTally, Outcome, type RangeTally } from '../job/tally.ts';
import type { Results } from '../job/task.ts';
import { hasExpired } from '../mapping/expiry.ts';
import { ByteWriter } from '../nebula/byte-writer.ts';
import { writeChecked } from './checked-file.ts';
import { type Range, readRanges, scanRange } from './chunk-rows.ts';
import type { TaskContext } from './context.ts';
import { KeyCollector } from './keys/key-collector.ts';
import { WordList } from './keys/word-list.ts';
import { readPlan } from './work-files.ts';
import { arrange, Indexed } from './writes/arrange.ts';
import { WriteCollector } from './writes/write-collector.ts';
import { storeWrites } from './writes/writes-file.ts';

/**
 * Judges every row of a chunk against the frozen schema, with no graph. Judging a row is converting it, so its nGQL
 * is filed with the bad rows and the keys, and what is later sent is exactly what was checked.
 */
export async function check(context: TaskContext<'check'>): Promise<Results['check']> {
  const { host, spec, store, outputKey } = context;
  const plan = await readPlan(context, spec.plan);
  const ranges = await readRanges(context, plan, spec.chunk);
  const bytes = sumOf(ranges, (range) => range.bytes.length);
  const checker = new ChunkChecker(plan, bytes, host.now());
  const tallies = ranges.map((range) => checker.checkRange(range));
  const { rows, expired, badRows, keys } = checker;

  const writes = { vertex: 0, edge: 0 };
  for (const kind of ['vertex', 'edge'] as const) {
    const arranged = arrange(checker.writes.lanesOf(kind), checker.text);
    writes[kind] = arranged.index.length / Indexed.size;
    if (writes[kind] > 0 && !plan.import.settings.dryRun) await storeWrites(store, outputKey, kind, arranged);
  }
  const summary = { ranges: tallies, checksums: ranges.map(({ checksum }) => checksum) };
  await writeChecked(store, outputKey, summary, badRows, keys);

  host.onProgress?.({ activity: 'check', bytes, rows, writes: writes.vertex + writes.edge, rejected: badRows.length });
  const sizeOf = (lists: readonly WordList[]): number => sumOf(lists, ({ length }) => length * 4);
  const keyBytes = { vertex: sizeOf(keys.vertices) + sizeOf(keys.endpoints), edge: sizeOf(keys.edges) };
  const counts = { bytes, rows, bad: badRows.length, expired };
  return { output: outputKey, ...counts, writes, keyBytes };
}

class ChunkChecker {
  readonly text: ByteWriter;
  readonly keys: KeyCollector;
  readonly writes: WriteCollector;
  readonly badRows = new WordList();
  rows = 0;
  expired = 0;
  readonly #now: number;

  constructor(plan: Plan, bytes: number, now: number) {
    this.text = new ByteWriter(2 * bytes);
    this.keys = new KeyCollector(plan.buckets, orphanPolicyOf(plan.import.settings) !== 'ignore');
    this.writes = new WriteCollector(plan.schema.partitions);
    this.#now = now;
  }

  checkRange(range: Range): RangeTally {
    const { checker } = range;
    const { writes, layout } = checker;
    const tally = emptyRangeTally(range.file, writes.length);
    const mayExpire = writes.some(({ mapping }) => mapping.element.ttl !== undefined);
    for (const scanner = scanRange(range); scanner.next(); ) {
      const row = this.rows++;
      const isBad = checker.check(scanner, this.text) !== undefined;
      const applied = isBad ? Outcome.rejected : Outcome.unconfirmed;
      let outcome: Outcome = Outcome.filtered;
      for (let slot = 0; slot < writes.length; slot++) {
        const write = writes[slot];
        tally.slots[slot][write.applies ? applied : Outcome.filtered]++;
        if (write.applies) outcome = applied;
      }
      for (let at = 0; !isBad && at < checker.rowWrites.length; at++) {
        const write = checker.rowWrites[at];
        if (!write.applies) continue;
        this.keys.add(row, write);
        this.writes.add(row, write, layout.batchRows);
        if (mayExpire && hasExpired(write.row ?? scanner, write, this.#now)) this.expired++;
      }
      tally.rows[outcome]++;
      if (isBad) this.badRows.push(row);
    }
    for (const counts of [tally.rows, ...tally.slots]) counts[ErrorKind.badEntry] = counts[Outcome.rejected];
    return tally;
  }
}
