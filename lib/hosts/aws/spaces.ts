import { OUTPUT } from '../../job/report.ts';
import type { JobState } from '../../job/state.ts';
import { advanceJob } from '../../tasks/advance-job.ts';
import type { LedgerItem } from '../../tasks/host.ts';
import { applyManifest } from './arrival/manifest.ts';
import { type ProposedJob, proposeNextJob, waitingSpaces } from './arrival/next-job.ts';
import type { AwsHost } from './host.ts';
import { mapConcurrently } from './map-concurrently.ts';

const SLOTS = 'spaces';

/** One for each graph space, which runs one job at a time. It is never removed, so its version never repeats. */
interface Slot {
  readonly job?: ProposedJob;
  /** The job exists, and all its uploads have receipts. */
  readonly started?: boolean;
  /** The start of the outage that has been logged. */
  readonly outageSince?: number;
}

/** Starts a job in each idle space whose uploads are due. */
export async function lookAtArrivals(host: AwsHost): Promise<void> {
  await mapConcurrently(await waitingSpaces(host), (space) => startNextJob(host, space));
}

export async function lookAtJob(host: AwsHost, job: string): Promise<void> {
  const state = await advanceJob(host, job);
  const slot = await readSlot(host, state.space);
  if (slot.value.job?.id !== job) return;
  const about = { job, import: slot.value.job.import, space: state.space };
  if (state.endedAt !== undefined) {
    if (!(await writeSlot(host, slot, {}))) return;
    logEnding(host, state, about);
    await startNextJob(host, state.space);
  } else if (state.outage?.since !== slot.value.outageSince) {
    if (!(await writeSlot(host, slot, { ...slot.value, outageSince: state.outage?.since }))) return;
    if (state.outage) host.log.error('graph unavailable', { ...about, reason: state.outage.message });
    else host.log.info('outage over', about);
  }
}

/** Does whatever a crash, a lost message or the passing of time has left to do. */
export async function tick(host: AwsHost): Promise<void> {
  const busy = (await host.ledger.list<Slot>(SLOTS)).filter(({ value }) => value.job).map(({ id }) => id);
  await mapConcurrently([...new Set([...busy, ...(await waitingSpaces(host))])], async (space) => {
    const slot = await readSlot(host, space);
    const { job, started } = slot.value;
    if (!job) await startNextJob(host, space);
    else if (!started) await finishStart(host, slot, job);
    else await lookAtJob(host, job.id);
  });
}

async function startNextJob(host: AwsHost, space: string): Promise<void> {
  const slot = await readSlot(host, space);
  if (slot.value.job) return;
  const job = await proposeNextJob(host, space);
  if (job && (await writeSlot(host, slot, { job }))) {
    await finishStart(host, { id: space, version: slot.version + 1, value: { job } }, job);
  }
}

async function finishStart(host: AwsHost, slot: LedgerItem<Slot>, job: ProposedJob): Promise<void> {
  await applyManifest(host, job.id);
  if (!(await writeSlot(host, slot, { job, started: true }))) return;
  host.log.info('job started', { job: job.id, import: job.import, space: slot.id, output: host.outputUrl(job.id) });
  await lookAtJob(host, job.id);
}

function logEnding(host: AwsHost, { id, ending }: JobState, about: object): void {
  const details = {
    ...about,
    status: ending?.status,
    reason: ending?.message,
    report: host.outputUrl(id) + OUTPUT.report,
  };
  if (ending?.status === 'failed' || ending?.status === 'over-budget') host.log.error('job failed', details);
  else host.log.info('job ended', details);
}

async function readSlot(host: AwsHost, space: string): Promise<LedgerItem<Slot>> {
  return (await host.ledger.get<Slot>(SLOTS, space)) ?? { id: space, version: 0, value: {} };
}

function writeSlot(host: AwsHost, slot: LedgerItem<Slot>, value: Slot): Promise<boolean> {
  return host.ledger.put(SLOTS, slot.id, value, slot.version);
}
