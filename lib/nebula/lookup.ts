import { requireReadable } from './broken-reads.ts';
import type { Graph } from './graph.ts';
import { GraphError } from './graph-error.ts';
import { idLiteral, MIN_INT64, quoteName } from './ngql/literals.ts';
import type { ElementSchema } from './schema.ts';
import { formatValue, type GraphValue, isKind, type TaggedValue } from './wire/graph-value.ts';

const BATCH_KEYS = 1000;
/** An answer with properties can be far larger than its question. */
const PROPERTY_BATCH_KEYS = 200;
const BATCH_BYTES = 256 * 1024;
const BATCHES_IN_FLIGHT = 8;
const NO_TAGS: readonly string[] = Object.freeze([]);

type Properties = ReadonlyMap<string, GraphValue>;

interface Fetch<Answer> {
  readonly on: string;
  readonly yields: string;
  readonly batchKeys: number;
  readonly absent: Answer;
  /** A row's key, as `keyText` spells it, and what the row says of it. */
  readonly read: (row: readonly GraphValue[]) => readonly [string, Answer];
}

/** Whether each id literal has any tag. The server answers for a vertex with any, but reads only the row of `anyTag`. */
export function fetchVertexExistence(graph: Graph, anyTag: string, ids: readonly Buffer[]): Promise<boolean[]> {
  return fetchAll<boolean>(graph, ids, {
    on: quoteName(anyTag),
    yields: 'id(vertex) AS v',
    batchKeys: BATCH_KEYS,
    absent: false,
    read: ([id]) => [keyText(id), true],
  });
}

/** The tags of each id literal, in the same order, or `only` that one. A vertex that does not exist has none. */
export function fetchTags(graph: Graph, ids: readonly Buffer[], only?: string): Promise<(readonly string[])[]> {
  // Vertices with the same tags share one array.
  const tagLists = new Map<string, readonly string[]>();
  return fetchAll(graph, ids, {
    on: only === undefined ? '*' : quoteName(only),
    yields: 'id(vertex) AS v, tags(vertex) AS t',
    batchKeys: BATCH_KEYS,
    absent: NO_TAGS,
    read: ([id, tags]) => {
      const names = expectKind(tags, 'list').values.map(formatValue);
      const signature = names.join('\0');
      if (!tagLists.has(signature)) tagLists.set(signature, names);
      return [keyText(id), tagLists.get(signature) ?? names];
    },
  });
}

/** A key is `SRC->DST` or `SRC->DST@RANK` in id literals, with rank 0 left out. */
export function fetchEdgeExistence(graph: Graph, edgeType: string, keys: readonly Buffer[]): Promise<boolean[]> {
  return fetchAll<boolean>(graph, keys, {
    on: quoteName(edgeType),
    yields: 'src(edge) AS s, dst(edge) AS d, rank(edge) AS r',
    batchKeys: BATCH_KEYS,
    absent: false,
    read: ([src, dst, rank]) => [edgeKeyText(src, dst, rank), true],
  });
}

/** The properties under each key, or undefined where that tag or edge is absent. */
export async function fetchProperties(
  graph: Graph,
  element: ElementSchema,
  keys: readonly Buffer[],
): Promise<(Properties | undefined)[]> {
  if (keys.length > 0) requireReadable('existence', [element], 'its rows cannot be looked up');
  return fetchAll<Properties | undefined>(graph, keys, {
    on: quoteName(element.name),
    yields: element.kind === 'vertex' ? 'vertex AS v' : 'edge AS e',
    batchKeys: PROPERTY_BATCH_KEYS,
    absent: undefined,
    read: ([value]) => {
      // A vertex with any tag at all gives a row, so only its tags tell.
      if (isKind(value, 'vertex')) return [keyText(value.id), value.tags.get(element.name)];
      const { src, dst, rank, props } = expectKind(value, 'edge');
      return [edgeKeyText(src, dst, rank), props];
    },
  });
}

