// What a job must do, by applying its rows one at a time. It imports nothing, so it cannot share the pipeline's faults.

/** Every tag and edge type has the strings `s` and `t` and the integer `n`. */
export const ELEMENTS = {
  plain: { kind: 'vertex', defaults: { s: null, t: 'unset', n: null } },
  strict: { kind: 'vertex', defaults: { s: null, t: null }, notNull: 'n' },
  link: { kind: 'edge', defaults: { s: null, t: 'unset', n: null } },
  bond: { kind: 'edge', defaults: { s: null, t: null }, notNull: 'n' },
};

/** The rule of the server that no check can foresee. */
export const serverRefuses = (props) => Object.values(props).some((value) => value?.startsWith('!'));

/** Stands for the action of a mapping with no mode that must keep other properties. It sets empty cells too. */
const KEEP_OTHERS = 'KEEP_OTHERS';
const UPSERTS = ['UPSERT', KEEP_OTHERS];
const MERGES = ['UPDATE', 'UPDATE_ONLY', ...UPSERTS];
const NEED_KEY = ['UPDATE', 'UPDATE_ONLY', 'REPLACE_ONLY'];
const PRECEDENCE = ['rejected', 'written', 'superseded', 'filtered'];

const integer = (cell) => (/^(\d+|0x\d+)$/.test(cell) ? String(Number(cell)) : undefined);
const keyOf = ({ name, id, src, dst, rank }) => [name, id, src, dst, rank].join('|');

/** With no mode, a plain insert will do only where it can clear nothing. */
function actionOf(job, { name, mode, props }) {
  if (mode !== undefined) return mode;
  const writers = job.sources.flatMap(({ mappings }) => mappings).filter((other) => other.name === name);
  const mappedByJob = writers.flatMap((other) => (other.mode?.startsWith('DELETE') ? [] : other.props));
  const isEmpty = job.clearSpace || (ELEMENTS[name].kind === 'vertex' && !job.stored.some(({ key }) => key.id));
  const atRisk = isEmpty ? mappedByJob : ['s', 't', 'n'];
  return atRisk.every((prop) => props.includes(prop)) ? 'INSERT' : KEEP_OTHERS;
}

const mayCollapse = ({ kind, mode, ranked, minus }) => kind === 'edge' && !mode && !ranked && !minus;

/** What one mapping asks of one row: a write, 'filtered' or 'bad'. */
function readWrite(job, mapping, { cells, malformed }) {
  if (malformed) return 'bad';
  if (cells.group === mapping.skipGroup) return 'filtered';
  const { name, kind } = mapping;
  const id = (column) => (job.integerIds ? integer(cells[column]) : cells[column] || undefined);
  const key =
    kind === 'vertex'
      ? { id: id(mapping.from) }
      : { src: id(mapping.from), dst: id(mapping.to), rank: mapping.ranked ? integer(cells.rank) : '0' };
  const plus = actionOf(job, mapping);
  const action = mapping.minus ? { '+': plus, '-': mapping.minus }[cells.label] : plus;
  if (action === undefined || Object.values(key).includes(undefined)) return 'bad';

  const props = {};
  for (const prop of action.startsWith('DELETE') ? [] : mapping.props) {
    const cell = cells[prop];
    if (cell === '' && ['UPSERT', 'UPDATE_ONLY'].includes(action)) continue;
    if (prop !== 'n') props[prop] = cell;
    else props.n = cell === '' || cell === 'NULL' ? null : integer(cell);
    if (props[prop] === undefined || (props[prop] === null && ELEMENTS[name].notNull === prop)) return 'bad';
  }
  if (job.parallelEdges === 'keep' && mayCollapse(mapping)) key.rank = JSON.stringify(props);
  return { name, kind, action, key: { name, ...key }, props };
}

/** Every row in job order, with an entry for each of its mappings. */
function readRows(job) {
  return job.sources.flatMap(({ files, mappings: all }, source) => {
    const mappings = all.filter(({ kind }) => kind === (job.only ?? kind));
    if (mappings.length === 0) return [];
    const countsDuplicates = all.every(({ kind }) => kind === 'vertex');
    const inNameOrder = files.toSorted((a, b) => a.name.localeCompare(b.name, 'en', { numeric: true }));
    return inNameOrder.flatMap(({ name: file, rows }) =>
      rows.map((row) => {
        const asked = mappings.map((mapping) => readWrite(job, mapping, row));
        const entries = asked.map((write, at) => {
          const mapping = mappings[at];
          if (write === 'filtered') return { mapping, fixed: 'filtered' };
          return asked.includes('bad') ? { mapping, fixed: 'rejected' } : { mapping, file, countsDuplicates, ...write };
        });
        return { ...row, source, file, entries };
      }),
    );
  });
}

/**
 * Applies the writes in turn. Each key also remembers the writes that its final state rests on, which are the ones that
 * have to be sent.
 */
