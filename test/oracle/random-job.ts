import { seededRandom } from '../support/random.ts';
import { ELEMENTS, predict } from './model.ts';

export const COLUMNS = ['group', 'a', 'b', 'rank', 'label', 's', 't', 'n'];

const WRITES = [
  'INSERT',
  'INSERT',
  'REPLACE',
  'REPLACE_ONLY',
  'CREATE_ONLY',
  'UPDATE',
  'UPDATE_ONLY',
  'UPSERT',
  'UPSERT',
];
const GROUPS = ['x', 'y', 'z'];
/** From this many refusals on, a key's rows are tried all at once, and the model cannot say which are sent. */
const TOO_MANY_REFUSALS = 8;

const NEVER_STOPPED = { parallelEdges: 'last', sharedIds: 'merge' };

/** A small job over few keys, so that its rows collide. It is plain data, which `predict` and `jobFiles` both read. */
export function randomJob(seed) {
  const random = seededRandom(seed);
  for (;;) {
    const job = drawJob(random);
    if (predict(job).mostRefusalsOfOneKey < TOO_MANY_REFUSALS)
      return random.chance(0.25) ? asIfLarge(job, random) : job;
  }
}

/** The job with limits so low that the files of every exchange are merged, and its sets of chunks are coarse. */
export function asIfLarge(job, { pick }) {
  return { ...job, limits: { ...job.limits, fanIn: pick([2, 3]), chunkSetBits: pick([1, 2, 5]) } };
}

/** A job of many rows for one or two keys, most of which the server refuses. */
export function muchRefusedJob(seed) {
  const random = seededRandom(seed);
  const style = { ids: random.pick([1, 1, 2]), refusals: random.pick([0.8, 0.95]), badness: 0, mostRows: 40 };
  return { ...drawJob(random, style), ...NEVER_STOPPED, dryRun: false, chunkBytes: 1000, handOvers: 0 };
}

function drawJob(random, fixedStyle) {
  const { between, chance, pick, several } = random;
  const takesEdges = chance(0.1);
  const kinds = takesEdges ? ['vertex'] : pick([['vertex'], ['edge'], ['vertex', 'edge'], ['vertex', 'edge']]);
  const names = Object.keys(ELEMENTS).filter((name) => kinds.includes(ELEMENTS[name].kind));
  const style = {
    integerIds: chance(0.3),
    ids: pick([1, 2, 3, 5, 12]),
    names: chance(0.5) ? names : kinds.map((kind) => pick(names.filter((name) => ELEMENTS[name].kind === kind))),
    vertexDeletes: ['DELETE', 'DELETE_VERTEX', ...(takesEdges ? ['DELETE_VERTEX_WITH_EDGES'] : [])],
    badness: pick([0, 0.02, 0.06]),
    refusals: pick([0, 0.05, 0.15, 0.4]),
    withoutMode: pick([0, 0.4, 0.9]),
    alike: pick([0, 0.1, 0.7]),
    mostRows: 7,
    serial: 0,
    ...fixedStyle,
  };
  const sources = several(1, 4, (source) => drawSource(random, style, source));
  return {
    integerIds: style.integerIds,
    partitions: pick([1, 3, 10]),
    indexed: chance(0.6),
    stored: drawStored(random, style),
    sources,
    orphanEdges: pick(['write', 'reject', 'ignore']),
    parallelEdges: pick([undefined, undefined, 'keep', 'last']),
    sharedIds: pick([undefined, 'stop']),
    only: chance(0.05) ? pick(sources[0].mappings).kind : undefined,
    clearSpace: chance(0.12),
    dryRun: chance(0.05),
    verify: chance(0.3),
    chunkBytes: pick([1, 60, 150, 400, 100_000]),
    batch: pick([1, 2, 5, 128]),
    connections: pick([1, 2, 10]),
    workers: between(1, 4),
    limits: { partitionBytes: pick([100, 400, 1_000_000]), loadWindow: between(1, 4), taskWindow: pick([1, 3, 64]) },
    handOvers: pick([0, 0, 0.3, 1]),
  };
}

