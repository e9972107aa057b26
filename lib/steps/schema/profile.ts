import { type Mapping, plainColumn } from '../../config/model.ts';
import type { TaskContext } from '../../engine/context.ts';
import type { Results } from '../../engine/task.ts';
import { Scanner } from '../../formats/csv/scanner.ts';
import { emptyProfile } from '../../mapping/infer/profile.ts';
import { profilerOf } from '../../mapping/infer/profiler.ts';
import type { FileEvidence } from '../../mapping/reading/evidence.ts';
import type { InferenceInputs } from '../plan.ts';
import { chunkNeedsSettling, observerOf } from '../revise/file-facts.ts';
import { readChunk } from '../shared/chunk-rows.ts';
import { readPlan, writeJson } from '../shared/work-files.ts';

/** Works out the tags, edge types and property types that every row of a chunk fits. */
export async function profile(context: TaskContext<'profile'>): Promise<Results['profile']> {
  const { spec, store, outputKey } = context;
  const inferenceInputs = await readPlan<InferenceInputs>(context, spec.plan);
  const found = emptyProfile();
  const evidence: FileEvidence[] = [];
  const profilers: ReturnType<typeof profilerOf>[] = [];
  for (const { file, bytes, line } of await readChunk(context, inferenceInputs, spec.chunk)) {
    const { binding } = inferenceInputs.files[file];
    const table = inferenceInputs.tables[binding];
    profilers[binding] ??= profilerOf(
      inferenceInputs.import.sources[table.source],
      table,
      inferenceInputs.known,
      found,
    );
    const observer = observerOf(inferenceInputs, file);
    // Where a database has given every type, no reading can change one, and the checks note the signs in time.
    const isTyped = inferenceInputs.import.sources[table.source].snapshot && table.mappings.every(takesCellsAsTheyAre);
    for (const row = new Scanner(table.dialect).reset(bytes, line); row.next(); ) {
      if (!isTyped) observer.observe(row);
      profilers[binding](row);
    }
    evidence.push(observer.evidence);
  }
  await writeJson(store, outputKey, { ...found, evidence });
  return { output: outputKey, needsSettling: chunkNeedsSettling(inferenceInputs, spec.chunk.firstFile, evidence) };
}

function takesCellsAsTheyAre(mapping: Mapping): boolean {
  return (
    !mapping.function && !mapping.each && (mapping.props ?? []).every(({ value }) => plainColumn(value) !== undefined)
  );
}
