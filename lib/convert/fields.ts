import { ByteWriter } from '../base/byte-writer.ts';
import { ConfigError } from '../base/errors.ts';
import { type IdMapping, isPlain, type MappedValue, type PropertyMapping, plainColumn } from '../config/model.ts';
import { isTextType } from '../config/property-type.ts';
import { Mark } from '../formats/csv/escaped.ts';
import type { Scanner } from '../formats/csv/scanner.ts';
import { cellEquals } from '../formats/csv/scanner.ts';
import { columnsOf } from '../mapping/columns.ts';
import { idText } from '../mapping/ids.ts';
import { NO_VALUE } from '../mapping/transforms/compiled-transform.ts';
import { givesBytes } from '../mapping/transforms/index.ts';
import type { CellFault, CellWriter, RowFault } from '../mapping/values/cell-writer.ts';
import { isFault } from '../mapping/values/faults.ts';
import { isPadded } from '../mapping/values/id-cells.ts';
import { compileId, compileValue, type ValueOptions } from '../mapping/values/index.ts';
import { isQuotedEmpty } from '../mapping/values/missing-values.ts';
import { valueReader } from '../mapping/values/value-reader.ts';
import type { IdType, PropertySchema } from '../nebula/schema.ts';
import { type FieldWriter, missingTest, withIdCells, withMissingCells } from './cell-rules.ts';

const NULL = Buffer.from('NULL');
const EMPTY_STRING = Buffer.from('""');

/** What an empty cell gives where escaped CSV marks it as no value, or as the empty string. Absent: as any other. */
interface MarkedCells {
  readonly null?: Buffer | CellFault;
  readonly exact?: Buffer;
}

export function valueField(
  value: MappedValue<number>,
  subject: string,
  write: CellWriter,
  marked: MarkedCells = {},
): FieldWriter {
  const column = plainColumn(value);
  if (column === undefined) return computedField(value, subject, write, marked.null);
  return (row, out) => {
    const fault = row.hasMarks
      ? writeMarkedCell(row, column, out, write, marked)
      : write(row, row.starts[column], row.ends[column], out);
    return fault && placed(fault, column, subject);
  };
}

function writeMarkedCell(
  row: Scanner,
  column: number,
  out: ByteWriter,
  write: CellWriter,
  marked: MarkedCells,
): CellFault | undefined {
  const [mark, start, end] = [row.markOf(column), row.starts[column], row.ends[column]];
  const literal = mark === Mark.none || end > start ? undefined : mark === Mark.exact ? marked.exact : marked.null;
  if (literal === undefined)
    return write(mark === Mark.exact ? { bytes: row.bytes, isUtf8: true } : row, start, end, out);
  if (!Buffer.isBuffer(literal)) return literal;
  out.copy(literal);
  return undefined;
}

/** `onNull` is what it gives where escaped CSV marks all of its cells as no value. */
function computedField(
  computed: MappedValue<number>,
  subject: string,
  write: CellWriter,
  onNull?: Buffer | CellFault,
): FieldWriter {
  const read = valueReader(computed);
  const columns = columnsOf(computed);
  const column = columns[0] ?? 0;
  const hasDefault = computed.transforms.some(({ name }) => name === 'default');
  const isUtf8 = computed.transforms.some(givesBytes);
  return (row, out) => {
    const isNull = row.hasMarks && columns.length > 0 && columns.every((each) => isNullCell(row, each));
    const given = isNull && !hasDefault ? NO_VALUE : read(row);
    const value = given === NO_VALUE && onNull ? onNull : given;
    if (isFault(value)) return { ...value, column, subject };
    if (value === onNull) return void out.copy(value);
    const fault = write({ bytes: value, isUtf8 }, 0, value.length, out);
    if (fault?.code !== 'empty-id' || columns.length < 2) return fault && placed(fault, column, subject);
    const empty = columns.find((each) => row.starts[each] === row.ends[each]) ?? column;
    return {
      ...fault,
      message: 'a part of the id is empty; fill every cell that it is made of',
      column: empty,
      subject,
    };
  };
}

/** Whether escaped CSV says that a cell has no value. */
function isNullCell(row: Scanner, column: number): boolean {
  return row.markOf(column) === Mark.null || row.markOf(column) === Mark.absent;
}

/** Whether a merge takes a cell to say nothing of its property. Outside text, spaces are nothing too. */
export function isOmittedCell(row: Scanner, column: number, isText: boolean): boolean {
  const mark = row.markOf(column);
  const isEmpty =
    row.starts[column] === row.ends[column] || (!isText && isPadded(row, column) && row.text(column).trim() === '');
  return isEmpty && (mark === Mark.none || mark === Mark.absent);
}

export function idField(id: IdMapping<number>, idType: IdType, subject: string): FieldWriter {
  const write = wholeIdField(id, idType, subject);
  // The writer of an integer reads all its spellings itself.
  const isInteger = idType.kind === 'int' && plainColumn(id) !== undefined && id.spellings === undefined;
  return isInteger ? write : withIdCells(write, id, subject);
}

