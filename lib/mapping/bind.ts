import { omitsEmptyByDefault } from '../config/blocks/mapping.ts';
import { ConfigError } from '../config/config-error.ts';
import type { Column, IdMapping, Mapping, PropertyMapping, Source } from '../config/model.ts';
import type { ElementSchema, SpaceSchema } from '../nebula/schema.ts';
import { filterColumns, foldName, positionsOf } from './columns.ts';
import { CompiledMapping } from './compile.ts';
import type { Shape } from './head.ts';
import type { BoundMapping, Layout, Locate } from './layout.ts';

/** Collects what is wrong, so that every mistake is reported at once. */
export interface Findings {
  readonly problems: Set<string>;
  readonly warnings: Set<string>;
}

const KIND_NAMES = { vertex: 'tag', edge: 'edge type' } as const;

/** Fits a source's mappings to one shape of file and to the schema. The header is known to have their columns. */
export function bindLayout(
  source: Source,
  sourceIndex: number,
  shape: Shape,
  schema: SpaceSchema,
  findings: Findings,
): Layout {
  const { delimiter, header, width } = shape;
  // A file with no header to bind names to is empty, so where they point does not matter.
  const locate: Locate = (column: Column): number =>
    typeof column === 'number' ? column : header ? positionsOf(column, header)[0] : 0;
  const countsDuplicates = source.mappings.every((mapping) => mapping.kind === 'vertex');
  const problem = (text: string): void => void findings.problems.add(`${source.path}: ${text}`);
  const warning = (text: string): void => void findings.warnings.add(`${source.path}: ${text}`);

  const mappings = source.mappings.flatMap((mapping, origin): BoundMapping[] => {
    const element = schema.elements.findIndex(({ kind, name }) => kind === mapping.kind && name === mapping.name);
    if (element < 0) {
      const known = schema.elements.filter(({ kind }) => kind === mapping.kind);
      problem(`space ${schema.name} has no ${describe(mapping)}${suggest(mapping.name, known)}`);
      return [];
    }
    const definition = schema.elements[element];
    const omitEmpty = omitsEmptyByDefault(mapping.action);
    const props = mapping.action.startsWith('DELETE')
      ? []
      : (mapping.props ??
        propsFromHeader(definition, header ?? [], source, problem).map((prop) => ({ ...prop, omitEmpty })));
    const isEmptyFile = source.csv.withHeader && header === undefined;
    const problems = isEmptyFile && !mapping.props ? [] : propertyProblems(mapping, props, definition);
    problems.forEach(problem);
    if (problems.length > 0) return [];
    typeWarnings(props, definition).forEach(warning);
    if (header && !mapping.props && props.length === 0 && definition.props.length > 0 && replacesRow(mapping)) {
      problem(`the header names no property of ${describe(mapping)}; list its props, or write "props: []" for none`);
    }
    const bound = { element, origin, countsDuplicates, filterColumns: filterColumns(mapping).map(locate) };
    return [{ ...locateKey(mapping, locate), ...bound, props: props.map((prop) => locateProperty(prop, locate)) }];
  });

  const { withHeader: _, ...csv } = source.csv;
  const { batchRows } = source;
  const layout: Layout = { source: sourceIndex, dialect: { ...csv, delimiter }, header, width, batchRows, mappings };
  for (const mapping of mappings) compileProblems(mapping, layout, schema).forEach(problem);
  return layout;
}

/** Compiling is what finds a bad date pattern or time zone. */
function compileProblems(mapping: BoundMapping, layout: Layout, schema: SpaceSchema): readonly string[] {
  try {
    new CompiledMapping(mapping, 0, layout, schema);
    return [];
  } catch (error) {
    if (error instanceof ConfigError) return error.problems.map((text) => `${describe(mapping)}: ${text}`);
    throw error;
  }
}

function propsFromHeader(
  element: ElementSchema,
  header: readonly string[],
  source: Source,
  problem: (text: string) => void,
): PropertyMapping[] {
  return element.props.flatMap(({ name }) => {
    const [column, another] = positionsOf(name, header);
    if (another !== undefined) problem(`the header names "${name}" more than once; rename one, or map it by index`);
    return column === undefined ? [] : [{ name, column, format: source.format }];
  });
}

function propertyProblems(mapping: Mapping, props: readonly PropertyMapping[], element: ElementSchema): string[] {
  const unknown = props
    .filter(({ name }) => !element.props.some((property) => property.name === name))
    .map(({ name }) => `${describe(mapping)} has no property ${name}${suggest(name, element.props)}`);
  const leftOut = element.props
    .filter(({ name, nullable, hasDefault }) => !nullable && !hasDefault && !props.some((prop) => prop.name === name))
    .map(({ name }) => `${describe(mapping)} needs ${name}, which is NOT NULL and has no default; map a column to it`);
  return replacesRow(mapping) ? [...unknown, ...leftOut] : unknown;
}

function replacesRow({ action }: Mapping): boolean {
  return ['INSERT', 'REPLACE', 'REPLACE_ONLY', 'CREATE_ONLY'].includes(action);
}

function typeWarnings(props: readonly PropertyMapping[], element: ElementSchema): string[] {
  const family = (type: string): string => type.replace(/^fixed_|\d+$|\(.*\)$/g, '').replace('float', 'double');
  return props.flatMap(({ name, type }) => {
    const actual = element.props.find((property) => property.name === name)?.type ?? '';
    if (type === undefined || family(type) === family(actual)) return [];
    return [`${element.name}.${name} is ${type} in the config and ${actual} in the graph; it is read as ${actual}`];
  });
}

function describe(mapping: Pick<Mapping, 'kind' | 'name'>): string {
  return `${KIND_NAMES[mapping.kind]} ${mapping.name}`;
}

function suggest(name: string, known: readonly { readonly name: string }[]): string {
  const otherCase = known.find((candidate) => foldName(candidate.name) === foldName(name));
  if (otherCase) return `; names are case-sensitive, so write ${otherCase.name}`;
  if (known.length === 0) return '; create it first';
  return `; it has ${known
    .slice(0, 20)
    .map((candidate) => candidate.name)
    .join(', ')}${known.length > 20 ? ' and more' : ''}`;
}

function locateKey(mapping: Mapping, locate: Locate): Mapping<number> {
  const id = ({ parts, ...rest }: IdMapping): IdMapping<number> => ({
    ...rest,
    parts: parts.map((part) => ('column' in part ? { column: locate(part.column) } : part)),
  });
  const shared = { props: [], label: mapping.label && { ...mapping.label, column: locate(mapping.label.column) } };
  if (mapping.kind === 'vertex') return { ...mapping, ...shared, id: id(mapping.id) };
  const rank = mapping.rank === undefined ? undefined : locate(mapping.rank);
  return { ...mapping, ...shared, src: id(mapping.src), dst: id(mapping.dst), rank };
}

function locateProperty(property: PropertyMapping, locate: Locate): PropertyMapping<number> {
  const { column, nulls } = property;
  return {
    ...property,
    column: locate(column),
    nulls: nulls && { ...nulls, alternatives: nulls.alternatives.map(locate) },
  };
}
