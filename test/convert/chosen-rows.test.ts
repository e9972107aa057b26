import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ByteWriter } from '../../lib/base/byte-writer.ts';
import { visitChosenRows } from '../../lib/convert/chunk.ts';
import { trimDecimal } from '../../lib/convert/value-digest.ts';
import { Scanner } from '../../lib/formats/csv/scanner.ts';

const textOf = (pieces, maxLength) => fc.string({ unit: fc.constantFrom(...pieces), maxLength, size: 'max' });
const seldom = fc.constantFrom(false, false, false, true);

test('the chosen rows of a chunk are those that a scan of every row finds', () => {
  const dialect = fc.record({
    delimiter: fc.constantFrom(',', ',', '\t', '||'),
    comment: fc.constantFrom(undefined, '#'),
    quotes: fc.constantFrom(true, true, false),
    lazyQuotes: seldom,
    backslashEscapes: seldom,
    backslashQuotes: seldom,
    escaped: seldom,
    trim: seldom,
    isSpaced: seldom,
    keepsCr: seldom,
    maxRecordBytes: fc.constantFrom(8, 1024, 1024),
  });
  const odd = ['a', 'é', ' ', '\t', '"', '""', ',', ',"', ', "', '\\,', '||', '#', '\\', '\0', '\uFEFF', '\r', '\r\n'];
  const text = textOf([...odd, '\n', '\n', '\n', 'a,b\n', 'a,b\n', '"a","b\nc"\n', '"",""\n'], 40);
  const files = fc.array(fc.record({ text, dialect }), { minLength: 1, maxLength: 3 });
  const agrees = async (parts, step, offset) => {
    const seen = (scanner, row, range) => [row, range, scanner.line, scanner.fault, scanner.texts()];
    const all = [];
    for (const [range, { text, dialect }] of parts.entries()) {
      for (const scanner = new Scanner(dialect).reset(Buffer.from(text), 3); scanner.next(); )
        all.push(seen(scanner, all.length, range));
    }
    const expected = all.filter(([row]) => (row + offset) % step === 0);
    const input = {
      ranges: parts.map(({ text, dialect }) => ({
        size: Buffer.byteLength(text),
        line: 3,
        checker: { binding: { dialect } },
      })),
      read: async (into) => into.map((buffer, at) => buffer.write(parts[at].text)),
    };
    const found = [];
    await visitChosenRows(
      input,
      expected.map(([row]) => row),
      (...visit) => found.push(seen(...visit)),
    );
    expect(found).toEqual(expected);
  };
  return fc.assert(fc.asyncProperty(files, fc.integer({ min: 1, max: 7 }), fc.nat(6), agrees), {
    seed: 1,
    numRuns: 3000,
  });
});

test('a decimal that is trimmed for its digest reads as its number does, and any other is left alone', () => {
  const digits = textOf(['0', '0', '000', '1', '5', '9', '73'], 7);
  const literals = fc.tuple(
    fc.constantFrom('', '-', '+'),
    digits,
    fc.constantFrom('.', '.', ''),
    digits,
    fc.constantFrom('', '', '', 'e2'),
  );
  let trimmed = 0;
  const agrees = (pieces) => {
    const literal = pieces.join('');
    const out = new ByteWriter(64);
    out.ascii(`x${literal}`);
    const isTrimmed = trimDecimal(out, 1);
    trimmed += Number(isTrimmed);
    expect(out.view().toString()).toBe(`x${isTrimmed ? Number(literal) : literal}`);
  };
  const examples = ['0.000001', '0.0000001', '-0.0', '100.0', '100', '0.50'].map((literal) => [[literal]]);
  fc.assert(fc.property(literals, agrees), { seed: 1, numRuns: 10_000, examples });
  expect(trimmed).toBeGreaterThan(1000);
});
