import { dirname } from 'node:path';
import { ConfigError } from '../../../base/errors.ts';
import { describe } from '../../../mapping/bind/match-properties.ts';
import type { ElementSchema } from '../../../nebula/schema.ts';
import type { FoundData } from '../draft.ts';
import { withoutCopies } from './copies.ts';
import { groupBy, sourcesFor } from './paths.ts';
import { type SampleOptions, sampleFiles } from './read.ts';
import { findRelations } from './relations.ts';
import type { FileSample } from './sample.ts';

/** `elements` are those of the space, if it exists. */
export async function describePaths(
  paths: readonly string[],
  elements: readonly ElementSchema[],
  options: SampleOptions,
): Promise<FoundData> {
  const { samples, omissions } = withoutCopies(await sampleFiles(paths, options));
  if (samples.length === 0) throw new ConfigError([...omissions]);
  const tables = samples.filter(({ described }) => !described);
  const described = samples.filter(({ described }) => described);
  const alike = groupBy(described, (file) => JSON.stringify([dirname(file.path), file.keys, notesOn(file)]));
  const selfMapping = alike.flatMap((files) =>
    sourcesFor(files, samples).map((origin) => ({ origin, notes: notesOn(files[0]), mappings: [] })),
  );
  return { ...findRelations(tables, elements), selfMapping, omissions };
}

function notesOn({ described, notes, doubts }: FileSample): string[] {
  const mappings = described?.mappings ?? [];
  const what = new Set(mappings.map((mapping) => (mapping.nameFrom ? 'the labels of its rows' : describe(mapping))));
  const mapped = what.size > 0 ? [`It maps itself, to ${[...what].join(', ')}.`] : [];
  return [...notes, ...doubts.map((doubt) => `GUESS: ${doubt}`), ...mapped];
}
