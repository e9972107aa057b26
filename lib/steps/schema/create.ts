import { HAND_OVER, JobFailure, type TaskContext } from '../../engine/context.ts';
import type { Results } from '../../engine/task.ts';
import { describe } from '../../mapping/bind/match-properties.ts';
import { readSchema } from '../../nebula/describe.ts';
import { fetchProperties } from '../../nebula/lookup.ts';
import { quoteName } from '../../nebula/ngql/literals.ts';
import type { ElementSchema, SpaceSchema } from '../../nebula/schema.ts';
import { withGraph } from '../shared/connect.ts';
import { readPlan } from '../shared/work-files.ts';
import { addProperties } from './add-properties.ts';
import { isAnyCached, outwaitHeartbeats } from './stale-ids.ts';

/** Creates what the plan found missing, and waits until it can be written to. It may run twice. */
export async function create(context: TaskContext<'create'>): Promise<Results['create'] | typeof HAND_OVER> {
  const { import: config, creates, schema, existingElements } = await readPlan(context, context.spec.plan);
  const { space, elements = [], alterations = [] } = creates ?? {};
  const names = schema.elements.slice(existingElements).map(({ kind, name }) => ({ kind, spelling: quoteName(name) }));
  const hasOldIds = !space && (await isAnyCached(context, config, names));
  if (space) await withGraph(context, config, { space: undefined, connections: 1 }, (graph) => graph.execute(space));
  await withGraph(context, config, { connections: 1 }, async (graph) => {
    for (const statement of elements) await graph.execute(statement);
    await addProperties(graph, schema, alterations);
    refuseSurprises(schema, await readSchema(graph, config.space));
    const id = schema.idType.kind === 'int' ? '0' : '"0"';
    for (const element of schema.elements.slice(existingElements)) {
      await fetchProperties(graph, element, [Buffer.from(element.kind === 'edge' ? `${id}->${id}` : id)]);
    }
  });
  // A daemon that has not heard of a new property cannot read the rows that another has written with it.
  const mustWait = hasOldIds || alterations.length > 0;
  return !mustWait || (await outwaitHeartbeats(context, config)) ? {} : HAND_OVER;
}

/** IF NOT EXISTS accepts whatever someone else has created meanwhile, and the rows were checked against the plan's. */
function refuseSurprises(planned: SpaceSchema, found: SpaceSchema | undefined): void {
  const outline = (element?: ElementSchema): string =>
    JSON.stringify(element?.props.map(({ name, type, nullable }) => [name, type, nullable]));
  const other = planned.elements.find(
    (element) => outline(element) !== outline(found?.elements.find(({ name }) => name === element.name)),
  );
  const hasSameIds = JSON.stringify(found?.idType) === JSON.stringify(planned.idType);
  if (hasSameIds && !other) return;
  const what = hasSameIds && other ? describe(other) : `space ${planned.name}`;
  throw new JobFailure(`${what} was created or changed by someone else while the job planned; run the job again`);
}
