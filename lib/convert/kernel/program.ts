import { BACKSLASH, QUOTE } from '../../base/bytes.ts';
import type { Dialect, Scanner } from '../../formats/csv/scanner.ts';
import { type Binding, type BoundMapping, distinctFits } from '../../mapping/bind/binding.ts';
import { columnsOf, propertyColumns } from '../../mapping/columns.ts';
import { idsOf } from '../../mapping/ids.ts';
import { isDelete, isMerge, OP_OF_ACTION, type Op } from '../../mapping/op.ts';
import { doubtsQuotes } from '../../mapping/reading/quotes.ts';
import { headerCells } from '../../mapping/row-shape.ts';
import type { SpaceSchema } from '../../nebula/schema.ts';
import type { CompiledMapping } from '../compile.ts';
import { Dispatch } from '../dispatch.ts';
import { traitsOf } from '../keys/write-record.ts';
import { MAX_ROW_NGQL_BYTES, type RowChecker } from '../row-checker.ts';
import { GAP } from '../statement.ts';
import { MAX_ANSWERED_BYTES } from './answers.ts';
import { ProgramFields } from './program-fields.ts';
import { addFilter } from './program-filter.ts';
import { fingerprint, NONE, type Pointer, ProgramImage, type Word } from './program-image.ts';
import * as P from './program-layout.ts';
import type { Reply } from './reply.ts';

// The kernel converts what is spelt in a common way, and asks TypeScript about any other cell. It declines a row that
// may be bad, so the row checker alone says what is a fault, and both give the same nGQL.

/** How the kernel converts the rows of one binding. */
export interface Program {
  readonly image: ProgramImage;
  readonly head: Pointer;
  /** What `PROGRAM_BACKSLASHES` holds, unless a check doubts them. */
  readonly backslashes: number;
  /** What `PROGRAM_WATCHED` is to hold in a check. Absent if every row uses every field. */
  readonly watched?: Pointer;
}

const MAX_WORD = 2 ** 31 - 1;
/** As much as a remembered answer, and more than any literal adds to its text. */
const GROWTH_BYTES = 512;
/** As a control character does. */
const BYTES_PER_ESCAPE = 6;
/** After the row's last write there must be room to convert one more field. */
const MAX_CONVERTED_BYTES = (MAX_ROW_NGQL_BYTES - MAX_ANSWERED_BYTES) / 2;

const programs = new WeakMap<RowChecker, Program | undefined>();

/** The start of a program's head, which is enough to skip records. Undefined for a dialect that the kernel cannot scan. */
export function dialectProgram(dialect: Dialect): number[] | undefined {
  const { quotes, escaped, comment, trim, isSpaced, backslashEscapes, backslashQuotes } = dialect;
  const [delimiter, more] = Buffer.from(dialect.delimiter);
  if (more !== undefined || [0, QUOTE, BACKSLASH].includes(delimiter) || (isSpaced && dialect.delimiter === ' '))
    return undefined;
  const head: number[] = [];
  head[P.PROGRAM_DELIMITER] = delimiter;
  head[P.PROGRAM_QUOTE] = quotes && !escaped ? QUOTE : NONE;
  head[P.PROGRAM_COMMENT] = comment ? Buffer.from(comment)[0] : NONE;
  head[P.PROGRAM_BACKSLASHES] =
    escaped || backslashEscapes ? P.BACKSLASHES_ESCAPE : backslashQuotes ? P.BACKSLASHES_DECLINED : P.BACKSLASHES_TEXT;
  const trimmed = dialect.mergeDelimiters ? P.SPACES_MERGED : P.SPACES_TRIMMED;
  head[P.PROGRAM_SPACES] = trim ? trimmed : isSpaced ? P.SPACES_AFTER_DELIMITER : P.SPACES_KEPT;
  head[P.PROGRAM_MAX_ROW_BYTES] = dialect.maxRecordBytes;
  return head;
}

/** Undefined where no row is for the kernel: a mapping makes rows of a row, or its cells name its properties. */
export function programOf(checker: RowChecker, schema: SpaceSchema): Program | undefined {
  if (!programs.has(checker)) programs.set(checker, compileProgram(checker, schema));
  return programs.get(checker);
}

