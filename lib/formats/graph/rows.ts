import type { ElementKind } from '../../config/model.ts';

// A whole graph in one file becomes flat rows with these keys, whichever tool wrote it.

export const GRAPH_COLUMNS = {
  /** `node` or `edge`. */
  kind: '@kind',
  node: '@node',
  /** A JSON array. */
  labels: '@labels',
  edge: '@edge',
  source: '@source',
  target: '@target',
  type: '@type',
} as const;

export const ROW_KINDS: Readonly<Record<ElementKind, string>> = { vertex: 'node', edge: 'edge' };

export interface GraphProperty {
  readonly kind: ElementKind;
  readonly name: string;
  /** A property type. Absent: the file declares none. */
  readonly type?: string;
}

const UNTYPED = 'any';
const PROPERTY_COLUMN = /^@(node|edge)\.(.*?)(?::(\w+))?$/s;

/** As in `@node.age:int64`. Nodes and edges never share a column, as a name may have another type in each. */
export function propertyColumn({ kind, name, type = name.includes(':') ? UNTYPED : undefined }: GraphProperty): string {
  return `@${ROW_KINDS[kind]}.${name}${type === undefined ? '' : `:${type}`}`;
}

export function readPropertyColumn(column: string): GraphProperty | undefined {
  const [, owner, name, type] = PROPERTY_COLUMN.exec(column) ?? [];
  if (owner === undefined) return undefined;
  return { kind: owner === 'edge' ? 'edge' : 'vertex', name, type: type === UNTYPED ? undefined : type };
}
