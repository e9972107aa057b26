import { randomBytes } from 'node:crypto';
import { sumOf } from '../../../base/counts.ts';
import { cancelJob } from '../../../engine/control-job.ts';
import { JobLedger } from '../../../engine/job-ledger.ts';
import { isRemote } from '../../../sources/match.ts';
import { createJob } from '../../../steps/create-job.ts';
import { narrowRequest } from '../../../steps/options.ts';
import { importIdOf } from '../../../steps/parameters.ts';
import type { JobRequest } from '../../../steps/plan.ts';
import { givePlace, type Place } from '../../../steps/repair/place.ts';
import { readJson, writeJson } from '../../../steps/shared/work-files.ts';
import { upgradeRequest } from '../../../steps/upgrade/request.ts';
import { readIfThere } from '../announce.ts';
import { MAX_JOB_BYTES, OUTPUT_FOLDERS } from '../deployment.ts';
import type { AwsHost } from '../host.ts';
import { importOf, indexJob, jobId } from '../job-index.ts';
import { mapConcurrently } from '../map-concurrently.ts';
import { isCancelled } from '../withdrawal.ts';
import { removeFiring } from './firings.ts';
import { claimUpload, removeFromInbox } from './inbox.ts';
import { issueReceipt } from './issue-receipt.ts';
import type { JobManifest, JobTrigger } from './job-manifest.ts';
import { mayWaitOn, uploadsOf } from './job-receipts.ts';
import type { DatedUpload } from './receipts.ts';
import { isOfUploads, type JobRoute } from './route.ts';
import type { NotLoaded, Selection } from './select-objects.ts';
import type { Sequel } from './sequel.ts';

const MANIFEST_FORMAT_VERSION = 2;
/** The item among a job's own that has its manifest's key. */
const MANIFEST_ITEM = 'manifest';

/** What a job takes over from the ones that had its files before. */
export interface Inheritance extends Pick<JobManifest, 'place' | 'followsWrites'> {
  readonly request?: Partial<JobRequest>;
}

/** It means nothing until the space's lock names it. */
export interface ProposedJob {
  readonly job: string;
  /** Its key. Two proposals for one firing share the job's id, but not this. */
  readonly manifest: string;
}

export async function writeManifest(
  host: AwsHost,
  { route, uploads, firing }: JobTrigger,
  selection: Selection,
  inherited: Inheritance = {},
): Promise<ProposedJob> {
  const token = randomBytes(4).toString('hex');
  const createdAt = host.now();
  const request: JobRequest = {
    id: firing?.job ?? jobId(route.import.name, createdAt, token),
    import: route.import.config,
    objects: selection.objects,
    importId: importIdOf(route.import.name, firing?.parameters ?? {}),
    repair: route.kind === 'repair',
    isOfUploads: isOfUploads(route) || undefined,
    warnings: [...route.import.warnings, ...selection.warnings],
    firing: firing && { firedAt: firing.firedAt, parameters: firing.parameters },
    ...inherited.request,
  };
  const manifest: JobManifest = {
    ...inherited,
    base: route.base,
    formatVersion: MANIFEST_FORMAT_VERSION,
    createdAt,
    request,
    uploads: [...uploads, ...selection.markers].map(({ key, version, modifiedAt, turn }: DatedUpload) => ({
      key,
      version,
      modifiedAt,
      turn,
    })),
    firing,
    notLoaded: selection.notLoaded,
    refusal: route.refusal ?? selection.refusal ?? refusalOf(narrowRequest(request), route),
  };
  const key = manifestKey(firing ? `${request.id}.${token}` : request.id);
  await writeJson(host.outputBucket, key, manifest);
  return { job: request.id, manifest: key };
}

