import type { Lane } from '../../mapping/statement.ts';
import type { ByteWriter } from '../../nebula/byte-writer.ts';
import { WordList } from '../keys/word-list.ts';
import { Collected, type CollectedLane } from './write-collector.ts';

/** A chunk's writes of one kind, in the order that they are sent. A write's position is its place in that order. */
export interface ArrangedWrites {
  readonly lanes: readonly Lane[];
  /** For each run of writes that make a good statement: its lane, and the position after it. */
  readonly runs: Int32Array;
  /** For each write: its row, its slot, and where its text ends. */
  readonly index: Int32Array;
  readonly text: Buffer;
}

export const Indexed = { row: 0, slot: 1, end: 2, size: 3 } as const;

/** Steps of this share of a list visit all of it, and neighbours far apart. */
const GOLDEN_RATIO = 0.618;
const WORD = 4;

/**
 * Puts writes that touch the same storage partitions side by side, so that a statement is one or two Raft writes,
 * and deals the statements out so that those in flight together go to different partitions.
 */
export function arrange(lanes: readonly CollectedLane[], converted: ByteWriter): ArrangedWrites {
  const runs = new WordList();
  const index = new Int32Array(
    lanes.reduce((sum, { writes }) => sum + writes.length / Collected.size, 0) * Indexed.size,
  );
  // Text is copied by words, which may overrun on both sides.
  const source = viewOf(converted.reserve(WORD));
  const text = Buffer.allocUnsafeSlow(lanes.length === 0 ? 0 : converted.length + WORD);
  const target = viewOf(text);
  let position = 0;
  let length = 0;
  lanes.forEach((lane, laneNumber) => {
    const { order, groupEnds } = sortByGroup(lane);
    const cuts = cutIntoRuns(groupEnds, lane.lane.batchRows);
    const count = cuts.length - 1;
    const stride = coprimeNear(Math.round(count * GOLDEN_RATIO), count);
    for (let turn = 0, run = 0; turn < count; turn++, run = (run + stride) % count) {
      const writes = order.subarray(cuts[run], cuts[run + 1]);
      length = copyRun(lane.writes.words, writes, source, target, length, index, position * Indexed.size);
      position += writes.length;
      runs.push(laneNumber);
      runs.push(position);
    }
  });
  return {
    lanes: lanes.map(({ lane }) => lane),
    runs: runs.words.subarray(0, runs.length),
    index,
    text: text.subarray(0, length),
  };
}

/** A counting sort. `order` has where each write's words start. */
function sortByGroup({ lane, groups, writes }: CollectedLane): { order: Int32Array; groupEnds: Int32Array } {
  const { words, length } = writes;
  const order = new Int32Array(length / Collected.size);
  if (order.length <= lane.batchRows) {
    return { order: order.map((_, write) => write * Collected.size), groupEnds: Int32Array.of(order.length) };
  }
  const next = new Int32Array(groups + 1);
  for (let at = 0; at < length; at += Collected.size) next[words[at + Collected.group] + 1]++;
  for (let group = 1; group < groups; group++) next[group] += next[group - 1];
  for (let at = 0; at < length; at += Collected.size) order[next[words[at + Collected.group]]++] = at;
  return { order, groupEnds: next.subarray(0, groups) };
}

/** A group that fills a statement gets statements of its own, of even size. Smaller ones share, to stay few. */
function cutIntoRuns(groupEnds: Int32Array, batchRows: number): number[] {
  const cuts = [0];
  const cutEvenly = (end: number): void => {
    const start = cuts[cuts.length - 1];
    const pieces = Math.ceil((end - start) / batchRows);
    for (let piece = 1; piece <= pieces; piece++) cuts.push(start + Math.round(((end - start) * piece) / pieces));
  };
  let start = 0;
  for (const end of groupEnds) {
    if (end - start >= batchRows) {
      cutEvenly(start);
      cutEvenly(end);
    }
    start = end;
  }
  cutEvenly(start);
  return cuts;
}

/** Returns the new length of the target. */
function copyRun(
  words: Int32Array,
  writes: Int32Array,
  source: DataView,
  target: DataView,
  length: number,
  index: Int32Array,
  indexAt: number,
): number {
  let to = length;
  for (let i = 0, entry = indexAt; i < writes.length; i++, entry += Indexed.size) {
    const at = writes[i];
    const start = words[at + Collected.start];
    const size = words[at + Collected.end] - start;
    for (let done = 0; done < size; done += WORD) target.setInt32(to + done, source.getInt32(start + done, true), true);
    to += size;
    index[entry + Indexed.row] = words[at + Collected.row];
    index[entry + Indexed.slot] = words[at + Collected.slot];
    index[entry + Indexed.end] = to;
  }
  return to;
}

function coprimeNear(wanted: number, other: number): number {
  const divisor = (a: number, b: number): number => (b === 0 ? a : divisor(b, a % b));
  let found = wanted;
  while (divisor(found, other) !== 1) found++;
  return found;
}

function viewOf(bytes: Buffer): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
}
