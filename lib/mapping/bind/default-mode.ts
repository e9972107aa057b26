import type { Settings } from '../../config/model.ts';
import type { SpaceSchema } from '../../nebula/schema.ts';
import type { Binding, BoundMapping } from './binding.ts';
import { describe } from './match-properties.ts';

/** What decides how a mapping with no `mode` is written. */
export interface DefaultModeFacts {
  readonly schema: SpaceSchema;
  readonly parallelEdges: Settings['parallelEdges'];
  /** Whether the graph is known to have no row of the element at this position. */
  isEmpty(element: number): boolean;
}

/** Makes each mapping with no `mode` destroy nothing: neither properties that it does not map, nor parallel edges. */
export function withDefaultModes(
  bindings: readonly Binding[],
  { schema, parallelEdges, isEmpty }: DefaultModeFacts,
  warnings: Set<string>,
): Binding[] {
  const mappedByJob = schema.elements.map(() => new Set<string>());
  for (const { element, props } of bindings.flatMap(({ mappings }) => mappings))
    for (const { name } of props) mappedByJob[element].add(name);

  const insertMayClear = (mapping: BoundMapping): boolean => {
    const { element, props } = mapping;
    if (choosesPropertiesByRow(mapping)) return true;
    if (props.length === schema.elements[element].props.length) return false;
    // A new key holds only what the job's earlier rows gave it.
    return !isEmpty(element) || props.length < mappedByJob[element].size || props.some(({ omitEmpty }) => omitEmpty);
  };
  const settle = (mapping: BoundMapping, { ranks }: Binding): BoundMapping => {
    const isMultigraph =
      mapping.kind === 'edge' && mapping.isMultigraph && !mapping.rank && parallelEdges === undefined;
    const isUnranked = mapping.kind === 'edge' && !mapping.rank && mapping.props.length > 0;
    // A multigraph's edges stay apart whatever their mode.
    const mayCollapse = isUnranked && (mapping.isDefaultAction || mapping.isMultigraph) && !mapping.label;
    if (parallelEdges === 'keep' && isUnranked && !mayCollapse) {
      const key = mapping.label ? 'label' : 'mode';
      warnings.add(`parallelEdges: keep leaves ${describe(mapping)} alone, as its ${key} lets the last row win`);
    }
    const guard = mayCollapse && parallelEdges !== 'last' ? (parallelEdges ?? 'stop') : undefined;
    return {
      ...mapping,
      action: mapping.isDefaultAction && insertMayClear(mapping) ? 'UPSERT' : mapping.action,
      parallelEdges: isMultigraph ? (ranks ? 'keep' : 'number') : guard,
    };
  };
  return bindings.map((binding) => ({
    ...binding,
    mappings: binding.mappings.map((mapping) => settle(mapping, binding)),
  }));
}

/** Whether a cell or a function says which of the mapping's properties a row gives. */
export function choosesPropertiesByRow({ namedProps, function: code }: BoundMapping): boolean {
  return namedProps !== undefined || code?.isStrict === true;
}
