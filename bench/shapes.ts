import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parquetWriteFile } from 'hyparquet-writer';
import { appendLines, fillOnce, spaceWith } from './data-folder.ts';
import { CLEAN, DIRTY, type Flaws, friendships, type Person, personLine, persons } from './rows.ts';
import type { Workload } from './workloads.ts';

// The people of social, in the files and configs that real jobs have. Each is set against a plainer one by CPU time.

interface Shape {
  readonly file: string;
  /** The shape whose CPU time it is divided by. */
  readonly against?: string;
  write(path: string, rows: number): void;
  /** The source's keys, besides its path. */
  readonly source: object;
  readonly schema: readonly string[];
  readonly hasBadRows?: boolean;
  /** The least and the most of its rows that must be written, as shares. */
  readonly written?: readonly [number, number];
}

const TYPES = { name: 'string', age: 'int', score: 'double', active: 'bool', joined: 'date' };
const NAMES = Object.keys(TYPES) as (keyof typeof TYPES)[];
const COLUMNS = Object.entries(TYPES).map((prop) => prop.join(' '));
const PERSON = [`CREATE TAG person(${COLUMNS.join(', ')});`];

function linesOf(header: string, line: (person: Person, row: number) => string, flaws: Flaws = CLEAN): Shape['write'] {
  return (path, rows) => {
    function* lines(): Generator<string> {
      let row = 0;
      for (const person of persons(rows, flaws)) yield line(person, row++);
    }
    writeFileSync(path, header);
    appendLines(path, lines(), rows);
  };
}

const csvOf = (line: (person: Person) => string, flaws?: Flaws): Shape['write'] =>
  linesOf(`id,${NAMES.join()}\n`, line, flaws);

function mapped(keys: object = {}, joined: object = {}): object {
  const props = NAMES.map((name) => ({ name, column: name, ...(name === 'joined' ? joined : {}) }));
  return { tags: [{ name: 'person', id: { column: 'id' }, props, ...keys }] };
}

function parquet(filename: string, rows: number): void {
  const all = [...persons(rows, CLEAN)];
  const types = {
    id: 'INT32',
    name: 'STRING',
    age: 'INT32',
    score: 'DOUBLE',
    active: 'BOOLEAN',
    joined: 'STRING',
  } as const;
  const columnData = (['id', ...NAMES] as const).map((name) => ({
    name,
    type: types[name],
    data: all.map((person) => (name === 'score' ? Number(person.score) : person[name])),
  }));
  parquetWriteFile({ filename, columnData, rowGroupSize: 100_000 });
}

function gremlin(labels: number): Shape {
  const header = '~label,~id,name:String,age:Long,score:Double,active:Bool,joined:String\n';
  const columns = COLUMNS.join(', ').replace('date', 'string');
  return {
    file: 'vertices.csv',
    write: linesOf(header, (person, row) => `kind${row % labels},${personLine(person)}`),
    source: {},
    schema: Array.from({ length: labels }, (_, label) => `CREATE TAG kind${label}(${columns});`),
  };
}

const plain: Shape = { file: 'person.csv', write: csvOf(personLine), source: mapped(), schema: PERSON };
const likePlain: Shape = { ...plain, against: 'plain' };

export const SHAPES: Readonly<Record<string, Shape>> = {
  plain,
  filter: { ...likePlain, source: mapped({ filter: { expr: 'Record["age"] != "18"' } }), written: [0.98, 0.99] },
  template: { ...likePlain, source: mapped({ id: { template: 'person:{id}' } }) },
  date: {
    ...likePlain,
    write: csvOf((person) => personLine({ ...person, joined: person.joined.split('-').reverse().join('/') })),
    source: mapped({}, { pattern: 'dd/MM/yyyy' }),
  },
  dirty: { ...likePlain, write: csvOf(personLine, DIRTY), hasBadRows: true, written: [0.93, 0.95] },
  jsonl: {
    ...likePlain,
    file: 'person.jsonl',
    write: linesOf('', (person) => JSON.stringify({ ...person, score: Number(person.score) })),
  },
  parquet: { ...likePlain, file: 'person.parquet', write: parquet },
  'labels-10': gremlin(10),
  'labels-3000': { ...gremlin(3000), against: 'labels-10' },
  'all-bad': { ...plain, write: csvOf(personLine, { bad: 1, repeated: 0 }), hasBadRows: true, written: [0, 0] },
  'all-orphan': {
    file: 'knows.csv',
    write(path: string, rows: number): void {
      writeFileSync(path, 'src,dst,since,weight\n');
      appendLines(path, friendships(rows, rows / 4, CLEAN), rows);
    },
    source: {},
    // With a vertex in the space, every end has to be looked up.
    schema: [...PERSON, 'CREATE EDGE knows(since int, weight double);', 'INSERT VERTEX person() VALUES "0":();'],
  },
};

export function prepareShape(name: string, rows: number, root: string): Workload {
  const { file, write, source, schema, hasBadRows } = SHAPES[name];
  const folder = join(root, `shape-${name}-${rows}`);
  fillOnce(folder, spaceWith('FIXED_STRING(32)', schema), () => write(join(folder, file), rows));
  return { name, folder, rows, sources: [{ path: file, ...source }], hasBadRows };
}
