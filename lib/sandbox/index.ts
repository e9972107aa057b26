import { dumpCatalog, findHalfEdges } from './engine/dump.ts';
import { Graph } from './graph.ts';
import { answerCall, type Service } from './graph-service.ts';
import { Sessions } from './sessions.ts';
import type { Faults, HalfEdge, Sandbox, SandboxOptions, SpaceDump, WriteCounts } from './types.ts';
import { type Answer, Listener, LOOPBACK } from './wire/listener.ts';
import type { Call } from './wire/thrift.ts';

export type * from './types.ts';

/** Starts an in-memory stand-in for NebulaGraph 3.8, listening on loopback only. */
export async function startSandbox(options: SandboxOptions = {}): Promise<Sandbox> {
  const graph = new Graph(options);
  const sessions = new Sessions(options);
  const listener: Listener = new Listener((call: Call): Answer => answerCall(service, call));
  const faults: Faults = {
    expireSessions: (): void => sessions.expireAll(),
    setDown: (down: boolean): void => listener.setDown(down),
  };
  const service: Service = { options, graph, sessions, faults, requests: [] };
  const port = await listener.listen(options.port ?? 0);
  return {
    port,
    address: `${LOOPBACK}:${port}`,
    requests: service.requests,
    faults,
    run: (ngql: string): void => graph.runScript(ngql),
    dump: (): Record<string, SpaceDump> => dumpCatalog(graph.catalog),
    halfEdges: (): HalfEdge[] => findHalfEdges(graph.catalog),
    openSessions: (): number => sessions.count,
    counts: (): WriteCounts => ({ ...graph.counts }),
    close: (): Promise<void> => listener.close(),
  };
}
