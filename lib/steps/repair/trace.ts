import { isDeepStrictEqual } from 'node:util';
import { crc32 } from 'node:zlib';
import type { SourceObject } from '../../base/object-store.ts';
import { GENERATED } from '../../config/model.ts';
import type { TaskEnvironment } from '../../engine/context.ts';
import { type Dialect, Scanner } from '../../formats/csv/scanner.ts';
import type { MappedTable } from '../../mapping/mapped-table.ts';
import { uniteEvidence } from '../../mapping/reading/evidence.ts';
import { rewriteValues, valuesOf } from '../../mapping/visitor.ts';
import { readCheckSummary } from '../check/checked-file.ts';
import type { CheckedChunk } from '../check/contract.ts';
import type { JobFile, JobRequest, Plan } from '../plan.ts';
import { failDataKeys } from '../report/join.ts';
import { readRanges } from '../shared/chunk-rows.ts';
import { readInput } from '../shared/input-bytes.ts';
import { readJson, writeJson } from '../shared/work-files.ts';
import { formerColumns, inheritedEvidence } from './former-file.ts';
import { type History, type PastJob, type RejectedFile, readHistory } from './history.ts';
import { matchRows } from './match-rows.ts';
import { anywhereFrom, eitherOrigin, type Origin, UNKNOWN_ORIGIN } from './origin.ts';
import { openRejects, type PastRejects } from './past-rejects.ts';
import { placeOf } from './place.ts';
import { cellsOf } from './sound-cells.ts';

/** Rows are matched in one task's memory. Those of larger fail data have no known origin. */
export const MAX_TRACED_BYTES = 16 * 1024 * 1024;

/** By line. */
type FileOrigins = Readonly<Record<number, Origin>>;

type UnboundFile = Omit<JobFile, 'binding'>;
type Traced = Pick<JobFile, 'origins' | 'isForced' | 'evidence'> & { readonly table: MappedTable };

/** The jobs that may have left a file of fail data, each with what it kept of it. */
interface Sources {
  readonly suspects: { job: number; rejected?: RejectedFile }[];
  readonly isInferred: boolean;
}

/** What the history needs of a row of a repair. */
export interface FixedRow {
  readonly origin: Origin;
  /** Tells the same row when it is loaded again. */
  readonly digest: number;
  readonly isForced: boolean;
}

/** Finds where the rows of a repair's files were rejected. */
export class Tracer {
  readonly #place: TaskEnvironment;
  readonly #request: JobRequest;
  /** Staging drops what the host said of each. */
  readonly #objects: ReadonlyMap<string, SourceObject>;
  readonly #rejections = new Map<number, Promise<PastRejects | undefined>>();
  #history: Promise<History | undefined> | undefined;

  constructor(place: TaskEnvironment, request: JobRequest) {
    this.#place = place;
    this.#request = request;
    this.#objects = new Map(request.objects.map((object) => [object.key, object]));
  }

  /** Stores the origins of a file's rows. The table that it returns gives them the ids of their original lines. */
  async trace(input: UnboundFile, position: number, table: MappedTable): Promise<Traced> {
    const { failedIn, isForced } = this.#objects.get(input.key) ?? {};
    const file = { ...input, failedIn };
    const sources = await this.#sourcesOf(file);
    const byLine = file.size > MAX_TRACED_BYTES ? undefined : await this.#originsOf(file, table, sources);
    const origins = byLine && `${this.#place.outputKey}-origins-${position}`;
    if (origins) await writeJson(this.#place.store, origins, byLine);
    const inherited = inheritedEvidence(
      sources.suspects.map(({ rejected }) => rejected),
      table.header,
    );
    return {
      origins,
      isForced,
      evidence: uniteEvidence([input.evidence, inherited]),
      table: withFirstLines(table, byLine ?? {}),
    };
  }

  async #sourcesOf(file: UnboundFile): Promise<Sources> {
    const { jobs, isInferred } = await this.#suspects(file);
    const [path] = failDataKeys([file]);
    const suspects: Sources['suspects'] = [];
    for (const job of jobs) {
      const all = await this.#rejectsOf(job);
      const rejected = await all?.(path);
      if (all === undefined || rejected !== undefined) suspects.push({ job: placeOf(job).from, rejected });
    }
    return { suspects, isInferred };
  }

