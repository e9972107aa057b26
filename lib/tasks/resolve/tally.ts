import type { MissingVertex } from '../../job/report.ts';
import type { Results } from '../../job/task.ts';
import { idText } from '../../nebula/literals.ts';
import type { TaskContext } from '../context.ts';
import { KeyTable } from '../keys/key-table.ts';
import { keySize } from '../keys/packed-key.ts';
import { wordsOf } from '../keys/word-list.ts';
import { readSections, writeSections } from '../work-files.ts';
import { missingSection, writeRankedList } from './resolved-file.ts';

/** Counts the orphans that name each missing vertex of one partition. */
export async function tally({ ledger, store, spec, outputKey }: TaskContext<'tally'>): Promise<Results['tally']> {
  const [from, to] = [spec.partition.from, spec.partition.to].map((bucket) => missingSection(spec.chunks, bucket));
  const ids = new KeyTable();
  const counts: number[] = [];
  for (const { output, orphans } of await ledger.resultsOf<'resolve'>(spec.resolve)) {
    if (orphans === 0) continue;
    for (const words of (await readSections(store, output, from, to)).map(wordsOf)) {
      for (let at = 0; at < words.length; at += keySize(words, at)) {
        const id = ids.intern(words, at);
        counts[id] = (counts[id] ?? 0) + 1;
      }
    }
  }
  const missing = counts.map((count, id): MissingVertex => ({ id: idText(ids.bytesOf(id)), count }));
  await writeSections(store, outputKey, [Buffer.alloc(0), await writeRankedList(store, outputKey, missing)]);
  return { output: outputKey };
}
