import type { ByteWriter } from '../base/byte-writer.ts';
import { parseFilter } from '../config/filter.ts';
import type { DecimalMark } from '../config/filter-numbers.ts';
import type { PropertyMapping } from '../config/model.ts';
import { isTextType } from '../config/property-type.ts';
import { Mark } from '../formats/csv/escaped.ts';
import type { Scanner } from '../formats/csv/scanner.ts';
import type { Binding, BoundMapping } from '../mapping/bind/binding.ts';
import { MAX_WRITES_PER_ROW } from '../mapping/bind/binding.ts';
import { columnsOf, keyColumns, propertyColumns, selectorColumns, valueColumns } from '../mapping/columns.ts';
import type { Expander } from '../mapping/expand.ts';
import { expanderOf } from '../mapping/expand.ts';
import { isDelete, isMerge, OP_OF_ACTION, Op } from '../mapping/op.ts';
import { type LineRanks, rankOfLine } from '../mapping/ranks.ts';
import type { RowFault } from '../mapping/values/cell-writer.ts';
import { MINUS, PLUS } from '../mapping/values/digits.ts';
import { writeRank } from '../mapping/values/index.ts';
import { isQuotedEmpty } from '../mapping/values/missing-values.ts';
import type { ElementSchema, PropertySchema, SpaceSchema } from '../nebula/schema.ts';
import { elementChoice, propertyChoice, type RowCheck, type RowTest } from './cell-names.ts';
import type { FieldWriter } from './cell-rules.ts';
import { type CompiledProperty, idField, isOmittedCell, propertyField, valueField } from './fields.ts';
import { optionalIdsTest } from './optional-ids.ts';
import { ValueDigest } from './value-digest.ts';

/** The properties that a row gives. Rows that give the same ones share one object, and so can share a statement. */
export interface PropertySet {
  readonly properties: readonly CompiledProperty[];
  readonly mask: Int32Array;
  readonly isComplete: boolean;
  /** A property that a new row cannot do without, and that is not among these. */
  readonly lacking?: PropertySchema;
}

type RowFilter = (row: Scanner) => boolean | RowFault;

const GREATER = 0x3e;

/** One mapping, ready to run on each row. */
export class CompiledMapping {
  readonly definition: BoundMapping;
  readonly writeIndex: number;
  readonly element: ElementSchema;
  readonly isEdge: boolean;
  /** The cells that a row needs for its filter and label, for its key, and for its values. */
  readonly selectorWidth: number;
  readonly keyWidth: number;
  readonly valueWidth: number;
  /** Set where a cell names the element or a property. It needs the cells of the values. */
  readonly checkNames: RowCheck | undefined;
  /** Set where a row stands for any number of rows. */
  readonly expand: Expander | undefined;
  /** What a row gives that leaves nothing out. */
  readonly allProperties: PropertySet;
  /** For each property that some rows leave out, whether a row gives it. */
  readonly givenTests: readonly (RowTest | undefined)[];
  /** Where `writeKey` last ended an edge's source and destination. */
  sourceEnd = 0;
  destinationEnd = 0;

  readonly #op: Op;
  readonly #isNamed: RowTest | undefined;
  readonly #filter: RowFilter | undefined;
  readonly #hasIds: RowTest | undefined;
  readonly #id: FieldWriter;
  readonly #destination: FieldWriter | undefined;
  readonly #rank: FieldWriter | undefined;
  readonly #properties: readonly CompiledProperty[];
  readonly #fixedSet: PropertySet | undefined;
  readonly #sets = new Map<string, PropertySet>();

