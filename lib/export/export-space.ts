import { ConfigError } from '../base/errors.ts';
import { Throttle } from '../base/throttle.ts';
import { loadUserCode } from '../config/user-code.ts';
import { listSpaces, refuseHiddenSpace } from '../nebula/describe.ts';
import { Graph } from '../nebula/graph.ts';
import { fetchEdgesFrom, fetchProperties } from '../nebula/lookup.ts';
import type { LookUp } from './backwards/row-builder.ts';
import { uncovered } from './coverage.ts';
import { describeDoubt } from './doubts.ts';
import { importConfig } from './import-config.ts';
import { clearAway, IMPORT_FILE, type Manifest, readManifest, saveManifest } from './manifest.ts';
import { type ExportPlan, planExport } from './plan.ts';
import { openReader } from './read/open-reader.ts';
import { inSchemaOrder } from './read/reader.ts';
import type { ExportRequest } from './request.ts';
import type { Destination } from './write/destination.ts';
import { folderDestination } from './write/folder.ts';
import { type Exporting, writeTable } from './write/write-table.ts';

const RETRY_MS = 5 * 60_000;
const CHECKPOINT_MS = 2000;
/** Few enough keys that a look-up is one request. */
const LOOK_UP_KEYS = 200;

/** Writes a space to files, going on with an unfinished export of the same. Returns what export.json then holds. */
export async function exportSpace(request: ExportRequest): Promise<Manifest> {
  const { client, clientKey, password, space, to, retryMs = RETRY_MS, signal } = request;
  const destination = await openDestination(to);
  const graph = new Graph({
    client,
    clientKey,
    password,
    space,
    connections: 1,
    retryMs,
    shouldStop: () => signal?.aborted === true,
  });
  try {
    await loadUserCode(request.module);
    await requireSpace(request);
    return await run(graph, destination, { ...request, retryMs });
  } finally {
    destination.close();
    await graph.close();
  }
}