function drawSource(random, style, source) {
  const { chance, pick, several } = random;
  const withHeader = chance(0.6);
  const mappings = several(1, 3, () => drawMapping(random, style));
  // By their bytes, 10 would sort before 9.
  const files = ['9', '10', 'B'].slice(0, pick([1, 1, 2, 3])).map((name) => {
    let line = withHeader ? 2 : 1;
    const rows = several(0, style.mostRows, () => {
      const row = drawRow(random, style, withHeader);
      line += row.blankLinesBefore;
      const placed = { ...row, line };
      line += row.cells.t.split('\n').length;
      return placed;
    });
    return { name: `in-${source}/${name}.csv`, lineEnd: pick(['\n', '\r\n']), endsLastLine: chance(0.8), rows };
  });
  // A config lists tags before edges.
  return { withHeader, files, mappings: mappings.toSorted((a, b) => b.kind.localeCompare(a.kind)) };
}

function drawMapping({ chance, pick }, style) {
  const name = pick(style.names);
  const { kind, notNull } = ELEMENTS[name];
  const deletes = kind === 'vertex' ? style.vertexDeletes : ['DELETE'];
  const isDelete = chance(0.12);
  const mode = isDelete ? pick(deletes) : chance(style.withoutMode) ? undefined : pick(WRITES);
  const needed = notNull && !mode?.startsWith('UP') ? notNull : pick(['s', 't', 'n']);
  const [from, to] = chance(0.7) ? ['a', 'b'] : ['b', 'a'];
  return {
    kind,
    name,
    mode,
    from,
    to,
    ranked: chance(0.3),
    props: ['s', 't', 'n'].filter((prop) => prop === needed || chance(0.6)),
    minus: !isDelete && chance(0.25) ? pick(deletes) : undefined,
    skipGroup: chance(0.3) ? pick(GROUPS) : undefined,
  };
}

function drawRow({ between, chance, pick }, style, withHeader) {
  const serial = ++style.serial;
  const orBad = (cell, bad) => (chance(style.badness) ? bad : cell);
  const id = () => {
    const number = between(1, style.ids);
    return style.integerIds ? pick([`${number}`, `0${number}`]) : `v${number}`;
  };
  // Each text names its row, so a request shows which rows it carries.
  const text = (tail) => (chance(0.2) ? '' : `${chance(style.refusals) ? '!' : ''}<${serial}>${tail}`);
  const malformed = orBad(undefined, pick(['text-after-quote', ...(withHeader ? ['short', 'long'] : [])]));
  const cells = {
    group: pick(GROUPS),
    a: orBad(id(), ''),
    b: orBad(id(), style.integerIds ? 'seven' : ''),
    rank: orBad(pick(['0', '1', '01']), 'first'),
    label: orBad(pick(['+', '+', '-']), '?'),
    s: text(''),
    t: text(malformed ? '' : pick(['', '', ', "é"', '\nmore'])),
    n: orBad(chance(0.15) ? pick(['', '', 'NULL']) : `${serial}`, '1.5'),
  };
  if (chance(style.alike)) Object.assign(cells, { s: '', t: '', n: pick(['0', '00']) });
  return { serial, cells, malformed, blankLinesBefore: chance(0.05) ? 1 : 0 };
}

function drawStored({ between, pick, several }, { ids, integerIds }) {
  const id = () => `${integerIds ? '' : 'v'}${between(1, ids)}`;
  const records = several(0, pick([0, 4, 16]), (at) => {
    const name = pick(Object.keys(ELEMENTS));
    const key = ELEMENTS[name].kind === 'vertex' ? { id: id() } : { src: id(), dst: id(), rank: pick(['0', '0', '1']) };
    return { key: { name, ...key }, props: { s: `old s ${at}`, t: `old t ${at}`, n: `${1000 + at}` } };
  });
  return [...new Map(records.map((record) => [JSON.stringify(record.key), record])).values()];
}
