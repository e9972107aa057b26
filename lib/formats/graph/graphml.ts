import { quote } from '../../base/quote.ts';
import type { ElementKind } from '../../config/model.ts';
import { FormatError, type JsonRow } from '../format.ts';
import { type Attributes, localName, parseRows, type RowBuilder } from '../xml/parser.ts';
import { GRAPH_COLUMNS, propertyColumn, ROW_KINDS } from './rows.ts';

/** A `<key>`: what a `<data>` that names it holds. */
interface Key {
  readonly name: string;
  readonly type?: string;
  /** yEd's account of how to draw an element, of which only the caption is data. */
  readonly isDrawing?: boolean;
  default?: string;
}

/** A node, an edge or a hyperedge that is open. */
interface Item {
  readonly tag: string;
  readonly attributes: Attributes;
  readonly line: number;
  /** By the name of their property. */
  readonly values: Map<string, string>;
  fault?: string;
}

/** A `<data>` or a `<default>` that is open. */
interface Value {
  readonly key?: Key;
  readonly depth: number;
  text: string;
}

/** Writers give Java's `int` and `float` to values of any size, so the widest type is taken. */
const TYPES = new Map(
  Object.entries({
    ...{ boolean: 'bool', int: 'int64', integer: 'int64', long: 'int64' },
    ...{ float: 'double', double: 'double', string: 'string' },
  }),
);
const KINDS: readonly ElementKind[] = ['vertex', 'edge'];
const ITEMS = ['node', 'edge', 'hyperedge'];
const CAPTIONS = ['NodeLabel', 'EdgeLabel', 'Label.Text'];
/** The attributes of an edge that are kept as properties, with their types. */
const EDGE_ATTRIBUTES = Object.entries({ directed: 'bool', sourceport: 'string', targetport: 'string' });
const APOC_NODE_ID = /^n\d+$/;
const HYPEREDGE =
  'a hyperedge joins any number of nodes, and an edge only two; write it as a node with an edge to each';

export function readGraphMl(bytes: AsyncIterable<Buffer>): AsyncGenerator<JsonRow[]> {
  return parseRows(bytes, new GraphBuilder());
}

class GraphBuilder implements RowBuilder {
  readonly sizeAdvice = 'shorten its data';
  /** By id. APOC gives one id to a key of nodes and to a key of edges. */
  readonly #keys: Record<ElementKind, Map<string, Key>> = { vertex: new Map(), edge: new Map() };
  /** By the name of their property. Each is fixed by the first row that has it. */
  readonly #columns: Record<ElementKind, Map<string, string>> = { vertex: new Map(), edge: new Map() };
  readonly #path: string[] = [];
  /** A node may hold a graph. */
  readonly #items: Item[] = [];
  #lastKey: Key | undefined;
  #value: Value | undefined;
  #hasRows = false;

  get isHolding(): boolean {
    return this.#items.length > 0;
  }