async function openDestination(to: string): Promise<Destination> {
  if (/^s3:\/\//i.test(to)) return (await import('./write/bucket.ts')).bucketDestination(to);
  if (/^[a-z][a-z\d+.-]+:\/\//i.test(to)) throw new ConfigError(['--to takes a folder, or s3://bucket/folder']);
  return folderDestination(to);
}

/** With no retries, so that a wrong address fails at once. */
async function requireSpace({ client, clientKey, password, space }: ExportRequest): Promise<void> {
  const graph = new Graph({ client, clientKey, password, connections: 1, retryMs: 0 });
  try {
    const spaces = await listSpaces(graph);
    if (spaces.includes(space)) return;
    await refuseHiddenSpace(graph, space, client.user);
    throw new ConfigError([`there is no space ${space}${spaces.length > 0 ? `; there are ${spaces.join(', ')}` : ''}`]);
  } finally {
    await graph.close();
  }
}

async function run(
  graph: Graph,
  destination: Destination,
  request: ExportRequest & { retryMs: number },
): Promise<Manifest> {
  const plan = await planExport(graph, request);
  const earlier = await readManifest(destination, request.to);
  const names = [...(plan.importPlan ? [IMPORT_FILE] : []), ...plan.tables.map(({ name }) => name)];
  const resumed = request.overwrite ? undefined : await toResume(earlier, plan, names, destination, request.to);
  const throttle = new Throttle(() => request.caps ?? {}, { signal: request.signal });
  // A cursor means nothing to graphd. What graphd began is small, and is begun again, so that one count vouches for it.
  const goesOn = resumed?.via === 'storaged' && request.via !== 'graphd';
  const reader = await openReader(graph, plan, throttle, goesOn ? { ...request, via: 'storaged' } : request);
  try {
    if (goesOn) {
      const rows = [...resumed.files, resumed.current?.file].reduce((sum, file) => sum + (file?.rows ?? 0), 0);
      request.onNote?.(`going on with the export begun at ${resumed.startedAt}, which has ${rows} rows`);
    } else if (request.overwrite || resumed) await clearAway(destination, earlier, names);
    const manifest: Manifest = goesOn
      ? resumed
      : {
          ...{ formatVersion: 1, status: 'unfinished', space: request.space, startedAt: new Date().toISOString() },
          ...{ via: reader.via, fingerprint: plan.fingerprint, files: [], doubts: [] },
        };
    await saveManifest(destination, manifest);
    const { checkpointMs = CHECKPOINT_MS, onProgress } = request;
    const lookUp = lookUpThrough(graph, throttle);
    await writeAll(graph, plan, { reader, lookUp, throttle, destination, manifest, checkpointMs, onProgress }, request);
    return manifest;
  } finally {
    reader.close();
  }
}

/** Undefined where the folder is free. Throws where something would be overwritten. */
async function toResume(
  earlier: Manifest | undefined,
  plan: ExportPlan,
  names: readonly string[],
  destination: Destination,
  to: string,
): Promise<Manifest | undefined> {
  const refuse = (what: string): ConfigError =>
    new ConfigError([`${to} already has ${what}; choose another folder, or add --overwrite`]);
  if (earlier?.status === 'unfinished' && earlier.fingerprint === plan.fingerprint) return earlier;
  if (earlier?.status === 'unfinished')
    throw refuse('an unfinished export of another cluster, schema or choice of files');
  if (earlier) throw refuse('a finished export');
  for (const name of names) if (await destination.has(name)) throw refuse(name);
  return undefined;
}

function lookUpThrough(graph: Graph, throttle: Throttle): LookUp {
  const inBatches = async <T>(keys: Buffer[], fetch: (some: Buffer[]) => Promise<T[]>): Promise<T[]> => {
    const answers: T[][] = [];
    for (let at = 0; at < keys.length; at += LOOK_UP_KEYS) {
      const some = keys.slice(at, at + LOOK_UP_KEYS);
      answers.push(await fetch(some));
      await throttle.spend({ rows: some.length, requests: 1 });
    }
    return answers.flat();
  };
  return {
    properties: ({ schema }, keys) => inBatches(keys, (some) => fetchProperties(graph, schema, some)),
    async edgesFrom({ schema, element }, ids) {
      const edges = await inBatches(ids, (some) => fetchEdgesFrom(graph, schema, some));
      return edges.map(({ src, dst, rank, props }) => [src, dst, rank, ...inSchemaOrder(element, props)]);
    },
  };
}

async function writeAll(graph: Graph, plan: ExportPlan, exporting: Exporting, request: ExportRequest): Promise<void> {
  const { reader, lookUp, destination, manifest } = exporting;
  try {
    for (const table of plan.tables.slice(manifest.files.length)) await writeTable(table, exporting);
    const doubts = [
      ...manifest.files.flatMap((file) => file.doubts),
      ...(await uncovered(plan.tables, reader, lookUp)),
      ...(await reader.doubts(plan.elements)),
    ];
    for (const { name } of manifest.files) {
      if (!(await destination.has(name)))
        doubts.push({ subject: name, problem: 'it was written, and has since been removed' });
    }
    if ((await planExport(graph, request)).fingerprint !== plan.fingerprint) {
      doubts.push({ subject: request.space, problem: 'its schema changed while it was exported; export it again' });
    }
    if (plan.importPlan) {
      const notes = ['Load with: graphdrop run --config import.yaml --create-schema --address HOST:PORT'];
      if (doubts.length > 0) notes.push('This export is INCOMPLETE:', ...doubts.map(describeDoubt));
      const config = importConfig(
        plan.importPlan,
        manifest.files.map(({ longestRowBytes }) => longestRowBytes),
      );
      await destination.finish(IMPORT_FILE, Buffer.from(`${notes.map((note) => `# ${note}\n`).join('')}${config}`));
    }
    manifest.doubts = doubts;
    manifest.status = doubts.length > 0 ? 'incomplete' : 'complete';
    manifest.finishedAt = new Date().toISOString();
    await saveManifest(destination, manifest);
  } catch (cause) {
    const reason = request.signal?.aborted ? 'it was told to stop' : (cause as Error).message;
    throw new Error(`the export is incomplete: ${reason}\nRun it again to go on from where it stopped.`, { cause });
  }
}
