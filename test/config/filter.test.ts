import { build } from 'esbuild';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { parseFilter } from '../../lib/config/filter.ts';
import { problemsOf } from './support.ts';

function keeps(expr, row) {
  const filter = parseFilter(expr);
  return filter.test((position) => row[filter.columns[position]]);
}

describe('a filter', () => {
  const row = { 0: 'apple', 1: '10', 2: '', 3: 'é"\t', kind: 'fruit' };

  it.each([
    ['Record[0] == "apple"', true],
    ["Record[0] != 'apple'", false],
    ['Record["kind"] == "fruit" && Record[2] == ""', true],
    ['string(Record[1]) < "9"', true],
    ['int(Record[1]) > 9 and float(Record[1]) == 10.0 and int(Record[1]) in [-1, 10]', true],
    ['float("-1.5e1") < -14.5 and int(" 7 ") + 1 == 8', true],
    ['int("9007199254740993") > 9007199254740992 and int("9007199254740992") + 1 == 9007199254740993', true],
    ['Record[1] < "9" and Record[0] == "pear"', false],
    ['int(Record[2]) > 1 or Record[2] == ""', true],
    ['Record[1] <= "10" and Record[1] >= "10" and not (Record[1] > "10")', true],
    ['true or false and false', true],
    ['false && false || true', true],
    ['(true or false) and false', false],
    ['not false and false', false],
    ['not(Record[0] == "apple")', false],
    ['!(Record[0] == "pear")', true],
    ['Record[0] in ["pear", "apple"]', true],
    ['Record[0] not in ["pear", "apple"]', false],
    ['Record[0] not\n  in []', true],
    ['"10" in [Record[0], Record[1]]', true],
    ['Record[0] contains "pp" and Record[0] startsWith "ap" and Record[0] endsWith "le"', true],
    ['Record[0] startsWith "pp" or Record[0] endsWith "pp" or Record[0] not contains "pp"', false],
    ['Record[1] matches "^\\\\d+$" and Record[0] matches "(?i)PL"', true],
    ['Record[0] matches "^pp"', false],
    ['len(Record[3]) == 4 and len(Record[2]) + 1 in [1] and 9 < len(Record[0]) + 5', true],
    ['Record[0] + "-" + Record[1] == "apple-10"', true],
    ['Record[3] == "\\u00e9\\"\\t" and "\\x41\\101" == "AA"', true],
    ['Record[0] + " not  in" == "apple not  in" and "a not  in" != "a not in"', true],
  ])('finds that %s is %s', (expr, expected) => {
    expect(keeps(expr, row)).toBe(expected);
  });

  it.each([
    ['Record[0] != "" and Record[1] < "9"', 1, '"10" < "9" is true as text and false as numbers'],
    ['not (Record[1] < "9") or false', 0, 'as numbers'],
    ['int(Record[2]) in [1]', 0, 'as in Record[2] != ""'],
    ['int(Record[1] + ".5") + 1 != 1', 0, 'use float'],
    ['float(Record[0]) > 1', 0, 'cannot read "apple"'],
  ])('is in doubt over %s', (expr, position, words) => {
    expect(keeps(expr, row)).toEqual({ position, message: expect.stringContaining(words) });
  });

  it('reads numbers with the decimal mark of their file', () => {
    const test = (cell) => parseFilter('float(Record[0]) > 2.5', ',').test(() => cell);
    expect(['2,6', '2,4', '1.500'].map(test)).toEqual([true, false, true]);
    expect(test('2.6').message).toContain('cannot read');
  });

  it('lists each column that it reads once', () => {
    expect(parseFilter('Record[4] == Record["4"] or Record[4] == Record[1]').columns).toEqual([4, '4', 1]);
  });

  it('orders text by its UTF-8 bytes', () => {
    const text = fc.string({ unit: fc.constantFrom('a', '\0', 'é', '\ue000', '\uffff', '😀', '😁'), maxLength: 3 });
    const property = fc.property(
      text,
      text,
      (a, b) => keeps('Record[0] < Record[1]', [a, b]) === Buffer.compare(Buffer.from(a), Buffer.from(b)) < 0,
    );
    fc.assert(property, { seed: 1, numRuns: 500 });
  });

  it('finishes a match that a backtracking engine never would', () => {
    expect(keeps('Record[0] matches "^(a+)+$"', [`${'a'.repeat(100_000)}b`])).toBe(false);
  });

  it('takes the longest chains that fit', () => {
    expect(keeps(`${'false||'.repeat(999)}true`, [])).toBe(true);
    expect(keeps(`${'1+'.repeat(998)}1==999`, [])).toBe(true);
    expect(keeps(`${'true=='.repeat(999)}true`, [])).toBe(true);
  });

  it.each([
    ['', 1, 'it is empty'],
    ['Record[0] == 5', 14, 'quote it'],
    ['5 < Record[0]', 5, 'quote it'],
    ['Record[0] in ["a", 1]', 20, 'quote it'],
    ['Record[0] == true', 14, 'quote it'],
    ['Record[0] == apple', 14, '"apple" is unknown'],
    ['Record[0]', 1, 'expected a condition'],
    ['not Record[0] == "a"', 5, 'not (Record[0] == "a")'],
    ['true and Record[0] = "a"', 10, '= is not an operator'],
    ['true AND false', 6, 'expected an operator'],
    ['"a" < Record[0] < "c"', 1, 'join comparisons with and'],
    ['Record[0] == "a', 16, 'unclosed quote'],
    ['Record[-1] == ""', 1, 'counting from 0'],
    ['Record.length == 1', 1, 'write a cell as'],
    ['Record[0].constructor == ""', 1, 'write a cell as'],
    ['process.exit(1)', 1, 'the functions are len'],
    ['Record[0] in "abc"', 14, 'expected a list'],
    ['Record[0] matches "\\d"', 19, '\\d is not an escape'],
    ['Record[0] matches "("', 19, 'RE2'],
    ['Record[0] matches Record[1]', 19, 'one quoted regular expression'],
    ['Record[0] matches "a{999}b{999}c{999}"', 19, 'too large'],
  ])('refuses %j at character %i', (expr, at, reason) => {
    const [problem] = problemsOf(() => parseFilter(expr));
    expect(problem).toContain(`at character ${at}:`);
    expect(problem).toContain(reason);
  });

  it.each([
    [`${'('.repeat(4000)}true${')'.repeat(4000)}`, 'nested more than 64'],
    [`${'!'.repeat(8000)}true`, 'nested more than 64'],
    [`${'true or '.repeat(3000)}true`, 'longer than 16384'],
    [`${'1<'.repeat(999)}1`, 'conditions have no order'],
    [`${'1<'.repeat(1000)}1`, 'more than 1000 terms'],
    [`${'true?true:'.repeat(800)}true`, 'the filter is wrong'],
    [`${'1?'.repeat(4000)}1`, 'more than 1000 terms'],
  ])('refuses what is too long or deep (%#)', (expr, reason) => {
    expect(problemsOf(() => parseFilter(expr))).toEqual([expect.stringContaining(reason)]);
  });

  it('is either refused or gives a boolean, whatever its tokens', () => {
    const token = fc.constantFrom(
      ...'Record[0] Record "a" 1 . true null ( ) [ ] , len not ! - + == < in and or matches contains ? :'.split(' '),
    );
    const property = fc.property(fc.array(token, { maxLength: 7 }), (tokens) => {
      problemsOf(() => expect(keeps(tokens.join(' '), ['a'])).toBeTypeOf('boolean'));
    });
    fc.assert(property, { seed: 1, numRuns: 3000 });
  });

  it('brings neither zod nor yaml into a worker', async () => {
    const { metafile } = await build({
      entryPoints: ['lib/config/filter.ts'],
      bundle: true,
      platform: 'node',
      write: false,
      metafile: true,
    });
    const packages = Object.keys(metafile.inputs).flatMap((path) => /node_modules\/([^/]+)/.exec(path)?.[1] ?? []);
    expect(new Set(packages)).toEqual(new Set(['jsep', 're2js']));
  });
});
