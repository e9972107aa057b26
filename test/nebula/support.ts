import { readFileSync } from 'node:fs';
import { onTestFinished } from 'vitest';
import { Graph } from '../../lib/nebula/graph.ts';
import { startSandbox } from '../../lib/sandbox/index.ts';
import { sharedPath } from '../support/shared.ts';

export const SEEDED = { seed: 20240331, numRuns: 500 };

/** Outputs of NebulaGraph's own code, or undefined where they are absent. */
export function vectors(name) {
  const path = sharedPath(`nebula/vectors/${name}.jsonl`);
  const lines = path && readFileSync(path, 'utf8').trim().split('\n');
  return lines?.map((line) => JSON.parse(line));
}

export async function sandboxWith(ngql, options = {}) {
  const sandbox = await startSandbox(options);
  onTestFinished(() => sandbox.close());
  if (ngql) sandbox.run(ngql);
  return sandbox;
}

export function space(idType, schema) {
  return `CREATE SPACE s(partition_num=3, replica_factor=1, vid_type=${idType}); USE s; ${schema}`;
}

export function graphAt(addresses, { tls, ...options } = {}) {
  const graph = new Graph({
    client: { addresses: [addresses].flat(), user: 'root', connectionsPerAddress: 1, retryInitialMs: 2, tls },
    password: 'nebula',
    space: 's',
    connections: 1,
    retryMs: 20_000,
    ...options,
  });
  onTestFinished(() => graph.close());
  return graph;
}

/** Answers the next requests that match with these faults, in turn. */
export function failNext(sandbox, pattern, ...faults) {
  sandbox.faults.onRequest = (text) => (pattern.test(text) ? faults.shift() : undefined);
}

export function sent(sandbox, pattern) {
  return sandbox.requests.filter((text) => pattern.test(text)).length;
}
