import { expect, test } from 'vitest';
import { ConfigError } from '../../lib/base/errors.ts';
import { bytesOf } from '../../lib/base/word-list.ts';
import { parseConfig } from '../../lib/config-file/load.ts';
import { hasExpired } from '../../lib/convert/expiry.ts';
import { Converter } from '../../lib/convert/kernel/converter.ts';
import { Kernel } from '../../lib/convert/kernel/kernel.ts';
import * as L from '../../lib/convert/kernel/layout.ts';
import { traitsOf } from '../../lib/convert/keys/write-record.ts';
import { RowChecker } from '../../lib/convert/row-checker.ts';
import { Scanner } from '../../lib/formats/csv/scanner.ts';
import { bindMappings } from '../../lib/mapping/bind/bind.ts';
import { isMerge } from '../../lib/mapping/op.ts';
import { withReading } from '../../lib/mapping/reading/apply.ts';
import { boundUses } from '../../lib/mapping/reading/column-uses.ts';
import { WHOLE_FILE } from '../../lib/mapping/reading/evidence.ts';
import { Observer } from '../../lib/mapping/reading/observer.ts';
import { settleReading } from '../../lib/mapping/reading/settle.ts';
import { effort } from '../support/effort.ts';
import { seedsToRun } from '../support/random.ts';
import { NOW, randomCase, TYPES } from './kernel-cases.ts';

const kernel = new Kernel();
const FIRST_LINE = 2;

function bind({ source: keys, table: { dialect, ...shape }, schema, reading = {}, keepsParallelEdges }) {
  const csv = { withHeader: shape.header !== undefined, ...(dialect.escaped && { escaped: true }) };
  const config = { manager: { spaceName: 's' }, sources: [{ path: 'a.csv', csv, ...keys }] };
  const [source] = parseConfig(JSON.stringify(config), '/import.json', {}).import.sources;
  const mappings = JSON.parse(JSON.stringify(source.mappings).replaceAll('{"variable":"file"}', '{"text":"a.csv"}'));
  const table = { ...shape, dialect: { ...source.csv, ...dialect }, mappings, format: source.format };
  const findings = { problems: new Set(), warnings: new Set() };
  const bound = withReading(bindMappings(source, 0, table, schema, findings, { startedAt: 0 }), reading);
  const keep = (each) => (keepsParallelEdges && each.kind === 'edge' && !each.rank ? { parallelEdges: 'keep' } : {});
  const binding = { ...bound, mappings: bound.mappings.map((each) => ({ ...each, ...keep(each) })) };
  return { table, schema, uses: boundUses(binding, schema), checker: new RowChecker(binding, schema) };
}

function statementKindOf({ writeIndex }, op, properties) {
  return writeIndex * 1024 + op * 64 + (properties?.mask[0] ?? 32);
}

/** All that a check learns of some files, by the kernel with the row checker's help, or else by that alone. */
async function check({ table, schema, uses, checker }, files, byKernel, isWatched = true) {
  // U+00FF stands for the byte, which is no UTF-8.
  const contents = files.map((text) =>
    Buffer.from(Buffer.from(text).toString('latin1').replaceAll('\xc3\xbf', '\xff'), 'latin1'),
  );
  const writes = [];
  const take = (from, to) => {
    for (let write = from; write < to; write += L.WRITE_WORDS * 4) {
      const word = (at) => kernel.word(write, at);
      const start = word(L.WRITE_START);
      const ends = [L.WRITE_SOURCE_END, L.WRITE_DESTINATION_END, L.WRITE_KEY_END, L.WRITE_END].map(
        (at) => word(at) && word(at) - start,
      );
      const text = kernel.bytes.toString('latin1', start, word(L.WRITE_MASK_END));
      writes.push(
        JSON.stringify([word(L.WRITE_ROW), text, ...ends, word(L.WRITE_TRAITS), word(L.WRITE_STATEMENT_KIND)]),
      );
    }
  };
  const note = (row, { mapping, op, properties, text, start, sourceEnd, destinationEnd, keyEnd, end }) => {
    const mask = isMerge(op) ? bytesOf(properties.mask).toString('latin1') : '';
    const ends = [sourceEnd - start, mapping.isEdge ? destinationEnd - start : 0, keyEnd - start, end - start];
    const marks = [traitsOf(mapping, mapping.writeIndex, op, properties), statementKindOf(mapping, op, properties)];
    writes.push(JSON.stringify([row, text.bytes.toString('latin1', start, end) + mask, ...ends, ...marks]));
  };
  kernel.top = kernel.calls.heapStart();
  const ranges = contents.map(({ length }) => ({ size: length, line: FIRST_LINE, checker }));
  const read = (into) => contents.map((bytes, at) => bytes.copy(into[at]));
  const converter = await Converter.read(kernel, { schema, ranges, read }, { take, statementKindOf });
  const spared = { rows: 0, slowCells: 0 };
  const found = contents.map((bytes, at) => {
    const observer = new Observer(table, uses);
    const counts = { filtered: 0, expired: 0, badLines: [], writes: checker.writes.map(() => 0) };
    const judge = (scanner, row) => {
      observer.observe(scanner);
      if (checker.check(scanner)) return !counts.badLines.push(scanner.line);
      const applied = checker.writes.filter(({ applies }) => applies);
      counts.filtered += Number(applied.length === 0);
      for (const write of applied) {
        counts.writes[write.writeIndex]++;
        counts.expired += Number(hasExpired(scanner, write, NOW));
        if (!byKernel) note(row, write);
      }
      return true;
    };
    if (byKernel) {
      const own = converter.convert(at, judge, isWatched ? { observer, now: NOW, isSurvey: false } : undefined);
      counts.filtered += own.filtered;
      counts.writes = counts.writes.map((count, writeIndex) => count + own.writes[writeIndex]);
      spared.rows += own.rows;
      spared.slowCells += own.slowCells;
    } else
      for (const scanner = new Scanner(table.dialect).reset(bytes, FIRST_LINE); scanner.next(); )
        judge(scanner, converter.row++);
    const { evidence } = observer;
    const { reading, notes, refusals } = settleReading({ table, uses, evidence });
    const signs = Object.entries(evidence)
      .filter(([column]) => Number(column) !== WHOLE_FILE)
      .flatMap(([column, seen]) => Object.entries(seen).map(([sign, { line }]) => `${column}: ${sign} from ${line}`));
    return { ...counts, rows: converter.row, signs: signs.sort(), reading, notes, refusals };
  });
  return { spared, writes, found };
}

