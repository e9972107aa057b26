import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { listKeys } from '../../lib/config/key-types.ts';
import { settingsProblems } from '../../lib/config-file/cross-checks.ts';
import { configKeys } from '../../lib/config-file/keys.ts';
import { load, mistakesIn, SOURCE, withEdge, withSource, withTag, withTop } from './support.ts';

const EDGE = 'edges: [{ name: e, src: { id: {} }, dst: { id: { index: 1 } } }]';
const DELETE_AND_WRITE = withSource(`tags: [{ name: t, id: {}, mode: DELETE_VERTEX_WITH_EDGES }], ${EDGE}`);
const manyTags = (count) => withSource(`tags: [&t { name: t, id: {} }${', *t'.repeat(count - 1)}]`);

describe('mistakes', () => {
  it('are all reported at once, in line order', () => {
    const text = `manager:
  batch: lots
setings: {}
sources:
  - path: a.csv
    tags:
      - name: t
        mode: UPDAT
        id: { index: -1 }
        filter:
          expr: Record[0] == 1
        props:
          - name: p
          - { name: p, index: 1 }
  - { path: b.csv, tags: [] }`;
    expect(mistakesIn(text)).toEqual([
      '1: spaceName is missing; add it. The graph space to load.',
      '2: batch must be a whole number, 0 or more, not "lots"',
      '3: unknown key "setings"; did you mean "settings"?',
      expect.stringMatching(/^8: mode must be one of INSERT, .*, not "UPDAT"$/),
      '9: index must be a whole number from 0 to 999999, not "-1"',
      expect.stringMatching(/^11: the filter is wrong at character 14: .*quote it/),
      '14: the property "p" is already mapped on line 13; keep one',
      expect.stringContaining('15: this source maps nothing'),
    ]);
  });

  it.each([
    ['1: this is not a config', ''],
    ['1: manager is missing; add it, with spaceName under it. The graph space to load.', 'loader: roll'],
    ['1: this is not a config', 'id,name\n1,a'],
    [
      '2: space is missing',
      'version: v2\nclientSettings: {}\nfiles: [{ path: a.csv, csv: { withHeader: true }, schema: { type: vertex } }]',
    ],
    ['1: manager is missing', SOURCE],
    ['2: there is no source', 'manager: { spaceName: s }\nsources:'],
    ['2: not valid YAML: a tab indents', 'client:\n\tuser: u'],
    ['2: "log" is also on line 1', withTop('log: {}\nlog: {}')],
    ['1: version must be v3', withTop('client: { version: v2 }')],
    ['1: address must be host:port', withTop('client: { address: "h:70000" }')],
    ['1: retryInitialInterval must be a duration with a unit', withTop('client: { retryInitialInterval: 5 }')],
    ['1: ssl has settings but is off', withTop('client: { ssl: { caPath: ca.pem } }')],
    ['1: certPath and keyPath go together', withTop('client: { ssl: { enable: true, certPath: c } }')],
    ['1: files must be a list', withTop('log: { files: a.log }')],
    ['1: settings must be a block of keys', withTop('settings: [dryRun]')],
    ['2: maxErrors has no value', withTop('settings:\n  maxErrors:')],
    ['2: maxErrors reads N, which is not set', withTop(`settings:\n  maxErrors: \${N}`)],
    ['2: user reads constructor, which is not set', withTop(`client:\n  user: \${constructor}`)],
    ['2: prefix has a ${ that opens no', withTop(`trigger:\n  prefix: \${A:-b}`)],
    ['1: maxErrors must be a whole number', withTop('settings: { maxErrors: 1.5 }')],
    ['1: dryRun must be true or false', withTop('settings: { dryRun: ture }')],
    ['1: chunkSize must be a size from 1 byte to 256MiB', withTop('settings: { chunkSize: 257MiB }')],
    ['1: maxStatementBytes must be a size', withTop('settings: { maxStatementBytes: 4000001 }')],
    ['1: verifyPercent must be a number from 0 to 100', withTop('settings: { verifyPercent: 101 }')],
    ['1: timeZone must be UTC, an IANA name', withTop('settings: { timeZone: IST }')],
    ['1: timeZone must be UTC, an IANA name', withTop('settings: { timeZone: Europe/Pariss }')],
    ['3: orphanEdges: ignore counts no orphans', withTop('settings:\n  maxOrphanEdges: 0\n  orphanEdges: ignore')],
    ['1: only edges are to be loaded', withTop('settings: { only: edges }')],
    ['2: this source is both a local path and s3', withSource(`s3: { bucket: b }, ${EDGE}`)],
    ['2: graphdrop does not read smb sources', withTag('').replace('a.csv', '"smb://b/a.csv"')],
    ['2: this source has no path', withTag('').replace('path: a.csv,', '')],
    ['2: this source has 1001 mappings', manyTags(1001)],
    ['2: a delimiter cannot hold a quote', withTag('', `delimiter: '"'`)],
    ['2: a delimiter cannot hold a quote or a line end', withTag('', 'delimiter: "\\n"')],
    ['2: a comment cannot start with', withTag('', 'delimiter: "#", comment: "#"')],
    ['2: withHeader is false, but', withTag('props: [{ name: p, column: c }]', 'withHeader: false')],
    ['2: id is missing', withSource('tags: [{ name: t }]')],
    ['2: function must be one of hash, uuid', withSource('tags: [{ name: t, id: { function: md5 } }]')],
    [
      '2: an item of concatItems must be a column counted from 0, or text in quotes',
      withSource('tags: [{ name: t, id: { concatItems: [007] } }]'),
    ],
    ['2: column and concatItems both', withSource('tags: [{ name: t, id: { column: a, concatItems: [0] } }]')],
    ['2: index and column both', withTag('props: [{ name: p, index: 1, column: c }]')],
    ['2: type must be bool, int', withTag('props: [{ name: p, type: varchar }]')],
    ['2: an item of props must be a block of keys', withTag('props: [p]')],
    ['2: alternativeColumns has no effect', withTag('props: [{ name: p, nullable: false, alternativeColumns: [c] }]')],
    ['2: UPDATE of "t" has nothing to set', withTag('mode: UPDATE')],
    ['2: UPDATE_ONLY of "t" has nothing to set', withTag('mode: UPDATE_ONLY, props: []', 'withHeader: true')],
    ['2: omitEmpty applies to listed properties', withTag('mode: UPSERT, omitEmpty: false', 'withHeader: true')],
    ['2: the filter has no expr', withTag('filter: {}')],
    ['2: the label names no column', withTag('label: {}')],
    ['2: with a label, mode says what + writes', withTag('mode: DELETE, label: { index: 1 }')],
    ['2: DELETE_VERTEX is for tags', withEdge('mode: DELETE_VERTEX')],
    ['2: DELETE_VERTEX is for tags', withEdge('label: { index: 2, minus: DELETE_VERTEX }')],
    ['2: "t" deletes vertices with their edges, and "e" writes edges', DELETE_AND_WRITE],
  ])('include "%s", once', (start, text) => {
    expect(mistakesIn(text).map((mistake) => mistake.slice(0, start.length))).toEqual([start]);
  });

  it.each(['delimiter: |', 'comment: #', 'delimiter: &x'])('include `%s`, which YAML reads as no value', (line) => {
    const text = `manager: { spaceName: s }\nsources:\n- path: a\n  csv:\n    ${line}\n  ${EDGE}`;
    expect(mistakesIn(text)).toEqual(['5: YAML reads this as no value; put the value in single quotes']);
  });

  it('do not include what is just inside a limit', () => {
    expect(mistakesIn(`settings: { chunkSize: 256MiB, verifyPercent: 100 }\n${manyTags(1000)}`)).toEqual([]);
  });

  it('are the only way to fail, whatever stands under the keys', () => {
    const key = fc.constantFrom(...listKeys(configKeys).map(({ name }) => name), '__proto__', 'constructor', '<<');
    const { value } = fc.letrec((tie) => ({
      value: fc.oneof(
        { maxDepth: 3 },
        fc.constantFrom(null, '', 'a', 0, -1, 1.5, true),
        fc.array(tie('value'), { maxLength: 2 }),
        fc.dictionary(key, tie('value'), { maxKeys: 4 }),
      ),
    }));
    const places = fc.constantFrom(...listKeys(configKeys));
    const lists = ['sources', 'tags', 'edges', 'props', 'before', 'after', 'fields', 'concatItems'];
    const property = fc.property(places, value, ({ parents, name }, leaf) => {
      const tree = parents.reduceRight((inner, parent) => ({ [parent]: lists.includes(parent) ? [inner] : inner }), {
        [name]: leaf,
      });
      const mistakes = mistakesIn(JSON.stringify(tree));
      expect(mistakes).not.toEqual([]);
      for (const mistake of mistakes) expect(mistake).not.toMatch(/Invalid|undefined|\[object/);
    });
    fc.assert(property, { seed: 1, numRuns: 500 });
  });
});

describe('an unknown key', () => {
  it.each([
    ['"x-tls" is ignored', withTop('x-tls: &tls { enable: true }')],
    ['"int" is ignored', withTag('props: [{ name: p, int: 2 }]')],
    ['"description" is ignored; the keys here are client, manager', withTop('description: x')],
  ])('is a warning: %s', (message, text) => {
    expect(load(text).warnings).toEqual([expect.stringContaining(`unknown key ${message}`)]);
  });

  it.each([
    ['"delimeter"; did you mean "delimiter"?', withTag('', 'delimeter: ";"')],
    ['"withHeader"; "withHeader" belongs under csv', withTag('withHeader: true')],
    ['"budget"; the keys here are maxBadEntries', withTop('settings: { budget: 1 }')],
    ['"max_errors"; did you mean "maxErrors"?', withTop('settings: { max_errors: 1 }')],
    ['"bucket"', withTop('trigger: { bucket: b }')],
    ['"plus"', withTag('label: { index: 0, plus: INSERT }')],
    ['"colum"; did you mean "column"?', withTag('props: [{ name: p, colum: c }]')],
    ['"timezone"; did you mean "timeZone"?', withTag('', 'timezone: UTC')],
    ['"dryRun"; "dryRun" belongs under settings', withTop('dryRun: true')],
    ['"maxErrors"; "maxErrors" belongs under settings', `manager: { spaceName: s, maxErrors: 0 }\n${SOURCE}`],
    ['"maxEror"; "maxErrors" belongs under settings', `manager: { spaceName: s, maxEror: 0 }\n${SOURCE}`],
    ['"pattern"; "pattern" belongs under props', withTag('', 'pattern: yyyy')],
  ])('is a mistake where it is nearly a known one: %s', (message, text) => {
    expect(mistakesIn(text)).toEqual([expect.stringContaining(`unknown key ${message}`)]);
  });

  it('is shown with nothing that a terminal would act on', () => {
    expect(load(withTop('"\\e[2J\\x9b": 1')).warnings[0]).toContain('"\\u001b[2J\\u009b"');
  });
});

describe('a password', () => {
  it.each([
    ...[
      '"s3cret',
      '*s3cret',
      '!s3cret',
      '&s3cret',
      '@s3cret',
      '|s3cret',
      '"\\s3cret"',
      'a: s3cret',
      '[s3cret]',
      '{s3cret}',
      `a\${s3cret}`,
      '${s3cret',
    ].map((password) => `client:\n  password: ${password}`),
    'client: { password:s3cret }',
    'client: { password: a,s3cret }',
    'client: password=s3cret',
    'client:\n  address: root:s3cret@h:1',
    'client:\n  retry: 3\n    password s3cret',
    `settings:\n  maxErrors: \${P}`,
  ])('is not shown in the mistake of %j', (yaml) => {
    const mistakes = mistakesIn(withTop(yaml), { P: 's3cret' });
    expect(mistakes).not.toEqual([]);
    expect(mistakes.join()).not.toContain('3cret');
  });
});

describe('a config that would not fit in memory', () => {
  it('is refused when its aliases multiply', () => {
    const levels = Array.from({ length: 30 }, (_, n) => `k${n + 1}: &k${n + 1} [${Array(9).fill(`*k${n}`)}]`);
    expect(mistakesIn(withTop(['k0: &k0 [x]', ...levels].join('\n')))).toEqual([expect.stringContaining('over 8 MiB')]);
  });

  it('is given up on when its aliases multiply a mistake', () => {
    const text = `manager: { spaceName: s }\nsources: [&s { path: a, edges: [&e {}${', *e'.repeat(500)}] }${', *s'.repeat(500)}]`;
    expect(mistakesIn(text).at(-1)).toContain('too much is wrong');
  });

  it('is refused when an alias holds itself', () => {
    expect(mistakesIn(withTop('log: &a { files: *a }'))).toEqual([expect.stringContaining('follows no anchor')]);
  });

  it.each([100, 20_000])('is refused when nested %i deep', (depth) => {
    expect(mistakesIn(withTop(`a: ${'['.repeat(depth)}${']'.repeat(depth)}`))[0]).toMatch(/deep/);
  });
});

describe('settingsProblems', () => {
  const config = load(`settings: { only: vertices, maxOrphanEdges: 1 }\n${DELETE_AND_WRITE}`).import;

  it('accepts what the loader accepted', () => {
    expect(settingsProblems(config)).toEqual([]);
  });

  it.each([
    [{ orphanEdges: 'ignore' }, 'counts no orphans'],
    [{ only: undefined }, 'run them as two'],
    [{ chunkSize: 0 }, 'chunkSize'],
    [{ verifyPercent: 200 }, 'verifyPercent'],
    [{ maxRowsPerSecond: 0 }, 'maxRowsPerSecond'],
    [{ maxBytesPerSecond: 0 }, 'maxBytesPerSecond'],
    [{ maxStatementsPerSecond: 0 }, 'maxStatementsPerSecond'],
  ])('refuses the change %j', (change, message) => {
    expect(settingsProblems({ ...config, settings: { ...config.settings, ...change } })).toEqual([
      expect.stringContaining(message),
    ]);
  });
});
