import pMap from 'p-map';
import { sumOf } from '../../base/counts.ts';
import type { TaskEnvironment } from '../../engine/context.ts';
import { formatBySignature, formatOf, isNamedCompressed } from '../../formats/registry.ts';
import { archiveOf, compressionOf, encodingByMark } from '../../formats/signatures.ts';
import { isRemote } from '../../sources/match.ts';
import { skippedNotes } from '../../sources/no-data.ts';
import type { InputFile, JobRequest } from '../plan.ts';
import { IO_CONCURRENCY, readJson } from '../shared/work-files.ts';
import {
  fractionColumnsOf,
  type ListedObject,
  type Listing,
  type PieceOutput,
  STAGING_STEPS,
  type Staged,
  type StageOutput,
} from './staging.ts';

/** The positions of the sources that the job itself must list. A repair reads only its own files. */
export function remoteSources({ import: { sources }, repair }: JobRequest): number[] {
  if (repair) return [];
  return sources.flatMap((source, at) => (isRemote(source) && (source.auto || source.mappings.length > 0) ? [at] : []));
}

/** Whether the config and the names already show it. The bytes may show it too. */
export function needsStaging(request: JobRequest): boolean {
  return (
    request.import.policy !== undefined ||
    remoteSources(request).length > 0 ||
    request.objects.some((object) => {
      const source = request.import.sources[object.source];
      return (
        source.encoding !== undefined ||
        (formatOf(source, object, request.repair) ?? 'csv') !== 'csv' ||
        isNamedCompressed(object.name)
      );
    })
  );
}

export function startNeedsStaging(start: Buffer): boolean {
  return (
    (compressionOf(start) ?? archiveOf(start) ?? formatBySignature(start)) !== undefined ||
    (encodingByMark(start) ?? 'utf-8') !== 'utf-8'
  );
}

export interface StagedInputs {
  readonly files: readonly InputFile[];
  /** Files that only lend their header to those. */
  readonly spareHeaders: readonly InputFile[];
  /** For each file, the size of its object before staging. */
  readonly storedSizes: readonly (number | undefined)[];
  readonly notes: readonly string[];
}

/** The files of the listed objects, each with what the staging steps made of it. */
export async function stagedInputs(
  { ledger, store }: TaskEnvironment,
  { objects, notes, spareHeaders = 0 }: Listing,
): Promise<StagedInputs> {
  const outputsOf = async <T>(step: string): Promise<T[]> =>
    pMap(await ledger.resultsOf<'stage'>(step), ({ output }) => readJson<T>(store, output), {
      concurrency: IO_CONCURRENCY,
    });
  const all = (await outputsOf<StageOutput>(STAGING_STEPS.objects)).flatMap(({ staged }) => staged);
  for (const { object, segments, refusal, ...piece } of await outputsOf<PieceOutput>(STAGING_STEPS.pieces)) {
    const { records, ...rest } = all[object] as Required<Staged>;
    const fractions = [records, piece].flatMap((each) => fractionColumnsOf(each, records.header));
    all[object] = {
      ...rest,
      refusal: rest.refusal ?? refusal,
      segments: [...rest.segments, ...segments],
      records: { ...records, fractionColumns: [...new Set(fractions)] },
    };
  }
  const files = objects.map((object, at) => filesOf(object, all[at]));
  const spare = files.splice(files.length - spareHeaders);
  return {
    files: files.flat(),
    spareHeaders: spare.flat(),
    storedSizes: files.flatMap((own, at) => own.map(() => objects[at].size)),
    notes: [
      ...notes,
      ...skippedNotes(
        all.flatMap((staged) => staged?.contents?.skipped ?? []),
        'name it with the key member or sheet',
      ),
    ],
  };
}

/** An archive has a file for each of its members, and a workbook for each sheet. Any other object is one. */
export function filesOf(object: ListedObject, whole: Staged | null | undefined): InputFile[] {
  const { source, key, size = 0, version = '', modifiedAt } = object;
  return (whole?.contents?.files ?? [{ name: object.name, staged: whole ?? undefined }]).map(({ name, staged }) => {
    const bytes = staged ? sumOf(staged.segments, ({ bytes }) => bytes) : size;
    return { source, name, key, size: bytes, version, modifiedAt, staged };
  });
}
