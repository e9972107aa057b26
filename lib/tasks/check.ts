import { orphanPolicyOf } from '../job/options.ts';
import { sumOf } from '../job/steps.ts';
import { ErrorKind, emptyRangeTally, Outcome, type RangeTally, rowsRead } from '../job/tally.ts';
import type { Results } from '../job/task.ts';
import { writeChecked } from './checked-file.ts';
import { type Range, readRanges, scanRange } from './chunk-rows.ts';
import type { TaskContext } from './context.ts';
import { KeyCollector } from './keys/key-collector.ts';
import { WordList } from './keys/word-list.ts';
import { readPlan } from './work-files.ts';

/** Judges every row of a chunk against the frozen schema, with no graph, and files its bad rows and its keys. */
export async function check(context: TaskContext<'check'>): Promise<Results['check']> {
  const { host, spec, store, outputKey } = context;
  const plan = await readPlan(context, spec.plan);
  const ranges = await readRanges(host.sources, plan, spec.chunk);
  const keys = new KeyCollector(plan.buckets, orphanPolicyOf(plan.import.settings) !== 'ignore');
  const badRows = new WordList();
  const writes = { vertex: 0, edge: 0 };
  let rows = 0;
  const tallies = ranges.map((range) => {
    const tally = checkRange(range, rows, keys, badRows);
    rows += rowsRead(tally.rows);
    range.checker.layout.mappings.forEach(({ kind }, slot) => {
      writes[kind] += tally.slots[slot][Outcome.unconfirmed];
    });
    return tally;
  });

  const summary = { ranges: tallies, checksums: ranges.map(({ checksum }) => checksum) };
  await writeChecked(store, outputKey, summary, badRows, keys);
  const bytes = sumOf(ranges, (range) => range.bytes.length);
  host.onProgress?.({ activity: 'check', bytes, rows, writes: writes.vertex + writes.edge, rejected: badRows.length });
  const sizeOf = (lists: readonly WordList[]): number => sumOf(lists, ({ length }) => length * 4);
  const keyBytes = { vertex: sizeOf(keys.vertices) + sizeOf(keys.endpoints), edge: sizeOf(keys.edges) };
  return { output: outputKey, bytes, rows, bad: badRows.length, writes, keyBytes };
}

function checkRange(range: Range, firstRow: number, keys: KeyCollector, badRows: WordList): RangeTally {
  const { checker } = range;
  const { writes } = checker;
  const tally = emptyRangeTally(range.file, writes.length);
  const scanner = scanRange(range);
  for (let row = firstRow; scanner.next(); row++) {
    const isBad = checker.check(scanner) !== undefined;
    const applied = isBad ? Outcome.rejected : Outcome.unconfirmed;
    let outcome: Outcome = Outcome.filtered;
    for (let slot = 0; slot < writes.length; slot++) {
      const write = writes[slot];
      tally.slots[slot][write.applies ? applied : Outcome.filtered]++;
      if (!write.applies) continue;
      outcome = applied;
      if (!isBad) keys.add(row, write);
    }
    tally.rows[outcome]++;
    if (isBad) badRows.push(row);
  }
  for (const counts of [tally.rows, ...tally.slots]) counts[ErrorKind.badEntry] = counts[Outcome.rejected];
  return tally;
}
