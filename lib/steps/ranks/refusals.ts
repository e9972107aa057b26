import type { Settings } from '../../config/model.ts';
import type { JobOptions } from '../../engine/state.ts';
import type { BoundMapping } from '../../mapping/bind/binding.ts';

const IN_A_ROLL = [
  'its format allows several edges of one type between two nodes, so a job that loads only what is new cannot tell ' +
    'whether a row is another edge, or a newer value of one that an earlier job wrote.',
  'No row was written. Choose one of these, and use it for every job:',
  '  --parallel-edges keep (the setting parallelEdges: keep) makes an edge of each row, but only one of rows with equal values',
  '  --parallel-edges last (the setting parallelEdges: last) keeps one edge for each pair, with the newest values',
].join('\n');

const IN_A_REPAIR =
  'a swap ranks its parallel edges by their order in the whole snapshot, so a repaired edge would stand beside its ' +
  'old version. No row was written. Mend the rows in the snapshot itself, and run the swap with --reload and no --repair';

/** Why the job cannot rank a multigraph's edges by their order, if it has such edges. */
export function whyUnrankable(
  mappings: readonly BoundMapping[],
  { parallelEdges }: Settings,
  { remembers, swap, repair }: JobOptions,
): string | undefined {
  if (parallelEdges !== undefined || !mappings.some((each) => each.kind === 'edge' && each.isMultigraph))
    return undefined;
  if (swap) return repair ? IN_A_REPAIR : undefined;
  return remembers ? IN_A_ROLL : undefined;
}
