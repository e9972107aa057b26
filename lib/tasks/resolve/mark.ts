import pMap from 'p-map';
import { hasChunk } from '../../job/chunk-set.ts';
import type { Results } from '../../job/task.ts';
import { VerdictFlag } from '../../job/verdict.ts';
import { isDelete } from '../../mapping/op.ts';
import { readKeys, writeEdgeKeys } from '../checked-file.ts';
import type { TaskContext } from '../context.ts';
import { KeyTable } from '../keys/key-table.ts';
import { endOfId, KeyPacker, keyBytes, keySize } from '../keys/packed-key.ts';
import { wordsOf } from '../keys/word-list.ts';
import { KEY, maskSizes, opOf, recordSize, TRAITS } from '../keys/write-record.ts';
import { IO_CONCURRENCY, readPlan, readSection } from '../work-files.ts';
import { missingSection } from './resolved-file.ts';

/**
 * Copies a chunk's edge keys with their missing endpoints marked. Vertices and edges are partitioned differently,
 * and the chunk is the only place where the two meet.
 */
export async function mark(context: TaskContext<'mark'>): Promise<Results['mark']> {
  const { spec, store, outputKey } = context;
  const plan = await readPlan(context, spec.plan);
  const missing = await readMissing(context);
  const all = { from: 0, to: plan.buckets };
  const edges = (await readKeys(store, spec.checked, 'edge', all, plan.buckets)).map(({ writes }) => writes);

  const masks = maskSizes(plan.schema);
  const packer = new KeyPacker();
  const isMissing = (key: Buffer, start: number, end: number): boolean => {
    packer.pack(key, start, end);
    return missing.find(packer.words, 0) >= 0;
  };
  for (const words of edges) {
    for (let at = 0; at < words.length; at += recordSize(words, at, masks)) {
      if (isDelete(opOf(words[at + TRAITS]))) continue;
      const key = keyBytes(words, at + KEY);
      const sourceEnd = endOfId(key, 0);
      if (isMissing(key, 0, sourceEnd)) words[at + TRAITS] |= VerdictFlag.sourceMissing;
      if (isMissing(key, sourceEnd + 2, endOfId(key, sourceEnd + 2)))
        words[at + TRAITS] |= VerdictFlag.destinationMissing;
    }
  }
  await writeEdgeKeys(store, outputKey, edges);
  return { output: outputKey };
}

async function readMissing({ ledger, store, spec }: TaskContext<'mark'>): Promise<KeyTable> {
  const partitions = await ledger.resultsOf<'resolve'>(spec.resolve);
  const sections = await pMap(
    partitions.filter(({ missing }) => hasChunk(missing, spec.index)),
    ({ output }) => readSection(store, output, missingSection(spec.chunks, spec.index)),
    { concurrency: IO_CONCURRENCY },
  );
  const table = new KeyTable();
  for (const words of sections.map(wordsOf)) {
    for (let at = 0; at < words.length; at += keySize(words, at)) table.intern(words, at);
  }
  return table;
}