function compileProgram({ binding, writes }: RowChecker, schema: SpaceSchema): Program | undefined {
  const mappings = writes.map(({ mapping }) => mapping);
  const dialect = dialectProgram(binding.dialect);
  const isBeyond = ({ expand, definition, element }: CompiledMapping): boolean =>
    expand !== undefined || definition.namedProps !== undefined || element.props.length + 3 > P.MAX_CELLS;
  if (!dialect || mappings.length === 0 || mappings.some(isBeyond)) return undefined;
  const image = new ProgramImage();
  const shape = shapeWords(image, binding, mappings, schema);
  if (!shape) return undefined;
  const fields = new ProgramFields(image, schema, binding.dialect);
  const records = mappings.map((mapping) => addMapping(image, mapping, fields));
  const choice = addChoice(image, new Dispatch(binding), records);
  const mayLeaveOut = ({ definition, givenTests }: CompiledMapping): boolean =>
    selectingColumns(definition) !== undefined ||
    (definition.label ?? definition.nameFrom) !== undefined ||
    isDelete(OP_OF_ACTION[definition.action]) ||
    givenTests.some(Boolean);
  const watched = mappings.some(mayLeaveOut) ? image.list(fields.watched) : undefined;
  const words = { ...dialect, ...shape, [P.PROGRAM_MAPPINGS]: image.list(records), [P.PROGRAM_CHOICE]: choice };
  return {
    image,
    head: image.record(words as Record<number, Word>, P.PROGRAM_WORDS),
    backslashes: dialect[P.PROGRAM_BACKSLASHES],
    watched,
  };
}

/** The words that tell a row of the table from any other record. */
function shapeWords(
  image: ProgramImage,
  binding: Binding,
  mappings: readonly CompiledMapping[],
  schema: SpaceSchema,
): Record<number, Word> | undefined {
  const { dialect, header, width, maxWidth = P.MAX_CELLS, hasUsualWidth, unnamed = [] } = binding;
  const names = headerCells(binding);
  const [headerColumn = 0, headerName] = names.find(([, name]) => name !== '' && !name.includes('"')) ?? [];
  if (names.length > 0 && headerName === undefined) return undefined;
  const mustBeEmpty = header && width !== undefined && width > header.length ? [...unnamed, width - 1] : unnamed;
  const distinct = new Set(distinctFits(binding.mappings, schema));
  const fits = mappings.filter(({ definition }) => distinct.has(definition));
  const read = fits.map(({ selectorWidth, keyWidth, valueWidth }) => Math.max(selectorWidth, keyWidth, valueWidth));
  const unused = fits.flatMap(({ definition }) => definition.props.flatMap(propertyColumns));
  const lastColumn = [headerColumn, ...mustBeEmpty, ...unused].reduce((a, b) => Math.max(a, b));
  return {
    // Rows of another width are evidence of what is usual.
    [P.PROGRAM_MIN_CELLS]: Math.max(width ?? (hasUsualWidth ? (binding.maxWidth ?? 0) : 0), lastColumn + 1, ...read),
    [P.PROGRAM_MAX_CELLS]: Math.min(width ?? maxWidth, header ? P.MAX_CELLS : maxWidth, P.MAX_CELLS),
    [P.PROGRAM_MAX_ROW_BYTES]: Math.min(dialect.maxRecordBytes, ...fits.map(maxRowBytes)),
    [P.PROGRAM_MAX_LINES]: doubtsQuotes(dialect) ? 1 : MAX_WORD,
    [P.PROGRAM_HEADER_PRINT]: headerName === undefined ? NONE : fingerprint(headerName) | P.PRINT_CASE,
    [P.PROGRAM_HEADER_COLUMN]: headerColumn,
    [P.PROGRAM_UNNAMED]: image.list(mustBeEmpty),
  };
}

/** A row of this size is sure to give a write that fits. */
function maxRowBytes({ definition }: CompiledMapping): number {
  const rank = definition.kind === 'edge' && definition.rank ? [definition.rank] : [];
  const values = [...idsOf(definition), ...rank, ...definition.props.map(({ value }) => value)];
  const uses = new Map<number, number>();
  let [perRow, wholeRows] = [GROWTH_BYTES, 0];
  for (const { parts, transforms } of values) {
    perRow += GROWTH_BYTES + BYTES_PER_ESCAPE * JSON.stringify([parts, transforms]).length;
    wholeRows += parts.filter((part) => 'variable' in part).length;
    for (const column of columnsOf({ parts })) uses.set(column, (uses.get(column) ?? 0) + 1);
  }
  return Math.floor((MAX_CONVERTED_BYTES - perRow) / (BYTES_PER_ESCAPE * (wholeRows + Math.max(1, ...uses.values()))));
}