  enter(name: string, attributes: Attributes, line: number): void {
    const [tag, parent, item] = [localName(name), this.#path.at(-1), this.#items.at(-1)];
    const depth = this.#path.push(tag);
    if (this.#value) {
      const { key } = this.#value;
      if (item && key && !key.isDrawing)
        item.fault ??= `its data ${quote(key.name)} holds elements, and no plain value; escape them, or put them in CDATA`;
    } else if (tag === 'key') this.#declare(attributes, line);
    else if (tag === 'default') this.#value = { key: this.#lastKey, depth, text: '' };
    else if (tag === 'data') {
      const key = item && parent === item.tag ? this.#keyOf(kindOf(item), attributes.key ?? '') : undefined;
      this.#value = { key, depth, text: '' };
    } else if (ITEMS.includes(tag)) this.#items.push({ tag, attributes, line, values: new Map() });
    else if (tag === 'locator')
      throw new FormatError(`line ${line}: a locator points to another document; put that graph in its place`);
  }

  addText(text: string): void {
    const value = this.#value;
    if (!value?.key) return;
    if (!value.key.isDrawing) value.text += text;
    else if (value.text === '' && CAPTIONS.includes(this.#path.at(-1) ?? '')) value.text = text.trim();
  }

  leave(): ReturnType<RowBuilder['leave']> {
    const [value, depth, tag = ''] = [this.#value, this.#path.length, this.#path.pop()];
    if (value) {
      if (value.depth === depth) this.#closeValue(value, tag);
      return undefined;
    }
    const item = ITEMS.includes(tag) ? this.#items.pop() : undefined;
    if (!item) return undefined;
    this.#hasRows = true;
    const json = JSON.stringify(this.#rowOf(item));
    return { json, line: item.line, fault: tag === 'hyperedge' ? HYPEREDGE : item.fault };
  }

  #declare(attributes: Attributes, line: number): void {
    const { id = '', for: domain = 'all', 'attr.name': name = id, 'attr.type': declared } = attributes;
    const kinds = KINDS.filter((kind) => domain === 'all' || domain === ROW_KINDS[kind]);
    if (this.#hasRows && kinds.some((kind) => this.#keys[kind].has(id)))
      throw new FormatError(`line ${line}: the key ${quote(id)} is declared after its use; move it before the graph`);
    const isDrawing = 'yfiles.type' in attributes || 'y:attr.uri' in attributes;
    const type = TYPES.get(declared?.trim().toLowerCase() ?? '');
    this.#lastKey = isDrawing ? { name: 'label', type: 'string', isDrawing } : { name, type };
    for (const kind of kinds) this.#keys[kind].set(id, this.#lastKey);
  }

  /** APOC leaves some keys undeclared. */
  #keyOf(kind: ElementKind, id: string): Key {
    const key = this.#keys[kind].get(id) ?? { name: id };
    this.#keys[kind].set(id, key);
    return key;
  }

  #closeValue({ key, text }: Value, tag: string): void {
    this.#value = undefined;
    const item = this.#items.at(-1);
    if (!key || (key.isDrawing && (text === '' || item?.values.has(key.name)))) return;
    if (tag === 'default') key.default = text;
    else if (item) {
      if ((item.values.get(key.name) ?? text) !== text)
        item.fault ??= `it has two values for ${quote(key.name)}; keep one`;
      item.values.set(key.name, text);
    }
  }

  #rowOf(item: Item): Record<string, unknown> {
    const { tag, attributes, values } = item;
    const kind = kindOf(item);
    for (const key of this.#keys[kind].values())
      if (key.default !== undefined && !values.has(key.name)) values.set(key.name, key.default);
    const row: Record<string, unknown> = { [GRAPH_COLUMNS.kind]: tag };
    const add = (name: string, type: string, text: string | undefined): void => {
      if (text !== undefined && !this.#keysNamed(kind, name).length) row[propertyColumn({ kind, name, type })] = text;
    };
    if (kind === 'vertex') {
      row[GRAPH_COLUMNS.node] = attributes.id ?? null;
      row[GRAPH_COLUMNS.labels] = takeLabels(item);
      add('parent', 'string', this.#items.findLast((outer) => outer.tag === 'node')?.attributes.id);
    } else {
      row[GRAPH_COLUMNS.edge] = attributes.id ?? null;
      row[GRAPH_COLUMNS.source] = attributes.source ?? null;
      row[GRAPH_COLUMNS.target] = attributes.target ?? null;
      row[GRAPH_COLUMNS.type] = takeType(item) ?? null;
      for (const [name, type] of EDGE_ATTRIBUTES) add(name, type, attributes[name]);
    }
    for (const [name, text] of values) row[this.#columnOf(kind, name)] = text;
    return row;
  }

  /** networkx declares a key for each type that a property's values have. Such a property's type is inferred. */
  #columnOf(kind: ElementKind, name: string): string {
    let column = this.#columns[kind].get(name);
    if (column === undefined) {
      const types = new Set(this.#keysNamed(kind, name).map(({ type }) => type));
      const type = types.has('string') ? 'string' : types.size === 1 ? [...types][0] : undefined;
      column = propertyColumn({ kind, name, type });
      this.#columns[kind].set(name, column);
    }
    return column;
  }

  #keysNamed(kind: ElementKind, name: string): Key[] {
    return [...this.#keys[kind].values()].filter((key) => key.name === name);
  }
}

function kindOf({ tag }: Item): ElementKind {
  return tag === 'node' ? 'vertex' : 'edge';
}

/** APOC writes `labels=":A:B"`, and TinkerPop a `labelV`. A `label` is a caption, as in Gephi. */
function takeLabels({ attributes, values }: Item): string[] {
  const asData = values.get('labels');
  const joined = attributes.labels ?? (asData?.startsWith(':') ? asData : undefined);
  if (joined !== undefined) {
    dropCopies(values, ['labels', 'TYPE'], joined);
    return joined.split(':').filter(Boolean);
  }
  const label = values.get('labelV');
  values.delete('labelV');
  // Amazon Neptune joins labels with two colons, and APOC with one. Anyone else's colon is part of a name.
  return label?.split(APOC_NODE_ID.test(attributes.id) ? ':' : '::').filter(Boolean) ?? [];
}

/** APOC writes the attribute `label`, and TinkerPop a `labelE`. */
function takeType({ attributes, values }: Item): string | undefined {
  if (attributes.label !== undefined) dropCopies(values, ['label', 'TYPE'], attributes.label);
  const type = attributes.label ?? values.get('labelE');
  if (type !== undefined) dropCopies(values, ['labelE'], type);
  return type;
}

function dropCopies(values: Item['values'], names: readonly string[], text: string): void {
  for (const name of names) if (values.get(name) === text) values.delete(name);
}
