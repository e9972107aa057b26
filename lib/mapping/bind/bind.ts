import type { Column, ElementKind, Mapping, RowFunctionRef, Source } from '../../config/model.ts';
import { nameAmong } from '../../nebula/ngql/harmful-names.ts';
import type { ElementSchema, SpaceSchema } from '../../nebula/schema.ts';
import { filterColumns, findName, mappedColumns, positionsOf, recordColumns } from '../columns.ts';
import { freeColumns, takersOfNewColumns } from '../free-columns.ts';
import { hasOwnFractions, type MappedTable } from '../mapped-table.ts';
import { rewriteMapping, rewriteProperty, type Visitor } from '../visitor.ts';
import { type Binding, type BoundMapping, MAX_WRITES_PER_ROW } from './binding.ts';
import {
  describe,
  type MatchContext,
  matchProperties,
  type PropertyMatch,
  replacesRow,
  suggest,
  suggestProperty,
  typeWarnings,
} from './match-properties.ts';
import { withSourceSpellings } from './source-spellings.ts';

/** Collects what is wrong, so that every mistake is reported at once. */
export interface BindingProblems {
  readonly problems: Set<string>;
  readonly warnings: Set<string>;
}

export interface JobFacts {
  /** In milliseconds since 1970. It is frozen, so that a retry writes the same values. */
  readonly startedAt: number;
  readonly only?: ElementKind;
  /** The schema has every tag and edge type that the rows name. */
  readonly isInferred?: boolean;
  /** The table's files end with their headers. */
  readonly isHeaderOnly?: boolean;
}

interface BindingContext extends MatchContext {
  readonly schema: SpaceSchema;
  readonly rewrite: Visitor<number>;
  problem(text: string): void;
  warning(text: string): void;
}

/** Fits a table's mappings to its columns and to the schema. The header is known to have their columns. */
export function bindMappings(
  source: Source,
  sourceIndex: number,
  table: MappedTable,
  schema: SpaceSchema,
  findings: BindingProblems,
  { startedAt, only, isInferred, isHeaderOnly }: JobFacts,
): Binding {
  const { dialect, header, width, maxWidth, hasUsualWidth, unnamed } = table;
  // A file with no header to bind names to is empty, so where they point does not matter.
  const column = (wanted: Column): number =>
    typeof wanted === 'number' ? wanted : header ? positionsOf(wanted, header)[0] : 0;
  const context: BindingContext = {
    ...{ source, table, header, schema, startedAt, utcOffsetSeconds: schema.utcOffsetSeconds },
    rewrite: { column, variables: { jobStart: new Date(startedAt).toISOString() } },
    problem: (text) => void findings.problems.add(`${source.path}: ${text}`),
    warning: (text) => void findings.warnings.add(`${source.path}: ${text}`),
  };
  // A graph may have no edges. The other kind's mappings still reject its broken rows.
  const hasRows = ({ kind, nameFrom }: Mapping): boolean =>
    !(table.isMixed && isInferred && nameFrom) ||
    schema.elements.length === 0 ||
    schema.elements.some((element) => element.kind === kind);
  const listed = table.mappings.filter((mapping) => mapping.kind === (only ?? mapping.kind) && hasRows(mapping));
  const countsDuplicates =
    !source.repeatsVertices && (table.isMixed === true || listed.every((mapping) => mapping.kind === 'vertex'));
  // With no row, no cell names anything that the space could lack.
  const forCells = isHeaderOnly ? { ...context, problem: (): void => undefined } : context;
  const mappings = listed.flatMap((mapping, origin) =>
    (mapping.nameFrom ? bindToEach(mapping, forCells) : bindToOne(mapping, context)).map((bound) =>
      withSourceSpellings(
        { ...bound, origin, countsDuplicates: countsDuplicates && mapping.kind === 'vertex' } as BoundMapping,
        source,
      ),
    ),
  );
  if (mappings.length > MAX_WRITES_PER_ROW) {
    context.problem(
      `its mappings could write ${mappings.length} tags and edge types, and the most is ${MAX_WRITES_PER_ROW}; split it`,
    );
  }
  warnOfUnreadColumns(listed, mappings, context);
  if (listed.length === table.mappings.length && findings.problems.size === 0) warnOfNewColumns(mappings, context);

  return {
    source: sourceIndex,
    dialect,
    header,
    width,
    maxWidth,
    hasUsualWidth,
    unnamed,
    batchRows: source.batchRows,
    ranks: table.ranks,
    mappings,
  };
}

type Bound = Omit<BoundMapping, 'origin' | 'countsDuplicates'>;

function bindToOne(listed: Mapping, fileBinding: BindingContext): Bound[] {
  const [mapping, context] = listed.function ? onRecords(listed, listed.function, fileBinding) : [listed, fileBinding];
  const { schema, source, table, header, problem } = context;
  const known = schema.elements.filter(({ kind }) => kind === mapping.kind);
  const names = known.map(({ name }) => name);
  const spellings = table.names ?? [mapping.name];
  const element = spellings
    .map((name) => known[source.auto ? findName(name, names) : names.indexOf(nameAmong(names, name, 'element'))])
    .find(Boolean);
  if (!element) {
    const advice = table.names ? '. A file that maps itself is named after one, or is in a folder that is' : '';
    problem(
      `space ${schema.name} has no ${describe({ ...mapping, name: spellings.join(' or ') })}${suggest(mapping.name, known)}${advice}`,
    );
    return [];
  }
  const fit = matchProperties(mapping, element, context);
  const unknown = fit.strays.map(
    ({ name }) => `${describe(element)} has no property ${name}${suggestProperty(name, element)}`,
  );
  const problems = table.isEmpty && !header && (!mapping.props || source.auto) ? [] : [...unknown, ...fit.problems];
  problems.forEach(problem);
  if (problems.length > 0) return [];
  if (header && !mapping.props && fit.props.length === 0 && element.props.length > 0 && replacesRow(mapping)) {
    problem(`the header names no property of ${describe(element)}; list its props, or write "props: []" for none`);
  }
  return [bound(mapping, element, fit, context)];
}

