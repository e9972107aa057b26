import type { Import } from '../../config/model.ts';
import type { Ledger } from '../../engine/host.ts';
import { readable } from '../../engine/job-ledger.ts';
import { LEDGER_FORMAT_VERSION } from '../../engine/state.ts';
import type { FileEvidence } from '../../mapping/reading/evidence.ts';
import type { ElementSchema } from '../../nebula/schema.ts';
import { digestOf } from '../feeds/memory/import-memory.ts';
import type { JobRequest } from '../plan.ts';
import type { Origin } from './origin.ts';
import type { Place } from './place.ts';
import type { RejectedCells } from './sound-cells.ts';

/** A job's files take the place of those of the job this many before it, so the history never outgrows that. */
export const HISTORY_JOBS = 16;
const GROUP = 'memory/history';

/** A job that began to write to the space. */
export interface PastJob {
  /** From 1, in the order in which jobs wrote. */
  readonly number: number;
  readonly id: string;
  readonly startedAt: number;
  /** Set if its rows are older than its number says, as those of a retry are. */
  readonly place?: Place;
  /** One state folder may serve two clusters that have a space of the same name. */
  readonly cluster: string;
  /** The tags and edge types that it maps, by `elementId`. */
  readonly elements: readonly string[];
  /** What its rows may delete, if anything. */
  readonly deletes?: 'own-elements' | 'vertices';
  /** It deletes keys that no row names, as a swap does. */
  readonly sweeps: boolean;
  /** Set once the keys that it swept are kept. */
  readonly keptSwept?: boolean;
  /** It empties the space first. */
  readonly clears?: boolean;
  /** For a swap of a whole snapshot, which outdates every earlier row of its import: that import, by `importOf`. */
  readonly replaces?: string;
  readonly hasRejects: boolean;
  /** Set once the keys of all its chunks are kept. Until then it may have written any key of its elements. */
  readonly keptChunks?: number;
  /** How its rejected rows are kept: as their bytes, or not at all. Absent: as `PastRejections`, or as null. */
  readonly keptRejects?: 'rows' | 'none';
}

/** The last jobs that wrote to a space. Only the job that holds the space changes it. */
export interface History {
  readonly formatVersion: number;
  readonly jobs: readonly PastJob[];
  /** A job that is not listed may have left fail data. */
  readonly lacksRejects: boolean;
  /** The number of the last job that is not listed and may have deleted keys. */
  readonly lastUnlistedDelete?: number;
  /** That of the last job to leave files unloaded. */
  readonly lastPlace?: number;
}

export interface PastRejection extends RejectedCells {
  readonly origin: Origin;
}

export interface RejectedFile {
  readonly header?: readonly string[];
  readonly keyColumns: readonly number[];
  readonly rows: readonly PastRejection[];
  /** What all of the file's rows showed of how it is written. */
  readonly evidence?: FileEvidence;
}

export interface PastElement {
  readonly id: string;
  readonly properties: readonly string[];
}

/** By the path of their fail data. */
export type PastRejections = Readonly<Record<string, RejectedFile>>;

export async function readHistory(ledger: Ledger, space: string): Promise<History | undefined> {
  return readable(await ledger.get<History>(GROUP, space))?.value;
}

export async function changeHistory(
  ledger: Ledger,
  space: string,
  change: (old: History | undefined) => Omit<History, 'formatVersion'>,
): Promise<History> {
  for (;;) {
    const item = readable(await ledger.get<History>(GROUP, space));
    const history = { ...item?.value, ...change(item?.value), formatVersion: LEDGER_FORMAT_VERSION };
    if (await ledger.put(GROUP, space, history, item?.version ?? 0)) return history;
  }
}

/** Where the host's memory has the keys of one of a job's chunks, its rejected rows, or the keys it swept. */
export function historyKey(space: string, job: number, part: number | 'rejected' | 'swept'): string {
  return `history/${digestOf(space)}/${job % HISTORY_JOBS}/${part}`;
}

export function clusterOf({ client }: Import): string {
  return digestOf(client.addresses.toSorted());
}

export function importOf({ importId }: JobRequest): string {
  return digestOf(importId ?? '');
}

/** Short, as a ledger item is small and a job may map thousands. */
export function elementId({ kind, name }: ElementSchema): string {
  return kind[0] + digestOf(name).slice(0, 8);
}

export function pastElement(element: ElementSchema): PastElement {
  return { id: elementId(element), properties: element.props.map(({ name }) => name) };
}
