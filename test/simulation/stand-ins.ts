import { sumOf } from '../../lib/base/counts.ts';
import { LAMBDA_LIMITS } from '../../lib/hosts/aws/deployment.ts';
import * as exchanges from '../../lib/steps/merge/exchanges.ts';
import { bucketCount } from '../../lib/steps/schema/buckets.ts';
import { chunkSet, NO_CHUNKS } from '../../lib/steps/shared/chunk-set.ts';
import { IO_CONCURRENCY, WHOLE_JOB_CONCURRENCY } from '../../lib/steps/shared/work-files.ts';

// The tasks that would take the data of the social workload, on AWS. Each asks the ledger what the real one asks, finds
// its files as the real one does, and says what it would cost and a result of the same size.

/** From the benchmark at a batch of 1,000: bytes a row, and its CPU nanoseconds a row, shared out by the phases' times. */
const MEASURED = { sourceBytes: 31, keyBytes: 20, split: 16, check: 200, resolve: 65, load: 235 };
/** Assumed: one function's rate to and from S3, each call's latency, and a graph that keeps up with any load. */
const S3_BYTES_PER_MS = 80_000;
export const LATENCY_MS = { 'store.read': 25, 'store.write': 40, 'queue.deliver': 100 };
/** An object goes up in parts of this size. */
const PART_BYTES = 32 * 1024 * 1024;

export const FILES = { person: 25, knows: 75 };
export const FILE_COUNT = FILES.person + FILES.knows;
const { chunkBytes: CHUNK_BYTES } = LAMBDA_LIMITS;
const ROWS = Math.floor(CHUNK_BYTES / MEASURED.sourceBytes);
const CHUNK_KEY_BYTES = ROWS * MEASURED.keyBytes;
/** As in the dirty workload, by share of the rows. */
const DIRTY = { bad: 0.01, superseded: 0.05, repeated: 0.1, orphans: 0.02 };

export function chunksPerFile(bytes) {
  return Math.ceil(bytes / CHUNK_BYTES / FILE_COUNT);
}

/** `read` and `written` are bytes, and a run of sections takes two GETs: its offsets, and then itself. */
function cost({ cpuNs = 0, read = 0, written = 0, gets = 0, runs = 0, objects = 0, atOnce = IO_CONCURRENCY }) {
  const reads = gets + 2 * runs;
  const writes = objects + (written > PART_BYTES ? 1 + Math.ceil(written / PART_BYTES) : 0);
  const waitMs = Math.ceil(reads / atOnce) * LATENCY_MS['store.read'] + objects * LATENCY_MS['store.write'];
  return { reads, writes, ms: cpuNs / 1e6 + (read + written) / S3_BYTES_PER_MS + waitMs };
}

/** `results` are those of the exchange's step. */
export function sizeOf(exchange, results) {
  const files = exchanges.filesOf(exchange, results);
  return { files: files.length, bytes: sumOf(files, ({ bytes }) => bytes) };
}

export const CUT_COST = cost({ cpuNs: ROWS * MEASURED.split, read: CHUNK_BYTES, gets: 1 });

/**
 * By kind, `(spec, output, ledger) => [cost, result]`. The ledger also has `runsOf(exchange, sections, inputs)`, which
 * counts the files to be read, and `sizeOf(exchange)`. `flaws` is `verdicts`, which every partition then has for every chunk, or `all`, where
 * every chunk also has bad rows, repeats and orphans.
 */
