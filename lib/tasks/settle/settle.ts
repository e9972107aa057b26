import { posix } from 'node:path';
import pMap from 'p-map';
import { BOM } from '../../formats/bytes.ts';
import { FaultGroups, type SpecimenGroup } from '../../job/faults.ts';
import type { JobFile } from '../../job/plan.ts';
import { OUTPUT } from '../../job/report.ts';
import type { RangeTally } from '../../job/tally.ts';
import type { Results } from '../../job/task.ts';
import { ByteWriter } from '../../nebula/byte-writer.ts';
import { sortable } from '../../sources/chunk.ts';
import { failFolder } from '../../sources/match.ts';
import type { ObjectStore } from '../../sources/object-store.ts';
import { readCheckSummary } from '../checked-file.ts';
import { readRanges } from '../chunk-rows.ts';
import type { TaskContext } from '../context.ts';
import { Verdicts } from '../verdicts.ts';
import { IO_CONCURRENCY, readPlan, writeJson } from '../work-files.ts';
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
  const { host, spec, store, outputKey } = context;
  const plan = await readPlan(context, spec.plan);
  const { checksums } = await readCheckSummary(store, spec.checked);
  const settlement = {
    verdicts: await Verdicts.read(context, spec),
    assumeWritten: spec.assumeWritten,
    faults: new FaultGroups(),
    rejected: new ByteWriter(),
  };
  let row = 0;
  const settled = (await readRanges(host.sources, plan, spec.chunk, checksums)).map((range) => {
    const settler = new RangeSettler(range, plan.files[range.file], settlement);
    row = settler.settle(row);
    return { tally: settler.tally, rows: settler.failData.view() };
  });

  const failData = await pMap(
    settled.filter(({ rows }) => rows.length > 0),
    async ({ tally: { file }, rows }) => {
      const { source, name } = plan.files[file];
      const header = await headerOf(host.sources, plan.files[file]);
      const key = `parts/${OUTPUT.failData}/${failFolder(source)}/${sortable(spec.index)}-${sortable(file)}/${posix.basename(name)}`;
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

/** The header's own bytes, after the file's BOM, which tells a spreadsheet how to open the fail data. */
async function headerOf(sources: ObjectStore, { key, version, headerStart, dataStart }: JobFile): Promise<Buffer> {
  const head = await sources.read(key, { start: 0, end: dataStart }, version);
  const bom = head.subarray(0, BOM.length).equals(BOM) ? BOM.length : 0;
  return Buffer.concat([head.subarray(0, bom), head.subarray(headerStart)]);
}
