import { posix } from 'node:path';
import pMap from 'p-map';
import { sumOf } from '../../base/counts.ts';
import { SourceChangedError } from '../../base/errors.ts';
import { visitChosenRows } from '../../convert/chunk.ts';
import type { TaskContext } from '../../engine/context.ts';
import type { Results } from '../../engine/task.ts';
import { FaultGroups, type FaultSampleGroup } from '../../report/faults.ts';
import { OUTPUT } from '../../report/report.ts';
import { Outcome, type RangeTally, rowsRead } from '../../report/tally.ts';
import { sortable } from '../../sources/chunk.ts';
import { failFolder } from '../../sources/match.ts';
import {
  badRowsKey,
  type KeptRejects,
  readRejects,
  rejectionOf,
  withHeaders,
  writeRejects,
} from '../check/bad-rows.ts';
import { type CheckSummary, readCheckSummary } from '../check/checked-file.ts';
import type { JobFile, Plan } from '../plan.ts';
import { readReasons } from '../repeats/match.ts';
import { Verdicts } from '../resolve/verdicts.ts';
import { chunkInput } from '../shared/chunk-rows.ts';
import { RejectedRows } from '../shared/rejected-rows.ts';
import { IO_CONCURRENCY, readPlan, writeJson } from '../shared/work-files.ts';
import { failDataName, failDataOf } from './fail-data.ts';
import { RangeCounter } from './range-counter.ts';
import { type Listing, listRejects } from './reject-lister.ts';
import { RejectedLines } from './rejected-lines.ts';
import { RejectedVertices } from './rejected-vertices.ts';

/** A piece of a result file that can stand alone. Joined to others, it loses the first `headerBytes`. */
export interface FilePart {
  readonly key: string;
  readonly bytes: number;
  readonly headerBytes?: number;
}

export interface SettleSummary {
  readonly ranges: readonly RangeTally[];
  readonly faults: readonly FaultSampleGroup[];
  readonly rejected: FilePart;
  readonly failData: readonly (FilePart & { readonly file: number })[];
}

type Context = TaskContext<'settle'>;

/** Works out the outcome of each row of a chunk that has exceptions, and writes its part of the error files. */
export async function settle(context: Context): Promise<Results['settle']> {
  const { spec, store } = context;
  const plan = await readPlan(context, spec.plan);
  const summary = await readCheckSummary(store, spec.checked);
  const chunk = new ChunkSettler(context, plan, summary, await Verdicts.read(context, spec));
  const hasKept = summary.keptBadRows && summary.ranges.some(({ rows }) => rows[Outcome.rejected] > 0);
  const bad = hasKept
    ? await readRejects(store, badRowsKey(spec.checked), spec.chunk)
    : summary.ranges.map(() => ({ header: Buffer.alloc(0), rows: new RejectedRows() }));
  try {
    return await chunk.settle(bad);
  } catch (error) {
    // The task fails even so, as nobody can say now what became of the good rows. The check's counts stand.
    if (error instanceof SourceChangedError)
      await chunk.list(summary.ranges, bad).then(context.reached, () => undefined);
    throw error;
  }
}

class ChunkSettler {
  readonly #context: Context;
  readonly #plan: Plan;
  readonly #summary: CheckSummary;
  readonly #verdicts: Verdicts;
  readonly #input: ReturnType<typeof chunkInput>;
  /** The file of each range, and its first row. One more row number ends the last. */
  readonly #files: readonly JobFile[];
  readonly #firstRows = [0];

  constructor(context: Context, plan: Plan, summary: CheckSummary, verdicts: Verdicts) {
    this.#context = context;
    this.#plan = plan;
    this.#summary = summary;
    this.#verdicts = verdicts;
    this.#input = chunkInput(context, plan, context.spec.chunk, summary.checksums);
    this.#files = summary.ranges.map(({ file }) => plan.files[file]);
    for (const [at, { rows }] of summary.ranges.entries()) this.#firstRows.push(this.#firstRows[at] + rowsRead(rows));
  }

