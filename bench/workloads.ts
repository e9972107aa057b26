import { join } from 'node:path';
import { appendLines, fillOnce, spaceWith } from './data-folder.ts';
import { CLEAN, DIRTY, friendships, people, WIDE_TYPES, wideRecords } from './rows.ts';

export const WORKLOADS = ['social', 'wide', 'dirty', 'many', 'indexed'] as const;
export type WorkloadName = (typeof WORKLOADS)[number];

export interface Workload {
  readonly name: string;
  readonly rows: number;
  /** It holds the data and `schema.ngql`. */
  readonly folder: string;
  /** The `sources` of the config that both tools run. */
  readonly sources: readonly { readonly path: string }[];
  /** Whether some of its rows are to be rejected. */
  readonly hasBadRows?: boolean;
}

interface Table {
  readonly kind: 'tags' | 'edges';
  readonly name: string;
  readonly props: Readonly<Record<string, string>>;
  readonly rows: number;
  readonly files: number;
  lines(): Iterator<string>;
}

/** `size` is the rows of social. */
export function prepareWorkload(name: WorkloadName, size: number, root: string): Workload {
  const folder = join(root, `${name}-${size}`);
  const tables = tablesOf(name, size);
  fillOnce(folder, schemaOf(tables, name === 'indexed'), () => {
    for (const table of tables) writeTable(table, folder);
  });
  const rows = tables.reduce((sum, table) => sum + table.rows, 0);
  return { name, folder, rows, sources: sourcesOf(name), hasBadRows: name === 'dirty' };
}

function sourcesOf(name: WorkloadName): Workload['sources'] {
  const id = (index: number): object => ({ type: 'INT', index });
  // Its edges repeat with other values, and the last is meant to win.
  const edgeMode = name === 'dirty' ? 'INSERT' : undefined;
  return tablesOf(name, 0).map(({ kind, name, props }) => {
    const key = kind === 'tags' ? { id: id(0) } : { src: { id: id(0) }, dst: { id: id(1) } };
    const first = Object.keys(key).length;
    const listed = Object.entries(props).map(([name, type], at) => ({ name, type, index: first + at }));
    return {
      path: `${name}-*.csv`,
      [kind]: [{ name, mode: kind === 'edges' ? edgeMode : undefined, ...key, props: listed }],
    };
  });
}

function tablesOf(name: WorkloadName, size: number): Table[] {
  const [vertices, edges] = [size / 5, (size * 4) / 5].map(Math.round);
  if (name === 'wide') {
    const props = Object.fromEntries(WIDE_TYPES.map((type, at) => [`c${at + 1}`, type]));
    return [{ kind: 'tags', name: 'record', props, rows: vertices, files: 1, lines: () => wideRecords(vertices) }];
  }
  const flaws = name === 'dirty' ? DIRTY : CLEAN;
  return [
    {
      kind: 'tags',
      name: 'person',
      props: { name: 'string', age: 'int', score: 'double', active: 'bool', joined: 'date' },
      rows: vertices,
      files: name === 'many' ? 1000 : 1,
      lines: () => people(vertices, flaws),
    },
    {
      kind: 'edges',
      name: 'knows',
      props: { since: 'int', weight: 'double' },
      rows: edges,
      files: name === 'many' ? 4000 : 1,
      lines: () => friendships(edges, vertices, flaws),
    },
  ];
}

function writeTable(table: Table, folder: string): void {
  const lines = table.lines();
  for (let file = 1; file <= table.files; file++) {
    const path = join(folder, `${table.name}-${String(file).padStart(4, '0')}.csv`);
    const rowsBy = (files: number): number => Math.round((table.rows * files) / table.files);
    appendLines(path, lines, rowsBy(file) - rowsBy(file - 1));
  }
}

function schemaOf(tables: readonly Table[], isIndexed: boolean): string {
  const elements = tables.map(({ kind, name, props }) => {
    const keyword = kind === 'tags' ? 'TAG' : 'EDGE';
    const columns = Object.entries(props).map((prop) => prop.join(' '));
    const index = isIndexed ? ` CREATE ${keyword} INDEX every_${name} ON ${name}();` : '';
    return `CREATE ${keyword} ${name}(${columns.join(', ')});${index}`;
  });
  return spaceWith('INT64', elements);
}
