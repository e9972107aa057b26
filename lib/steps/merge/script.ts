import { sumOf } from '../../base/counts.ts';
import { runStep, type Script } from '../../engine/replay.ts';
import type { HostLimits } from '../../engine/state.ts';
import type { Specs } from '../../engine/task.ts';
import { type Exchange, filesOf, type Merged } from './exchanges.ts';
import { bandOf } from './pieces.ts';

/**
 * Merges the files of an exchange, level by level, until no task need read more than `fanIn` of them. `results` are
 * those of its step, and `sections` is how many of its own each file has. Most jobs need no level.
 */
export function* mergeFiles(
  name: string,
  exchange: Exchange,
  results: readonly unknown[],
  sections: number,
  { fanIn = Infinity, partitionBytes }: HostLimits,
): Script<Merged | undefined> {
  // Keys are dear to move, and a task reads nothing else. It may read several other exchanges, and little of each.
  const isKeys = exchange.of === 'vertexKeys' || exchange.of === 'edgeKeys';
  const mostInputs = isKeys ? fanIn : Math.ceil(fanIn / 8);
  if (results.length <= mostInputs) return undefined;
  const files = filesOf(exchange, results);
  const bytes = sumOf(files, (file) => file.bytes);
  let merged: Merged | undefined;
  for (let [inputs, level] = [files.length, 1]; inputs > mostInputs; level++) {
    const size = isKeys ? groupSize(inputs, fanIn) : fanIn;
    const groups = Math.ceil(inputs / size);
    // Each band lies within one of the level before, so it takes one file of each input.
    const before = merged?.bands ?? 1;
    const bands = Math.min(sections, before * Math.max(1, Math.ceil(bytes / groups / partitionBytes / before)));
    const next = { step: `${name}-${level}`, groups, bands, sections };
    const from = { ...exchange, merged };
    const specs = new Map<number, Specs['merge']>();
    for (let group = 0; group < groups; group++) {
      const own = { from: group * size, to: Math.min(inputs, (group + 1) * size) };
      for (let band = 0; band < bands; band++)
        specs.set(specs.size, { exchange: from, inputs: own, sections: bandOf(next, band) });
    }
    const tasks = yield* runStep({ name: next.step, kind: 'merge', specs });
    // A closing step goes on past a failure, and the files of the level before are still there.
    if (tasks.some(({ status }) => status !== 'done')) break;
    [merged, inputs] = [next, groups];
  }
  return merged;
}

/** Shares the reads evenly between the fewest levels that will do, and the readers after them. */
function groupSize(inputs: number, fanIn: number): number {
  let stages = 2;
  while (fanIn ** stages < inputs) stages++;
  return Math.min(fanIn, Math.ceil(inputs ** (1 / stages)));
}
