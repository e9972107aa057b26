import { ConfigError } from '../../../base/errors.ts';
import { describe } from '../../../mapping/bind/match-properties.ts';
import type { ElementSchema } from '../../../nebula/schema.ts';
import type { DraftSource, FoundData } from '../draft.ts';
import { sourcesFor } from './paths.ts';
import { sampleFiles } from './read.ts';
import { findRelations } from './relations.ts';
import type { FileSample } from './sample.ts';

export async function describePaths(
  paths: readonly string[],
  elements: readonly ElementSchema[],
  warn: (text: string) => void,
): Promise<FoundData> {
  const { samples, omissions } = await sampleFiles(paths, warn);
  if (samples.length === 0) throw new ConfigError([...omissions]);
  const tables = samples.filter(({ described }) => !described);
  const selfMapping = samples.filter(({ described }) => described).map(selfMappingSource);
  for (const { path, keys, doubts } of samples) if (keys.encoding) warn(`${path}: ${doubts.at(-1)}`);
  return { ...findRelations(tables, elements), selfMapping, omissions };
}

function selfMappingSource(file: FileSample): DraftSource {
  const mappings = file.described?.mappings ?? [];
  const what = new Set(mappings.map((mapping) => (mapping.nameFrom ? 'the labels of its rows' : describe(mapping))));
  const notes = [...file.notes, ...file.doubts.map((doubt) => `GUESS: ${doubt}`)];
  return {
    origin: sourcesFor([file])[0],
    notes: [...notes, `Its header maps it, to ${[...what].join(', ')}.`],
    mappings: [],
  };
}
