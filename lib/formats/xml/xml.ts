import { type JsonRow, MisfitError, type ReadOptions, type StreamFormat } from '../format.ts';
import type { XmlSettings } from './definition.ts';
import { localName, parseRows, type RowBuilder } from './parser.ts';

interface Element {
  readonly attributes: Readonly<Record<string, string>>;
  /** Its text is the hex of some bytes, as export writes what XML cannot hold. */
  readonly isHex: boolean;
  readonly children: Map<string, Element[]>;
  text: string;
}

const ROOTS_CHILDREN: XmlSettings = { rowsPath: ['*', '*'] };
const TEXT_KEY = '#text';
const NIL = 'xsi:nil';

/** Rows are the elements at one path. */
export const xml: StreamFormat = {
  isText: true,
  isUntyped: true,

  declaredEncoding: (start: Buffer) =>
    /^<\?xml[^>]*\sencoding\s*=\s*["']([^"']+)/
      .exec(start.toString('latin1', 0, 200))?.[1]
      .replace(/^utf-?16$/i, 'utf-8'),

  async *read(stream: AsyncIterable<Buffer>, { input }: ReadOptions): AsyncGenerator<JsonRow[]> {
    const reader = new RowReader(input.xml ?? ROOTS_CHILDREN, input.csv.escaped);
    yield* parseRows(stream, reader);
    reader.close();
  },
};

class RowReader implements RowBuilder {
  readonly sizeAdvice = 'if it holds the rows, give their path in xml.rows';
  readonly #settings: XmlSettings;
  readonly #isExport: boolean;
  /** The names of the open elements, and those of them that are in a row. */
  readonly #path: string[] = [];
  readonly #open: Element[] = [];
  #rowLine = 1;
  #hasRows = false;
  #otherPath: string | undefined;

  constructor(settings: XmlSettings, isExport: boolean) {
    this.#isExport = isExport;
    this.#settings = settings;
  }

  get isHolding(): boolean {
    return this.#open.length > 0;
  }

  addText(text: string): void {
    const element = this.#open.at(-1);
    if (element) element.text += text;
  }

  close(): void {
    if (this.#hasRows || this.#otherPath === undefined) return;
    const wanted = this.#settings.rowsPath.join('/');
    throw new MisfitError(`it has no element /${wanted}, but has /${this.#otherPath}; check xml.rows`);
  }

  enter(name: string, attributes: Element['attributes'], line: number): void {
    this.#path.push(name);
    if (!this.isHolding) this.#rowLine = line;
    const parent = this.#open.at(-1);
    if (parent === undefined && !this.#isAtRow()) return;
    const isHex = this.#isExport && attributes['xsi:type'] === 'xs:hexBinary';
    const element: Element = { attributes, isHex, children: new Map(), text: '' };
    this.#open.push(element);
    if (parent && !parent.children.get(name)?.push(element)) parent.children.set(name, [element]);
  }

  #isAtRow(): boolean {
    const { rowsPath } = this.#settings;
    const path = this.#path;
    const isOnTheWay = path.every((name, at) => ['*', name, localName(name)].includes(rowsPath[at]));
    if (!isOnTheWay && (this.#otherPath === undefined || path.join('/').startsWith(`${this.#otherPath}/`))) {
      if (path.length <= Math.max(rowsPath.length, 2)) this.#otherPath = path.join('/');
    }
    return isOnTheWay && path.length === rowsPath.length;
  }

  leave(): ReturnType<RowBuilder['leave']> {
    this.#path.pop();
    const element = this.#open.pop();
    if (this.isHolding || element === undefined) return undefined;
    this.#hasRows = true;
    return { json: objectOf(element, this.#settings.style), line: this.#rowLine };
  }
}

/** An attribute that shares its name with a child gets an @ in front. Repeated children become an array. */
function objectOf({ attributes, children, text }: Element, style?: XmlSettings['style']): string {
  const members: string[] = [];
  const add = (key: string, json: string): number => members.push(`${JSON.stringify(key)}:${json}`);
  for (const name of style === 'elements' ? [] : dataAttributes(attributes)) {
    add(style === undefined && children.has(name) ? `@${name}` : name, JSON.stringify(attributes[name]));
  }
  if (style === 'attributes') return `{${members.join(',')}}`;
  for (const [name, same] of children) add(name, same.length > 1 ? `[${same.map(jsonOf).join(',')}]` : jsonOf(same[0]));
  if (text.trim() !== '') add(TEXT_KEY, JSON.stringify(text));
  return `{${members.join(',')}}`;
}

function jsonOf(element: Element): string {
  if (['true', '1'].includes(element.attributes[NIL])) return 'null';
  if (element.isHex) return JSON.stringify({ $hex: element.text });
  const isPlain = element.children.size === 0 && dataAttributes(element.attributes).length === 0;
  return isPlain ? JSON.stringify(element.text) : objectOf(element);
}

function dataAttributes(attributes: Element['attributes']): string[] {
  return Object.keys(attributes).filter((name) => !/^(xmlns$|xmlns:|xsi:|xml:space$)/.test(name));
}
