import type { Import } from '../../config/model.ts';
import type { Binding } from '../../mapping/bind/binding.ts';
import { isDelete, OP_OF_ACTION } from '../../mapping/op.ts';
import { tagsIn, whyUnreadable } from '../../nebula/broken-reads.ts';
import { hasVertices } from '../../nebula/describe.ts';
import type { Graph } from '../../nebula/graph.ts';
import { GraphError } from '../../nebula/graph-error.ts';
import { hasIndexEntries, type LiveIndex, listIndexes } from '../../nebula/indexes.ts';
import { hookEffects } from '../hooks/hook-effects.ts';
import type { Plan } from '../plan.ts';

type Target = Pick<Plan, 'schema' | 'graph' | 'existingElements'>;

/** What the space is known to lack when the first row is written, which spares the server reads. */
export interface Vacancy {
  readonly hasNoVertices: boolean;
  /** Whether it has no row of the element at this position. */
  isEmpty(element: number): boolean;
  /** The space's indexes. */
  readonly indexes: readonly LiveIndex[];
}

/** The graph has the space selected, if there is one. */
export async function findVacancy(graph: Graph, config: Import, target: Target): Promise<Vacancy> {
  const { schema, existingElements } = target;
  const startsEmpty = target.graph === 'empty' || isEmptiedFirst(config);
  const isLive = target.graph === 'live';
  const tags = tagsIn(schema.elements.slice(0, existingElements));
  const findsNone = async (): Promise<boolean> =>
    whyUnreadable('match', tags, '') === undefined && !(await hasVertices(graph).catch(assumeSome));
  // No read is sure to find an edge that lacks an end, so a space with no vertex may still have edges.
  const hasNoVertices = isLive && (startsEmpty || tags.length === 0 || (await findsNone()));
  const kinds = new Set(schema.elements.slice(0, existingElements).map(({ kind }) => kind));
  return {
    hasNoVertices,
    isEmpty: (element) =>
      startsEmpty ||
      (isLive && element >= existingElements) ||
      (hasNoVertices && schema.elements[element].kind === 'vertex'),
    indexes: (await Promise.all([...kinds].map((kind) => listIndexes(graph, kind)))).flat(),
  };
}

/** Once a space has any index, storage reads each row that it is given, to remove its old entries, unless told not to. */
export async function findAbsentKeys(
  graph: Graph,
  { schema, graph: state }: Target,
  { hasNoVertices, isEmpty, indexes }: Vacancy,
  bindings: readonly Binding[],
): Promise<Plan['absentKeys']> {
  if (indexes.length === 0) return undefined;
  const mappings = bindings.flatMap((binding) => binding.mappings);
  const written = [...new Set(mappings.map(({ element }) => element))].filter((element) =>
    indexes.some(({ kind }) => kind === schema.elements[element].kind),
  );
  const all: number[] = [];
  for (const element of written) {
    const { kind, name } = schema.elements[element];
    const own = indexes.filter((index) => index.kind === kind && index.element === name).length;
    // Edges with no ends may be there, but none that has an entry to leave behind.
    const hasNoEntries = async (): Promise<boolean> =>
      own === 0 || (own === 1 && !(await hasIndexEntries(graph, schema.elements[element]).catch(assumeSome)));
    if (isEmpty(element) || (hasNoVertices && (await hasNoEntries()))) all.push(element);
  }
  // A delete that a later row supersedes is never sent, so that row may find its key still there.
  const deletes = mappings.some(({ action, label }) => label !== undefined || isDelete(OP_OF_ACTION[action]));
  return { all, created: deletes || state !== 'live' ? [] : written };
}

/** Whether the config makes sure that the space holds no row when the first is written. */
function isEmptiedFirst({ settings, hooks, space }: Import): boolean {
  const { emptiesSpace, changesData } = hookEffects(hooks.before, space);
  return settings.clearSpace || settings.requireEmptySpace || (emptiesSpace && !changesData);
}

/** A question that only saves work must not fail the job. */
function assumeSome(error: unknown): true {
  if (error instanceof GraphError && error.kind !== 'unavailable') return true;
  throw error;
}
