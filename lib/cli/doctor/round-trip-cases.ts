import { ACTIONS, type Action } from '../../config/model.ts';
import { isTextType } from '../../config/property-type.ts';

// What the round trip loads, and what must then be read. Each expected value is spelt out here, as `graphdrop query`
// prints it, so that none comes from the code that it checks.

/** A type, and pairs of a cell and its value. */
const TYPE_CASES: Readonly<Record<string, readonly (readonly [cell: string, value?: string])[]>> = {
  bool: [['true'], ['no', 'false']],
  int8: [['-128'], ['127']],
  int16: [['-32768'], ['32767']],
  int32: [['-2147483648'], ['2147483647']],
  int64: [['-9223372036854775808'], ['9223372036854775807'], ['010', '10']],
  float: [
    ['0.1', '0.10000000149011612'],
    ['3.4028235e38', '3.4028234663852886e+38'],
  ],
  double: [['0.1'], ['1e20', '100000000000000000000.0'], ['-1.7976931348623157e+308'], ['NaN'], ['-Infinity']],
  string: [['"a", \'b\' \\n `c`; #\r\n\té 图 😀'], ['\u00011\u007f'], ['007']],
  'fixed_string(8)': [['图图ab'], ['a']],
  date: [['2024-02-29'], ['31 Dec 1899', '1899-12-31']],
  time: [
    ['23:59:59.999999Z', '23:59:59.999999'],
    ['01:30:00+05:30', '20:00:00.000000'],
  ],
  datetime: [['2024-03-01T00:30:00.000001+01:00', '2024-02-29T23:30:00.000001']],
  timestamp: [['1970-01-01T00:00:00Z', '0'], ['9223372036']],
  duration: [
    ['P1Y2M3DT4.5S', 'P14MT259204.5S'],
    ['-PT1.5S', 'PT-1.5S'],
  ],
  geography: [['point(-180 90)', 'POINT(-180 90)']],
  'geography(point)': [['POINT(10.75 59.91)']],
  'geography(linestring)': [['LINESTRING(0 0, 1.5 1, 2 0)']],
  'geography(polygon)': [['POLYGON((0 0, 1 0, 1 1, 0 0))']],
};

/** The properties a, b and c, or nothing if the key must be absent. */
type Outcome = readonly [a: string, b: string, c: string] | undefined;

const SEEDED: Outcome = ['1', '2', '3'];
/** What each action writes: a is 10, and the other cells are empty. */
const WRITTEN: Outcome = ['10', 'NULL', 'NULL'];
const MERGED: Outcome = ['10', '2', '3'];
const ACTION_CASES: Readonly<Record<Action, { present?: Outcome; absent?: Outcome; rejects?: true }>> = {
  INSERT: { present: WRITTEN, absent: WRITTEN },
  REPLACE: { present: WRITTEN, absent: WRITTEN },
  REPLACE_ONLY: { present: WRITTEN, rejects: true },
  CREATE_ONLY: { present: SEEDED, absent: WRITTEN, rejects: true },
  UPDATE: { present: ['10', 'NULL', '3'], rejects: true },
  UPDATE_ONLY: { present: MERGED, rejects: true },
  UPSERT: { present: MERGED, absent: WRITTEN },
  DELETE: {},
  DELETE_VERTEX: {},
  DELETE_VERTEX_WITH_EDGES: {},
};

/** Every edge ends here, with this rank. */
export const HUB = 'hub';
export const RANK = '-5';

/** A text that graphdrop hashes, and a time that it places in the server's zone, both as the server would. */
export const HASHED_TEXT = 'graphdrop 图';
export const LOCAL_TIME = '2024-07-01T12:00:00';

export type Values = Readonly<Record<string, string>>;

export interface Expectation {
  /** What a difference is a fault of. */
  readonly subject: string;
  /** A tag or an edge type. */
  readonly element: string;
  /** The vertex, or the edge's source. */
  readonly id: string;
  /** Absent if the key must be. */
  readonly values?: Values;
}

export interface Source {
  /** The header comes first. */
  readonly rows: readonly (readonly string[])[];
  readonly tags: readonly object[];
  readonly edges?: readonly object[];
}

export interface Job {
  readonly sources: readonly Source[];
  readonly rejectedRows: number;
}

const TYPES = Object.keys(TYPE_CASES);
const propertyOf = (type: string): string => `of_${type.replace(/\W+/g, '_').replace(/_$/, '')}`;
const TYPED_PROPS = TYPES.map((type) => ({ name: propertyOf(type), type }));
const COUNTERS = ['a', 'b', 'c'];
const COUNTER_PROPS = COUNTERS.map((name) => ({ name, type: 'int64' }));

export const COVERED = { types: TYPES.length, actions: ACTIONS.length };

