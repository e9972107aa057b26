import { ByteWriter } from '../base/byte-writer.ts';
import type { Scanner } from '../formats/csv/scanner.ts';
import { columnsOf } from '../mapping/columns.ts';
import type { RowFault } from '../mapping/values/cell-writer.ts';
import { writeRank } from '../mapping/values/index.ts';
import { hashInto } from '../nebula/ngql/hash.ts';
import type { FieldWriter } from './cell-rules.ts';
import type { CompiledProperty } from './fields.ts';

/** No name and no literal holds a control character. */
const SEPARATOR = 0x01;
const [MINUS, POINT, ZERO, NINE] = Buffer.from('-.09');
/** A double keeps this many digits, so no other decimal of as few is the same number. */
const EXACT_DIGITS = 15;
/** With more zeros after its point, a number is spelt with an exponent. */
const MAX_LEADING_ZEROS = 5;
const text = new ByteWriter();

/**
 * A 64-bit hash of some of a row's values. It depends on their names and on what is stored, and not on their order,
 * their spelling or the time of the job. Graphs hold it as ranks, so it must never change.
 */
export class ValueDigest {
  /** The high and the low half of the last row's hash. */
  readonly halves = new Int32Array(2);
  readonly #fields: readonly { readonly name: Buffer; readonly write: FieldWriter }[];

  constructor(properties: readonly CompiledProperty[]) {
    this.#fields = properties
      .filter(({ mapped: { value } }) => !value.isStamp || columnsOf(value).length > 0)
      .map((property) => ({ name: Buffer.from(property.schema.name), write: steadyWriter(property) }))
      .sort((a, b) => a.name.compare(b.name));
  }

  take(row: Scanner): RowFault | undefined {
    text.length = 0;
    for (const { name, write } of this.#fields) {
      text.copy(name);
      text.byte(SEPARATOR);
      const fault = write(row, text);
      if (fault !== undefined) return fault;
      text.byte(SEPARATOR);
    }
    hashInto(text.bytes, 0, text.length, this.halves);
    return undefined;
  }

  /** Appends the upper 63 bits of the row's hash as a rank. */
  writeRank(row: Scanner, out: ByteWriter): RowFault | undefined {
    const fault = this.take(row);
    if (fault !== undefined) return fault;
    const bytes = Buffer.from(String((BigInt(this.halves[0] >>> 0) << 31n) | BigInt(this.halves[1] >>> 1)));
    writeRank({ bytes, isUtf8: true }, 0, bytes.length, out);
    return undefined;
  }
}

/** Appends the same bytes for the same value. */
function steadyWriter({ mapped, schema, write }: CompiledProperty): FieldWriter {
  if (mapped.value.isStamp) {
    const columns = columnsOf(mapped.value);
    return (row, out) => void out.copy(Buffer.from(JSON.stringify(columns.map((column) => row.text(column)))));
  }
  if (schema.type !== 'float' && schema.type !== 'double') return write;
  // A float's literal keeps its cell's digits, as in 1.50.
  return (row, out) => {
    const start = out.length;
    const fault = write(row, out);
    if (fault === undefined) steadyFloat(out, start);
    return fault;
  };
}

/** Gives the float's literal that was appended at `start` the one spelling of its number. */
export function steadyFloat(out: ByteWriter, start: number): void {
  if (trimDecimal(out, start)) return;
  const value = Number(out.bytes.toString('latin1', start, out.length));
  if (!Number.isFinite(value)) return;
  out.length = start;
  out.ascii(String(value));
}

/** Makes a short plain decimal read as `String` spells its number, by cutting its end. False for any other literal. */
export function trimDecimal(out: ByteWriter, start: number): boolean {
  const { bytes, length } = out;
  const first = bytes[start] === MINUS ? start + 1 : start;
  let point = length;
  let firstNonZero = length;
  for (let at = first; at < length; at++) {
    if (bytes[at] === POINT && point === length) point = at;
    else if (bytes[at] < ZERO || bytes[at] > NINE) return false;
    else if (bytes[at] !== ZERO && firstNonZero === length) firstNonZero = at;
  }
  if (length - first > EXACT_DIGITS || point === first || firstNonZero === length) return false;
  if (firstNonZero > first && (point > first + 1 || firstNonZero - point - 1 > MAX_LEADING_ZEROS)) return false;
  let end = length;
  while (end > point && (bytes[end - 1] === ZERO || end - 1 === point)) end--;
  out.length = end;
  return true;
}
