import type { ObjectStore } from '../../base/object-store.ts';
import type { TaskEnvironment } from '../../engine/context.ts';
import type { JobInputs, Plan } from '../plan.ts';

export const REQUEST_KEY = 'work/request.json';

/** The requests to a store or a ledger that one task has out at once. */
export const IO_CONCURRENCY = 16;

/** The same for a task that runs alone, and reads something of every chunk. The AWS SDK keeps 50 sockets. */
export const WHOLE_JOB_CONCURRENCY = 48;

const OFFSET_BYTES = 8;

export function jsonBytes(value: unknown): Buffer {
  return Buffer.from(JSON.stringify(value));
}

export function jsonLines(values: readonly unknown[]): Buffer {
  return Buffer.from(values.map((value) => `${JSON.stringify(value)}\n`).join(''));
}

export function writeJson(store: ObjectStore, key: string, value: unknown): Promise<void> {
  return store.write(key, [jsonBytes(value)]);
}

export async function readJson<T>(store: ObjectStore, key: string): Promise<T> {
  return JSON.parse((await store.read(key)).toString());
}

const lastPlans = new WeakMap<object, { readonly id: string; readonly plan: JobInputs }>();

/** A worker takes many tasks of one job in turn, and a plan of thousands of files is slow to parse. */
export async function readPlan<P extends JobInputs = Plan>(
  { host, job, store }: TaskEnvironment,
  key: string,
): Promise<P> {
  const id = `${job}/${key}`;
  const last = lastPlans.get(host.ledger);
  if (last?.id === id) return last.plan as P;
  const plan = await readJson<P>(store, key);
  lastPlans.set(host.ledger, { id, plan });
  return plan;
}

/** One object with a table of offsets in front, so that each reader fetches only its own run of sections. */
export function writeSections(store: ObjectStore, key: string, sections: readonly Buffer[]): Promise<void> {
  return writeJoinedSections(
    store,
    key,
    sections.map(({ length }) => length),
    sections.filter(({ length }) => length > 0),
  );
}

/** The same, from pieces that need not end where sections do. */
export function writeJoinedSections(
  store: ObjectStore,
  key: string,
  sizes: readonly number[],
  pieces: readonly Buffer[],
): Promise<void> {
  return store.write(key, [offsetTable(sizes), ...pieces]);
}

/** What stands before sections of these sizes. */
export function offsetTable(sizes: readonly number[]): Buffer {
  const offsets = new Float64Array(sizes.length + 1);
  offsets[0] = offsets.byteLength;
  for (let at = 0; at < sizes.length; at++) offsets[at + 1] = offsets[at] + sizes[at];
  return Buffer.from(offsets.buffer);
}

/** Where each section of a run starts, and where the last ends. */
export async function readOffsets(store: ObjectStore, key: string, from: number, to: number): Promise<number[]> {
  const table = await store.read(key, { start: from * OFFSET_BYTES, end: (to + 1) * OFFSET_BYTES });
  return Array.from({ length: to - from + 1 }, (_, at) => table.readDoubleLE(at * OFFSET_BYTES));
}

export async function readSections(store: ObjectStore, key: string, from: number, to: number): Promise<Buffer[]> {
  const offsets = await readOffsets(store, key, from, to);
  const [start, end] = [offsets[0], offsets[to - from]];
  const bytes = start === end ? Buffer.alloc(0) : await store.read(key, { start, end });
  if (bytes.length !== end - start) throw new Error(`the work file ${key} is cut short`);
  return offsets.slice(1).map((next, at) => bytes.subarray(offsets[at] - start, next - start));
}

export async function readSection(store: ObjectStore, key: string, section: number): Promise<Buffer> {
  return (await readSections(store, key, section, section + 1))[0];
}
