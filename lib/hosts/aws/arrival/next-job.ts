import type { AwsHost } from '../host.ts';
import { mapConcurrently } from '../map-concurrently.ts';
import { type Batch, batchesOf, isDue } from './batches.ts';
import { hasReceipt, inUploadOrder, readInbox, removeFromInbox, type Upload, writeReceipt } from './inbox.ts';
import { writeManifest } from './manifest.ts';
import { reportNotLoaded } from './not-loaded.ts';
import { setAside } from './note-upload.ts';
import { routeOf, startsJob } from './route.ts';
import { selectObjects } from './select-objects.ts';

export interface ProposedJob {
  readonly id: string;
  readonly import: string;
}

/**
 * Proposes a job for a space's oldest batch, if that is due. The proposal holds only while the space stays idle, from
 * before this call until the job takes its slot: no other job can then have taken the same uploads.
 */
export async function proposeNextJob(host: AwsHost, space: string): Promise<ProposedJob | undefined> {
  const imports = host.imports.filter(({ config }) => config.space === space);
  for (;;) {
    const [oldest] = batchesOf(imports, await readInbox(host.ledger));
    if (!oldest || !isDue(oldest, host.now())) return undefined;
    const uploads = await withOlderVersions(host, oldest);
    const taken = await mapConcurrently(uploads, (upload) => hasReceipt(host.ledger, upload));
    if (taken.includes(true)) {
      const repeats = uploads.filter((_, index) => taken[index]);
      await mapConcurrently(repeats, (upload) => removeFromInbox(host.ledger, upload));
      continue;
    }
    const batch = { route: oldest.route, uploads };
    const selection = await selectObjects(host.drop, batch);
    if (selection.objects.length > 0) {
      return { id: await writeManifest(host, batch, selection), import: batch.route.import.name };
    }
    // A job with no files would still run its hooks.
    await mapConcurrently(selection.notLoaded, (file) => reportNotLoaded(host, file));
    await mapConcurrently(uploads, async (upload) => {
      await writeReceipt(host.ledger, upload, { outcome: 'not-loaded' });
      await removeFromInbox(host.ledger, upload);
    });
  }
}

/** The spaces that have a batch due. Uploads that a deployment has left without an import are set aside. */
export async function waitingSpaces(host: AwsHost): Promise<string[]> {
  const inbox = await readInbox(host.ledger);
  await mapConcurrently(inbox, async (upload) => {
    const route = routeOf(host.imports, upload.key);
    if (startsJob(route)) return;
    await setAside(host, upload, route);
    await removeFromInbox(host.ledger, upload);
  });
  const due = batchesOf(host.imports, inbox).filter((batch) => isDue(batch, host.now()));
  return [...new Set(due.map(({ route }) => route.import.config.space))];
}

/** A listing is no snapshot: it can miss one version of a key and catch the next. A second one holds the missed. */
async function withOlderVersions(host: AwsHost, { route, uploads }: Batch): Promise<readonly Upload[]> {
  if (route.kind === 'marker') return uploads;
  const newest = new Map(uploads.map((upload) => [upload.key, upload]));
  return (await readInbox(host.ledger)).filter((upload) => {
    const limit = newest.get(upload.key);
    return limit !== undefined && inUploadOrder(upload, limit) <= 0;
  });
}
