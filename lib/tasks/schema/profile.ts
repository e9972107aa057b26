import { Scanner } from '../../formats/scanner.ts';
import type { Outline } from '../../job/plan.ts';
import type { Results } from '../../job/task.ts';
import { emptyProfile } from '../../mapping/infer/profile.ts';
import { profilerOf } from '../../mapping/infer/profiler.ts';
import { sourceOfShape } from '../../mapping/record-source.ts';
import { readChunk } from '../chunk-rows.ts';
import type { TaskContext } from '../context.ts';
import { readPlan, writeJson } from '../work-files.ts';

/** Works out the tags, edge types and property types that every row of a chunk fits. */
export async function profile(context: TaskContext<'profile'>): Promise<Results['profile']> {
  const { spec, store, outputKey } = context;
  const outline = await readPlan<Outline>(context, spec.plan);
  const found = emptyProfile();
  const profilers: ReturnType<typeof profilerOf>[] = [];
  for (const { file, bytes, line } of await readChunk(context, outline, spec.chunk)) {
    const { layout } = outline.files[file];
    const shape = outline.shapes[layout];
    profilers[layout] ??= profilerOf(
      sourceOfShape(outline.import.sources[shape.source], shape),
      shape,
      outline.known,
      found,
    );
    for (const row = new Scanner(outline.layouts[layout].dialect).reset(bytes, line); row.next(); )
      profilers[layout](row);
  }
  await writeJson(store, outputKey, found);
  return { output: outputKey };
}
