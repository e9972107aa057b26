import { ByteWriter } from '../../base/byte-writer.ts';
import type { PropertyMapping } from '../../config/model.ts';
import type { CompiledMapping } from '../../convert/compile.ts';
import type { CheckedWrite, RowChecker } from '../../convert/row-checker.ts';
import type { Scanner } from '../../formats/csv/scanner.ts';
import type { Binding } from '../../mapping/bind/binding.ts';
import { keyColumns, propertyColumns } from '../../mapping/columns.ts';
import { isDelete, Op } from '../../mapping/op.ts';
import type { RowFault } from '../../mapping/values/cell-writer.ts';

const KEPT_CHARACTERS = 200;
const scratch = new ByteWriter();
const columnsOfProperty = new WeakMap<PropertyMapping<number>, readonly number[]>();

/** Which of a rejected row's cells a fix has cause to change. */
export interface Damage {
  /** The columns at fault. Absent if the fault is not a cell's, as when the server refuses the row. */
  readonly faulty?: readonly number[];
  /** Set if it has too few cells or too many: how many it should have. */
  readonly width?: number;
  /** Its last cell is a rest that could not be parted into cells. */
  readonly isBroken?: true;
}

export interface RejectedCells extends Damage {
  readonly cells: readonly string[];
}

/** The start of each cell. */
export function cellsOf(row: Scanner): string[] {
  return row.texts().map((text) => text.slice(0, KEPT_CHARACTERS));
}

/** The columns that the keys of a row's writes are made of. */
export function keyColumnsOf({ mappings }: Binding): number[] {
  return [...new Set(mappings.flatMap((mapping) => (mapping.function ? [] : keyColumns(mapping))))];
}

/** A check stops at a row's `first` fault, and this finds them all. */
export function damageOf(first: RowFault, row: Scanner, { binding, rowWrites }: RowChecker): Damage {
  if (row.fault !== undefined) return { isBroken: true };
  if (first.code === 'wrong-width' || first.code === 'missing-column')
    return { width: binding.width ?? binding.maxWidth ?? widthRead(rowWrites) };
  if (first.subject === '') return {};
  const faulty = [first.column];
  for (const { applies, mapping, row: item = row } of rowWrites) {
    if (!applies) continue;
    if (mapping.definition.function) return {};
    if (item.cellCount >= Math.max(mapping.keyWidth, mapping.valueWidth)) addFaulty(mapping, item, faulty);
  }
  return { faulty };
}

function widthRead(writes: readonly CheckedWrite[]): number {
  const mappings = writes.filter(({ applies }) => applies).map(({ mapping }) => mapping);
  return Math.max(...mappings.flatMap((mapping) => [mapping.keyWidth, mapping.valueWidth, mapping.selectorWidth]));
}

function addFaulty(mapping: CompiledMapping, row: Scanner, faulty: number[]): void {
  scratch.length = 0;
  if (mapping.writeKey(row, scratch)) addNew(keyColumns(mapping.definition), faulty);
  if (isDelete(mapping.opOf(row) ?? Op.insert)) return;
  const { properties, lacking } = mapping.propertiesOf(row);
  for (const { mapped, write } of properties) {
    const columns = columnsOfProperty.get(mapped) ?? rememberColumns(mapped);
    const isKnown = columns.length === 1 && columns[0] === faulty[0];
    if (!isKnown && write(row, scratch)) addNew(columns, faulty);
  }
  if (lacking === undefined) return;
  for (const mapped of mapping.definition.props)
    if (mapped.name === lacking.name) addNew(propertyColumns(mapped), faulty);
}

function rememberColumns(mapped: PropertyMapping<number>): readonly number[] {
  const columns = propertyColumns(mapped);
  columnsOfProperty.set(mapped, columns);
  return columns;
}

function addNew(columns: readonly number[], faulty: number[]): void {
  for (const column of columns) if (!faulty.includes(column)) faulty.push(column);
}
