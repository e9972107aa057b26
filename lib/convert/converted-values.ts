import { ByteWriter } from '../base/byte-writer.ts';
import { BACKSLASH, QUOTE } from '../base/bytes.ts';
import { hashInto } from '../nebula/ngql/hash.ts';
import { GAP } from './statement.ts';
import { steadyFloat } from './value-digest.ts';

const [COMMA, COLON] = Buffer.from(',:');
/** For each byte: 1 if it opens a bracket, -1 if it closes one. */
const NESTING = new Int8Array(256);
for (const byte of Buffer.from('([{')) NESTING[byte] = 1;
for (const byte of Buffer.from(')]}')) NESTING[byte] = -1;
const float = new ByteWriter();

/** Goes through the values of a converted write, whose text statement.ts describes. */
export class ConvertedValues {
  /** The high and the low half of the last hash. */
  readonly halves = new Int32Array(2);
  #text: Buffer = Buffer.alloc(0);
  #at = 0;

  /** The write starts here, and has at least one value. */
  reset(text: Buffer, start: number): void {
    const keyEnd = endOfLiteral(text, start);
    this.#text = text;
    this.#at = keyEnd + (text[keyEnd] === COLON ? 2 : 1);
  }

  /** Hashes the next value. Equal values have equal hashes, however their cells were spelt. */
  hashNext(isFloat: boolean): void {
    const start = this.#at;
    const end = endOfLiteral(this.#text, start);
    this.#at = end + 1;
    if (!isFloat) {
      hashInto(this.#text, start, end, this.halves);
      return;
    }
    float.length = 0;
    float.copy(this.#text, start, end);
    steadyFloat(float, 0);
    hashInto(float.bytes, 0, float.length, this.halves);
  }
}

function endOfLiteral(text: Buffer, start: number): number {
  let depth = 0;
  let at = start;
  for (; at < text.length; at++) {
    const byte = text[at];
    if (byte === QUOTE) for (at++; text[at] !== QUOTE && at < text.length; at++) at += text[at] === BACKSLASH ? 1 : 0;
    depth += NESTING[byte];
    if (depth < 0 || (depth === 0 && (byte === COMMA || byte === COLON || byte === GAP))) break;
  }
  return at;
}
