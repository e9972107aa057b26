import { posix } from 'node:path';
import pMap from 'p-map';
import { FaultGroups, type SpecimenGroup } from '../../job/faults.ts';
import { OUTPUT } from '../../job/report.ts';
import type { RangeTally } from '../../job/tally.ts';
import type { Results } from '../../job/task.ts';
import { ByteWriter } from '../../nebula/byte-writer.ts';
import { sortable } from '../../sources/chunk.ts';
import { failFolder } from '../../sources/match.ts';
import { readCheckSummary } from '../checked-file.ts';
import { readRanges } from '../chunk-rows.ts';
import type { TaskContext } from '../context.ts';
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
  let row = 0;
  const settled: { tally: RangeTally; rows: Buffer }[] = [];
  for (const range of await readRanges(context, plan, spec.chunk, { checksums })) {
    const settler = new RangeSettler(range, plan.files[range.file], settlement);
    row = await settler.settle(row);
    settled.push({ tally: settler.tally, rows: settler.failData.view() });
  }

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
