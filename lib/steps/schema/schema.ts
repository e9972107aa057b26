import { sumOf } from '../../base/counts.ts';
import { ConfigError } from '../../base/errors.ts';
import { onlyKindOf } from '../../config/model.ts';
import { CompiledMapping } from '../../convert/compile.ts';
import { MAX_ELEMENTS } from '../../convert/keys/write-record.ts';
import type { TaskContext } from '../../engine/context.ts';
import type { Results } from '../../engine/task.ts';
import { bindMappings } from '../../mapping/bind/bind.ts';
import { type Binding, type BoundMapping, distinctFits } from '../../mapping/bind/binding.ts';
import { withDefaultModes } from '../../mapping/bind/default-mode.ts';
import { describe } from '../../mapping/bind/match-properties.ts';
import { checkNamesakes } from '../../mapping/infer/namesakes.ts';
import { readSpaceId, spaceIsEmpty } from '../../nebula/describe.ts';
import type { Graph } from '../../nebula/graph.ts';
import type { SpaceSchema } from '../../nebula/schema.ts';
import type { JobInputs, Plan } from '../plan.ts';
import { whyUnrankable } from '../ranks/refusals.ts';
import { settleFiles } from '../revise/settle-files.ts';
import { makeFirstContact, withGraph } from '../shared/connect.ts';
import { readJson, writeJson } from '../shared/work-files.ts';
import { bucketCount } from './buckets.ts';
import { checkLookUps } from './look-ups.ts';
import { withoutMisfits } from './misfits.ts';
import { owedIndexes } from './owed-indexes.ts';
import { findTarget } from './target.ts';
import { findAbsentKeys, findVacancy } from './vacancy.ts';

/** Freezes the graph's schema and fits every mapping to it, or refuses the job with all that does not fit. */
export async function schema(context: TaskContext<'schema'>): Promise<Results['schema']> {
  const { spec, store, outputKey, host } = context;
  const jobInputs = await readJson<JobInputs>(store, spec.jobInputs);
  const config = jobInputs.import;
  if (spec.firstContact) await makeFirstContact(context, config);
  const [spaceId, target] = await withGraph(
    context,
    config,
    { space: undefined },
    async (graph) =>
      [
        spec.provisional ? undefined : await readSpaceId(graph, config.space),
        await findTarget(context, graph, jobInputs),
      ] as const,
  );
  if ('known' in target) {
    await writeJson(store, outputKey, settleFiles(target).plan);
    return { output: outputKey, buckets: 0, needsProfile: true };
  }

  const findings = {
    problems: new Set<string>(),
    warnings: new Set([...jobInputs.warnings, ...(target.warnings ?? [])]),
  };
  if (config.settings.createSchema) {
    const existing = [...target.schema.elements.slice(0, target.existingElements), ...(config.schema?.elements ?? [])];
    for (const warning of checkNamesakes(
      jobInputs.tables,
      existing.map(({ name }) => name),
    ))
      findings.warnings.add(warning);
  }
  const facts = {
    startedAt: context.state().startedAt,
    only: onlyKindOf(config.settings),
    isInferred: config.settings.createSchema,
  };
  const withRows = new Set(
    jobInputs.files.flatMap(({ size, dataStart, binding }) => (size > dataStart ? binding : [])),
  );
  const misfits = jobInputs.tables.map(() => new Set<string>());
  const bound = jobInputs.tables.map((table, at) => {
    const source = config.sources[table.source];
    const binding = bindMappings(
      source,
      table.source,
      table,
      target.schema,
      { ...findings, problems: misfits[at] },
      { ...facts, isHeaderOnly: !withRows.has(at) },
    );
    for (const problem of distinctFits(binding.mappings, target.schema).flatMap((mapping) =>
      compileProblems(mapping, binding, target.schema),
    ))
      misfits[at].add(`${source.path}: ${problem}`);
    const unrankable = withRows.has(at) && whyUnrankable(binding.mappings, config.settings, context.state().options);
    if (unrankable) findings.problems.add(`${source.path}: ${unrankable}`);
    return binding;
  });
  const {
    problems,
    bindings: asListed,
    ...fitted
  } = withoutMisfits(
    jobInputs,
    bound,
    misfits.map((own) => [...own]),
  );
  for (const problem of problems) findings.problems.add(problem);
  const inSpace = <T>(use: (graph: Graph) => Promise<T>): Promise<T> => withGraph(context, config, {}, use);
  const vacancy = await inSpace((graph) => findVacancy(graph, config, target));
  const { isEmpty, hasNoVertices } = vacancy;
  const { parallelEdges } = config.settings;
  const bindings = withDefaultModes(asListed, { schema: target.schema, parallelEdges, isEmpty }, findings.warnings);
  // What a hook is yet to create is only assumed, and is checked once it is real.
  if (!spec.provisional) checkLookUps(target.schema, bindings, config.settings, context.state().options, findings);
  if (target.schema.elements.length > MAX_ELEMENTS)
    findings.problems.add(`graphdrop loads spaces of at most ${MAX_ELEMENTS} tags and edge types`);
  if (findings.problems.size > 0) throw new ConfigError([...findings.problems]);

  if (config.settings.requireEmptySpace && target.graph === 'live') {
    const existing = { ...target.schema, elements: target.schema.elements.slice(0, target.existingElements) };
    if (!(await inSpace((graph) => spaceIsEmpty(graph, existing)))) {
      throw new ConfigError([`space ${config.space} is not empty, and requireEmptySpace is set; nothing was written`]);
    }
  }
  const mayIndex = config.settings.createSchema && !spec.provisional;
  const serverWork = await inSpace(async (graph) => ({
    hasNoVertices,
    absentKeys: await findAbsentKeys(graph, target, vacancy, bindings),
    indexes: mayIndex ? await owedIndexes(graph, config, target.schema, vacancy) : undefined,
  }));
  const graph = config.settings.clearSpace ? 'empty' : target.graph;
  const buckets = bucketCount(
    sumOf(jobInputs.files, ({ size }) => size),
    host.limits,
  );
  const plan: Plan = {
    ...jobInputs,
    ...target,
    ...fitted,
    ...serverWork,
    graph,
    bindings,
    buckets,
    warnings: [...findings.warnings],
  };
  await writeJson(store, outputKey, settleFiles(plan).plan);
  const numbersEdges = bindings.some(({ mappings }) => mappings.some((each) => each.parallelEdges === 'number'));
  return {
    output: outputKey,
    buckets,
    spaceId,
    creates: target.creates && true,
    indexes: plan.indexes && true,
    numbersEdges: numbersEdges || undefined,
  };
}

/** Compiling is what finds a bad date pattern, time zone or constant. */
function compileProblems(mapping: BoundMapping, binding: Binding, schema: SpaceSchema): readonly string[] {
  try {
    new CompiledMapping(mapping, 0, binding, schema);
    return [];
  } catch (error) {
    if (error instanceof ConfigError) return error.problems.map((text) => `${describe(mapping)}: ${text}`);
    throw error;
  }
}
