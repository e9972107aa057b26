import type { Import } from '../config/model.ts';
import { Graph, type GraphOptions } from '../nebula/graph.ts';
import { GraphError } from '../nebula/graph-error.ts';
import { JobFailure, type Workplace } from './context.ts';

/** DDL reaches graphd and storaged at their next heartbeats, which come every 10 s. */
const SCHEMA_WAIT_MS = 35_000;

/** Lends a few connections to the import's space. Logins outlive sockets, so they are always signed out. */
export async function withGraph<T>(
  { host, shouldStop }: Workplace,
  config: Import,
  options: Partial<GraphOptions>,
  use: (graph: Graph) => Promise<T>,
): Promise<T> {
  const graph = new Graph({
    client: config.client,
    password: await host.password(),
    space: config.space,
    connections: 4,
    retryMs: host.limits.retryMs,
    schemaWaitMs: SCHEMA_WAIT_MS,
    shouldStop,
    ...options,
  });
  try {
    return await use(graph);
  } finally {
    await graph.close();
  }
}

/** A job's first word with the graph is not retried, so that a wrong address is reported within seconds. */
export function makeFirstContact(workplace: Workplace, config: Import): Promise<void> {
  return withGraph(workplace, config, { space: undefined, connections: 1, retryMs: 0 }, async (graph) => {
    if (workplace.host.limits.waitForFirstContact) return void (await graph.execute('SHOW SPACES'));
    await graph.checkAddresses().catch((error: unknown) => {
      throw error instanceof GraphError && error.kind === 'unavailable' ? new JobFailure(error.message) : error;
    });
  });
}
