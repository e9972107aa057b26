import { createHash } from 'node:crypto';
import { quote } from '../../base/quote.ts';
import { MisfitError, type ReadOptions, WHOLE_ROW } from '../../formats/format.ts';
import { quotedBytes, quotedText } from '../../formats/json/byte-text.ts';
import { foldKey } from '../../formats/json/keys.ts';
import { LineBlock } from '../../formats/json/lines.ts';
import type { Field } from './relation.ts';
import type { Row } from './session.ts';

type Speller = (text: string) => string;

const JSON_NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?(e[+-]?\d+)?$/i;
/** A date that exists, with a time. */
const MOMENT = /^\d{4}-(?!00)\d\d-(?!00)\d\d [\d:.]+$/;

/** Spells a relation's rows as JSON, and notes what they show on the way. */
export class JsonRows {
  /** By key, the property type that holds every value so far. */
  readonly types: Map<string, string>;
  readonly #members: readonly string[];
  readonly #spellers: readonly Speller[];
  readonly #encoding: 'utf8' | 'latin1';
  readonly #hash = createHash('sha256');
  #count = 0;

  constructor(fields: readonly Field[], { paths, binaryPaths = [] }: ReadOptions) {
    const isRaw = ({ kind, key }: Field): boolean =>
      kind === 'bytes' && binaryPaths.map(foldKey).includes(foldKey(key));
    const keys = fields.map(({ key }) => foldKey(key));
    const inner = paths.filter((path) => path !== WHOLE_ROW && !keys.includes(foldKey(path)));
    // Raw bytes need byte text, which is slower.
    this.#encoding = fields.some(isRaw) ? 'latin1' : 'utf8';
    const quoted: Speller = fields.some(isRaw) ? quotedText : JSON.stringify;
    this.types = new Map(fields.map(({ key, type }) => [key, type]));
    this.#members = fields.map(({ key }, at) => `${at === 0 ? '{' : ','}${quoted(key)}:`);
    this.#spellers = fields.map((field) => {
      const path = inner.find((each) => foldKey(each).startsWith(`${foldKey(field.key)}.`));
      if (path !== undefined && field.kind !== 'json') {
        throw new MisfitError(`it has no column ${quote(path)}, and ${quote(field.name)} is not of a JSON type`);
      }
      if (path !== undefined) return (text) => Buffer.from(text.replace(/[\n\r]/g, ' ')).toString(this.#encoding);
      if (isRaw(field)) return (text) => quotedBytes(Buffer.from(text, 'hex'));
      return this.#widening(field, spellerOf(field, quoted));
    });
  }

  /** Of the rows so far, in their order. */
  digest(): string {
    return this.#hash.copy().digest('hex').slice(0, 32);
  }

  async *of(batches: AsyncIterable<readonly Row[]>): AsyncGenerator<LineBlock> {
    for await (const batch of batches) {
      let text = '';
      for (const row of batch) {
        for (let at = 0; at < row.length; at++) {
          const cell = row[at];
          text += this.#members[at] + (cell === null ? 'null' : this.#spellers[at](cell));
        }
        text += '}\n';
      }
      const bytes = Buffer.from(text, this.#encoding);
      this.#hash.update(bytes);
      yield new LineBlock(bytes, this.#count + 1);
      this.#count += batch.length;
    }
  }

  #widening({ key, wider }: Field, spell: Speller): Speller {
    if (wider === undefined) return spell;
    return (text) => {
      if (wider.isNeededBy(text)) this.types.set(key, wider.type);
      return spell(text);
    };
  }
}

function spellerOf({ kind, isUtc }: Field, quoted: Speller): Speller {
  switch (kind) {
    case 'number':
      return numberJson;
    case 'single':
      return (text) => shortestSingle(Number(text));
    case 'bool':
      return (text) => String(text === 't');
    case 'moment':
      return (text) => (isUtc && MOMENT.test(text) ? `"${text}Z"` : `"${text}"`);
    default:
      return quoted;
  }
}

/** ZEROFILL pads a number, and NaN and the infinities are strings in JSON. */
function numberJson(text: string): string {
  if (JSON_NUMBER.test(text)) return text;
  const unpadded = text.replace(/^0+(?=\d)/, '');
  return JSON_NUMBER.test(unpadded) ? unpadded : `"${text}"`;
}

/** The fewest digits that give the same 32-bit float: 0.1, and not 0.10000000149011612. */
function shortestSingle(value: number): string {
  for (let digits = 6; ; digits++) {
    const rounded = Number(value.toPrecision(digits));
    if (Math.fround(rounded) === Math.fround(value)) return String(rounded);
  }
}
