import type { StatementForm } from '../../mapping/statement.ts';
import { ByteWriter } from '../../nebula/byte-writer.ts';
import { WordList } from '../keys/word-list.ts';
import { type ArrangedWrites, Indexed } from '../writes/arrange.ts';

/** The writes of one request, which share a form. It is reused once the graph has answered. */
export class Batch {
  /** The size of the whole request, or a little more. */
  bytes = 0;
  #form: StatementForm;
  readonly #writes: ArrangedWrites;
  readonly #positions = new WordList();
  readonly #out = new ByteWriter();

  constructor(writes: ArrangedWrites, form: StatementForm) {
    this.#writes = writes;
    this.#form = form;
  }

  get size(): number {
    return this.#positions.length;
  }

  begin(form: StatementForm): this {
    this.#form = form;
    this.#positions.length = 0;
    this.bytes = form.prefix.length + form.suffix.length;
    return this;
  }

  /** Adds a write unless that would pass a limit. The first always fits. */
  add(position: number, maxRows: number, maxBytes: number): boolean {
    const bytes = this.bytes + this.#endOf(position) - this.#endOf(position - 1) + this.#form.rowOverhead;
    const size = this.#positions.length;
    if (size > 0 && (size >= maxRows || size >= this.#form.maxRows || bytes > maxBytes)) return false;
    this.#positions.push(position);
    this.bytes = bytes;
    return true;
  }

  /** Where a write of the batch is in its chunk's order. */
  positionOf(write: number): number {
    return this.#positions.words[write];
  }

  originOf(write: number): { row: number; slot: number } {
    const at = this.positionOf(write) * Indexed.size;
    return { row: this.#writes.index[at + Indexed.row], slot: this.#writes.index[at + Indexed.slot] };
  }

  /** The request for some of its writes, valid until the next call. */
  request(from: number, to: number): Buffer {
    const form = this.#form;
    const positions = this.#positions.words;
    const out = this.#out;
    out.length = 0;
    out.copy(form.prefix);
    for (let first = from, last = from; first < to; first = ++last) {
      while (form.copiesRuns && last + 1 < to && positions[last + 1] === positions[last] + 1) last++;
      form.copyRows(this.#writes.text, this.#endOf(positions[first] - 1), this.#endOf(positions[last]), out);
    }
    out.length--;
    out.copy(form.suffix);
    return out.view();
  }

  #endOf(position: number): number {
    return position < 0 ? 0 : this.#writes.index[position * Indexed.size + Indexed.end];
  }
}
