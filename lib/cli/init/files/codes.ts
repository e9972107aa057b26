// A cell is remembered as one number, so that a sample's size does not depend on its text. An integer is itself, other
// text is a hash and a half, and a missing value is NaN.

export type Codes = Float64Array;

const INTEGER = /^\s*(0|-?[1-9]\d{0,14})(\.0+)?\s*$/;
const LONGEST_INTEGER = 24;

const distinctByColumn = new WeakMap<Codes, Codes>();

export function codeOf(bytes: Buffer, start: number = 0, end: number = bytes.length): number {
  const mayBeInteger = end - start <= LONGEST_INTEGER && bytes[start] <= 0x39;
  const digits = mayBeInteger ? INTEGER.exec(bytes.toString('latin1', start, end))?.[1] : undefined;
  return digits === undefined ? hashOf(bytes, start, end) : Number(digits);
}

/** Fifty bits, by two multiplicative hashes. */
export function hashOf(bytes: Uint8Array, start: number, end: number): number {
  let [low, high] = [0x811c9dc5, 0x9e3779b9];
  for (let at = start; at < end; at++) {
    low = Math.imul(low ^ bytes[at], 0x01000193);
    high = Math.imul((high ^ (high >>> 15)) + bytes[at], 0x85ebca6b);
  }
  return (high >>> 14) * 2 ** 32 + (low >>> 0) + 0.5;
}

/** One code for each row's cells together. It is missing if any of them is. */
export function tuplesOf(columns: readonly Codes[]): Codes {
  if (columns.length === 1) return columns[0];
  const tuple = new Float64Array(columns.length);
  const bytes = new Uint8Array(tuple.buffer);
  return columns[0].map((_, row) => {
    for (let at = 0; at < columns.length; at++) tuple[at] = columns[at][row];
    return tuple.some(Number.isNaN) ? Number.NaN : hashOf(bytes, 0, bytes.length);
  });
}

export function countMissing(codes: Codes): number {
  return codes.reduce((count, code) => count + Number(Number.isNaN(code)), 0);
}

/** In rising order. */
export function distinctIn(codes: Codes): Codes {
  const known = distinctByColumn.get(codes);
  if (known) return known;
  const sorted = codes.toSorted();
  let count = 0;
  for (const code of sorted)
    if (!Number.isNaN(code) && (count === 0 || code !== sorted[count - 1])) sorted[count++] = code;
  const distinct = sorted.slice(0, count);
  distinctByColumn.set(codes, distinct);
  return distinct;
}

/** The different values of `codes` that `among` has too, in rising order. */
export function foundIn(codes: Codes, among: Codes): Codes {
  const others = distinctIn(among);
  const found: number[] = [];
  let at = 0;
  for (const code of distinctIn(codes)) {
    while (at < others.length && others[at] < code) at++;
    if (others[at] === code) found.push(code);
  }
  return Float64Array.from(found);
}

export function includes(codes: Codes, code: number): boolean {
  const values = distinctIn(codes);
  let [low, high] = [0, values.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (values[middle] < code) low = middle + 1;
    else high = middle;
  }
  return values[low] === code;
}

export function hasRepeats(codes: Codes): boolean {
  return distinctIn(codes).length < codes.length - countMissing(codes);
}

/** Every row has a value of its own. */
export function isUnique(codes: Codes): boolean {
  return distinctIn(codes).length === codes.length;
}

export function areIntegers(codes: Codes): boolean {
  return distinctIn(codes).every(Number.isInteger);
}
