import type { JobState } from '../../job/state.ts';
import type { TaskKind } from '../../job/task.ts';
import { advanceJob } from '../../tasks/advance-job.ts';
import type { LedgerItem } from '../../tasks/host.ts';
import { JobLedger } from '../../tasks/job-ledger.ts';
import { announceEnding } from './announce.ts';
import { applyManifest } from './arrival/manifest.ts';
import { proposeNextJob, waitingSpaces } from './arrival/next-job.ts';
import type { AwsHost } from './host.ts';
import { importOf } from './job-ids.ts';
import { mapConcurrently } from './map-concurrently.ts';
import { changeSlot, type Holder, readSlot, type Slot } from './slots.ts';

/** After this long, whoever undertook to announce an ending is taken for dead. */
const ANNOUNCING_MS = 45_000;

/** The tasks that can change a space. */
const WRITING_KINDS: readonly TaskKind[] = ['load', 'clear', 'hooks'];

/** Starts a job in each idle space for which one is due. */
export async function lookAtArrivals(host: AwsHost): Promise<void> {
  await mapConcurrently(await waitingSpaces(host), (space) => startNextJob(host, space));
}

export async function lookAtJob(host: AwsHost, job: string): Promise<void> {
  const state = await advanceJob(host, job);
  const slot = await readSlot(host.ledger, state.space);
  const { holder } = slot.value;
  if (holder?.job !== job || holder.manifest) return;
  if (state.endedAt !== undefined) return endJob(host, slot, holder, state);
  if (state.outage?.since === holder.outageSince) return;
  if (!(await changeSlot(host.ledger, slot, { holder: { ...holder, outageSince: state.outage?.since } }))) return;
  const about = { job, import: importOf(job), space: state.space };
  if (state.outage) host.log.error('graph unavailable', { ...about, reason: state.outage.message });
  else host.log.info('outage over', about);
}

/** Takes whichever step a space is due for. */
export async function lookAtSpace(host: AwsHost, space: string): Promise<void> {
  const slot = await readSlot(host.ledger, space);
  const { holder } = slot.value;
  if (!holder) await startNextJob(host, space);
  else if (holder.manifest) await finishStart(host, slot, holder);
  else await lookAtJob(host, holder.job);
}

async function startNextJob(host: AwsHost, space: string): Promise<void> {
  const slot = await readSlot(host.ledger, space);
  if (slot.value.holder) return;
  const proposed = await proposeNextJob(host, space);
  if (!proposed) return;
  const holder = { ...proposed, since: host.now() };
  const taken = await changeSlot(host.ledger, slot, { holder });
  if (taken) await finishStart(host, taken, holder);
}

async function finishStart(host: AwsHost, slot: LedgerItem<Slot>, { job, since, manifest }: Holder): Promise<void> {
  await applyManifest(host, manifest as string);
  if (!(await changeSlot(host.ledger, slot, { holder: { job, since } }))) return;
  host.log.info('job started', { job, import: importOf(job), space: slot.id, output: host.outputUrl(job) });
  await lookAtJob(host, job);
}

/** The slot is given up only after the announcement, so a crash can repeat that but never lose it. */
async function endJob(host: AwsHost, slot: LedgerItem<Slot>, holder: Holder, state: JobState): Promise<void> {
  if (host.now() < (holder.announcingAt ?? 0) + ANNOUNCING_MS) return;
  const claimed = await changeSlot(host.ledger, slot, { holder: { ...holder, announcingAt: host.now() } });
  if (!claimed) return;
  const tasks = await new JobLedger(host.ledger, state.id).allTasks();
  const hasWritten = tasks.some(({ value }) => WRITING_KINDS.includes(value.kind) && value.attempt > 0);
  const lastWriter = hasWritten ? { job: state.id, endedAt: state.endedAt as number } : slot.value.lastWriter;
  await announceEnding(host, state);
  if (await changeSlot(host.ledger, claimed, { holder: undefined, lastWriter })) await startNextJob(host, state.space);
}
