import { pMapIterable } from 'p-map';
import { ConfigError } from '../../base/errors.ts';
import { type Import, onlyKindOf } from '../../config/model.ts';
import type { TaskContext } from '../../engine/context.ts';
import { assumeSchema } from '../../mapping/bind/assumed-schema.ts';
import { hasElement, missingSchema } from '../../mapping/infer/missing.ts';
import { newProperties } from '../../mapping/infer/new-properties.ts';
import { addProfile, emptyProfile, type Profile } from '../../mapping/infer/profile.ts';
import { newPropsOf } from '../../mapping/infer/profiler.ts';
import { listSpaces, readSchema, refuseHiddenSpace } from '../../nebula/describe.ts';
import type { Graph } from '../../nebula/graph.ts';
import { addPropertiesStatement, createStatements, schemaOf } from '../../nebula/ngql/ddl.ts';
import type { SpaceSchema } from '../../nebula/schema.ts';
import { hookEffects } from '../hooks/hook-effects.ts';
import type { InferenceInputs, JobInputs, Plan } from '../plan.ts';
import { withGraph } from '../shared/connect.ts';
import { IO_CONCURRENCY, readJson } from '../shared/work-files.ts';

type Target = Pick<Plan, 'schema' | 'graph' | 'existingElements' | 'creates' | 'typeNotes'> &
  Partial<Pick<Plan, 'warnings'>>;

/** What the rows will land on or, if only the rows can tell what to create, the inputs for inference by which they are read. */
export async function findTarget(
  context: TaskContext<'schema'>,
  graph: Graph,
  jobInputs: JobInputs,
): Promise<Target | InferenceInputs> {
  const config = jobInputs.import;
  if (context.spec.provisional) return expectedTarget(context, graph, jobInputs);
  const live = await readLive(context, graph, config);
  const { createSchema, addProperties } = config.settings;
  if (createSchema || (addProperties && live)) {
    const inferenceInputs = context.spec.profiles === undefined ? inferenceInputsOf(jobInputs, live) : undefined;
    if (inferenceInputs) return inferenceInputs;
    const profile = await readProfiles(context);
    const target =
      live && !createSchema ? liveTarget(live) : completedTarget(config, live, profile, await graph.utcOffsetSeconds());
    return addProperties ? withNewProperties(target, config, profile) : target;
  }
  if (live !== undefined) return liveTarget(live);
  const spaces = await listSpaces(graph);
  const others = spaces.length > 0 ? `; it has ${spaces.slice(0, 20).join(', ')}` : '';
  throw new ConfigError([`the graph has no space ${config.space}${others}. Correct its name, or add --create-schema`]);
}

function liveTarget(schema: SpaceSchema): Target {
  return { schema, graph: 'live', existingElements: schema.elements.length };
}

async function readLive(
  context: TaskContext<'schema'>,
  graph: Graph,
  config: Import,
): Promise<SpaceSchema | undefined> {
  const live = await readSchema(graph, config.space);
  if (live) return live;
  const options = { space: undefined, connections: 1, schemaWaitMs: 0 };
  await withGraph(context, config, options, (own) => refuseHiddenSpace(own, config.space, config.client.user));
  return undefined;
}

/** The graph as the before hooks, which have not run, are expected to leave it. */
async function expectedTarget(
  context: TaskContext<'schema'>,
  graph: Graph,
  { import: config, tables }: JobInputs,
): Promise<Target> {
  const effects = hookEffects(config.hooks.before, config.space);
  const live = effects.dropsSpace ? undefined : await readLive(context, graph, config);
  const kept = live && effects.redefines ? { ...live, elements: [] } : live;
  return {
    schema: assumeSchema(config, kept, await graph.utcOffsetSeconds(), tables),
    graph: effects.changesData ? 'unknown' : live === undefined || effects.emptiesSpace ? 'empty' : 'live',
    existingElements: kept?.elements.length ?? 0,
  };
}

/** Undefined if the graph and the config's `schema` have all that the mappings name. */
function inferenceInputsOf(jobInputs: JobInputs, live: SpaceSchema | undefined): InferenceInputs | undefined {
  const { schema: declared, settings } = jobInputs.import;
  const existing = (live?.elements ?? []).map(({ kind, name, props }) => ({
    ...{ kind, name },
    props: settings.addProperties ? props.map((prop) => prop.name) : undefined,
  }));
  const toCreate = settings.createSchema
    ? (declared?.elements ?? []).filter((each) => !hasElement(existing, each))
    : [];
  const known = [...existing, ...toCreate.map(({ kind, name }) => ({ kind, name }))];
  const gainsProperties = jobInputs.tables.some((table) =>
    table.mappings.some((mapping) => newPropsOf(mapping, table, known).length > 0),
  );
  const isCovered = jobInputs.tables.every((table) =>
    table.mappings.every(
      ({ kind, name, nameFrom }) =>
        !nameFrom && (table.names ?? [name]).some((each) => hasElement(known, { kind, name: each })),
    ),
  );
  if (!gainsProperties && (!settings.createSchema || (isCovered && (live ?? declared)))) return undefined;
  return { ...jobInputs, known };
}

async function readProfiles({ ledger, store, spec }: TaskContext<'schema'>): Promise<Profile> {
  const sum = emptyProfile();
  const results = spec.profiles === undefined ? [] : await ledger.resultsOf<'profile'>(spec.profiles);
  const read = ({ output }: { output: string }): Promise<Profile> => readJson(store, output);
  for await (const profile of pMapIterable(results, read, { concurrency: IO_CONCURRENCY })) addProfile(sum, profile);
  return sum;
}

function completedTarget(
  config: Import,
  live: SpaceSchema | undefined,
  profile: Profile,
  utcOffsetSeconds: number,
): Target {
  const { missing, notes, typeNotes } = missingSchema(live, config.schema, profile);
  const added = schemaOf(config.space, missing, utcOffsetSeconds);
  const { space, ...statements } = createStatements(config.space, missing);
  return {
    schema: { ...(live ?? added), elements: [...(live?.elements ?? []), ...added.elements] },
    graph: live ? 'live' : 'empty',
    existingElements: live?.elements.length ?? 0,
    warnings: notes,
    typeNotes: typeNotes.length > 0 ? typeNotes : undefined,
    creates: live && missing.elements.length === 0 ? undefined : { ...statements, space: live ? undefined : space },
  };
}

function withNewProperties(target: Target, config: Import, profile: Profile): Target {
  const { schema, existingElements, creates, warnings = [], typeNotes = [] } = target;
  const only = onlyKindOf(config.settings);
  const live = schema.elements.slice(0, existingElements).filter(({ kind }) => kind === (only ?? kind));
  const found = newProperties(live, config.schema, profile);
  if (found.additions.length === 0) return target;
  const added = schemaOf(schema.name, { idType: '', elements: found.additions }, schema.utcOffsetSeconds).elements;
  const elements = schema.elements.map((element) => ({
    ...element,
    props: [...element.props, ...(added.find(({ name }) => name === element.name)?.props ?? [])],
  }));
  const alterations = found.additions.map((each) => ({
    element: each.name,
    props: each.props.map(({ name }) => name),
    statement: addPropertiesStatement(each),
  }));
  const allTypeNotes = [...typeNotes, ...found.typeNotes];
  return {
    ...target,
    schema: { ...schema, elements },
    creates: { ...creates, alterations },
    warnings: [...warnings, ...found.notes],
    typeNotes: allTypeNotes.length > 0 ? allTypeNotes : undefined,
  };
}
