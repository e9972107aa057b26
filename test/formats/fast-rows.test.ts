import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { ByteWriter } from '../../lib/base/byte-writer.ts';
import { CellPicker } from '../../lib/formats/json/cell-picker.ts';
import { LineBlock } from '../../lib/formats/json/lines.ts';
import { parquet } from '../../lib/formats/parquet/parquet.ts';
import { Originals } from '../../lib/steps/stage/originals.ts';
import { RecordWriter } from '../../lib/steps/stage/record-writer.ts';
import { effort } from '../support/effort.ts';
import { parquetOf } from './support.ts';

// Blocks of lines and rows of cells must be staged exactly as their rows would be, one by one, in TypeScript.

const readingOf = ({ maxRecordBytes = 1 << 20, escaped = false, ...rest }) => ({
  input: { csv: { maxRecordBytes, escaped } },
  wantsAll: false,
  ...rest,
});
const shown = ({ json, line }) => `${line} ${json.toString('latin1')}`;

/** Returns how many rows the general path read. */
async function expectSameAsRowByRow(batches, reading, maxRows = Infinity) {
  const rows = batches.flatMap((batch) => [...batch]).slice(0, maxRows);
  const [slow, expected] = [new CellPicker(reading), new ByteWriter()];
  for (const row of rows) slow.writeSlowly(row, expected);

  const writer = new RecordWriter(reading, maxRows, 4096);
  const { picker } = writer;
  let slowRows = 0;
  picker.writeSlowly = (row, out) => {
    slowRows++;
    CellPicker.prototype.writeSlowly.call(picker, row, out);
  };
  const [records, segments] = [[], []];
  const flush = () => {
    records.push(writer.records.view().toString('latin1'));
    segments.push({ originals: { key: Buffer.from(writer.originals.view()), rows: writer.rows } });
    writer.clear();
  };
  for (const batch of batches) for (const _ of writer.write(batch)) flush();
  flush();
  expect(records.join('')).toBe(expected.view().toString('latin1'));
  for (const fact of ['paths', 'hasFractions', 'quotesScalars', 'firstFault']) expect(picker[fact]).toEqual(slow[fact]);
  const originals = new Originals({ read: async (bytes) => bytes }, segments);
  const given = [];
  for (let at = 0; at < rows.length; at += 1 + (at % 3))
    given.push([shown(await originals.at(at + 1)), shown(rows[at])]);
  expect(given.filter(([got, wanted]) => got !== wanted)).toEqual([]);
  return slowRows;
}

describe('the fast picker', () => {
  const one = (...choices) => fc.constantFrom(...choices);
  const mostly = (usual, odd, weight = 30) => fc.oneof({ arbitrary: usual, weight }, odd);
  const space = mostly(one('', '', ' '), one('\t', '  ', '\r'));
  const piece = mostly(
    one(
      ...'aZ1 ,.-e{]:é東😀',
      'sixteen bytes or more',
      ...String.raw`\n \t \r \b \f \/ \\ \" \u0000 \u0020 \u002C \u00e9 \u6771 \ud83d\uDE00`.split(' '),
    ),
    one('\t', '\\x', '\\u12', '\\ud83d', '\\ude00', '"'),
    100,
  );
  const text = mostly(
    fc.array(piece, { maxLength: 4 }).map((pieces) => pieces.join('')),
    one(' 1,5e+3 ', 'True', 'FALSE', 'null', 'NaN', '-Infinity'),
  );
  const scalar = mostly(
    fc.oneof(
      text.map((each) => `"${each}"`),
      mostly(one('0', '-7', '9007199254740993', '2E+5', 'true', 'false', 'null'), one('1.50', '-0.0e-1')),
    ),
    one(
      '01',
      '1.',
      '.5',
      '-',
      '1e',
      'NaN',
      'nulls',
      'tru',
      '',
      '{"$hex":"ff"}',
      `${'['.repeat(101)}${']'.repeat(101)}`,
    ),
  );
  const key = mostly(
    one('id', 'name', 'at', 'city', 'a key of over sixteen bytes', 'other'),
    one('ID', 'n\\u0061me', 'at.city', '0', ''),
  );
  const objectOf = (value) =>
    fc
      .uniqueArray(fc.tuple(key, space, value, space, fc.nat(20)), {
        maxLength: 4,
        selector: ([name, , , , twin]) => (twin ? name : {}),
      })
      .map((members) => `{${members.map(([name, a, own, b]) => `${b}"${name}"${a}:${b}${own}${a}`)}}`);
  const flat = mostly(
    scalar,
    fc.array(scalar, { maxLength: 2 }).map((items) => `[${items.join(', ')}]`),
    6,
  );
  const row = fc
    .tuple(
      space,
      mostly(objectOf(mostly(flat, objectOf(flat), 3)), flat),
      mostly(one('\n', '\r\n'), one('\r', '\n\n', ',\n', ' \n')),
    )
    .map((parts) => parts.join(''));
  const settings = fc.record({
    paths: fc.subarray(['id', 'name', 'Name', 'at', 'at.city', 'at.0', 'a key of over sixteen bytes'], {
      minLength: 1,
    }),
    wantsAll: fc.boolean(),
    keepsStrings: fc.boolean(),
    escaped: fc.boolean(),
    maxRecordBytes: one(60, 1 << 20, 1 << 20),
  });

  it('gives what the general one does, for lines and for single rows', async () => {
    let [all, slow] = [0, 0];
    const rows = fc.sample(row, { seed: 7, numRuns: effort(1500, 60_000) });
    for (const [at, own] of fc.sample(settings, { seed: 7, numRuns: effort(16, 2000) }).entries()) {
      const start = (at * 151) % (rows.length - 500);
      // The first rows teach it little, so that it meets the rest unprepared.
      const blocks = ['{"id":1}\n'.repeat(64), rows.slice(start, start + 500).join(''), '{"id":"\xff"}\n{"id":2}'].map(
        (lines, part) => new LineBlock(Buffer.from(lines, part === 2 ? 'latin1' : 'utf8'), 1 + 1000 * part),
      );
      slow += await expectSameAsRowByRow(
        at % 4 ? blocks : blocks.map((block) => [...block]),
        readingOf(own),
        at % 5 ? Infinity : 400,
      );
      all += 500;
    }
    expect(slow).toBeLessThan(0.75 * all);
  });

  it('takes a block that is larger than its memory, and leaves a row that is', async () => {
    const lines = `{"id":"${'a,'.repeat(500)}"}\n`.repeat(400);
    const block = new LineBlock(Buffer.from(`${lines}{"id":"${'b'.repeat(300_000)}"}\n${lines}`), 1);
    expect(await expectSameAsRowByRow([block], readingOf({ paths: ['id'] }))).toBeLessThan(70);
  });
});

