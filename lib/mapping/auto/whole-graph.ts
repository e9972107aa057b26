import { quote } from '../../base/quote.ts';
import type { ElementKind, Mapping, NameFrom, PropertyMapping } from '../../config/model.ts';
import { GRAPH_COLUMNS, ROW_KINDS, readPropertyColumn } from '../../formats/graph/rows.ts';
import { foldName } from '../columns.ts';
import {
  type AutoSource,
  commonTo,
  type Description,
  endAt,
  type HeaderForm,
  idAt,
  propertyAt,
  sparsePropertyAt,
} from './description.ts';

// Tables in which some rows are nodes and the others edges.

/** Where a table has the parts of its nodes and edges. A column that it lacks is -1. */
interface Layout {
  readonly id: number;
  readonly labels: Omit<NameFrom<number>, 'whenEmpty'>;
  readonly source: number;
  readonly target: number;
  readonly type: number;
  readonly props: Readonly<Record<ElementKind, PropertyMapping[]>>;
  /** Which rows are of each kind. Every row must pass one. */
  readonly filters: Readonly<Record<ElementKind, string>>;
}

const APOC_COLUMNS = ['_id', '_labels', '_start', '_end', '_type'];
/** What `useTypes` adds to a name. An array gets the type of its items, so these only show that a column is not text. */
const APOC_TYPE =
  /:(long|int|short|byte|double|float|boolean|char|point\w*|duration\w*|(local|zoned|offset)?(date|time|datetime))$/;

/** What apoc.export.csv writes: the columns of nodes, and then those of relationships. */
export const apoc: HeaderForm = {
  fits: (header) => apocColumns(header).every((column) => column >= 0),

  describe(header, source) {
    const own = apocColumns(header);
    const [id, labels, start, end, type] = own;
    if (own.includes(-1)) return `APOC's header has ${APOC_COLUMNS.join(', ')}, and this one lacks some; add them`;
    const hasTypes = header[id].includes(':');
    const props: Layout['props'] = { vertex: [], edge: [] };
    for (const [column, cell] of header.entries()) {
      if (own.includes(column) || cell.trim() === '') continue;
      const name = hasTypes ? cell.trim().replace(APOC_TYPE, '') : cell.trim();
      const property = {
        ...sparsePropertyAt(name, column, source),
        type: hasTypes && name === cell.trim() ? 'string' : undefined,
      };
      props[column > start === start > id ? 'edge' : 'vertex'].push(property);
    }
    const isEdge = [start, end, type].map((column) => `Record[${column}] != ""`).join(' or ');
    const filters = { vertex: `Record[${id}] != "" or not (${isEdge})`, edge: isEdge };
    const naming = { labels: { column: labels, separator: ':' }, type };
    return describeBoth({ id, source: start, target: end, ...naming, props, filters }, source);
  },
};

function apocColumns(header: readonly string[]): number[] {
  const names = header.map((cell) => foldName(cell).replace(/:(id|label)$/, ''));
  return APOC_COLUMNS.map((name) => names.indexOf(name));
}

/** The rows that GraphML and APOC's JSON are read as. */
export const graph: HeaderForm = {
  fits: (header) =>
    header.includes(GRAPH_COLUMNS.kind) &&
    (header.includes(GRAPH_COLUMNS.node) || header.includes(GRAPH_COLUMNS.source)),

  describe(header, source) {
    const at = (part: keyof typeof GRAPH_COLUMNS): number => header.indexOf(GRAPH_COLUMNS[part]);
    if (at('source') >= 0 !== at('target') >= 0)
      return `an edge needs ${GRAPH_COLUMNS.source} and ${GRAPH_COLUMNS.target}`;
    const props: Layout['props'] = { vertex: [], edge: [] };
    for (const [column, cell] of header.entries()) {
      const property = readPropertyColumn(cell);
      if (property) props[property.kind].push({ ...propertyAt(property.name, column, source), type: property.type });
      else if (!cell.startsWith('@') && !source.auto.time)
        return `the key ${quote(cell)} belongs to neither nodes nor edges; write @node.${cell} or @edge.${cell}`;
    }
    const { keepEdgeIdAs } = source.auto;
    if (keepEdgeIdAs && at('edge') >= 0) props.edge.push(propertyAt(keepEdgeIdAs, at('edge'), source));
    const kind = `Record[${at('kind')}]`;
    const filters = { vertex: `${kind} != "${ROW_KINDS.edge}"`, edge: `${kind} == "${ROW_KINDS.edge}"` };
    const ids = { id: at('node'), source: at('source'), target: at('target') };
    const naming = { labels: { column: at('labels'), isJson: true }, type: at('type') };
    return describeBoth({ ...ids, ...naming, props, filters }, source);
  },
};

function describeBoth(
  { id, labels, source: src, target, type, props, filters }: Layout,
  source: AutoSource,
): Description {
  const base = source.auto.id;
  const isMixed = id >= 0 && src >= 0;
  const common = (kind: ElementKind, from: Layout['labels']): Omit<Mapping, 'kind'> => ({
    ...commonTo(source),
    ...(from.column < 0 ? { name: kind } : { name: '', nameFrom: { ...from, whenEmpty: kind } }),
    filter: isMixed ? filters[kind] : undefined,
    props: props[kind],
  });
  const mappings: Mapping[] = [];
  if (id >= 0) mappings.push({ ...common('vertex', labels), kind: 'vertex', id: idAt(id, base) });
  if (src >= 0) {
    const ends = { src: endAt(src, base), dst: endAt(target, base) };
    mappings.push({ ...common('edge', { column: type }), kind: 'edge', ...ends, isMultigraph: true });
  }
  return { mappings, isMixed };
}
