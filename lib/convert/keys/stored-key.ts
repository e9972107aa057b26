import { QUOTE } from '../../base/bytes.ts';
import { isMerge, type Op } from '../../mapping/op.ts';
import { idLiteral, idText } from '../../nebula/ngql/literals.ts';
import { FLAG_BITS, HAS_PLACE } from '../kernel/layout.ts';
import { elementOf, opOf, writeIndexOf } from './write-record.ts';

// A stored id is a varint, of twice its length plus one for a string, and then its literal without the quotes or its
// integer's low bytes first. An edge's key is such a head, and then its source, its destination and any rank.
// A section holds ids, or the records of writes: flags, perhaps the place, the gap in rows, the key, a merge's mask.

const MORE = 0x80;
/** A number holds an integer of this many bytes exactly. */
const SAFE_BYTES = 6;
const integer = Buffer.alloc(8);

/** Where the bytes of an id, a key or a mask start. */
export function bodyOf(bytes: Buffer, at: number): number {
  let last = at;
  while (bytes[last] & MORE) last++;
  return last + 1;
}

function varintAt(bytes: Buffer, at: number): number {
  let value = 0;
  for (let byte = bodyOf(bytes, at) - 1; byte >= at; byte--) value = (value << 7) | (bytes[byte] & ~MORE);
  return value;
}

export function afterKey(bytes: Buffer, at: number): number {
  if (bytes[at] < MORE) return at + 1 + (bytes[at] >> 1);
  return bodyOf(bytes, at) + (varintAt(bytes, at) >> 1);
}

/** An id as a string that can be a map's key. */
export function idAt(bytes: Buffer, at: number): string {
  return bytes.toString('latin1', at, afterKey(bytes, at));
}

export function literalAt(bytes: Buffer, at: number): Buffer {
  return isSmallInteger(bytes, at) ? Buffer.from(smallIntegerAt(bytes, at), 'latin1') : literalOfId(idAt(bytes, at));
}

/** The id as people write it. */
export function idTextAt(bytes: Buffer, at: number): string {
  if (isSmallInteger(bytes, at)) return smallIntegerAt(bytes, at);
  const text = bytes[at] & 1 ? bytes.toString('utf8', bodyOf(bytes, at), afterKey(bytes, at)) : undefined;
  return text === undefined || text.includes('\\') ? idText(literalAt(bytes, at)) : text;
}

function isSmallInteger(bytes: Buffer, at: number): boolean {
  return (bytes[at] & 1) === 0 && bytes[at] <= 2 * SAFE_BYTES;
}

function smallIntegerAt(bytes: Buffer, at: number): string {
  let value = 0;
  for (let byte = at + (bytes[at] >> 1); byte > at; byte--) value = value * 256 + bytes[byte];
  return String(value);
}

/** A hash of a stored id, which is never negative. */
export function hashOfId(bytes: Buffer, at: number): number {
  return hashOfBody(bytes, bodyOf(bytes, at), afterKey(bytes, at));
}

/** The same hash, from the id's literal. */
export function hashOfLiteral(literal: Buffer): number {
  if (literal[0] === QUOTE) return hashOfBody(literal, 1, literal.length - 1);
  integer.writeBigInt64LE(BigInt(idText(literal)));
  return hashOfBody(integer, 0, integer.findLastIndex(Boolean) + 1);
}

function hashOfBody(bytes: Buffer, start: number, end: number): number {
  let hash = 0;
  for (let at = start; at < end; at++) hash = Math.imul(hash ^ bytes[at], 0x9e3779b1);
  return hash >>> 12;
}

export function literalOfId(id: string): Buffer {
  let body = 1;
  while (id.charCodeAt(body - 1) & MORE) body++;
  if (id.charCodeAt(0) & 1) return Buffer.from(`"${id.slice(body)}"`, 'latin1');
  integer.fill(0).write(id.slice(body), 'latin1');
  return idLiteral(integer.readBigInt64LE());
}

/** The source, the destination and any rank. */
export function partsOfEdge(bytes: Buffer, key: number): string[] {
  const parts: string[] = [];
  for (let at = bodyOf(bytes, key), end = afterKey(bytes, key); at < end; at = afterKey(bytes, at))
    parts.push(idAt(bytes, at));
  return parts;
}

export function literalOfEdge(bytes: Buffer, key: number): Buffer {
  const [source, destination, rank] = partsOfEdge(bytes, key).map(literalOfId);
  return Buffer.concat([source, Buffer.from('->'), destination, Buffer.from(rank ? `@${rank}` : '')]);
}

/** `visit` gets where each record's flags and its key are. */
function forEachRecord(section: Buffer, visit: (flags: number, key: number) => void): void {
  for (let at = 0; at < section.length; ) {
    const flags = at++;
    if (section[flags] & HAS_PLACE) at = bodyOf(section, at);
    const key = bodyOf(section, at);
    at = afterKey(section, key);
    if (isMerge(opOf(section[flags]))) at = afterKey(section, at);
    visit(flags, key);
  }
}

export interface StoredWrite {
  readonly row: number;
  readonly writeIndex: number;
  readonly op: Op;
  readonly element: number;
  /** Whether it sets the property at this position of its element. */
  sets(position: number): boolean;
}

/** `key` is where the key is in the section. `read` costs more, and holds only during the visit. */
export type WriteVisitor<T> = (section: Buffer, key: number, read: () => T) => void;

export function forEachStoredWrite<T>(
  section: Buffer,
  describe: (write: StoredWrite) => T,
  visit: WriteVisitor<T>,
): void {
  let [traits, row, keyAt] = [0, 0, 0];
  const read = (): T => {
    const op = opOf(traits);
    const mask = isMerge(op) ? bodyOf(section, afterKey(section, keyAt)) : undefined;
    const sets = (bit: number): boolean => mask === undefined || (section[mask + (bit >> 3)] & (1 << (bit & 7))) !== 0;
    return describe({ row, writeIndex: writeIndexOf(traits), op, element: elementOf(traits), sets });
  };
  forEachRecord(section, (flags, key) => {
    const hasPlace = (section[flags] & HAS_PLACE) !== 0;
    const place = hasPlace ? varintAt(section, flags + 1) : traits >>> FLAG_BITS;
    traits = (place << FLAG_BITS) | (section[flags] & ~HAS_PLACE);
    row += varintAt(section, hasPlace ? bodyOf(section, flags + 1) : flags + 1);
    keyAt = key;
    visit(section, key, read);
  });
}
