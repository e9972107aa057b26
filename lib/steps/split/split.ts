import { wholeLines } from '../../base/bytes.ts';
import { findRecordsEnd } from '../../convert/chunk.ts';
import { sendTasks } from '../../engine/advance-job.ts';
import { HAND_OVER, type TaskContext } from '../../engine/context.ts';
import { newTask } from '../../engine/dispatch.ts';
import type { Results } from '../../engine/task.ts';
import { Scanner } from '../../formats/csv/scanner.ts';
import { type Chunk, chunkId } from '../../sources/chunk.ts';
import { progressOf } from '../check/checked-file.ts';
import type { JobInputs } from '../plan.ts';
import { type InputPlace, readInput } from '../shared/input-bytes.ts';
import { readPlan } from '../shared/work-files.ts';
import { keptChunk } from './kept-chunks.ts';
import { pastLongRecord } from './long-record.ts';

type Cursor = Omit<Results['split'], 'chunks'>;

const MAX_FILES_PER_CHUNK = 500;

/** Cuts a run of files into chunks, and issues a task for each as the scan goes. */
export async function split(context: TaskContext<'split'>): Promise<Results['split'] | typeof HAND_OVER> {
  const { spec } = context;
  const plan = await readPlan<JobInputs>(context, spec.plan);
  let reached = context.previous ?? { chunks: 0, ...startOf(plan, spec.firstFile) };
  while (reached.file <= spec.lastFile) {
    const next = (await keepChunk(context, plan, reached)) ?? (await issueChunk(context, plan, reached));
    reached = { chunks: reached.chunks + 1, ...next };
    context.reached(reached);
    if (context.shouldStop()) return HAND_OVER;
  }
  return reached;
}

async function issueChunk(context: TaskContext<'split'>, plan: JobInputs, from: Cursor): Promise<Cursor> {
  const { host, job, ledger, spec } = context;
  const isSmall = plan.files[from.file].size - from.offset <= plan.chunkBytes;
  const { chunk, next } = isSmall ? gather(plan, from, spec.lastFile) : await cut(context, plan, from);
  const id = `${spec.step}/${chunkId(chunk)}`;
  const task = newTask({ id, kind: spec.kind, spec: { plan: spec.plan, chunk } }, host.now());
  if (await ledger.putTask(task, 0)) await sendTasks(host, job, [task]);
  return next;
}

/** Enters an earlier pass's result as this one's, if it still stands. */
async function keepChunk(context: TaskContext<'split'>, plan: JobInputs, from: Cursor): Promise<Cursor | undefined> {
  const { host, ledger, spec } = context;
  const kept = await keptChunk(context, plan, from);
  if (kept === undefined) return undefined;
  const { chunk } = kept.task.spec;
  const { result } = kept.task;
  const task = newTask({ id: `${spec.step}/${chunkId(chunk)}`, kind: spec.kind, spec: kept.task.spec }, host.now());
  await ledger.putTask({ ...task, status: 'done', result }, 0);
  if (result && 'writes' in result) host.onProgress?.(progressOf(result));
  const { lastFile: file, end: offset } = chunk;
  return kept.nextLine === undefined ? startOf(plan, file + 1) : { file, offset, line: kept.nextLine };
}

function startOf({ files }: JobInputs, file: number): Cursor {
  return { file, offset: files[file]?.dataStart ?? 0, line: files[file]?.dataLine ?? 1 };
}

/** The rest of one file and the whole files that fit after it. Their ends are boundaries, so nothing is read. */
function gather(plan: JobInputs, { file, offset, line }: Cursor, lastFile: number): { chunk: Chunk; next: Cursor } {
  const { files, chunkBytes } = plan;
  let last = file;
  let bytes = files[file].size - offset;
  while (last < Math.min(lastFile, file + MAX_FILES_PER_CHUNK - 1) && bytes + files[last + 1].size <= chunkBytes) {
    bytes += files[++last].size;
  }
  const chunk = { firstFile: file, lastFile: last, start: offset, line, end: files[last].size };
  return { chunk, next: startOf(plan, last + 1) };
}

/** The whole records within a chunk's size or, if there is none, the one that is longer. */
async function cut(place: InputPlace, plan: JobInputs, from: Cursor): Promise<{ chunk: Chunk; next: Cursor }> {
  const { file, offset: start, line } = from;
  const { size, binding } = plan.files[file];
  const { dialect } = plan.tables[binding];
  const { chunkBytes } = plan;
  const { position, nextLine } = await findRecordsEnd(dialect, chunkBytes, async (into) => {
    const window = await readInput(place, plan.files[file], { start, end: start + chunkBytes }, into);
    return new Scanner(dialect).reset(wholeLines(window), line, false, false);
  });
  const reached =
    position > 0
      ? { offset: start + position, line: nextLine }
      : await pastLongRecord(place, plan.files[file], dialect, from, chunkBytes);
  const next = reached.offset === size ? startOf(plan, file + 1) : { file, ...reached };
  return { chunk: { firstFile: file, lastFile: file, start, line, end: reached.offset }, next };
}