test('the kernel gives the nGQL, the keys, the counts and the evidence that the row checker alone gives', async () => {
  const taken = Object.fromEntries(TYPES.map((type) => [type, 0]));
  const seeds = seedsToRun(effort(170, 2000));
  for (const seed of seeds) {
    const random = randomCase(seed);
    let bound;
    try {
      bound = bind(random);
    } catch (error) {
      if (error instanceof ConfigError) continue;
      throw error;
    }
    const expected = await check(bound, random.files, false);
    const { spared, writes, found } = await check(bound, random.files, true, seed % 8 !== 0);
    const about = `SEEDS=${seed} ${JSON.stringify({ ...random, schema: random.schema.idType })}`;
    expect(writes, about).toEqual(expected.writes);
    if (seed % 8 !== 0) expect(found, about).toEqual(expected.found);
    taken[random.type] += spared.rows;
  }
  if (seeds.length > 100) expect(TYPES.filter((type) => taken[type] < 30)).toEqual([]);
});

const ROWS = 300;
const clock = (row) => `${10 + (row % 10)}:${10 + (row % 47)}:${10 + (row % 43)}`;
const edge = (dst, more) => ({
  edges: [{ name: 'e', src: { id: { prefix: 'p:' } }, dst: { id: dst }, props: [], ...more }],
});
/** The type of `v`, its cell, its keys, and the source's other keys and dialect. */
const SHAPES = {
  'a filter': ['int64', (row) => row, {}, { filter: { expr: 'int(Record[1]) > 9 and Record[0] not in ["20"]' } }],
  'an id from a template': ['string', (row) => `n${row}`, {}, { id: { template: 'p:{0}/{1}' } }],
  'a prefixed, hashed id': ['string', (row) => `n${row}`, {}, { id: { prefix: 'p:', function: 'hash' } }],
  'a composite id': ['string', (row) => `n${row}`, {}, { id: { columns: ['id', 'v'], prefix: 'p:' } }],
  'a generated id': ['string', (row) => `n${row}`, {}, { id: { generate: 'line' } }],
  transforms: ['string', (row) => ` N${row} `, { transform: ['trim', 'lower', { addPrefix: 'p' }] }],
  'a map of few values': ['int8', (row) => 'ab'[row % 2], { transform: [{ map: { a: '1', b: '2' } }] }],
  'a date pattern': ['datetime', (row) => `03/11/2024 ${clock(row)}`, { pattern: 'dd/MM/yyyy HH:mm:ss' }],
  'a zone with summer time': [
    'timestamp',
    (row) => `2024-0${1 + (row % 9)}-05 ${clock(row)}`,
    { timeZone: 'Europe/Oslo' },
  ],
  milliseconds: ['datetime', (row) => NOW + row, { unit: 'ms' }],
  'a date as a count': ['int64', (row) => `03/11/2024 ${clock(row)}`, { pattern: 'dd/MM/yyyy HH:mm:ss', unit: 'ms' }],
  'times of day': ['time', clock],
  'decimal commas': ['double', (row) => `"${row},5"`, { decimal: ',' }],
  'missing values': ['int64', (row) => [row, 'NULL', '', '\\N'][row % 4]],
  'a merge': ['int64', (row) => (row % 2 ? row : ''), {}, { mode: 'UPSERT' }],
  deletes: ['int64', (row) => row, {}, { mode: 'DELETE', props: undefined }],
  'a label': ['string', (row) => '+-'[row % 2], {}, { label: { index: 1 } }],
  'a cell that names the tag': ['string', () => 't', {}, { name: undefined, nameFrom: { index: 1 } }],
  'an optional end': [
    'int64',
    (row) => [row, 'NULL', '', '\\N'][row % 4],
    {},
    {},
    edge({ index: 1, prefix: 'p:', optional: true }),
  ],
  'a generated rank': ['int64', (row) => row, {}, {}, edge({ index: 1 }, { rank: { generate: 'row' } })],
  'trimmed cells': ['string', (row) => (row % 2 ? ` "a, ${row}"` : ` ${row} `), {}, {}, {}, { trim: true }],
  'padded ids': [
    'int64',
    (row) => ` ${row} `,
    {},
    { id: { index: 1 }, props: [] },
    {},
    {},
    { columns: { 1: { padding: 'spaces' } } },
  ],
  'runs of spaces': ['int64', (row) => `  ${row}`, {}, {}, {}, { delimiter: ' ', trim: true, mergeDelimiters: true }],
  'escaped CSV': ['string', (row) => [row, '\\N', '\\A', `a\\,\\n${row}`][row % 4], {}, {}, {}, { escaped: true }],
  "a database's dump": ['int64', (row) => (row % 2 ? row : '\\N'), {}, {}, {}, { delimiter: '\t' }],
};

