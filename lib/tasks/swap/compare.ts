import pMap from 'p-map';
import type { JobRequest } from '../../job/plan.ts';
import type { Results } from '../../job/task.ts';
import type { TaskContext } from '../context.ts';
import { ImportMemory } from '../memory/import-memory.ts';
import { IO_CONCURRENCY, REQUEST_KEY, readJson, readSections, writeSections } from '../work-files.ts';
import { bytesOfLines, linesIn, linesOfStored, shardKey, storedForm } from './key-lines.ts';

/** The sections of a compared shard: the keys to delete, and those that the import has written once that is done. */
export const COMPARED = { stale: 0, current: 1, count: 2 } as const;

/** Sets a run of shards against the keys that the import has written before. It changes nothing. */
export async function compare({
  host,
  ledger,
  store,
  spec,
  outputKey,
}: TaskContext<'compare'>): Promise<Results['compare']> {
  const memory = await ImportMemory.of({ host, ledger }, await readJson<JobRequest>(store, REQUEST_KEY));
  const hasKeys = (await memory.snapshot()) !== undefined;
  const chunks = await ledger.resultsOf<'snapshot'>(spec.snapshots);
  const counts = { known: 0, stale: 0 };
  for (let shard = spec.shards.from; shard < spec.shards.to; shard++) {
    const stale = new Set(hasKeys ? linesOfStored(await host.memory.read(shardKey(memory.id, shard))) : []);
    counts.known += stale.size;
    const current = new Set<string>();
    const read = ({ output }: Results['snapshot']): Promise<Buffer[]> =>
      readSections(store, output, 2 * shard, 2 * shard + 2);
    for (const [written, spared] of await pMap(chunks, read, { concurrency: IO_CONCURRENCY })) {
      for (const line of linesIn(written)) current.add(line);
      // A rejected row's key stays the import's only if it already was.
      for (const line of linesIn(spared)) if (stale.has(line)) current.add(line);
    }
    for (const line of current) stale.delete(line);
    counts.stale += stale.size;
    await writeSections(store, `${outputKey}.${shard}`, [bytesOfLines([...stale].sort()), bytesOfLines(current)]);
  }
  return { output: outputKey, ...counts };
}

/** Stores the import's keys: before the first write with the stale ones, and once those are deleted without. */
export async function memorize({ host, ledger, store, spec }: TaskContext<'memorize'>): Promise<Results['memorize']> {
  const memory = await ImportMemory.of({ host, ledger }, await readJson<JobRequest>(store, REQUEST_KEY));
  const first = spec.withStale ? COMPARED.stale : COMPARED.current;
  for (let shard = spec.shards.from; shard < spec.shards.to; shard++) {
    const sections = await readSections(store, `${spec.compared}.${shard}`, first, COMPARED.count);
    await host.memory.write(shardKey(memory.id, shard), storedForm(sections));
  }
  return {};
}
