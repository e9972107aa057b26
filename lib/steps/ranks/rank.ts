import { formatCount, sumOf } from '../../base/counts.ts';
import { wordsOf } from '../../base/word-list.ts';
import type { TaskContext } from '../../engine/context.ts';
import type { Results } from '../../engine/task.ts';
import { withLineRanks } from '../../mapping/ranks.ts';
import { rewriteValues } from '../../mapping/visitor.ts';
import type { JobFile, JobInputs, JobTable } from '../plan.ts';
import { readJson, writeJson } from '../shared/work-files.ts';
import { RANK_WORDS } from './parallel-edges.ts';

/** Every task holds the plan, and so these ranks, in memory. */
const MAX_NUMBERED_EDGES = 1_000_000;

/** Gives the job's inputs the ranks that keep a multigraph's parallel edges apart. */
export async function rank({ ledger, spec, store, outputKey }: TaskContext<'rank'>): Promise<Results['rank']> {
  const inputs = await readJson<JobInputs>(store, spec.jobInputs);
  const found = (await ledger.resultsOf<'match' | 'numberEdges'>(spec.matched)).flatMap(
    ({ parallel }) => parallel ?? [],
  );
  const count = sumOf(found, (each) => each.count);
  const isNumbered = count <= MAX_NUMBERED_EDGES;
  const byFile = new Map<number, [line: number, rank: number][]>();
  for (const { output } of found) {
    const words = wordsOf(await store.read(output));
    for (let at = 0; at < words.length; at += RANK_WORDS) {
      const own = byFile.get(words[at]) ?? [];
      byFile.set(words[at], own);
      if (isNumbered) own.push([words[at + 1] >>> 0, words[at + 2]]);
    }
  }

  const tables = [...inputs.tables];
  const files = inputs.files.map((file, at): JobFile => {
    const own = byFile.get(at)?.sort(([a], [b]) => a - b);
    if (own === undefined) return file;
    const table = inputs.tables[file.binding];
    const ranks = { lines: own.map(([line]) => line), ranks: own.map(([, rank]) => rank) };
    const binding = tables.push(isNumbered ? { ...table, ranks } : rankedByLine(table, file)) - 1;
    const note = isNumbered
      ? `Its parallel edges are ranked from 0, which gives ${formatCount(own.length)} of its rows a higher rank.`
      : `Each of its edges is ranked by a hash of its file and line, as the job has over ${formatCount(MAX_NUMBERED_EDGES)} parallel edges.`;
    return { ...file, binding, notes: [...(file.notes ?? []), note] };
  });
  await writeJson(store, outputKey, { ...inputs, files, tables } satisfies JobInputs);
  return { output: outputKey };
}

function rankedByLine(table: JobTable, { name }: JobFile): JobTable {
  const mappings = table.mappings.map((mapping) =>
    rewriteValues(withLineRanks(mapping), { variables: { file: name } }),
  );
  return { ...table, mappings };
}
