import type { Results } from '../../engine/task.ts';
import { edgeSections, FIRST_KEY_SECTION } from '../check/checked-file.ts';
import { type ChunkSet, isEmpty } from '../shared/chunk-set.ts';

// In an exchange, each task of one step writes a file of numbered sections, and each task of a later step reads a few
// of those sections from every file. Its requests would grow with the square of a job's size, so a large job merges
// the files first.

/** The step that merged an exchange's files last. It has a file for each band of the sections of each group. */
export interface Merged {
  readonly step: string;
  readonly groups: number;
  readonly bands: number;
  readonly sections: number;
}

export interface Exchange {
  readonly of: keyof typeof FILES;
  /** The step whose tasks wrote the files. */
  readonly step: string;
  /** The step that replaced some checks' edges with marked ones. */
  readonly marks?: string;
  /** How many sections of other kinds come first in each file. */
  readonly skip: number;
  readonly merged?: Merged;
}

export interface ExchangeFile {
  /** The chunk or the partition that it is from. */
  readonly origin: number;
  readonly key: string;
  readonly bytes: number;
  /** Where sections are by chunk, those that may have any bytes. */
  readonly chunks?: ChunkSet;
}

function byChunk(origin: number, key: string, chunks: ChunkSet, bytes = 0): ExchangeFile | undefined {
  return isEmpty(chunks) ? undefined : { origin, key, bytes, chunks };
}

function ifAny(origin: number, key: string, bytes: number): ExchangeFile | undefined {
  return bytes > 0 ? { origin, key, bytes } : undefined;
}

/** For each exchange, the file of one of its step's results, unless there is nothing in it. */
const FILES = {
  vertexKeys: ({ output, keyBytes }: Results['check'], at: number) => ifAny(at, output, keyBytes.vertex),
  edgeKeys: ({ output, keyBytes }: Results['check'], at: number) => ifAny(at, output, keyBytes.edge),
  verdicts: ({ output, touched, bytes }: Results['resolve'], at: number) =>
    byChunk(at, output, touched, bytes?.verdicts),
  missingIds: ({ output, missing, bytes }: Results['resolve'], at: number) =>
    byChunk(at, output, missing, bytes?.missing),
  repeats: ({ output, repeats }: Results['resolve'], at: number) =>
    byChunk(at, `${output}.repeats`, repeats.chunks, repeats.bytes),
  orphanEnds: ({ output, orphans, bytes }: Results['resolve'], at: number) =>
    ifAny(at, output, bytes?.missing ?? orphans),
  digests: ({ output, chunk, bytes }: Results['digest']) => ifAny(chunk, output, bytes),
  reasons: ({ output, touched, bytes }: Results['match'], at: number) => byChunk(at, output, touched, bytes),
  rejectedVertices: ({ rejectedVertices: key, rejects }: Results['settle'], at: number) =>
    key === undefined ? undefined : { origin: at, key, bytes: rejects?.bytes ?? 0 },
} satisfies Record<string, (result: never, at: number) => ExchangeFile | undefined>;

/** `results` are those of the exchange's step, in order. */
export function filesOf({ of }: Pick<Exchange, 'of'>, results: readonly unknown[]): ExchangeFile[] {
  return results.map((result, at) => FILES[of](result as never, at)).filter((file) => file !== undefined);
}

/** A resolve's work file: what existed before the job, a ranked list, each chunk's verdicts, then missing vertices. */
export const RESOLVED = { facts: 0, list: 1, verdicts: 2 } as const;

/** Two sections for each bucket: its vertices, and the endpoints that edges name. */
export function vertexKeysOf(checks: string, merged?: Merged): Exchange {
  return { of: 'vertexKeys', step: checks, skip: FIRST_KEY_SECTION, merged };
}

/** By bucket. */
export function edgeKeysOf(checks: string, marks: string | undefined, buckets: number, merged?: Merged): Exchange {
  return { of: 'edgeKeys', step: checks, marks, skip: edgeSections(buckets)[0], merged };
}

/** By chunk. */
export function verdictsOf(resolve: string, merged?: Merged): Exchange {
  return { of: 'verdicts', step: resolve, skip: RESOLVED.verdicts, merged };
}

/** By chunk, from a resolve of vertices: the missing ones that the chunk names. */
export function missingIdsOf(resolve: string, chunks: number, merged?: Merged): Exchange {
  return { of: 'missingIds', step: resolve, skip: RESOLVED.verdicts + chunks, merged };
}

/** By bucket, from a resolve of edges: each missing vertex, once for each orphan. */
export function orphanEndsOf(resolve: string, chunks: number, merged?: Merged): Exchange {
  return { of: 'orphanEnds', step: resolve, skip: RESOLVED.verdicts + chunks, merged };
}

/** By chunk. */
export function reasonsOf(matched: string, merged?: Merged): Exchange {
  return { of: 'reasons', step: matched, skip: 0, merged };
}

/** By bucket. */
export function rejectedVerticesOf(settles: string, merged?: Merged): Exchange {
  return { of: 'rejectedVertices', step: settles, skip: 0, merged };
}
