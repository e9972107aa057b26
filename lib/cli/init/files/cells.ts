import { Scanner } from '../../../formats/csv/scanner.ts';
import type { DataBounds, Table } from '../../../formats/table.ts';
import type { KnownSpelling } from '../../../mapping/infer/cell-kinds.ts';
import { type ColumnProfile, columnType } from '../../../mapping/infer/column-type.ts';
import { addValue, emptyValues } from '../../../mapping/infer/value-profile.ts';
import { Observer } from '../../../mapping/reading/observer.ts';
import { type Settled, settleReading } from '../../../mapping/reading/settle.ts';
import { RowShape } from '../../../mapping/row-shape.ts';
import { isBareNull, isMissingMarker, SQL_NULLS } from '../../../mapping/values/missing-values.ts';
import type { ConfigBlock } from '../tables.ts';
import { type Codes, codeOf, hashOf } from './codes.ts';
import { propertySettings } from './settings.ts';

/** What the first rows of a file have in one column. */
export interface ColumnCells {
  readonly profile: ColumnProfile;
  readonly spelling: KnownSpelling;
  /** The keys that say how it spells its values. */
  readonly settings: ConfigBlock;
  readonly codes: Codes;
  /** Its cells such as `NA`, which may be missing values and may be codes. */
  readonly markers: readonly string[];
  /** The bytes of its longest cell. */
  readonly longest: number;
  /** Some cell is `NULL`, with no quotes. */
  readonly hasNull: boolean;
}

export interface Cells {
  /** As the cells have settled it. */
  readonly table: Table;
  readonly notes: readonly string[];
  readonly columns: readonly ColumnCells[];
  /** A code for each row. */
  readonly rows: Codes;
  /** The lines that were no rows of the table. */
  readonly misfits: number;
  /** There may be more rows than were read. */
  readonly isCut: boolean;
}

/** Types are judged by one in so many of the rows that keys are, as each job infers them anew. */
const TYPED_SHARE = 20;
const FEWEST_TYPED = 200;
const LONGEST_MARKER = 4;

/** Reads up to `most` good rows of `width` cells. `bytes` is the file's start, and ends with a whole line. */
export function readCells(plain: Table, bounds: DataBounds, bytes: Buffer, width: number, most: number): Cells {
  // A scanner undoes quoting in place.
  const rowsOf = ({ dialect }: Table): Scanner =>
    new Scanner(dialect).reset(Buffer.from(bytes.subarray(bounds.dataStart)), bounds.dataLine, true);
  const typedRows = Math.min(most, Math.max(FEWEST_TYPED, most / TYPED_SHARE));
  const { reading, notes } = settleColumns(plain, width, rowsOf(plain), typedRows);
  const table = { ...plain, ...reading?.table };
  const columns = Array.from({ length: width }, (_, at) => ({
    spelling: { ...reading?.columns?.[at], hasTypedNumbers: table.hasTypedNumbers },
    values: emptyValues(),
    dates: new Set<string>(),
    markers: new Set<string>(),
    codes: [] as number[],
    hasNull: false,
    longest: 0,
  }));
  const shape = new RowShape({ ...table, mappings: [] });
  const rows: number[] = [];
  const inRow = new Float64Array(width);
  let scanned = 0;
  for (const row = rowsOf(table); scanned < most && row.next(); scanned++) {
    if (shape.faultOf(row) || row.cellCount < width) continue;
    for (let at = 0; at < width; at++) {
      const { spelling, values, dates, markers, codes } = columns[at];
      const [start, end] = [row.starts[at], row.ends[at]];
      const short = end - start <= LONGEST_MARKER ? row.text(at).trim() : undefined;
      const isMissing = short === '' || isBareNull(row, at, SQL_NULLS);
      inRow[at] = isMissing ? Number.NaN : codeOf(row.bytes, start, end);
      codes.push(inRow[at]);
      columns[at].longest = Math.max(columns[at].longest, end - start);
      if (isMissing && short === 'NULL') columns[at].hasNull = true;
      if (short && !isMissing && isMissingMarker(short)) markers.add(short);
      if (rows.length >= typedRows) continue;
      addValue(values, row.bytes.subarray(start, end), spelling);
      if (spelling.dateOrder) dates.add(row.text(at));
    }
    rows.push(hashOf(new Uint8Array(inRow.buffer), 0, inRow.byteLength));
  }
  return {
    table,
    notes,
    rows: Float64Array.from(rows),
    misfits: scanned - rows.length,
    isCut: scanned === most,
    columns: columns.map(({ spelling, values, dates, markers, codes, ...seen }, at) => {
      const declared = table.types?.[at];
      const profile = declared ? { declared } : { values };
      const settings = propertySettings(columnType(profile), spelling, dates);
      return { profile, spelling, settings, codes: Float64Array.from(codes), markers: [...markers], ...seen };
    }),
  };
}

/** No column is mapped yet, so each may become a property of any type. */
function settleColumns(table: Table, width: number, rows: Scanner, most: number): Settled {
  const uses = Array.from({ length: width }, (_, column) => ({ column, kind: 'untyped' as const, format: {} }));
  const observer = new Observer(table, uses);
  for (let count = 0; count < most && rows.next(); count++) observer.observe(rows);
  return settleReading({ table, uses, evidence: observer.evidence, isSurveyed: true });
}
