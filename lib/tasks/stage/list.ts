import { withoutCompression } from '../../formats/registry.ts';
import type { JobRequest } from '../../job/plan.ts';
import { type ListedObject, type Listing, stagingLimits } from '../../job/staging.ts';
import { sumOf } from '../../job/steps.ts';
import type { Results } from '../../job/task.ts';
import { connectorFor } from '../../sources/connectors.ts';
import { JobFailure, type TaskContext } from '../context.ts';
import { runsOf } from '../runs.ts';
import { REQUEST_KEY, readJson, writeJson } from '../work-files.ts';
import { remoteSources } from './inputs.ts';
import { tooLargeToStage } from './segment-writer.ts';

const TASK_BYTES = 32 * 1024 * 1024;
/** What an object costs whatever its size, so that a task takes at most 256 small ones. */
const OBJECT_BYTES = TASK_BYTES / 256;
const MAX_TASKS = 2000;

/** Freezes what the job loads: the host's own objects, and those that each remote source has now. */
export async function list({ host, store, outputKey }: TaskContext<'list'>): Promise<Results['list']> {
  const request = await readJson<JobRequest>(store, REQUEST_KEY);
  let objects: ListedObject[] = [...request.objects];
  for (const source of remoteSources(request)) {
    const connector = await connectorFor(request.import.sources[source], (name) => host.secret(name));
    objects = objects.concat((await connector.list()).map((object) => ({ ...object, source, isRemote: true })));
  }
  objects.sort((a, b) => a.source - b.source);

  const most = stagingLimits(host.limits).compressedBytes;
  const huge = objects.find(({ name, size = 0 }) => size > most && withoutCompression(name) !== name);
  if (huge) throw new JobFailure(`${huge.name}: ${tooLargeToStage(most, 'compressed')}`);

  await writeJson(store, outputKey, { objects } satisfies Listing);
  const weights = objects.map(({ size }) => (size ?? TASK_BYTES) + OBJECT_BYTES);
  return { output: outputKey, groups: runsOf(weights, Math.max(TASK_BYTES, sumOf(weights, Number) / MAX_TASKS)) };
}
