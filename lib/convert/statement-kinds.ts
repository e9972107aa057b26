import { deletesVertex, isDelete, isMerge, Op } from '../mapping/op.ts';
import type { SpaceSchema } from '../nebula/schema.ts';
import type { CompiledMapping, PropertySet } from './compile.ts';
import { type StatementForm, type StatementKind, statementForm } from './statement.ts';

/** Where an INSERT of the first round has no old index entry to remove. These are positions among the schema's elements. */
export interface AbsentKeys {
  readonly all: readonly number[];
  /** Only for a write that was found to create its key. */
  readonly created: readonly number[];
}

interface KeyedKind {
  readonly kind: StatementKind;
  readonly key: string;
}

// These outlast a chunk, as each chunk may need thousands of the same kinds.

/** Those of a mapping's deletes or of one of its property sets, by op. */
const known = new WeakMap<PropertySet | CompiledMapping, KeyedKind[]>();
const formsBySchema = new WeakMap<SpaceSchema, Map<string, StatementForm>>();
/** Sparse rows can give a form for every mix of properties. */
const MAX_KEPT_FORMS = 10_000;

/** Numbers the kinds of statement that a chunk needs. Each has an even number, and its widened form the next. */
export class StatementKinds {
  readonly #kinds: StatementKind[] = [];
  readonly #numbers = new Map<string, number>();

  get list(): readonly StatementKind[] {
    return this.#kinds;
  }

  numberOf(mapping: CompiledMapping, op: Op, properties: PropertySet | undefined, batchRows: number): number {
    const byOp = known.get(properties ?? mapping) ?? [];
    if (byOp.length === 0) known.set(properties ?? mapping, byOp);
    byOp[op] ??= kindOf(mapping, op, properties, batchRows);
    const { kind, key } = byOp[op];
    let number = this.#numbers.get(key);
    if (number === undefined) {
      number = 2 * (this.#kinds.push(kind) - 1);
      this.#numbers.set(key, number);
    }
    return number;
  }
}

function kindOf(
  { definition }: CompiledMapping,
  op: Op,
  properties: PropertySet | undefined,
  batchRows: number,
): KeyedKind {
  const { element, ignoreExistedIndex } = definition;
  const props = properties?.properties.map(({ position }) => position) ?? [];
  const sharedOp = isDelete(op) || op === Op.createOnly ? op : isMerge(op) ? Op.update : Op.insert;
  const kind: StatementKind = { element, op: sharedOp, props, ignoreExistedIndex, batchRows };
  return { kind, key: keyOf(kind) };
}

function keyOf({ element, op, props, ignoreExistedIndex, batchRows }: StatementKind): string {
  return [element, op, ignoreExistedIndex, batchRows, ...props].join();
}

/** `kinds` is the list of the `StatementKinds` that gave the number. */
export function describeKind(
  kinds: readonly StatementKind[],
  number: number,
  schema: SpaceSchema,
  absent: AbsentKeys | undefined,
): { form: StatementForm; batchRows: number } {
  const kind = kinds[number >> 1];
  const isWidened = number % 2 === 1;
  const ignoreExistedIndex =
    kind.ignoreExistedIndex || (absent !== undefined && isNew(kind, isWidened, absent, schema));
  const forms = formsBySchema.get(schema) ?? new Map<string, StatementForm>();
  if (forms.size === 0) formsBySchema.set(schema, forms);
  const key = `${keyOf(kind)} ${isWidened} ${ignoreExistedIndex}`;
  const form = forms.get(key) ?? statementForm({ ...kind, ignoreExistedIndex }, sentOp(kind.op, isWidened), schema);
  if (forms.size < MAX_KEPT_FORMS) forms.set(key, form);
  return { form, batchRows: kind.batchRows };
}

/** The unconditional op that does a write's work, now that its key's existence is known. */
function sentOp(op: Op, isWidened: boolean): Op {
  if (deletesVertex(op)) return isWidened ? Op.deleteVertexWithEdges : op;
  return op === Op.createOnly || (isMerge(op) && isWidened) ? Op.insert : op;
}

function isNew(
  { element, op, props }: StatementKind,
  isWidened: boolean,
  absent: AbsentKeys,
  schema: SpaceSchema,
): boolean {
  // A retry finds the row of the first try, whose entries are its own unless a default such as now() has changed.
  if (schema.elements[element].props.some(({ hasDefault }, at) => hasDefault && !props.includes(at))) return false;
  return absent.all.includes(element) || ((isWidened || op === Op.createOnly) && absent.created.includes(element));
}
