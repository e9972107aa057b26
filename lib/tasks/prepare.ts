import pMap from 'p-map';
import { ConfigError } from '../config/config-error.ts';
import type { Source } from '../config/model.ts';
import { whyNotText } from '../formats/signatures.ts';
import type { JobFile, JobRequest, Survey } from '../job/plan.ts';
import { sumOf } from '../job/steps.ts';
import type { Results } from '../job/task.ts';
import { type Head, readHead } from '../mapping/head.ts';
import type { ObjectStore, SourceObject } from '../sources/object-store.ts';
import type { TaskContext } from './context.ts';
import { IO_CONCURRENCY, REQUEST_KEY, readJson, writeJson } from './work-files.ts';

const SAMPLE_BYTES = 32 * 1024;
const MAX_NOTES = 20;
const CHUNKS_PER_SPLIT = 4;
const MAX_SPLITS = 1000;

/** Reads each file's head, and refuses what the config and the headers already show to be wrong. */
export async function prepare({ host, store, outputKey }: TaskContext<'prepare'>): Promise<Results['prepare']> {
  const request = await readJson<JobRequest>(store, REQUEST_KEY);
  const { objects, import: config } = request;
  const heads = await pMap(objects, (object) => headOf(host.sources, object, config.sources[object.source]), {
    concurrency: IO_CONCURRENCY,
  });

  const problems: string[] = [];
  const warnings: string[] = [];
  const files: JobFile[] = [];
  const layouts = new Map<string, number>();
  for (const [at, object] of objects.entries()) {
    const head = heads[at];
    if (typeof head === 'string') {
      problems.push(`${object.name}: ${head}`);
      continue;
    }
    const { shape, warning, ...position } = head;
    if (warning !== undefined) warnings.push(`${object.name}: ${warning}`);
    const key = JSON.stringify({ ...shape, source: object.source });
    if (!layouts.has(key)) layouts.set(key, layouts.size);
    files.push({ ...object, ...position, layout: layouts.get(key) ?? 0 });
  }
  if (problems.length > 0) throw new ConfigError(firstFew(problems));

  const survey: Survey = {
    import: config,
    files,
    shapes: [...layouts.keys()].map((key) => JSON.parse(key)),
    chunkBytes: config.settings.chunkBytes ?? host.limits.chunkBytes,
    warnings: [...request.warnings, ...firstFew(warnings)],
  };
  await writeJson(store, outputKey, survey);
  return { output: outputKey, groups: groupFiles(survey) };
}

async function headOf(sources: ObjectStore, object: SourceObject, source: Source): Promise<Head | string> {
  const read = (bytes: number): Promise<Buffer> =>
    sources.read(object.key, { start: 0, end: Math.min(bytes, object.size) }, object.version);
  const sample = await read(SAMPLE_BYTES);
  const head = whyNotText(sample) ?? readHead(sample, sample.length === object.size, source);
  if (typeof head !== 'string' || sample.length === object.size) return head;
  const larger = await read(SAMPLE_BYTES + 2 * source.csv.maxRecordBytes);
  return whyNotText(larger) ?? readHead(larger, larger.length === object.size, source);
}

function firstFew(notes: readonly string[]): string[] {
  const rest = notes.length - MAX_NOTES;
  return [...notes.slice(0, MAX_NOTES), ...(rest > 0 ? [`and the same or the like in ${rest} more files`] : [])];
}

/** Runs of files, each enough work for one split task. */
function groupFiles({ files, chunkBytes }: Survey): [number, number][] {
  const enough = Math.max(CHUNKS_PER_SPLIT * chunkBytes, sumOf(files, ({ size }) => size) / MAX_SPLITS);
  const groups: [number, number][] = [];
  let first = 0;
  let bytes = 0;
  files.forEach(({ size }, last) => {
    bytes += size;
    if (bytes < enough && last < files.length - 1) return;
    groups.push([first, last]);
    [first, bytes] = [last + 1, 0];
  });
  return groups;
}
