import pMap from 'p-map';
import type { JobRequest } from '../../job/plan.ts';
import type { Listing } from '../../job/staging.ts';
import type { Results } from '../../job/task.ts';
import type { TaskContext } from '../context.ts';
import { IO_CONCURRENCY, REQUEST_KEY, readJson } from '../work-files.ts';
import { ImportMemory } from './import-memory.ts';

/** Notes what the job has loaded or, with no listing, that the graph is about to stop matching the last snapshot. */
export async function remember({ host, ledger, store, spec }: TaskContext<'remember'>): Promise<Results['remember']> {
  const request = await readJson<JobRequest>(store, REQUEST_KEY);
  const memory = await ImportMemory.of({ host, ledger }, request);
  const { objects = [], digest }: Partial<Listing> = spec.listing ? await readJson<Listing>(store, spec.listing) : {};
  const loader = request.import.policy?.loader;
  if (loader === 'swap') await memory.noteSnapshot(digest);
  const ends = new Map<number, Record<number, string>>();
  const files = objects.filter((object) => {
    const offsets = object.isRemote ? object.offsets : undefined;
    if (offsets) ends.set(object.source, { ...ends.get(object.source), [offsets.partition]: offsets.end });
    return offsets === undefined;
  });
  for (const [source, own] of ends) await memory.advanceOffsets(source, own, request.import.policy?.reload);
  if (loader === 'roll') await pMap(files, (object) => memory.noteLoaded(object), { concurrency: IO_CONCURRENCY });
  return {};
}

/** Ties a memory to the space that the job is about to write to. */
export async function adopt({ host, store, spec }: TaskContext<'adopt'>): Promise<Results['adopt']> {
  await new ImportMemory(host.ledger, await readJson<JobRequest>(store, REQUEST_KEY)).noteSpace(spec);
  return {};
}