describe('the cells of a Parquet file', () => {
  async function rowsAsJson(bytes, settings) {
    const reading = readingOf(settings);
    const file = await parquet.open(
      { size: bytes.length, read: async (start, end) => Buffer.from(bytes.subarray(start, end)) },
      reading,
    );
    const batches = [];
    for await (const batch of file.read(0)) batches.push(batch);
    return expectSameAsRowByRow(batches, reading);
  }

  const texts = ['', ' a', 'a,b\\', '\\N', 'x\n\t\0"\x01', 'é', 'NaN', null, 'long'.repeat(9)];
  const each = (value) => texts.map((_, at) => (at === 7 ? null : value(at)));
  const bytes = parquetOf({
    text: ['STRING', texts],
    bytes: ['BYTE_ARRAY', each((at) => Uint8Array.of(at === 3 ? 0xff : 0x41))],
    small: ['INT32', each((at) => [0, -1, 9, 10, 2 ** 31 - 1, 1e9][at % 6])],
    big: ['INT64', each((at) => -(2n ** 63n) + BigInt(at))],
    real: ['DOUBLE', each((at) => [1, Number.NaN, -Infinity, -0, 1e21, 0.1][at % 6])],
    flag: ['BOOLEAN', each((at) => at > 3)],
    time: ['TIMESTAMP', each((at) => new Date(at * 1e11 - 1))],
  });

  it('spell numbers as JSON does', async () => {
    const short = fc.tuple(fc.bigInt(-(10n ** 16n), 10n ** 16n), fc.nat(16), fc.nat(8));
    const drawn = fc.sample(short, { seed: 7, numRuns: effort(300, 50_000) });
    const reals = drawn.map(([digits, dropped, places]) => Number(`${digits / 10n ** BigInt(dropped)}e-${places}`));
    const file = parquetOf(
      { real: ['DOUBLE', reals], whole: ['INT64', drawn.map(([digits, dropped]) => digits >> BigInt(3 * dropped))] },
      { rowGroupSize: 1e6 },
    );
    expect(await rowsAsJson(file, { paths: ['real', 'whole'] })).toBe(0);
  });

  it.each([
    [{ paths: ['text', 'bytes', 'small', 'big', 'real', 'flag', 'time'] }, 1],
    [{ paths: ['TEXT'] }, 1],
    [{ paths: ['text', 'Small'], maxRecordBytes: 50 }, texts.length],
    [{ paths: ['text', '@row'] }, texts.length],
  ])('are staged as their JSON would be: %j', async (settings, asJson) => {
    expect(await rowsAsJson(bytes, settings)).toBe(asJson);
  });
});
