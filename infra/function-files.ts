import type { Role } from '../lib/engine/task.ts';
import { SOURCE_KINDS } from '../lib/sources/connectors.ts';

/** Lies beside the built handlers, and holds their `ChunkGraph`. */
export const CHUNK_GRAPH_FILE = 'chunks.json';

/** What each built file imports, by file name. */
export type ChunkGraph = Readonly<Record<string, BuiltChunk>>;

export interface BuiltChunk {
  /** The source file that it stands for, if that is a handler or is imported lazily. */
  readonly source?: string;
  readonly imports: readonly string[];
  readonly lazyImports: readonly string[];
}

/** The tasks that read sources, and the connectors and the formats' readers that only they load. */
const STAGING = /^lib\/(steps\/(stage|extract)|sources|formats\/[^/]+)\//;
/** A connector's code is in a folder or a file that has the name of its kind. */
const CONNECTOR = /^lib\/sources\/([^/]+)\/([^/]+)\.ts$/;

/** The files that a function can come to load, in a stack whose imports have these kinds of source. */
export function filesOfFunction(graph: ChunkGraph, role: Role, usedKinds: ReadonlySet<string>): string[] {
  const allKinds = [...SOURCE_KINDS.values()].map(({ name }) => name);
  const isNeeded = (file: string): boolean => {
    const { source = '' } = graph[file];
    if (role !== 'splitter') return !STAGING.test(source);
    const kinds = (CONNECTOR.exec(source) ?? []).filter((name) => allKinds.includes(name));
    return kinds.length === 0 || kinds.some((kind) => usedKinds.has(kind));
  };
  const files = new Set([`${role}.mjs`]);
  for (const file of files) {
    const { imports, lazyImports } = graph[file];
    for (const next of [...imports, ...lazyImports.filter(isNeeded)]) files.add(next);
  }
  return [...files];
}
