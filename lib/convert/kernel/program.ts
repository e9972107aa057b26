import { QUOTE } from '../../base/bytes.ts';
import { type IdMapping, type MappedValue, type PropertyMapping, plainColumn } from '../../config/model.ts';
import type { Dialect } from '../../formats/csv/scanner.ts';
import type { Binding } from '../../mapping/bind/binding.ts';
import { idsOf, idText } from '../../mapping/ids.ts';
import { OP_OF_ACTION, Op } from '../../mapping/op.ts';
import { doubtsBackslashes } from '../../mapping/reading/backslashes.ts';
import type { NumberShapes } from '../../mapping/reading/number-signs.ts';
import { doubtsQuotes } from '../../mapping/reading/quotes.ts';
import { headerCells } from '../../mapping/row-shape.ts';
import { plainForm } from '../../mapping/values/floats.ts';
import { findZone } from '../../mapping/values/time/zones.ts';
import type { IdType, PropertySchema, SpaceSchema } from '../../nebula/schema.ts';
import type { CompiledMapping } from '../compile.ts';
import { MAX_ROW_NGQL_BYTES } from '../row-checker.ts';
import * as P from './program-layout.ts';

// The kernel converts only what is spelt in the commonest way, and declines the rest. The row checker alone says what
// is a fault, and both give the same nGQL.

type Field = readonly [kind: number, column: number, limit: number, detail: number, ifEmpty: number, nullPrint: number];

const NONE = -1;
const MASK_BITS = 32;
const ANY_LENGTH = 2 ** 31 - 1;
/** More than any literal adds to its cell, and any mapping to its literals. */
const GROWTH_BYTES = 48;
/** As a control character does. */
const BYTES_PER_ESCAPE = 6;

/** The head of a program, which is enough to skip records. Undefined for a dialect that the kernel cannot scan. */
export function dialectProgram(dialect: Dialect): number[] | undefined {
  const delimiter = Buffer.from(dialect.delimiter);
  if (delimiter.length !== 1 || delimiter[0] === 0 || dialect.trim || dialect.isSpaced) return undefined;
  const head: number[] = Array(P.PROGRAM_WORDS).fill(0);
  head[P.PROGRAM_DELIMITER] = delimiter[0];
  head[P.PROGRAM_QUOTE] = dialect.quotes && !dialect.escaped ? QUOTE : NONE;
  head[P.PROGRAM_COMMENT] = dialect.comment ? Buffer.from(dialect.comment)[0] : NONE;
  head[P.PROGRAM_HAS_BACKSLASH_ESCAPES] = Number(
    dialect.escaped || dialect.backslashEscapes || dialect.backslashQuotes === true || doubtsBackslashes(dialect),
  );
  head[P.PROGRAM_MAX_ROW_BYTES] = dialect.maxRecordBytes;
  return head;
}

/** Undefined unless every mapping inserts cells as they stand. `marksOf` describes a mapping's writes. */
export function bindingProgram(
  binding: Binding,
  mappings: readonly CompiledMapping[],
  schema: SpaceSchema,
  marksOf: (mapping: CompiledMapping) => [traits: number, statementKind: number],
): number[] | undefined {
  const { header, width, maxWidth = P.MAX_CELLS, unnamed = [] } = binding;
  const [headerColumn = 0, headerName] = headerCells(binding)[0] ?? [];
  if (headerName?.includes('"') || unnamed.some((column) => column >= MASK_BITS)) return undefined;
  // Rows of another width are evidence of what is usual.
  const leastWidth = width ?? (binding.hasUsualWidth ? binding.maxWidth : undefined) ?? 0;
  const program = dialectProgram(binding.dialect);
  const described = mappings.flatMap((mapping) => fieldsOf(mapping, schema) ?? []);
  if (!program || described.length < Math.max(1, mappings.length) || (width ?? 0) > (header?.length ?? 0))
    return undefined;
  const columns = described.flatMap(({ key, values }) => [...key, ...values].map((field) => field[P.FIELD_COLUMN]));
  const uses = new Map<number, number>();
  for (const column of columns) uses.set(column, (uses.get(column) ?? 0) + 1);
  const perRow = GROWTH_BYTES * (columns.length + mappings.length);
  const perByte = BYTES_PER_ESCAPE * Math.max(...uses.values());
  program[P.PROGRAM_MIN_CELLS] = Math.max(leastWidth, headerColumn + 1, Math.max(...uses.keys()) + 1);
  program[P.PROGRAM_MAX_CELLS] = width ?? maxWidth;
  program[P.PROGRAM_MAX_ROW_BYTES] = Math.min(
    binding.dialect.maxRecordBytes,
    Math.floor((MAX_ROW_NGQL_BYTES - perRow) / perByte),
  );
  program[P.PROGRAM_HEADER_PRINT] = headerName === undefined ? NONE : fingerprint(headerName) | P.PRINT_CASE;
  program[P.PROGRAM_HEADER_COLUMN] = headerColumn;
  program[P.PROGRAM_UNNAMED] = unnamed.reduce((mask, column) => mask | (1 << column), 0);
  program[P.PROGRAM_MAX_LINES] = doubtsQuotes(binding.dialect) ? 1 : ANY_LENGTH;
  program[P.PROGRAM_MAPPINGS] = mappings.length;
  program[P.PROGRAM_TEXT_PER_ROW] = perRow;
  program[P.PROGRAM_TEXT_PER_BYTE] = perByte;
  return program.concat(
    described.flatMap(({ key, values }, writeIndex) => [
      ...marksOf(mappings[writeIndex]),
      key.length,
      values.length,
      ...[...key, ...values].flatMap((field) => [...field, 0]),
    ]),
  );
}

