import { ByteWriter } from '../base/byte-writer.ts';
import type { Scanner } from '../formats/csv/scanner.ts';
import type { Binding } from '../mapping/bind/binding.ts';
import { firstColumn } from '../mapping/columns.ts';
import { isDelete, isMerge, Op } from '../mapping/op.ts';
import { cells, RowShape, rowFault } from '../mapping/row-shape.ts';
import type { RowFault } from '../mapping/values/cell-writer.ts';
import { isFault } from '../mapping/values/faults.ts';
import type { SpaceSchema } from '../nebula/schema.ts';
import { CompiledMapping, type PropertySet } from './compile.ts';
import { Dispatch } from './dispatch.ts';
import { writeValues } from './statement.ts';

/** What the last checked row asks of one mapping. The other fields hold only if it applies and the row is good. */
export class CheckedWrite {
  readonly mapping: CompiledMapping;
  /** Tells the writes of one row apart. */
  readonly writeIndex: number;
  applies = true;
  /** The row that it reads, where that is not the file's own. */
  row: Scanner | undefined = undefined;
  op: Op = Op.insert;
  /** Undefined for a delete. */
  properties: PropertySet | undefined = undefined;
  /** Where its nGQL is, in the form that statement.ts describes. The key comes first, and starts with an id. */
  readonly text: ByteWriter;
  start = 0;
  sourceEnd = 0;
  destinationEnd = 0;
  keyEnd = 0;
  end = 0;

  constructor(mapping: CompiledMapping, text: ByteWriter, writeIndex: number = mapping.writeIndex) {
    this.mapping = mapping;
    this.writeIndex = writeIndex;
    this.text = text;
  }

  get key(): Buffer {
    return this.text.bytes.subarray(this.start, this.keyEnd);
  }
}

/** The server refuses a request over 4 MiB, and a row cannot be sent in pieces. The rest is room for names. */
export const MAX_ROW_NGQL_BYTES = 4_000_000;

/** Fewer mappings than this are quicker to try than to look up. */
const MIN_DISPATCHED = 8;

/** Judges the rows of one binding. A bad cell is a fault of the row, for every mapping that its filter lets in. */
export class RowChecker {
  readonly binding: Binding;
  /** One for each mapping. */
  readonly writes: readonly CheckedWrite[];
  /** Those that were tried on the last row. No other applies to it. */
  tried: readonly CheckedWrite[];
  /** Those of the last row, in order. A mapping that expands it has one for each item. */
  rowWrites: readonly CheckedWrite[];
  /** For each mapping, the writes of its items so far. Undefined if none expands. */
  readonly #items: CheckedWrite[][] | undefined;
  readonly #dispatch: Dispatch | undefined;
  readonly #shape: RowShape;
  readonly #selectorWidth: number;
  readonly #scratch = new ByteWriter();

