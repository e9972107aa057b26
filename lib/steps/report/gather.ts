import { pMapIterable } from 'p-map';
import { sumOf } from '../../base/counts.ts';
import type { TaskContext } from '../../engine/context.ts';
import type { Task } from '../../engine/task.ts';
import { Symptoms } from '../../report/causes.ts';
import { FaultGroups, type FaultSampleGroup } from '../../report/faults.ts';
import type { MappingReport } from '../../report/report.ts';
import { addTally, asWritten, countsOf, emptyTally, type RangeTally, type Tally } from '../../report/tally.ts';
import { readCheckSummary } from '../check/checked-file.ts';
import { CLOSING } from '../closing-script.ts';
import type { Plan } from '../plan.ts';
import type { FilePart, SettleSummary } from '../settle/settle.ts';
import { readJson, WHOLE_JOB_CONCURRENCY } from '../shared/work-files.ts';

/** The sums of every chunk's winning results. */
export interface Gathered {
  readonly total: Tally;
  readonly expired: number;
  readonly files: readonly { readonly tally: Tally; readonly failData: FilePart[] }[];
  readonly mappings: readonly MappingReport[];
  readonly faults: readonly FaultSampleGroup[];
  readonly symptoms: Symptoms;
  readonly rejected: readonly FilePart[];
}

type ChunkSummary = Pick<SettleSummary, 'ranges'> & Partial<SettleSummary>;

export async function gather(
  context: TaskContext<'report'>,
  jobFiles: Plan['files'],
  bindings: Plan['bindings'],
): Promise<Gathered> {
  const { ledger, spec } = context;
  const checks = spec.checks === undefined ? [] : await ledger.tasksOf<'check'>(spec.checks);
  const expired = sumOf(checks, ({ result }) => result?.expired ?? 0);
  const total = emptyTally();
  const files = jobFiles.map(() => ({ tally: emptyTally(), failData: [] as FilePart[] }));
  const byMapping = bindings.map(({ mappings }) => mappings.map(emptyTally));
  const faults = new FaultGroups();
  const symptoms = new Symptoms();
  const rejected: FilePart[] = [];

  for await (const chunk of await chunkSummaries(context, checks)) {
    for (const range of chunk.ranges) {
      addTally(total, range.rows);
      addTally(files[range.file].tally, range.rows);
      const own = byMapping[jobFiles[range.file].binding];
      for (const [writeIndex, tally] of range.byMapping.entries()) addTally(own[writeIndex], tally);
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
    mappings: mappingReports(bindings, byMapping),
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
  const written = ({ file, rows, byMapping }: RangeTally): RangeTally => ({
    file,
    rows: asWritten(rows),
    byMapping: byMapping.map(asWritten),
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
    { concurrency: WHOLE_JOB_CONCURRENCY },
  );
}

/** One mapping of the config has a write index in each binding of its source. */
function mappingReports(bindings: Plan['bindings'], byMapping: readonly (readonly Tally[])[]): MappingReport[] {
  const merged = new Map<string, Omit<MappingReport, 'rows' | 'errors'> & { tally: Tally }>();
  bindings.forEach(({ source, mappings }, binding) => {
    mappings.forEach(({ origin, kind, name, action }, writeIndex) => {
      const key = JSON.stringify([source, origin, kind, name]);
      const entry = merged.get(key) ?? { source: source + 1, kind, name, action, tally: emptyTally() };
      merged.set(key, entry);
      addTally(entry.tally, byMapping[binding][writeIndex]);
    });
  });
  return [...merged.values()].map(({ tally, ...mapping }) => ({ ...mapping, ...countsOf(tally) }));
}
