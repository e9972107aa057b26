import type { ElementKind } from '../../config/model.ts';
import type { ObjectStore } from '../../sources/object-store.ts';
import { bytesOf, wordsOf } from '../keys/word-list.ts';
import { jsonBytes, readSection, readSections, writeSections } from '../work-files.ts';
import type { ArrangedWrites } from './arrange.ts';

/** A check leaves one of these files beside its own, for each kind of element that the chunk writes. */
const SECTIONS = { runs: 0, index: 1, text: 2, lanes: 3, count: 4 } as const;

export function storeWrites(
  store: ObjectStore,
  checked: string,
  kind: ElementKind,
  writes: ArrangedWrites,
): Promise<void> {
  const { runs, index, text, lanes } = writes;
  return writeSections(store, `${checked}.${kind}`, [bytesOf(runs), bytesOf(index), text, jsonBytes(lanes)]);
}

export async function readWrites(store: ObjectStore, checked: string, kind: ElementKind): Promise<ArrangedWrites> {
  const [runs, index, text, lanes] = await readSections(store, `${checked}.${kind}`, 0, SECTIONS.count);
  return { runs: wordsOf(runs), index: wordsOf(index), text, lanes: JSON.parse(lanes.toString()) };
}

export async function readWriteIndex(store: ObjectStore, checked: string, kind: ElementKind): Promise<Int32Array> {
  return wordsOf(await readSection(store, `${checked}.${kind}`, SECTIONS.index));
}