function shaped(type, cell, keys = {}, tag = {}, source = {}, dialect = {}, reading = {}) {
  const { delimiter = ',' } = dialect;
  const props = ['v', 'w'].map((name) => ({ name, type, nullable: true, hasDefault: false }));
  const elements = [
    { kind: 'vertex', name: 't', props },
    { kind: 'edge', name: 'e', props: [] },
  ];
  const bound = bind({
    reading,
    source: { tags: [{ name: 't', id: {}, props: [{ name: 'v', index: 1, ...keys }], ...tag }], ...source },
    table: { dialect: { delimiter, ...dialect }, header: ['id', 'v'], width: 2 },
    schema: { name: 's', idType: { kind: 'string', maxBytes: 30 }, partitions: 1, utcOffsetSeconds: 0, elements },
  });
  return [bound, [Array.from({ length: ROWS }, (_, row) => `${row}${delimiter}${cell(row)}\n`).join('')]];
}

test.each(Object.keys(SHAPES))('the kernel takes %s by itself', async (name) => {
  const { spared, writes, found } = await check(...shaped(...SHAPES[name]), true);
  expect(found[0].badLines).toEqual([]);
  expect(writes).toEqual((await check(...shaped(...SHAPES[name]), false)).writes);
  expect(spared.rows).toBeGreaterThanOrEqual(ROWS - 1);
  expect(spared.slowCells).toBeLessThan(5);
});

test('a cell that the kernel cannot take costs only that cell', async () => {
  const { spared } = await check(...shaped('double', (row) => (row % 10 ? row : `${row}e-3`)), true);
  expect(spared).toEqual({ rows: ROWS, slowCells: ROWS / 10 });
});

test('the kernel is right past the end of its window, of its memory for answers, and of what a row may grow to', async () => {
  const sizes = { 7: 100_000, 8: 200_000, 9: 600_000 };
  const [bound] = shaped('string', String, { transform: ['toHex', 'toHex', 'toHex'] });
  const lines = Array.from(
    { length: effort(5000, 80_000) },
    (_, row) => `${row},${'x'.repeat(sizes[row] ?? 0)}${row}\n`,
  );
  const [actual, expected] = [await check(bound, [lines.join('')], true), await check(bound, [lines.join('')], false)];
  expect(actual.found).toEqual(expected.found);
  expect(actual.found[0].badLines).toEqual([FIRST_LINE + 9]);
  expect(actual.writes.join() === expected.writes.join()).toBe(true);
  expect(actual.spared.rows).toBe(lines.length - 2);
});

test.each([
  ['Asia/Shanghai', '1988-07-01 12:00:00', '1988-07-01T03:00:00'],
  ['Europe/Oslo', '2024-03-31 03:30:00', '2024-03-31T01:30:00'],
])('a time in %s has the offset that its clocks then had', async (timeZone, cell, utc) => {
  const { writes } = await check(...shaped('datetime', () => cell, { timeZone }), true);
  expect(writes[0]).toContain(utc);
});

test('a cell in a row that is filtered out still settles how its column is read', async () => {
  const cell = (row) => (row === 200 ? '"3,14"' : '1.250');
  const { spared, found } = await check(
    ...shaped('double', cell, {}, { filter: { expr: 'Record[0] != "200"' } }),
    true,
  );
  expect(spared.rows).toBe(ROWS);
  expect(found[0].reading.columns[1]).toEqual({ decimal: ',' });
});
