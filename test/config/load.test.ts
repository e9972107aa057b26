import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterAll, describe, expect, it } from 'vitest';
import { ACTIONS } from '../../lib/config/model.ts';
import { loadConfig } from '../../lib/config-file/load.ts';
import { load, mappingOf, problemsOf, SOURCE, sourceOf, withEdge, withSource, withTag, withTop } from './support.ts';

describe('a config', () => {
  it('needs only a space and a source', () => {
    expect(load(withTop(''))).toEqual({
      folder: '/data',
      secrets: {},
      warnings: [],
      log: { level: 'INFO', console: true, files: [], fields: {} },
      statsIntervalMs: 10_000,
      import: {
        space: 's',
        client: {
          addresses: ['127.0.0.1:9669'],
          user: 'root',
          connectionsPerAddress: 10,
          connectionsGrow: true,
          retryInitialMs: 1000,
        },
        hooks: { before: [], after: [] },
        settings: {
          dryRun: false,
          requireEmptySpace: false,
          clearSpace: false,
          verifyPercent: 0,
          maxStatementBytes: 1048576,
        },
        trigger: { waitForSuccess: false, quietMs: 10_000 },
        sources: [
          {
            path: 'a.csv',
            batchRows: 2000,
            format: {},
            csv: {
              withHeader: false,
              lazyQuotes: false,
              quotes: true,
              backslashEscapes: false,
              escaped: false,
              trim: false,
              maxRecordBytes: 1048576,
            },
            mappings: [
              {
                kind: 'vertex',
                name: 't',
                action: 'INSERT',
                isDefaultAction: true,
                props: [],
                ignoreExistedIndex: false,
                id: { parts: [{ column: 0 }], transforms: [] },
              },
            ],
          },
        ],
      },
    });
  });

  it('carries every setting through, with paths from its folder and the password apart', () => {
    const config = load(`
client:
  version: v3
  address: "a:1, b, [::1]:2"
  user: loader
  password: 0123
  concurrencyPerAddress: 3
  retry: 5
  retryInitialInterval: 1m30s
  ssl: { enable: yes, serverName: graph.test, insecureSkipVerify: true }
manager:
  spaceName: 2024
  batch: 7
  statsInterval: 500ms
  hooks:
    before: [{ statements: [A, B], wait: 2s }]
    after: [{ statements: [C] }]
log: { level: debug, console: false, files: [logs/x.log], fields: [{ key: run, value: 007 }] }
settings:
  { maxBadEntries: 0, maxDuplicateVertexIds: 1, maxOrphanEdges: 2, maxErrors: 3_000, orphanEdges: Reject, dryRun: true,
    only: vertices, requireEmptySpace: true, clearSpace: true, verifyPercent: 0.5, chunkSize: 2 MiB,
    maxStatementBytes: 4000000, maxRowsPerSecond: 9 }
trigger: { prefix: /in/daily/, waitForSuccess: true, quiet: 1m }
${SOURCE}`);
    expect(config).toMatchObject({
      password: '0123',
      warnings: [],
      statsIntervalMs: 500,
      log: { level: 'DEBUG', console: false, files: ['/data/logs/x.log'], fields: { run: '007' } },
    });
    expect(config.import).toEqual({
      space: '2024',
      client: {
        addresses: ['a:1', 'b:9669', '[::1]:2'],
        user: 'loader',
        connectionsPerAddress: 3,
        retryInitialMs: 90_000,
        tls: { serverName: 'graph.test', insecureSkipVerify: true },
      },
      hooks: { before: [{ statements: ['A', 'B'], waitMs: 2000 }], after: [{ statements: ['C'], waitMs: 0 }] },
      settings: {
        maxBadEntries: 0,
        maxDuplicateVertexIds: 1,
        maxOrphanEdges: 2,
        maxErrors: 3000,
        orphanEdges: 'reject',
        dryRun: true,
        only: 'vertices',
        requireEmptySpace: true,
        clearSpace: true,
        verifyPercent: 0.5,
        chunkSize: 2097152,
        maxStatementBytes: 4_000_000,
        maxRowsPerSecond: 9,
      },
      trigger: { prefix: 'in/daily', waitForSuccess: true, quietMs: 60_000 },
      sources: [expect.objectContaining({ batchRows: 7 })],
    });
  });

  it('reads 0 as the default where nebula-importer does', () => {
    const client = 'client: { concurrencyPerAddress: 0, retryInitialInterval: 0s }';
    expect(load(`${client}\nmanager: { spaceName: s, batch: 0, statsInterval: 0 }\n${SOURCE}`)).toEqual(
      load(withTop('')),
    );
  });

  it('may be JSON, where null means not set', () => {
    const tag = { name: 't', id: { index: 0, column: null }, mode: null };
    const json = { client: { password: null }, manager: { spaceName: 's' }, sources: [{ path: 'a.csv', tags: [tag] }] };
    expect(load(JSON.stringify(json, null, '\t'))).toEqual(load(withTop('')));
  });

  it('follows aliases and merges, with its own keys winning', () => {
    const { mappings } = sourceOf(withSource('tags: [&t { name: a, id: { index: 3 } }, { name: b, <<: *t }]'));
    expect(mappings.map(({ name, id }) => [name, id.parts])).toEqual([
      ['a', [{ column: 3 }]],
      ['b', [{ column: 3 }]],
    ]);
  });
});

