import { readFileSync } from 'node:fs';
import { Readable } from 'node:stream';
import { expect, test } from 'vitest';
import { ByteWriter } from '../../lib/base/byte-writer.ts';
import { ConfigError } from '../../lib/base/errors.ts';
import { parseFilter } from '../../lib/config/filter.ts';
import { parseConfig } from '../../lib/config-file/load.ts';
import { readTar } from '../../lib/formats/archive/tar.ts';
import { openZip } from '../../lib/formats/archive/zip.ts';
import { Scanner } from '../../lib/formats/csv/scanner.ts';
import { FormatError, MisfitError } from '../../lib/formats/format.ts';
import { selfMapping } from '../../lib/formats/graph/recognize.ts';
import { CellPicker } from '../../lib/formats/json/cell-picker.ts';
import { loadFormat } from '../../lib/formats/registry.ts';
import { openWorkbook } from '../../lib/formats/workbook/workbook.ts';
import { compileValue } from '../../lib/mapping/values/index.ts';
import { wantedColumns } from '../../lib/mapping/wanted-columns.ts';
import { decodeDataSet } from '../../lib/nebula/wire/graph-value.ts';
import { GraphCodec } from '../../lib/nebula/wire/stubs.ts';
import { decodeReply } from '../../lib/nebula/wire/thrift-link.ts';
import { readCsv } from '../../lib/steps/prepare/csv-reading.ts';
import { tarOf, workbookOf, zipOf } from '../formats/containers.ts';
import { thriftStruct } from '../formats/support.ts';
import { effort } from '../support/effort.ts';
import { seededRandom } from '../support/random.ts';

// Each parser gets mutations of good input. It may refuse them, in its own words, and must do nothing else.
// FUZZ_RUNS=200000 FUZZ_SEED=7 makes a longer search.

const RUNS = Number(process.env.FUZZ_RUNS ?? effort(100, 800));
const SEED = Number(process.env.FUZZ_SEED ?? 1);
const SPECIAL = Buffer.from('"\'\\,;:|()[]{}<>&%*!#$~-+.0 9\t\r\n\0\x7f\x80\xff', 'latin1');

function mutated(samples, random) {
  let bytes = Buffer.from(random.pick(samples));
  for (let edits = random.between(1, 4); edits > 0; edits--) {
    const at = random.between(0, bytes.length);
    const end = Math.min(bytes.length, at + random.between(0, random.pick([1, 2, 12])));
    const other = Buffer.from(random.pick(samples)).subarray(random.between(0, 40)).subarray(0, 12);
    const repeated = Buffer.concat(Array(random.pick([2, 3, 300])).fill(bytes.subarray(at, end)));
    const piece = random.pick([
      Buffer.alloc(0),
      Buffer.of(random.pick([...SPECIAL])),
      Buffer.of(random.between(0, 255)),
      other,
      repeated,
    ]);
    bytes = Buffer.concat([bytes.subarray(0, at), piece, random.chance(0.03) ? Buffer.alloc(0) : bytes.subarray(end)]);
  }
  return bytes;
}

/** Running out of stack or of memory is no refusal, whichever error it is wrapped in. */
const EXHAUSTED = /Maximum call stack|Invalid (typed )?(array|string) length|allocation/i;
const isExhausted = (error) => error !== undefined && (EXHAUSTED.test(error.message) || isExhausted(error.cause));
const isOwnError = (error) => [ConfigError, FormatError, MisfitError].some((kind) => error instanceof kind);

/** Far more levels than the stack holds, which no chance mutation reaches. */
const DEEP = 50_000;
const nest = (before, open, middle = '', close = '', after = '') =>
  before + open.repeat(DEEP) + middle + close.repeat(DEEP) + after;
const hex = (text) => Buffer.from(text.replaceAll(' ', ''), 'hex');