  async #originsOf(
    file: UnboundFile,
    { dialect, header }: MappedTable,
    { suspects, isInferred }: Sources,
  ): Promise<FileOrigins | undefined> {
    if (suspects.length === 0) return undefined;
    const bytes = await readInput(this.#place, file, { start: file.dataStart, end: file.size });
    const rows = Array.from(rowsIn(bytes, dialect, file.dataLine), (row) => ({ line: row.line, cells: cellsOf(row) }));
    const matches = suspects.map(({ job, rejected }) => {
      if (rejected === undefined) return rows.map(() => anywhereFrom(job));
      const arrange = arrangerOf(header, rejected.header);
      return matchRows(
        rows.map(({ cells }) => arrange(cells)),
        rejected,
      );
    });
    return Object.fromEntries(
      rows.map(({ line }, at) => {
        if (matches.every((origins) => origins[at] === undefined)) return [line, UNKNOWN_ORIGIN];
        const origin = eitherOrigin(matches.map((origins, each) => origins[at] ?? anywhereFrom(suspects[each].job)));
        return [line, { ...origin, isInferred: origin.isInferred || isInferred }];
      }),
    );
  }

  /** The job that the file's folder names or, failing that, all that left fail data, if the history has them all. */
  async #suspects(file: UnboundFile): Promise<{ jobs: readonly PastJob[]; isInferred: boolean }> {
    this.#history ??= readHistory(this.#place.host.ledger, this.#request.import.space);
    const { jobs = [], lacksRejects = true } = (await this.#history) ?? {};
    const { failedIn } = file;
    const folders = file.key.split('/');
    const named = jobs.findLast(({ id }) => (failedIn === undefined ? folders.includes(id) : id === failedIn));
    if (named !== undefined) return { jobs: named.hasRejects ? [named] : [], isInferred: false };
    const canInfer = failedIn === undefined && !lacksRejects;
    return { jobs: canInfer ? jobs.filter(({ hasRejects }) => hasRejects) : [], isInferred: true };
  }

  #rejectsOf(job: PastJob): Promise<PastRejects | undefined> {
    const rejects =
      this.#rejections.get(job.number) ?? openRejects(this.#place.host.memory, this.#request.import.space, job);
    this.#rejections.set(job.number, rejects);
    return rejects;
  }
}

/** A row whose first line is unknown hashes its cells too, as two repairs can have different rows on one line. */
function withFirstLines(table: MappedTable, origins: FileOrigins): MappedTable {
  const { mappings } = table;
  const byLine = new Set(
    mappings.flatMap(valuesOf).filter(({ generated }) => isDeepStrictEqual(generated, GENERATED.line)),
  );
  if (byLine.size === 0) return table;
  const seeds = Object.fromEntries(Object.entries(origins).map(([line, { firstLine }]) => [line, firstLine]));
  const traced = { generated: [...GENERATED.line, ...GENERATED.row], seeds };
  return {
    ...table,
    mappings: mappings.map((each) =>
      rewriteValues(each, { value: (value) => (byLine.has(value) ? { ...value, ...traced } : value) }),
    ),
  };
}

/** Puts a row's cells in the columns that they had when it was rejected. */
function arrangerOf(header: readonly string[] = [], former: readonly string[] = []): (cells: string[]) => string[] {
  if (header.length === 0 || former.length === 0 || isDeepStrictEqual(header, former)) return (cells) => cells;
  const columns = formerColumns(header, former);
  return (cells) => columns.map((column) => cells[column] ?? '');
}

function* rowsIn(bytes: Buffer, dialect: Dialect, line: number): Generator<Scanner> {
  for (const scanner = new Scanner(dialect).reset(Buffer.from(bytes), line); scanner.next(); ) yield scanner;
}

/** Visits each row of a chunk in turn, with its file's number in the job. */
async function visitRows(
  place: TaskEnvironment,
  plan: Plan,
  { chunk, checked }: Pick<CheckedChunk, 'chunk' | 'checked'>,
  visit: (scanned: Scanner, file: number) => void,
): Promise<void> {
  const { checksums } = await readCheckSummary(place.store, checked);
  for (const { bytes, checker, line, file } of await readRanges(place, plan, chunk, { checksums })) {
    for (const scanned of rowsIn(bytes, checker.binding.dialect, line)) visit(scanned, file);
  }
}

/** The rows of one of a repair's chunks, in order. */
export async function readFixedRows(
  place: TaskEnvironment,
  plan: Plan,
  ref: Pick<CheckedChunk, 'chunk' | 'checked'>,
): Promise<FixedRow[]> {
  const origins = new Map<number, FileOrigins>();
  for (let file = ref.chunk.firstFile; file <= ref.chunk.lastFile; file++) {
    const key = plan.files[file].origins;
    if (key !== undefined) origins.set(file, await readJson<FileOrigins>(place.store, key));
  }
  const rows: FixedRow[] = [];
  await visitRows(place, plan, ref, (scanner, file) => {
    const { source, isForced = false } = plan.files[file];
    rows.push({
      origin: origins.get(file)?.[scanner.line] ?? UNKNOWN_ORIGIN,
      digest: crc32(JSON.stringify([source, scanner.texts()])),
      isForced: isForced || plan.import.settings.forceRepair === true,
    });
  });
  return rows;
}
