import { readFile } from 'node:fs/promises';
import { posix } from 'node:path';
import pMap from 'p-map';
import { sumOf } from '../../base/counts.ts';
import { onlyKindOf } from '../../config/model.ts';
import { JobFailure, type TaskContext } from '../../engine/context.ts';
import type { Results, Specs } from '../../engine/task.ts';
import { isNamedCompressed } from '../../formats/registry.ts';
import { connectorFor } from '../../sources/connector.ts';
import { skippedNotes, skipsFile } from '../../sources/no-data.ts';
import { EXTRACT, type ExtractOutput } from '../extract/contract.ts';
import { digestOf, ImportMemory } from '../feeds/memory/import-memory.ts';
import { READ_CHECKPOINT } from '../feeds/memory/script.ts';
import type { JobRequest } from '../plan.ts';
import { mayBeHeaderFile } from '../prepare/header-files.ts';
import { runsOf } from '../shared/runs.ts';
import { IO_CONCURRENCY, REQUEST_KEY, readJson, writeJson } from '../shared/work-files.ts';
import { remoteSources } from './inputs.ts';
import { tooLargeToStage } from './segment-writer.ts';
import { type ListedObject, type Listing, stagingLimits } from './staging.ts';
import { inWindow, windowOf } from './window.ts';

const TASK_BYTES = 32 * 1024 * 1024;
/** What an object costs whatever its size, so that a task takes at most 256 small ones. */
const OBJECT_BYTES = TASK_BYTES / 256;
const MAX_TASKS = 2000;

/** Freezes what the job loads: of the host's own objects and each remote source's, those that its policy takes. */
export async function list(context: TaskContext<'list'>): Promise<Results['list']> {
  const { host, store, outputKey } = context;
  const request = await readJson<JobRequest>(store, REQUEST_KEY);
  const extractFirst = databasesOf(request);
  if (extractFirst.length > 0 && (await context.ledger.resultsOf(EXTRACT)).length === 0) {
    return { output: REQUEST_KEY, groups: [], extractFirst };
  }
  const listing: Listing = request.repair ? { objects: request.objects, notes: [] } : await choose(context, request);
  const { objects } = listing;
  const most = stagingLimits(host.limits).compressedBytes;
  const huge = objects.find(({ name, size = 0 }) => size > most && isNamedCompressed(name));
  if (huge) throw new JobFailure(`${huge.name}: ${tooLargeToStage(most, 'compressed')}`);
  const { maxJobBytes = Infinity } = host.limits;
  if (sumOf(objects, ({ size = 0 }) => size) > maxJobBytes) {
    throw new JobFailure(
      `the objects hold over ${maxJobBytes / 1e12} TB, the most for one job; load them as several jobs`,
    );
  }
  await writeJson(store, outputKey, listing);
  const weights = objects.map(({ size }) => (size ?? TASK_BYTES) + OBJECT_BYTES);
  const groups = runsOf(weights, Math.max(TASK_BYTES, sumOf(weights, Number) / MAX_TASKS));
  return { output: outputKey, groups, notes: objects.length === 0 ? listing.notes : undefined };
}

function databasesOf(request: JobRequest): Specs['extract'][] {
  const snapshotOf = (source: number): string | undefined => request.import.sources[source].snapshot;
  const all = remoteSources(request).filter(snapshotOf);
  return [...new Set(all.map(snapshotOf))].map((snapshot) => ({
    sources: all.filter((at) => snapshotOf(at) === snapshot),
  }));
}

async function choose({ host, ledger, store, state }: TaskContext<'list'>, request: JobRequest): Promise<Listing> {
  const [recognized] = await ledger.resultsOf<'readCheckpoint'>(READ_CHECKPOINT);
  const { listing, epoch = 0 } = state().inherited ?? {};
  // Once the memory has started afresh, an earlier choice lacks what the memory used to hold.
  if (listing !== undefined && epoch === (recognized?.epoch ?? 0)) return readJson(store, listing);
  const { sources, policy = {} } = request.import;
  const memory = await ImportMemory.of({ host, ledger }, request);
  const now = request.firing?.firedAt ?? state().startedAt;
  const window = windowOf(policy, now);
  let all: ListedObject[] = [...request.objects];
  const skipped: string[] = [];
  const extracts = await pMap(await ledger.resultsOf<'extract'>(EXTRACT), ({ output }) =>
    readJson<ExtractOutput>(store, output),
  );
  const extracted = extracts.flatMap(({ objects }) => objects);
  for (const source of remoteSources(request)) {
    const listed: ListedObject[] = extracted.filter((object) => object.source === source);
    const connector = sources[source].snapshot
      ? undefined
      : await connectorFor(sources[source], (name) => host.secret(name));
    const loadedOffsets = sources[source].isStream && !policy.reload ? await memory.offsets(source) : undefined;
    for (const object of (await connector?.list({ window, loadedOffsets })) ?? []) {
      const isMatch = object.name !== sources[source].path && !sources[source].isStream;
      if (isMatch && skipsFile(sources[source], object.name)) skipped.push(object.name);
      else listed.push({ ...object, source, isRemote: true });
    }
    // No sort, since uploads that came at different times are not in the order of their sources.
    const later = all.findIndex((object) => object.source > source);
    all = later < 0 ? all.concat(listed) : all.slice(0, later).concat(listed, all.slice(later));
  }
  const remarks = [...skippedNotes(skipped), ...extracts.flatMap(({ notes }) => notes)];
  // Each job would otherwise load the last one's copies.
  const archive = policy.backup && posix.normalize(`${policy.backup}/`);
  all = all.filter(({ name }) => !(archive && posix.normalize(name).startsWith(archive)));
  if (policy.loader === 'swap') {
    // With no version to go by, an object may have changed.
    const pins = all.map(({ source, name, version }) => [source, name, version ?? request.id]);
    const code = request.import.module && (await readFile(request.import.module, 'utf8'));
    const digest = digestOf([
      sources,
      code,
      request.import.parameters ?? {},
      onlyKindOf(request.import.settings),
      pins,
      // The same snapshot may then give more properties.
      ...(request.import.settings.addProperties ? ['addProperties'] : []),
    ]);
    const isLoaded = !policy.reload && !recognized?.mustReload && (await memory.snapshot())?.digest === digest;
    return { objects: isLoaded ? [] : all, notes: remarks, digest };
  }
  const { objects, notes: outside } = inWindow(all, request.import, now);
  const notes = [...remarks, ...outside];
  if (policy.loader !== 'roll' || policy.reload) return { objects, notes };
  const loaded = await pMap(objects, (object) => memory.hasLoaded(object), { concurrency: IO_CONCURRENCY });
  const fresh = new Set(objects.filter((_, at) => !loaded[at]));
  if (![...fresh].some(({ source }) => sources[source].auto)) return { objects: [...fresh], notes };
  const headers = all.filter((object) => !fresh.has(object) && mayBeHeaderFile(object, sources[object.source]));
  return { objects: [...fresh, ...headers], spareHeaders: headers.length, notes };
}
