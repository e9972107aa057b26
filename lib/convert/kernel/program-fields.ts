import { type IdMapping, type MappedValue, plainColumn, type Transform, type ValuePart } from '../../config/model.ts';
import { isTextType } from '../../config/property-type.ts';
import type { Dialect } from '../../formats/csv/scanner.ts';
import { columnsOf } from '../../mapping/columns.ts';
import { idsOf, idText } from '../../mapping/ids.ts';
import { spellingColumn } from '../../mapping/reading/column-uses.ts';
import { plainForm } from '../../mapping/values/floats.ts';
import { isTakenAsIs } from '../../mapping/values/id-cells.ts';
import type { SpaceSchema } from '../../nebula/schema.ts';
import type { RowTest } from '../cell-names.ts';
import type { FieldWriter } from '../cell-rules.ts';
import type { CompiledMapping } from '../compile.ts';
import type { CompiledProperty } from '../fields.ts';
import { fingerprint, NONE, type Pointer, type ProgramImage, type Word } from './program-image.ts';
import * as P from './program-layout.ts';
import { addTime } from './program-times.ts';

/** How the kernel makes a literal of a text. */
type Reading = readonly [kind: number, limit?: number, detail?: Word];

/** How the kernel treats one cell of a value: its `PART_` flags, and the text that means NULL. */
type CellRule = (column: number) => readonly [flags: number, marker?: string];

interface FieldPlan {
  readonly value: MappedValue<number>;
  readonly write: FieldWriter;
  /** Absent where only TypeScript can convert it. */
  readonly reading?: Reading;
  readonly cellRule: CellRule;
  /** Its cells are evidence of how the file is to be read. */
  readonly isWatched?: boolean;
  readonly alternatives?: readonly number[];
  readonly ifEmpty?: number;
  readonly omitted?: number;
  readonly givenQuestion?: Pointer;
}

const ANY_LENGTH = 2 ** 31 - 1;
const TRANSFORM_STEPS: Readonly<Partial<Record<Transform['name'], number>>> = {
  trim: P.STEP_TRIM,
  lower: P.STEP_LOWER,
  upper: P.STEP_UPPER,
  hash: P.STEP_HASH,
  addPrefix: P.STEP_ADD_PREFIX,
  idPrefix: P.STEP_ADD_PREFIX,
  removePrefix: P.STEP_REMOVE_PREFIX,
};
/** The kernel asks about any empty value, and these change no other. */
const ON_EMPTY: readonly Transform['name'][] = ['default', 'emptyAsNull'];
/** The rank that tells parallel edges apart may depend on all of a row. */
const WHOLE_ROW: MappedValue<number> = { parts: [{ variable: 'row' }], transforms: [] };

/** Adds the fields of a binding's mappings to its program. Mappings that read a value alike share one field. */
export class ProgramFields {
  /** Those whose cells are evidence. */
  readonly watched: Pointer[] = [];
  readonly #image: ProgramImage;
  readonly #schema: SpaceSchema;
  readonly #dialect: Dialect;
  readonly #known = new Map<string, Pointer>();

  constructor(image: ProgramImage, schema: SpaceSchema, dialect: Dialect) {
    this.#image = image;
    this.#schema = schema;
    this.#dialect = dialect;
  }

