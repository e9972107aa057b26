import { runAll, type Script } from '../../engine/replay.ts';
import type { Results } from '../../engine/task.ts';
import { EXTRACT } from '../extract/contract.ts';
import { STAGING_STEPS } from '../stage/staging.ts';

/** Plain CSV in the host's own store takes one task. Anything else is listed and staged first. */
export function* prepareInputs(): Script<{ jobInputs?: Results['prepare']; listing?: Results['list'] }> {
  const [plain] = yield* runAll('prepare', 'prepare', [{}]);
  if (!plain.needsStaging) return { jobInputs: plain };
  let [listed] = yield* runAll(STAGING_STEPS.list, 'list', [{}]);
  if (listed.extractFirst) {
    yield* runAll(EXTRACT, 'extract', listed.extractFirst);
    [listed] = yield* runAll('list-extracted', 'list', [{}]);
  }
  const { output: listing, groups } = listed;
  if (groups.length === 0) return { listing: listed };
  const runs = groups.map(([first, last]) => ({ listing, first, last }));
  const pieces = (yield* runAll(STAGING_STEPS.objects, 'stage', runs)).flatMap(({ output, pieces: length }) =>
    Array.from({ length }, (_, piece) => ({ listing, stage: output, piece })),
  );
  yield* runAll(STAGING_STEPS.pieces, 'stage', pieces);
  return { jobInputs: (yield* runAll('prepare-staged', 'prepare', [{ listing }]))[0], listing: listed };
}