/** The `schema` block of the scratch space. */
export const SCHEMA = {
  idType: 'fixed_string(64)',
  partitions: 3,
  replicas: 1,
  tags: [
    { name: 'typed', props: TYPED_PROPS },
    { name: 'item', props: COUNTER_PROPS },
    { name: 'bystander', props: COUNTER_PROPS },
    { name: 'computed', props: [{ name: 'local_time', type: 'datetime' }] },
  ],
  edges: [
    { name: 'typed_link', props: TYPED_PROPS },
    { name: 'link', props: COUNTER_PROPS },
  ],
};

function mappingOf(name: string, columns: readonly string[], mode: Action): object {
  return { name, mode, props: columns.map((column) => ({ name: column, column })) };
}

function tag(name: string, columns: readonly string[], mode: Action = 'INSERT'): object {
  return { ...mappingOf(name, columns, mode), id: { column: 'id' } };
}

function edge(name: string, columns: readonly string[], mode: Action = 'INSERT'): object {
  const key = { src: { id: { column: 'id' } }, dst: { id: { column: 'hub' } }, rank: { column: 'rank' } };
  return { ...mappingOf(name, columns, mode), ...key };
}

function table(columns: readonly string[], rows: readonly (readonly string[])[]): Source['rows'] {
  return [['hub', 'rank', 'id', ...columns], ...rows.map((row) => [HUB, RANK, ...row])];
}

/** The last row is past every type's cases, so all its cells are empty. Its id needs escapes, as the others' do. */
const TYPED_ROWS = Array.from({ length: 1 + Math.max(...TYPES.map((type) => TYPE_CASES[type].length)) }, (_, at) => ({
  id: `row "${at}" \\ é`,
  cases: TYPES.map((type) => TYPE_CASES[type][at] ?? ['', isTextType(type) ? '' : 'NULL']),
}));

function typedSource(): Source {
  const columns = TYPED_PROPS.map(({ name }) => name);
  const rows = TYPED_ROWS.map(({ id, cases }) => [id, ...cases.map(([cell]) => cell)]);
  return { rows: table(columns, rows), tags: [tag('typed', columns)], edges: [edge('typed_link', columns)] };
}

function seedSource(): Source {
  const rows = ACTIONS.map((action) => [`${action} present`, '1', '2', '3']);
  return {
    rows: table(COUNTERS, rows),
    tags: [tag('item', COUNTERS), tag('bystander', COUNTERS)],
    edges: [edge('link', COUNTERS)],
  };
}

function computedSource(): Source {
  return {
    rows: [
      ['id', 'local_time'],
      [HASHED_TEXT, LOCAL_TIME],
    ],
    tags: [{ ...tag('computed', ['local_time']), id: { column: 'id', function: 'hash' } }],
  };
}

function actionSource(action: Action): Source {
  // A merge leaves c unmapped, and must keep it.
  const columns = action.startsWith('UP') ? ['a', 'b'] : COUNTERS;
  const rows = ['present', 'absent'].map((state) => [`${action} ${state}`, '10', '', '']);
  const edges = action.startsWith('DELETE_VERTEX') ? [] : [edge('link', columns, action)];
  return { rows: table(COUNTERS, rows), tags: [tag('item', columns, action)], edges };
}

/** The actions meet keys that an earlier job stored. A job that deletes a vertex's edges may write none. */
export const JOBS: readonly Job[] = [
  { sources: [typedSource(), seedSource(), computedSource()], rejectedRows: 0 },
  {
    sources: ACTIONS.filter((action) => action !== 'DELETE_VERTEX_WITH_EDGES').map(actionSource),
    rejectedRows: ACTIONS.filter((action) => ACTION_CASES[action].rejects).length,
  },
  { sources: [actionSource('DELETE_VERTEX_WITH_EDGES')], rejectedRows: 0 },
];

function expectedOf(action: Action): Expectation[] {
  const expectation = (element: string, state: string, outcome: Outcome): Expectation => ({
    subject: action,
    element,
    id: `${action} ${state}`,
    values: outcome && Object.fromEntries(COUNTERS.map((name, at) => [name, outcome[at]])),
  });
  const { present, absent } = ACTION_CASES[action];
  return [
    expectation('item', 'present', present),
    expectation('item', 'absent', absent),
    expectation('bystander', 'present', action.startsWith('DELETE_VERTEX') ? undefined : SEEDED),
    expectation('link', 'present', action === 'DELETE_VERTEX' ? SEEDED : present),
    expectation('link', 'absent', absent),
  ];
}

export const EXPECTATIONS: readonly Expectation[] = [
  ...TYPED_ROWS.flatMap(({ id, cases }) => {
    const values = Object.fromEntries(cases.map(([cell, value = cell], at) => [TYPED_PROPS[at].name, value]));
    return ['typed', 'typed_link'].map((element) => ({ subject: 'types', element, id, values }));
  }),
  ...ACTIONS.flatMap(expectedOf),
];
