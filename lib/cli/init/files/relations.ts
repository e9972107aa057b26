import { counted } from '../../../base/counts.ts';
import type { ElementSchema } from '../../../nebula/schema.ts';
import { guess } from '../draft.ts';
import { isPersonRole, isPreposition, stemOf } from '../names.ts';
import type { DataSet, ForeignKey, Key, TableDescription } from '../tables.ts';
import { type Codes, countMissing, distinctIn, foundIn, hasRepeats, isUnique } from './codes.ts';
import { type Ends, endKey, endsOf, PLAIN_TAG } from './ends.ts';
import { codesOf, dependentKey, isSequence, keyByValues, namedKey, nameIn, namesAnId } from './keys.ts';
import { type SampledTable, tablesOf } from './parts.ts';
import { compositeKeysOf, foreignKeysOf, type Target } from './references.ts';
import type { FileSample } from './sample.ts';

/** What has been found of one table so far. */
interface Finding {
  readonly table: SampledTable;
  /** Set if it is a graph tool's edge list. */
  ends?: Ends;
  key?: Key;
  foreignKeys: ForeignKey[];
  isEdgeList?: boolean;
}

/** Finds the keys and references among some files. `elements` are those of the space, if it exists. */
export function findRelations(files: readonly FileSample[], elements: readonly ElementSchema[]): DataSet {
  const tables = tablesOf(files, elements);
  const named = tables.map((table) => namedKey(table, tables));
  const keyNames = named.flatMap((key) => key?.columns ?? []);
  const findings = tables.map((table, at): Finding => {
    const ends = endsOf(table, named[at] !== undefined);
    const isEdge = ends !== undefined || table.element?.kind === 'edge';
    return {
      table,
      ends,
      key: named[at] ?? (isEdge ? undefined : keyByValues(table, tables, keyNames)),
      foreignKeys: [],
    };
  });
  const targets = targetsAmong(findings);
  const impliedNames = new Map<string, string>();
  for (const finding of findings) addReferences(finding, targets, impliedNames);
  for (const finding of findings) {
    const { table, key, isEdgeList, foreignKeys } = finding;
    const references = foreignKeys.flatMap(({ columns }) => columns);
    if (!key && !isEdgeList) finding.key = dependentKey(table, references) ?? firstAsKey(table);
  }
  const composite = targetsAmong(findings);
  for (const finding of findings.filter(({ ends }) => !ends)) addCompositeReferences(finding, composite);
  return { tables: findings.map(toDescription), hasGlobalIds: hasGlobalIds(findings) };
}

function targetsAmong(findings: readonly Finding[]): Target[] {
  return findings.flatMap(({ table, key, ends, isEdgeList }) =>
    key && !ends && !isEdgeList && table.element?.kind !== 'edge'
      ? [{ table, key, codes: codesOf(table, key.columns) }]
      : [],
  );
}

function addReferences(finding: Finding, targets: readonly Target[], impliedNames: Map<string, string>): void {
  const { table, key, ends } = finding;
  const found = foreignKeysOf(table, ends ? undefined : key, targets);
  const foundFor = (name: string): ForeignKey | undefined => found.find(({ columns }) => columns[0] === name);
  if (ends) {
    const pair = ends.columns.map(({ name }, side) => {
      const [named, placed] = [foundFor(name), endKey(table, ends, side, targets)];
      return named && (named.table !== placed.table || !named.evidence.isGuess) ? named : placed;
    });
    const others = found.filter(({ columns }) => !pair.some((end) => end.columns[0] === columns[0]));
    // An edge cannot refer to a third thing, so such rows are vertices if they may be.
    const areVertices =
      others.length > 0 && ends.doubt && !table.element && pair.every((end) => end.table !== PLAIN_TAG);
    Object.assign(
      finding,
      areVertices ? { ends: undefined, foreignKeys: [...pair, ...others] } : { isEdgeList: true, foreignKeys: pair },
    );
    return;
  }
  finding.foreignKeys = found;
  if (table.element?.kind === 'vertex' || (key && !table.element)) return;
  const ids = table.columns.filter((column) => foundFor(column.name) ?? (found.length < 2 && namesAnId(table, column)));
  finding.isEdgeList = ids.length === 2 || (table.element !== undefined && ids.length > 2);
  if (!finding.isEdgeList) return;
  finding.foreignKeys = ids.map((column) => {
    // `from_user_id` and `to_user_id` are of one thing.
    const subject = nameIn(table, column).words.filter(
      (word) => !isPreposition(word) && !/^(src|dst|source|target)$/.test(word),
    );
    const name = subject.join('_') || PLAIN_TAG;
    if (!impliedNames.has(stemOf(name))) impliedNames.set(stemOf(name), name);
    const implied = { columns: [column.name], table: impliedNames.get(stemOf(name)) as string };
    return foundFor(column.name) ?? { ...implied, evidence: guess('an end, by its name') };
  });
  mergeImpliedEnds(finding, targets);
}