  /** `bad` has the rows that the check rejected. The chunk is read only if some verdict does not say all. */
  async settle(bad: readonly KeptRejects[]): Promise<Results['settle']> {
    const { spec, store, outputKey } = this.#context;
    const reasons = await readReasons(this.#context, spec.evidence, spec.index);
    const settlement = { verdicts: this.#verdicts, reasons, assumeWritten: spec.assumeWritten };
    const { ranges } = this.#input;
    const counters = this.#summary.ranges.map((tally, at) => new RangeCounter(tally, ranges[at].checker, settlement));
    const unread: number[] = [];
    for (const [at, counter] of counters.entries())
      counter.countByVerdicts(this.#firstRows[at], this.#firstRows[at + 1], unread);
    if (unread.length > 0)
      await visitChosenRows(this.#input, unread, (scanner, row, at) => counters[at].countByCells(scanner, row));
    const tallies = counters.map(({ tally }) => tally);
    const found = this.#summary.keptBadRows ? bad.map(({ rows }) => rows) : await this.#findBadRows();
    const all = found.map((rows, at) => rows.mergedWith(counters[at].rejected));

    const isAsChecked = all.every(({ count }, at) => count === bad[at].rows.count);
    const key = isAsChecked ? badRowsKey(spec.checked) : `${outputKey}.rejects`;
    const rejects = isAsChecked ? bad : await withHeaders(this.#context, this.#files, all);
    if (!isAsChecked) await writeRejects(store, key, rejects);
    const [rows, bytes] = [sumOf(all, ({ count }) => count), sumOf(all, (each) => each.bytes.length)];
    return { ...(await this.list(tallies, rejects)), rejects: { key, rows, bytes } };
  }

  /** Writes the chunk's counts, and its parts of rejected.jsonl and of the fail data. */
  async list(ranges: readonly RangeTally[], rejects: readonly KeptRejects[]): Promise<Results['settle']> {
    const { spec, store, outputKey } = this.#context;
    const vertices = spec.hasOrphans ? new RejectedVertices(this.#plan.buckets) : undefined;
    const listing: Listing = { faults: new FaultGroups(), lines: new RejectedLines(), vertices };
    const texts: { at: number; text: Buffer }[] = [];
    for (const [at, { line, checker }] of this.#input.ranges.entries()) {
      if (rejects[at].rows.count === 0) continue;
      const file = this.#files[at];
      const firstRow = line === file.dataLine ? this.#firstRows[at] : undefined;
      const range = { file, fileIndex: ranges[at].file, checker, verdicts: this.#verdicts, firstRow };
      texts.push({ at, text: await listRejects(store, range, rejects[at].rows, listing) });
    }
    const failData = await pMap(
      texts,
      ({ at, text }) => this.#writeFailData(ranges[at].file, rejects[at].header, text),
      {
        concurrency: IO_CONCURRENCY,
      },
    );
    const { blocks } = listing.lines;
    const bytes = sumOf(blocks, ({ length }) => length);
    const rejected = { key: `parts/rejected/${sortable(spec.index)}.jsonl`, bytes };
    if (bytes > 0) await store.write(rejected.key, blocks);

    const summary: SettleSummary = { ranges, faults: listing.faults.mostFrequentFirst(), rejected, failData };
    await writeJson(store, outputKey, summary);
    return { output: outputKey, rejectedVertices: await vertices?.write(store, `${outputKey}.vertices`) };
  }

  async #writeFailData(file: number, head: Buffer, text: Buffer): Promise<SettleSummary['failData'][number]> {
    const { spec, store } = this.#context;
    const own = this.#plan.files[file];
    const [header, rows] = await failDataOf(own, head, text);
    const key = `parts/${OUTPUT.failData}/${failFolder(own.source)}/${sortable(spec.index)}-${sortable(file)}/${posix.basename(failDataName(own))}`;
    await store.write(key, [header, rows]);
    return { file, key, bytes: header.length + rows.length, headerBytes: header.length };
  }

  /** For a job that an earlier release checked, which kept only their numbers. */
  async #findBadRows(): Promise<RejectedRows[]> {
    const found = this.#files.map(() => new RejectedRows());
    const rows = [...Array(this.#verdicts.rowLimit).keys()].filter((row) => this.#verdicts.isBad(row));
    await visitChosenRows(this.#input, rows, (scanner, row, at) => {
      const { checker } = this.#input.ranges[at];
      const fault = checker.check(scanner);
      if (fault === undefined) throw new Error(`line ${scanner.line} failed its check and now passes`);
      found[at].add(scanner, row, rejectionOf(fault, scanner, checker, this.#files[at]));
    });
    return found;
  }
}
