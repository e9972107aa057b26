import type { ElementKind } from '../../config/model.ts';
import type { Scanner } from '../../formats/scanner.ts';
import { Fate, fateOf, roundOf, VerdictFlag } from '../../job/verdict.ts';
import type { CompiledMapping, PropertySet } from '../../mapping/compile.ts';
import { deletesVertex, isDelete, isMerge, Op } from '../../mapping/op.ts';
import { type StatementForm, statementForm } from '../../mapping/statement.ts';
import { ByteWriter } from '../../nebula/byte-writer.ts';
import type { Verdicts } from '../verdicts.ts';
import { Batch } from './batch.ts';

/** The batch being filled for one form of statement. */
interface Lane {
  readonly mapping: CompiledMapping;
  readonly op: Op;
  readonly properties: PropertySet | undefined;
  readonly form: StatementForm;
  readonly maxRows: number;
  batch: Batch | undefined;
}

export interface BatchLimits {
  readonly rows: number;
  readonly bytes: number;
}

/** Converts the writes of one round into batches, bounded in rows and bytes. */
export class Batcher {
  /** Batches that are ready to go. The caller takes them. */
  readonly full: Batch[] = [];
  /** The number in the chunk of the next row to be scanned. */
  row = 0;
  readonly #verdicts: Verdicts;
  readonly #round: number;
  readonly #firstRow: number;
  readonly #lanes = new Map<PropertySet | CompiledMapping, Lane[]>();
  readonly #spare: ByteWriter[] = [];
  #lastLane: Lane | undefined;

  constructor(verdicts: Verdicts, round: number, firstRow: number) {
    this.#verdicts = verdicts;
    this.#round = round;
    this.#firstRow = firstRow;
  }

  /** Scans until a batch is full. False once the rows have run out. */
  fill(scanner: Scanner, mappings: readonly CompiledMapping[], limits: BatchLimits): boolean {
    while (this.full.length === 0) {
      if (!scanner.next()) return false;
      const row = this.row++;
      if (row < this.#firstRow || this.#verdicts.isBad(row)) continue;
      for (let i = 0; i < mappings.length; i++) this.#add(scanner, row, mappings[i], limits);
    }
    return true;
  }

  /** Makes every batch ready, however small. */
  flush(): void {
    for (const lanes of this.#lanes.values()) for (const lane of lanes) if (lane?.batch) this.#close(lane, lane.batch);
  }

  recycle(batch: Batch): void {
    this.#spare.push(batch.out);
  }

  #add(scanner: Scanner, row: number, mapping: CompiledMapping, limits: BatchLimits): void {
    const verdict = this.#verdicts.of(row, mapping.slot);
    if (fateOf(verdict) !== Fate.send || roundOf(verdict) !== this.#round || !mapping.applies(scanner)) return;
    const op = sentOp(mapping.opOf(scanner) ?? Op.insert, verdict);
    const lane = this.#laneFor(mapping, op, isDelete(op) ? undefined : mapping.propertiesOf(scanner), limits);
    let batch = lane.batch ?? this.#open(lane);
    batch.beginRow(row);
    const fault = lane.form.writeRow(scanner, batch.out);
    if (fault !== undefined) throw new Error(`line ${scanner.line} passed its check and now fails: ${fault.message}`);
    if (batch.bytes > limits.bytes && batch.rows.length > 1) {
      const overfull = batch;
      this.#close(lane, overfull);
      batch = this.#open(lane);
      overfull.moveLastRowTo(batch);
    }
    if (batch.rows.length >= lane.maxRows) this.#close(lane, batch);
  }

  #laneFor(mapping: CompiledMapping, op: Op, properties: PropertySet | undefined, limits: BatchLimits): Lane {
    const last = this.#lastLane;
    if (last?.mapping === mapping && last.op === op && last.properties === properties) return last;
    let lanes = this.#lanes.get(properties ?? mapping);
    if (lanes === undefined) {
      lanes = [];
      this.#lanes.set(properties ?? mapping, lanes);
    }
    if (lanes[op] === undefined) {
      const form = statementForm(mapping, op, properties);
      lanes[op] = { mapping, op, properties, form, maxRows: Math.min(form.maxRows, limits.rows), batch: undefined };
    }
    this.#lastLane = lanes[op];
    return lanes[op];
  }

  #open(lane: Lane): Batch {
    lane.batch = new Batch(lane.form, lane.mapping.slot, this.#spare.pop() ?? new ByteWriter());
    return lane.batch;
  }

  #close(lane: Lane, batch: Batch): void {
    this.full.push(batch);
    lane.batch = undefined;
  }
}

/** The unconditional op that does a row's work, now that its key's existence is known. */
export function sentOp(op: Op, verdict: number): Op {
  const isWidened = (verdict & VerdictFlag.widened) !== 0;
  if (deletesVertex(op)) return isWidened ? Op.deleteVertexWithEdges : op;
  if (isMerge(op)) return isWidened ? Op.insert : Op.update;
  return op === Op.delete ? op : Op.insert;
}

export function mappingsOf(
  writes: readonly { readonly mapping: CompiledMapping }[],
  element: ElementKind,
): CompiledMapping[] {
  return writes.map(({ mapping }) => mapping).filter(({ definition }) => definition.kind === element);
}
