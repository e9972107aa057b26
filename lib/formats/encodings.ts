import iconv from 'iconv-lite';
import { MAX_ROW_BYTES, MisfitError, rowTooLarge } from './format.ts';

/**
 * A byte that is invalid in its encoding becomes this one, which no UTF-8 has, and two hex digits. Its row is then
 * rejected as any invalid UTF-8 is, and the fail data gets the byte back.
 */
const INVALID = 0xff;
const MARK_BYTES = 3;
const SUSPECT = /[\uFFFD\p{Cs}]/u;
const LONGEST_CHARACTER = 4;
/** Below this, no encoding uses a code unit inside a longer character. */
const FIRST_TRAILING_UNIT = 0x30;
const KEEP_BOM = { stripBOM: false };

/** Turns text in one encoding into UTF-8 and back. */
export class Recoder {
  readonly #name: string;
  readonly #lineFeed: Buffer;

  constructor(name: string) {
    if (/^(utf-?(16|32)|ucs-?[24]|unicode)$/i.test(name)) {
      throw new MisfitError(`it has no BOM to give the byte order of ${name}; set encoding to UTF-16LE or UTF-16BE`);
    }
    if (!iconv.encodingExists(name) || /base64|hex|utf-?7/i.test(name)) {
      throw new MisfitError(
        `the encoding ${JSON.stringify(name)} is not known; use a name such as GBK, Shift_JIS, windows-1252 or UTF-16LE`,
      );
    }
    this.#name = name;
    this.#lineFeed = iconv.encode('\n', name);
  }

  async *toUtf8(stream: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
    let held = Buffer.alloc(0);
    for await (const piece of stream) {
      const bytes = Buffer.concat([held, piece]);
      const cut = this.#lastCut(bytes, held.length, bytes.length);
      if (cut > 0) yield this.decode(bytes.subarray(0, cut));
      held = bytes.subarray(cut);
      if (held.length > MAX_ROW_BYTES) throw rowTooLarge('a word', 'check the encoding');
    }
    yield this.decode(held);
  }

  /** `bytes` starts and ends with a whole character. */
  decode(bytes: Buffer): Buffer {
    return Buffer.concat(this.#decode(bytes));
  }

  fromUtf8(bytes: Buffer): Buffer {
    const pieces: Buffer[] = [];
    for (let at = 0; at < bytes.length; ) {
      const mark = bytes.indexOf(INVALID, at);
      const end = mark < 0 ? bytes.length : mark;
      pieces.push(iconv.encode(bytes.toString('utf8', at, end), this.#name));
      at = end + MARK_BYTES;
      if (mark >= 0) pieces.push(Buffer.from(bytes.toString('latin1', mark + 1, at), 'hex'));
    }
    return Buffer.concat(pieces);
  }

  /** The last sure end of a character after `from` and up to `to`, or 0. */
  #lastCut(bytes: Buffer, from: number, to: number): number {
    const unit = this.#lineFeed.length;
    const isBigEndian = this.#lineFeed[0] === 0;
    for (let end = to - (to % unit); end > from; end -= unit) {
      const code = isBigEndian ? bytes.readUIntBE(end - unit, unit) : bytes.readUIntLE(end - unit, unit);
      if (code < FIRST_TRAILING_UNIT) return end;
    }
    return 0;
  }

  /** Halves a block with invalid bytes until they are found, as going by character is slow. */
  #decode(bytes: Buffer): Buffer[] {
    const whole = this.#ifValid(bytes);
    if (whole) return [whole];
    const cut = this.#lastCut(bytes, 0, bytes.length >> 1) || this.#lastCut(bytes, 0, bytes.length - 1);
    if (cut === 0) return [this.#decodeByCharacter(bytes)];
    return [Buffer.concat(this.#decode(bytes.subarray(0, cut))), ...this.#decode(bytes.subarray(cut))];
  }

  #decodeByCharacter(bytes: Buffer): Buffer {
    const unit = this.#lineFeed.length;
    const pieces: Buffer[] = [];
    for (let at = 0; at < bytes.length; ) {
      let length = unit;
      let character = this.#ifValid(bytes.subarray(at, at + length));
      while (!character && length < LONGEST_CHARACTER) {
        length += unit;
        character = this.#ifValid(bytes.subarray(at, at + length));
      }
      pieces.push(character ?? Buffer.from(bytes.toString('hex', at, at + unit).replace(/../g, '\xff$&'), 'latin1'));
      at += character ? length : unit;
    }
    return Buffer.concat(pieces);
  }

  /** U+FFFD is what a decoder makes of invalid bytes, and also a character that some encodings have. */
  #ifValid(bytes: Buffer): Buffer | undefined {
    if (bytes.length % this.#lineFeed.length !== 0) return undefined;
    const text = iconv.decode(bytes, this.#name, KEEP_BOM);
    if (!SUSPECT.test(text)) return Buffer.from(text);
    const utf8 = Buffer.from(text);
    return this.#hasReplacementCharacter() && this.fromUtf8(utf8).equals(bytes) ? utf8 : undefined;
  }

  #hasReplacementCharacter(): boolean {
    return iconv.encode('\uFFFD', this.#name).length > 1;
  }
}
