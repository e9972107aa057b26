import type { SourceObject } from '../../../base/object-store.ts';
import type { Import } from '../../../config/model.ts';
import { isRemote } from '../../../sources/match.ts';
import { readHistory } from '../../../steps/repair/history.ts';
import { isOvertaken, type Place, placeOfJobs, placeWithin } from '../../../steps/repair/place.ts';
import type { DeployedImport } from '../deployment.ts';
import type { AwsHost } from '../host.ts';
import { mapConcurrently } from '../map-concurrently.ts';
import type { Firing } from './firings.ts';
import { readInbox, uploadId } from './inbox.ts';
import type { JobTrigger } from './job-manifest.ts';
import { type ProposedJob, writeManifest } from './manifest.ts';
import { isLoaded, type Receipt, readReceipt } from './receipts.ts';
import { proposeRetry } from './retry.ts';
import { firingRoute, quietMsOf, SUCCESS_MARKER, startsOnUpload } from './route.ts';
import { refusedSelection, type Selection, selectObjects } from './select-objects.ts';
import { inOrderOfEffect } from './upload-order.ts';

// Where uploads or markers start jobs, an import's folder is a history and no data set. Loading it all again would undo
// what came later.

interface FileInFolder {
  readonly object: SourceObject;
  readonly receipt?: Receipt;
}

export async function proposeFiring(host: AwsHost, owner: DeployedImport, firing: Firing): Promise<ProposedJob> {
  if (firing.retry !== undefined) return proposeRetry(host, owner, firing, firing.retry);
  const trigger = { route: firingRoute(owner, firing.parameters), uploads: [], firing };
  const selection = await selectObjects(host, trigger);
  const { config } = trigger.route.import;
  if (selection.objects.length > 0 && startsOnUpload(config.trigger)) return proposeUnloaded(host, trigger, selection);
  if (!(await wouldRollBack(host, config, selection.objects))) return writeManifest(host, trigger, selection);
  const refusal = `the space may have newer data than the files under ${trigger.route.base}; retry the job of a data set that failed, or write its ${SUCCESS_MARKER} now to make it the newest; to load them all, over any newer data, add --reload`;
  return writeManifest(host, trigger, refusedSelection(refusal));
}

/** For an import that markers drive: whether a job has written since one of these files had its job or, if none, came. */
async function wouldRollBack(host: AwsHost, config: Import, objects: readonly SourceObject[]): Promise<boolean> {
  const { trigger, policy = {}, space } = config;
  // A roll passes over what it has loaded.
  if (!trigger.waitForSuccess || policy.reload || policy.loader === 'roll') return false;
  const lastJobAt = (await readHistory(host.ledger, space))?.jobs.at(-1)?.startedAt ?? 0;
  const jobs: (string | undefined)[] = [];
  for (const { object, receipt } of await withReceipts(host, objects)) {
    if (receipt?.state !== 'waiting') jobs.push(receipt?.job);
    else if ((object.modifiedAt ?? 0) < lastJobAt) return true;
  }
  return jobs.length > 0 && isOvertaken(host.ledger, space, await placeOfJobs(host.ledger, space, jobs));
}

/** The job takes only the files that have not loaded, as a retry of theirs would. */
async function proposeUnloaded(host: AwsHost, trigger: JobTrigger, selection: Selection): Promise<ProposedJob> {
  const { policy = {}, sources, space } = trigger.route.import.config;
  const all = { ...selection, objects: inOrderOfEffect(selection.objects, quietMsOf(trigger.route)) };
  if (policy.reload) return writeManifest(host, trigger, all);
  const waiting = new Set((await readInbox(host.ledger)).map(uploadId));
  const files = await withReceipts(host, all.objects);
  const left = files.filter(({ object, receipt }) => !waiting.has(uploadId(object)) && !(receipt && isLoaded(receipt)));
  // A roll knows by itself what it has loaded, but would take a file that failed for a new one.
  const hasFailed = ({ receipt }: FileInFolder): boolean => receipt?.state === 'refused' || receipt?.state === 'failed';
  if (policy.loader && !left.some(hasFailed)) return writeManifest(host, trigger, all);
  if (left.length === 0 && !sources.some(isRemote)) {
    const refusal = `every file under ${trigger.route.base} has loaded or waits for its own job; to load them all again, over any newer data, add --reload`;
    return writeManifest(host, trigger, refusedSelection(refusal));
  }
  const place = left.length > 0 ? await placeOfFiles(host, space, left, files) : undefined;
  const overtaken = place !== undefined && (await isOvertaken(host.ledger, space, place));
  return writeManifest(
    host,
    trigger,
    { ...selection, objects: left.map(({ object }) => object) },
    {
      place: overtaken ? place : undefined,
      followsWrites: left.some(({ receipt }) => receipt?.state === 'failed'),
      request: { isOfUploads: true, isOvertaken: overtaken || undefined },
    },
  );
}

async function placeOfFiles(
  { ledger }: AwsHost,
  space: string,
  left: readonly FileInFolder[],
  all: readonly FileInFolder[],
): Promise<Place> {
  const jobs = left.map(({ receipt }) => receipt?.job);
  let { from, to } = await placeOfJobs(ledger, space, jobs);
  const partlyLoaded = new Set(
    all.map(({ receipt }) => receipt && (isLoaded(receipt) || receipt.state === 'refused') && receipt.job),
  );
  for (const job of new Set(jobs))
    if (job && partlyLoaded.has(job)) from = Math.min(from, (await placeWithin(ledger, space, job)).from);
  return { from, to };
}

function withReceipts({ ledger }: AwsHost, objects: readonly SourceObject[]): Promise<FileInFolder[]> {
  return mapConcurrently(objects, async (object) => ({ object, receipt: await readReceipt(ledger, object) }));
}
