import { type IdMapping, type Mapping, plainColumn } from '../config/model.ts';
import { Mark } from '../formats/csv/escaped.ts';
import type { Scanner } from '../formats/csv/scanner.ts';
import { columnsOf } from '../mapping/columns.ts';
import { idsOf } from '../mapping/ids.ts';
import { unpadded } from '../mapping/values/id-cells.ts';
import { isBareNull, isMissingMarker, SQL_NULLS } from '../mapping/values/missing-values.ts';
import type { IdType } from '../nebula/schema.ts';
import type { RowTest } from './cell-names.ts';

const LONGEST_MARKER = 4;

/** Whether a row has each id that is optional. Undefined if none is. */
export function optionalIdsTest(mapping: Mapping<number>, idType: IdType): RowTest | undefined {
  const ids = idsOf(mapping).filter(({ isOptional }) => isOptional);
  if (ids.length === 0) return undefined;
  // A folder that stands for NULL has left the id empty in the whole file.
  if (ids.some(({ parts, generated }) => !generated && parts.every((part) => 'text' in part && part.text === '')))
    return () => false;
  const tests = ids.flatMap((id) => columnsOf(id).map((column) => absenceTest(id, column, idType)));
  return (row) => !tests.some((isAbsent) => isAbsent(row));
}

function absenceTest(id: IdMapping<number>, column: number, idType: IdType): RowTest {
  const { nullValue, nullSpellings = [], isInteger } = id.spellings?.[column] ?? {};
  const spellings = [...SQL_NULLS, ...nullSpellings];
  const holdsIntegers = isInteger || (idType.kind === 'int' && plainColumn(id) !== undefined);
  return (row: Scanner): boolean => {
    if (column >= row.cellCount) return false;
    if (nullValue !== undefined && row.text(column) === nullValue) return true;
    if (id.exact) return row.starts[column] === row.ends[column] && row.markOf(column) !== Mark.exact;
    const [start, end] = unpadded(row, column);
    if (start === end) return true;
    if (end - start > LONGEST_MARKER) return false;
    return holdsIntegers ? isMissingMarker(row.text(column).trim()) : isBareNull(row, column, spellings);
  };
}
