import { Fate, sentIn, VerdictFlag } from '../../convert/verdict.ts';
import { deletesVertex, isMerge, Op } from '../../mapping/op.ts';

/** The writes of some keys, by number. They have keys, ops and column masks, and never values. */
export interface Writes {
  op(write: number): Op;
  element(write: number): number;
  /** The columns that a merge sets. */
  mask(write: number): Int32Array;
  countsAsDuplicate(write: number): boolean;
  /** False for an upsert that lacks a property which a new row needs. */
  canCreate(write: number): boolean;
  /** The verdict flags for an edge's missing endpoints. */
  orphanFlags(write: number): number;
  /** The round in which the server refused it, if it has. */
  refusedIn(write: number): number | undefined;
  readonly verdicts: Int32Array;
}

/** The writes of one tag of a vertex, or of one edge, in row order, with every delete of the whole vertex. */
export interface Chain {
  readonly element: number;
  readonly writes: readonly number[];
}

/** Each refusal costs a round and a resolve, so after this many for one key its other rows are tried all at once. */
const REFUSALS_BEFORE_TRIAL = 8;

export interface KeyPlan {
  /** Whether each chain's tag or edge exists afterwards; undefined where the job leaves it as it is. */
  readonly exists: readonly (boolean | undefined)[];
  readonly deletesVertex: boolean;
  readonly rounds: number;
}

/** Splits the writes of one vertex id, or one edge key, by tag or edge type. */
export function chainsOf(writes: Writes, group: readonly number[]): Chain[] {
  const elements = new Set<number>();
  for (const write of group) if (!deletesVertex(writes.op(write))) elements.add(writes.element(write));
  return [...elements].map((element) => ({
    element,
    writes:
      elements.size === 1
        ? group
        : group.filter((write) => writes.element(write) === element || deletesVertex(writes.op(write))),
  }));
}

/**
 * Gives every write of one key its verdict, so that sending the survivors in rounds leaves what applying each row in
 * turn would. `stored` says whether each chain's tag or edge existed before the job.
 */
export function planKey(
  writes: Writes,
  group: readonly number[],
  chains: readonly Chain[],
  stored: readonly boolean[],
  rejectOrphans: boolean,
): KeyPlan {
  const vertexDeletes = group.filter((write) => deletesVertex(writes.op(write)));
  // Each refused delete has taken a round, and the one before it goes in the next.
  const refused: number[] = [];
  while (vertexDeletes.length > 0 && writes.refusedIn(vertexDeletes[vertexDeletes.length - 1]) === refused.length) {
    refused.push(vertexDeletes.pop() as number);
  }
  const lastDelete = vertexDeletes.at(-1);
  const firstRound = refused.length + (lastDelete === undefined ? 0 : 1);
  const plans = chains.map((chain, at) =>
    planChain(writes, chain.writes, stored[at], rejectOrphans, firstRound, new Set(refused)),
  );
  for (const write of refused) writes.verdicts[write] = Fate.refusedByServer;
  if (lastDelete !== undefined) {
    for (const write of vertexDeletes) writes.verdicts[write] = Fate.superseded;
    const withEdges = vertexDeletes.some((write) => writes.op(write) === Op.deleteVertexWithEdges);
    const comesBack = plans.some(({ exists }) => exists);
    const flags = (withEdges ? VerdictFlag.widened : 0) | (comesBack ? VerdictFlag.followed : 0);
    writes.verdicts[lastDelete] = sentIn(refused.length, flags);
  }
  return {
    exists: plans.map(({ exists }) => exists),
    deletesVertex: lastDelete !== undefined,
    rounds: Math.max(firstRound, ...plans.map(({ rounds }) => rounds)),
  };
}

/** Replays the rounds so far: each refusal ends a pass, and the next goes on from the following round without it. */
function planChain(
  writes: Writes,
  chain: readonly number[],
  stored: boolean,
  rejectOrphans: boolean,
  firstRound: number,
  refused: Set<number>,
): { exists: boolean | undefined; rounds: number } {
  const rounds = new Map<number, number>();
  const widenedInTrial = new Set<number>();
  let applied: number[] = [];
  let round = firstRound;
  let trialAt = refused.size + REFUSALS_BEFORE_TRIAL;
  for (;;) {
    const { survivors, exists } = walk(writes, chain, stored, rejectOrphans, refused);
    // Once a revived row has to go before one that was applied, that one is sent again.
    const diverges = survivors.findIndex((write, at) => write !== applied[at]);
    applied = survivors.slice(0, diverges < 0 ? survivors.length : diverges);
    if (refused.size >= trialAt) {
      // A write has one round, and the survivors need theirs after the trial.
      const sentOtherwise = new Set([...refused, ...rounds.keys(), ...survivors]);
      const { candidates, keyExists } = trialOf(writes, chain, stored, applied);
      const tried = candidates.filter((write) => !sentOtherwise.has(write));
      for (const write of tried) {
        if (writes.refusedIn(write) === round) refused.add(write);
        else rounds.set(write, round);
        if (!keyExists && writes.op(write) === Op.upsert) widenedInTrial.add(write);
      }
      trialAt = refused.size + REFUSALS_BEFORE_TRIAL;
      if (tried.length > 0) {
        round++;
        applied = [];
        continue;
      }
    }
    for (const write of survivors.slice(applied.length)) {
      if (writes.refusedIn(write) === round++) {
        refused.add(write);
        rounds.delete(write);
        break;
      }
      rounds.set(write, round - 1);
      widenedInTrial.delete(write);
      applied.push(write);
    }
    if (applied.length < survivors.length) continue;
    for (const [write, sent] of rounds) {
      const followed = write === survivors.at(-1) ? 0 : VerdictFlag.followed;
      const widened = widenedInTrial.has(write) ? VerdictFlag.widened : 0;
      writes.verdicts[write] = sentIn(sent, writes.verdicts[write] | writes.orphanFlags(write) | followed | widened);
    }
    return { exists, rounds: round };
  }
}