/** Moves the uploads or the firing into the job. Every step can be repeated. */
export async function applyManifest(host: AwsHost, key: string): Promise<void> {
  const manifest = upgraded(await readJson<JobManifest>(host.outputBucket, key));
  const { createdAt, request, refusal, uploads, firing, notLoaded } = manifest;
  await host.ledger.put(`job/${request.id}`, MANIFEST_ITEM, { formatVersion: MANIFEST_FORMAT_VERSION, key }, 0);
  if (manifest.place) await givePlace(host.ledger, request.id, manifest.place);
  await createJob(host, request);
  if (refusal) {
    const ledger = new JobLedger(host.ledger, request.id);
    const ending = { status: 'failed', message: refusal, configFault: true } as const;
    await ledger.putState({ ...(await ledger.state()).value, ending }, 1);
  }
  if (firing && (await isCancelled(host.ledger, request.id))) await cancelJob(host, request.id);
  await indexJob(host.ledger, { job: request.id, createdAt });
  if (firing) await removeFiring(host.ledger, firing);
  await mapConcurrently(notLoaded, (file) => issueReceipt(host, file, file, createdAt));
  const loading = uploadsOf(manifest).filter(({ objects }) => objects.length === 0 || !mayWaitOn(manifest));
  await mapConcurrently(loading, ({ upload }) =>
    issueReceipt(host, upload, { state: 'loading', job: request.id }, createdAt),
  );
  await mapConcurrently(uploads, async (upload) => {
    await claimUpload(host.ledger, upload, { job: request.id });
    await removeFromInbox(host.ledger, upload);
  });
}

/** Proposes a job for some of an ended job's files. It must take the space's lock straight from that job. */
export async function writeSequel(
  host: AwsHost,
  { request, base, followsWrites }: JobManifest,
  { objects, heldBack }: Sequel,
  place: Place | undefined,
): Promise<ProposedJob> {
  const createdAt = host.now();
  const id = jobId(importOf(request.id), createdAt, randomBytes(4).toString('hex'));
  const warnings = [...new Set([...request.warnings, 'these files were held back by a bad one in the job before'])];
  const manifest: JobManifest = {
    formatVersion: MANIFEST_FORMAT_VERSION,
    createdAt,
    request: { ...request, id, objects, warnings },
    ...{ base, place, followsWrites },
    heldBack,
    uploads: [],
    notLoaded: [],
  };
  await writeJson(host.outputBucket, manifestKey(id), manifest);
  return { job: id, manifest: manifestKey(id) };
}

/** The first release did not note the key, so the manifest of a job that one of its firings started is not found. */
export async function manifestOf(host: AwsHost, job: string): Promise<JobManifest | undefined> {
  const noted = await host.ledger.get<{ key: string }>(`job/${job}`, MANIFEST_ITEM);
  const manifest = await readIfThere<JobManifest>(host.outputBucket, noted?.value.key ?? manifestKey(job));
  return manifest && upgraded(manifest);
}

function manifestKey(name: string): string {
  return `${OUTPUT_FOLDERS.manifests}${name}.json`;
}

function upgraded(manifest: JobManifest): JobManifest {
  if (manifest.formatVersion > 1) return manifest;
  const notLoaded = manifest.notLoaded.map((file): NotLoaded => ({ ...file, state: 'not-matched' }));
  return { ...manifest, request: upgradeRequest(manifest.request), notLoaded };
}

function refusalOf(
  { import: config, objects, firing, isOfUploads }: JobRequest,
  { base }: JobRoute,
): string | undefined {
  const bytes = sumOf(objects, ({ size }) => size);
  if (bytes > MAX_JOB_BYTES && config.policy?.loader !== 'roll') {
    return `the files hold ${(bytes / 1e12).toFixed(2)} TB, and a job takes at most ${MAX_JOB_BYTES / 1e12} TB; load them as several jobs`;
  }
  // Uploads load what has arrived. A firing must not run its hooks, or clear the space, for a part of its data.
  if (!firing || isOfUploads || config.policy?.loader === 'roll') return undefined;
  const found = new Set(objects.map(({ source }) => source));
  const missing = config.sources.filter(
    (source, at) => !found.has(at) && !isRemote(source) && source.mappings.length > 0,
  );
  return missing.map(({ path }) => `the source ${path} matches no file under ${base}`).join('\n') || undefined;
}
