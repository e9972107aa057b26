import type { ByteWriter } from '../base/byte-writer.ts';
import type { IdMapping, PropertyMapping } from '../config/model.ts';
import { isTextType } from '../config/property-type.ts';
import type { Scanner } from '../formats/csv/scanner.ts';
import { columnsOf } from '../mapping/columns.ts';
import type { RowFault } from '../mapping/values/cell-writer.ts';
import { isDigit } from '../mapping/values/digits.ts';
import { isFault } from '../mapping/values/faults.ts';
import { idInCell, isTakenAsIs, type Span } from '../mapping/values/id-cells.ts';
import { isBareNull, isMissingMarker } from '../mapping/values/missing-values.ts';

// What stands between a cell and its field: a missing value is no text, and padding is no part of an id.

/** Picks a row's cell or cells and appends their literal. */
export type FieldWriter = (row: Scanner, out: ByteWriter) => RowFault | undefined;
export type CellTest = (row: Scanner, column: number) => boolean;

type Narrowed = (readonly [column: number, span: Span])[];

/** These make a value of any text, so the property's type says nothing of the cell. */
const READS_TEXT = ['map', 'extract', 'test', 'findAll', 'use'];

/** Whether a filled cell stands for no value in this property. */
export function missingTest({ value: { transforms }, format, nulls }: PropertyMapping<number>, type: string): CellTest {
  const mapped = transforms.flatMap((step) => (step.name === 'map' ? step.values.map(([key]) => key) : []));
  if (isTextType(type) || transforms.some(({ name }) => READS_TEXT.includes(name)))
    return (row, column) => isBareNull(row, column, format.nullSpellings) && !mapped.includes(row.text(column));
  return (row, column) => {
    if (row.starts[column] === row.ends[column] || isDigit(row.bytes[row.starts[column]])) return false;
    const text = row.text(column).trim();
    return text === '' ? (nulls?.marker ?? '') === '' : isMissingMarker(text);
  };
}

/** `write` sees each missing cell as empty. Where all are missing, `onNull` writes in its place. */
export function withMissingCells(
  write: FieldWriter,
  columns: readonly number[],
  isMissing: CellTest,
  onNull: FieldWriter | undefined,
): FieldWriter {
  return (row, out) => {
    let emptied: Narrowed | undefined;
    for (const column of columns) if (isMissing(row, column)) emptied = [...(emptied ?? []), [column, [0, 0]]];
    if (emptied === undefined) return write(row, out);
    return onNull && emptied.length === columns.length ? onNull(row, out) : writeNarrowed(write, row, emptied, out);
  };
}

/** `write` sees only the part of each cell that is the id. */
export function withIdCells(write: FieldWriter, id: IdMapping<number>, subject: string): FieldWriter {
  if (isTakenAsIs(id)) return write;
  const columns = columnsOf(id);
  const spellings = columns.map((column) => id.spellings?.[column] ?? {});
  const hasStandIn = id.generated !== undefined || id.transforms.some(({ name }) => name === 'default');
  return (row, out) => {
    let narrowed: Narrowed | undefined;
    for (let at = 0; at < columns.length; at++) {
      const span = idInCell(row, columns[at], spellings[at]);
      if (span === undefined) continue;
      if (isFault(span) && !(hasStandIn && span.code === 'empty-id')) return { ...span, column: columns[at], subject };
      narrowed = [...(narrowed ?? []), [columns[at], isFault(span) ? [0, 0] : span]];
    }
    return narrowed ? writeNarrowed(write, row, narrowed, out) : write(row, out);
  };
}

/** The row is put back as it was, since another field may read the same cell in another way. */
function writeNarrowed(write: FieldWriter, row: Scanner, cells: Narrowed, out: ByteWriter): RowFault | undefined {
  const whole: Narrowed = cells.map(([column]) => [column, [row.starts[column], row.ends[column]]]);
  setSpans(row, cells);
  const fault = write(row, out);
  setSpans(row, whole);
  return fault;
}

function setSpans(row: Scanner, cells: Narrowed): void {
  for (const [column, span] of cells) [row.starts[column], row.ends[column]] = span;
}
