import pMap from 'p-map';
import { wordLists } from '../../base/word-list.ts';
import { visitChosenRows } from '../../convert/chunk.ts';
import type { CompiledMapping, PropertySet } from '../../convert/compile.ts';
import { ValueDigest } from '../../convert/value-digest.ts';
import type { TaskContext } from '../../engine/context.ts';
import type { Results } from '../../engine/task.ts';
import type { Scanner } from '../../formats/csv/scanner.ts';
import { choosesPropertiesByRow } from '../../mapping/bind/default-mode.ts';
import { columnsOf } from '../../mapping/columns.ts';
import { isDelete, Op } from '../../mapping/op.ts';
import { readCheckSummary } from '../check/checked-file.ts';
import type { Plan } from '../plan.ts';
import { ChunkRepeats, readRepeats } from '../resolve/repeat-list.ts';
import { chunkInput } from '../shared/chunk-rows.ts';
import { hasChunk } from '../shared/chunk-set.ts';
import { IO_CONCURRENCY, readPlan, writeSections } from '../shared/work-files.ts';
import { pushRecord } from './digest-record.ts';
import { guardsValues } from './key-rules.ts';

/** With the padding and the `.0` that an id among integers may have. */
const INTEGER = /^\s*[+-]?\d+(\.0+)?\s*$/;

/** Hashes the values of a chunk's writes whose keys are repeated, and files them by their keys' partitions. */
export async function digest(context: TaskContext<'digest'>): Promise<Results['digest']> {
  const { ledger, spec, store, outputKey } = context;
  const plan = await readPlan(context, spec.plan);
  const partitions = (await Promise.all(spec.resolves.map((step) => ledger.resultsOf<'resolve'>(step)))).flat();
  const listed = await pMap(
    partitions,
    ({ output, repeats }) =>
      hasChunk(repeats.chunks, spec.index) ? readRepeats(store, output, spec.index) : new Int32Array(),
    { concurrency: IO_CONCURRENCY },
  );
  const wanted = new ChunkRepeats(listed);

  const sections = wordLists(partitions.length);
  const hasher = new PartHasher(plan);
  const input = chunkInput(context, plan, spec.chunk, (await readCheckSummary(store, spec.checked)).checksums);
  await visitChosenRows(input, wanted.rows, (scanner, row, range) => {
    const { checker } = input.ranges[range];
    const file = spec.chunk.firstFile + range;
    const own = wanted.writesOf(row);
    checker.select(scanner);
    for (const { mapping, writeIndex, row: made } of checker.rowWrites) {
      if (own[writeIndex] === undefined) continue;
      const { key, isHeld, partition } = own[writeIndex];
      const cells = made ?? scanner;
      const op = mapping.opOf(cells) ?? Op.insert;
      const parts = isDelete(op) ? [] : hasher.partsOf(mapping, cells);
      const hasIntegerId = isIntegerId(mapping, cells);
      pushRecord(sections[partition], { key, row, writeIndex, isHeld, file, op, parts, hasIntegerId });
    }
  });
  const bytes = sections.map((list) => list.toBuffer());
  await writeSections(store, outputKey, bytes);
  return { output: outputKey };
}

function isIntegerId({ definition }: CompiledMapping, row: Scanner): boolean {
  const columns = definition.kind === 'vertex' ? columnsOf(definition.id) : [];
  return columns.length === 1 && INTEGER.test(row.text(columns[0]));
}

/**
 * Two rows of an edge disagree only in properties that both set. So an element's properties are hashed in parts that
 * each mapping sets whole or not at all, and most elements have one part.
 */
class PartHasher {
  readonly #plan: Plan;
  readonly #digests = new Map<PropertySet, { part: number; digest: ValueDigest }[]>();
  readonly #parts = new Map<number, number[]>();

  constructor(plan: Plan) {
    this.#plan = plan;
  }

  partsOf(mapping: CompiledMapping, row: Scanner): number[] {
    const words: number[] = [];
    for (const { part, digest } of this.#digestsOf(mapping.definition.element, mapping.propertiesOf(row))) {
      digest.take(row);
      words.push(part, digest.halves[0], digest.halves[1]);
    }
    return words;
  }

  #digestsOf(element: number, set: PropertySet): { part: number; digest: ValueDigest }[] {
    const known = this.#digests.get(set);
    if (known !== undefined) return known;
    const partAt = this.#parts.get(element) ?? this.#divide(element);
    this.#parts.set(element, partAt);
    const digests = [...new Set(set.properties.map(({ position }) => partAt[position]))]
      .sort((a, b) => a - b)
      .map((part) => ({
        part,
        digest: new ValueDigest(set.properties.filter(({ position }) => partAt[position] === part)),
      }));
    this.#digests.set(set, digests);
    return digests;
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