function wholeIdField(id: IdMapping<number>, idType: IdType, subject: string): FieldWriter {
  const { text, isHashed } = idText(id);
  const write = compileId(idType, isHashed);
  const exact = idType.kind === 'string' && !isHashed ? EMPTY_STRING : undefined;
  if (!isPlain(text) || plainColumn(text) !== undefined) return valueField(text, subject, write, { exact });

  // Cells and text, end to end, are joined with no buffer for each row. A plain id has no variable.
  const columns = columnsOf(text);
  const parts = text.parts.map((part) =>
    'column' in part ? part.column : Buffer.from('text' in part ? part.text : ''),
  );
  const joined = new ByteWriter();
  const cells = { bytes: joined.bytes, isUtf8: false };
  return (row, out) => {
    joined.length = 0;
    let filled = columns.length === 0;
    for (const part of parts) {
      if (typeof part !== 'number') joined.copy(part);
      else if (row.ends[part] > row.starts[part]) {
        joined.copy(row.bytes, row.starts[part], row.ends[part]);
        filled = true;
      }
    }
    cells.bytes = joined.bytes;
    cells.isUtf8 = row.isUtf8;
    // Constants alone would give every row that lacks its key the same id.
    const fault = write(cells, 0, filled ? joined.length : 0, out);
    return fault && placed(fault, columns[0] ?? 0, subject);
  };
}

export function propertyField(
  mapping: PropertyMapping<number>,
  property: PropertySchema,
  options: ValueOptions,
  subject: string,
): FieldWriter {
  const write = compileValue(property, options);
  const { value, nulls } = mapping;
  const fallback = nullFallback(nulls?.defaultValue, property, write);
  const constant = constantText(mapping);
  if (constant !== undefined) return constantField(constant, property.name, write);
  const field = valueField(value, subject, write, { null: fallback });
  const columns = columnsOf(value);
  // The writer of any type but text knows a missing value itself.
  const isTypedCell = !isTextType(property.type) && plainColumn(value) !== undefined;
  if (columns.length === 0 || (isTypedCell && nulls === undefined)) return field;

  const onNull: FieldWriter = (_row, out) =>
    Buffer.isBuffer(fallback) ? void out.copy(fallback) : { ...fallback, column: columns[0], subject };
  const isMissing = missingTest(mapping, property.type);
  const hasDefault = value.transforms.some(({ name }) => name === 'default');
  const own = withMissingCells(field, columns, isMissing, hasDefault ? undefined : onNull);
  if (nulls === undefined) return own;

  const marker = Buffer.from(nulls.marker);
  const candidates = [columns, ...nulls.alternatives.map((alternative) => [alternative])];
  const fields = [
    own,
    ...nulls.alternatives.map((column) => valueField({ ...value, parts: [{ column }] }, subject, write)),
  ];
  const keepsQuotedEmpty = mapping.keepsQuotedEmpty && isTextType(property.type);
  return (row, out) => {
    if (keepsQuotedEmpty && isQuotedEmpty(row, columns[0])) return own(row, out);
    for (let i = 0; i < candidates.length; i++) {
      for (const cell of candidates[i]) {
        if (!cellEquals(row, cell, marker) && !isNullCell(row, cell) && !isMissing(row, cell))
          return fields[i](row, out);
      }
    }
    return onNull(row, out);
  };
}

/** A constant that a cell gives a name to must suit only the property that it is given to, so it is none here. */
function constantText({ value, nameFrom }: PropertyMapping<number>): string | undefined {
  const [part, another] = value.parts;
  return part && 'text' in part && !another && !nameFrom && value.transforms.length === 0 ? part.text : undefined;
}

function constantField(text: string, name: string, write: CellWriter): FieldWriter {
  const literal = literalOf(text, write);
  if (!Buffer.isBuffer(literal)) throw new ConfigError([`the value of ${name} will not do: ${literal.message}`]);
  return (_row, out) => void out.copy(literal);
}

/** A default that cannot be converted faults only the rows that need it, as configs carry some that none does. */
function nullFallback(
  defaultValue: string | undefined,
  property: PropertySchema,
  write: CellWriter,
): Buffer | CellFault {
  if (defaultValue !== undefined) {
    const literal = literalOf(defaultValue, write);
    if (Buffer.isBuffer(literal)) return literal;
    return { code: 'bad-default', message: `the cell is null, and its defaultValue will not do: ${literal.message}` };
  }
  if (property.nullable) return NULL;
  return {
    code: 'not-null',
    message: 'the cell is null and the property is NOT NULL; fill it in, or set a defaultValue',
  };
}

function literalOf(text: string, write: CellWriter): Buffer | CellFault {
  const bytes = Buffer.from(text);
  const out = new ByteWriter();
  return write({ bytes, isUtf8: true }, 0, bytes.length, out) ?? out.view();
}

export interface CompiledProperty {
  readonly mapped: PropertyMapping<number>;
  readonly schema: PropertySchema;
  /** Its position in the schema, which is its bit in a column mask. */
  readonly position: number;
  readonly write: FieldWriter;
}

/** Spreading the fault would take longer than finding it. */
function placed({ code, message }: CellFault, column: number, subject: string): RowFault {
  return { code, message, column, subject };
}
