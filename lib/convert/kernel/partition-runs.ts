// A statement costs the server a Raft write for each storage partition that it touches. These take writes that are
// sorted by group, given where each group ends, and choose which of them share a statement.

/** The writes of one statement: the start and the end of each stretch of them, in turn. */
export type Stretches = number[];

/** A partition that fills a statement gets statements of its own, of even size. Smaller ones share, to stay few. */
export function vertexRuns(groupEnds: Int32Array, batchRows: number): Stretches[] {
  const runs: Stretches[] = [];
  let reached = 0;
  const cutEvenly = (end: number): void => {
    const start = reached;
    const pieces = Math.ceil((end - start) / batchRows);
    for (let piece = 1; piece <= pieces; piece++) {
      const cut = start + Math.round(((end - start) * piece) / pieces);
      runs.push([reached, cut]);
      reached = cut;
    }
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
  return runs;
}

/**
 * An edge touches the partitions of both its ends, so k partitions can carry the edges of about k² / 2 pairs. Each
 * statement starts at the partition with the most edges left, and adds the one that brings most, until it is full.
 */
export function edgeRuns(groupEnds: Int32Array, classes: number, batchRows: number): Stretches[] {
  const pairs = new EdgesLeft(groupEnds, classes);
  const gains = new Int32Array(classes);
  const runs: Stretches[] = [];
  for (let next = greatest(pairs.byClass); pairs.byClass[next] > 0; next = greatest(pairs.byClass)) {
    const run: Stretches = [];
    const members: number[] = [];
    let room = batchRows;
    for (let other = 0; other < classes; other++) gains[other] = pairs.count(other, other);
    do {
      members.push(next);
      for (const member of members) room -= pairs.take(next, member, room, run);
      // The last few places are not worth another partition.
      if (2 * room * members.length < batchRows - room) break;
      for (let other = 0; other < classes; other++) gains[other] += pairs.count(next, other);
      for (const member of members) gains[member] = 0;
      next = greatest(gains);
      if (gains[next] === 0) next = greatest(pairs.byClass);
    } while (pairs.byClass[next] > 0);
    runs.push(run);
  }
  return runs;
}

/** The edges that no statement has yet, for each pair of classes. */
class EdgesLeft {
  readonly byClass: Int32Array;
  readonly #classes: number;
  readonly #groupEnds: Int32Array;
  /** Each pair is here both ways round. */
  readonly #counts: Int32Array;

  constructor(groupEnds: Int32Array, classes: number) {
    this.byClass = new Int32Array(classes);
    this.#classes = classes;
    this.#groupEnds = groupEnds;
    this.#counts = new Int32Array(classes * classes);
    for (let low = 0, start = 0; low < classes; low++) {
      for (let high = low; high < classes; high++) {
        const end = groupEnds[low * classes + high];
        this.#add(low, high, end - start);
        start = end;
      }
    }
  }

  count(one: number, other: number): number {
    return this.#counts[one * this.#classes + other];
  }

  /** Moves at most `most` of a pair's edges to a run, and returns their number. */
  take(one: number, other: number, most: number, run: Stretches): number {
    const left = this.count(one, other);
    const taken = Math.min(left, most);
    const start = this.#groupEnds[Math.min(one, other) * this.#classes + Math.max(one, other)] - left;
    if (taken > 0) run.push(start, start + taken);
    this.#add(one, other, -taken);
    return taken;
  }

  #add(one: number, other: number, count: number): void {
    this.#counts[one * this.#classes + other] += count;
    this.byClass[one] += count;
    if (one === other) return;
    this.#counts[other * this.#classes + one] += count;
    this.byClass[other] += count;
  }
}

/** The position of the first of the greatest values. */
function greatest(values: Int32Array): number {
  let found = 0;
  for (let at = 1; at < values.length; at++) if (values[at] > values[found]) found = at;
  return found;
}
