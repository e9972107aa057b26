import { isUtf8 } from 'node:buffer';
import type { SchemaTree } from 'hyparquet';
import type { ByteWriter } from '../../base/byte-writer.ts';
import { BACKSLASH, SPACE } from '../../base/bytes.ts';
import { NULL_CELL, writeEscapedCell } from '../csv/escaped.ts';
import { COMMA } from '../json/syntax.ts';
import { kindOf, spellerOf } from './values.ts';

/** How the values of a flat column become cells. */
export interface CellWriter {
  readonly isText: boolean;
  readonly mayHaveFractions: boolean;
  write(value: unknown, out: ByteWriter): boolean;
}

const QUOTED_KINDS = ['DATE', 'TIME', 'TIMESTAMP', 'UUID'];
const MINUS = 0x2d;
const POINT = 0x2e;
const ZERO = 0x30;
const PLACES = 6;
const SCALE = 10 ** PLACES;

/** Undefined for a column whose values are nested, or are documents. */
export function cellWriterOf(node: SchemaTree): CellWriter | undefined {
  const { element, children } = node;
  const [kind, type = ''] = [kindOf(element), element.type];
  if (children.length > 0 || element.repetition_type === 'REPEATED' || kind === 'JSON') return undefined;
  const mayHaveFractions = ['DECIMAL', 'FLOAT16'].includes(kind) || type === 'FLOAT' || type === 'DOUBLE';
  const isSpelt = QUOTED_KINDS.includes(kind) || type === 'INT96';
  const isBytes = type.endsWith('BYTE_ARRAY') && !isSpelt && !mayHaveFractions;
  const isNumber = ['INT32', 'INT64', 'FLOAT', 'DOUBLE'].includes(type) && !isSpelt && kind !== 'DECIMAL';
  const spell = spellerOf(node);
  const write = (value: unknown, out: ByteWriter): boolean => {
    if (value === null || value === undefined) out.ascii(NULL_CELL);
    else if (isBytes) return writeBytes(value as Uint8Array, out);
    else if (!(isNumber && writeShortNumber(Number(value), out))) {
      // These have nothing that JSON or CSV would escape.
      const json = spell(value as never);
      out.ascii(json[0] === '"' ? json.slice(1, -1) : json);
    }
    return true;
  };
  return { isText: isSpelt || isBytes, mayHaveFractions, write };
}

function writeBytes(value: Uint8Array, out: ByteWriter): boolean {
  const { length } = value;
  const bytes = out.reserve(2 * length);
  let end = out.length;
  let isPlain = value[0] !== SPACE;
  let highBits = 0;
  for (let at = 0; at < length; at++) {
    const byte = value[at];
    if (byte < SPACE) isPlain = false;
    else if (byte === COMMA || byte === BACKSLASH) bytes[end++] = BACKSLASH;
    highBits |= byte;
    bytes[end++] = byte;
  }
  if (highBits >= 0x80 && !isUtf8(value)) return false;
  if (isPlain) out.length = end;
  else writeEscapedCell(Buffer.from(value.buffer, value.byteOffset, length), 0, length, COMMA, out);
  return true;
}

/** A number of at most nine digits and six decimals has no shorter spelling, so this gives what `String` would, with no garbage. */
function writeShortNumber(value: number, out: ByteWriter): boolean {
  const size = Math.abs(value);
  const scaled = Math.round(size * SCALE);
  if (!(size < 1e9) || scaled / SCALE !== size || Object.is(value, -0)) return false;
  const whole = Math.floor(size);
  let count = 1;
  for (let power = 10; power <= whole; power *= 10) count++;
  if (value < 0) out.byte(MINUS);
  writeDigits(whole, count, out);
  if (whole === size) return true;
  out.byte(POINT);
  writeDigits(scaled - whole * SCALE, PLACES, out);
  while (out.bytes[out.length - 1] === ZERO) out.length--;
  return true;
}

function writeDigits(value: number, count: number, out: ByteWriter): void {
  const bytes = out.reserve(count);
  let rest = value | 0;
  for (let at = out.length + count - 1; at >= out.length; at--, rest = (rest / 10) | 0) bytes[at] = ZERO + (rest % 10);
  out.length += count;
}
