import { seededRandom } from '../support/random.ts';

// Random files and configs, in which most cells are good and the others are as odd as can be.

const DELIMITERS = [',', ',', ';', '\t', ' '];
const DIALECTS = [
  ...Array(6).fill({}),
  { comment: '#' },
  { lazyQuotes: true },
  { quotes: false },
  { quotes: true },
  { backslashEscapes: true },
  { backslashQuotes: true },
  { escaped: true },
  { trim: true },
  { trim: true, backslashEscapes: true },
  { trim: true, mergeDelimiters: true },
  { unquotedCommas: true },
  { keepsCr: true },
  { isSpaced: true },
  { maxRecordBytes: 40 },
];
const ODD = [
  ...[
    '',
    '',
    ' ',
    '\t',
    'NULL',
    'null',
    'Null',
    'n/a',
    'NaT',
    '<NA>',
    ' NA ',
    'None',
    '\\N',
    '\\A',
    '\\E',
    '\\!',
    '\\t',
  ],
  ...[' 1', '1 ', ' a ', '\u00a01', 'a\u3000', '\ufeffa', '\xff', '\\xff', '-', '--', '+', '==', '|', '0', '-0', '007'],
  ...['id', 'ID', '1.2E+15', '2.0', '1.000', '1,230', '3,14', '3.14', '20240331', '31/12/2024', '12/31/2024', 'a:b'],
];
const LETTERS = [
  ...['\\n', '\\t', '\\r', '\\0', '\\x41', '\\\\', '\\,'],
  'a',
  'B',
  'p',
  'é',
  'É',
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
];
const YEARS = ['0000', '0001', '1900', '1969', '1970', '1988', '2000', '2023', '2024', '2024', '2262', '9999'];
const PATTERNS = [
  ...['dd/MM/yyyy', 'M/d/yy', 'yyyyMMdd', 'yyyy-dd-MM', 'dd.MM.yyyy HH:mm:ss', 'd-MMM-yyyy', 'MM/dd/yyyy hh:mm a'],
  ...["yyyy-MM-dd'T'HH:mm:ss'Z'", 'yyyy-MM-dd HH:mm:ss.SSS', 'yyyyMMddHHmmssSSS', 'dd/MM/yyyy[ HH:mm[:ss]]'],
  ...['yyyy年M月d日', "yyyy-MM-dd'T'HH:mm:ssXXX", 'dd/MM/yy[HH]', 'yyyy-MM-dd HH:mm:ss-SS', 'HH:mm'],
];
const UNPATTERNED = ['d/M/yyyy', 'MM.dd.yyyy H:mm', 'dd-MM-yyyy HH:mm:ss', 'yyyy/M/d', 'yyyy-MM-dd HH:m', 'yyyy-MM-dd'];
const ZONES = ['Europe/Oslo', 'Asia/Shanghai', 'America/Sao_Paulo', '-03:30', '+14:00', 'UTC'];
const TRANSFORMS = [
  ...['trim', 'trim', 'lower', 'upper', 'emptyAsNull', 'toHex', { default: '1' }],
  ...[{ addPrefix: '1' }, { addPrefix: 'p"' }, { removePrefix: '1' }, { mapOrKeep: { NULL: '1', a: '' } }],
];
const TESTS = [
  ...['KIND == "a"', '"b" == KIND', 'KIND != ""', 'KIND in ["a", "é", "a\\""]', 'KIND not in ["b"]', 'KIND == RANK'],
  ...['KIND startsWith "a"', 'VALUE endsWith "1"', 'VALUE not contains "a"', 'VALUE contains ""', 'KIND matches "^a"'],
  ...['VALUE >= "2000-"', 'VALUE < "5"', 'string(VALUE) <= "5"', '"b" > KIND', 'len(VALUE) > 2', '3 >= len(KIND)'],
  ...['int(RANK) > 4', 'int(RANK) != -3', 'float(VALUE) <= 0.1', 'float(VALUE) == 2', 'int(VALUE) < 1e3', 'true'],
  ...['KIND + "x" == "ax"', 'int(RANK) + 1 > 3', 'int(RANK) in [1, 2]'],
];
const MODES = ['REPLACE_ONLY', 'CREATE_ONLY', 'UPDATE', 'UPDATE_ONLY', 'UPSERT', 'UPSERT', 'DELETE'];