export function standInsFor({ bytes, flaws }) {
  const chunks = chunksPerFile(bytes) * FILE_COUNT;
  const buckets = bucketCount(chunks * CHUNK_BYTES, LAMBDA_LIMITS);
  const everyChunk = chunkSet(Array(chunks).keys(), chunks, LAMBDA_LIMITS);
  const share = (flaw, rows) => (flaws === 'all' ? Math.ceil(DIRTY[flaw] * rows) : 0);
  const ofChunk = (ledger, exchange, { index }) => ledger.runsOf(exchange, { from: index, to: index + 1 });
  const verdictRuns = async (spec, ledger) => {
    const { resolves, merged, loads } = spec.evidence;
    for (const { name } of loads) await ledger.task(`${name}/${spec.index}`);
    let runs = 1;
    for (const step of resolves) runs += await ofChunk(ledger, exchanges.verdictsOf(step, merged?.[step]), spec);
    return runs;
  };
  const sectionsOf = async ({ of }, ledger) => {
    const partitionsOf = async (element) => (await ledger.resultsOf(`plan/resolve-${element}-1`)).length;
    if (of === 'digests') return (await partitionsOf('vertex')) + (await partitionsOf('edge'));
    return { vertexKeys: 2 * buckets, edgeKeys: buckets, orphanEnds: buckets, rejectedVertices: buckets }[of] ?? chunks;
  };
  const wholeChunk = { cpuNs: ROWS * MEASURED.load, read: CHUNK_BYTES, gets: 1 };
  const none = { count: 0 };
  return {
    prepare: async (_, output) => [
      cost({ gets: 2 * FILE_COUNT, objects: 1 }),
      { output, groups: Array.from({ length: FILE_COUNT }, (_, file) => [file, file]) },
    ],
    schema: async (_, output) => [cost({ gets: 1, objects: 1 }), { output, buckets }],
    check: async ({ chunk }, output) => {
      const [vertex, edge] = chunk.firstFile < FILES.person ? [ROWS, 0] : [0, ROWS];
      const keyBytes = { vertex: vertex * MEASURED.keyBytes, edge: edge * MEASURED.keyBytes };
      const bad = share('bad', ROWS);
      const counts = { bytes: CHUNK_BYTES, rows: ROWS, bad, expired: 0, fastPath: { rows: ROWS, slowCells: 0 } };
      const work = { cpuNs: ROWS * MEASURED.check, read: CHUNK_BYTES, written: CHUNK_KEY_BYTES };
      return [
        cost({ ...work, gets: bad ? 2 : 1, objects: bad ? 2 : 1 }),
        { output, ...counts, writes: { vertex, edge }, keyBytes },
      ];
    },
    merge: async ({ exchange, inputs, sections }, output, ledger) => {
      const runs = await ledger.runsOf(exchange, sections, inputs);
      const { files, bytes: total } = await ledger.sizeOf(exchange);
      const band = (sections.to - sections.from) / (await sectionsOf(exchange, ledger));
      const size = (total * band * (inputs.to - inputs.from)) / (exchange.merged?.groups ?? files);
      const offsets = 8 * (sections.to - sections.from);
      return [cost({ read: size + runs * offsets, written: size + offsets, runs, objects: 1 }), { output }];
    },
    resolve: async ({ element, partition, checks, marks, merged }, output, ledger) => {
      const isEdge = element === 'edge';
      const keys = isEdge
        ? exchanges.edgeKeysOf(checks, marks, buckets, merged)
        : exchanges.vertexKeysOf(checks, merged);
      const runs = await ledger.runsOf(keys, isEdge ? partition : { from: 2 * partition.from, to: 2 * partition.to });
      await ledger.resultsOf(checks);
      const files = isEdge ? FILES.knows : FILES.person;
      const rows = (chunksPerFile(bytes) * files * ROWS * (partition.to - partition.from)) / buckets;
      const [repeated, orphans] = [share('repeated', rows), share('orphans', rows)];
      const result = {
        output,
        bytes: { verdicts: 8 * (share('superseded', rows) + orphans), missing: 4 * orphans },
        touched: flaws ? everyChunk : NO_CHUNKS,
        laterRounds: [],
        missing: orphans && !isEdge ? everyChunk : NO_CHUNKS,
        ...{ duplicates: 0, faults: isEdge ? orphans : 0, orphans: isEdge ? orphans : 0 },
        repeats: { keys: repeated >> 1, chunks: repeated ? everyChunk : NO_CHUNKS, bytes: 12 * repeated },
      };
      const written = result.bytes.verdicts + result.bytes.missing + result.repeats.bytes + 16 * chunks;
      const work = { cpuNs: rows * MEASURED.resolve, read: rows * MEASURED.keyBytes, written };
      return [cost({ ...work, runs, objects: repeated ? 3 : 1 }), result];
    },
    mark: async (spec, output, ledger) => {
      const runs = 1 + (await ofChunk(ledger, exchanges.missingIdsOf(spec.resolve, chunks, spec.merged), spec));
      return [cost({ read: CHUNK_KEY_BYTES, written: CHUNK_KEY_BYTES, runs, objects: 1 }), { output }];
    },
    digest: async (spec, output, ledger) => {
      let runs = 1;
      for (const list of spec.lists) runs += await ofChunk(ledger, list, spec);
      const written = 36 * share('repeated', ROWS);
      return [cost({ ...wholeChunk, written, runs, objects: 1 }), { output, chunk: spec.index, bytes: written }];
    },
    match: async ({ digests, partition, keys }, output, ledger) => {
      const runs = await ledger.runsOf(digests, { from: partition, to: partition + 1 });
      const findings = { lostEdges: none, lostUnique: none, sharedIds: 0, sharedIntegerIds: none };
      return [
        cost({ read: 72 * keys, runs, objects: 1 }),
        { output, bytes: 8 * keys, touched: everyChunk, ...findings },
      ];
    },
    history: async () => [cost({}), { number: 1, awaitsRepair: false }],
    load: async (spec, _, ledger) => [
      cost({ ...wholeChunk, runs: 1 + (await verdictRuns(spec, ledger)) }),
      { position: ROWS, isComplete: true, written: ROWS, refusals: [], rejected: 0 },
    ],
    settle: async (spec, output, ledger) => {
      const { matched, merged } = spec.evidence;
      const reasons = matched ? await ofChunk(ledger, exchanges.reasonsOf(matched, merged?.[matched]), spec) : 0;
      const rows = share('bad', ROWS);
      const rejects = { key: `${spec.checked}.rejects`, rows, bytes: rows * MEASURED.sourceBytes };
      const rejectedVertices = rows && spec.chunk.firstFile < FILES.person ? `${output}.vertices` : undefined;
      const runs = 2 + reasons + (await verdictRuns(spec, ledger));
      return [cost({ written: 300 * rows, runs, objects: rows ? 4 : 1 }), { output, rejects, rejectedVertices }];
    },
    saveKeys: async (spec, _, ledger) => {
      const runs = 1 + (await verdictRuns(spec, ledger));
      return [cost({ read: CHUNK_KEY_BYTES, written: CHUNK_KEY_BYTES, runs, objects: 1 }), {}];
    },
    tally: async ({ partition, resolve, settles, mergedEnds, mergedVertices }, output, ledger) => {
      const ends = await ledger.runsOf(exchanges.orphanEndsOf(resolve, chunks, mergedEnds), partition);
      const vertices = await ledger.runsOf(exchanges.rejectedVerticesOf(settles, mergedVertices), partition);
      return [cost({ runs: ends + vertices, objects: 2 }), { output }];
    },
    report: async ({ ending, evidence }, _, ledger) => {
      await ledger.allTasks();
      const lists = await Promise.all(
        [...evidence.resolves, 'closing/tally', 'closing/tally'].map((step) => ledger.resultsOf(step)),
      );
      const runs = chunks + sumOf(lists, ({ length }) => length);
      return [cost({ runs, objects: 3, atOnce: WHOLE_JOB_CONCURRENCY }), { ending }];
    },
  };
}