function apply(job, writes, isRefused) {
  const stored = job.clearSpace ? [] : job.stored;
  const records = new Map(stored.map(({ key, props }) => [keyOf(key), { key, props, setBy: {} }]));
  const vertexDeletes = new Map();
  const notes = new Map(writes.map((write) => [write, {}]));
  const hasVertex = (id) => [...records.values()].some(({ key, props }) => key.id === id && props);

  for (const write of writes) {
    const { action, key, props, name } = write;
    const note = notes.get(write);
    if (action.startsWith('DELETE_VERTEX')) {
      const takesEdges = action === 'DELETE_VERTEX_WITH_EDGES';
      for (const [text, { key: other }] of records) {
        if (other.id === key.id || (takesEdges && [other.src, other.dst].includes(key.id))) records.delete(text);
      }
      vertexDeletes.set(key.id, write);
      continue;
    }
    if (action === 'DELETE') {
      records.set(keyOf(key), { key, whole: write, setBy: {} });
      continue;
    }

    const record = records.get(keyOf(key)) ?? { key, setBy: {} };
    records.set(keyOf(key), record);
    if (isRefused(write)) {
      note.rejected = 'server';
      continue;
    }
    // A merge that sets every property leaves nothing of what came before, and an upsert then needs no key.
    // Nor does an upsert that sets again all that merges have set since one created the key.
    const setsAllAgain = UPSERTS.includes(action) && record.merged?.every((prop) => prop in props);
    const isShort = MERGES.includes(action) && Object.keys(props).length < 3;
    const isPartial = isShort && !setsAllAgain;
    if (isPartial || action === 'CREATE_ONLY' || NEED_KEY.includes(action)) record.reliedOn = record.creator;
    const { defaults, notNull } = ELEMENTS[name];
    const exists = record.props !== undefined;
    const isIncomplete = notNull !== undefined && props[notNull] === undefined;
    if (exists ? action === 'CREATE_ONLY' : NEED_KEY.includes(action) || isIncomplete) {
      note.rejected = 'action';
      continue;
    }
    note.orphan = write.kind === 'edge' && job.orphanEdges !== 'ignore' && !(hasVertex(key.src) && hasVertex(key.dst));
    if (note.orphan && job.orphanEdges === 'reject') {
      note.rejected = 'orphan';
      continue;
    }
    if (write.countsDuplicates && (action === KEEP_OTHERS || !MERGES.includes(action))) {
      note.duplicate = record.wasWritten;
      record.wasWritten = true;
    }
    if (exists && isPartial) {
      record.merged &&= [...record.merged, ...Object.keys(props)];
      record.props = { ...record.props, ...props };
      for (const prop of Object.keys(props)) record.setBy[prop] = write;
    } else {
      if (!exists) record.creator = write;
      const before = isShort ? record.props : {};
      const merged = isShort ? Object.keys(props) : undefined;
      Object.assign(record, { props: { ...defaults, ...before, ...props }, whole: write, setBy: {}, merged });
    }
  }

  const neededByKey = [...records.values()].map(({ reliedOn, whole, setBy }) => {
    const needed = [reliedOn, whole, ...Object.values(setBy)];
    return writes.filter((write) => needed.includes(write));
  });
  const present = [...records.values()].filter(({ props }) => props);
  return { present, notes, neededByKey: [...neededByKey, [...vertexDeletes.values()]] };
}

/** The server sees only what is sent, so each of its refusals is found by one more pass. Vertices come first. */
function send(job, writes) {
  const sent = new Set();
  const refused = new Set();
  for (;;) {
    const { notes, neededByKey } = apply(job, writes, (write) => refused.has(write));
    const isDoomed = (write) => !job.dryRun && serverRefuses(write.props);
    const kind = neededByKey.flat().some((write) => write.kind === 'vertex' && isDoomed(write)) ? 'vertex' : undefined;
    const refusedBefore = refused.size;
    for (const needed of neededByKey) {
      for (const write of needed.filter((write) => write.kind === (kind ?? write.kind))) {
        sent.add(write);
        if (!isDoomed(write)) continue;
        refused.add(write);
        break;
      }
    }
    if (refused.size === refusedBefore) return { sent, refused, notes };
  }
}

/** The rows that a later row of their edge would overwrite, though no setting says that the last wins. */
function lostEdges(job, writes) {
  if (job.parallelEdges !== undefined) return [];
  return writes.filter((write, at) => {
    const later = writes.slice(at + 1).filter(({ key }) => keyOf(key) === keyOf(write.key));
    if (!mayCollapse(write.mapping) || later.some(({ action }) => action === 'DELETE')) return false;
    const last = Object.assign({}, ...later.filter(({ mapping }) => mayCollapse(mapping)).map(({ props }) => props));
    return Object.keys(write.props).some((prop) => prop in last && last[prop] !== write.props[prop]);
  });
}