  keyOf({ definition, keyFields }: CompiledMapping): Pointer[] {
    const ids = idsOf(definition).map((id, at) => this.#shared(['id', id], () => this.#idPlan(id, keyFields[at])));
    const write = keyFields[2];
    if (definition.kind === 'vertex' || write === undefined) return ids;
    const { rank, parallelEdges } = definition;
    const plan = { write, cellRule: (): [number] => [0] };
    if (!rank || parallelEdges === 'keep') return [...ids, this.#add({ ...plan, value: WHOLE_ROW })];
    return [...ids, this.#shared(['rank', rank], () => ({ ...plan, value: rank, reading: [P.KIND_RANK] }))];
  }

  valuesOf({ allProperties, givenTests }: CompiledMapping): Pointer[] {
    return allProperties.properties.map((property, at) => {
      const { mapped, schema } = property;
      const likeness = [{ ...mapped, name: undefined }, schema.type, schema.nullable];
      return this.#shared(likeness, () => this.#propertyPlan(property, givenTests[at]));
    });
  }

  #shared(likeness: unknown, plan: () => FieldPlan): Pointer {
    const key = JSON.stringify(likeness);
    const field = this.#known.get(key) ?? this.#add(plan());
    this.#known.set(key, field);
    return field;
  }

  #idPlan(id: IdMapping<number>, write: FieldWriter): FieldPlan {
    const { text, isHashed } = idText(id);
    const { idType } = this.#schema;
    const reading: Reading =
      idType.kind === 'string'
        ? [isHashed ? P.KIND_HASHED_STRING_ID : P.KIND_STRING_ID, idType.maxBytes]
        : isHashed
          ? [P.KIND_HASHED_ID]
          : integerReading(64);
    const cellRule: CellRule = (column) => {
      const { nullValue, padding, isInteger } = id.spellings?.[column] ?? {};
      const dropsPadding = !isTakenAsIs(id) && (isInteger || (padding === 'spaces' && !this.#dialect.escaped));
      return [P.PART_OF_ID | (dropsPadding ? P.PART_UNPADDED : 0), nullValue];
    };
    return { value: text, write, reading, cellRule, isWatched: true };
  }

  #propertyPlan(property: CompiledProperty, isGiven: RowTest | undefined): FieldPlan {
    const { mapped, schema, write } = property;
    const { value, nulls } = mapped;
    const isText = isTextType(schema.type);
    const hasStandIn = nulls?.marker === '' && (nulls.defaultValue !== undefined || nulls.alternatives.length > 0);
    const isNullIfEmpty = !isText || nulls?.marker === '';
    const mindsQuotes = isText && mapped.keepsQuotedEmpty;
    const isPlainNull = schema.nullable && !hasStandIn && !mindsQuotes;
    const ifEmpty = !isNullIfEmpty ? P.EMPTY_IS_TEXT : isPlainNull ? P.EMPTY_IS_NULL : P.EMPTY_ASKED;
    const isOmittedIfEmpty = columnsOf(value).length === 1 && nulls?.marker !== '' && !mindsQuotes;
    return {
      value,
      write,
      reading: this.#readingOf(property),
      cellRule: () => [isText ? 0 : P.PART_TYPED, nulls?.marker],
      isWatched: spellingColumn(value) !== undefined,
      alternatives: nulls?.alternatives,
      ifEmpty,
      omitted: isGiven && (isOmittedIfEmpty ? P.OMITTED_IF_EMPTY : P.OMITTED_IF_ASKED),
      givenQuestion:
        isGiven &&
        this.#image.question({
          columns: [...columnsOf(value), ...(nulls?.alternatives ?? [])],
          answer(row, { out }): boolean {
            out.byte(Number(isGiven(row)));
            return true;
          },
        }),
    };
  }

  #readingOf({ mapped: { format }, schema: { type } }: CompiledProperty): Reading | undefined {
    const size = Number(/\d+/.exec(type)?.[0] ?? ANY_LENGTH);
    if (isTextType(type)) return [P.KIND_STRING, size];
    if (type.startsWith('int') && (type !== 'int64' || format.pattern === undefined)) return integerReading(size);
    if (type === 'float' || type === 'double') {
      const { maxDigits, mark } = plainForm(type, { ...format, commaDelimited: true });
      return [P.KIND_FLOAT, maxDigits, mark];
    }
    if (type === 'bool') return [P.KIND_BOOL];
    const time = addTime(this.#image, type, format, this.#schema.utcOffsetSeconds);
    return time && [P.KIND_MOMENT, time.plainLength, time.record];
  }

