import pMap from 'p-map';
import type { TaskContext } from '../../../engine/context.ts';
import type { Results } from '../../../engine/task.ts';
import type { JobRequest } from '../../plan.ts';
import { IO_CONCURRENCY, REQUEST_KEY, readJson } from '../../shared/work-files.ts';
import type { Listing } from '../../stage/staging.ts';
import { ImportMemory } from './import-memory.ts';
import type { Renewed } from './sample.ts';
import { type Feed, SpaceMemory } from './space-memory.ts';

type Context = TaskContext<'checkpoint'>;

export async function checkpoint(context: Context): Promise<Results['checkpoint']> {
  const { host, job, store, spec, state } = context;
  const request = await readJson<JobRequest>(store, REQUEST_KEY);
  const { space, client } = request.import;
  const shared = new SpaceMemory(host.ledger, space);
  if (spec.change === 'bind') await bind(context, request, shared, spec);
  else if (spec.change === 'commit') await commit(context, request, spec.listing);
  else if (spec.change === 'cleared')
    await shared.noteClear(client.addresses, `${job} ${state().startedAt} ${spec.cause}`);
  else if (spec.change === 'lost')
    for (const id of spec.feeds) await shared.updateFeed(id, (old) => ({ ...(old as Feed), hasLostData: true }));
  else
    for (const { id, witnesses } of await readJson<Renewed>(store, spec.output))
      await shared.updateFeed(id, (old) => ({ ...(old as Feed), witnesses, hasLostData: undefined }));
  return {};
}

async function commit({ host, ledger, store }: Context, request: JobRequest, listing?: string): Promise<void> {
  const memory = await ImportMemory.of({ host, ledger }, request);
  const listed: Partial<Listing> = listing ? await readJson<Listing>(store, listing) : {};
  const { objects = [], spareHeaders = 0, digest } = listed;
  const loader = request.import.policy?.loader;
  if (loader === 'swap') await memory.noteSnapshot(digest);
  const ends = new Map<number, Record<number, string>>();
  const files = objects.slice(0, objects.length - spareHeaders).filter((object) => {
    const offsets = object.isRemote ? object.offsets : undefined;
    if (offsets) ends.set(object.source, { ...ends.get(object.source), [offsets.partition]: offsets.end });
    return offsets === undefined;
  });
  for (const [source, own] of ends) await memory.advanceOffsets(source, own, request.import.policy?.reload);
  if (loader === 'roll') await pMap(files, (object) => memory.noteLoaded(object), { concurrency: IO_CONCURRENCY });
}

async function bind(
  { host }: Context,
  request: JobRequest,
  shared: SpaceMemory,
  { spaceId, epoch, remains }: Results['readCheckpoint'],
): Promise<void> {
  const { client, policy } = request.import;
  const first = new ImportMemory(host.ledger, request);
  const clearsSeen = await shared.lastClear();
  // In this order, a crash between the two leaves the old memory unused.
  await first.noteSpace({ spaceId, epoch });
  await shared.updateFeed(first.id, (old) => ({
    importId: request.importId,
    addresses: client.addresses,
    isSwap: policy?.loader === 'swap',
    spaceId,
    epoch,
    clearsSeen,
    adoptedAt: host.now(),
    hasLostData: remains === undefined ? old?.hasLostData : undefined,
    witnesses: remains === undefined ? old?.witnesses : remains === 'nothing' ? [] : undefined,
  }));
}
