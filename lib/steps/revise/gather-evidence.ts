import { pMapIterable } from 'p-map';
import type { TaskEnvironment } from '../../engine/context.ts';
import { type FileEvidence, sumEvidence } from '../../mapping/reading/evidence.ts';
import { type CheckSummary, readCheckSummary } from '../check/checked-file.ts';
import type { CheckedChunk } from '../check/contract.ts';
import { readJson, WHOLE_JOB_CONCURRENCY } from '../shared/work-files.ts';

type Output = Pick<CheckedChunk, 'chunk' | 'checked'>;

/** Sums what a pass's chunks have noted, by file. */
export async function gatherEvidence(
  { store }: TaskEnvironment,
  outputs: readonly Output[],
  kind: 'check' | 'profile' = 'check',
): Promise<FileEvidence[]> {
  const read = async ({ chunk, checked }: Output): Promise<[number, Pick<CheckSummary, 'evidence'>]> => [
    chunk.firstFile,
    await (kind === 'check' ? readCheckSummary(store, checked) : readJson<CheckSummary>(store, checked)),
  ];
  const byFile: FileEvidence[] = [];
  for await (const [first, { evidence }] of pMapIterable(outputs, read, { concurrency: WHOLE_JOB_CONCURRENCY }))
    for (const [at, part] of evidence.entries()) byFile[first + at] = sumEvidence([byFile[first + at], part]);
  return byFile;
}