  #add(plan: FieldPlan): Pointer {
    const { value, cellRule, isWatched } = plan;
    const question = this.#questionOf(plan);
    const column = plainColumn(value);
    const [flags = 0, marker] = column === undefined ? [] : cellRule(column);
    const isCell = column !== undefined && !(flags & P.PART_UNPADDED);
    const steps = isCell || !plan.reading ? undefined : this.#stepsOf(value, cellRule, question);
    const [kind, limit, detail] = ((isCell || steps) && plan.reading) || [P.KIND_ASKED];
    const field = this.#image.record({
      [P.SEEN_QUESTION]: question,
      [P.FIELD_KIND]: kind,
      [P.FIELD_COLUMN]: columnsOf(value)[0],
      [P.FIELD_LIMIT]: limit,
      [P.FIELD_DETAIL]: detail,
      [P.FIELD_IF_EMPTY]: isCell ? plan.ifEmpty : P.EMPTY_ASKED,
      [P.FIELD_NULL_PRINT]: isCell ? fingerprint(marker) : NONE,
      [P.FIELD_STEPS]: steps,
      [P.FIELD_ROW]: NONE,
      [P.FIELD_OMITTED]: plan.omitted,
      [P.FIELD_GIVEN_QUESTION]: plan.givenQuestion,
    });
    this.#image.shapeNoters.push(field);
    if (isWatched && columnsOf(value).length > 0) this.watched.push(field);
    return field;
  }

  #questionOf({ value, write, isWatched, alternatives = [] }: FieldPlan): Pointer {
    const readsRow = value.generated !== undefined || value.parts.some((part) => 'variable' in part);
    return this.#image.question({
      columns: readsRow ? undefined : [...columnsOf(value), ...alternatives],
      shown: isWatched ? columnsOf(value) : undefined,
      isFleeting: value.transforms.some(({ name }) => name === 'use'),
      answer(row, reply): boolean {
        reply.slowCells++;
        return write(row, reply.out) === undefined;
      },
    });
  }

  /** Undefined if the kernel cannot make the value's text. */
  #stepsOf(value: MappedValue<number>, cellRule: CellRule, question: Pointer): Pointer | undefined {
    const isGenerated = value.parts.length === 0 && value.generated !== undefined;
    const own = isGenerated ? (value.generated ?? []) : value.parts;
    const isKey = value.joinAs === 'key';
    const parts = isKey ? own.flatMap((part, at) => (at === 0 ? [part] : [{ text: ':' }, part])) : own;
    const hashed: Transform[] = isGenerated ? [{ name: 'hash' }] : [];
    const transforms = [...hashed, ...value.transforms.filter(({ name }) => !ON_EMPTY.includes(name))];
    const texts = [...parts, ...transforms].map(textIn).join('');
    const isMade =
      parts.some((part) => !('text' in part)) &&
      (value.joinAs === undefined || (isKey && own.every((part) => 'column' in part))) &&
      !(isGenerated && value.seeds) &&
      transforms.every(({ name }) => name in TRANSFORM_STEPS);
    if (!isMade || Buffer.byteLength(texts) + parts.length > P.MAX_STEP_TEXT_BYTES || texts.includes('\0'))
      return undefined;
    const rule: CellRule = (column) => [cellRule(column)[0] | (isKey ? P.PART_OF_KEY : 0), cellRule(column)[1]];
    return this.#image.list([
      ...parts.map((part) => this.#partStep(part, rule, question)),
      ...transforms.map((transform) => this.#textStep(TRANSFORM_STEPS[transform.name], textIn(transform))),
    ]);
  }

  #partStep(part: ValuePart<number>, cellRule: CellRule, question: Pointer): Pointer {
    if ('text' in part) return this.#textStep(P.STEP_TEXT, part.text);
    if ('variable' in part) return this.#textStep(part.variable === 'line' ? P.STEP_LINE : P.STEP_ROW, '');
    const [flags, marker] = cellRule(part.column);
    const step = this.#image.record({
      [P.SEEN_QUESTION]: question,
      [P.STEP_KIND]: P.STEP_CELL,
      [P.STEP_SOURCE]: part.column,
      [P.STEP_FLAGS]: flags,
      [P.STEP_NULL_PRINT]: fingerprint(marker),
    });
    this.#image.shapeNoters.push(step);
    return step;
  }

  #textStep(kind: number | undefined, text: string): Pointer {
    const escapes = [...text].some((character) => character < ' ' || character === '"' || character === '\\');
    return this.#image.record({
      [P.STEP_KIND]: kind,
      [P.STEP_SOURCE]: this.#image.text(text),
      [P.STEP_FLAGS]: escapes ? P.CELL_ESCAPES : 0,
    });
  }
}

function textIn(step: ValuePart<number> | Transform): string {
  return 'prefix' in step ? step.prefix : 'text' in step ? step.text : '';
}

/** Its limit is the digits with which every integer fits. */
function integerReading(bits: number): Reading {
  return [P.KIND_INTEGER, String(2n ** BigInt(bits - 1)).length - 1, bits];
}
