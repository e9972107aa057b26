import { isUtf8 } from 'node:buffer';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { wholeLines } from '../../../base/bytes.ts';
import { ConfigError } from '../../../base/errors.ts';
import type { SourceObject } from '../../../base/object-store.ts';
import { MIB } from '../../../base/units.ts';
import type { Import } from '../../../config/model.ts';
import { configForPaths } from '../../../config-file/load.ts';
import type { Host } from '../../../engine/host.ts';
import { recoderFor } from '../../../formats/registry.ts';
import { FileStore } from '../../../hosts/local/file-store.ts';
import { listSourceFiles } from '../../../hosts/local/list-files.ts';
import { localLimits } from '../../../hosts/local/run-job.ts';
import { saveStandardInput } from '../../../hosts/local/standard-input.ts';
import { skippedNotes } from '../../../sources/no-data.ts';
import type { InputFile, JobRequest } from '../../../steps/plan.ts';
import { findHeaderFiles, type HeaderFile, headerFilesOf, isNamedHeader } from '../../../steps/prepare/header-files.ts';
import { readInput } from '../../../steps/shared/input-bytes.ts';
import { filesOf } from '../../../steps/stage/inputs.ts';
import { objectOpener } from '../../../steps/stage/object-bytes.ts';
import { ObjectStager, type StagingPlace } from '../../../steps/stage/stage-object.ts';
import { sourceAsStaged } from '../../../steps/stage/staging.ts';
import { type FileAt, type FileSample, sampleOf, sampleUnder } from './sample.ts';

export interface Samples {
  readonly samples: readonly FileSample[];
  /** Each file that could not be read, and why. */
  readonly omissions: readonly string[];
}

const MOST_ROWS = 100_000;
const FEWEST_ROWS = 20;
const MOST_BYTES = 16 * MIB;
/** All the samples together keep about so many cells, at eight bytes each. */
const CELLS = 8_000_000;
const USUAL_WIDTH = 4;
const BYTES_PER_CELL = 64;
const ENCODING_ADVICE = 'run init again with --encoding and a name such as windows-1252 or GBK';

export interface SampleOptions {
  /** That of the files that are not UTF-8. */
  readonly encoding?: string;
  warn(text: string): void;
}

