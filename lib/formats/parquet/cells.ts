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
const ZERO = 0x30;

/** Undefined for a column whose values are nested, or are documents. */
export function cellWriterOf(node: SchemaTree): CellWriter | undefined {
  const { element, children } = node;
  const [kind, type = ''] = [kindOf(element), element.type];
  if (children.length > 0 || element.repetition_type === 'REPEATED' || kind === 'JSON') return undefined;
  const mayHaveFractions = ['DECIMAL', 'FLOAT16'].includes(kind) || type === 'FLOAT' || type === 'DOUBLE';
  const isSpelt = QUOTED_KINDS.includes(kind) || type === 'INT96';
  const isBytes = type.endsWith('BYTE_ARRAY') && !isSpelt && !mayHaveFractions;
  const isInteger = type === 'INT32' && !isSpelt && !mayHaveFractions;
  const spell = spellerOf(node);
  const write = (value: unknown, out: ByteWriter): boolean => {
    if (value === null || value === undefined) out.ascii(NULL_CELL);
    else if (isBytes) return writeBytes(value as Uint8Array, out);
    else if (isInteger && (value as number) >= 0) writeDigits(value as number, out);
    else {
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

function writeDigits(value: number, out: ByteWriter): void {
  let count = 1;
  for (let power = 10; power <= value; power *= 10) count++;
  const bytes = out.reserve(count);
  out.length += count;
  for (let at = out.length - 1, rest = value; count-- > 0; rest = (rest / 10) >>> 0) bytes[at--] = ZERO + (rest % 10);
}
