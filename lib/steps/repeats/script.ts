import { counted, sumOf } from '../../base/counts.ts';
import { resultsOf, runAll, type Script } from '../../engine/replay.ts';
import type { Ending, JobOptions } from '../../engine/state.ts';
import type { Specs } from '../../engine/task.ts';
import { type Planning, runOnChunks } from '../planning.ts';
import { unionOf } from '../shared/chunk-set.ts';
import type { Finding } from './contract.ts';

/**
 * Compares the rows that share a key, which a job with no such rows is spared. Returns an ending if the plan would
 * collapse rows or merge vertices, and nobody asked for that.
 */
export function* matchRepeats(planning: Planning, options: JobOptions): Script<Ending | undefined> {
  const { name, plan, chunks, resolved } = planning;
  const holders = planning.chunksIn(unionOf(resolved.map(({ repeats }) => repeats.chunks)));
  if (holders.length === 0) return undefined;
  const lists: Specs['digest']['lists'][number][] = [];
  for (const { step, results } of planning.resolutions) {
    const exchange = { of: 'repeats', step, skip: 0 } as const;
    const merged = yield* planning.merge(`repeats-${lists.length}`, exchange, results, chunks.length);
    lists.push({ ...exchange, merged, partitions: results.length });
  }
  // Steps of an earlier release, whose hashes differ, have other names.
  const [hashes, step] = [`${name}/digest-values`, `${name}/match-values`];
  const digested = resultsOf(yield* runOnChunks(hashes, 'digest', holders, { lists }));
  const files = { of: 'digests', step: hashes, skip: 0 } as const;
  const digests = { ...files, merged: yield* planning.merge('digests', files, digested, resolved.length) };
  const specs = resolved
    .map(({ repeats: { keys } }, partition) => ({ plan, digests, partition, keys, chunks: chunks.length }))
    .filter(({ keys }) => keys > 0);
  const results = yield* runAll(step, 'match', specs);
  yield* planning.takeMatches(step, results);

  const edges = together(results.map(({ lostEdges }) => lostEdges));
  const unique = together(results.map(({ lostUnique }) => lostUnique));
  const ids = together(results.map(({ sharedIntegerIds }) => sharedIntegerIds));
  const problems = [
    ...(ids.count > 0 && options.sharedIds === 'stop' ? [sharedIdsProblem(ids)] : []),
    ...(edges.count > 0 ? [parallelEdgesProblem(edges)] : []),
    ...(unique.count > 0 ? [notUniqueProblem(unique)] : []),
  ];
  return problems.length > 0 ? { status: 'failed', message: problems.join('\n'), configFault: true } : undefined;
}

function together(findings: readonly Finding[]): Finding {
  return { count: sumOf(findings, ({ count }) => count), example: findings.find(({ example }) => example)?.example };
}

function parallelEdgesProblem({ count, example }: Finding): string {
  return [
    `${counted(count, 'row')} would be lost, as a later row gives the same edge other values: ${example}.`,
    'No row was written. The graph holds one edge of a type for each source, destination and rank, so choose a way on:',
    '  map a rank, or name a column rank, if a column tells such edges apart',
    '  --parallel-edges keep (the setting parallelEdges: keep) keeps them all, with a rank made of their values',
    '  --parallel-edges last (the setting parallelEdges: last) keeps only the last row of each',
  ].join('\n');
}

function notUniqueProblem({ count, example }: Finding): string {
  return [
    `${counted(count, 'row')} would be lost, as a later row gives the same key other values: ${example}.`,
    'No row was written. The mapping has unique: true, so choose a way on:',
    '  if they are different things, make the id of columns that tell them apart, wherever the config has it; for an ' +
      'edge, set rank: { generate: row }',
    '  if the last row of each should win, remove unique: true',
  ].join('\n');
}

function sharedIdsProblem({ count, example }: Finding): string {
  return [
    `${count} integer ${count === 1 ? 'id is' : 'ids are'} given to different tags by different files: ${example}.`,
    'No row was written. An id is one vertex, whatever its tags, so choose a way on:',
    '  if they are different things, draft a config with graphdrop init, and give the ids of each tag, and the ends of ' +
      'its edges, a prefix of their own, in a space with string ids or with function: hash',
    '  if they are the same things, --shared-ids merge (the setting sharedIds: merge) gives each vertex both tags',
  ].join('\n');
}
