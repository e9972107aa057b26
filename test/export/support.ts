import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { exportSpace } from '../../lib/export/export-space.ts';
import { Graph } from '../../lib/nebula/graph.ts';
import { readDefinition } from '../../lib/nebula/read-definition.ts';
import { runJob, sandboxWith, scratchFolder } from '../support/jobs.ts';

const clientOf = ({ address }) => ({ addresses: [address], user: 'root', connectionsPerAddress: 1, retryInitialMs: 2 });

export async function exported(sandbox, space, more = {}) {
  const to = more.to ?? scratchFolder();
  return { to, manifest: await exportSpace({ client: clientOf(sandbox), password: 'nebula', space, to, ...more }) };
}

/** All that a space holds, and its definition. */
export async function contentOf(sandbox, space) {
  const graph = new Graph({ client: clientOf(sandbox), password: 'nebula', space, connections: 1, retryMs: 0 });
  const { definition } = await readDefinition(graph, space).finally(() => graph.close());
  return { definition, ...sandbox.dump()[space] };
}

/** Loads an export into an empty server. */
export async function reloaded(folder) {
  const sandbox = await sandboxWith();
  appendFileSync(join(folder, 'import.yaml'), 'client: { heartbeat: 1ms }\n');
  const { report } = await runJob(sandbox, { folder, settings: { createSchema: true, verifyPercent: 100 } });
  return { sandbox, report };
}
