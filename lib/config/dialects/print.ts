import { Document, isScalar, type Node, Pair, Scalar, YAMLMap, YAMLSeq } from 'yaml';
import type { Written, WrittenMap, WrittenScalar } from '../document.ts';
import { outlineOfSecret, PUBLIC_HEADERS } from '../secrets.ts';

const SECRET_KEY = /^(password|(key)?passphrase|apiKey|accessKeySecret|token|keyData|credentialsJSON|authorization)$/i;
/** Text that means the same with no quotes, wherever it stands. */
const PLAIN_TEXT = /^(?!(true|false|null|yes|no|on|off|y|n)$)[a-z./][\w./-]*$/i;
const MAX_FLOW_KEYS = 6;

/** A config as YAML. A secret that is written in it is left out, or read from the environment. */
export function printConfig(config: WrittenMap, comment: readonly string[]): string {
  const notes = [...comment];
  const document = new Document(toNode(config, [], notes));
  document.commentBefore = notes.map((line) => ` ${line}`).join('\n');
  return document.toString({ lineWidth: 120 });
}

function toNode(written: Written, path: readonly string[], notes: string[]): Node {
  if (written.kind === 'scalar') {
    const shown = publicPart(path, written.text);
    if (shown === undefined) return toScalar(written);
    const variable = path.join('_').replace(/\W/g, '_').toUpperCase();
    notes.push(`A secret is left out: set ${variable}.`);
    return new Scalar(`${shown}\${${variable}}`);
  }
  if (written.kind === 'list') {
    const list = new YAMLSeq();
    list.items = written.items.map((item, at) => toNode(item, [...path, String(at + 1)], notes));
    list.flow = list.items.every(isOneLine);
    return list;
  }
  const map = new YAMLMap();
  for (const [key, { value }] of written.entries) {
    const keys = [...path, key];
    const isPassword = keys.join('.') === 'client.password' && value.kind === 'scalar';
    if (isPassword && publicPart(keys, value.text) !== undefined)
      notes.push('The password is left out: set NEBULA_PASSWORD.');
    else map.items.push(new Pair(new Scalar(key), toNode(value, keys, notes)));
  }
  map.flow = path.length > 1 && map.items.length <= MAX_FLOW_KEYS && map.items.every(({ value }) => isOneLine(value));
  return map;
}

/** What may be shown of a text before its secret starts. Undefined if it has none. */
function publicPart(path: readonly string[], text: string): string | undefined {
  const [parent, key = ''] = [path.at(-2), path.at(-1)];
  if (text === '' || text.includes('${')) return undefined;
  if (SECRET_KEY.test(key) || parent === 'secrets') return '';
  if (parent === 'statements') return outlineOfSecret(text) && '';
  if (parent === 'headers') {
    const [start = '', name = ''] = /^([^:]*): */.exec(text) ?? [];
    return PUBLIC_HEADERS.includes(name.trim().toLowerCase()) ? undefined : start;
  }
  return /^[\w:+]+:\/\/(?=[^/]*@|.*[?&]password=)|^https?:\/\/[^?]*\?/i.exec(text)?.[0];
}

function isOneLine(node: unknown): boolean {
  return isScalar(node) && node.value !== null && node.type !== Scalar.BLOCK_LITERAL && String(node.value).length < 60;
}

/** Quotes matter: `0` is a column and `"0"` is text, and `null` is no value. */
function toScalar({ text, quoted, isJsonNull }: WrittenScalar): Scalar {
  if (isJsonNull || (!quoted && text === '')) return Object.assign(new Scalar(null), { source: '' });
  if (!quoted && /^(0|-?[1-9]\d{0,14})$/.test(text)) return new Scalar(Number(text));
  if (!quoted && /^(true|false)$/.test(text)) return new Scalar(text === 'true');
  if (!quoted && /^(~|null|Null|NULL)$/.test(text)) return Object.assign(new Scalar(null), { source: text });
  const scalar = new Scalar(text);
  if (text.includes('\n')) scalar.type = Scalar.BLOCK_LITERAL;
  else if (!PLAIN_TEXT.test(text)) scalar.type = Scalar.QUOTE_SINGLE;
  return scalar;
}