/** `deep` holds inputs that are nested without end, which are parsed as they are. */
function fuzz(name, samples, parse, { isRefusal = isOwnError, deep = [] } = {}) {
  async function accepts(bytes, random, label) {
    try {
      await parse(Buffer.from(bytes), random);
      return true;
    } catch (error) {
      if (isRefusal(error) && !isExhausted(error)) return false;
      throw new Error(`${label}: ${JSON.stringify(bytes.toString('latin1').slice(0, 5000))}`, { cause: error });
    }
  }

  test(name, { timeout: 60_000 + 20 * RUNS }, async () => {
    const random = seededRandom(SEED);
    let accepted = 0;
    for (let run = 0; run < RUNS; run++) {
      if (await accepts(mutated(samples, random), random, `run ${run}`)) accepted++;
    }
    for (const [at, input] of deep.entries()) await accepts(Buffer.from(input), random, `deep input ${at}`);
    expect(accepted).toBeGreaterThan(0);
  });
}

const sourceOf = (keys) =>
  parseConfig(JSON.stringify({ manager: { spaceName: 's' }, sources: [{ path: 'a', ...keys }] }), '/c.json', {}).import
    .sources[0];
const AUTO = sourceOf({});
const HEADS = [
  ':LABEL,:VID(hash+int+p),t.a:int,:IGNORE/t.b\n+,1,2,3\n',
  ':SRC_VID(string),:DST_VID,:RANK,e.w:double\n1,2,3,4\n',
  '~id,~label,a:Int(set)[],b\\:c:string:list\n1,x;y,1;2,"a""b"\n',
  'k:ID(G){label:A},:LABEL,:LABEL,a:int[],p:point{crs:WGS-84}\n1,x;y,,1;2,"{x:1,y:2}"\n',
  '_id:id,_labels:label,a,_start:id,_end:id,_type:label,b:long\n0,:A,1,,,,\n',
  '\uFEFFTitle\r\n\r\nsrc;dst;rank;w\r\n"a\n";b;1;2,5\r\n',
];

fuzz('the scanner', [...HEADS, '\\N,\\xff\\,,\\E\n\\!,why\n'], (bytes, { pick, chance }) => {
  const flags = Object.fromEntries(
    ['lazyQuotes', 'backslashEscapes', 'escaped', 'trim'].map((flag) => [flag, chance(0.3)]),
  );
  const scanner = new Scanner({
    ...flags,
    quotes: true,
    delimiter: pick([',', ';', '::']),
    maxRecordBytes: pick([9, 999]),
  });
  scanner.reset(bytes, 1);
  for (let position = 0; scanner.next(); position = scanner.position) {
    const { starts, ends, cellCount, start, end } = scanner;
    const isInside = [...starts.subarray(0, cellCount)].every(
      (from, at) => from >= start && from <= ends[at] && ends[at] <= end,
    );
    if (!isInside || scanner.position <= position) throw new Error('a record is out of place');
  }
  expect(scanner.position).toBe(bytes.length);
});

fuzz('headers', HEADS, (bytes) => readCsv(bytes, true, AUTO, 'a.csv'));

const APOC_NODE = '{"type":"node","id":"0","labels":["A"],"properties":{"a":[1]}}';
const GRAPHS = {
  json: [
    `${APOC_NODE}\n{"type":"relationship","label":"R","start":{"id":"0"},"end":{"id":"0"}}\n`,
    `{"nodes":{"0":${APOC_NODE}},"rels":[]}`,
  ],
  xml: [
    '<graphml><key id="k" attr.type="int"><default>1</default></key><graph><node id="a" labels=":A"><data key="k">2</data><graph><node/></graph></node><edge source="a" target="a"/></graph></graphml>',
  ],
};

for (const [name, samples] of Object.entries(GRAPHS)) {
  fuzz(`a graph in ${name}`, samples, async (bytes) => {
    const wanted = wantedColumns(AUTO);
    const [picker, out] = [new CellPicker(wanted), new ByteWriter()];
    for await (const rows of selfMapping(name, await loadFormat(name)).read(Readable.from([bytes]), wanted))
      for (const row of rows) picker.write(row, out);
  });
}

