import { pMapIterable } from 'p-map';
import { Symptoms } from '../../job/causes.ts';
import { FaultGroups, type SpecimenGroup } from '../../job/faults.ts';
import type { Plan } from '../../job/plan.ts';
import type { MappingReport } from '../../job/report.ts';
import { sumOf } from '../../job/steps.ts';
import { addTally, asWritten, countsOf, emptyTally, type RangeTally, type Tally } from '../../job/tally.ts';
import { CLOSING, type Task } from '../../job/task.ts';
import { readCheckSummary } from '../checked-file.ts';
import type { TaskContext } from '../context.ts';
import type { Part, SettleSummary } from '../settle/settle.ts';
import { IO_CONCURRENCY, readJson } from '../work-files.ts';

/** The sums of every chunk's winning results. */
export interface Gathered {
  readonly total: Tally;
  readonly expired: number;
  readonly files: readonly { readonly tally: Tally; readonly failData: Part[] }[];
  readonly mappings: readonly MappingReport[];
  readonly faults: readonly SpecimenGroup[];
  readonly symptoms: Symptoms;
  readonly rejected: readonly Part[];
}

type ChunkSummary = Pick<SettleSummary, 'ranges'> & Partial<SettleSummary>;

export async function gather(
  context: TaskContext<'report'>,
  jobFiles: Plan['files'],
  layouts: Plan['layouts'],
): Promise<Gathered> {
  const { ledger, spec } = context;
  const checks = spec.checks === undefined ? [] : await ledger.tasksOf<'check'>(spec.checks);
  const expired = sumOf(checks, ({ result }) => result?.expired ?? 0);
  const total = emptyTally();
  const files = jobFiles.map(() => ({ tally: emptyTally(), failData: [] as Part[] }));
  const slots = layouts.map(({ mappings }) => mappings.map(emptyTally));
  const faults = new FaultGroups();
  const symptoms = new Symptoms();
  const rejected: Part[] = [];

  for await (const chunk of await chunkSummaries(context, checks)) {
    for (const range of chunk.ranges) {
      addTally(total, range.rows);
      addTally(files[range.file].tally, range.rows);
      const own = slots[jobFiles[range.file].layout];
      for (const [slot, tally] of range.slots.entries()) addTally(own[slot], tally);
    }
    for (const group of chunk.faults ?? []) {
      faults.add(group.code, group.subject, group.count, () => group.examples);
      symptoms.add(group);
    }
    for (const part of chunk.failData ?? []) files[part.file].failData.push(part);
    if (chunk.rejected) rejected.push(chunk.rejected);
  }
  return {
    total,
    expired,
    files,
    mappings: mappingReports(layouts, slots),
    faults: faults.mostFrequentFirst(),
    symptoms,
    rejected,
  };
}

/** In chunk order: the settled summary where there is one, and else the check's. */
async function chunkSummaries(
  { ledger, store, spec }: TaskContext<'report'>,
  checks: readonly Task<'check'>[],
): Promise<AsyncIterable<ChunkSummary>> {
  const settles = new Map((await ledger.tasksOf<'settle'>(CLOSING.settle)).map((task) => [task.spec.index, task]));
  const written = ({ file, rows, slots }: RangeTally): RangeTally => ({
    file,
    rows: asWritten(rows),
    slots: slots.map(asWritten),
  });
  return pMapIterable(
    checks.entries(),
    async ([index, { result }]): Promise<ChunkSummary> => {
      const settle = settles.get(index);
      if (settle?.result) return readJson<SettleSummary>(store, settle.result.output);
      if (result === undefined) return { ranges: [] };
      const { ranges } = await readCheckSummary(store, result.output);
      // Where settling failed, nobody can say which of the good rows went in.
      return { ranges: spec.allWritten && settle === undefined ? ranges.map(written) : ranges };
    },
    { concurrency: IO_CONCURRENCY },
  );
}

/** One mapping of the config has a slot in each layout of its source. */
function mappingReports(layouts: Plan['layouts'], slots: readonly (readonly Tally[])[]): MappingReport[] {
  const merged = new Map<string, Omit<MappingReport, 'rows' | 'errors'> & { tally: Tally }>();
  layouts.forEach(({ source, mappings }, layout) => {
    mappings.forEach(({ origin, kind, name, action }, slot) => {
      const key = JSON.stringify([source, origin, kind, name]);
      const entry = merged.get(key) ?? { source: source + 1, kind, name, action, tally: emptyTally() };
      merged.set(key, entry);
      addTally(entry.tally, slots[layout][slot]);
    });
  });
  return [...merged.values()].map(({ tally, ...mapping }) => ({ ...mapping, ...countsOf(tally) }));
}
