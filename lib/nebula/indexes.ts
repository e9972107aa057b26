import type { ElementKind } from '../config/model.ts';
import type { Graph } from './graph.ts';
import { KEYWORDS } from './ngql/ddl.ts';
import { quoteName } from './ngql/literals.ts';
import { namedRows } from './ngql/read-definition.ts';
import type { ElementSchema } from './schema.ts';
import { formatValue, isKind } from './wire/graph-value.ts';

export interface LiveIndex {
  readonly kind: ElementKind;
  readonly name: string;
  readonly element: string;
  readonly props: readonly string[];
}

/** The graph has the space selected. */
export async function listIndexes(graph: Graph, kind: ElementKind): Promise<LiveIndex[]> {
  return (await namedRows(graph, `SHOW ${KEYWORDS[kind]} INDEXES`)).map((row) => ({
    kind,
    name: String(row['Index Name']),
    element: String(row['By Tag'] ?? row['By Edge']),
    props: isKind(row.Columns, 'list') ? row.Columns.values.map(formatValue) : [],
  }));
}

/** How the last rebuild of an index went. Undefined if it had none that the server remembers. */
export async function rebuildStatus(graph: Graph, { kind, name }: LiveIndex): Promise<string | undefined> {
  const rows = await namedRows(graph, `SHOW ${KEYWORDS[kind]} INDEX STATUS`);
  return rows.find((row) => String(row.Name) === name)?.['Index Status']?.toString();
}

/** Whether an index of the element finds any row. The server chooses which index. */
export async function hasIndexEntries(graph: Graph, { kind, name }: ElementSchema): Promise<boolean> {
  const key = kind === 'vertex' ? 'id(vertex)' : 'src(edge)';
  return (await graph.execute(`LOOKUP ON ${quoteName(name)} YIELD ${key} AS k | LIMIT 1`)).rows.length > 0;
}