function addChoice(image: ProgramImage, dispatch: Dispatch, records: readonly Pointer[]): Pointer | undefined {
  if (dispatch.columns.length === 0) return undefined;
  return image.question({
    columns: dispatch.columns,
    answer(row, reply): boolean {
      const candidates = dispatch.candidates(row);
      reply.word(candidates?.length ?? 0);
      for (const writeIndex of candidates ?? []) reply.word(reply.program + records[writeIndex].at * 4);
      return candidates !== undefined;
    },
  });
}

/** What `applies` reads. Undefined if a row that names the mapping needs no other test. */
function selectingColumns(definition: BoundMapping): number[] | undefined {
  const { filter, filterColumns, nameFrom } = definition;
  const optional = idsOf(definition).filter(({ isOptional }) => isOptional);
  if (filter === undefined && optional.length === 0) return undefined;
  return [...filterColumns, ...optional.flatMap(columnsOf), ...(nameFrom ? [nameFrom.column] : [])];
}

function addMapping(image: ProgramImage, mapping: CompiledMapping, fields: ProgramFields): Pointer {
  const { definition, element, givenTests, checkNames } = mapping;
  const { label, nameFrom, strays = [], unfit } = definition;
  const [key, values] = [fields.keyOf(mapping), fields.valuesOf(mapping)];
  const filter = addFilter(image, definition);
  const strayColumns = strays.flatMap(({ value }) => columnsOf(value));
  const hasStrays = nameFrom !== undefined && strayColumns.length > 0;
  const isUnfit = unfit !== undefined || strays.some(({ value }) => columnsOf(value).length === 0);
  const ttlValue = element.ttl?.seconds
    ? definition.props.findIndex(({ name }) => name === element.ttl?.property)
    : NONE;
  const record = image.record({
    [P.MAPPING_FILTER]: filter,
    [P.MAPPING_FILTER_QUESTION]:
      filter &&
      image.question({
        columns: selectingColumns(definition),
        answer(row, { out }): boolean {
          const applies = mapping.applies(row);
          out.byte(Number(applies === true));
          return typeof applies === 'boolean';
        },
      }),
    [P.MAPPING_STRAYS]: hasStrays && image.list(strayColumns),
    [P.MAPPING_STRAYS_QUESTION]:
      hasStrays &&
      image.question({ columns: [nameFrom.column, ...strayColumns], answer: (row) => checkNames?.(row) === undefined }),
    [P.MAPPING_LABEL]: label?.column ?? NONE,
    [P.MAPPING_VARIES]: label !== undefined || givenTests.some(Boolean),
    [P.MAPPING_FORM]: image.record({}, P.FORM_WORDS + mapping.allProperties.mask.length),
    [P.MAPPING_FORM_QUESTION]: image.question({ answer: (row, reply) => !isUnfit && writeForm(mapping, row, reply) }),
    [P.MAPPING_TTL_FIELD]: ttlValue === NONE ? NONE : key.length + ttlValue,
    [P.MAPPING_TTL_SECONDS]: Math.min(element.ttl?.seconds ?? 0, MAX_WORD),
    [P.MAPPING_KEY_FIELDS]: key.length,
  });
  image.list([...key, ...values]);
  return record;
}

function writeForm(mapping: CompiledMapping, row: Scanner, reply: Reply): boolean {
  const op = mapping.opOf(row);
  if (op === undefined) return false;
  const properties = isDelete(op) ? undefined : mapping.propertiesOf(row);
  if (properties?.lacking !== undefined && !isMerge(op)) return false;
  const mask = properties && isMerge(op) ? properties.mask : [];
  reply.word(isDelete(op) ? P.STYLE_KEY_ONLY : isMerge(op) ? P.STYLE_MERGE : P.STYLE_WHOLE);
  reply.word(traitsOf(mapping, mapping.writeIndex, op, properties));
  reply.word(reply.statementKindOf(mapping, op, properties));
  for (const joint of jointsOf(mapping, op))
    reply.word(
      joint.length === 0 ? 0 : Buffer.from(joint).readUIntLE(0, joint.length) | (joint.length << P.JOINT_COUNT_SHIFT),
    );
  reply.word(mask.length * 4);
  for (const word of mask) reply.word(word);
  return true;
}

/** What `writeKey` and `writeValues` put after each of the first three fields, and after any later one. */
function jointsOf({ keyFields }: CompiledMapping, op: Op): string[] {
  const separator = isMerge(op) ? String.fromCharCode(GAP) : ',';
  const inKey = ['->', ''].slice(0, keyFields.length - 1);
  return [...inKey, isMerge(op) || isDelete(op) ? separator : ':(', separator, separator, separator].slice(0, 4);
}
