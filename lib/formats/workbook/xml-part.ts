import { SaxesParser } from 'saxes';
import type { Member } from '../archive/member.ts';
import { FormatError, MAX_DEPTH, MAX_ROW_BYTES, rowTooLarge, TOO_DEEP } from '../format.ts';
import { localName } from '../xml/parser.ts';

export type Attributes = Readonly<Record<string, string | undefined>>;

/** Hears of a part's elements, by their names without a prefix. */
export interface PartListener {
  open(name: string, attributes: Attributes): void;
  text?(text: string): void;
  close?(name: string): void;
}

/** Parses one XML file of a workbook, and pauses after each piece of it. */
export async function* parseInSteps(part: Member, listener: PartListener): AsyncGenerator<void> {
  const parser = new SaxesParser({ xmlns: false, position: false });
  const decoder = new TextDecoder('utf-8', { fatal: true });
  let [depth, held] = [0, 0];
  parser.on('opentag', ({ name, attributes }) => {
    if (++depth > MAX_DEPTH) throw damagedWorkbook(`${part.path}: ${TOO_DEEP}`);
    listener.open(localName(name), attributes);
  });
  parser.on('closetag', ({ name }) => {
    [depth, held] = [depth - 1, 0];
    listener.close?.(localName(name));
  });
  parser.on('text', (text) => listener.text?.(text));
  parser.on('cdata', (text) => listener.text?.(text));
  parser.on('error', ({ message }) => {
    throw damagedWorkbook(`${part.path}: ${message.replace(/\.$/, '')}`);
  });
  const decode = (piece: Buffer): string => {
    try {
      return decoder.decode(piece, { stream: true });
    } catch {
      throw damagedWorkbook(`${part.path} is not UTF-8`);
    }
  };
  for await (const piece of part.read()) {
    held += piece.length;
    if (held > MAX_ROW_BYTES) throw rowTooLarge(`an element of ${part.path}`, 'shorten the cell');
    parser.write(decode(piece));
    yield;
  }
  parser.close();
}

export async function parsePart(part: Member, listener: PartListener): Promise<void> {
  for await (const _ of parseInSteps(part, listener));
}

export function damagedWorkbook(detail: string): FormatError {
  return new FormatError(`the workbook is damaged (${detail}); open it in Excel and save it again`);
}

export function isOn(attribute: string | undefined): boolean {
  return attribute === '1' || attribute === 'true';
}
