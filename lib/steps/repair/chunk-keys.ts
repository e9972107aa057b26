import type { ObjectStore } from '../../base/object-store.ts';
import type { ElementKind } from '../../config/model.ts';
import { forEachStoredWrite, type StoredWrite, type WriteVisitor } from '../../convert/keys/stored-key.ts';
import type { TaskEnvironment } from '../../engine/context.ts';
import { LEDGER_FORMAT_VERSION } from '../../engine/state.ts';
import type { Op } from '../../mapping/op.ts';
import { FIRST_KEY_SECTION } from '../check/checked-file.ts';
import type { Plan } from '../plan.ts';
import { jsonBytes, readSection, readSections, writeSections } from '../shared/work-files.ts';
import { type PastElement, pastElement } from './history.ts';
import type { FixedRow } from './trace.ts';

/** The keys that a chunk's rows write, in the sections that its check filed them in. */
export interface ChunkKeys {
  readonly elements: readonly PastElement[];
  readonly sections: Readonly<Record<ElementKind, readonly Buffer[]>>;
  /** The writes that came to nothing, by `writeKey`. */
  readonly unwritten: readonly number[];
  /** Set for a repair. */
  readonly fixedRows?: readonly FixedRow[];
}

export interface KeyedWrite {
  readonly row: number;
  readonly writeIndex: number;
  readonly op: Op;
  readonly element: PastElement;
  /** The properties that it sets. */
  readonly columns: readonly string[];
}

export async function readCheckedKeys(store: ObjectStore, plan: Plan, checked: string): Promise<ChunkKeys> {
  const sections = await readFiledKeys(store, checked, FIRST_KEY_SECTION, plan.buckets);
  return { elements: plan.schema.elements.map(pastElement), sections, unwritten: [] };
}

/** From a check's work file, which has each bucket's vertices and endpoints, and then each bucket's edges. */
async function readFiledKeys(
  store: ObjectStore,
  key: string,
  first: number,
  buckets: number,
): Promise<ChunkKeys['sections']> {
  const all = await readSections(store, key, first, first + 3 * buckets);
  return { vertex: all.slice(0, 2 * buckets).filter((_, at) => at % 2 === 0), edge: all.slice(2 * buckets) };
}

/** Where the check's work file can simply get a second name, the keys stay in it. Else they follow the head. */
export async function keepKeys(
  { host: { memory }, store }: TaskEnvironment,
  plan: Plan,
  checked: string,
  key: string,
  notes: Pick<ChunkKeys, 'unwritten' | 'fixedRows'>,
): Promise<void> {
  const elements = plan.schema.elements.map(pastElement);
  const head = { formatVersion: LEDGER_FORMAT_VERSION, buckets: plan.buckets, elements, ...notes };
  if (await memory.link?.(linkOf(key), store, checked))
    return writeSections(memory, key, [jsonBytes({ ...head, firstLinkedSection: FIRST_KEY_SECTION })]);
  const { vertex, edge } = (await readCheckedKeys(store, plan, checked)).sections;
  return writeSections(memory, key, [jsonBytes(head), ...vertex, ...edge]);
}

function linkOf(key: string): string {
  return `${key}.keys`;
}

export async function readKeptKeys(memory: ObjectStore, key: string): Promise<ChunkKeys> {
  const { buckets, firstLinkedSection, ...head } = JSON.parse((await readSection(memory, key, 0)).toString());
  if (firstLinkedSection !== undefined)
    return { ...head, sections: await readFiledKeys(memory, linkOf(key), firstLinkedSection, buckets) };
  const all = await readSections(memory, key, 1, 1 + 2 * buckets);
  return { ...head, sections: { vertex: all.slice(0, buckets), edge: all.slice(buckets) } };
}

export async function readKeptFixedRows(memory: ObjectStore, key: string): Promise<ChunkKeys['fixedRows']> {
  return JSON.parse((await readSection(memory, key, 0)).toString()).fixedRows;
}

/** The writes of one key come in row order. */
export function forEachWrite(
  { sections, elements }: ChunkKeys,
  kind: ElementKind,
  visit: WriteVisitor<KeyedWrite>,
): void {
  const describe = ({ row, writeIndex, op, element: at, sets }: StoredWrite): KeyedWrite => {
    const element = elements[at];
    return { row, writeIndex, op, element, columns: element.properties.filter((_, position) => sets(position)) };
  };
  for (const section of sections[kind]) forEachStoredWrite(section, describe, visit);
}