/** Two ends are ids of one thing if they share some text, or name its roles, as `follower_id` and `followee_id` do. */
function mergeImpliedEnds(finding: Finding, targets: readonly Target[]): void {
  const { table, foreignKeys } = finding;
  const [src, dst] = foreignKeys;
  if (foreignKeys.some((key) => targets.some((target) => target.table.name === key.table))) return;
  const [from, to] = [src, dst].map(({ columns }) => codesOf(table, columns));
  const areRoles =
    [src, dst].every((key) => isPersonRole(key.table, table.name)) || dst.table.endsWith(`_${src.table}`);
  const sharesText = foundIn(from, to).some((code) => !Number.isInteger(code));
  const isRole = /^(friend|parent|child|follow|peer|other|related)/.test(dst.table);
  if (src.table !== dst.table && (areRoles || sharesText || isRole))
    finding.foreignKeys = [src, { ...dst, table: src.table }, ...foreignKeys.slice(2)];
}

/** A tag that exists needs ids that mean something, so its first column serves. */
function firstAsKey({ element, columns }: SampledTable): Key | undefined {
  return element && { columns: [columns[0].name], evidence: guess('it is the first column') };
}

/** A reference to a row makes one to that row's own parent needless. */
function addCompositeReferences(finding: Finding, targets: readonly Target[]): void {
  const composite = compositeKeysOf(finding.table, targets);
  if (composite.length === 0) return;
  const covered = composite.flatMap(({ columns }) => columns);
  const others = finding.foreignKeys.filter(({ columns }) => !covered.includes(columns[0]));
  const place = ({ columns }: ForeignKey): number =>
    finding.table.columns.findIndex(({ name }) => columns.includes(name));
  finding.foreignKeys = [...composite, ...others].sort((a, b) => place(a) - place(b));
  finding.isEdgeList = !finding.key && finding.foreignKeys.length === 2;
}

function toDescription(finding: Finding): TableDescription {
  const { table, key, foreignKeys, isEdgeList } = finding;
  const { rows, isWhole } = table;
  const rowsRepeat = hasRepeats(rows) || (isWhole ? false : undefined);
  if (foreignKeys.length < 2) return { ...table, key, foreignKeys, rowsRepeat };
  const ends = foreignKeys.slice(0, 2).flatMap(({ columns }) => columns);
  // Pairs that repeat only beyond the sample stop the job, as parallel edges do. An id as the rank spares it that.
  const pairsRepeat = hasRepeats(codesOf(table, ends)) || (key && !isWhole ? undefined : false);
  const edgeKey = isEdgeList && pairsRepeat && !key ? rankedKey(table, ends) : key;
  const lacking = isEdgeList ? countMissing(codesOf(table, ends)) : 0;
  const notes = [
    ...table.notes,
    ...(lacking > 0 ? [`An end is missing in ${counted(lacking, 'row')}, of which nothing is loaded.`] : []),
  ];
  const rank = isEdgeList ? namedRank(finding, ends) : undefined;
  return { ...table, notes, key: edgeKey, foreignKeys, isEdgeList, rank, pairsRepeat, rowsRepeat };
}

/** Outside a graph tool's list, `rank` may be a place in a league, which does not tell the rows of a pair apart. */
function namedRank({ table, ends: listed }: Finding, ends: readonly string[]): string | undefined {
  const rank = table.columns.find(({ name, type }) => /^rank$/i.test(name) && type.startsWith('int'))?.name;
  return rank && (listed || !hasRepeats(codesOf(table, [...ends, rank]))) ? rank : undefined;
}

/** The ends, and a number that tells the rows of one pair apart. */
function rankedKey(table: SampledTable, ends: readonly string[]): Key | undefined {
  const rank = table.columns.find((column) => {
    const mayRank = column.type.startsWith('int') && isSequence(table, column) && !ends.includes(column.name);
    return mayRank && isUnique(codesOf(table, [...ends, column.name]));
  });
  return rank && { columns: [...ends, rank.name], evidence: { reason: '' } };
}

/** Ends that name no table are ids of the whole graph, unless the same one is in two tables. */
function hasGlobalIds(findings: readonly Finding[]): boolean {
  const lists = findings.filter(({ ends }) => ends);
  if (lists.length === 0) return false;
  const known = new Set(findings.map(({ table }) => table.name));
  const implied = findings.flatMap(({ table, foreignKeys }) =>
    foreignKeys
      .filter((key) => !known.has(key.table))
      .map((key) => ({ tag: key.table, codes: codesOf(table, key.columns) })),
  );
  const ids: { tag: string; codes: Codes }[] = [
    ...targetsAmong(findings).map(({ table, codes }) => ({ tag: table.name, codes: distinctIn(codes) })),
    ...implied,
  ];
  return ids.every((one, at) =>
    ids.slice(at + 1).every((other) => other.tag === one.tag || foundIn(one.codes, other.codes).length === 0),
  );
}
