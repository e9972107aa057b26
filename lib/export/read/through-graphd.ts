import { setTimeout as sleep } from 'node:timers/promises';
import type { Throttle } from '../../base/throttle.ts';
import type { ElementDefinition, SpaceDefinition } from '../../config/model.ts';
import { requireReadable } from '../../nebula/broken-reads.ts';
import type { Graph } from '../../nebula/graph.ts';
import { GraphError } from '../../nebula/graph-error.ts';
import { quoteName } from '../../nebula/ngql/literals.ts';
import { namedRows } from '../../nebula/ngql/read-definition.ts';
import { serverJobEnding } from '../../nebula/server-jobs.ts';
import { type GraphValue, isKind } from '../../nebula/value-types.ts';
import type { Doubt } from '../doubts.ts';
import { type GraphReader, inSchemaOrder, type Page, type StoredRow } from './reader.ts';

const PAGE_ROWS = 1000;
const STATS_WAIT_MS = 120_000;
const STATS_POLL_MS = 500;

/** Storage's counts of rows, under keys such as `Tag person`, `Edge knows` and `Space vertices`. */
type Statistics = ReadonlyMap<string, number>;

interface Reading {
  readonly graph: Graph;
  readonly limit: number;
  readonly partitions: number;
  readStatistics(): Promise<Statistics>;
}

/** graphd has no cursor, so each tag or edge type is one answer of at most `limit` rows. */
export function graphdReader(graph: Graph, space: SpaceDefinition, throttle: Throttle, limit: number): GraphReader {
  requireReadable('match', space.elements, 'it must be exported through storaged');
  let statistics: Promise<Statistics> | undefined;
  const readStatistics = (): Promise<Statistics> => {
    statistics ??= countRows(graph);
    return statistics;
  };
  const reading = { graph, limit, partitions: space.partitions ?? 1, readStatistics };
  const counts = new Map<string, number>();

  async function* pages(element: ElementDefinition): AsyncGenerator<Page> {
    const rows = await readAll(reading, element);
    counts.set(element.name, rows.length);
    for (let at = 0; at < rows.length; at += PAGE_ROWS) yield { rows: rows.slice(at, at + PAGE_ROWS) };
    await throttle.spend({ rows: rows.length, requests: 1 });
  }

  /** Whether MATCH finds an edge with a missing end depends on the plan that it gets, so storage's count decides. */
  async function doubts(elements: readonly ElementDefinition[]): Promise<Doubt[]> {
    const edges = elements.filter(({ kind }) => kind === 'edge');
    if (edges.length === 0) return [];
    try {
      const stored = await readStatistics();
      return edges.flatMap((edge): Doubt | [] => {
        const [read, held] = [counts.get(edge.name), stored.get(`Edge ${edge.name}`)];
        if (read === undefined || read === held) return [];
        const cause = 'the others may lack an end, have expired or be new; export through storaged';
        return { subject: edge.name, problem: `graphd gave ${read} edges, and storage counts ${held}: ${cause}` };
      });
    } catch (error) {
      if (!(error instanceof GraphError)) throw error;
      const problem = `graphd can miss an edge that lacks an end, and the edges could not be counted: ${error.message}`;
      return [{ subject: 'edges', problem }];
    }
  }

  return { via: 'graphd', pages, doubts, close: () => {} };
}

/**
 * Undefined if there are more rows than the limit. Each partition applies a LIMIT by itself, and graphd holds all their
 * rows at once. So it is first asked for one partition's share, and for the rest only if storage counts few enough.
 */
async function matchWithinLimit(
  { graph, limit, partitions, readStatistics }: Reading,
  pattern: string,
  statistic: string,
): Promise<readonly (readonly GraphValue[])[] | undefined> {
  for (const most of new Set([Math.ceil(limit / partitions), limit])) {
    const { rows } = await graph.execute(`MATCH ${pattern} RETURN x LIMIT ${most + 1}`);
    if (rows.length <= most) return rows;
    if (most === limit) break;
    // A GUEST may not have rows counted, and may still export.
    const stored = await readStatistics().catch((error: unknown) => {
      if (!(error instanceof GraphError)) throw error;
    });
    if ((stored?.get(statistic) ?? 0) > limit) break;
  }
  return undefined;
}

async function readAll(reading: Reading, element: ElementDefinition): Promise<StoredRow[]> {
  // Given a name, MATCH would prefer an index, which hides the rows that are older than itself.
  const isNamed = element.indexes.length === 0;
  const label = isNamed ? `:${quoteName(element.name)}` : '';
  const pattern = element.kind === 'vertex' ? `(x${label})` : `()-[x${label}]->()`;
  const [type, whole] = element.kind === 'vertex' ? ['Tag', 'vertices'] : ['Edge', 'edges'];
  const rows = await matchWithinLimit(reading, pattern, isNamed ? `${type} ${element.name}` : `Space ${whole}`);
  if (!rows) {
    const { limit } = reading;
    const size = isNamed
      ? `${element.name} has more than ${limit} rows`
      : `${element.name} is indexed, so all ${whole} must be read, and there are more than ${limit}`;
    const advice = 'run export where it can reach metad and storaged, give --map-address, or raise --graphd-limit';
    throw new Error(`${size}, which is the most that is read through graphd; ${advice}`);
  }
  return rows.flatMap(([x]): StoredRow[] => {
    if (isKind(x, 'edge'))
      return x.type === element.name ? [[x.src, x.dst, x.rank, ...inSchemaOrder(element, x.props)]] : [];
    if (!isKind(x, 'vertex')) return [];
    const props = x.tags.get(element.name);
    return props ? [[x.id, ...inSchemaOrder(element, props)]] : [];
  });
}

async function countRows(graph: Graph): Promise<Statistics> {
  const [[job]] = (await graph.executeOnce('SUBMIT JOB STATS')).rows;
  for (const deadline = Date.now() + STATS_WAIT_MS; ; await sleep(STATS_POLL_MS)) {
    const ending = await serverJobEnding(graph, String(job));
    if (ending === 'FINISHED') break;
    if (ending !== undefined || Date.now() > deadline) {
      throw new GraphError('fatal', `the statistics job ${job} is ${ending ?? 'still not done'}`);
    }
  }
  const rows = await namedRows(graph, 'SHOW STATS');
  return new Map(rows.map((row) => [`${row.Type} ${row.Name}`, Number(row.Count)]));
}