/** Reads the start of each data file, whatever its format, as a job would. */
export async function sampleFiles(paths: readonly string[], options: SampleOptions): Promise<Samples> {
  const { import: listed, folder } = configForPaths({ paths, space: 'any' });
  if (listed.sources.some(({ remote }) => remote))
    throw new ConfigError(['init reads local files only; download one to start from']);
  const scratch = mkdtempSync(join(tmpdir(), 'graphdrop-init-'));
  try {
    const notes: string[] = [];
    const piped = await saveStandardInput(listed, { file: join(scratch, 'stdin'), sourceFolder: folder });
    const objects = [...listSourceFiles(listed, folder, notes), ...piped];
    notes.forEach(options.warn);
    const cells = CELLS / objects.length;
    const limit = Math.ceil(Math.min(MOST_ROWS, Math.max(FEWEST_ROWS, cells / USUAL_WIDTH)));
    const sources = listed.sources.map((source) => ({ ...source, limit }));
    // Staging keeps what inference needs only for a job that creates its schema.
    const config = { ...listed, sources, settings: { ...listed.settings, createSchema: true } };
    const samples: FileSample[] = [];
    const omissions: string[] = [];
    const omit = (name: string) => (error: Error) => void omissions.push(`${name}: ${error.message}`);
    const headers: HeaderFile[] = [];
    for (const object of headersFirst(objects)) {
      const place = placeIn(folder, join(scratch, 'staged'));
      const files = (await stagedFiles(place, config, object, options).catch(omit(object.name))) ?? [];
      headers.push(...(await findHeaderFiles(place, files, sources)));
      for (const file of files) {
        const source = sourceAsStaged(sources[file.source], file);
        const [header] = file.staged?.records ? [] : headerFilesOf(file.name, headers);
        const sample = header
          ? sampleUnder(header.name, { place, file, source })
          : await sampleFile({ place, file, source }, cells / files.length, options).catch(omit(file.name));
        if (sample) samples.push(sample);
      }
      rmSync(join(scratch, 'staged'), { recursive: true, force: true });
    }
    return { samples, omissions };
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

/** The files that a source's path would read, less those of no bytes. */
export function filesAt(path: string): string[] {
  const { import: listed, folder } = configForPaths({ paths: [path], space: 'any' });
  const sources = listed.sources.map((source) => ({ ...source, skipNoData: undefined }));
  return listSourceFiles({ ...listed, sources }, folder).flatMap(({ name, size }) => (size > 0 ? name : []));
}

/** Each object once. Those that may be the header of others come before them. */
function headersFirst(objects: readonly SourceObject[]): SourceObject[] {
  const distinct = [...new Map(objects.map((each) => [each.name, each])).values()];
  return distinct.sort((a, b) => Number(isNamedHeader(b.name)) - Number(isNamedHeader(a.name)));
}

function placeIn(folder: string, scratch: string): StagingPlace {
  const host = { sources: new FileStore(folder), limits: localLimits(1) } as Partial<Host> as Host;
  const place: Partial<StagingPlace> = {
    host,
    store: new FileStore(scratch),
    outputKey: 'staged',
    shouldStop: () => false,
    // One more shows that the sample is not the whole file.
    sampleBytes: MOST_BYTES + 1,
  };
  return place as StagingPlace;
}

async function stagedFiles(
  place: StagingPlace,
  config: Import,
  object: SourceObject,
  { warn }: SampleOptions,
): Promise<InputFile[]> {
  const request: JobRequest = { id: 'init', import: config, objects: [object], repair: false, warnings: [] };
  const bytes = await objectOpener(place.host, config.sources)(object);
  const stager = new ObjectStager(place, request, object, 0);
  const staged = await stager.stage(bytes);
  skippedNotes(staged?.contents?.skipped ?? [], 'name it with the key member or sheet').forEach(warn);
  return filesOf(object, staged);
}

async function sampleFile(given: FileAt, cells: number, { encoding, warn }: SampleOptions): Promise<FileSample> {
  const { place, file, source } = given;
  if (file.staged?.refusal) throw new Error(file.staged.refusal);
  const most = Math.min(MOST_BYTES, Math.max(source.csv.maxRecordBytes, Math.ceil(cells) * BYTES_PER_CELL));
  const start = await readInput(place, file, { start: 0, end: Math.min(most, file.size) });
  const isWhole = start.length === file.size;
  const bytes = isWhole ? start : wholeLines(start);
  const budget = { cells, fewestRows: FEWEST_ROWS };
  if (isUtf8(bytes)) return sampleOf({ ...given, bytes, isWhole }, budget);
  if (encoding === undefined) {
    const sample = await sampleOf({ ...given, bytes, isWhole }, budget);
    if (sample.header?.some((name) => name.includes('\ufffd')))
      throw new Error(`its header is not UTF-8; ${ENCODING_ADVICE}`);
    const note = `some rows are not UTF-8, and are rejected unless its source has the key encoding; set that, or ${ENCODING_ADVICE}`;
    warn(`${file.name}: ${note}`);
    return { ...sample, notes: [...sample.notes, `In ${file.name}, ${note}.`] };
  }
  const text = (await recoderFor(encoding)).decode(bytes);
  await place.store.write('recoded', [text]);
  const copy = {
    ...file,
    size: text.length,
    staged: { ...file.staged, segments: [{ key: 'recoded', bytes: text.length }] },
  };
  const sample = await sampleOf({ place, file: copy, source, bytes: text, isWhole }, budget);
  return { ...sample, size: file.size, keys: { encoding, ...sample.keys } };
}
