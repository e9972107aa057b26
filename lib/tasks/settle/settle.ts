import { posix } from 'node:path';
import pMap from 'p-map';
import { FaultGroups, type SpecimenGroup } from '../../job/faults.ts';
import { OUTPUT } from '../../job/report.ts';
import type { RangeTally } from '../../job/tally.ts';
import type { Results } from '../../job/task.ts';
import { withKernel } from '../../kernel/kernel.ts';
import { ByteWriter } from '../../nebula/byte-writer.ts';
import { sortable } from '../../sources/chunk.ts';
import { failFolder } from '../../sources/match.ts';
import { readCheckSummary } from '../checked-file.ts';
import { readRanges } from '../chunk-rows.ts';
import type { TaskContext } from '../context.ts';
import { Converter } from '../converter.ts';
import { Verdicts } from '../verdicts.ts';
import { IO_CONCURRENCY, readPlan, writeJson } from '../work-files.ts';
import { failDataName, failDataOf } from './fail-data.ts';
import { RangeSettler } from './range-settler.ts';

/** A piece of a result file that can stand alone. Joined to others, it loses the first `headerBytes`. */
export interface Part {
  readonly key: string;
  readonly bytes: number;
  readonly headerBytes?: number;
}

export interface SettleSummary {
  readonly ranges: readonly RangeTally[];
  readonly faults: readonly SpecimenGroup[];
  readonly rejected: Part;
  readonly failData: readonly (Part & { readonly file: number })[];
}

/** Works out the outcome of each row of a chunk that has exceptions, and writes its part of the error files. */
export async function settle(context: TaskContext<'settle'>): Promise<Results['settle']> {
  const { spec, store, outputKey } = context;
  const plan = await readPlan(context, spec.plan);
  const { checksums } = await readCheckSummary(store, spec.checked);
  const settlement = {
    verdicts: await Verdicts.read(context, spec),
    assumeWritten: spec.assumeWritten,
    faults: new FaultGroups(),
    rejected: new ByteWriter(),
    store,
  };
  const settled: { tally: RangeTally; rows: Buffer }[] = [];
  await withKernel(async (kernel) => {
    const ranges = await readRanges(context, plan, spec.chunk, { checksums, kernel });
    const copies = ranges.map(({ size }) => kernel.allocate(size));
    const nextException = (row: number): number => (spec.assumeWritten ? settlement.verdicts.nextException(row) : row);
    const converter = new Converter(kernel, plan, ranges, { nextException, laneOf: () => 0, take: () => undefined });
    for (const [at, range] of ranges.entries()) {
      kernel.bytes.copyWithin(copies[at], range.address, range.address + range.size);
      const bytes = kernel.view(copies[at], copies[at] + range.size);
      const settler = new RangeSettler({ ...range, bytes }, plan.files[range.file], settlement);
      await settler.settle(converter);
      settled.push({ tally: settler.tally, rows: settler.failData.view() });
    }
  });

  const failData = await pMap(
    settled.filter(({ rows }) => rows.length > 0),
    async ({ tally: { file }, rows: text }) => {
      const own = plan.files[file];
      const [header, rows] = await failDataOf(context, own, text);
      const key = `parts/${OUTPUT.failData}/${failFolder(own.source)}/${sortable(spec.index)}-${sortable(file)}/${posix.basename(failDataName(own))}`;
      await store.write(key, [header, rows]);
      return { file, key, bytes: header.length + rows.length, headerBytes: header.length };
    },
    { concurrency: IO_CONCURRENCY },
  );
  const rejected = { key: `parts/rejected/${sortable(spec.index)}.jsonl`, bytes: settlement.rejected.length };
  if (rejected.bytes > 0) await store.write(rejected.key, [settlement.rejected.view()]);

  const faults = settlement.faults.mostFrequentFirst();
  const summary: SettleSummary = { ranges: settled.map(({ tally }) => tally), faults, rejected, failData };
  await writeJson(store, outputKey, summary);
  return { output: outputKey };
}
