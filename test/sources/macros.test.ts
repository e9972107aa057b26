import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { expandPath, matchesPath, pathParts, readPath, toWildcard } from '../../lib/sources/macros.ts';
import { matchSources } from '../../lib/sources/match.ts';
import { matchesWildcard } from '../../lib/sources/wildcard.ts';
import { between, configOf } from './support.ts';

describe('expanding a path', () => {
  it.each([
    ['{date}', '2024-02-28T23:00Z', '2024-03-01', ['2024-02-28', '2024-02-29']],
    ['%7bDate%7d/{HOUR}/*', '2023-12-31T23:59Z', '2024-01-01T00:01Z', ['2023-12-31/23/*', '2024-01-01/00/*']],
    ['{date}T{hour}{minute}{second}', '2024-01-01T01:02:03Z', '2024-01-01T01:02:04Z', ['2024-01-01T010203']],
    ['{timestamp}', '2024-01-01T00:00:00.5Z', '2024-01-01T00:00:02Z', ['1704067200', '1704067201']],
    ['{date}', '2024-01-01T12:00Z', '2024-01-01T12:00Z', []],
    ['{other}/{constructor}', '2024-01-01', '2024-01-09', ['{other}/{constructor}']],
  ])('%s from %s to %s', (path, from, to, paths) => {
    expect(expandPath({ path }, between(from, to))).toEqual(paths);
  });

  it('crosses custom macros with the times, oldest first', () => {
    const pattern = { path: '{a}/{date}/{b}-{A}', macros: { a: ['x', '$&'], b: ['1'] } };
    expect(expandPath(pattern, between('2024-01-01', '2024-01-03'))).toEqual([
      'x/2024-01-01/1-x',
      '$&/2024-01-01/1-$&',
      'x/2024-01-02/1-x',
      '$&/2024-01-02/1-$&',
    ]);
  });

  it('stops at 10,000 paths', () => {
    expect(expandPath({ path: '{timestamp}' }, { from: 0, to: 10_000_000 })).toHaveLength(10_000);
    expect(() => expandPath({ path: '{timestamp}' }, { from: 0, to: 10_000_001 })).toThrow('the most is 10000');
    expect(() => expandPath({ path: '{timestamp}' }, { from: 0, to: 8e15 })).toThrow('use a shorter window');
  });
});

describe('reading a path', () => {
  it('gives the period, the macros and the parts', () => {
    const pattern = { path: './*/dt={date}/h={hour}/**/{kind}-*.csv', macros: { kind: ['a', 'a-b'] } };
    expect(readPath(pattern, 'city=S%C3%A3o Paulo/dt=2024-03-31/h=08/x/y/a-b-1.csv')).toEqual({
      macros: { date: '2024-03-31', hour: '08', kind: 'a-b' },
      parts: { city: 'São Paulo', dt: '2024-03-31', h: '08' },
      period: between('2024-03-31T08:00Z', '2024-03-31T09:00Z'),
    });
  });

  it.each([
    ['{date}', '2023-02-29'],
    ['{date}', '2023-13-01'],
    ['{date}/{hour}', '2023-01-01/24'],
    ['{date}/{hour}', '2023-01-01/8'],
    ['{date}/{date}', '2023-01-01/2023-01-02'],
    ['{timestamp}*', '1704067200000'],
    ['*{timestamp}', '1704067200000'],
    ['*{date}', 'a/2023-01-01'],
  ])('finds that %s does not fit %s', (path, name) => {
    expect(matchesPath({ path }, name)).toBe(false);
  });

  it('reads nulls, empty values and stray percent signs in parts, and no part in a file name', () => {
    expect(pathParts('a=__HIVE_DEFAULT_PARTITION__/b=/c=5%/d=x=y/=z/e=1.csv')).toEqual({
      a: null,
      b: '',
      c: '5%',
      d: 'x=y',
    });
  });

  it('ends for a pattern of many stars', () => {
    expect(matchesPath({ path: `${'*a'.repeat(40)}{date}` }, 'a'.repeat(300))).toBe(false);
  });

  it('reads back whatever it expands to', () => {
    const paths = fc.constantFrom(
      '{k}/{date}',
      '{date}{hour}{k}',
      '{k}{date}/{hour}{minute}{second}',
      '{k}-{timestamp}',
    );
    fc.assert(
      fc.property(paths, fc.integer({ min: 0, max: 4e12 }), fc.stringMatching(/^[a-z[*é]{1,4}$/), (path, from, k) => {
        const pattern = { path, macros: { k: [k] } };
        const [name] = expandPath(pattern, { from, to: from + 1 });
        const { macros, period } = readPath(pattern, name);
        expect([macros.k, period.from <= from && from < period.to]).toEqual([k, true]);
        expect(matchesWildcard(toWildcard(pattern), name)).toBe(true);
      }),
      { seed: 7 },
    );
  });
});

describe('matching', () => {
  it.each([
    ['**', 'a', true],
    ['**', 'a/b/c', true],
    ['a/**', 'a', false],
    ['a/**/c', 'a/c', true],
    ['a/**/c', 'a/c/b/c', true],
    ['a/**/c', 'a/c/b', false],
    ['a**/c', 'a/b/c', false],
  ])('%s and %s: %s', (pattern, path, matches) => {
    expect(matchesWildcard(pattern, path)).toBe(matches);
  });

  it('gives an upload to a source by its macros, and never to a remote one', () => {
    const local = configOf({ path: 'dt={date}/*.csv' }).import;
    const uploads = ['dt=2024-03-31/a.csv', 'dt=2024-03-32/a.csv'];
    expect(uploads.map((path) => matchSources(local, path, false))).toEqual([[0], []]);
    expect(matchSources(configOf({ path: 's3://b/*' }).import, 's3:/b/a', false)).toEqual([]);
  });
});
