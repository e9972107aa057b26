import type { ElementKind } from '../../config/model.ts';
import type { CompiledMapping, PropertySet } from '../../mapping/compile.ts';
import { isDelete, isMerge, Op } from '../../mapping/op.ts';
import type { CheckedWrite } from '../../mapping/row-checker.ts';
import type { Lane } from '../../mapping/statement.ts';
import { storagePartition } from '../../nebula/partition.ts';
import { WordList } from '../keys/word-list.ts';

/** A collected write, in words. Writes of one group touch the same storage partitions. */
export const Collected = { start: 0, end: 1, row: 2, slot: 3, group: 4, size: 5 } as const;

/** Past this, too few edges of a chunk share both their partitions, and they are grouped by the source's alone. */
const MAX_PAIRED_PARTITIONS = 256;

export interface CollectedLane {
  readonly lane: Lane;
  readonly kind: ElementKind;
  /** Its writes' groups are numbered below this. */
  readonly groups: number;
  readonly writes: WordList;
}

/** Sorts a chunk's converted writes into lanes, in row order. */
export class WriteCollector {
  readonly #partitions: number;
  readonly #lanes = new Map<string, CollectedLane>();
  /** The lanes of a mapping's deletes or of one of its property sets, by op. */
  readonly #known = new Map<PropertySet | CompiledMapping, CollectedLane[]>();
  /** The last of those that each slot used. */
  readonly #recent: { owner: PropertySet | CompiledMapping; lanes: CollectedLane[] }[] = [];

  constructor(partitions: number) {
    this.#partitions = partitions;
  }

  lanesOf(kind: ElementKind): CollectedLane[] {
    return [...this.#lanes.values()].filter((lane) => lane.kind === kind);
  }

  add(row: number, write: CheckedWrite, batchRows: number): void {
    const { writes } = this.#laneOf(write, batchRows);
    const words = writes.reserve(Collected.size);
    const at = writes.length;
    words[at + Collected.start] = write.start;
    words[at + Collected.end] = write.end;
    words[at + Collected.row] = row;
    words[at + Collected.slot] = write.slot;
    words[at + Collected.group] = this.#groupOf(write);
    writes.length = at + Collected.size;
  }

  /** An edge is stored with each of its ends. */
  #groupOf({ mapping, text: { bytes }, start, sourceEnd, destinationEnd }: CheckedWrite): number {
    const partitions = this.#partitions;
    const source = storagePartition(bytes, start, sourceEnd, partitions);
    if (!mapping.isEdge || partitions > MAX_PAIRED_PARTITIONS) return source;
    const destination = storagePartition(bytes, sourceEnd + 2, destinationEnd, partitions);
    return Math.min(source, destination) * partitions + Math.max(source, destination);
  }

  #laneOf(write: CheckedWrite, batchRows: number): CollectedLane {
    const owner = write.properties ?? write.mapping;
    let recent = this.#recent[write.mapping.slot];
    if (recent?.owner !== owner) {
      recent = { owner, lanes: this.#known.get(owner) ?? [] };
      this.#known.set(owner, recent.lanes);
      this.#recent[write.mapping.slot] = recent;
    }
    recent.lanes[write.op] ??= this.#findLane(write, batchRows);
    return recent.lanes[write.op];
  }

  #findLane({ mapping, op, properties }: CheckedWrite, batchRows: number): CollectedLane {
    const { element, ignoreExistedIndex, kind } = mapping.definition;
    const props = properties?.properties.map(({ position }) => position) ?? [];
    const sharedOp = isDelete(op) ? op : isMerge(op) ? Op.update : Op.insert;
    const lane: Lane = { element, op: sharedOp, props, ignoreExistedIndex, batchRows };
    const isPaired = mapping.isEdge && this.#partitions <= MAX_PAIRED_PARTITIONS;
    const groups = this.#partitions ** (isPaired ? 2 : 1);
    const key = JSON.stringify(lane);
    const found = this.#lanes.get(key) ?? { lane, kind, groups, writes: new WordList() };
    this.#lanes.set(key, found);
    return found;
  }
}
