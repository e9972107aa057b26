import type { ElementKind, Import } from '../../config/model.ts';
import type { Graph } from '../../nebula/graph.ts';
import { hasIndexEntries, rebuildStatus } from '../../nebula/indexes.ts';
import { createIndex, KEYWORDS } from '../../nebula/ngql/ddl.ts';
import { harmlessName } from '../../nebula/ngql/harmful-names.ts';
import { quoteName } from '../../nebula/ngql/literals.ts';
import type { SpaceSchema } from '../../nebula/schema.ts';
import type { Plan } from '../plan.ts';
import type { Vacancy } from './vacancy.ts';

/** The config's indexes that the space lacks, and those that an earlier job created but never filled. */
export async function owedIndexes(
  graph: Graph,
  config: Import,
  schema: SpaceSchema,
  { indexes: live, isEmpty }: Vacancy,
): Promise<Plan['indexes']> {
  const creates: string[] = [];
  const toRebuild: Record<ElementKind, string[]> = { vertex: [], edge: [] };
  for (const declared of config.schema?.elements ?? []) {
    const { kind } = declared;
    const element = asCreated(
      schema.elements.filter((each) => each.kind === kind),
      declared.name,
      'element',
    );
    if (element === undefined) continue;
    for (const index of declared.indexes) {
      const props = index.props.flatMap((field) => {
        const prop = asCreated(element.props, field.name, 'property');
        return prop ? { ...field, name: prop.name } : [];
      });
      const fields = JSON.stringify(props.map(({ name }) => name));
      const existing = live.find((each) => each.kind === kind && each.name === index.name);
      if (existing === undefined) {
        // The server refuses a second index on the same properties.
        const hasTwin = live.some((each) => each.element === element.name && JSON.stringify(each.props) === fields);
        if (hasTwin || props.length < index.props.length) continue;
        creates.push(createIndex({ ...declared, name: element.name }, { ...index, props }));
      } else {
        if (existing.element !== element.name || isEmpty(schema.elements.indexOf(element))) continue;
        const status = await rebuildStatus(graph, existing);
        if (status === undefined ? await hasIndexEntries(graph, element) : status === 'FINISHED') continue;
      }
      toRebuild[kind].push(quoteName(index.name));
    }
  }
  const rebuilds = (['vertex', 'edge'] as const)
    .filter((kind) => toRebuild[kind].length > 0)
    .map((kind) => `REBUILD ${KEYWORDS[kind]} INDEX ${toRebuild[kind].join(', ')}`);
  return rebuilds.length > 0 ? { creates, rebuilds } : undefined;
}

function asCreated<Named extends { readonly name: string }>(
  all: readonly Named[],
  name: string,
  of: 'element' | 'property',
): Named | undefined {
  return all.find((each) => each.name === name) ?? all.find((each) => each.name === harmlessName(name, of));
}
