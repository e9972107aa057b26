import type { SchemaElement, SchemaTree, TimeUnit } from 'hyparquet';
import { MisfitError } from '../format.ts';
import { isoDate, isoTime } from '../iso-times.ts';
import { asKey, numberText, quotedBytes, quotedText } from '../json/byte-text.ts';
import { BadRow, compact, skipSpaces, valueEnd } from '../json/syntax.ts';

// The library rounds decimals and timestamps and mends invalid text. It is therefore given a schema without those
// annotations, and the stored values are spelt here.

/** Spells a value as JSON, in byte text. */
export type JsonSpeller = (value: never) => string;

const DIGITS: Readonly<Record<TimeUnit, number>> = { MILLIS: 3, MICROS: 6, NANOS: 9 };
const SECONDS_A_DAY = 86_400;
const NOT_READ = ['BSON', 'INTERVAL', 'VARIANT', 'GEOMETRY', 'GEOGRAPHY'];

/** For INT96, the one type that the library converts with no annotation. */
export const PARSERS = { timestampFromNanoseconds: (nanoseconds: bigint): bigint => nanoseconds };

export function kindOf({ logical_type, converted_type }: SchemaElement): string {
  return logical_type?.type ?? converted_type?.replace(/_(MILLIS|MICROS)$/, '') ?? '';
}

/** The schema as the library is to see it. Maps and lists stay plain groups, as it would turn keys into text. */
export function unannotated(element: SchemaElement): SchemaElement {
  const isKept = ['FLOAT16', 'UUID'].includes(kindOf(element)) || isUnsigned(element);
  return isKept ? element : { ...element, converted_type: undefined, logical_type: undefined };
}

function isUnsigned({ logical_type, converted_type }: SchemaElement): boolean {
  return logical_type?.type === 'INTEGER' ? !logical_type.isSigned : Boolean(converted_type?.startsWith('UINT'));
}

export function spellerOf(node: SchemaTree): JsonSpeller {
  const one = singleSpeller(node);
  if (node.element.repetition_type === 'REPEATED') return (items: never[] | null) => `[${(items ?? []).map(one)}]`;
  return (value) => (value === null || value === undefined ? 'null' : one(value));
}

function singleSpeller(node: SchemaTree): JsonSpeller {
  const kind = kindOf(node.element);
  if (NOT_READ.includes(kind)) {
    throw new MisfitError(`the column ${node.path.join('.')} is of type ${kind}, which is not read; list other props`);
  }
  if (node.children.length === 0) return leafSpeller(node.element);
  const [repeated] = node.children;
  const { name, repetition_type: repetition } = repeated.element;
  const isWrapper = node.children.length === 1 && repetition === 'REPEATED';
  const joined = (item: JsonSpeller, group: Record<string, never[]>): string => (group[name] ?? []).map(item).join(',');
  if (isWrapper && kind.startsWith('MAP') && repeated.children.length === 2) {
    const [key, value] = repeated.children.map(fieldSpeller);
    return (group) => `{${joined((entry) => `${asKey(key(entry))}:${value(entry)}`, group)}}`;
  }
  if (isWrapper && kind === 'LIST') {
    // Old writers left out the middle level, and said so by these names.
    const isItem = repeated.children.length !== 1 || name === 'array' || name === `${node.element.name}_tuple`;
    const item = isItem ? singleSpeller(repeated) : fieldSpeller(repeated.children[0]);
    return (group) => `[${joined(item, group)}]`;
  }
  const fields = node.children.map((child) => [quotedText(child.element.name), fieldSpeller(child)] as const);
  return (group) => `{${fields.map(([key, field]) => `${key}:${field(group)}`)}}`;
}

function fieldSpeller(child: SchemaTree): JsonSpeller {
  const spell = spellerOf(child);
  return (group: Record<string, never>) => spell(group[child.element.name]);
}

