import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { wholeLines } from '../../../base/bytes.ts';
import { sumOf } from '../../../base/counts.ts';
import { ConfigError } from '../../../base/errors.ts';
import type { SourceObject } from '../../../base/object-store.ts';
import { MIB } from '../../../base/units.ts';
import type { Import, Source } from '../../../config/model.ts';
import { configForPaths } from '../../../config-file/load.ts';
import type { TaskEnvironment } from '../../../engine/context.ts';
import type { Host } from '../../../engine/host.ts';
import { FileStore } from '../../../hosts/local/file-store.ts';
import { listSourceFiles } from '../../../hosts/local/list-files.ts';
import { localLimits } from '../../../hosts/local/run-job.ts';
import type { InputFile, JobRequest } from '../../../steps/plan.ts';
import { readInput } from '../../../steps/shared/input-bytes.ts';
import { objectOpener } from '../../../steps/stage/object-bytes.ts';
import { ObjectStager } from '../../../steps/stage/stage-object.ts';
import { recode } from './dialect.ts';
import { type FileSample, sampleOf } from './sample.ts';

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

/** Reads the start of each data file, whatever its format, as a job would. */
export async function sampleFiles(paths: readonly string[], note: (text: string) => void): Promise<Samples> {
  const { import: listed, folder } = configForPaths({ paths, space: 'any' });
  if (listed.sources.some(({ remote }) => remote))
    throw new ConfigError(['init reads local files only; download one to start from']);
  const notes: string[] = [];
  const objects = listSourceFiles(listed, folder, notes);
  notes.forEach(note);
  const cells = CELLS / objects.length;
  const limit = Math.ceil(Math.min(MOST_ROWS, Math.max(FEWEST_ROWS, cells / USUAL_WIDTH)));
  const sources = listed.sources.map((source) => ({ ...source, limit }));
  // Staging keeps what inference needs only for a job that creates its schema.
  const config = { ...listed, sources, settings: { ...listed.settings, createSchema: true } };
  const samples: FileSample[] = [];
  const omissions: string[] = [];
  for (const object of new Map(objects.map((each) => [each.name, each])).values()) {
    const scratch = mkdtempSync(join(tmpdir(), 'graphdrop-init-'));
    try {
      const place = placeIn(folder, scratch);
      const file = await staged(place, config, object);
      samples.push(await sampleFile(place, file, sources[object.source], cells));
    } catch (error) {
      omissions.push(`${object.name}: ${(error as Error).message}`);
    } finally {
      rmSync(scratch, { recursive: true, force: true });
    }
  }
  return { samples, omissions };
}

/** The files that a source's path would read. */
export function filesAt(path: string): string[] {
  const { import: listed, folder } = configForPaths({ paths: [path], space: 'any' });
  const sources = listed.sources.map((source) => ({ ...source, skipNoData: false }));
  return listSourceFiles({ ...listed, sources }, folder).map(({ name }) => name);
}

function placeIn(folder: string, scratch: string): TaskEnvironment {
  const host = { sources: new FileStore(folder), limits: localLimits(1) } as Partial<Host> as Host;
  const place: Partial<TaskEnvironment> = {
    host,
    store: new FileStore(scratch),
    outputKey: 'staged',
    shouldStop: () => false,
  };
  return place as TaskEnvironment;
}

async function staged(place: TaskEnvironment, config: Import, object: SourceObject): Promise<InputFile> {
  const request: JobRequest = { id: 'init', import: config, objects: [object], repair: false, warnings: [] };
  const bytes = await objectOpener(place.host, config.sources)(object);
  const made = await new ObjectStager(place, request, object, 0).stage(bytes);
  return made ? { ...object, staged: made, size: sumOf(made.segments, (segment) => segment.bytes) } : object;
}

async function sampleFile(place: TaskEnvironment, file: InputFile, source: Source, cells: number): Promise<FileSample> {
  const most = Math.min(MOST_BYTES, Math.max(source.csv.maxRecordBytes, Math.ceil(cells) * 64));
  const start = await readInput(place, file, { start: 0, end: Math.min(most, file.size) });
  const isWhole = start.length === file.size;
  const bytes = isWhole ? start : wholeLines(start);
  const recoded = await recode(bytes);
  const budget = { cells, fewestRows: FEWEST_ROWS };
  if (!recoded) return sampleOf({ place, file, source, bytes, isWhole }, budget);
  const { encoding, text, example } = recoded;
  await place.store.write('recoded', [text]);
  const segments = [{ key: 'recoded', bytes: text.length }];
  const copy = { ...file, size: text.length, staged: { ...file.staged, segments } };
  const sample = await sampleOf({ place, file: copy, source, bytes: text, isWhole }, budget);
  const doubt = `it is not UTF-8, and as ${encoding} it has ${example}; correct the encoding if that is misspelt`;
  return { ...sample, keys: { encoding, ...sample.keys }, doubts: [...sample.doubts, doubt] };
}
