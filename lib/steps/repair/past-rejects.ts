import pMap from 'p-map';
import { sumOf } from '../../base/counts.ts';
import type { ObjectStore } from '../../base/object-store.ts';
import type { TaskContext } from '../../engine/context.ts';
import type { Dialect } from '../../formats/csv/scanner.ts';
import { uniteEvidence } from '../../mapping/reading/evidence.ts';
import { readRejects } from '../check/bad-rows.ts';
import type { CheckedChunk } from '../check/contract.ts';
import { CLOSING } from '../closing-script.ts';
import type { Plan } from '../plan.ts';
import { failDataKeys } from '../report/join.ts';
import { gatherEvidence } from '../revise/gather-evidence.ts';
import { RejectedRows } from '../shared/rejected-rows.ts';
import { IO_CONCURRENCY, jsonBytes, readJson, readSection, readSections, writeSections } from '../shared/work-files.ts';
import { readKeptFixedRows } from './chunk-keys.ts';
import { historyKey, type PastJob, type PastRejection, type PastRejections, type RejectedFile } from './history.ts';
import { originIn, placeOf } from './place.ts';
import { cellsOf, keyColumnsOf } from './sound-cells.ts';

// The history keeps a job's rejected rows as their bytes, and only a repair parts them into cells. The file has an
// index, and then the sections of `RejectedRows`, file by file and chunk by chunk.

/** A repair holds a file's rows in memory, each with its cells and its origin. */
const MAX_KEPT_BYTES = 64 * 1024 * 1024;
const BYTES_BESIDE_A_ROW = 100;

interface KeptFile extends Omit<RejectedFile, 'rows'> {
  readonly name: string;
  readonly dialect: Dialect;
  readonly firstSection: number;
  readonly chunks: readonly number[];
}

interface Index {
  readonly isRepair: boolean;
  /** By the path of their fail data. */
  readonly files: Readonly<Record<string, KeptFile>>;
}

/** Gives what a job rejected of a file, by the path of its fail data. */
export type PastRejects = (path: string) => Promise<RejectedFile | undefined>;

/** Copies the rows that the job's settling gathered to the host's memory, unless some are missing or they are too many. */
export async function keepRejects(
  context: TaskContext<'history'>,
  { files, bindings }: Plan,
  chunks: readonly CheckedChunk[],
  key: string,
): Promise<Pick<PastJob, 'hasRejects' | 'keptRejects'>> {
  const settles = await context.ledger.tasksOf<'settle'>(CLOSING.settle);
  const known = settles.flatMap(({ spec, result }) => (result?.rejects ? { ...result.rejects, spec } : []));
  const size = sumOf(known, ({ rows, bytes }) => bytes + rows * BYTES_BESIDE_A_ROW);
  if (known.length < settles.length || size > MAX_KEPT_BYTES) return { hasRejects: true, keptRejects: 'none' };

  const holders = known.filter(({ rows }) => rows > 0);
  const read = await pMap(holders, (holder) => readRejects(context.store, holder.key, holder.spec.chunk), {
    concurrency: IO_CONCURRENCY,
  });
  const evidence = await gatherEvidence(context, holders.length > 0 ? chunks : []);
  const paths = failDataKeys(files);
  const kept: Record<string, KeptFile & { chunks: number[] }> = {};
  const sections: Buffer[] = [];
  for (const [at, { spec }] of holders.entries()) {
    for (const [range, { rows }] of read[at].entries()) {
      if (rows.count === 0) continue;
      const file = spec.chunk.firstFile + range;
      const binding = bindings[files[file].binding];
      kept[paths[file]] ??= {
        name: files[file].name,
        header: binding.header,
        dialect: binding.dialect,
        keyColumns: keyColumnsOf(binding),
        evidence: uniteEvidence([files[file].evidence, evidence[file]]),
        firstSection: 1 + sections.length,
        chunks: [],
      };
      kept[paths[file]].chunks.push(spec.index);
      sections.push(...rows.toSections());
    }
  }
  const index: Index = { isRepair: context.state().options.repair === true, files: kept };
  await writeSections(context.host.memory, key, [jsonBytes(index), ...sections]);
  return { hasRejects: holders.length > 0, keptRejects: 'rows' };
}

/** Undefined if the job kept none, so that any row may be one of its. */
export async function openRejects(memory: ObjectStore, space: string, job: PastJob): Promise<PastRejects | undefined> {
  if (job.keptChunks === undefined || job.keptRejects === 'none') return undefined;
  const key = historyKey(space, job.number, 'rejected');
  if (job.keptRejects === undefined) {
    const all = await readJson<PastRejections | null>(memory, key);
    return all === null ? undefined : async (path) => (Object.hasOwn(all, path) ? all[path] : undefined);
  }
  const { isRepair, files }: Index = JSON.parse((await readSection(memory, key, 0)).toString());
  return async (path) => {
    if (!Object.hasOwn(files, path)) return undefined;
    const { name, dialect, firstSection, chunks, ...file } = files[path];
    const sections = await readSections(
      memory,
      key,
      firstSection,
      firstSection + chunks.length * RejectedRows.SECTIONS,
    );
    const past: PastRejection[] = [];
    for (const chunk of chunks) {
      const rows = RejectedRows.fromSections(sections.splice(0, RejectedRows.SECTIONS));
      const fixedRows = isRepair ? await readKeptFixedRows(memory, historyKey(space, job.number, chunk)) : undefined;
      const cellsAt = rows.reader(dialect);
      for (let at = 0; at < rows.count; at++) {
        const { code, faulty, width, isBroken } = rows.rejections[rows.rejectionAt(at)];
        const row = rows.rowAt(at);
        const firstLine = `${name}:${rows.lineAt(at)}`;
        const origin = fixedRows?.[row].origin ?? { ...originIn(placeOf(job), chunk, row), firstLine };
        const cells = isBroken && code === 'unreadable-record' ? [''] : cellsOf(cellsAt(at));
        past.push({ cells, faulty, width, isBroken, origin });
      }
    }
    return { ...file, rows: past };
  };
}
