import { isTextType } from '../../config/property-type.ts';
import { findName } from '../../mapping/columns.ts';
import type { ElementSchema, PropertySchema } from '../../nebula/schema.ts';
import { type DraftLine, type DraftSource, guess } from './draft.ts';
import { graphName, plain, stemOf } from './names.ts';
import type { ColumnDescription, ConfigBlock, Evidence } from './tables.ts';

// How tables and columns are matched to what a space already has.

export interface ElementMatch {
  readonly element: ElementSchema;
  readonly evidence?: Evidence;
}

/** For a file that is yet to be written, with the names that the space has. */
export function sourceForElement({ kind, name, props }: ElementSchema): DraftSource {
  const ends = [{ src: { id: { column: 'src' } } }, { dst: { id: { column: 'dst' } } }, { rank: { column: 'rank' } }];
  const lines = (kind === 'vertex' ? [{ id: { column: 'id' } }] : ends).map((keys: ConfigBlock) => ({ keys }));
  const listed = props.map((prop) => ({ keys: { name: prop.name }, evidence: { reason: noteOn(prop) } }));
  const path = `${name.replace(/[^\p{L}\p{N}_ -]/gu, '_')}.csv`;
  return { origin: { path }, notes: [], mappings: [{ kind, name, lines, props: listed }] };
}

export function elementNamed(names: readonly string[], elements: readonly ElementSchema[]): ElementMatch | undefined {
  const known = elements.map(({ name }) => name);
  const named = [...names, ...names.map(graphName)].map((name) => elements[findName(name, known)]).find(Boolean);
  if (named) return { element: named };
  const alike = elements.find(({ name }) => names.some((each) => stemOf(each) === stemOf(name)));
  return alike && { element: alike, evidence: guess("its name is like the table's") };
}

export function elementWithColumns(
  columns: readonly ColumnDescription[],
  elements: readonly ElementSchema[],
): ElementMatch | undefined {
  const header = columns.map(({ name }) => name);
  const shared = ({ props }: ElementSchema): number => props.filter(({ name }) => findName(name, header) >= 0).length;
  const [best] = elements
    .filter((each) => shared(each) * 2 > each.props.length)
    .toSorted((a, b) => shared(b) - shared(a));
  return best && { element: best, evidence: guess('most of its properties are among the columns') };
}

/** Any column fills the property of its name, and the `free` ones may fill one whose name is alike. */
export function matchProperties(
  props: readonly PropertySchema[],
  columns: readonly ColumnDescription[],
  free: readonly ColumnDescription[],
): DraftLine[] {
  const header = columns.map(({ name }) => name);
  const exact = props.map(({ name }) => columns[findName(name, header)]);
  const taken = new Set(exact);
  const lines = props.map((prop, at): DraftLine => {
    const isAlike = ({ name }: ColumnDescription): boolean => {
      const [short, long] = [plain(name), plain(prop.name)].sort((a, b) => a.length - b.length);
      return short.length >= 3 && long.includes(short);
    };
    const column = exact[at] ?? free.find((each) => !taken.has(each) && isAlike(each));
    if (!column)
      return { keys: {}, evidence: guess(`no column fits ${prop.name} (${noteOn(prop)}), so it is not set`) };
    taken.add(column);
    return {
      keys: { ...propertyKeys(prop.name, column), ...settingsFor(prop, column) },
      reads: [column.name],
      evidence: exact[at] ? { reason: noteOn(prop) } : guess(`the names are alike; ${noteOn(prop)}`),
    };
  });
  const unread = free.filter((column) => !taken.has(column)).map(({ name }) => name);
  if (unread.length === 0) return lines;
  return [
    ...lines,
    { keys: {}, evidence: guess(`these columns fit no property, and are not loaded: ${unread.join(', ')}`) },
  ];
}

export function pickerOf({ name, index }: ColumnDescription): ConfigBlock {
  return index === undefined ? { column: name } : { index };
}

export function propertyKeys(name: string, column: ColumnDescription): ConfigBlock {
  return column.name === name && column.index === undefined ? { name } : { name, ...pickerOf(column) };
}

function noteOn({ type, nullable, hasDefault }: PropertySchema): string {
  return [type, ...(nullable ? [] : ['NOT NULL']), ...(hasDefault ? ['has a default'] : [])].join(', ');
}

/** A property that exists has its own type, which may have no use for them. */
function settingsFor({ type }: PropertySchema, { settings = {} }: ColumnDescription): ConfigBlock {
  const { decimal, pattern, nullValue } = settings;
  if (isTextType(type)) return { nullValue };
  if (/^(int|float|double)/.test(type)) return { decimal };
  // A pattern would let a date drop its time in silence.
  return /^(datetime|timestamp)$/.test(type) || (type === 'date' && !/h/i.test(String(pattern))) ? { pattern } : {};
}
