import { setTimeout as sleep } from 'node:timers/promises';
import { formatCount } from '../../base/counts.ts';
import { printable } from '../../base/quote.ts';
import { formatSeconds } from '../../base/units.ts';
import type { QueueEntry } from '../../hosts/aws/operate.ts';
import type { JobSummary } from '../../steps/status.ts';
import { formatTable } from '../table.ts';
import type { JobPlace } from './place.ts';

export interface StatusFlags {
  readonly json?: boolean;
  readonly watch?: boolean;
}

export const WATCH_MS = 2000;
const COLUMNS = ['job', 'space', 'status', 'phase', 'done', 'rows/s', 'left', 'rejected'];

const QUEUE_SHOWN = 20;

/** With `watch`, it goes on until no job is running or about to. */
export async function showStatus(place: JobPlace, { json, watch }: StatusFlags): Promise<void> {
  for (;;) {
    // The queue first, so that a start which gets its job meanwhile is not missed.
    const earlier = (await place.queue?.()) ?? [];
    const jobs = await place.list();
    const queue = earlier.filter((entry) => !jobs.some(({ job }) => job === entry.job));
    if (watch && !json) console.clear();
    console.log(json ? JSON.stringify([...jobs, ...queue]) : describeStatus([...jobs, ...queue]));
    const isRunning = jobs.some(({ status }) => status === 'running' || status === 'stopping');
    const mayStart = queue.some(({ status }) => status === 'waiting') && !jobs.some(({ keepsTurn }) => keepsTurn);
    if (!watch || !(isRunning || mayStart)) return;
    await sleep(WATCH_MS);
  }
}

export function describeStatus(all: readonly (JobSummary | QueueEntry)[]): string {
  const [jobs, queue] = [all.filter((each) => 'phase' in each), all.filter((each) => 'since' in each)];
  if (queue.length === 0) return statusTable(jobs);
  return jobs.length === 0 ? queueTable(queue) : `${statusTable(jobs)}\n\n${queueTable(queue)}`;
}

function queueTable(queue: readonly QueueEntry[]): string {
  const shown = queue.slice(0, QUEUE_SHOWN);
  const rows = shown.map(({ job, key = '', status, since }) => [job ?? printable(key), status, since]);
  const notes = shown.flatMap(({ job, message }) => (message ? printable(`${job}: ${message}`) : []));
  if (queue.length > shown.length)
    notes.push(`--json also lists the ${formatCount(queue.length - shown.length)} that follow`);
  return [formatTable(['start or upload', 'status', 'since'], rows), ...notes].join('\n');
}

export function statusTable(jobs: readonly JobSummary[]): string {
  if (jobs.length === 0) return 'There is no recent job.';
  const rows = jobs.map(({ job, space, status, resumable, phase, percent, rowsPerSecond, secondsLeft, rows }) => [
    job,
    space,
    resumable ? `${status}, can be resumed` : status,
    phase,
    `${percent}%`,
    rowsPerSecond === undefined ? '' : formatCount(rowsPerSecond),
    secondsLeft === undefined ? '' : formatSeconds(secondsLeft),
    formatCount(rows.rejected),
  ]);
  const notes = jobs.flatMap(({ job, message }) => (message ? printable(`${job}: ${message}`) : []));
  for (const { job, space } of jobs.filter(({ keepsTurn }) => keepsTurn))
    notes.push(`${job} keeps its turn: nothing else loads into ${space} until you resume, retry or cancel it`);
  return [formatTable(COLUMNS, rows), ...notes].join('\n');
}

export function describePace({ job, pace }: JobSummary): string {
  const cap = (value: number | undefined, unit: string): string[] => (value ? [`${formatCount(value)} ${unit}/s`] : []);
  const caps = [
    ...cap(pace.maxRowsPerSecond, 'rows'),
    ...cap(pace.maxBytesPerSecond, 'bytes'),
    ...cap(pace.maxStatementsPerSecond, 'statements'),
  ];
  const batches = pace.batchRows ? `, batches of ${formatCount(pace.batchRows)} rows` : '';
  const limit = caps.length > 0 ? `at most ${caps.join(' and ')}` : 'no cap';
  return `${job}: ${limit}, ${pace.connectionsPerAddress}${pace.connectionsGrow ? ' or more' : ''} connections to each address${batches}`;
}
