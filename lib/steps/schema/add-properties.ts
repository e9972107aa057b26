import { JobFailure } from '../../engine/context.ts';
import { readSchema } from '../../nebula/describe.ts';
import type { Graph } from '../../nebula/graph.ts';
import { GraphError } from '../../nebula/graph-error.ts';
import type { SpaceSchema } from '../../nebula/schema.ts';
import type { Alteration } from '../plan.ts';

/** ALTER has no IF NOT EXISTS, so one that fails is judged by whether the properties are there, as after a retry. */
export async function addProperties(
  graph: Graph,
  schema: SpaceSchema,
  alterations: readonly Alteration[],
): Promise<void> {
  let found: SpaceSchema | undefined;
  const isDone = ({ element, props }: Alteration): boolean => {
    const own = found?.elements.find(({ name }) => name === element)?.props ?? [];
    return props.every((prop) => own.some(({ name }) => name === prop));
  };
  for (const alteration of alterations) {
    if (isDone(alteration)) continue;
    try {
      await graph.execute(alteration.statement);
    } catch (error) {
      if (!(error instanceof GraphError) || error.kind === 'unavailable') throw error;
      found = await readSchema(graph, schema.name);
      if (isDone(alteration)) continue;
      // Its own spelling varies between releases.
      if (!/^Schema exis\w+ before/.test(error.message)) throw error;
      throw new JobFailure(
        `the server refused ${alteration.statement}, as it never takes back the name of a dropped property; rename the column, or map it to another name. No row was written`,
      );
    }
  }
}
