import type { StatementForm } from '../../mapping/statement.ts';
import type { ByteWriter } from '../../nebula/byte-writer.ts';

/** One request being filled: rows of one mapping that share a form. */
export class Batch {
  readonly form: StatementForm;
  readonly slot: number;
  readonly out: ByteWriter;
  /** Each row's number in its chunk, and where its text starts. */
  readonly rows: number[] = [];
  readonly #starts: number[] = [];

  constructor(form: StatementForm, slot: number, out: ByteWriter) {
    this.form = form;
    this.slot = slot;
    this.out = out;
    out.length = 0;
    out.copy(form.prefix);
  }

  get bytes(): number {
    return this.out.length + this.form.suffix.length;
  }

  /** The caller then appends the row's text to `out`. */
  beginRow(row: number): void {
    if (this.rows.length > 0) this.out.byte(this.form.separator);
    this.rows.push(row);
    this.#starts.push(this.out.length);
  }

  moveLastRowTo(other: Batch): void {
    const start = this.#starts.pop() ?? 0;
    other.beginRow(this.rows.pop() ?? 0);
    other.out.copy(this.out.bytes, start, this.out.length);
    this.out.length = start - 1;
  }

  /** The request for the rows from one position up to another. */
  request(from: number, to: number): Buffer {
    const { prefix, suffix } = this.form;
    if (from === 0 && to === this.rows.length && suffix.length === 0) return this.out.view();
    const end = to === this.rows.length ? this.out.length : this.#starts[to] - 1;
    return Buffer.concat([prefix, this.out.bytes.subarray(this.#starts[from], end), suffix]);
  }
}