/** Every edge of one type that starts at these id literals. */
export async function fetchEdgesFrom(
  graph: Graph,
  element: ElementSchema,
  ids: readonly Buffer[],
): Promise<Extract<TaggedValue, { kind: 'edge' }>[]> {
  requireReadable('neighbours', [element], 'its edges cannot be followed');
  const from = Buffer.from(`GO FROM ${ids.map((id) => id.toString('latin1')).join()}`, 'latin1');
  const over = Buffer.from(` OVER ${quoteName(element.name)} YIELD edge AS e`);
  return (await graph.execute(Buffer.concat([from, over]))).rows.map(([value]) => expectKind(value, 'edge'));
}

/** The statements that delete every edge at these vertices, each by its own key. They are text of one character a byte. */
export async function edgeDeletions(graph: Graph, types: readonly string[], ids: Buffer): Promise<string[]> {
  const over = ` OVER ${types.map(quoteName).join()} BIDIRECT YIELD type(edge) AS t, src(edge) AS s, dst(edge) AS d, rank(edge) AS r`;
  const { rows } = await graph.execute(Buffer.concat([Buffer.from('GO FROM '), ids, Buffer.from(over)]));
  return types.flatMap((type) => {
    // nGQL cannot write the least rank.
    const own = rows.filter(([name, , , rank]) => formatValue(name) === type && rank !== MIN_INT64);
    const keys = [...new Set(own.map(([, src, dst, rank]) => edgeKeyText(src, dst, rank)))];
    const start = Buffer.from(`DELETE EDGE ${quoteName(type)} `).toString('latin1');
    const length = Math.ceil(keys.length / BATCH_KEYS);
    return Array.from({ length }, (_, at) => start + keys.slice(at * BATCH_KEYS, (at + 1) * BATCH_KEYS).join());
  });
}

async function fetchAll<Answer>(graph: Graph, keys: readonly Buffer[], fetch: Fetch<Answer>): Promise<Answer[]> {
  const answers = new Array<Answer>(keys.length).fill(fetch.absent);
  let next = 0;
  const work = async (): Promise<void> => {
    try {
      while (next < keys.length) {
        const start = next;
        for (let bytes = 0; next < keys.length && next - start < fetch.batchKeys && bytes < BATCH_BYTES; next++) {
          bytes += keys[next].length + 1;
        }
        const batch = keys.slice(start, next).map((key) => key.toString('latin1'));
        const found = await fetchBatch(graph, batch, fetch);
        for (let i = 0; i < batch.length; i++) answers[start + i] = found.get(batch[i]) as Answer;
      }
    } catch (error) {
      next = keys.length;
      throw error;
    }
  };
  // Waiting for them all leaves nothing in flight after a failure.
  const outcomes = await Promise.allSettled(Array.from({ length: BATCHES_IN_FLIGHT }, work));
  for (const outcome of outcomes) if (outcome.status === 'rejected') throw outcome.reason;
  return answers;
}

async function fetchBatch<Answer>(
  graph: Graph,
  keys: readonly string[],
  fetch: Fetch<Answer>,
): Promise<Map<string, Answer>> {
  const found = new Map<string, Answer>();
  for (const key of keys) found.set(key, fetch.absent);
  const statement = Buffer.concat([
    Buffer.from(`FETCH PROP ON ${fetch.on} `),
    Buffer.from(`${[...found.keys()].join(',')} YIELD ${fetch.yields}`, 'latin1'),
  ]);
  for (const row of (await graph.execute(statement)).rows) {
    const [key, answer] = fetch.read(row);
    // Passing over it would report a key that exists as absent.
    if (!found.has(key)) {
      throw new GraphError('fatal', `a look-up answered for ${Buffer.from(key, 'latin1')}, which was not asked for`);
    }
    found.set(key, answer);
  }
  return found;
}

/** An id's literal, one character a byte. */
function keyText(id: GraphValue): string {
  return typeof id === 'bigint' && id !== MIN_INT64 ? String(id) : idLiteral(id).toString('latin1');
}

function edgeKeyText(src: GraphValue, dst: GraphValue, rank: GraphValue): string {
  return `${keyText(src)}->${keyText(dst)}${rank === 0n ? '' : `@${rank}`}`;
}

function expectKind<Kind extends TaggedValue['kind']>(
  value: GraphValue,
  kind: Kind,
): Extract<TaggedValue, { kind: Kind }> {
  if (isKind(value, kind)) return value;
  throw new GraphError('fatal', `a look-up answered with "${formatValue(value)}" in place of a value of type ${kind}`);
}
