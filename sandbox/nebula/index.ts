import type { Cluster } from './engine/cluster.ts';
import { dumpCatalog, findHalfEdges, findStaleEntries } from './engine/dump.ts';
import { Graph } from './graph.ts';
import { answerCall, type Service } from './graph-service.ts';
import { answerMetaCall } from './meta-service.ts';
import { Sessions } from './sessions.ts';
import { answerStorageCall, type Storage } from './storage-service.ts';
import type { Faults, HalfEdge, Sandbox, SandboxOptions, SpaceDump, WriteCounts } from './types.ts';
import { Listener, LOOPBACK } from './wire/listener.ts';
import type { Answer } from './wire/peer.ts';
import type { Call } from './wire/thrift.ts';

export type * from './types.ts';

/** Starts an in-memory stand-in for NebulaGraph 3.8, listening on loopback only. */
export async function startSandbox(options: SandboxOptions = {}): Promise<Sandbox> {
  const graphd: Listener = new Listener((call: Call): Answer => answerCall(service, call));
  const metad: Listener = new Listener((call: Call): Answer => answerMetaCall(graph.catalog, cluster, call));
  const storageds: Listener[] = Array.from(
    { length: options.storageHosts ?? 1 },
    (_: unknown, at: number): Listener =>
      new Listener((call: Call): Answer => answerStorageCall(storage, storageds[at], call)),
  );
  const inner = [metad, ...storageds];
  const { version = '3.8.0', storageVersion = version, offlineStorageHosts = 0 } = options;
  const cluster: Cluster = {
    hostName: LOOPBACK,
    graph: graphd,
    meta: metad,
    storage: storageds,
    versions: { GRAPH: version, STORAGE: storageVersion },
    offline: storageds.slice(0, offlineStorageHosts),
    elections: 0,
  };
  const graph = new Graph(options, cluster);
  const sessions = new Sessions(options);
  const faults: Faults = {
    expireSessions: (): void => sessions.expireAll(),
    setDown: (down: boolean): void => graphd.setDown(down),
    setStorageDown: (down: boolean): void => {
      for (const listener of inner) listener.setDown(down);
    },
    moveLeaders: (): void => void cluster.elections++,
  };
  const service: Service = { options, graph, sessions, faults, requests: [] };
  const storage: Storage = { catalog: graph.catalog, cluster, faults, schemaDelayMs: options.schemaDelayMs ?? 0 };
  // graphd first, since only its port can be taken.
  await graphd.listen(options.port ?? 0);
  for (const listener of inner) await listener.listen(0);
  return {
    port: graphd.port,
    address: `${LOOPBACK}:${graphd.port}`,
    requests: service.requests,
    faults,
    run: (ngql: string): void => graph.runScript(ngql),
    dump: (): Record<string, SpaceDump> => dumpCatalog(graph.catalog),
    halfEdges: (): HalfEdge[] => findHalfEdges(graph.catalog),
    staleEntries: (): string[] => findStaleEntries(graph.catalog),
    openSessions: (): number => sessions.count,
    counts: (): WriteCounts => ({ ...graph.counts }),
    close: async (): Promise<void> => {
      await Promise.all([graphd, ...inner].map((listener: Listener): Promise<void> => listener.close()));
    },
  };
}
