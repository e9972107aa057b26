import { ByteWriter } from '../../base/byte-writer.ts';
import { MIB } from '../../base/units.ts';
import type { Member } from '../archive/member.ts';
import { FormatError } from '../format.ts';
import { type PartListener, parsePart } from './xml-part.ts';

const MAX_SHARED_BYTES = 256 * MIB;
const OFFSET_BYTES = 4;

/** Gathers the text of a cell: its value, or its runs of rich text less their phonetic guides. */
export class CellText implements PartListener {
  #text = '';
  #isInText = false;
  #isInGuide = false;

  open(name: string): void {
    if (name === 't' || name === 'v') this.#isInText = !this.#isInGuide;
    else if (name === 'rPh') this.#isInGuide = true;
  }

  text(text: string): void {
    if (this.#isInText) this.#text += text;
    if (this.#text.length > MAX_SHARED_BYTES / 4) throw new FormatError('a cell is longer than 64 MiB; shorten it');
  }

  close(name: string): void {
    this.#isInText = false;
    if (name === 'rPh') this.#isInGuide = false;
  }

  take(): string {
    const text = this.#text;
    this.#text = '';
    return unescaped(text);
  }
}

/** `_x000D_` stands for a character that XML cannot hold. Half of a pair is none, and stays as it is written. */
export function unescaped(text: string): string {
  if (!text.includes('_x')) return text;
  const plain = text.replace(/_x([\da-fA-F]{4})_/g, (_, code: string) =>
    String.fromCharCode(Number.parseInt(code, 16)),
  );
  return /\p{Cs}/u.test(plain) ? text : plain;
}

/** The texts that cells refer to by number. They are held as bytes, which takes a fraction of what strings would. */
export class SharedStrings {
  readonly #texts = new ByteWriter();
  readonly #ends = new ByteWriter();

  static async read(part: Member | undefined): Promise<SharedStrings> {
    const strings = new SharedStrings();
    const cell = new CellText();
    const close = (name: string): void => (name === 'si' ? strings.#add(cell.take()) : cell.close(name));
    if (part) await parsePart(part, { open: (name) => cell.open(name), text: (text) => cell.text(text), close });
    return strings;
  }

  at(index: number): string | undefined {
    const [{ bytes, length }, at] = [this.#ends, index * OFFSET_BYTES];
    if (!(Number.isInteger(index) && at >= 0 && at < length)) return undefined;
    return this.#texts.bytes.toString('utf8', at && bytes.readUInt32LE(at - OFFSET_BYTES), bytes.readUInt32LE(at));
  }

  #add(text: string): void {
    const [texts, ends, size] = [this.#texts, this.#ends, Buffer.byteLength(text)];
    if (texts.length + ends.length + size > MAX_SHARED_BYTES) {
      throw new FormatError('its distinct texts take over 256 MiB; save its sheets as CSV');
    }
    texts.length += texts.reserve(size).write(text, texts.length);
    ends.length = ends.reserve(OFFSET_BYTES).writeUInt32LE(texts.length, ends.length);
  }
}
