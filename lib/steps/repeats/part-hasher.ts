import type { WordList } from '../../base/word-list.ts';
import { ConvertedValues } from '../../convert/converted-values.ts';
import type { Scanner } from '../../formats/csv/scanner.ts';
import type { BoundMapping } from '../../mapping/bind/binding.ts';
import { choosesPropertiesByRow } from '../../mapping/bind/default-mode.ts';
import { columnsOf } from '../../mapping/columns.ts';
import { hashInto } from '../../nebula/ngql/hash.ts';
import type { Plan } from '../plan.ts';
import { PART_WORDS } from './digest-record.ts';
import { guardsValues } from './key-rules.ts';

/** How the values of the writes of one mapping that set the same properties are hashed. */
export interface HashPlan {
  /** In rising order. */
  readonly parts: readonly number[];
  readonly values: readonly {
    readonly position: number;
    readonly isFloat: boolean;
    /** A position in `parts`, or -1 for a value that is only the time of the job or of the file. */
    readonly part: number;
    /** Set where it is made of such a time and of these columns, which then stand for it. */
    readonly columns: readonly number[] | undefined;
  }[];
}

/** Whether the hash of some value needs the row's cells, and not only what they were converted to. */
export function hashesCells({ props }: BoundMapping): boolean {
  return props.some(({ value }) => value.isStamp && columnsOf(value).length > 0);
}

/**
 * Two rows of an edge disagree only in properties that both set. So an element's properties are hashed in parts that
 * each mapping sets whole or not at all, and most elements have one part. A part's hash depends on what is stored,
 * and not on the order of the properties, their spelling or the time of the job.
 */
export class PartHasher {
  readonly #plan: Plan;
  readonly #parts = new Map<number, number[]>();
  readonly #values = new ConvertedValues();

  constructor(plan: Plan) {
    this.#plan = plan;
  }

  /** `positions` has the properties that the writes set, among their element's. */
  planFor({ element, props }: BoundMapping, positions: readonly number[]): HashPlan {
    const partAt = this.#parts.get(element) ?? this.#divide(element);
    this.#parts.set(element, partAt);
    const schema = this.#plan.schema.elements[element].props;
    const parts = [...new Set(positions.map((position) => partAt[position]))].sort((a, b) => a - b);
    const values = positions.map((position) => {
      const { name, type } = schema[position];
      const stamp = props.find((prop) => prop.name === name && prop.value.isStamp);
      const columns = stamp && columnsOf(stamp.value);
      const part = columns?.length === 0 ? -1 : parts.indexOf(partAt[position]);
      return { position, isFloat: type === 'float' || type === 'double', part, columns };
    });
    return { parts, values };
  }

  /** Appends the words of each part, for the converted write that starts here. */
  append({ parts, values }: HashPlan, text: Buffer, start: number, row: Scanner | undefined, out: WordList): void {
    const first = out.length;
    const words = out.reserve(parts.length * PART_WORDS);
    for (const part of parts) {
      words[out.length++] = part;
      words[out.length++] = 0;
      words[out.length++] = 0;
    }
    const { halves } = this.#values;
    if (values.length > 0) this.#values.reset(text, start);
    for (const { position, isFloat, part, columns } of values) {
      this.#values.hashNext(isFloat);
      if (part < 0) continue;
      if (columns && row) hashCells(row, columns, halves);
      // An odd factor for each property keeps two values from changing places unseen.
      const factor = Math.imul(2 * position + 1, 0x9e3779b1);
      words[first + part * PART_WORDS + 1] += Math.imul(halves[0], factor);
      words[first + part * PART_WORDS + 2] += Math.imul(halves[1], factor);
    }
  }

  /** The part of each of the element's properties. */
  #divide(element: number): number[] {
    const guarded = this.#plan.bindings
      .flatMap(({ mappings }) => mappings)
      .filter((mapping) => mapping.element === element && guardsValues(mapping));
    const { props } = this.#plan.schema.elements[element];
    if (guarded.some(choosesPropertiesByRow)) return [...props.keys()];
    const setters = props.map(({ name }) =>
      guarded.map((mapping) => Number(mapping.props.some((prop) => prop.name === name))).join(''),
    );
    return setters.map((own) => setters.indexOf(own));
  }
}

function hashCells(row: Scanner, columns: readonly number[], halves: Int32Array): void {
  const bytes = Buffer.from(JSON.stringify(columns.map((column) => row.text(column))));
  hashInto(bytes, 0, bytes.length, halves);
}
