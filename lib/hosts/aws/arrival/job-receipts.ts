import { sumOf } from '../../../base/counts.ts';
import type { SourceObject } from '../../../base/object-store.ts';
import type { Settings } from '../../../config/model.ts';
import type { JobState } from '../../../engine/state.ts';
import { judgeBudgets } from '../../../report/budgets.ts';
import type { Counts, FileReport, Report } from '../../../report/report.ts';
import { objectNameOf } from '../../../sources/match.ts';
import { uploadId } from './inbox.ts';
import type { JobManifest } from './job-manifest.ts';
import type { DatedUpload, Outcome } from './receipts.ts';
import { blamedNames, cutAtNamesake, cutAtPause, type Sequel } from './sequel.ts';

export interface Verdicts {
  readonly outcomes: readonly { readonly upload: DatedUpload; readonly outcome: Outcome }[];
  /** Set if a job ended before it wrote, for the fault of other files, or was only the first part of such a job. */
  readonly sequel?: Sequel;
}

/** One upload, which may be several sources' file. A marker is none's. */
interface JobUpload {
  readonly upload: DatedUpload;
  readonly objects: SourceObject[];
  readonly files: FileReport[];
}

const PASSED_OVER = "its job left it out: it holds no data, or the import's policy or settings.only does not take it";
const DRY_RUN = 'the import is a dry run, so its rows were only checked';

/** The markers and the files that a job answers for, each with what the report says of it. */
export function uploadsOf({ uploads, notLoaded, request }: JobManifest, report?: Report): JobUpload[] {
  const all = new Map<string, JobUpload>(
    uploads.map((upload) => [uploadId(upload), { upload, objects: [], files: [] }]),
  );
  for (const upload of notLoaded) all.delete(uploadId(upload));
  // The report gives versions only where a name may come twice.
  const reported = new Map<string, FileReport[]>();
  const names = new Set(request.objects.map(({ name }) => name));
  for (const file of report?.files ?? []) {
    const id = `${file.source - 1}/${file.version}/${objectNameOf(file.file, (name) => names.has(name))}`;
    if (!reported.get(id)?.push(file)) reported.set(id, [file]);
  }
  for (const object of request.objects) {
    const own: JobUpload = all.get(uploadId(object)) ?? { upload: object, objects: [], files: [] };
    all.set(uploadId(object), own);
    own.objects.push(object);
    const files = reported.get(`${object.source}/${request.isOfUploads ? object.version : undefined}/${object.name}`);
    own.files.push(...(files ?? []));
  }
  return [...all.values()];
}

/** What a job's ending means for each of its uploads. */
export function judgeUploads(manifest: JobManifest, state: JobState, report: Report | undefined): Verdicts {
  const { id: job, ending = { status: 'failed' } } = state;
  const { request, heldBack = [] } = manifest;
  const uploads = uploadsOf(manifest, report);
  const hasSucceeded = ending.status.startsWith('succeeded');
  const isRefusal = !hasSucceeded && ending.status !== 'cancelled' && !state.resumable && report?.loadBegan === false;
  const blamed = blamedNames((isRefusal && ending.message) || '', request.objects);

  if (request.isOfUploads && isRefusal) {
    const suspects = uploads
      .filter(({ files }) => files.every(({ refusal }) => refusal === undefined))
      .flatMap(({ objects: [object] }) => (blamed.has(object?.name) ? object : []));
    const isAboutData = suspects.length > 0 || report.rows.read > 0;
    const parts =
      (isAboutData && cutAtPause(request.objects, request.import.trigger.quietMs)) ||
      cutAtNamesake(request.objects, suspects);
    if (parts) return { outcomes: [], sequel: { ...parts, heldBack: [...(parts.heldBack ?? []), ...heldBack] } };
  }

  const outcomes: Verdicts['outcomes'][number][] = [];
  const spared = new Set<SourceObject>();
  const faults = uploads.map((own) => ownFault(own, blamed, isRefusal && request.import.settings));
  const hasCulprit = request.isOfUploads && isRefusal && faults.some((fault) => fault !== undefined);
  for (const [at, { upload, objects, files }] of uploads.entries()) {
    const isMarker = objects.length === 0;
    const counts = countsOf(isMarker && report ? [report] : files);
    const add = (state: Outcome['state'], reason?: string): void =>
      void outcomes.push({ upload, outcome: { state, reason, job, ...counts } });
    // The other tables of an archive or a workbook may have gone in.
    if (faults[at] !== undefined) add(counts?.rows.written && !report?.dryRun ? 'failed' : 'refused', faults[at]);
    else if (hasCulprit) for (const object of objects) spared.add(object);
    else if (!hasSucceeded)
      add(isRefusal ? 'refused' : 'failed', `its job ${ENDINGS[ending.status]}: ${ending.message}`);
    else if (report?.dryRun) add('skipped', DRY_RUN);
    else if (isMarker || files.length > 0) add(counts?.rows.rejected ? 'loaded-with-rejects' : 'loaded');
    else if (!mayWaitOn(manifest)) add('skipped', PASSED_OVER);
  }
  const objects = request.objects.filter((object) => spared.has(object));
  if (objects.length > 0) return { outcomes, sequel: { objects, heldBack } };
  return { outcomes, sequel: heldBack.length > 0 ? { objects: heldBack } : undefined };
}

const ENDINGS: Readonly<Record<string, string>> = {
  failed: 'failed',
  cancelled: 'stopped',
  'over-budget': 'passed a budget',
};

/** A roll that reads a folder picks among its files, and a later one may pick the others. */
export function mayWaitOn({ request }: JobManifest): boolean {
  return !request.isOfUploads && request.import.policy?.loader === 'roll';
}

/** Why the file would be refused in a job of its own. */
function ownFault(
  { objects, files }: JobUpload,
  blamed: ReadonlyMap<string, string>,
  budgets: Settings | false,
): string | undefined {
  if (objects.length === 0) return undefined;
  const setAside = files.find(({ refusal }) => refusal !== undefined);
  if (setAside) return setAside.file === objects[0].name ? setAside.refusal : `${setAside.file}: ${setAside.refusal}`;
  if (blamed.has(objects[0].name)) return blamed.get(objects[0].name);
  const counts = countsOf(files);
  return budgets && counts
    ? judgeBudgets({ ...counts.errors, errors: counts.rows.rejected }, budgets)?.message
    : undefined;
}

function countsOf(parts: readonly Counts[]): Counts | undefined {
  if (parts.length === 0) return undefined;
  const summed = <T extends object>(all: readonly T[]): T =>
    Object.fromEntries(
      Object.keys(all[0]).map((key) => [key, sumOf(all, (each) => Number(each[key as keyof T]))]),
    ) as T;
  return { rows: summed(parts.map(({ rows }) => rows)), errors: summed(parts.map(({ errors }) => errors)) };
}
