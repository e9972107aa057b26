import type { ClientSettings, Import } from '../../config/model.ts';
import { ResumableFailure, type TaskEnvironment } from '../../engine/context.ts';
import type { Host } from '../../engine/host.ts';
import { Graph, type GraphOptions } from '../../nebula/graph.ts';
import { GraphError } from '../../nebula/graph-error.ts';
import { AddressBook } from '../../nebula/session/session.ts';

const HEARTBEAT_MS = 10_000;
const SCHEMA_WAIT_HEARTBEATS = 3.5;

/** A worker's tasks share what they learn, so that each need not wait on a dead address again. */
const addressBooks = new WeakMap<Host, AddressBook>();

/** DDL reaches each graphd and storaged at its next heartbeat. */
export function heartbeatMsOf({ client }: Import): number {
  return client.heartbeatMs ?? HEARTBEAT_MS;
}

export function currentClientOf(host: Host, { space, client }: Import): ClientSettings {
  return host.currentClient?.(space) ?? client;
}

/** The client's settings with its secrets. */
export async function credentialsOf(
  host: Pick<Host, 'password' | 'secret'>,
  { client }: Pick<Import, 'client'>,
): Promise<Pick<GraphOptions, 'client' | 'password' | 'clientKey'>> {
  const secret = async (name: string | undefined): Promise<string | undefined> => name && host.secret(name);
  const clientKey = {
    key: await secret(client.tls?.keySecret),
    passphrase: await secret(client.tls?.passphraseSecret),
  };
  return { client, password: await host.password(), clientKey };
}

/** Lends a few connections to the import's space. Logins outlive sockets, so they are always signed out. */
export async function withGraph<T>(
  { host, shouldStop, holdsLease, noteUnknownOutcome }: TaskEnvironment,
  config: Import,
  options: Partial<GraphOptions>,
  use: (graph: Graph) => Promise<T>,
): Promise<T> {
  if (options.shelf === undefined) await host.sessions?.clear();
  const addressBook = addressBooks.get(host) ?? new AddressBook();
  addressBooks.set(host, addressBook);
  const graph = new Graph({
    ...(await credentialsOf(host, { client: currentClientOf(host, config) })),
    rotatedPassword: () => host.password(),
    addressBook,
    space: config.space,
    connections: 4,
    retryMs: host.limits.retryMs,
    schemaWaitMs: SCHEMA_WAIT_HEARTBEATS * heartbeatMsOf(config),
    shouldStop,
    maySend: holdsLease,
    ...options,
  });
  try {
    return await use(graph);
  } finally {
    await graph.close();
    const at = graph.lastUnknownOutcomeAt;
    if (at !== undefined) noteUnknownOutcome(host.now() - (Date.now() - at));
  }
}

/** A job's first word with the graph is not retried, so that a wrong address is reported within seconds. */
export function makeFirstContact(environment: TaskEnvironment, config: Import): Promise<void> {
  const { host } = environment;
  return withGraph(environment, config, { space: undefined, connections: 1, retryMs: 0 }, async (graph) => {
    if (host.limits.waitForFirstContact) return graph.logIn();
    const faults = await graph.checkAddresses().catch((error: unknown) => {
      throw error instanceof GraphError && error.kind === 'unavailable' ? new ResumableFailure(error.message) : error;
    });
    for (const fault of faults) host.onWarning?.(`${fault}; going on with the other addresses`);
  });
}
