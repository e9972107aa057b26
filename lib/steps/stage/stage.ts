import { pMapIterable } from 'p-map';
import { ConfigError, SourceChangedError } from '../../base/errors.ts';
import { HAND_OVER, JobFailure, type TaskContext } from '../../engine/context.ts';
import type { Results } from '../../engine/task.ts';
import { FormatError, MisfitError } from '../../formats/format.ts';
import { loadFormat } from '../../formats/registry.ts';
import type { ExtractedObject } from '../extract/contract.ts';
import type { JobRequest } from '../plan.ts';
import { setsAside } from '../shared/set-aside.ts';
import { REQUEST_KEY, readJson, writeJson } from '../shared/work-files.ts';
import type { ObjectsSpec, PieceSpec } from './contract.ts';
import { objectOpener } from './object-bytes.ts';
import { SegmentWriter } from './segment-writer.ts';
import { ObjectStager } from './stage-object.ts';
import { copiedFile, openIndexed, stageParts } from './stage-parts.ts';
import type { ListedObject, Listing, PieceOutput, StageOutput } from './staging.ts';

type Context = TaskContext<'stage'>;

/** Small objects spend their time waiting for a store. */
const OBJECTS_AT_ONCE = 4;

export function stage(context: Context): Promise<Results['stage'] | typeof HAND_OVER> {
  return 'piece' in context.spec ? stagePiece(context, context.spec) : stageObjects(context, context.spec);
}

/** Stages a run of the listed objects. It hands over between objects, as a stream cannot be taken up midway. */
async function stageObjects(context: Context, spec: ObjectsSpec): Promise<Results['stage'] | typeof HAND_OVER> {
  const { host, store, outputKey, previous } = context;
  const request = await readJson<JobRequest>(store, REQUEST_KEY);
  const { objects } = await readJson<Listing>(store, spec.listing);
  const before = previous && (await readJson<StageOutput>(store, previous.output));
  const [staged, pieces] = [[...(before?.staged ?? [])], [...(before?.pieces ?? [])]];
  const open = objectOpener(host, request.import.sources);

  const first = spec.first + staged.length;
  function* positions(): Generator<number> {
    for (let at = first; at <= spec.last && (at === first || !context.shouldStop()); at++) yield at;
  }
  const stageOne = async (at: number): Promise<StageOutput> => {
    if ('staged' in objects[at]) return { staged: [(objects[at] as ExtractedObject).staged], pieces: [] };
    const made = await refusing(request, objects[at], async () => {
      const stager = new ObjectStager(context, request, objects[at], at);
      return { staged: [await stager.stage(await open(objects[at]))], pieces: stager.pieces };
    });
    return typeof made === 'string' ? { staged: [{ segments: [], refusal: made }], pieces: [] } : made;
  };
  const keep = async (): Promise<Results['stage']> => {
    await writeJson(store, outputKey, { staged, pieces } satisfies StageOutput);
    return { output: outputKey, pieces: pieces.length };
  };
  try {
    for await (const made of pMapIterable(positions(), stageOne, { concurrency: OBJECTS_AT_ONCE })) {
      staged.push(...made.staged);
      pieces.push(...made.pieces);
    }
  } catch (error) {
    // An object that others kept from its full time gets a turn of its own.
    if (!context.shouldStop() || spec.first + staged.length === first) throw error;
  }
  if (spec.first + staged.length > spec.last) return keep();
  context.reached(await keep());
  return HAND_OVER;
}

/** Stages a run of a large file's parts. */
async function stagePiece(context: Context, spec: PieceSpec): Promise<Results['stage']> {
  const { host, store, outputKey } = context;
  const request = await readJson<JobRequest>(store, REQUEST_KEY);
  const { sources } = request.import;
  const piece = (await readJson<StageOutput>(store, spec.stage)).pieces[spec.piece];
  const object = (await readJson<Listing>(store, spec.listing)).objects[piece.object];
  const writer = new SegmentWriter(context, 'piece');
  const made = await refusing(request, object, async () => {
    const file = piece.copy ? copiedFile(store, piece.copy) : (await objectOpener(host, sources)(object)).ranges;
    const format = await loadFormat(piece.format);
    if (file === undefined || !('open' in format)) throw new Error(`${object.name} cannot be read in parts`);
    return stageParts(await openIndexed(format, file, sources[object.source], object.name), piece, writer);
  });
  const output: PieceOutput = {
    object: piece.object,
    segments: writer.segments,
    fractionColumns: typeof made === 'string' ? [] : made,
    refusal: typeof made === 'string' ? made : undefined,
  };
  await writeJson(store, outputKey, output);
  return { output: outputKey, pieces: 0 };
}

/** What is wrong with a file ends the job, as another attempt would find the same. If it fails alone, that is returned. */
async function refusing<T>(
  request: JobRequest,
  { name, source }: ListedObject,
  work: () => Promise<T>,
): Promise<T | string> {
  try {
    return await work();
  } catch (error) {
    if (setsAside(request, source) && (error instanceof FormatError || error instanceof SourceChangedError))
      return error.message;
    if (error instanceof MisfitError) throw new ConfigError([`${name}: ${error.message}`]);
    throw error instanceof FormatError ? new JobFailure(`${name}: ${error.message}`) : error;
  }
}