/**
 * The writes that can be sent together, in any order, to learn which the server refuses. Whichever of them it takes,
 * the survivors that are sent afterwards overwrite all that they set.
 */
function trialOf(
  writes: Writes,
  chain: readonly number[],
  stored: boolean,
  applied: readonly number[],
): { candidates: number[]; keyExists: boolean } {
  const isDelete = (write: number): boolean => writes.op(write) === Op.delete || deletesVertex(writes.op(write));
  const lastDelete = chain.findLastIndex((write) => isDelete(write) && writes.verdicts[write] !== Fate.refusedByServer);
  const isStillStored = stored && lastDelete < 0;
  const creator = isStillStored ? undefined : applied.find((write) => !isDelete(write));
  const keyExists = isStillStored || creator !== undefined;
  const setsNothing = (write: number): boolean =>
    keyExists && isMerge(writes.op(write)) && writes.mask(write).every((bits) => bits === 0);
  const candidates = chain
    .slice((creator === undefined ? lastDelete : chain.indexOf(creator)) + 1)
    .filter(
      (write) => !isDelete(write) && !setsNothing(write) && refusalOf(writes, write, keyExists, false) === undefined,
    );
  return { candidates, keyExists };
}

/** Walks the rows in order. Marks each as refused or superseded, and returns those that must still be sent. */
function walk(
  writes: Writes,
  chain: readonly number[],
  stored: boolean,
  rejectOrphans: boolean,
  refused: ReadonlySet<number>,
): { survivors: number[]; exists: boolean | undefined } {
  let exists: boolean | undefined;
  /** The last whole write or delete. */
  let base: number | undefined;
  let creator: number | undefined;
  let reliedOn: number | undefined;
  let merges: number[] = [];
  let hasBeenWritten = false;
  /** All the columns that are set, while an upsert has created the key and only merges have followed. */
  let merged: Int32Array | undefined;

  for (const write of chain) {
    const op = writes.op(write);
    if (refused.has(write)) {
      writes.verdicts[write] = Fate.refusedByServer;
    } else if (op === Op.delete || deletesVertex(op)) {
      writes.verdicts[write] = Fate.superseded;
      base = op === Op.delete ? write : undefined;
      creator = reliedOn = merged = undefined;
      exists = hasBeenWritten = false;
      merges = [];
    } else {
      const setsAllAgain = op === Op.upsert && merged !== undefined && covers(writes.mask(write), merged);
      // Only the server can say whether the creator goes in, and this row's fate depends on that.
      if (op !== Op.insert && !setsAllAgain) reliedOn = creator;
      const existed: boolean = exists ?? stored;
      const refusal = refusalOf(writes, write, existed, rejectOrphans);
      writes.verdicts[write] = refusal ?? Fate.superseded;
      if (refusal !== undefined) continue;
      exists = true;
      if (writes.countsAsDuplicate(write)) {
        if (hasBeenWritten) writes.verdicts[write] |= VerdictFlag.duplicate;
        hasBeenWritten = true;
      }
      if (existed && isMerge(op) && !setsAllAgain) {
        merges.push(write);
        merged = merged && writes.mask(write).map((bits, word) => bits | (merged as Int32Array)[word]);
        continue;
      }
      if (!existed) creator = write;
      if (op === Op.upsert) writes.verdicts[write] |= VerdictFlag.widened;
      merged = op === Op.upsert ? writes.mask(write) : undefined;
      base = write;
      if (merges.length > 0) merges = [];
    }
  }
  const wholeWrites = [...new Set([reliedOn, base])].filter((write) => write !== undefined);
  return { survivors: [...wholeWrites, ...lastSetters(writes, merges)], exists };
}

function covers(mask: Int32Array, other: Int32Array): boolean {
  return other.every((bits, word) => (bits & ~mask[word]) === 0);
}

function refusalOf(writes: Writes, write: number, exists: boolean, rejectOrphans: boolean): number | undefined {
  const op = writes.op(write);
  if (exists && op === Op.createOnly) return Fate.present;
  if (!exists && (op === Op.update || op === Op.replaceOnly)) return Fate.absent;
  if (!exists && !writes.canCreate(write)) return Fate.incomplete;
  const orphanFlags = writes.orphanFlags(write);
  return rejectOrphans && orphanFlags !== 0 ? Fate.orphan | orphanFlags : undefined;
}

/** The merges that are each the last to set some column. */
function lastSetters(writes: Writes, merges: readonly number[]): number[] {
  const covered: number[] = [];
  const kept = merges.toReversed().filter((write) => {
    let setsMore = false;
    writes.mask(write).forEach((bits, word) => {
      setsMore ||= (bits & ~covered[word]) !== 0;
      covered[word] |= bits;
    });
    return setsMore;
  });
  return kept.reverse();
}