/** The keys of a function's records take the place of the file's header. */
function onRecords(mapping: Mapping, code: RowFunctionRef, context: BindingContext): [Mapping, BindingContext] {
  const names = context.schema.elements.map(({ name }) => name);
  const element = context.schema.elements.find(({ name }) => name === nameAmong(names, mapping.name, 'element'));
  const header = recordColumns(mapping, mapping.props ? [] : element?.props.map(({ name }) => name));
  const column = (wanted: Column): number => (typeof wanted === 'number' ? wanted : header.indexOf(wanted));
  const isStrict = !mapping.props && element !== undefined && element.props.length > 0;
  return [
    { ...mapping, function: { ...code, columns: header, isStrict } },
    { ...context, header, rewrite: { ...context.rewrite, column } },
  ];
}

/** A cell may name any tag or edge type, so what does not fit one of them faults only the rows that name it. */
function bindToEach(mapping: Mapping, context: BindingContext): Bound[] {
  const { schema, problem } = context;
  const elements = schema.elements.filter(({ kind }) => kind === mapping.kind);
  const kind = describe(mapping);
  if (elements.length === 0)
    problem(`a column names the ${kind}, and space ${schema.name} has none; create them first`);
  const fits = elements.map((element) => matchProperties(mapping, element, context));
  for (const { name } of fits[0]?.strays ?? []) {
    if (fits.every(({ strays }) => strays.some((stray) => stray.name === name))) {
      problem(
        `no ${kind} of space ${schema.name} has a property ${name}; add it with --add-properties, or leave the column out`,
      );
    }
  }
  if (fits.length > 0 && fits.every(({ problems }) => problems.length > 0)) fits[0].problems.forEach(problem);
  return elements.map((element, at) => ({
    ...bound(mapping, element, fits[at], context),
    strays: fits[at].strays.map((stray) => rewriteProperty(stray, context.rewrite)),
    unfit: fits[at].problems[0],
  }));
}

function bound(
  mapping: Mapping,
  element: ElementSchema,
  fit: PropertyMatch,
  { schema, table, rewrite, warning }: BindingContext,
): Bound {
  typeWarnings(fit.props, element).forEach(warning);
  return {
    ...rewriteMapping({ ...mapping, props: undefined, time: undefined }, rewrite),
    name: element.name,
    element: schema.elements.indexOf(element),
    props: fit.props.map((prop) => rewriteProperty(prop, rewrite)),
    namedProps: fit.named.length > 0 ? fit.named.map((prop) => rewriteProperty(prop, rewrite)) : undefined,
    filterColumns: filterColumns(mapping).map(rewrite.column),
    filtersFractions: hasOwnFractions(table, filterColumns(mapping)) || undefined,
  };
}

/** Where the header picks the properties, a column that nothing reads beside a property with no column is likely a slip. */
function warnOfUnreadColumns(
  listed: readonly Mapping[],
  mappings: readonly BoundMapping[],
  context: BindingContext,
): void {
  const { header = [], schema, rewrite, warning } = context;
  if (listed.every(({ props }) => props)) return;
  const read = new Set(mappedColumns(mappings).map(rewrite.column));
  const unread = header
    .filter((cell, column) => cell.trim() !== '' && !read.has(column))
    .map((cell) => JSON.stringify(cell));
  for (const mapping of unread.length > 0 && !listed.some((each) => each.function) ? mappings : []) {
    if (listed[mapping.origin].props || mapping.nameFrom || !replacesRow(mapping)) continue;
    const unset = schema.elements[mapping.element].props.filter(
      ({ name }) => !mapping.props.some((prop) => prop.name === name),
    );
    if (unset.length === 0) continue;
    const names = unset.map(({ name }) => name).join(', ');
    warning(
      `${describe(mapping)} gets no ${names}, and nothing reads ${unread.slice(0, 20).join(', ')}; if they belong together, list the props`,
    );
  }
}

/** Where the header picks the properties, a column that matches none is left out. Such a job loads, and says so. */
function warnOfNewColumns(mappings: readonly BoundMapping[], { table, schema, warning }: BindingContext): void {
  const takers = takersOfNewColumns(table.mappings, schema.elements);
  if (takers.length === 0) return;
  const read = new Set(mappedColumns(mappings));
  const filtered = mappings.flatMap((mapping) => mapping.filterColumns);
  const unread = freeColumns(table.mappings, table).filter((at) => !read.has(at) && !filtered.includes(at));
  if (unread.length === 0) return;
  const names = unread.slice(0, 20).map((at) => JSON.stringify(table.header?.[at]));
  const [columns, them] = unread.length === 1 ? ['column', 'it'] : ['columns', 'them'];
  const how = takers.length === 1 ? 'add' : 'list each under the props of its mapping, and add';
  warning(
    `no property of ${takers.map(describe).join(' or ')} matches the ${columns} ${names.join(', ')}${unread.length > 20 ? ' and more' : ''}, so the job leaves ${them} out. To load ${them}, ${how} --add-properties (the setting addProperties); to end this warning, list the props`,
  );
}