  constructor(binding: Binding, schema: SpaceSchema) {
    this.binding = binding;
    this.writes = binding.mappings.map(
      (mapping, writeIndex) =>
        new CheckedWrite(new CompiledMapping(mapping, writeIndex, binding, schema), this.#scratch),
    );
    this.tried = this.rowWrites = this.writes;
    const dispatch = this.writes.length >= MIN_DISPATCHED ? new Dispatch(binding) : undefined;
    this.#dispatch = dispatch?.columns.length ? dispatch : undefined;
    this.#items = this.writes.some(({ mapping }) => mapping.expand) ? this.writes.map((write) => [write]) : undefined;
    this.#selectorWidth = Math.max(0, ...this.writes.map(({ mapping }) => mapping.selectorWidth));
    this.#shape = new RowShape(binding);
  }

  /** Judges a row by converting it. A good row's nGQL lasts until the next check. */
  check(row: Scanner): RowFault | undefined {
    this.#scratch.length = 0;
    let fault = this.select(row);
    for (let at = 0; at < this.rowWrites.length && fault === undefined; at++) {
      const write = this.rowWrites[at];
      if (write.applies) fault = this.#checkWrite(write.row ?? row, write, this.#scratch);
      // The columns of a function's records are not the file's.
      if (fault !== undefined && write.mapping.definition.function) fault = { ...fault, column: 0 };
    }
    return fault;
  }

  /** Runs the filters. A row too broken to filter is a fault, and applies to every mapping. */
  select(row: Scanner): RowFault | undefined {
    if (this.writes.length === 0) return undefined;
    let fault = this.#shape.faultOf(row);
    if (row.cellCount < this.#selectorWidth) fault ??= tooFewCells(row, this.#selectorWidth);
    const isBroken = fault !== undefined;
    if (this.#dispatch) {
      for (const write of this.tried) write.applies = false;
      const candidates = isBroken ? undefined : this.#dispatch.candidates(row, true);
      this.tried = this.rowWrites = candidates?.map((writeIndex) => this.writes[writeIndex]) ?? this.writes;
    }
    for (const write of this.tried) {
      const applies = isBroken || write.mapping.applies(row);
      write.applies = applies !== false;
      if (typeof applies === 'object') fault ??= applies;
    }
    return fault ?? (this.#items && this.#expand(row, this.#items));
  }

  #expand(row: Scanner, items: CheckedWrite[][]): RowFault | undefined {
    const all: CheckedWrite[] = [];
    this.rowWrites = all;
    for (const own of items) {
      const { mapping, applies } = own[0];
      const rows = applies ? mapping.expand?.(row) : undefined;
      if (rows && isFault(rows)) return rows as RowFault;
      own[0].applies &&= rows?.length !== 0;
      for (let item = 0; item < Math.max(1, rows?.length ?? 0); item++) {
        own[item] ??= new CheckedWrite(mapping, this.#scratch, mapping.writeIndex + item * items.length);
        own[item].row = rows?.[item];
        all.push(own[item]);
      }
    }
    return undefined;
  }

  #checkWrite(row: Scanner, write: CheckedWrite, out: ByteWriter): RowFault | undefined {
    const { mapping } = write;
    const op = mapping.opOf(row);
    if (op === undefined) return badLabel(row, mapping);
    write.op = op;
    const width = isDelete(op) ? mapping.keyWidth : Math.max(mapping.keyWidth, mapping.valueWidth);
    if (row.cellCount < width) return tooFewCells(row, width);
    const nameFault = mapping.checkNames?.(row);
    if (nameFault !== undefined) return nameFault;
    write.start = out.length;
    const keyFault = mapping.writeKey(row, out);
    if (keyFault !== undefined) return keyFault;
    write.keyEnd = out.length;
    write.sourceEnd = mapping.isEdge ? mapping.sourceEnd : out.length;
    write.destinationEnd = mapping.destinationEnd;

    const set = isDelete(op) ? undefined : mapping.propertiesOf(row);
    write.properties = set;
    if (set?.lacking !== undefined && !isMerge(op)) return emptyRequired(mapping, set.lacking.name);
    const fault = writeValues(row, op, set, out);
    write.end = out.length;
    if (fault !== undefined || write.end - write.start <= MAX_ROW_NGQL_BYTES) return fault;
    return rowFault('row-too-large', 0, 'the row does not fit in the 4 MiB that the server takes in one request');
  }
}

function tooFewCells(row: Scanner, width: number): RowFault {
  const message = `${cells(row.cellCount)} where the mapping reads ${width}; add the missing ones, or check csv.delimiter`;
  return rowFault('missing-column', row.cellCount, message);
}

function badLabel(row: Scanner, { definition }: CompiledMapping): RowFault {
  const column = definition.label?.column ?? 0;
  const message = `${JSON.stringify(row.text(column).slice(0, 40))} is neither + nor -`;
  return { code: 'bad-label', column, message, subject: `${definition.name} label` };
}

function emptyRequired({ definition }: CompiledMapping, property: string): RowFault {
  const mapped = definition.props.find(({ name }) => name === property);
  return {
    code: 'not-null',
    column: mapped ? firstColumn(mapped.value) : 0,
    message: 'the cell is empty, and the property is NOT NULL with no default; fill it in',
    subject: `${definition.name}.${property}`,
  };
}
