import { isUtf8 } from 'node:buffer';
import { SaxesParser } from 'saxes';
import { cutBlocks } from '../../base/streams.ts';
import { FormatError, type JsonRow, MAX_DEPTH, MAX_ROW_BYTES, rowTooLarge, TOO_DEEP } from '../format.ts';

export type Attributes = Readonly<Record<string, string>>;

/** Makes rows of the elements of a document. */
export interface RowBuilder {
  /** What to do about a row that is too large. */
  readonly sizeAdvice: string;
  /** Whether it is inside a row. */
  readonly isHolding: boolean;
  /** `line` is where the tag starts. */
  enter(name: string, attributes: Attributes, line: number): void;
  addText(text: string): void;
  /** Returns the row that ends here, if one does. */
  leave(): (Omit<JsonRow, 'json'> & { readonly json: string }) | undefined;
}

/** A noncharacter, which stands for invalid bytes while the parser has the text. */
const INVALID = '\uFDD0';
const REPLACEMENT_BYTES = '\xef\xbf\xbd';

/** The parser knows only XML's own five entities, and fetches nothing. */
export async function* parseRows(stream: AsyncIterable<Buffer>, builder: RowBuilder): AsyncGenerator<JsonRow[]> {
  const parser = new SaxesParser();
  const rows: JsonRow[] = [];
  let [depth, tagLine, rowLine, written, isEmpty] = [0, 1, 1, 0, true];
  /** Where the parser last held nothing. */
  let heldFrom = 0;
  parser.on('opentagstart', () => {
    // The parser has read one character past the name, which may be a line end.
    tagLine = parser.line - (parser.column === 0 ? 1 : 0);
    if (!builder.isHolding) rowLine = tagLine;
  });
  parser.on('opentag', ({ name, attributes }) => {
    if (++depth > MAX_DEPTH) throw new FormatError(`line ${parser.line}: ${TOO_DEEP}`);
    builder.enter(name, attributes, tagLine);
  });
  parser.on('closetag', () => {
    depth--;
    const row = builder.leave();
    if (row) rows.push({ ...row, json: encode(row.json) });
    if (row || !builder.isHolding) heldFrom = parser.position;
  });
  parser.on('text', (text) => builder.addText(text));
  parser.on('cdata', (text) => builder.addText(text));
  parser.on('error', ({ message }) => {
    const fault = message.replace(/^\d+:\d+: |\.$/g, '');
    const advice = fault.includes('entity') ? 'write & as &amp;, as no DTD is read' : 'is it cut short or damaged?';
    throw new FormatError(`line ${parser.line}: this is not well-formed XML (${fault}); ${advice}`);
  });

  const lastAscii = (piece: Buffer, held: number): number => {
    if (written + held - heldFrom > MAX_ROW_BYTES)
      throw rowTooLarge(`the element on line ${rowLine}`, builder.sizeAdvice);
    return piece.findLastIndex((byte) => byte < 0x80) + 1;
  };
  for await (const block of cutBlocks(stream, lastAscii)) {
    const text = decode(block);
    isEmpty &&= text.trim() === '';
    written += text.length;
    parser.write(text);
    yield rows.splice(0);
  }
  if (!isEmpty) parser.close();
}

export function localName(name: string): string {
  return name.slice(name.indexOf(':') + 1);
}

function decode(block: Buffer): string {
  if (isUtf8(block)) return block.toString();
  const marked = (bytes: string): string => Buffer.from(bytes, 'latin1').toString().replaceAll('\uFFFD', INVALID);
  return block.toString('latin1').split(REPLACEMENT_BYTES).map(marked).join('\uFFFD');
}

/** What was invalid stays so, which rejects its row here and in a repair. */
function encode(json: string): Buffer {
  if (!json.includes(INVALID)) return Buffer.from(json);
  const pieces = json.split(INVALID).map((piece) => Buffer.from(piece).toString('latin1'));
  return Buffer.from(pieces.join('\xff'), 'latin1');
}