/** Reads the shapes that the kernel has noted in a program's properties, and clears them for the next file. */
export function takeShapes(program: Int32Array): NumberShapes[] {
  const found: NumberShapes[] = [];
  let at = P.PROGRAM_WORDS;
  for (let mapping = 0; mapping < program[P.PROGRAM_MAPPINGS]; mapping++) {
    const values = program[at + P.MAPPING_VALUE_FIELDS];
    at += P.MAPPING_WORDS + program[at + P.MAPPING_KEY_FIELDS] * P.FIELD_WORDS;
    for (let value = 0; value < values; value++, at += P.FIELD_WORDS) {
      const bits = program[at + P.FIELD_SHAPES];
      if (bits === 0) continue;
      program[at + P.FIELD_SHAPES] = 0;
      found.push({
        column: program[at + P.FIELD_COLUMN],
        mark: program[at + P.FIELD_DETAIL] === ','.charCodeAt(0) ? ',' : '.',
        whole: (bits & P.SHAPE_WHOLE) !== 0,
        fraction: (bits & P.SHAPE_FRACTION) !== 0,
        either: (bits & P.SHAPE_EITHER) !== 0,
        round: (bits & P.SHAPE_ROUND) !== 0,
      });
    }
  }
  return found;
}

function fieldsOf(mapping: CompiledMapping, schema: SpaceSchema): { key: Field[]; values: Field[] } | undefined {
  const { definition, element, allProperties, checkNames, expand } = mapping;
  const { action, filter, label, props } = definition;
  const mayExpire = props.some(({ name }) => name === element.ttl?.property);
  const isPlain = OP_OF_ACTION[action] === Op.insert && filter === undefined && !(label ?? checkNames ?? expand);
  if (!isPlain || mayExpire || allProperties.lacking || definition.parallelEdges === 'keep') return undefined;
  const rank = definition.kind === 'edge' && definition.rank ? [integerKey(definition.rank)] : [];
  const key = [...idsOf(definition).map((id) => idField(id, schema.idType)), ...rank];
  const values = props.map((prop, at) =>
    propertyField(prop, allProperties.properties[at].schema, schema.utcOffsetSeconds),
  );
  const isField = (field: Field | undefined): field is Field => field !== undefined;
  return key.every(isField) && values.every(isField) ? { key, values } : undefined;
}

function integerKey(value: MappedValue<number>, nullPrint: number = NONE): Field | undefined {
  const column = plainColumn(value);
  return column === undefined ? undefined : [P.KIND_INTEGER, column, safeDigits(64), 64, P.EMPTY_DECLINED, nullPrint];
}

function idField(id: IdMapping<number>, idType: IdType): Field | undefined {
  const { text, isHashed } = idText(id);
  const column = plainColumn(text);
  if (column === undefined) return undefined;
  const marker = id.spellings?.[column]?.nullValue;
  const nullPrint = marker ? fingerprint(marker) : NONE;
  if (idType.kind === 'string')
    return isHashed ? undefined : [P.KIND_STRING_ID, column, idType.maxBytes, 0, P.EMPTY_DECLINED, nullPrint];
  return isHashed ? [P.KIND_HASHED_ID, column, 0, 0, P.EMPTY_DECLINED, nullPrint] : integerKey(text, nullPrint);
}

function propertyField(
  prop: PropertyMapping<number>,
  { type, nullable }: PropertySchema,
  utcOffsetSeconds: number,
): Field | undefined {
  const { value, nulls, omitEmpty, format } = prop;
  const column = plainColumn(value);
  const reading = format.pattern !== undefined ? undefined : readingOf(type, prop, utcOffsetSeconds);
  if (column === undefined || reading === undefined) return undefined;
  const [kind, limit = 0, detail = 0] = reading;
  const hasStandIn = nulls?.marker === '' && (nulls.defaultValue !== undefined || nulls.alternatives.length > 0);
  const isText = kind === P.KIND_STRING && nulls?.marker !== '';
  const ifEmpty =
    omitEmpty || hasStandIn
      ? P.EMPTY_DECLINED
      : isText
        ? P.EMPTY_IS_TEXT
        : nullable
          ? P.EMPTY_IS_NULL
          : P.EMPTY_DECLINED;
  return [kind, column, limit, detail, ifEmpty, nulls?.marker ? fingerprint(nulls.marker) : NONE];
}

function readingOf(type: string, { format }: PropertyMapping<number>, utcOffsetSeconds: number): number[] | undefined {
  const size = Number(/\d+/.exec(type)?.[0] ?? ANY_LENGTH);
  if (type.includes('string')) return [P.KIND_STRING, size];
  if (type.startsWith('int')) return [P.KIND_INTEGER, safeDigits(size), size];
  if (type === 'float' || type === 'double') {
    const { maxDigits, mark } = plainForm(type, { ...format, commaDelimited: true });
    return [P.KIND_FLOAT, maxDigits, mark];
  }
  if (type === 'bool') return [P.KIND_BOOL];
  if (type === 'date') return [P.KIND_DATE];
  const offset =
    format.timeZone === undefined ? utcOffsetSeconds : (findZone(format.timeZone.trim())?.steadyOffset ?? P.NO_OFFSET);
  if (type === 'datetime') return [P.KIND_DATETIME, offset];
  return type === 'timestamp' && (format.unit ?? 's') === 's' ? [P.KIND_TIMESTAMP, offset] : undefined;
}

/** Every integer with this many digits fits. */
function safeDigits(bits: number): number {
  return String(2n ** BigInt(bits - 1)).length - 1;
}

/** As the kernel computes it. */
function fingerprint(text: string): number {
  const bytes = Buffer.from(text);
  return bytes.length === 0 ? 0 : (bytes.readUIntLE(0, Math.min(bytes.length, 3)) << 7) | (bytes.length & 127);
}
