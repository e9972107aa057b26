import pMap from 'p-map';
import type { ObjectStore } from '../../base/object-store.ts';
import type { TaskContext } from '../../engine/context.ts';
import type { Results } from '../../engine/task.ts';
import { IO_CONCURRENCY, offsetTable, readOffsets } from '../shared/work-files.ts';
import { locate, PIECE_HEAD_BYTES, type SectionRun } from './pieces.ts';

interface Input extends SectionRun {
  readonly offsets: readonly number[];
}

/** Joins one band of the sections of some files into one file, section by section. */
export async function merge(context: TaskContext<'merge'>): Promise<Results['merge']> {
  const { spec, store, outputKey } = context;
  const count = spec.sections.to - spec.sections.from;
  const inputs = await pMap(
    await locate(context, spec.exchange, spec.sections, spec.inputs),
    async (run): Promise<Input> => ({
      ...run,
      offsets: await readOffsets(store, run.key, run.first, run.first + count),
    }),
    { concurrency: IO_CONCURRENCY },
  );
  const sizes = mergedSizes(inputs, count);
  // Bands are even in sections, so one may be far larger than the rest. It is then merged in slices.
  const mostBytes = 2 * context.state().limits.partitionBytes;
  async function* body(): AsyncGenerator<Buffer> {
    yield offsetTable(sizes);
    for (let [from, to] = [0, 0]; from < count; from = to) {
      let bytes = sizes[to++];
      while (to < count && bytes + sizes[to] <= mostBytes) bytes += sizes[to++];
      const read = await pMap(inputs, (input) => readSlice(store, input, from, to), { concurrency: IO_CONCURRENCY });
      yield interleave(inputs, read, from, to, Buffer.allocUnsafeSlow(bytes));
    }
  }
  await store.write(outputKey, body());
  return { output: outputKey };
}

function mergedSizes(inputs: readonly Input[], count: number): number[] {
  const sizes: number[] = Array(count).fill(0);
  for (const { offsets, origin } of inputs) {
    const head = origin === undefined ? 0 : PIECE_HEAD_BYTES;
    for (let at = 0; at < count; at++)
      if (offsets[at + 1] > offsets[at]) sizes[at] += head + offsets[at + 1] - offsets[at];
  }
  return sizes;
}

async function readSlice(store: ObjectStore, { key, offsets }: Input, from: number, to: number): Promise<Buffer> {
  const [start, end] = [offsets[from], offsets[to]];
  const bytes = start === end ? Buffer.alloc(0) : await store.read(key, { start, end });
  if (bytes.length !== end - start) throw new Error(`the work file ${key} is cut short`);
  return bytes;
}

function interleave(inputs: readonly Input[], read: readonly Buffer[], from: number, to: number, out: Buffer): Buffer {
  let end = 0;
  for (let section = from; section < to; section++) {
    for (let at = 0; at < inputs.length; at++) {
      const { offsets, origin } = inputs[at];
      const size = offsets[section + 1] - offsets[section];
      if (size === 0) continue;
      if (origin !== undefined) end = out.writeUInt32LE(size, out.writeUInt32LE(origin, end));
      const start = offsets[section] - offsets[from];
      end += read[at].copy(out, end, start, start + size);
    }
  }
  return out;
}
