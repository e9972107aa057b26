import { counted, formatCount, sumOf } from '../../../base/counts.ts';
import { resultsOf, runAll, type Script } from '../../../engine/replay.ts';
import type { Ending, JobOptions } from '../../../engine/state.ts';
import type { BucketRange } from '../../check/contract.ts';
import { evenPartitions, type Planning, runOnChunks } from '../../planning.ts';
import { writeCheckpoint } from '../memory/script.ts';

/** An import's stored keys are spread over this many files, so it must never change. */
export const SNAPSHOT_SHARDS = 64;
const ROWS_PER_TASK = 2_000_000;

/** A snapshot, set against all that its import has written. */
export interface Comparison {
  readonly parts: readonly { readonly compared: string; readonly shards: BucketRange; readonly sparesHeld: boolean }[];
  /** How many keys are to be deleted. */
  readonly stale: number;
  /** Says how many more the import drops, and leaves to the other imports that hold them. */
  readonly heldNote?: string;
  /** Why nothing may be deleted. */
  readonly obstacle?: string;
  readonly excess?: Ending;
}

export function* compareSnapshot(planning: Planning, swap: NonNullable<JobOptions['swap']>): Script<Comparison> {
  const { name, chunks, evidence } = planning;
  const snapshots = `${name}/snapshot`;
  const listed = resultsOf(yield* runOnChunks(snapshots, 'snapshot', chunks, { evidence }));
  const runs = evenPartitions(
    SNAPSHOT_SHARDS,
    Math.ceil((1 + sumOf(chunks, ({ result }) => result.rows)) / ROWS_PER_TASK),
  );
  const results = yield* runAll(
    // A repair's history finds it under this name, however many passes the plan took.
    `${name.split(/[-/]/)[0]}/compare`,
    'compare',
    runs.map((shards) => ({ snapshots, shards })),
  );
  const parts = results.map(({ output, held = 0 }, at) => ({
    compared: output,
    shards: runs[at],
    sparesHeld: held > 0,
  }));
  const [known, stale] = [sumOf(results, (each) => each.known), sumOf(results, (each) => each.stale)];
  const unreadable = listed.find((each) => each.unreadable)?.unreadable;
  const why =
    swap.isPartial ?? (unreadable && `the key of the row at ${unreadable} cannot be read, so any key could be its`);
  if (why) return { parts, stale: 0, obstacle: `nothing is deleted, as ${why}` };
  if (stale * 100 <= known * swap.maxDeletePercent) {
    const held = sumOf(results, (each) => each.held ?? 0);
    const holders = [...new Set(results.flatMap((each) => each.holders ?? []))].join(', ');
    const heldNote = `the graph keeps ${counted(held, 'key')} that the snapshot lacks and another swap holds (memory ${holders})`;
    return { parts, stale: stale - held, heldNote: held > 0 ? heldNote : undefined };
  }
  const message =
    `the snapshot lacks ${formatCount(stale)} of the ${formatCount(known)} keys that the import has written, and at most ` +
    `${swap.maxDeletePercent}% may be deleted; check that it is whole, and if so raise maxDeletePercent`;
  return { parts, stale: 0, excess: { status: 'over-budget', message } };
}

/** Comes before the first write, so that the keys of a job that then fails are known too. */
export function* beginSwap({ parts }: Comparison): Script<void> {
  yield* runAll(
    'swap/keep',
    'saveSnapshot',
    parts.map((part) => ({ ...part, withStale: true })),
  );
  yield* writeCheckpoint('begin-swap', { change: 'commit' });
}

export function* finishSwap({ parts, stale, heldNote }: Comparison, plan: string): Script<void> {
  if (stale === 0 && heldNote === undefined) return;
  // One at a time, as each may use the job's whole cap.
  for (const [at, part] of parts.entries()) yield* runAll(`swap/sweep-${at}`, 'sweep', [{ ...part, plan }]);
  yield* runAll(
    'swap/forget',
    'saveSnapshot',
    parts.map((part) => ({ ...part, withStale: false })),
  );
}
