import { wholeLines } from '../formats/bytes.ts';
import type { Dialect } from '../formats/scanner.ts';
import { Scanner } from '../formats/scanner.ts';
import { newTask } from '../job/dispatch.ts';
import type { ReadableSurvey } from '../job/plan.ts';
import type { Results } from '../job/task.ts';
import { type Kernel, withKernel } from '../kernel/kernel.ts';
import * as L from '../kernel/layout.ts';
import { dialectProgram } from '../mapping/program.ts';
import { type Chunk, chunkId } from '../sources/chunk.ts';
import { sendTasks } from './advance-job.ts';
import { HAND_OVER, JobFailure, type TaskContext } from './context.ts';
import { type InputPlace, readInput } from './input-bytes.ts';
import { readPlan } from './work-files.ts';

type Cursor = Omit<Results['split'], 'chunks'>;

const MAX_FILES_PER_CHUNK = 500;
/** A line is held whole to be rejected, so past this there is no going on. */
const MAX_LINE_BYTES = 64 * 1024 * 1024;

/** Cuts a run of files into chunks, and issues a task for each as the scan goes. */
export async function split(context: TaskContext<'split'>): Promise<Results['split'] | typeof HAND_OVER> {
  const { host, job, ledger, spec } = context;
  const plan = await readPlan<ReadableSurvey>(context, spec.plan);
  let reached = context.previous ?? { chunks: 0, ...startOf(plan, spec.firstFile) };
  while (reached.file <= spec.lastFile) {
    const isSmall = plan.files[reached.file].size - reached.offset <= plan.chunkBytes;
    const { chunk, next } = isSmall
      ? gather(plan, reached, spec.lastFile)
      : await withKernel((kernel) => cut(context, plan, reached, kernel));
    const id = `${spec.step}/${chunkId(chunk)}`;
    const task = newTask({ id, kind: spec.kind, spec: { plan: spec.plan, chunk } }, host.now());
    if (await ledger.putTask(task, 0)) await sendTasks(host, job, [task]);
    reached = { chunks: reached.chunks + 1, ...next };
    context.reached(reached);
    if (context.shouldStop()) return HAND_OVER;
  }
  return reached;
}

function startOf({ files }: ReadableSurvey, file: number): Cursor {
  return { file, offset: files[file]?.dataStart ?? 0, line: files[file]?.dataLine ?? 1 };
}

/** The rest of one file and the whole files that fit after it. Their ends are boundaries, so nothing is read. */
function gather(
  plan: ReadableSurvey,
  { file, offset, line }: Cursor,
  lastFile: number,
): { chunk: Chunk; next: Cursor } {
  const { files, chunkBytes } = plan;
  let last = file;
  let bytes = files[file].size - offset;
  while (last < Math.min(lastFile, file + MAX_FILES_PER_CHUNK - 1) && bytes + files[last + 1].size <= chunkBytes) {
    bytes += files[++last].size;
  }
  const chunk = { firstFile: file, lastFile: last, start: offset, line, end: files[last].size };
  return { chunk, next: startOf(plan, last + 1) };
}

/** The whole records within a chunk's size or, if there is none, the least that holds one. */
async function cut(
  place: InputPlace,
  plan: ReadableSurvey,
  from: Cursor,
  kernel: Kernel,
): Promise<{ chunk: Chunk; next: Cursor }> {
  const { file, offset: start, line } = from;
  const { name, size, layout } = plan.files[file];
  const { dialect } = plan.layouts[layout];
  const scanner = new Scanner(dialect);
  for (let length = plan.chunkBytes; ; length *= 2) {
    const address = kernel.allocate(Math.min(length, size - start));
    const into = kernel.view(address, address + Math.min(length, size - start));
    const window = await readInput(place, plan.files[file], { start, end: start + into.length }, into);
    const isFinal = start + length >= size;
    scanner.reset(isFinal ? window : wholeLines(window), line, isFinal);
    skipRecords(kernel, scanner, dialect);
    const end = start + scanner.position;
    if (end > start) {
      const next = end === size ? startOf(plan, file + 1) : { file, offset: end, line: scanner.nextLine };
      return { chunk: { firstFile: file, lastFile: file, start, line, end }, next };
    }
    if (length >= MAX_LINE_BYTES + 2 * dialect.maxRecordBytes) {
      throw new JobFailure(`${name}: line ${line} is longer than 64 MiB, so this is not a CSV file that can be loaded`);
    }
  }
}

/** Moves past every whole record of the scanner's bytes, which are the kernel's last allocation. */
export function skipRecords(kernel: Kernel, scanner: Scanner, dialect: Dialect): void {
  const { byteOffset: address, length } = scanner.bytes;
  const words = dialectProgram(dialect);
  const [program, cursor] = [kernel.allocate(L.PROGRAM_WORDS * 4), kernel.allocate(L.CURSOR_WORDS * 4)];
  scanner.bytes = kernel.view(address, address + length);
  kernel.bytes[address + length] = 0;
  kernel.words.set(words ?? [], program >> 2);
  do {
    if (words === undefined) continue;
    kernel.setWord(cursor, L.CURSOR_INPUT, address + scanner.position);
    kernel.setWord(cursor, L.CURSOR_LINE, 0);
    kernel.calls.skipRows(program, cursor);
    scanner.position = kernel.word(cursor, L.CURSOR_INPUT) - address;
    scanner.nextLine += kernel.word(cursor, L.CURSOR_LINE);
  } while (scanner.next());
}
