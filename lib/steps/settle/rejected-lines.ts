import { BACKSLASH, LF, QUOTE, SPACE } from '../../base/bytes.ts';
import { shortened } from '../../base/quote.ts';
import { REPORT_FORMAT_VERSION, type RejectedRow } from '../../report/report.ts';

/** What the rows of one rejection have in common. */
export type Description = Omit<RejectedRow, 'formatVersion' | 'file' | 'line' | 'row'>;

const SHOWN_ROW = 500;
const BLOCK_BYTES = 2 * 1024 * 1024;
/** A line's number, and its text where every character needs an escape such as \u0000. */
const MOST_OWN_BYTES = 32 + 6 * SHOWN_ROW;
const CLOSING_BRACE = 0x7d;

/** Writes lines of rejected.jsonl. A job may have millions, so what rows share is made JSON once, and the rest is copied. */
export class RejectedLines {
  readonly #blocks: Buffer[] = [];
  #block: Buffer = Buffer.alloc(0);
  #length = 0;

  /** What stands before a line's number. */
  static headOf(file: string): Buffer {
    const head: Partial<RejectedRow> = { formatVersion: REPORT_FORMAT_VERSION, file };
    return Buffer.from(`${JSON.stringify(head).slice(0, -1)},"line":`);
  }

  /** What stands between that and the row's text. */
  static middleOf(description: Description): Buffer {
    return Buffer.from(`,${JSON.stringify(description).slice(1, -1)},"row":`);
  }

  get blocks(): Buffer[] {
    return [...this.#blocks, this.#block.subarray(0, this.#length)];
  }

  /** The row's text lies in `bytes`, which may be known to be UTF-8. */
  add(head: Buffer, line: number, middle: Buffer, bytes: Buffer, start: number, end: number, isUtf8: boolean): void {
    const most = head.length + middle.length + MOST_OWN_BYTES;
    if (this.#length + most > this.#block.length) this.#startBlock(most);
    const out = this.#block;
    out.set(head, this.#length);
    let at = this.#length + head.length;
    const digits = String(line);
    for (let digit = 0; digit < digits.length; digit++) out[at++] = digits.charCodeAt(digit);
    out.set(middle, at);
    at += middle.length;
    const copied = isUtf8 && end - start <= SHOWN_ROW ? copyQuoted(bytes, start, end, out, at) : undefined;
    at = copied ?? at + out.write(JSON.stringify(shown(bytes, start, end)), at);
    out[at++] = CLOSING_BRACE;
    out[at++] = LF;
    this.#length = at;
  }

  /** Most chunks have few lines, so blocks start small. */
  #startBlock(least: number): void {
    this.#blocks.push(this.#block.subarray(0, this.#length));
    this.#block = Buffer.allocUnsafeSlow(Math.max(4 * least, Math.min(BLOCK_BYTES, 4 * this.#block.length)));
    this.#length = 0;
  }
}

/** Returns where the JSON string ends, unless the text has a control character. */
function copyQuoted(bytes: Buffer, start: number, end: number, out: Buffer, from: number): number | undefined {
  let to = from;
  out[to++] = QUOTE;
  for (let at = start; at < end; at++) {
    const byte = bytes[at];
    if (byte < SPACE) return undefined;
    if (byte === QUOTE || byte === BACKSLASH) out[to++] = BACKSLASH;
    out[to++] = byte;
  }
  out[to++] = QUOTE;
  return to;
}

function shown(bytes: Buffer, start: number, end: number): string {
  return shortened(bytes.toString('utf8', start, Math.min(end, start + 4 * SHOWN_ROW)), SHOWN_ROW);
}