function leafSpeller(element: SchemaElement): JsonSpeller {
  const { type, logical_type: logical, converted_type: converted } = element;
  const clock = logical?.type === 'TIME' || logical?.type === 'TIMESTAMP' ? logical : undefined;
  const digits = DIGITS[clock?.unit ?? (converted?.endsWith('MILLIS') ? 'MILLIS' : 'MICROS')];
  const zone = clock?.isAdjustedToUTC === false ? '' : 'Z';
  switch (kindOf(element)) {
    case 'DECIMAL':
      return (value) => decimalText(value, logical?.type === 'DECIMAL' ? logical.scale : (element.scale ?? 0));
    case 'DATE':
      return (days: number) => `"${isoDate(days) ?? isoText(days * SECONDS_A_DAY)}"`;
    case 'TIME':
      return (count: number | bigint) => `"${momentText(BigInt(count), digits).replace('1970-01-01T', '')}${zone}"`;
    case 'TIMESTAMP':
      return (count: bigint) => `"${momentText(count, digits)}${zone}"`;
    case 'UUID':
      return quotedText;
    case 'FLOAT16':
      return numberText;
    case 'JSON':
      return embeddedJson;
  }
  if (type === 'INT96') return (nanoseconds: bigint) => `"${momentText(nanoseconds, DIGITS.NANOS)}Z"`;
  if (type === 'FLOAT' || type === 'DOUBLE') return numberText;
  return type?.endsWith('BYTE_ARRAY') ? quotedBytes : String;
}

function decimalText(stored: number | bigint | Uint8Array, scale: number): string {
  const unscaled =
    stored instanceof Uint8Array
      ? BigInt.asIntN(stored.length * 8, BigInt(`0x0${Buffer.from(stored).toString('hex')}`))
      : BigInt(stored);
  if (scale <= 0) return String(unscaled * 10n ** BigInt(-scale));
  const digits = String(unscaled < 0n ? -unscaled : unscaled).padStart(scale + 1, '0');
  return `${unscaled < 0n ? '-' : ''}${digits.slice(0, -scale)}.${digits.slice(-scale)}`;
}

function momentText(count: bigint, digits: number): string {
  const perSecond = 10n ** BigInt(digits);
  const fraction = ((count % perSecond) + perSecond) % perSecond;
  const whole = isoText(Number((count - fraction) / perSecond));
  return fraction === 0n ? whole : `${whole}.${String(fraction).padStart(digits, '0').replace(/0+$/, '')}`;
}

function isoText(seconds: number): string {
  const day = Math.floor(seconds / SECONDS_A_DAY);
  const date = isoDate(day);
  return date === undefined ? `${seconds} seconds from 1970` : `${date}T${isoTime(seconds - day * SECONDS_A_DAY)}`;
}

/** The document itself, so that a path can lead into it. What does not parse stays a string. */
function embeddedJson(stored: Uint8Array): string {
  const bytes = Buffer.from(stored);
  try {
    const end = valueEnd(bytes, skipSpaces(bytes, 0), 1);
    if (skipSpaces(bytes, end) === bytes.length) return compact(bytes, 0, end).toString('latin1');
  } catch (error) {
    if (!(error instanceof BadRow)) throw error;
  }
  return quotedBytes(stored);
}

/** The property type that holds a column's values exactly. */
export function propertyTypeOf({ element, children }: SchemaTree): string {
  const { type, logical_type: logical, converted_type: converted } = element;
  const kind = kindOf(element);
  if (children.length > 0 || element.repetition_type === 'REPEATED' || kind === 'DECIMAL') return 'string';
  if (kind === 'TIMESTAMP' || type === 'INT96') return 'datetime';
  if (kind === 'DATE' || kind === 'TIME') return kind.toLowerCase();
  // NebulaGraph's float holds no infinity.
  if (kind === 'FLOAT16' || type === 'FLOAT' || type === 'DOUBLE') return 'double';
  if (type !== 'INT32' && type !== 'INT64') return type === 'BOOLEAN' ? 'bool' : 'string';
  const stored = logical?.type === 'INTEGER' ? logical.bitWidth : Number(/\d+$/.exec(converted ?? type)?.[0]);
  const bits = isUnsigned(element) ? 2 * stored : stored;
  return bits > 64 ? 'string' : `int${bits}`;
}
