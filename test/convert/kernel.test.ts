import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseConfig } from '../../lib/config-file/load.ts';
import { Converter } from '../../lib/convert/kernel/converter.ts';
import { Kernel } from '../../lib/convert/kernel/kernel.ts';
import * as L from '../../lib/convert/kernel/layout.ts';
import { RowChecker } from '../../lib/convert/row-checker.ts';
import { Scanner } from '../../lib/formats/csv/scanner.ts';
import { bindMappings } from '../../lib/mapping/bind/bind.ts';

const kernel = new Kernel();
const digits = (most) => fc.stringMatching(new RegExp(`^-?\\d{1,${most}}$`));
const two = (most) => fc.nat(most).map((value) => String(value).padStart(2, '0'));
const joined = (...parts) =>
  fc.tuple(...parts.map((part) => (Array.isArray(part) ? fc.constantFrom(...part) : part))).map((all) => all.join(''));
const date = joined(
  ['0000', '0001', '1900', '1969', '1970', '2000', '2023', '2024', '2262', '9999'],
  ['-'],
  two(13),
  ['-'],
  two(32),
);
const moment = joined(
  date,
  ['T', ' '],
  two(24),
  [':'],
  two(60),
  [':'],
  two(60),
  ['', '', '.5', '.000', '.123456', '.1234567', '.'],
  ['', 'Z', '+05:30', '-23:59', '+24:00', 'z', '+0530'],
);
const integer = fc.oneof(
  digits(2),
  digits(20),
  fc.constantFrom(
    ...[7n, 15n, 31n, 63n].flatMap((bits) =>
      [-1n, 0n, 1n].flatMap((step) => [`${2n ** bits + step}`, `-${2n ** bits + step}`]),
    ),
  ),
);
const decimal = fc.oneof(digits(18), joined(digits(8), ['.', ','], digits(14)), joined(digits(20), ['.'], digits(20)));
const text = fc
  .array(
    fc.constantFrom(
      'a',
      'é',
      '\\',
      '"',
      ',',
      ';',
      '\t',
      '\n',
      '\r',
      '\r\n',
      ' ',
      '\0',
      '\x1f',
      '\x7f',
      '#',
      'x'.repeat(17),
    ),
    { maxLength: 5 },
  )
  .map((all) => all.join(''));
const CELLS = {
  ...{
    int8: integer,
    int16: integer,
    int32: integer,
    int64: integer,
    float: decimal,
    double: decimal,
    string: text,
    'fixed_string(4)': text,
  },
  bool: fc.constantFrom('true', 'FALSE', 'tRue', '1', '0', 'yes', 'true\x01', 'TRUEE', '\x14\x12\x15\x05'),
  ...{ date, datetime: moment, timestamp: fc.oneof(moment, digits(11)) },
};
const odd = fc.constantFrom(
  '',
  ' ',
  'NULL',
  'n/a',
  ' 1',
  '-',
  '0',
  '-0',
  'id',
  '\xff',
  '\\N',
  '1.2E+15',
  '\ufeffa',
  '20240331',
);

const files = fc
  .record({
    type: fc.constantFrom(...Object.keys(CELLS)),
    nullable: fc.boolean(),
    idType: fc.constantFrom({ kind: 'int' }, { kind: 'string', maxBytes: 20 }),
    id: fc.constantFrom({}, {}, { function: 'hash' }),
    utcOffsetSeconds: fc.constantFrom(0, 8 * 3600),
    csv: fc
      .record({ delimiter: fc.constantFrom(',', ';', '\t'), withHeader: fc.boolean() })
      .chain((csv) =>
        fc
          .constantFrom(
            {},
            {},
            { comment: '#' },
            { lazyQuotes: true },
            { quotes: false },
            { backslashEscapes: true },
            { escaped: true },
            { maxRecordBytes: 30 },
          )
          .map((more) => ({ ...csv, ...more })),
      ),
    keys: fc.constantFrom(
      {},
      {},
      { decimal: ',' },
      { timeZone: 'Europe/Oslo' },
      { timeZone: '-03:30' },
      { omitEmpty: true },
      { nullable: true },
      { nullable: true, nullValue: 'n/a' },
      { nullable: true, defaultValue: '1' },
    ),
  })
  .chain((setup) => {
    const cell = (usual) =>
      fc
        .tuple(fc.oneof({ arbitrary: usual, weight: 8 }, odd), fc.boolean())
        .map(([value, isQuoted]) => (isQuoted ? `"${value.replaceAll('"', '""')}"` : value));
    const id = fc.oneof({ arbitrary: fc.nat(999).map(String), weight: 4 }, integer, text);
    const cells = fc.tuple(
      cell(id),
      cell(fc.oneof(digits(1), integer)),
      cell(CELLS[setup.type]),
      fc.constantFrom(3, 3, 3, 3, 3, 2, 4),
    );
    const line = joined(
      cells.map((all) => all.slice(0, all[3]).join(setup.csv.delimiter)),
      ['\n', '\n', '\r\n', '\r'],
    );
    return fc.array(line, { minLength: 30, maxLength: 60 }).map((lines) => ({ ...setup, text: lines.join('') }));
  });