describe('a source', () => {
  it.each([
    [`'\\t'`, '\t'],
    ['"\\t"', '\t'],
    ['"#~#"', '#~#'],
    ['~', '~'],
    ['""', undefined],
  ])('reads the delimiter %s', (written, delimiter) => {
    expect(sourceOf(withTag('', `delimiter: ${written}`)).csv.delimiter).toBe(delimiter);
  });

  it('carries its csv settings and its own batch', () => {
    const csv =
      'comment: "#", withHeader: true, lazyQuotes: true, quotes: false, backslashEscapes: true, trim: true, maxRecordBytes: 2KiB';
    expect(sourceOf(withSource(`batch: 5, csv: { ${csv} }, tags: [{ name: t, id: {} }]`))).toMatchObject({
      batchRows: 5,
      csv: {
        comment: '#',
        withHeader: true,
        lazyQuotes: true,
        quotes: false,
        backslashEscapes: true,
        trim: true,
        maxRecordBytes: 2048,
      },
    });
  });

  it.each([
    withSource('tags: [{ name: t, id: { column: a } }]'),
    withSource('tags: [{ name: t, id: { concatItems: [{ column: a }] } }]'),
    withTag('props: [{ name: p, column: a }]'),
    withTag('props: [{ name: p, nullable: true, alternativeColumns: [a] }]'),
    withTag('label: { column: a }'),
    withTag(`filter: { expr: 'Record["a"] == ""' }`),
    withEdge('rank: { column: a }'),
  ])('has a header once it names a column (%#)', (text) => {
    expect(sourceOf(text).csv.withHeader).toBe(true);
  });

  it('lists tags before edges', () => {
    const edges = 'edges: [{ name: e, src: { id: { index: 1 } }, dst: { id: { index: 2 } }, rank: { index: 3 } }]';
    expect(sourceOf(withSource(`${edges}, tags: [{ name: t, id: {} }]`)).mappings).toMatchObject([
      { kind: 'vertex' },
      {
        kind: 'edge',
        src: { parts: [{ column: 1 }] },
        dst: { parts: [{ column: 2 }] },
        rank: { parts: [{ column: 3 }], transforms: [] },
      },
    ]);
  });
});