const PATTERNS = ["yyyy-MM-dd'T'HH:mm:ss[.SSS][XXX]", 'EEE, d MMM yy hh:mm a z', 'yyyyDDD', "[[HH]mm] 'o''clock'"];
const CELLS = [
  ...[
    '2024-03-31T02:30:00.123456+05:30',
    'Sun, 31 Mar 24 02:30 pm CET',
    '2024091',
    '-1.5e300',
    '0x7fffffffffffffff',
    '1.234,5',
  ],
  ...[
    'P1Y2M3WT4.5S',
    'POLYGON((0 0,1 0,1 1,0 0),(0.1 0.1,0.2 0.1,0.2 0.2,0.1 0.1))',
    '31 March 2024 14:00 Europe/Oslo',
  ],
];
const TYPES = [
  'int8',
  'int64',
  'float',
  'double',
  'bool',
  'date',
  'time',
  'datetime',
  'timestamp',
  'duration',
  'geography',
];
function convert(type, options, bytes) {
  const write = compileValue(
    { name: 'p', type, nullable: true },
    { utcOffsetSeconds: 0, commaDelimited: false, ...options },
  );
  return write({ bytes, isUtf8: false }, 0, bytes.length, new ByteWriter());
}
fuzz(
  'date patterns',
  PATTERNS,
  (bytes, { pick }) => convert('datetime', { pattern: String(bytes) }, Buffer.from(pick(CELLS))),
  { deep: [nest('yyyy-MM-dd', '[', 'HH', ']')] },
);
fuzz(
  'cells',
  CELLS,
  (bytes, { pick }) => {
    for (const type of TYPES)
      convert(type, pick([{}, { pattern: pick(PATTERNS) }, { unit: 'ns' }, { timeZone: 'Asia/Tehran' }]), bytes);
  },
  { isRefusal: () => false, deep: [nest('POLYGON', '(', '0 0', ')')] },
);

const FILTERS = [
  'not (Record[0] in ["a", \'b\\x41\']) && len(Record["x"]) + 1 >= 2',
  'Record[1] matches "^(a|b)*$" or !true',
];
fuzz('filters', FILTERS, (bytes) => parseFilter(String(bytes)).test(() => 'ab'), {
  deep: [
    nest('', '(', 'true', ')'),
    `${'!'.repeat(16_000)}true`,
    `Record[0] matches "${'('.repeat(8000)}a${')'.repeat(8000)}"`,
  ],
});

const example = readFileSync(new URL('../../examples/import.yaml', import.meta.url));
const CONFIGS = [
  example,
  'clientSettings: { space: s }\nfiles: [{ path: a, schema: { type: edge, edge: { name: e, props: [{ name: p }] } } }]',
  'manager: &m { spaceName: s }\nloader: roll\nparameters: { a: b }\nsources: [{ path: "s3://b/{a}/{date}", time: { property: t, type: macro } }]',
];
fuzz('configs', CONFIGS, (bytes) => parseConfig(String(bytes), '/c.yaml', {}), {
  deep: [`sources: ${'['.repeat(5000)}`, `sources:\n${'- '.repeat(5000)}a`],
});

for (const [name, keys, samples, deep] of [
  [
    'jsonl',
    {},
    ['{"id":1,"a":{"b":[1,-2.5e3,null,"\\u00e9\\n"]}}\n[1,true]\n'],
    [nest('{"id":1,"a":', '[', '', ']', '}'), nest('', '{"a":', '1', '}')],
  ],
  [
    'json',
    { json: { rowsField: 'a.b' } },
    ['{"x":[{}],"a":{"b":[{"id":"]"},{"id":2}]}}'],
    [nest('{"x":', '[', '', ']', ',"a":{"b":[]}}'), nest('{"a":{"b":[', '{"a":', '1', '}', ']}}')],
  ],
  [
    'xml',
    {},
    ['<?xml version="1.0"?><r><p id="1"><a>&amp;<![CDATA[<]]></a><a xsi:nil="true"/></p></r>'],
    [nest('<r><p>', '<a>', 'x', '</a>', '</p></r>')],
  ],
  [
    'thrift',
    { thrift: { columnsMap: { id: 1, name: 2 } } },
    [
      thriftStruct([
        [1, 7n],
        [2, 'Ann'],
      ]),
      Buffer.from('0f00030c000000010d00010b0a00000000000000', 'hex'),
    ],
    [hex(nest('', '0c0003', '00', '00')), hex(nest('0f0001', '0f00000001'))],
  ],
]) {
  const wanted = wantedColumns(sourceOf({ format: name, ...keys }));
  fuzz(
    name,
    samples,
    async (bytes, { between }) => {
      const cut = between(0, bytes.length);
      async function* pieces() {
        yield* [bytes.subarray(0, cut), bytes.subarray(cut)];
      }
      const picker = new CellPicker(wanted);
      for await (const rows of (await loadFormat(name)).read(pieces(), wanted))
        for (const row of rows) picker.write(row, new ByteWriter());
    },
    { deep },
  );
}