  constructor(definition: BoundMapping, writeIndex: number, binding: Binding, schema: SpaceSchema) {
    const { name, nameFrom, props, namedProps = [], strays = [] } = definition;
    this.definition = definition;
    this.writeIndex = writeIndex;
    this.element = schema.elements[definition.element];
    this.isEdge = definition.kind === 'edge';
    this.selectorWidth = widthFor([...definition.filterColumns, ...selectorColumns(definition)]);
    this.valueWidth = widthFor([...valueColumns(definition), ...[...namedProps, ...strays].flatMap(propertyColumns)]);
    const ranksByValues = definition.parallelEdges === 'keep';
    this.keyWidth = Math.max(widthFor(keyColumns(definition)), ranksByValues ? this.valueWidth : 0);
    this.expand = expanderOf(
      definition,
      binding.dialect,
      binding.header,
      Math.floor(MAX_WRITES_PER_ROW / binding.mappings.length),
    );
    this.#op = OP_OF_ACTION[definition.action];
    const element = nameFrom && elementChoice(definition, nameFrom, binding);
    const named = namedProps.length > 0 ? propertyChoice(definition, this.element) : undefined;
    this.#isNamed = element?.isNamed;
    this.#filter = filterOf(definition);
    this.#hasIds = optionalIdsTest(definition, schema.idType);
    this.checkNames = element && named ? (row) => element.check(row) ?? named.check(row) : (element ?? named)?.check;

    if (definition.kind === 'vertex') this.#id = idField(definition.id, schema.idType, `${name} id`);
    else {
      this.#id = idField(definition.src, schema.idType, `${name} source id`);
      this.#destination = idField(definition.dst, schema.idType, `${name} destination id`);
      this.#rank = definition.rank && valueField(definition.rank, `${name} rank`, writeRank);
      if (ranksByValues) this.#rank = binding.ranks ? lineRankField(binding.ranks) : this.#rankOfValues();
    }

    const context = { utcOffsetSeconds: schema.utcOffsetSeconds, commaDelimited: binding.dialect.delimiter === ',' };
    this.#properties = props.map((prop) => {
      const position = this.element.props.findIndex((property) => property.name === prop.name);
      const property = this.element.props[position];
      const write = propertyField(prop, property, { ...prop.format, ...context }, `${name}.${prop.name}`);
      return { mapped: prop, schema: property, position, write };
    });
    this.givenTests = props.map((prop, at) =>
      both(prop.nameFrom && named?.isNamed(prop), filledTest(prop, isTextType(this.#properties[at].schema.type))),
    );
    this.allProperties = this.#setOf(this.#properties);
    this.#fixedSet = this.givenTests.some(Boolean) ? undefined : this.allProperties;
  }

  /** False if the row is filtered out, names another element or lacks an optional id. A fault if that is unclear. */
  applies(row: Scanner): boolean | RowFault {
    return (this.#isNamed?.(row) ?? true) && (this.#hasIds?.(row) ?? true) && (this.#filter?.(row) ?? true);
  }

  /** Undefined if the row's label is neither `+` nor `-`. */
  opOf(row: Scanner): Op | undefined {
    const { label } = this.definition;
    if (label !== undefined) {
      const start = row.starts[label.column];
      const sign = row.ends[label.column] - start === 1 ? row.bytes[start] : signOf(row.text(label.column));
      if (sign === MINUS) return OP_OF_ACTION[label.minus];
      if (sign !== PLUS) return undefined;
    }
    if (!isMerge(this.#op) || row.cellCount < this.valueWidth || !this.propertiesOf(row).isComplete) return this.#op;
    // A merge of every property is a whole write, which can go in a batched INSERT.
    return this.#op === Op.upsert ? Op.insert : Op.replaceOnly;
  }

  /** Whether a row with this op counts when its id comes again. */
  countsAsDuplicate(op: Op): boolean {
    const { countsDuplicates, isDefaultAction = false } = this.definition;
    return countsDuplicates && (isDefaultAction || !isMerge(this.#op)) && !isDelete(op);
  }

  propertiesOf(row: Scanner): PropertySet {
    return this.#fixedSet ?? this.#givenProperties(row);
  }

  /** The writers of its id, or of its source, its destination and any rank. */
  get keyFields(): FieldWriter[] {
    return [this.#id, this.#destination, this.#rank].filter((field) => field !== undefined);
  }

  /** Appends `ID`, or `SRC->DST` and any `@RANK`. Equal keys give equal bytes. */
  writeKey(row: Scanner, out: ByteWriter): RowFault | undefined {
    const idFault = this.#id(row, out);
    if (idFault !== undefined || this.#destination === undefined) return idFault;
    this.sourceEnd = out.length;
    out.byte(MINUS);
    out.byte(GREATER);
    const destinationFault = this.#destination(row, out);
    this.destinationEnd = out.length;
    return destinationFault ?? this.#rank?.(row, out);
  }

  #rankOfValues(): FieldWriter {
    const digests = new Map<PropertySet, ValueDigest>();
    return (row, out) => {
      const set = this.propertiesOf(row);
      const digest = digests.get(set) ?? new ValueDigest(set.properties);
      digests.set(set, digest);
      return digest.writeRank(row, out);
    };
  }

  #givenProperties(row: Scanner): PropertySet {
    if (this.givenTests.every((isGiven) => isGiven === undefined || isGiven(row))) return this.allProperties;
    let given = '';
    for (const isGiven of this.givenTests) given += isGiven === undefined || isGiven(row) ? '1' : '0';
    let set = this.#sets.get(given);
    if (set === undefined) {
      set = this.#setOf(this.#properties.filter((_, at) => given[at] === '1'));
      this.#sets.set(given, set);
    }
    return set;
  }

  #setOf(properties: readonly CompiledProperty[]): PropertySet {
    const all = this.element.props;
    const mask = new Int32Array(Math.ceil(all.length / 32));
    for (const { position } of properties) mask[position >> 5] |= 1 << (position & 31);
    const lacking = all.find(
      (property) => !property.nullable && !property.hasDefault && !properties.some(({ schema }) => schema === property),
    );
    return { properties, mask, isComplete: properties.length === all.length, lacking };
  }
}

function lineRankField(ranks: LineRanks): FieldWriter {
  return (row, out) => {
    const rank = rankOfLine(ranks, row.line);
    if (rank > 0) out.ascii(`@${rank}`);
    return undefined;
  };
}

/** A filter's numbers are spelt as the properties that read its columns spell them, or else as the others do. */
export function filterMark({ filterColumns, filtersFractions, props }: BoundMapping): DecimalMark {
  if (filtersFractions) return '.';
  const own = props.filter(({ value }) => columnsOf(value).some((column) => filterColumns.includes(column)));
  return (own.length > 0 ? own : props).some(({ format }) => format.decimal === ',') ? ',' : '.';
}

function filterOf(definition: BoundMapping): RowFilter | undefined {
  const { name, filter, filterColumns } = definition;
  if (filter === undefined) return undefined;
  const parsed = parseFilter(filter, filterMark(definition));
  return (row) => {
    const answer = parsed.test((position) => row.text(filterColumns[position]));
    if (typeof answer === 'boolean') return answer;
    const column = filterColumns[answer.position] ?? 0;
    return { code: 'filter-doubt', message: answer.message, column, subject: `${name} filter` };
  };
}

function filledTest(property: PropertyMapping<number>, isText: boolean): RowTest | undefined {
  const { value, omitEmpty, nulls, keepsQuotedEmpty } = property;
  const columns = columnsOf(value);
  if (!omitEmpty || columns.length === 0) return undefined;
  // Where the null keys say what an empty cell means, they have the last word. A missing key is no cell.
  if (nulls?.marker === '') {
    const all = [...columns, ...nulls.alternatives];
    return nulls.defaultValue === undefined ? (row) => all.some((each) => row.markOf(each) !== Mark.absent) : undefined;
  }
  const [column] = columns;
  if (keepsQuotedEmpty && isText) return (row) => !isOmittedCell(row, column, isText) || isQuotedEmpty(row, column);
  if (columns.length === 1) return (row) => !isOmittedCell(row, column, isText);
  return (row) => columns.some((each) => !isOmittedCell(row, each, isText));
}

function both(first: RowTest | undefined, second: RowTest | undefined): RowTest | undefined {
  return first && second ? (row) => first(row) && second(row) : (first ?? second);
}

function widthFor(columns: readonly number[]): number {
  return columns.reduce((width, column) => Math.max(width, column + 1), 0);
}

function signOf(text: string): number {
  return text.trim().length === 1 ? text.trim().charCodeAt(0) : 0;
}
