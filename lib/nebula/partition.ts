import { hashInto } from './hash.ts';

const QUOTE = 0x22;
const MINUS = 0x2d;
const ZERO = 0x30;
const SMALL_DIGITS = 9;

const halves = new Int32Array(2);

/**
 * The storage partition of the id with this literal, counted from 0. It only decides which rows travel together, so
 * the rare literal that is not its id's own bytes may get any answer.
 */
export function storagePartition(bytes: Buffer, start: number, end: number, partitions: number): number {
  if (bytes[start] === QUOTE) return ofString(bytes, start + 1, end - 1, partitions);
  if (end - start > SMALL_DIGITS || bytes[start] === MINUS) return ofLongInteger(bytes, start, end, partitions);
  let value = 0;
  for (let at = start; at < end; at++) value = (Math.imul(value, 10) + bytes[at] - ZERO) | 0;
  return (value % partitions) | 0;
}

function ofString(bytes: Buffer, start: number, end: number, partitions: number): number {
  // The server takes eight bytes for an integer.
  if (end - start === 8) return modulo(bytes.readUInt32LE(start + 4), bytes.readUInt32LE(start), partitions);
  hashInto(bytes, start, end, halves);
  return modulo(halves[0] >>> 0, halves[1] >>> 0, partitions);
}

/** The server reads the id as unsigned. */
function ofLongInteger(bytes: Buffer, start: number, end: number, partitions: number): number {
  const isNegative = bytes[start] === MINUS;
  let rest = 0;
  for (let at = isNegative ? start + 1 : start; at < end; at++) {
    rest = rest * 10 + ((bytes[at] - ZERO) & 15);
    if (rest >= 1e14) rest %= partitions;
  }
  rest %= partitions;
  return (isNegative ? (modulo(2 ** 32, 0, partitions) + partitions - rest) % partitions : rest) | 0;
}

function modulo(high: number, low: number, divisor: number): number {
  return (((high % divisor) * (2 ** 32 % divisor) + low) % divisor) | 0;
}