describe('a mapping', () => {
  it.each(ACTIONS)('takes the mode %s in any case', (action) => {
    expect(mappingOf(withTag(`mode: ${action.toLowerCase()}, props: [{ name: p }]`)).action).toBe(action);
  });

  it('tells columns from text in concatItems', () => {
    const id = '{ type: int, function: Hash, concatItems: [p_, 0, "0", 1.50, true, { column: c }] }';
    expect(mappingOf(withSource(`tags: [{ name: t, id: ${id} }]`)).id).toEqual({
      type: 'int',
      transforms: [{ name: 'hash' }],
      parts: [{ text: 'p_' }, { column: 0 }, { text: '0' }, { text: '1.50' }, { text: 'true' }, { column: 'c' }],
    });
  });

  it('takes its properties from the header only when props is absent', () => {
    expect(mappingOf(withTag('', 'withHeader: true')).props).toBeUndefined();
    expect(mappingOf(withTag('props: ', 'withHeader: true')).props).toEqual([]);
    expect(mappingOf(withTag('props: []', 'withHeader: true')).props).toEqual([]);
    expect(mappingOf(withTag('mode: DELETE', 'withHeader: true')).props).toEqual([]);
  });

  it('gives a property with no column its own name under a header, and else column 0', () => {
    expect(mappingOf(withTag('props: [{ name: p }]', 'withHeader: true')).props[0].value.parts).toEqual([
      { column: 'p' },
    ]);
    expect(mappingOf(withTag('props: [{ name: p }]')).props[0].value.parts).toEqual([{ column: 0 }]);
  });

  it.each([
    ['INT', 'int64'],
    ['Geography(Point)', 'geography(point)'],
    ['FIXED_STRING(8)', 'fixed_string(8)'],
  ])('spells the type %s as %s', (written, type) => {
    expect(mappingOf(withTag(`props: [{ name: p, type: ${written} }]`)).props[0].type).toBe(type);
  });

  it.each([
    ['nullValue: NULL, defaultValue: 0000-00-00T00:00:00', { marker: 'NULL', defaultValue: '0000-00-00T00:00:00' }],
    ['nullValue: 1.0, defaultValue: 9223372036854775807', { marker: '1.0', defaultValue: '9223372036854775807' }],
    ['defaultValue: ""', { marker: '', defaultValue: '' }],
    ['defaultValue: null', { marker: '' }],
    ['alternativeColumns: [b], alternativeIndices: [4, 2]', { marker: '', alternatives: [4, 2, 'b'] }],
  ])('reads %s as written', (keys, nulls) => {
    expect(mappingOf(withTag(`props: [{ name: p, nullable: true, ${keys} }]`)).props[0].nulls).toEqual({
      alternatives: [],
      ...nulls,
    });
  });

  it('takes a null key to mean nullable', () => {
    const config = load(withTag('props: [{ name: p, nullValue: x }]'));
    expect(config.import.sources[0].mappings[0].props[0].nulls).toEqual({ marker: 'x', alternatives: [] });
    expect(() => load(withTag('props: [{ name: p, nullValue: x, nullable: false }]'))).toThrow('has no effect');
  });

  it.each([
    ['mode: UPSERT', true],
    ['mode: UPDATE_ONLY', true],
    ['mode: UPDATE', false],
    ['mode: UPSERT, omitEmpty: false', false],
    ['mode: UPDATE, omitEmpty: true', true],
  ])('with %s, omits empty cells (%s) unless a property says otherwise', (keys, omits) => {
    const { props } = mappingOf(withTag(`${keys}, props: [{ name: a }, { name: b, index: 1, omitEmpty: ${!omits} }]`));
    expect(props.map(({ omitEmpty }) => omitEmpty)).toEqual([omits, !omits]);
  });

  it("lays a property's format over its source's and the import's", () => {
    const tag = withTag(
      'props: [{ name: a }, { name: b, index: 1, decimal: ".", pattern: dd/MM/yyyy, unit: ms }]',
      'timeZone: +05:30',
    );
    const source = sourceOf(`settings: { decimal: ",", timeZone: Europe/Paris }\n${tag}`);
    expect(source.format).toEqual({ decimal: ',', timeZone: '+05:30' });
    expect(source.mappings[0].props.map(({ format }) => format)).toEqual([
      source.format,
      { decimal: '.', timeZone: '+05:30', pattern: 'dd/MM/yyyy', unit: 'ms' },
    ]);
  });

  it('deletes the tag on a minus label unless told otherwise', () => {
    expect(mappingOf(withTag('label: { index: 2 }')).label).toEqual({ column: 2, minus: 'DELETE' });
    expect(mappingOf(withTag('label: { column: op, minus: delete_vertex }')).label).toEqual({
      column: 'op',
      minus: 'DELETE_VERTEX',
    });
  });
});

describe('the environment', () => {
  it('fills in values of any type', () => {
    const config = load(withTop(`client:\n  address: \${HOST}:1\nsettings:\n  maxErrors: \${N}`), {
      HOST: 'h',
      N: '5',
    });
    expect(config.import).toMatchObject({ client: { addresses: ['h:1'] }, settings: { maxErrors: 5 } });
  });

  it('gives a value that is never read as YAML or expanded again', () => {
    const value = fc.string({ unit: fc.constantFrom('\n', ': ', '"', `\${P}`, '$&', '#', '*', 'a', '$$', '{') });
    const text = withTop(`client:\n  password: \${P}`);
    fc.assert(
      fc.property(value, (P) => load(text, { P }).password === P),
      { seed: 1, numRuns: 50 },
    );
  });

  it('leaves alone an escaped reference and other dollars', () => {
    expect(load(withTop(`client:\n  password: a$\${B}$$.c$^`)).password).toBe(`a\${B}$$.c$^`);
  });
});

describe('a config file', () => {
  const folder = mkdtempSync(join(tmpdir(), 'graphdrop-config-'));
  afterAll(() => rmSync(folder, { recursive: true }));
  const saved = (name, bytes) => {
    writeFileSync(join(folder, name), bytes);
    return join(folder, name);
  };

  it('may have a BOM and CRLF line ends', () => {
    const path = saved('windows.yaml', `\ufeff${withTop('client:\n  user: u').replaceAll('\n', '\r\n')}`);
    expect(loadConfig(path, {})).toMatchObject({ folder, import: { client: { user: 'u' } } });
  });

  it.each([
    [() => join(folder, 'absent.yaml'), 'no such file'],
    [() => folder, 'is a folder'],
    [() => saved('latin1.yaml', Buffer.from(withTop('# é'), 'latin1')), 'save it as UTF-8'],
    [() => saved('big.yaml', 'é'.repeat(600_000)), 'at most 1 MiB'],
  ])('is refused with the reason when it cannot be read (%#)', (path, reason) => {
    expect(problemsOf(() => loadConfig(path(), {}))).toEqual([expect.stringContaining(reason)]);
  });
});
