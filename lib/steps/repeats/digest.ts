import { sumOf } from '../../base/counts.ts';
import { type WordList, wordLists, wordsOf } from '../../base/word-list.ts';
import { type KeptVisitor, visitKeptWrites } from '../../convert/chosen-writes.ts';
import { visitChosenRows } from '../../convert/chunk.ts';
import type { CompiledMapping, PropertySet } from '../../convert/compile.ts';
import type { RowChecker } from '../../convert/row-checker.ts';
import type { StatementKind } from '../../convert/statement.ts';
import type { TaskContext } from '../../engine/context.ts';
import type { Results } from '../../engine/task.ts';
import type { Scanner } from '../../formats/csv/scanner.ts';
import type { BoundMapping } from '../../mapping/bind/binding.ts';
import { columnsOf } from '../../mapping/columns.ts';
import type { Op } from '../../mapping/op.ts';
import { rowsRead } from '../../report/tally.ts';
import { type CheckSummary, readCheckSummary } from '../check/checked-file.ts';
import { readSectionOfAll } from '../merge/pieces.ts';
import type { Plan } from '../plan.ts';
import { ChunkRepeats } from '../resolve/repeat-list.ts';
import { chunkInput } from '../shared/chunk-rows.ts';
import { readPlan, writeSections } from '../shared/work-files.ts';
import { DigestFlag, pushHead } from './digest-record.ts';
import { guardsValues } from './key-rules.ts';
import { type HashPlan, hashesCells, PartHasher } from './part-hasher.ts';

/** With the padding and the `.0` that an id among integers may have. */
const INTEGER = /^\s*[+-]?\d+(\.0+)?\s*$/;

/**
 * Hashes the values of a chunk's writes whose keys are repeated, and files them by their keys' partitions. It takes
 * them from what the check converted, and reads the chunk only if that is gone or does not say enough.
 */
export async function digest(context: TaskContext<'digest'>): Promise<Results['digest']> {
  const { host, spec, store, outputKey } = context;
  const plan = await readPlan(context, spec.plan);
  const wanted = new ChunkRepeats();
  let partitions = 0;
  for (const list of spec.lists) {
    for (const { origin, bytes } of await readSectionOfAll(context, list, spec.index))
      wanted.add(partitions + origin, wordsOf(bytes));
    partitions += list.partitions;
  }

  const summary = await readCheckSummary(store, spec.checked);
  const digester = new Digester(plan, summary, wanted, partitions);
  const keptAt = host.scratch && { scratch: host.scratch, key: spec.checked };
  if (digester.needsCells || !(await visitKeptWrites({ ...summary, keptAt }, wanted.heads, digester))) {
    const input = chunkInput(context, plan, spec.chunk, summary.checksums);
    await visitChosenRows(input, wanted.rows(), (scanner, row, range) =>
      digester.takeRow(scanner, row, spec.chunk.firstFile + range, input.ranges[range].checker),
    );
  }
  const sections = digester.byPartition.map((list) => list.toBuffer());
  await writeSections(store, outputKey, sections);
  return { output: outputKey, chunk: spec.index, bytes: sumOf(sections, ({ length }) => length) };
}

interface Range {
  readonly file: number;
  readonly mappings: readonly BoundMapping[];
  /** The first row of the next range. */
  readonly end: number;
}

class Digester implements KeptVisitor {
  readonly byPartition: readonly WordList[];
  /** Only its cell can say whether an id is an integer, which matters if it has several tags. Nor is a line kept. */
  readonly needsCells: boolean;
  readonly #wanted: ChunkRepeats;
  readonly #hasher: PartHasher;
  readonly #ranges: readonly Range[];
  readonly #plans = new Map<BoundMapping, Map<StatementKind | PropertySet | undefined, HashPlan>>();
  #range = 0;

  constructor(plan: Plan, { ranges }: CheckSummary, wanted: ChunkRepeats, partitions: number) {
    this.byPartition = wordLists(partitions);
    this.#wanted = wanted;
    this.#hasher = new PartHasher(plan);
    let end = 0;
    this.#ranges = ranges.map(({ file, rows }) => {
      end += rowsRead(rows);
      return { file, mappings: plan.bindings[plan.files[file].binding].mappings, end };
    });
    const mappings = [...new Set(this.#ranges.map((range) => range.mappings))].flat();
    this.needsCells =
      mappings.some((each) => hashesCells(each) || each.parallelEdges === 'number') ||
      (wanted.hasMixed && mappings.some(({ kind }) => kind === 'vertex'));
  }

  takeWrite(text: Buffer, start: number, row: number, writeIndex: number, kind: StatementKind): void {
    const listed = this.#wanted.find(row, writeIndex);
    if (listed === 0) return;
    if (this.#range > 0 && row < this.#ranges[this.#range - 1].end) this.#range = 0;
    while (row >= this.#ranges[this.#range].end) this.#range++;
    const { file, mappings } = this.#ranges[this.#range];
    const mapping = mappings[writeIndex % mappings.length];
    const plan = this.#plans.get(mapping)?.get(kind) ?? this.#plan(mapping, kind, kind.props);
    this.#hasher.append(plan, text, start, undefined, this.#open(listed, row, file, kind.op, mapping, plan));
  }

  takeRow(scanner: Scanner, row: number, file: number, checker: RowChecker): void {
    // The load will say that the import's own code no longer gives what it gave.
    if (checker.check(scanner) !== undefined) return;
    for (const { mapping, writeIndex, row: cells = scanner, op, properties, text, start } of checker.rowWrites) {
      const listed = this.#wanted.find(row, writeIndex);
      if (listed === 0) continue;
      const { definition } = mapping;
      const plan =
        this.#plans.get(definition)?.get(properties) ??
        this.#plan(definition, properties, properties?.properties.map(({ position }) => position) ?? []);
      const flags = this.#wanted.isMixed(listed) && isIntegerId(mapping, cells) ? DigestFlag.integerId : 0;
      this.#hasher.append(
        plan,
        text.bytes,
        start,
        cells,
        this.#open(listed, row, file, op, definition, plan, flags, scanner.line),
      );
    }
  }

  /** Starts a record, and returns the list that its parts are to follow in. */
  #open(
    listed: number,
    row: number,
    file: number,
    op: Op,
    mapping: BoundMapping,
    plan: HashPlan,
    more = 0,
    line = 0,
  ): WordList {
    const wanted = this.#wanted;
    const flags =
      (wanted.isHeld(listed) ? DigestFlag.held : 0) |
      (wanted.isMixed(listed) ? DigestFlag.mixed : 0) |
      (mapping.parallelEdges === 'number' ? DigestFlag.numbered : 0) |
      (guardsValues(mapping) ? DigestFlag.guarded : 0);
    const list = this.byPartition[wanted.partition(listed)];
    pushHead(
      list,
      wanted.key(listed),
      row,
      wanted.writeIndex(listed),
      file,
      op | flags | more,
      plan.parts.length,
      line,
    );
    return list;
  }

  #plan(mapping: BoundMapping, key: StatementKind | PropertySet | undefined, positions: readonly number[]): HashPlan {
    const plan = this.#hasher.planFor(mapping, positions);
    this.#plans.set(mapping, (this.#plans.get(mapping) ?? new Map()).set(key, plan));
    return plan;
  }
}

function isIntegerId({ definition }: CompiledMapping, row: Scanner): boolean {
  const columns = definition.kind === 'vertex' ? columnsOf(definition.id) : [];
  return columns.length === 1 && INTEGER.test(row.text(columns[0]));
}
