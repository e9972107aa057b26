import type { Graph } from './graph.ts';
import { namedRows } from './ngql/read-definition.ts';

/** How a job of the server's own, such as a rebuild, has ended: `FINISHED` if well. Undefined while it goes on. */
export async function serverJobEnding(graph: Graph, job: string): Promise<string | undefined> {
  const status = String((await namedRows(graph, `SHOW JOB ${job}`))[0]?.Status);
  return /^(QUEUE|RUNNING)$/.test(status) ? undefined : status;
}
