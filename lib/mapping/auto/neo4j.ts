import { quote } from '../../base/quote.ts';
import type { IdMapping, Mapping, PropertyMapping, Transform } from '../../config/model.ts';
import { cellValue, idTransforms } from '../../config/model.ts';
import { splitId } from '../ids.ts';
import { type AutoSource, commonTo, type Description, type HeaderForm, idAt, sparsePropertyAt } from './description.ts';
import { namesIn } from './file-names.ts';
import { type Entry, isIdEntry, itemTypeOf, PROPERTY_TYPES, readEntries } from './neo4j-entries.ts';

type EntriesOf = (word: string) => Entry[];

/** The words in a file's name that say which part of its table it is. */
const PART_OF_NAME = /(?<=[^/])[-_. ](headers?|part[-_]?\d+)(?=[-_.][^/]*$)|(?<=^|\/)headers?[-_. ](?=[^/]*\.)/gi;

/** The CSV that `neo4j-admin database import` reads. */
export const neo4j: HeaderForm = {
  fits: (header) => header.some(isIdEntry),

  describe(header, source, fileName) {
    const entries = readEntries(header);
    if (typeof entries === 'string') return entries;
    const of: EntriesOf = (word) => entries.filter(({ type }) => type === word);
    const isEdge = of('start_id').length + of('end_id').length > 0;
    if ((isEdge ? ['id', 'label'] : ['type']).some((word) => of(word).length > 0))
      return 'the header mixes nodes and relationships; a file has :ID and :LABEL, or else :START_ID, :END_ID and :TYPE';
    if (of('type').length > 1) return 'the header has :TYPE more than once; keep one';
    const keys = isEdge ? ['start_id', 'end_id'] : ['id'];
    for (const word of keys) {
      const groups = new Set(of(word).map(({ group }) => group));
      if (groups.size === 0) return `the header has no :${word.toUpperCase()}; add it`;
      if (groups.size > 1) return `its :${word.toUpperCase()} columns are of different groups; give them one`;
    }
    const props = entries.filter(({ type }) => PROPERTY_TYPES.has(type)).map((entry) => propertyOf(entry, source));
    const names = namesIn(fileName.replace(PART_OF_NAME, '').replace(/(?<=^|\/)headers?(?=\.[^/]*$)/i, 'part'));
    const idWidths = keys.map((word) => [of(word)[0].group, source.auto.concatIds ? 1 : of(word).length] as const);
    return { ...(isEdge ? describeEdges : describeNodes)(of, props, names, source), idWidths };
  },
};

function describeNodes(of: EntriesOf, own: PropertyMapping[], names: string[], source: AutoSource): Description {
  const ids = of('id');
  const id = idOf(ids, source);
  // An id that is its cell as it stands need not be stored twice.
  const optional = (ids.length === 1 && id.transforms.length === 0) || undefined;
  const keys = ids
    .filter(({ name }) => name !== '' && name !== id.keepAs && !own.some((prop) => prop.name === name))
    .map((entry) => ({ ...propertyOf({ ...entry, type: typeOfId(entry) }, source), optional }));
  const common = { ...commonTo(source), kind: 'vertex', id, props: [...keys, ...own] } as const;
  const fixed = ids.map(({ options }) => options.get('label')).find(Boolean);
  const separator = source.auto.arrayDelimiter ?? ';';
  const named = of('label').map(({ column }, at, all): Mapping => {
    const mapping = { ...common, name: '', nameFrom: { column, separator, whenEmpty: 'vertex' } };
    if (all.length === 1 && !fixed) return mapping;
    // A node with no label at all is left to the first column.
    const others = at === 0 && !fixed ? all.slice(1).map((other) => `Record[${other.column}] == ""`) : ['false'];
    return { ...mapping, filter: `Record[${column}] != "" or (${others.join(' and ')})` };
  });
  if (fixed) return { mappings: [{ ...common, name: fixed }, ...named] };
  if (named.length > 0) return { mappings: named };
  return { mappings: [{ ...common, name: names[0] }], names: [...names, ids[0].group].filter(Boolean) };
}

function describeEdges(of: EntriesOf, props: PropertyMapping[], names: string[], source: AutoSource): Description {
  const [src, dst] = ['start_id', 'end_id'].map((word) => ({ ...idOf(of(word), source), keepAs: undefined }));
  const common = { ...commonTo(source), kind: 'edge', src, dst, props, isMultigraph: true } as const;
  const [type] = of('type');
  if (type) return { mappings: [{ ...common, name: '', nameFrom: { column: type.column } }] };
  return { mappings: [{ ...common, name: names[0] }], names };
}

/** Id 7 of the group Movie is `Movie:7`. Stored graphs depend on that form: it must never change. */
function idOf(entries: readonly Entry[], { auto }: AutoSource): IdMapping {
  const [{ column, group }] = entries;
  const id = idAt(column, auto.id);
  const { key, prefix = '', function: call } = splitId(id);
  const ofGroup = group && `${group.replace(/[\\:]/g, '\\$&')}:`;
  const transforms = [...key.transforms, ...idTransforms({ prefix: prefix + ofGroup, function: call })];
  if (entries.length === 1) return { ...id, transforms };
  const parts = entries.map((entry) => ({ column: entry.column }));
  return { ...id, transforms, parts, needsEveryCell: true, joinAs: auto.concatIds ? undefined : 'key' };
}

function typeOfId({ options }: Entry): string {
  return /^(int|integer|long)$/i.test(options.get('id-type') ?? '') ? 'long' : 'string';
}

function propertyOf(entry: Entry, source: AutoSource): PropertyMapping {
  const { name, column, type, options } = entry;
  const isList = entry.isArray || type === 'vector';
  const transforms: Transform[] = [];
  if (isList)
    transforms.push({
      name: 'list',
      separator: source.auto.arrayDelimiter ?? ';',
      of: itemTypeOf(entry),
      unique: false,
    });
  else if (type === 'point') transforms.push({ name: 'cypherPoint', crs: options.get('crs') });
  return {
    ...sparsePropertyAt(name, column, source),
    keepsQuotedEmpty: (type === 'string' && !isList && source.auto.nullValue !== '') || undefined,
    type: isList ? 'string' : PROPERTY_TYPES.get(type),
    value: cellValue(column, transforms),
    format: { ...source.format, timeZone: options.get('timezone') ?? source.format.timeZone ?? 'UTC' },
  };
}

/** Refuses files that spell the ids of one group in different numbers of columns, as none of their edges would meet a node. */
export function idWidthProblems(tables: readonly Pick<Description, 'idWidths'>[]): string[] {
  const all = tables.flatMap(({ idWidths = [] }) => idWidths);
  const widths = new Map(all);
  const uneven = new Set(all.filter(([group, width]) => widths.get(group) !== width).map(([group]) => group));
  return [...uneven].map(
    (group) =>
      `some files have the ids ${group ? `of the group ${quote(group)}` : 'with no group'} in several columns, and others in fewer; if one column holds the parts end to end, set concatIds: true under the source's auto in a config, and else give each kind of id a group`,
  );
}