/** The ids that two files give tags to, with none in common. */
function sharedIds(writes) {
  const tagged = writes.filter(({ kind, action }) => kind === 'vertex' && !action.startsWith('DELETE'));
  return [...new Set(tagged.map(({ key }) => key.id))].filter((id) => {
    const own = tagged.filter(({ key }) => key.id === id);
    const tags = own.map(({ file }) => own.filter((other) => other.file === file).map(({ name }) => name));
    return tags.some((some) => tags.some((others) => !some.some((tag) => others.includes(tag))));
  });
}

/** Why a row is superseded: the gravest reason of its writes. */
function reasonOf(entries, writes) {
  const valuesOf = ({ key, action, props }) =>
    JSON.stringify([keyOf(key), action.startsWith('DELETE') && action, props]);
  const reasons = entries
    .filter(({ fixed }) => !fixed)
    .map((write) => {
      if (writes.slice(writes.indexOf(write) + 1).some((later) => valuesOf(later) === valuesOf(write)))
        return 'equalRepeat';
      return MERGES.includes(write.action) && Object.keys(write.props).length === 0 ? 'nothingToSet' : 'laterRow';
    });
  return ['laterRow', 'equalRepeat', 'nothingToSet'].find((reason) => reasons.includes(reason));
}

function outcomeOf(entry, { sent, notes }) {
  const { rejected, orphan, duplicate } = notes.get(entry) ?? {};
  const outcome = entry.fixed ?? (rejected ? 'rejected' : sent.has(entry) ? 'written' : 'superseded');
  return {
    mapping: entry.mapping,
    outcome,
    isOrphan: Boolean(orphan) && outcome !== 'superseded',
    isRejectedOrphan: rejected === 'orphan',
    duplicates: duplicate ? 1 : 0,
  };
}

function countsOf(items) {
  const rows = { read: items.length, written: 0, superseded: 0, filtered: 0, rejected: 0, unconfirmed: 0 };
  const errors = { badEntries: 0, duplicateVertexIds: 0, orphanEdges: 0 };
  for (const { outcome, isOrphan, isRejectedOrphan, duplicates } of items) {
    rows[outcome]++;
    if (outcome === 'rejected' && !isRejectedOrphan) errors.badEntries++;
    if (isOrphan) errors.orphanEdges++;
    errors.duplicateVertexIds += duplicates;
  }
  return { rows, errors };
}

export function graphOf(records) {
  const ofKind = (kind) => records.filter(({ key }) => ELEMENTS[key.name].kind === kind);
  return {
    vertices: ofKind('vertex').map(({ key: { name, id }, props }) => ({ tag: name, id, props })),
    edges: ofKind('edge').map(({ key: { name, ...ends }, props }) => ({ type: name, ...ends, props })),
  };
}

/** The graph and the counts that a job must end with. */
export function predict(job) {
  const read = readRows(job);
  const asked = read.flatMap(({ entries }) => entries).filter(({ fixed }) => !fixed);
  const writes = ['vertex', 'edge'].flatMap((kind) => asked.filter((write) => write.kind === kind));
  // The graph owes nothing to `send`: here the server sees every row.
  const { present } = apply(job, writes, ({ props }) => serverRefuses(props));
  const sending = send(job, writes);
  const planned = apply(job, writes, () => false).notes;
  const accepted = writes.filter((write) => !planned.get(write).rejected);
  const shared = sharedIds(accepted).length;

  const rows = read.map(({ entries, ...row }) => {
    const parts = entries.map((entry) => outcomeOf(entry, sending));
    return {
      ...row,
      parts,
      reason: reasonOf(entries, accepted),
      isSent: entries.some((entry) => sending.sent.has(entry)),
      outcome: PRECEDENCE.find((outcome) => parts.some((part) => part.outcome === outcome)),
      isOrphan: parts.some(({ isOrphan }) => isOrphan),
      isRejectedOrphan: parts.some(({ isRejectedOrphan }) => isRejectedOrphan),
      duplicates: parts.reduce((sum, { duplicates }) => sum + duplicates, 0),
    };
  });
  const refusedKeys = [...sending.refused].map(({ key }) => keyOf(key));
  return {
    graph: graphOf(job.dryRun ? job.stored : present),
    rows,
    sharedIds: shared,
    /** Either of these stops the job before it writes. */
    lostEdges: lostEdges(job, accepted).length,
    refusedIds: job.sharedIds === 'stop' && job.integerIds ? shared : 0,
    counts: countsOf(rows),
    countsOfFile: (name) => countsOf(rows.filter(({ file }) => file === name)),
    countsOfMapping: (mapping) =>
      countsOf(rows.flatMap(({ parts }) => parts.filter((part) => part.mapping === mapping))),
    mostRefusalsOfOneKey: Math.max(0, ...refusedKeys.map((key) => refusedKeys.filter((other) => other === key).length)),
  };
}
