import { randomBytes } from 'node:crypto';
import type { JobRequest } from '../../../job/plan.ts';
import { createJob } from '../../../tasks/create-job.ts';
import { OUTPUT_FOLDERS } from '../deployment.ts';
import type { AwsHost } from '../host.ts';
import { mapConcurrently } from '../map-concurrently.ts';
import type { Batch } from './batches.ts';
import { removeFromInbox, type UploadRef, writeReceipt } from './inbox.ts';
import { type NotLoaded, reportNotLoaded } from './not-loaded.ts';
import type { Selection } from './select-objects.ts';

const MANIFEST_FORMAT_VERSION = 1;

/** All that starting a job takes, so that whoever finds the start unfinished finishes it in the same way. */
interface Manifest {
  readonly formatVersion: number;
  readonly request: JobRequest;
  readonly uploads: readonly UploadRef[];
  readonly notLoaded: readonly NotLoaded[];
}

/** Returns the id of the proposed job, which means nothing until the space's slot names it. */
export async function writeManifest(host: AwsHost, { route, uploads }: Batch, selection: Selection): Promise<string> {
  const time = new Date(host.now()).toISOString().replace(/[-:]|\.\d+/g, '');
  const id = `${route.import.name}-${time}-${randomBytes(4).toString('hex')}`;
  const manifest: Manifest = {
    formatVersion: MANIFEST_FORMAT_VERSION,
    request: {
      id,
      import: route.import.config,
      objects: selection.objects,
      repair: route.kind === 'repair',
      warnings: [...route.import.warnings, ...selection.warnings],
    },
    uploads: uploads.map(({ key, version }) => ({ key, version })),
    notLoaded: selection.notLoaded,
  };
  await host.outputBucket.write(manifestKey(id), [Buffer.from(JSON.stringify(manifest))]);
  return id;
}

/** Moves the uploads from the inbox into the job. Every step can be repeated. */
export async function applyManifest(host: AwsHost, job: string): Promise<void> {
  const manifest: Manifest = JSON.parse((await host.outputBucket.read(manifestKey(job))).toString());
  await createJob(host, manifest.request);
  await mapConcurrently(manifest.notLoaded, (file) => reportNotLoaded(host, file));
  await mapConcurrently(manifest.uploads, async (upload) => {
    await writeReceipt(host.ledger, upload, { job });
    await removeFromInbox(host.ledger, upload);
  });
}

function manifestKey(job: string): string {
  return `${OUTPUT_FOLDERS.manifests}${job}.json`;
}