export const HEADER = ['id', 'rank', 'value', 'kind', 'sign'];
export const NOW = 1_700_000_000_000;
export const TYPES = [
  ...['int8', 'int16', 'int32', 'int64', 'float', 'double', 'string', 'fixed_string(4)'],
  ...['bool', 'date', 'time', 'datetime', 'timestamp'],
];

function makers(random) {
  const below = (limit) => Math.floor(random() * limit);
  const pick = (items) => items[below(items.length)];
  const some = (most, make) => Array.from({ length: 1 + below(most) }, make);
  const digits = (most) => some(most, () => below(10)).join('');
  const signed = (most) => pick(['', '', '-']) + digits(most);
  const bound = () => pick(['', '-']) + (2n ** pick([7n, 15n, 31n, 63n]) + BigInt(below(3) - 1));
  const text = () => some(4, () => pick(random() < 0.7 ? ['a', 'B', '1', 'x'.repeat(17)] : LETTERS)).join('');
  const moment = (pattern) => {
    // The clocks of some zone change on each of the listed days.
    const [year, month, day] =
      random() < 0.15
        ? pick([
            ['2024', 3, 31],
            ['2024', 10, 27],
            ['1988', 9, 11],
            ['2018', 11, 4],
          ])
        : [pick(YEARS), below(14), below(33)];
    const numbers = { M: month, d: day, H: pick([below(25), 2, 0, 23]), h: below(14), m: below(61), s: below(61) };
    const shown = random() < 0.5 ? pattern.replace(/\[[^[]*$/, '') : pattern;
    return shown.replace(/'(.*?)'|([a-zA-Z])\2*|[[\]]/g, (token, quoted, letter) => {
      if (token === 'MMM') return pick(['Jan', 'feb', 'SEP', 'Sept', 'Dec', 'May', 'March', 'Mxy']);
      if (letter in numbers) return String(numbers[letter]).padStart(random() < 0.9 ? token.length : 1, '0');
      if (letter === 'y') return year.slice(random() < 0.9 ? -token.length : 0);
      if (letter === 'S') return pick([digits(10), '0'.repeat(token.length), '123456789'.slice(0, token.length)]);
      if (letter === 'a') return pick(['AM', 'pm', 'PM', 'p.m.', 'xm']);
      return letter === 'X' ? pick(['Z', '+05:30']) : (quoted ?? '');
    });
  };
  const tail = () =>
    pick(['', '', '', '.5', '.000', '.123456', '.1234567', '.123456000', '.']) +
    pick(['', '', '', 'Z', '+05:30', '-23:59', '+24:00', 'z', '+0530', '-08', '+5']);
  const temporal = ({ pattern }) => {
    if (pattern && random() < 0.8) return moment(pattern);
    if (random() < 0.3) return random() < 0.5 ? moment(pick(UNPATTERNED)) : digits(20);
    return moment(pick(["yyyy-MM-dd'T'HH:mm:ss", 'yyyy-MM-dd HH:mm:ss'])) + tail();
  };
  const integer = () => pick([() => signed(2), () => signed(2), () => signed(20), bound])();
  const decimal = () => pick([signed(18), signed(3) + pick(['.', ',']) + digits(4), `${signed(20)}.${digits(20)}`]);
  const value = (type, keys) => {
    if (type.startsWith('int')) return keys.pattern ? temporal(keys) : integer();
    if (type === 'float' || type === 'double') return decimal();
    if (type.includes('string')) return type === 'string' ? text() : text().slice(0, 1 + below(5));
    if (type === 'bool')
      return pick(['true', 'FALSE', 'tRue', '1', '0', 'yes', 'true\x01', 'TRUEE', '\x14\x12\x15\x05']);
    if (type === 'time') return moment('HH:mm:ss') + tail();
    return type === 'date' && !keys.pattern && random() < 0.7
      ? moment(pick([...UNPATTERNED, 'yyyy-MM-dd']))
      : temporal(keys);
  };
  const id = () => (random() < 0.75 ? String(below(1000)) : pick([integer, text, () => ` ${below(99)} `])());
  const maybe = (chance, make) => (random() < chance ? make() : {});
  return { below, pick, some, signed, text, value, id, maybe };
}

export function randomCase(seed) {
  const random = seededRandom(seed).next;
  const { below, pick, some, signed, text, value, id, maybe } = makers(random);
  const type = [...TYPES, 'date', 'datetime', 'timestamp', 'string'][seed % (TYPES.length + 4)];
  const isTemporal = /date|time/.test(type);
  const withHeader = random() < 0.6;
  const transform = () => ({ transform: some(2, () => pick(TRANSFORMS)) });
  const idKeys = () => ({
    ...pick([
      ...Array(5).fill({ index: 0 }),
      ...[
        { template: 'p:{0}' },
        { template: '{0}{1}' },
        { concatItems: [1, '"', 0] },
        { generate: pick(['row', 'line']) },
      ],
      withHeader ? { columns: ['id', 'kind'] } : { index: 0, generate: 'row' },
    ]),
    ...maybe(0.2, () => ({ prefix: pick(['1', 'p:']) })),
    ...maybe(0.25, () => ({ function: pick(['hash', 'hash', 'hash', 'uuid']) })),
    ...maybe(0.2, transform),
    ...maybe(0.1, () => pick([{ exact: true }, { nullValue: '7' }])),
    ...maybe(0.2, () => ({ optional: true })),
  });
  const keys = {
    ...maybe(isTemporal ? 0.5 : type === 'int64' ? 0.4 : 0, () => ({ pattern: pick(PATTERNS) })),
    ...maybe(isTemporal ? 0.5 : 0, () => ({ timeZone: pick(ZONES), repeatedHour: pick([undefined, 'later']) })),
    ...maybe(/datetime|timestamp|int64/.test(type) ? 0.3 : 0, () => ({ unit: pick(['s', 'ms', 'us', 'ns']) })),
    ...maybe(0.2, () => ({ decimal: pick([',', ',', '.']) })),
    ...maybe(0.2, () => ({ omitEmpty: true })),
    ...maybe(0.3, () =>
      pick([
        { nullable: true },
        { nullValue: 'n/a' },
        { nullValue: '1' },
        { defaultValue: '1' },
        { alternativeIndices: [1] },
      ]),
    ),
    ...maybe(0.25, transform),
  };
  const props = [
    {
      name: 'v',
      ...(random() < 0.1 && !keys.alternativeIndices ? { template: pick(['{2}', '{1}{2}']) } : { index: 2 }),
      ...keys,
    },
    ...pick([[], [], [{ name: 'w', index: 3 }], [{ name: 'w', value: 'a"' }], [{ name: 'w', template: '{3}-{1}' }]]),
  ];
  const condition = (depth) =>
    depth === 0 || random() < 0.5
      ? pick(TESTS).replace(/KIND|RANK|VALUE/g, (name) => `Record[${HEADER.indexOf(name.toLowerCase())}]`)
      : `${pick(['', 'not '])}(${condition(depth - 1)} ${pick(['and', 'or'])} ${condition(depth - 1)})`;
  const mapping = (name) => ({
    ...(name === 't' && random() < 0.15 ? { nameFrom: { index: 3, separator: 'B', whenEmpty: 't' } } : { name }),
    ...maybe(0.4, () => ({ mode: pick(MODES) })),
    ...maybe(0.3, () => ({ filter: { expr: condition(2) } })),
    ...maybe(0.1, () => ({ label: { index: 4 } })),
    props,
  });
  const pinned = (kind) => ({
    name: 'a',
    id: {},
    props,
    filter: { expr: `Record[3] == "${kind}" and ${condition(0)}` },
  });
  const rank = pick([
    undefined,
    { index: 1 },
    { index: 1 },
    { index: 3, function: 'hash' },
    { generate: pick(['row', 'line']) },
  ]);
  const tags = [{ ...mapping('t'), id: idKeys() }, ...(random() < 0.1 ? [...'abtaé1b'].map(pinned) : [])];
  const edges = random() < 0.5 ? [{ ...mapping('e'), src: { id: idKeys() }, dst: { id: idKeys() }, rank }] : [];

  const width = withHeader && random() < 0.1 ? 6 : 5;
  const oddness = pick([0.02, 0.02, 0.1]);
  const delimiter = pick(DELIMITERS);
  const dialect = { delimiter, ...pick(DIALECTS) };
  const cell = (usual) => {
    const own = random() < oddness ? pick(ODD) : usual;
    const isQuoted = dialect.quotes !== false && !dialect.escaped && random() < (/[ ,;"\n]/.test(own) ? 0.8 : 0.2);
    const padding = () => (dialect.trim || dialect.isSpaced ? pick(['', '', '', ' ', ' ', ' \t']) : '');
    return padding() + (isQuoted ? `"${own.replaceAll('"', '""')}"` : own) + (random() < 0.2 ? padding() : '');
  };
  const line = () => {
    const kind = random() < 0.85 ? pick(['a', 'b', 't', 'aBt', '', 'é']) : text();
    const usual = [id(), signed(pick([1, 1, 1, 19])), value(type, keys), kind, pick(['+', '+', '-']), ''];
    const cells =
      random() < 0.04
        ? pick([HEADER, Array(5).fill(pick(ODD))])
        : usual.slice(0, pick([...Array(40).fill(width), 4, 6]));
    return (
      cells.map(cell).join(delimiter.repeat(dialect.mergeDelimiters ? pick([1, 1, 2]) : 1)) +
      pick([...Array(20).fill('\n'), '\r\n', '\r\n', '\r'])
    );
  };
  const columns = [
    { name: 'v', type, nullable: random() < 0.7, hasDefault: false },
    { name: 'w', type: 'string', nullable: true, hasDefault: false },
  ];
  const ttl = /int64|timestamp/.test(type) && random() < 0.3 ? { property: 'v', seconds: pick([60, 1e9]) } : undefined;
  const reading = {
    0: maybe(0.3, () =>
      pick([{ padding: 'spaces' }, { padding: 'indentation' }, { isInteger: true }, { nullSpellings: ['NULL'] }]),
    ),
    2: maybe(0.4, () =>
      pick([{ dateOrder: pick(['day-first', 'month-first']) }, { doubtsMarks: true }, { nullSpellings: ['null'] }]),
    ),
  };
  return {
    type,
    source: { tags, edges },
    table: {
      dialect: { ...dialect, ...(withHeader && dialect.unquotedCommas && { width }) },
      ...(withHeader && { header: HEADER, width }),
    },
    reading: { columns: reading },
    keepsParallelEdges: random() < 0.1,
    schema: {
      name: 's',
      idType: pick([{ kind: 'int' }, { kind: 'string', maxBytes: 40 }, { kind: 'string', maxBytes: 19 }]),
      partitions: 1,
      utcOffsetSeconds: pick([0, 8 * 3600]),
      elements: [
        { kind: 'vertex', name: 't', props: columns, ttl },
        { kind: 'vertex', name: 'a', props: columns },
        { kind: 'vertex', name: 'b', props: columns.slice(0, 1) },
        { kind: 'edge', name: 'e', props: columns },
      ],
    },
    files: some(2, () => Array.from({ length: 20 + below(40) }, line).join('')),
  };
}