const drain = async (stream) => {
  for await (const _ of stream);
};
const unzip = (bytes) => openZip({ size: bytes.length, read: async (start, end) => bytes.subarray(start, end) });
const MEMBERS = { 'a/b.csv': 'id\n1\n', [`${'long'.repeat(30)}.csv`]: 'id\n2\n' };

fuzz('zip files', [zipOf(MEMBERS), zipOf(MEMBERS, { method: 0 })], async (bytes) => {
  for (const member of await unzip(bytes)) await drain(member.read());
});

fuzz('tar files', [await tarOf(MEMBERS)], async (bytes) => {
  for await (const member of readTar(Readable.from([bytes]))) await drain(member.read());
});

const SHEET =
  '<worksheet><dimension ref="A1:C3"/><sheetData><row r="2"><c r="A2" t="s"><v>0</v></c><c s="1"><f>1</f><v>45351.5</v></c></row>' +
  '<row><c r="C3" t="inlineStr"><is><t>_x000D_</t></is></c></row></sheetData><mergeCell ref="A2:A3"/></worksheet>';
fuzz(
  'sheets',
  [SHEET],
  async (bytes) => {
    const book = workbookOf({ a: [[[1, 'yyyy']]] }, { strings: '<si><t>a</t></si>', parts: { 'xl/0.xml': bytes } });
    for (const sheet of await openWorkbook(await unzip(book))) await drain(sheet.read({ delimiter: ',', note() {} }));
  },
  { deep: [nest('<worksheet>', '<a>', '', '</a>', '</worksheet>')] },
);

/** A reply with one column and one row, up to the values of that row. */
const REPLY_START =
  '00000000 80010002 00000007 65786563757465 00000000 0c0000 080001 00000000 0a0002 0000000000000001 0c0003 0f0001 0b00000001 00000001 6e' +
  '0f0002 0c00000001 0f0001';
const LIST_OF_ONE = '0c000c 0f0001 0c00000001';
const REPLY = hex(
  `${REPLY_START} 0c00000002 0a0003 0000000000000007 00 ${LIST_OF_ONE} 0b0005 00000001 78 00 00 00 00 00 00 00`,
);
const REPLY_OPTIONS = {
  // Whatever a reply throws closes its connection, so only running out of stack or of memory counts here.
  isRefusal: () => true,
  // Lists in lists, and then structs and lists in a field that graphd's stubs skip.
  deep: [
    nest(`${REPLY_START} 0c00000001`, LIST_OF_ONE, '00', '00 00', '00 00 00 00'),
    nest(`${REPLY_START} 0c00000001`, '0c0063', '00', '00', '00 00 00 00'),
    nest(`${REPLY_START} 0c00000001 0f0063`, '0f00000001'),
  ].map(hex),
};
fuzz(
  "graphd's replies",
  [REPLY],
  (bytes) => decodeDataSet(new GraphCodec().decode('execute', bytes).data),
  REPLY_OPTIONS,
);
fuzz("metad's and storaged's replies", [REPLY], (bytes) => decodeReply(bytes), REPLY_OPTIONS);