function bind({ type, nullable, idType, id, utcOffsetSeconds, csv, keys }) {
  const props = [{ name: 'v', index: 2, ...keys }];
  const edges = [{ name: 'e', src: { id }, dst: { id: { ...id, index: 0 } }, rank: { index: 1 }, props }];
  const config = {
    manager: { spaceName: 's' },
    sources: [{ path: 'a.csv', csv, tags: [{ name: 't', id, props }], edges }],
  };
  const [source] = parseConfig(JSON.stringify(config), '/import.json', {}).import.sources;
  const columns = [{ name: 'v', type, nullable, hasDefault: false }];
  const elements = [
    { kind: 'vertex', name: 't', props: columns },
    { kind: 'edge', name: 'e', props: columns },
  ];
  const schema = { name: 's', idType, partitions: 1, utcOffsetSeconds, elements };
  const { mappings, format } = source;
  const dialect = { ...source.csv, delimiter: csv.delimiter };
  const table = { dialect, mappings, format, ...(csv.withHeader && { header: ['id', '0', 'NULL'], width: 3 }) };
  const binding = bindMappings(
    source,
    0,
    table,
    schema,
    { problems: new Set(), warnings: new Set() },
    { startedAt: 0 },
  );
  return { schema, checker: new RowChecker(binding, schema) };
}

test('whatever the kernel converts, the row checker converts to the same nGQL and the same keys', async () => {
  const plainRows = {};
  const agrees = async (file) => {
    const { schema, checker } = bind(file);
    // U+00FF stands for the byte, which is no UTF-8.
    const bytes = Buffer.from(Buffer.from(file.text).toString('latin1').replaceAll('\xc3\xbf', '\xff'), 'latin1');
    const expected = [];
    for (
      let row = 0, scanner = new Scanner(checker.binding.dialect).reset(Buffer.from(bytes), 1);
      scanner.next();
      row++
    ) {
      for (const { text, start, sourceEnd, keyEnd, end } of checker.check(scanner) ? [] : checker.writes) {
        expected.push([row, text.bytes.toString('latin1', start, end), sourceEnd - start, keyEnd - start]);
      }
    }
    kernel.top = kernel.calls.heapStart();
    const input = { schema, ranges: [{ size: bytes.length, line: 1, checker }], read: ([into]) => bytes.copy(into) };
    const actual = [];
    const take = (from, to) => {
      for (let write = from; write < to; write += L.WRITE_WORDS * 4) {
        const [row, start, sourceEnd, keyEnd, end] = [
          L.WRITE_ROW,
          L.WRITE_START,
          L.WRITE_SOURCE_END,
          L.WRITE_KEY_END,
          L.WRITE_END,
        ].map((at) => kernel.word(write, at));
        actual.push([row, kernel.bytes.toString('latin1', start, end), sourceEnd - start, keyEnd - start]);
      }
    };
    const converter = await Converter.read(kernel, input, { take });
    plainRows[file.type] =
      (plainRows[file.type] ?? 0) + converter.convert(0, (scanner) => !checker.check(scanner)).rows;
    expect(actual).toEqual(expected);
  };
  await fc.assert(fc.asyncProperty(files, agrees), {
    seed: Number(process.env.SEED ?? 1),
    numRuns: Number(process.env.RUNS ?? 500),
  });
  expect(Object.keys(CELLS).filter((type) => !(plainRows[type] > 40))).toEqual([]);
});
