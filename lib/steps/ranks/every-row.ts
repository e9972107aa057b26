import pMap from 'p-map';
import { ByteWriter } from '../../base/byte-writer.ts';
import { WordList } from '../../base/word-list.ts';
import type { CompiledMapping } from '../../convert/compile.ts';
import type { TaskContext } from '../../engine/context.ts';
import type { Results } from '../../engine/task.ts';
import type { Scanner } from '../../formats/csv/scanner.ts';
import { readCheckSummary } from '../check/checked-file.ts';
import { linesIn, shardOf } from '../feeds/swap/key-lines.ts';
import { readRanges, scanRange } from '../shared/chunk-rows.ts';
import { IO_CONCURRENCY, readPlan, readSection, writeSections } from '../shared/work-files.ts';
import { saveParallelEdges } from './parallel-edges.ts';
import { EDGE_SHARDS } from './script.ts';

/** Lists a chunk's multigraph edges by shard, rejected ones too. Each is a line with its type, key, file and line. */
export async function listEdges(context: TaskContext<'listEdges'>): Promise<Results['listEdges']> {
  const { spec, store, outputKey } = context;
  const plan = await readPlan(context, spec.plan);
  const { checksums } = await readCheckSummary(store, spec.checked);
  const sections = Array.from({ length: EDGE_SHARDS }, () => new ByteWriter(256));
  const key = new ByteWriter();
  for (const range of await readRanges(context, plan, spec.chunk, { checksums })) {
    for (const scanner = scanRange(range); scanner.next(); ) {
      range.checker.select(scanner);
      for (const { mapping, applies } of range.checker.rowWrites) {
        key.length = 0;
        if (!applies || !isNumbered(mapping, scanner) || mapping.writeKey(scanner, key) !== undefined) continue;
        const section = sections[shardOf(key.view(), EDGE_SHARDS)];
        section.ascii(`${mapping.definition.element} `);
        section.copy(key.view());
        section.ascii(`\t${range.file}\t${scanner.line}\n`);
      }
    }
  }
  const lists = sections.map((section) => section.view());
  await writeSections(store, outputKey, lists);
  return { output: outputKey };
}

/** A row with too many or too few cells applies to every mapping, and yet mostly shows which edge it is. */
function isNumbered(mapping: CompiledMapping, row: Scanner): boolean {
  const { definition, keyWidth, selectorWidth } = mapping;
  if (definition.parallelEdges !== 'number' || row.cellCount < Math.max(keyWidth, selectorWidth)) return false;
  return mapping.applies(row) === true;
}

/** Numbers the rows of each listed edge in their order. The first keeps rank 0. */
export async function numberEdges(context: TaskContext<'numberEdges'>): Promise<Results['numberEdges']> {
  const { ledger, spec, store } = context;
  const lists = await ledger.resultsOf<'listEdges'>(spec.lists);
  const parallel = new WordList();
  for (let shard = spec.shards.from; shard < spec.shards.to; shard++) {
    const counts = new Map<string, number>();
    const read = ({ output }: Results['listEdges']): Promise<Buffer> => readSection(store, output, shard);
    for (const section of await pMap(lists, read, { concurrency: IO_CONCURRENCY })) {
      for (const entry of linesIn(section)) {
        const [edge, file, line] = entry.split('\t');
        const rank = counts.get(edge) ?? 0;
        counts.set(edge, rank + 1);
        if (rank > 0) for (const word of [Number(file), Number(line), rank]) parallel.push(word);
      }
    }
  }
  return { parallel: await saveParallelEdges(context, parallel) };
}
